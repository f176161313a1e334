package demand

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

type outcome int

const (
	unknown outcome = iota
	met
	refuted
)

// search numbers its demands: the allowed detours, then the forbidden ones,
// then the cut pairs in the order in which they are served.
type search struct {
	graph
	spec  mesh.Spec
	links []bool
	cut   []cutPair
	core  []int // once refuted, the demands that were used
}

// cutPair is one direction of a failed cable, and the state of its choice.
type cutPair struct {
	src, dst int
	detours  int          // how many the failures leave it
	first    int          // the intermediate router that is tried first
	tried    int          // routers tried since then
	blame    map[int]bool // the demands that ruled those out
}

func newSearch(spec mesh.Spec, whole []int32) *search {
	s := &search{
		graph: graph{ranks: slices.Clone(whole), edges: map[int32][]edge{}},
		spec:  spec,
		links: spec.Links(),
	}
	for channel, exists := range s.links {
		if !exists {
			s.ranks[channel] = mesh.Absent
		}
	}
	for _, c := range spec.FailedCables {
		detours := 0
		for via := range spec.Routers {
			if s.exists(mesh.Detour{Src: c.A, Via: via, Dst: c.B}) {
				detours++
			}
		}
		s.work += spec.Routers
		s.cut = append(s.cut, cutPair{src: c.A, dst: c.B, detours: detours})
		s.cut = append(s.cut, cutPair{src: c.B, dst: c.A, detours: detours})
	}
	// The pairs with the least choice go first.
	slices.SortStableFunc(s.cut, func(a, b cutPair) int { return a.detours - b.detours })
	return s
}

func (s *search) channels(d mesh.Detour) (first, second int32) {
	n := s.spec.Routers
	return int32(d.Src*n + d.Via), int32(d.Via*n + d.Dst)
}

func (s *search) exists(d mesh.Detour) bool {
	first, second := s.channels(d)
	return s.links[first] && s.links[second]
}

// run orders the channels of the named detours, and then serves the cut pairs.
// It gives up after so much work on those, beyond one pass over them.
func (s *search) run(ctx context.Context, work int) outcome {
	for i, d := range slices.Concat(s.spec.Allow, s.spec.Forbid) {
		first, second := s.channels(d)
		switch {
		case ctx.Err() != nil:
			return unknown
		case !s.exists(d):
			s.core = []int{i}
		case i < len(s.spec.Allow):
			s.core = s.add(first, edge{to: second, gap: 1, reason: i})
		default:
			s.core = s.add(second, edge{to: first, gap: 0, reason: i})
		}
		if s.core != nil {
			return refuted
		}
	}
	return s.serveCutPairs(ctx, s.work+work+len(s.cut)*s.spec.Routers)
}

// serveCutPairs chooses a detour for each cut pair. When a pair has none left,
// it jumps back to the latest choice that is to blame.
func (s *search) serveCutPairs(ctx context.Context, workLimit int) outcome {
	fixed := len(s.spec.Allow) + len(s.spec.Forbid)
	for at := 0; at < len(s.cut); {
		if s.work > workLimit || ctx.Err() != nil {
			return unknown
		}
		if s.serve(&s.cut[at], fixed+at) {
			at++
			continue
		}
		// A demand in blame counts as a choice only while it is before at.
		blame := s.cut[at].blame
		back := -1
		blame[fixed+at] = true
		for reason := range blame {
			if reason-fixed < at {
				back = max(back, reason-fixed)
			}
		}
		if back < 0 {
			s.core = slices.Sorted(maps.Keys(blame))
			return refuted
		}
		s.work += len(blame)
		for ; at > back; at-- {
			s.cut[at].tried = 0
			s.cut[at].blame = nil
			first, _ := s.channels(s.lastTried(&s.cut[at-1]))
			s.remove(first)
		}
		s.cut[at].addBlame(slices.Collect(maps.Keys(blame)))
	}
	return met
}

// blameWork is the cost of noting one reason in a map, in edges followed.
const blameWork = 10

// serve makes the pair's next detour legal that can be, if there is one.
func (s *search) serve(p *cutPair, reason int) bool {
	n := s.spec.Routers
	if p.tried == 0 {
		p.first = s.legalVia(p)
		s.work += n - p.first
	}

	for p.tried < n {
		p.tried++
		s.work++
		d := s.lastTried(p)
		if !s.exists(d) {
			continue
		}
		first, second := s.channels(d)
		cycle := s.add(first, edge{to: second, gap: 1, reason: reason})
		if cycle == nil {
			return true
		}
		s.work += blameWork * len(cycle)
		p.addBlame(cycle)
	}
	p.addBlame(nil) // so that the map exists even if the pair has no detour
	return false
}

// legalVia is the highest router through which the pair's detour is legal already, and so disturbs no rank, or else 0.
func (s *search) legalVia(p *cutPair) int {
	for via := s.spec.Routers - 1; via > 0; via-- {
		d := mesh.Detour{Src: p.src, Via: via, Dst: p.dst}
		first, second := s.channels(d)
		if s.exists(d) && s.ranks[first] < s.ranks[second] {
			return via
		}
	}
	return 0
}

func (s *search) lastTried(p *cutPair) mesh.Detour {
	return mesh.Detour{Src: p.src, Via: (p.first + p.tried - 1) % s.spec.Routers, Dst: p.dst}
}

func (p *cutPair) addBlame(reasons []int) {
	if p.blame == nil {
		p.blame = map[int]bool{}
	}
	for _, reason := range reasons {
		p.blame[reason] = true
	}
}
