package fabric

import "sync"

// terminalSet has a bit for each terminal.
type terminalSet []uint64

func newTerminalSet(terminals int) terminalSet { return make(terminalSet, (terminals+63)/64) }

func (s terminalSet) has(t TerminalID) bool { return s[t/64]>>(t%64)&1 != 0 }
func (s terminalSet) add(t TerminalID)      { s[t/64] |= 1 << (t % 64) }

func (s terminalSet) covers(other terminalSet) bool {
	for i, word := range other {
		if word&^s[i] != 0 {
			return false
		}
	}
	return true
}

// reach knows where paths lead. Each answer is worked out when it is first needed, and then shared.
type reach struct {
	ofPort []func() terminalSet // by terminal; those on one island share one
	ofHost []func() terminalSet // by terminal; those of one host share one
}

// fromPort is the terminals to whose routers a path leads from that of t.
func (r *reach) fromPort(t TerminalID) terminalSet { return r.ofPort[t]() }

// fromHost is all the terminals of the hosts to which t's host can send by some pair of ports.
func (r *reach) fromHost(t TerminalID) terminalSet { return r.ofHost[t]() }

func newReach(f *Fabric, portsOf [][]TerminalID) *reach {
	r := &reach{
		ofPort: make([]func() terminalSet, len(f.terminals)),
		ofHost: make([]func() terminalSet, len(f.terminals)),
	}

	// An island is routers that two-way cables join. The same places can be reached from all of them.
	isCable := func(c ChannelID) bool { return f.Reverse(c) != NoChannel }
	seen := make([]bool, len(f.routers))
	for _, t := range f.terminals {
		if seen[t.Router] {
			continue
		}
		reached := sync.OnceValue(func() terminalSet { return f.terminalsBeyond(t.Router) })
		for _, router := range f.flood(t.Router, seen, isCable) {
			for _, id := range f.attached[router] {
				r.ofPort[id] = reached
			}
		}
	}

	for id, ports := range portsOf {
		if first := ports[0]; first != TerminalID(id) {
			r.ofHost[id] = r.ofHost[first]
			continue
		}
		r.ofHost[id] = sync.OnceValue(func() terminalSet { return r.hostsBeyond(f, ports, portsOf) })
	}
	return r
}

// flood lists start and the routers not yet seen to which open channels lead from it, and marks them as seen.
func (f *Fabric) flood(start RouterID, seen []bool, isOpen func(ChannelID) bool) []RouterID {
	seen[start] = true
	found := []RouterID{start}
	for i := 0; i < len(found); i++ {
		first, end := f.Out(found[i])
		for c := first; c < end; c++ {
			if to := f.channels[c].To; !seen[to] && isOpen(c) {
				seen[to] = true
				found = append(found, to)
			}
		}
	}
	return found
}

func (f *Fabric) terminalsBeyond(start RouterID) terminalSet {
	reached := newTerminalSet(len(f.terminals))
	anyChannel := func(ChannelID) bool { return true }
	for _, router := range f.flood(start, make([]bool, len(f.routers)), anyChannel) {
		for _, t := range f.attached[router] {
			reached.add(t)
		}
	}
	return reached
}

func (r *reach) hostsBeyond(f *Fabric, ports []TerminalID, portsOf [][]TerminalID) terminalSet {
	direct := newTerminalSet(len(f.terminals))
	for _, port := range ports {
		if !f.terminals[port].Sends() {
			continue
		}
		for i, word := range r.fromPort(port) {
			direct[i] |= word
		}
	}

	reached := newTerminalSet(len(f.terminals))
	for t := range TerminalID(len(f.terminals)) {
		if !direct.has(t) || reached.has(t) || !f.terminals[t].Receives() {
			continue
		}
		for _, sibling := range portsOf[t] {
			reached.add(sibling)
		}
	}
	return reached
}
