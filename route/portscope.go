package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/words"
)

// CoversPorts continues Scope.Covers with how the ports of the hosts narrow the traffic between all of them.
// It is "" if they do not, or if the scope says something narrower.
func (d *Design) CoversPorts() string {
	// A table joins all ports, and need not spell out its network for that.
	if d.Scope.OmitsPairs() || TableOf(d) != nil || d.Fabric().JoinsAll() {
		return ""
	}

	f := d.Fabric()
	var mute, deaf int
	for t := range fabric.TerminalID(len(f.Hosts())) {
		ports := f.PortsOf(t)
		if ports[0] != t {
			continue
		}
		if !slices.ContainsFunc(ports, func(p fabric.TerminalID) bool { return f.Terminals()[p].Sends() }) {
			mute++
		}
		if !slices.ContainsFunc(ports, func(p fabric.TerminalID) bool { return f.Terminals()[p].Receives() }) {
			deaf++
		}
	}

	covers := "; between the ports that a path joins"
	if mute > 0 {
		covers += "; nothing from " + words.Count(mute, "host") + " with no link into the network"
	}
	if deaf > 0 {
		covers += "; nothing to " + words.Count(deaf, "host") + " with no link out of the network"
	}
	return covers
}
