package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file says who sends to whom under forwarding tables.

// Omit takes address a out of the traffic: nothing is sent to it.
func (t *Forwarding) Omit(a fabric.Address) {
	if t.omitted == nil {
		t.omitted = make([]bool, t.fabric.Addresses())
	}
	t.omitted[a] = true
}

func (t *Forwarding) isOmitted(a fabric.Address) bool { return t.omitted != nil && t.omitted[a] }

// WithServed is t in which the hosts also send to and receive from the routers' own endpoints that have these
// addresses, such as a subnet manager in a switch. Those do not send to each other. It shares the entries.
func (t *Forwarding) WithServed(addresses ...fabric.Address) *Forwarding {
	with := *t
	with.served = nil
	for _, a := range addresses {
		if int(t.fabric.Owner(a)) < len(t.fabric.Hosts()) {
			continue // it is nobody's, or a host's
		}
		if with.served == nil {
			with.served = make([]bool, t.fabric.Addresses())
		}
		with.served[a] = true
	}
	return &with
}

// Served lists the addresses of WithServed.
func (t *Forwarding) Served() []fabric.Address {
	var addresses []fabric.Address
	for a, isServed := range t.served {
		if isServed && t.fabric.Owner(fabric.Address(a)) != fabric.NoTerminal {
			addresses = append(addresses, fabric.Address(a))
		}
	}
	return slices.Clip(addresses)
}

// Receives reports whether packets are sent to address a.
func (t *Forwarding) Receives(a fabric.Address) bool {
	owner := t.fabric.Owner(a)
	if owner == fabric.NoTerminal || !t.fabric.Terminals()[owner].Receives() {
		return false
	}
	return t.takesPart(owner) && !t.isOmitted(a)
}

// sendsToAll reports whether a terminal sends to every other that takes part.
func (t *Forwarding) sendsToAll(src fabric.TerminalID) bool {
	return t.Internal || int(src) < len(t.fabric.Hosts())
}

func (t *Forwarding) takesPart(id fabric.TerminalID) bool {
	return t.sendsToAll(id) || t.served != nil && t.served[t.fabric.Terminals()[id].Address]
}

// sends reports whether one terminal sends to another.
func (t *Forwarding) sends(src, dst fabric.TerminalID) bool {
	if src != dst && !t.fabric.Joins(src, dst) {
		return false
	}
	return t.sendsToAll(src) && t.takesPart(dst) || t.sendsToAll(dst) && t.takesPart(src)
}
