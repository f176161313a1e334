package traffic

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file picks, among the ports of hosts that have several, those that carry some traffic.

func has(sorted []fabric.TerminalID, t fabric.TerminalID) bool {
	_, found := slices.BinarySearch(sorted, t)
	return found
}

// portsAmong lists the ports of t's host that are among some terminals.
func portsAmong(f *fabric.Fabric, t fabric.TerminalID, sorted []fabric.TerminalID) []fabric.TerminalID {
	var ports []fabric.TerminalID
	for _, port := range f.PortsOf(t) {
		if has(sorted, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func areOneHost(f *fabric.Fabric, a, b fabric.TerminalID) bool {
	return f.FirstPort(a) == f.FirstPort(b)
}

// joinedPairs lists those from some ports to others that carry traffic.
func joinedPairs(f *fabric.Fabric, from, to []fabric.TerminalID) []Pair {
	var pairs []Pair
	for _, src := range from {
		for _, dst := range to {
			if f.Joins(src, dst) {
				pairs = append(pairs, Pair{src, dst})
			}
		}
	}
	return pairs
}

// checkJoined refuses traffic from the host of src to that of dst, if none of their listed ports can carry it.
func checkJoined(f *fabric.Fabric, src, dst fabric.TerminalID, sources, destinations []fabric.TerminalID) error {
	if f.Joins(src, dst) || areOneHost(f, src, dst) {
		return nil
	}
	from := portsAmong(f, src, sources)
	to := portsAmong(f, dst, destinations)
	if joinedPairs(f, from, to) != nil {
		return nil
	}

	terminals := f.Terminals()
	sends := func(t fabric.TerminalID) bool { return terminals[t].Sends() }
	receives := func(t fabric.TerminalID) bool { return terminals[t].Receives() }
	sender := terminals[src].Name
	receiver := terminals[dst].Name
	switch {
	case !slices.ContainsFunc(from, sends):
		return fmt.Errorf("%q has to send to %q, and its link leads only into it", sender, receiver)
	case !slices.ContainsFunc(to, receives):
		return fmt.Errorf("%q has to send to %q, whose link leads only out of it", sender, receiver)
	}
	return fmt.Errorf("no path leads from %q to %q; name the hosts, and their other ports are used", sender, receiver)
}

// namesWholeHosts reports whether some hosts have several ports, and each row has all of a host's or none.
func (l *List) namesWholeHosts(f *fabric.Fabric) bool {
	if f.HasPlainHosts() {
		return false
	}
	for _, row := range l.Rows {
		for _, end := range [][]fabric.TerminalID{row.Src, row.Dst} {
			lacksPorts := func(t fabric.TerminalID) bool { return len(portsAmong(f, t, end)) < len(f.PortsOf(t)) }
			if slices.ContainsFunc(end, lacksPorts) {
				return false
			}
		}
	}
	return true
}

// hostsAreServed reports whether a design has routes from the host of src to that of dst, by any of their ports.
// It may have none for some pairs, as when hosts have given those up after a failure.
func hostsAreServed(design *route.Design, src, dst fabric.TerminalID) bool {
	f := design.Fabric()
	hasRoutes := func(p Pair) bool { return len(design.Headers(nil, p[0], p[1])) > 0 }
	return areOneHost(f, src, dst) || slices.ContainsFunc(joinedPairs(f, f.PortsOf(src), f.PortsOf(dst)), hasRoutes)
}
