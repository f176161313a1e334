package ofc

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// sharing shares out the buffers of the channels into one router. No other
// destination's detours use them, so each destination is a problem of its own.
type sharing struct {
	packet, quota int // in flits
	table         *route.Table
	dst           int
	spare         []int // by via: flits not yet reserved
	open          []int // the vias that have any
	cursor        int   // where in open the next search starts
	granted       []route.Reservation
}

// claim is one source's standing in a sharing.
type claim struct {
	src     int
	credits int      // granted, and a quota for each legal path
	taken   []uint64 // a bit for each via that it has got, or cannot use
}

func newSharing(table *route.Table, h route.Hardware, dst int) *sharing {
	s := &sharing{
		packet: h.Packet,
		quota:  quota(h),
		table:  table,
		dst:    dst,
		spare:  make([]int, table.Routers()),
	}
	for via := range s.spare {
		if table.Linked(via, dst) {
			s.spare[via] = wholePackets(h, h.Buffer-h.Ordinary())
			s.open = append(s.open, via)
		}
	}
	return s
}

// run opens one detour after another, always for the source with the fewest,
// and then deepens those that are open. It returns them in order of source.
func (s *sharing) run(paths []uint16) []route.Reservation {
	claims := make([]claim, len(paths))
	byPaths := make([][]*claim, len(paths)+1)
	for src, count := range paths {
		if src != s.dst && !s.table.Failed(src) {
			claims[src] = claim{src: src, credits: int(count) * s.quota}
			byPaths[count] = append(byPaths[count], &claims[src])
		}
	}
	for level := range byPaths {
		for i := 0; i < len(byPaths[level]) && len(s.granted) < mostReservations/len(paths); i++ {
			c := byPaths[level][i]
			if s.grant(c) {
				raised := c.credits / s.quota
				byPaths[raised] = append(byPaths[raised], c)
			}
		}
	}
	s.deepen()
	slices.SortFunc(s.granted, func(a, b route.Reservation) int { return cmp.Compare(a.Src, b.Src) })
	return s.granted
}

// enoughChoice is how many buffers a grant compares before it settles for the
// best so far. Comparing all would cost routers³ on a large mesh.
const enoughChoice = 64

// grant opens for c the illegal detour whose buffer has most to spare.
func (s *sharing) grant(c *claim) bool {
	if c.taken == nil {
		c.taken = make([]uint64, s.table.Words())
	}
	best, most := 0, 0
	for seen := range s.open {
		i := s.cursor + seen
		if i >= len(s.open) {
			i %= len(s.open)
		}
		if seen >= enoughChoice && most > 0 {
			s.cursor = i
			break
		}
		if via := s.open[i]; s.spare[via] > most && c.taken[via/64]>>(via%64)&1 == 0 {
			if s.table.Linked(c.src, via) && !s.table.Legal(c.src, via, s.dst) {
				best, most = i, s.spare[via]
			} else {
				c.taken[via/64] |= 1 << (via % 64)
			}
		}
	}
	if most == 0 {
		return false
	}
	via := s.open[best]
	credits := min(most, s.quota)
	c.taken[via/64] |= 1 << (via % 64)
	c.credits += credits
	s.spare[via] -= credits
	if s.spare[via] == 0 {
		s.open = slices.Delete(s.open, best, best+1)
	}
	s.granted = append(s.granted, route.Reservation{
		Src:     uint16(c.src),
		Via:     uint16(via),
		Dst:     uint16(s.dst),
		Credits: uint16(credits),
	})
	return true
}

// mostQuotas is the CRI beyond which a detour gains nothing, even under static OFC.
const mostQuotas = 16

// deepen spreads what is left of each buffer evenly over its open detours. They
// are in the order of their opening, so the weakest pairs get the odd packets.
func (s *sharing) deepen() {
	sharers := make([]int, len(s.spare))
	for _, r := range s.granted {
		sharers[r.Via]++
	}
	for i := range s.granted {
		r := &s.granted[i]
		packets := (s.spare[r.Via]/s.packet + sharers[r.Via] - 1) / sharers[r.Via]
		more := min(packets*s.packet, mostQuotas*s.quota-int(r.Credits))
		r.Credits += uint16(more)
		s.spare[r.Via] -= more
		sharers[r.Via]--
	}
}
