package route

import (
	"math/big"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file says what becomes of the traffic of hosts with several ports when routes stay, and hardware fails.

// failover is a routing on a damaged network, in which hosts keep to the pairs of ports that still work.
type failover struct {
	Routing
	// These have, by destination, a bit for each source.
	// An abandoned pair's routes all lead into the damage, and its hosts have another pair whose routes do not.
	abandoned []big.Int
	// A stranded pair has no routes, and its hosts have lost the ports that had some. Its packets are lost.
	stranded []big.Int
}

func (r *failover) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	switch {
	case r.abandoned[dst].Bit(int(src)) == 1:
		return buf
	case r.stranded[dst].Bit(int(src)) == 1:
		return append(buf, Header{Dest: dst})
	}
	return r.Routing.Headers(buf, src, dst)
}

func (r *failover) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	isSent := from.Channel == fabric.NoChannel && h.Dest != fabric.NoTerminal
	if isSent && r.stranded[h.Dest].Bit(int(from.Terminal)) == 1 {
		return buf
	}
	return r.Routing.Next(buf, at, from, h)
}

// withFailover is left, the design that c has carried over, with the traffic that its hosts then have.
func (c *carried) withFailover(left *Design) *Design {
	terminals := len(c.part.Terminals())
	s := failoverSearch{carried: c, left: left}
	s.found = &failover{Routing: left.Routing, abandoned: make([]big.Int, terminals), stranded: make([]big.Int, terminals)}

	hosts := portsByHost(c.part)
	for _, to := range hosts {
		s.meetsDamage = map[Header]map[Hop]bool{}
		for _, from := range hosts {
			s.judge(from, to)
		}
	}

	hasPairs := func(sources big.Int) bool { return sources.Sign() != 0 }
	someAbandoned := slices.ContainsFunc(s.found.abandoned, hasPairs)
	if !someAbandoned && !slices.ContainsFunc(s.found.stranded, hasPairs) {
		return left
	}
	narrowed := left.WithRouting(s.found)
	if someAbandoned {
		narrowed.Scope = narrowed.Scope.With(Scope{Caveats: []Caveat{{
			OfRoutes: true,
			Assumed:  "two hosts stop using a pair of their ports whose routes have failed, if another pair still works",
		}}})
	}
	return narrowed
}

func portsByHost(f *fabric.Fabric) [][]fabric.TerminalID {
	var hosts [][]fabric.TerminalID
	for t := range fabric.TerminalID(len(f.Hosts())) {
		if ports := f.PortsOf(t); ports[0] == t {
			hosts = append(hosts, ports)
		}
	}
	return hosts
}

// failoverSearch is withFailover under way. Its terminals are those of the part.
type failoverSearch struct {
	*carried
	left  *Design
	found *failover
	// meetsDamage has the answers of mustMeetDamage for the receiving host at hand, in the numbers of the whole.
	meetsDamage map[Header]map[Hop]bool
}

type portPair struct{ src, dst fabric.TerminalID }

// judge finds the abandoned and the stranded pairs from one host to another, or to itself.
func (s *failoverSearch) judge(from, to []fabric.TerminalID) {
	var sent, failed, joined []portPair
	for _, src := range from {
		for _, dst := range to {
			pair := portPair{src: src, dst: dst}
			if s.part.Joins(src, dst) {
				joined = append(joined, pair)
			}
			if src == dst || len(s.left.Headers(nil, src, dst)) == 0 {
				continue
			}
			sent = append(sent, pair)
			if s.hasFailed(pair) {
				failed = append(failed, pair)
			}
		}
	}

	isSameHost := from[0] == to[0]
	switch {
	case isSameHost || len(failed) < len(sent):
		mark(s.found.abandoned, failed)
	case len(sent) == 0 && s.hadTraffic(from[0], to[0]):
		mark(s.found.stranded, joined)
	}
}

func mark(byDestination []big.Int, pairs []portPair) {
	for _, pair := range pairs {
		sources := &byDestination[pair.dst]
		sources.SetBit(sources, int(pair.src), 1)
	}
}

// hadTraffic reports whether the host of src sent to that of dst in the whole network.
func (s *failoverSearch) hadTraffic(src, dst fabric.TerminalID) bool {
	for _, from := range s.whole.PortsOf(s.terminals[src]) {
		for _, to := range s.whole.PortsOf(s.terminals[dst]) {
			if len(s.design.Headers(nil, from, to)) > 0 {
				return true
			}
		}
	}
	return false
}

// hasFailed reports whether every packet of a pair is sent into the damage. While some can still arrive,
// the hosts have no reason to give it up. Any other loss is a fault of the routes, which no further pair makes up for.
func (s *failoverSearch) hasFailed(pair portPair) bool {
	src := s.terminals[pair.src]
	headers := s.design.Headers(nil, src, s.terminals[pair.dst])
	mayGetPast := func(h Header) bool {
		if s.meetsDamage[h] == nil {
			s.meetsDamage[h] = map[Hop]bool{}
		}
		return !s.mustMeetDamage(AtTerminal(src), h, s.meetsDamage[h])
	}
	return len(headers) > 0 && !slices.ContainsFunc(headers, mayGetPast)
}

// mustMeetDamage reports whether all the ways of a packet that has come by a hop lead over a dead one.
// It is false on a route with a loop, and the packet then counts as lost.
func (s *failoverSearch) mustMeetDamage(from Hop, h Header, known map[Hop]bool) bool {
	if meets, isKnown := known[from]; isKnown {
		return meets
	}
	known[from] = false
	mayGetPast := func(hop Hop) bool {
		_, alive := s.inPart(hop)
		return alive && (hop.Channel == fabric.NoChannel || !s.mustMeetDamage(hop, h, known))
	}
	hops := s.design.Next(nil, from.Router(s.whole), from, h)
	known[from] = len(hops) > 0 && !slices.ContainsFunc(hops, mayGetPast)
	return known[from]
}
