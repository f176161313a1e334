package verify

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// placedStall is a multicast packet in a deadlock.
type placedStall struct {
	// chain leads from the buffer that the stall before awaits to the one that this packet holds.
	// Each but the last is full of some other packet, which waits for the next.
	chain []route.Buffer
	// packet holds the last of the chain, while its sibling waits for awaited.
	packet  check.Packet
	awaited route.Buffer
}

// spots is a set of them.
type spots map[spot]bool

func (s spots) add(more ...spot) {
	for _, at := range more {
		s[at] = true
	}
}

func (s spots) hasAny(some []spot) bool {
	return slices.ContainsFunc(some, func(at spot) bool { return s[at] })
}

// place finds a packet for each stall of a circle, one after another, so that no two hold the same spot.
// It gives nil if those so far leave no room for the next.
func (g *stallGraph) place(circle []stall) []placedStall {
	var placed []placedStall
	held := spots{}
	for i, before := range circle {
		own := after(circle, i)
		// The later stalls will need the spots of their heads, and to find free what they wait for.
		avoid := maps.Clone(held)
		for _, other := range circle {
			if other != own {
				avoid.add(other.at)
			}
		}
		for _, later := range circle[i+1:] {
			avoid.add(later.awaited)
		}
		if avoid[before.awaited] || avoid[own.at] {
			return nil
		}

		one, holds := g.placeOne(own, before.awaited, avoid)
		if holds == nil {
			return nil
		}
		held.add(holds...)
		placed = append(placed, one)
	}
	return placed
}

// placeOne finds a packet with a stall, and a chain of waits from the buffer wanted to one of its siblings.
// It gives the spots of both, or nil.
func (g *stallGraph) placeOne(own stall, wanted route.Buffer, avoid spots) (placedStall, []spot) {
	before := g.chainsFrom(wanted, avoid)
	for _, packet := range g.passing[own.at] {
		g.work += len(packet.copies)
		search := &forkSearch{copyGraph: packet, messages: g.scan.design.Messages, avoid: avoid, inChain: before}
		for fork := range search.forksBefore(own, g.onlyForced) {
			chain := pathFrom(wanted, fork.held[len(fork.held)-1], before)
			holds := slices.Concat([]spot{fork.at}, fork.stalled, fork.held)
			taken := spots{}
			taken.add(holds...)
			if len(taken) == len(holds) && !taken.hasAny(chain[:len(chain)-1]) {
				return placedStall{chain: chain, packet: fork.packet, awaited: own.awaited}, append(holds, chain...)
			}
		}
	}
	return placedStall{}, nil
}

// chainsFrom gives, for each buffer that start waits for in the end, the one before it on a shortest way.
func (g *stallGraph) chainsFrom(start route.Buffer, avoid spots) map[route.Buffer]route.Buffer {
	before := map[route.Buffer]route.Buffer{start: start}
	for queue := []route.Buffer{start}; len(queue) > 0; queue = queue[1:] {
		for _, b := range successors(g.waits, queue[0]) {
			g.work++
			if _, isSeen := before[b]; !isSeen && !avoid[b] {
				before[b] = queue[0]
				queue = append(queue, b)
			}
		}
	}
	return before
}

// fork is where two copies part, with the spots that each holds from there on.
type fork struct {
	at            spot
	stalled, held []spot
	packet        check.Packet
}

// forkSearch looks in one packet for a sibling that holds a buffer in a chain.
type forkSearch struct {
	*copyGraph
	messages *route.Messages
	avoid    spots
	inChain  map[route.Buffer]route.Buffer

	parents [][]int32 // by copy
}

// forksBefore yields those that make a stall hold a buffer in the chain, the nearest first.
func (s *forkSearch) forksBefore(own stall, onlyForced bool) func(yield func(fork) bool) {
	return func(yield func(fork) bool) {
		// A way leads from a copy down to the one that the stalled head cannot become.
		ways := s.linkParents(own, onlyForced)
		isSeen := map[int32]bool{}
		for ; len(ways) > 0; ways = ways[1:] {
			way := ways[0]
			top := way[0]
			if s.avoid[s.copies[top].spot] || !s.isLongEnough(way) {
				continue
			}
			if held := s.siblingInChain(way); held != nil && !yield(s.forkOf(way, held)) {
				return
			}
			for _, parent := range s.parents[top] {
				if !isSeen[parent] {
					isSeen[parent] = true
					ways = append(ways, slices.Concat([]int32{parent}, way))
				}
			}
		}
	}
}

// linkParents fills in the parents, and lists the pairs of copies that make a stall.
func (s *forkSearch) linkParents(own stall, onlyForced bool) (pairs [][]int32) {
	s.parents = make([][]int32, len(s.copies))
	for i, here := range s.copies {
		for _, choices := range here.branches {
			for _, next := range choices {
				s.parents[next] = append(s.parents[next], int32(i))
				isOwn := own == stall{at: here.spot, awaited: s.copies[next].spot}
				if isOwn && s.hasHeader(next) && (len(choices) == 1 || !onlyForced) {
					pairs = append(pairs, []int32{int32(i), next})
				}
			}
		}
	}
	return pairs
}

func (s *forkSearch) hasHeader(c int32) bool { return s.copies[c].header.Dest != fabric.NoTerminal }

// isLongEnough reports whether the packet's tail is still behind the top of a way, given a flit for each spot on it.
func (s *forkSearch) isLongEnough(way []int32) bool {
	flits := s.messages.Flits(s.copies[way[len(way)-1]].header)
	return flits == 0 || flits >= len(way)
}

// siblingInChain is a shortest way to a buffer in the chain, by another branch at the top of a way. It may be nil.
func (s *forkSearch) siblingInChain(way []int32) []int32 {
	var queue [][]int32
	isSeen := map[int32]bool{}
	extend := func(start []int32, choices []int32) {
		for _, next := range choices {
			if !isSeen[next] && !s.avoid[s.copies[next].spot] && s.hasHeader(next) {
				isSeen[next] = true
				queue = append(queue, append(slices.Clip(start), next))
			}
		}
	}
	// A router sends one copy by each output, so a sibling that took the same one would be none.
	takesSameHop := func(next int32) bool { return s.copies[next].spot == s.copies[way[1]].spot }
	for _, choices := range s.copies[way[0]].branches {
		if !slices.Contains(choices, way[1]) {
			extend(nil, slices.DeleteFunc(slices.Clone(choices), takesSameHop))
		}
	}

	for ; len(queue) > 0; queue = queue[1:] {
		last := s.copies[queue[0][len(queue[0])-1]]
		if _, isInChain := s.inChain[last.spot]; isInChain {
			return queue[0]
		}
		for _, choices := range last.branches {
			extend(queue[0], choices)
		}
	}
	return nil
}

// forkOf joins a way and its sibling to any trunk that leads to their fork.
func (s *forkSearch) forkOf(way, sibling []int32) fork {
	var trunk []int32
	for c := way[0]; len(s.parents[c]) > 0; c = s.parents[c][0] {
		trunk = append(trunk, c)
	}
	slices.Reverse(trunk)

	f := fork{at: s.copies[way[0]].spot, stalled: s.spotsOf(way[1 : len(way)-1]), held: s.spotsOf(sibling)}
	header := s.copies[sibling[len(sibling)-1]].header
	f.packet = check.Packet{
		Source: s.source,
		Dest:   header.Dest,
		Tag:    header.Tag,
		Path:   append(s.spotsOf(trunk), f.held...),
		Sibling: &check.Sibling{
			Header: s.copies[way[len(way)-1]].header,
			Path:   append(s.spotsOf(trunk), f.stalled...),
		},
	}
	return f
}

func (s *forkSearch) spotsOf(copies []int32) []spot {
	all := []spot{}
	for _, c := range copies {
		all = append(all, s.copies[c].spot)
	}
	return all
}
