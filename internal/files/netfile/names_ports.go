package netfile

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
)

// This file lets routes name a host that has several ports. The row shows which of them it means.

// hasWay is fabric.Terminal.Sends or fabric.Terminal.Receives.
type hasWay func(fabric.Terminal) bool

// portsNamed lists the ports of the host of that name, if it has several and nothing else bears the name.
func (n *names) portsNamed(name string) []fabric.TerminalID {
	ports := n.adapters[name]
	if ports == nil || n.fabric.Terminals()[ports[0]].Host != name || n.exact[name] != nil {
		return nil
	}
	return ports
}

// findAt is find, where a host with several ports stands for the one that has a way at router at.
// If it has none there, it stands for another of its ports, and so the caller finds no link.
func (n *names) findAt(name string, at fabric.RouterID, has hasWay) (place, error) {
	ports := n.portsNamed(name)
	if ports == nil {
		return n.find(name)
	}

	terminals := n.fabric.Terminals()
	var found []fabric.TerminalID
	for _, t := range ports {
		if terminals[t].Router == at && has(terminals[t]) {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return placesOf(n.fabric, ports[0])[0], nil
	case 1:
		return placesOf(n.fabric, found[0])[0], nil
	}
	return place{}, fmt.Errorf("the host %q has several ports at %q; name one, as in %s",
		name, n.fabric.Routers()[at].Name, terminals[found[0]].Name)
}

// receiversNamed lists the places of those portsNamed that receive.
func (n *names) receiversNamed(name string) []place {
	var places []place
	for _, t := range n.portsNamed(name) {
		if n.fabric.Terminals()[t].Receives() {
			places = append(places, placesOf(n.fabric, t)[0])
		}
	}
	return places
}
