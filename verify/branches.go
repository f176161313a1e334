package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// Under wormhole, a branch of a multicast packet that has stalled keeps its siblings from letting go. The other
// methods know only waits along one path, so a deadlock that they miss is a circle of such stalls: each waits, perhaps
// through other packets, for a buffer that a sibling of the next one holds.
//
// This file rules those circles out. copies.go follows the packets, and stall.go makes a counterexample of a circle.

// maxStallWork bounds the search for a circle, and again that for a counterexample, in copies and buffers looked at.
const maxStallWork = 1 << 30

var errTooManyStalls = errors.New("there are too many ways for its branches to stall")

// branchesMayStall reports whether the design has multicast packets that can stretch over several buffers.
func branchesMayStall(design *route.Design, flow route.FlowControl) bool {
	if flow == "" && design.Plan != nil {
		flow = design.Plan.FlowControl
	}
	mayBeWormhole := flow == route.Wormhole || flow == ""
	return mayBeWormhole && len(design.Messages.LongMulticasts()) > 0
}

// decideBranches follows up a scan in which the packets, taken one destination at a time, have shown no deadlock.
func (v *verifier) decideBranches(ctx context.Context, s *scan) error {
	stalls, isSafe, obstacle := ruleOutStalls(ctx, s)
	if err := ctx.Err(); err != nil {
		return err
	}
	if isSafe {
		v.extendProofToBranches()
		return nil
	}

	wasProved := v.Verdict == DeadlockFree
	if stalls != nil {
		found, err := v.refuteByStalls(ctx, stalls)
		if err != nil {
			return err
		}
		wasProved = wasProved && !found
	}
	if wasProved {
		v.conclude(Undecided, "a stalled branch of a multicast packet stalls its siblings, and "+obstacle.Error(), nil)
	}
	if wasProved && v.design.IsVariant != nil {
		v.advise("This proof would have to hold for both ways at a tie at once. Give your routers' rule as a script.")
	}
	remedy := "No branch stalls another if multicast packets have one flit"
	if !v.design.OnlyWormhole {
		remedy += fmt.Sprintf(", or under %s", option.FlowControl.Is("cut-through"))
	}
	v.advise(remedy + ". Otherwise let them start from one place, on a class of one lane.")
	return nil
}

func (v *verifier) extendProofToBranches() {
	if v.Verdict != DeadlockFree {
		return
	}
	v.Reason += ", and no stalled branches of multicast packets can hold each other up"
	if v.evidence.Method == proofs.Order {
		v.evidence.Method = proofs.Branches
	}
}

// ruleOutStalls reports whether the stalls of a scanned design form no circle, and else what stands in the way.
// It gives no stalls if the packets could not be followed.
func ruleOutStalls(ctx context.Context, s *scan) (stalls *stallGraph, isSafe bool, obstacle error) {
	packets, err := s.followLongMulticasts(ctx)
	if err != nil {
		return nil, false, err
	}
	stalls = newStallGraph(s, packets, s.graph)
	if slices.ContainsFunc(packets, func(g *copyGraph) bool { return g.hashMayPart }) {
		return stalls, false, errors.New("a hash may part two copies that then need the same buffer")
	}
	hasCircle := stalls.hasCircle(ctx)
	switch {
	case stalls.work > maxStallWork:
		return stalls, false, errTooManyStalls
	case hasCircle:
		return stalls, false, errors.New("some may wait for each other, though no way to get them there was found")
	}
	return stalls, ctx.Err() == nil, nil
}

// followLongMulticasts gives the copies of each.
func (s *scan) followLongMulticasts(ctx context.Context) ([]*copyGraph, error) {
	isSent := map[sentPacket]bool{}
	for _, contents := range s.sent.contents {
		for _, p := range contents {
			isSent[p] = true
		}
	}

	var graphs []*copyGraph
	spotOf := map[sendQueue]spot{}
	room := maxCopies
	for _, packet := range s.design.Messages.LongMulticasts() {
		isUnsent := func(h route.Header) bool { return !isSent[sentPacket{terminal: packet.Source, header: h}] }
		if slices.ContainsFunc(packet.Headers, isUnsent) {
			return nil, errors.New("one of them has a header that its source never sends")
		}
		// Each port has a buffer of its own in its router, so two packets of one host can both be at the front.
		queue := sendQueue{host: packet.Source, number: s.design.SendQueue(packet.Source, packet.Headers[0])}
		if spotOf[queue] == 0 {
			spotOf[queue] = noSpot - 1 - spot(len(spotOf))
		}

		g, err := s.copiesOf(packet, spotOf[queue], room)
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		room -= len(g.copies)
		graphs = append(graphs, g)
	}
	return graphs, nil
}

// stallGraph leads from each stall to those that can keep it waiting. It finds its edges as they are asked for.
type stallGraph struct {
	scan    *scan
	packets []*copyGraph
	// passing lists, by spot, the packets that have a copy there.
	passing map[spot][]*copyGraph
	// waits says which buffers wait for which, along the path of one packet or through a host.
	waits cdg.Graph
	// onlyForced leaves out the stalls of branches that could take another hop.
	onlyForced bool

	edges map[stall][]stall
	work  int // toward maxStallWork

	isReached []bool // scratch, by buffer
}

func newStallGraph(s *scan, packets []*copyGraph, waits cdg.Graph) *stallGraph {
	g := &stallGraph{
		scan:      s,
		packets:   packets,
		passing:   map[spot][]*copyGraph{},
		waits:     waits,
		edges:     map[stall][]stall{},
		isReached: make([]bool, s.buffers.Count()),
	}
	for _, packet := range packets {
		for _, c := range packet.copies {
			others := g.passing[c.spot]
			if len(others) == 0 || others[len(others)-1] != packet {
				g.passing[c.spot] = append(others, packet)
			}
		}
	}
	return g
}

func (g *stallGraph) isOver(ctx context.Context) bool {
	return g.work > maxStallWork || ctx.Err() != nil
}

// all lists the stalls, each once.
func (g *stallGraph) all() []stall {
	found := stallSet{onlyForced: g.onlyForced}
	for _, packet := range g.packets {
		packet.eachStall(found.add)
	}
	return found.list
}

// stallSet keeps its stalls in the order in which they came.
type stallSet struct {
	onlyForced bool
	list       []stall
	has        map[stall]bool
}

func (s *stallSet) add(found stall, hasNoChoice bool) {
	if s.has[found] || s.onlyForced && !hasNoChoice {
		return
	}
	if s.has == nil {
		s.has = map[stall]bool{}
	}
	s.has[found] = true
	s.list = append(s.list, found)
}

// next lists the stalls whose siblings can hold a buffer for which s waits, in the end.
func (g *stallGraph) next(s stall) []stall {
	if known, isKnown := g.edges[s]; isKnown {
		return known
	}
	reached := g.reach(s.awaited)
	found := stallSet{onlyForced: g.onlyForced}

	// The packet may be in its own way.
	for _, packet := range g.passing[s.at] {
		g.work += len(packet.copies)
		packet.eachStallHolding(g.isReached, noSpot, func(own stall, hasNoChoice bool) {
			if own == s {
				found.add(own, hasNoChoice)
			}
		})
	}

	// Any other packet cannot pass the spot where this one has its head.
	taken := s.at
	if s.at < 0 && slices.ContainsFunc(g.passing[s.at], func(p *copyGraph) bool { return p.mayBeOvertaken }) {
		taken = noSpot
	}
	isTried := map[*copyGraph]bool{}
	for _, b := range reached {
		g.work += 1 + len(g.passing[b])
		for _, packet := range g.passing[b] {
			if !isTried[packet] {
				isTried[packet] = true
				g.work += len(packet.copies)
				packet.eachStallHolding(g.isReached, taken, found.add)
			}
		}
	}

	for _, b := range reached {
		g.isReached[b] = false
	}
	g.work += len(found.list)
	g.edges[s] = found.list
	return found.list
}

// reach lists a buffer and all that it waits for, and marks them in isReached.
func (g *stallGraph) reach(start route.Buffer) []route.Buffer {
	reached := []route.Buffer{start}
	g.isReached[start] = true
	for i := 0; i < len(reached); i++ {
		for _, b := range successors(g.waits, reached[i]) {
			g.work++
			if !g.isReached[b] {
				g.isReached[b] = true
				reached = append(reached, b)
			}
		}
	}
	return reached
}

// hasCircle searches depth first, so that it can stop at the first. Once the search is over, its answer means nothing.
func (g *stallGraph) hasCircle(ctx context.Context) bool {
	isOnPath := map[stall]bool{} // false for those that lead to no circle
	var leadsToCircle func(s stall) bool
	leadsToCircle = func(s stall) bool {
		if onPath, isSeen := isOnPath[s]; isSeen || g.isOver(ctx) {
			return onPath
		}
		isOnPath[s] = true
		next := g.next(s)
		closes := slices.ContainsFunc(next, func(t stall) bool { return isOnPath[t] })
		found := closes || slices.ContainsFunc(next, leadsToCircle)
		isOnPath[s] = false
		delete(g.edges, s) // they could fill the memory, and are not asked for again
		return found
	}
	return slices.ContainsFunc(g.all(), leadsToCircle)
}
