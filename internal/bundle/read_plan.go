package bundle

import (
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/route"
)

// planned is what the lines of a plan must fit.
type planned struct {
	routers  int
	isLinked func(from, to int) bool
	isLegal  func(src, via, dst int) bool
}

// readPlan is nil if there is none.
func readPlan(s *scanner, design planned) *route.Plan {
	if !s.takesLine("plan") {
		return nil
	}
	plan := &route.Plan{
		Packet: s.within("length of a packet", 1, limits.Buffer),
		Buffer: s.within("size of a buffer", 1, limits.Buffer),
	}
	word := s.word()
	plan.FlowControl = route.FlowControl(word)
	if plan.FlowControl != route.CutThrough && plan.FlowControl != route.Wormhole {
		s.expected("cut-through or wormhole", word)
	}

	if s.takesLine("lease") {
		plan.Lease = route.Lease{
			Cap:    s.within("cap", plan.Packet, limits.Buffer),
			Window: s.within("window", plan.Packet, limits.Buffer),
			Idle:   s.within("idle time", 1, limits.Buffer),
		}
	}
	plan.Buffers = design.readBuffers(s)
	plan.Reservations = design.readReservations(s, plan.Leased())
	return plan
}

func (p planned) needChannel(s *scanner, from, to int) {
	if !p.isLinked(from, to) {
		s.fail("there is no channel %d→%d", from, to)
	}
}

func (p planned) readBuffers(s *scanner) []route.ChannelBuffer {
	var buffers []route.ChannelBuffer
	var last []int
	for s.takesLine("buffer") {
		from := s.index("router", p.routers)
		to := s.index("router", p.routers)
		flits := s.within("size of a buffer", 0, limits.Buffer)
		p.needChannel(s, from, to)

		key := []int{from, to}
		s.needRising("buffers", slices.Compare(last, key) < 0)
		last = key
		buffers = append(buffers, route.ChannelBuffer{From: uint16(from), To: uint16(to), Flits: uint16(flits)})
	}
	return buffers
}

func (p planned) readReservations(s *scanner, isLeased bool) []route.Reservation {
	var all []route.Reservation
	var last []int
	for s.takesLineUpTo("reserve", len(all), limits.Reservations) {
		src := s.index("router", p.routers)
		via := s.index("router", p.routers)
		dst := s.index("router", p.routers)
		credits := s.within("count of credits", 0, limits.Buffer)
		switch {
		case isLeased:
			s.fail("credits are either leased or reserved, not both")
		case src == via || via == dst || src == dst:
			s.fail("a detour has three different routers")
		case p.isLegal(src, via, dst):
			s.fail("the detour %d→%d→%d is legal, so it takes no credits", src, via, dst)
		}
		p.needChannel(s, src, via)
		p.needChannel(s, via, dst)

		key := []int{via, dst, src}
		s.needRising("reservations", slices.Compare(last, key) < 0)
		last = key
		r := route.Reservation{Src: uint16(src), Via: uint16(via), Dst: uint16(dst), Credits: uint16(credits)}
		all = append(all, r)
	}
	return all
}
