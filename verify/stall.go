package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A circle of stalls is a deadlock if none of its packets has a choice, and no two need the same buffer.

// circlesPerStall is how many of the shortest circles through each stall are tried.
const circlesPerStall = 32

// refuteByStalls reports whether it has found such a circle.
func (v *verifier) refuteByStalls(ctx context.Context, all *stallGraph) (bool, error) {
	forced, err := all.scan.forcedWaits(ctx)
	if err != nil {
		return false, err
	}
	g := newStallGraph(all.scan, all.packets, forced)
	g.onlyForced = !v.design.IsHashed()

	for _, start := range g.all() {
		tried := 0
		for circle := range g.circlesThrough(ctx, start) {
			if placed := g.place(circle); placed != nil {
				return true, v.showStalls(ctx, all.scan, placed)
			}
			tried++
			if tried == circlesPerStall {
				break
			}
		}
	}
	return false, ctx.Err()
}

// isForced reports whether a packet in state s waits for the one hop that it is given.
func (x *explorer) isForced(g *stateGraph, s int32) bool {
	return x.design.IsHashed() || g.waysOut(s) == 1
}

// forcedWaits is the dependency graph of the packets that have no choice.
func (s *scan) forcedWaits(ctx context.Context) (cdg.Graph, error) {
	if !s.adaptive && s.design.IsVariant == nil {
		return s.graph, nil
	}
	forced := cdg.NewSparse(s.buffers.Count())
	err := s.eachForcedWait(ctx, func(_ *stateGraph, _ int32, d dependency) { forced.Add(int(d.held), int(d.awaited)) })
	return forced, err
}

// eachForcedWait leaves out the variants of a routing. A router has one rule for ties, so a deadlock must not need two.
func (x *explorer) eachForcedWait(ctx context.Context, visit func(g *stateGraph, at int32, d dependency)) error {
	return x.each(ctx, func(g *stateGraph) {
		if x.design.IsVariant != nil && x.design.IsVariant(g.header) {
			return
		}
		for at := range int32(len(g.states)) {
			held := g.states[at].buffer
			if held == noBuffer || !x.isForced(g, at) {
				continue
			}
			for _, to := range g.next(at) {
				visit(g, at, dependency{held: held, awaited: g.states[to].buffer})
			}
		}
	})
}

// circlesThrough yields some of those that begin with start, the shortest first.
func (g *stallGraph) circlesThrough(ctx context.Context, start stall) func(yield func([]stall) bool) {
	return func(yield func([]stall) bool) {
		before := map[stall]stall{start: start}
		for queue := []stall{start}; len(queue) > 0 && !g.isOver(ctx); queue = queue[1:] {
			last := queue[0]
			next := g.next(last)
			g.work += len(next)
			if slices.Contains(next, start) && !yield(pathFrom(start, last, before)) {
				return
			}
			for _, s := range next {
				if _, isSeen := before[s]; !isSeen {
					before[s] = last
					queue = append(queue, s)
				}
			}
		}
	}
}

// showStalls refutes by a circle whose multicast packets are in place. It has yet to find the other packets.
func (v *verifier) showStalls(ctx context.Context, s *scan, circle []placedStall) error {
	others := map[dependency]check.Packet{}
	for _, placed := range circle {
		for i := 1; i < len(placed.chain); i++ {
			others[dependency{held: placed.chain[i-1], awaited: placed.chain[i]}] = check.Packet{}
		}
	}
	err := s.eachForcedWait(ctx, func(g *stateGraph, at int32, d dependency) {
		best, isWanted := others[d]
		if !isWanted {
			return
		}
		if packet := g.packetTo(at); best.Path == nil || len(packet.Path) < len(best.Path) {
			others[d] = packet
		}
	})
	if err != nil {
		return err
	}

	evidence := &check.Certificate{Method: proofs.Stall}
	v.Knot = nil
	for _, placed := range circle {
		for i := 1; i < len(placed.chain); i++ {
			packet := others[dependency{held: placed.chain[i-1], awaited: placed.chain[i]}]
			evidence.Packets = append(evidence.Packets, packet)
			v.Cycle = append(v.Cycle, describeStep(s.design, packet, placed.chain[i]))
		}
		evidence.Packets = append(evidence.Packets, placed.packet)
		v.Cycle = append(v.Cycle, describeStall(s.design, placed.packet, placed.awaited))
	}

	reason := fmt.Sprintf("under wormhole a stalled branch of a multicast packet stalls its siblings, "+
		"so %d channels can wait for each other in a cycle", len(v.Cycle))
	if len(v.Cycle) == 1 {
		reason = "under wormhole two branches of one multicast packet need the same channel"
	}
	v.conclude(Deadlock, reason, evidence)
	v.advise(provokeAdvice)
	return nil
}

// describeStall puts into words a copy that holds the last buffer of its path, while its sibling waits for another.
func describeStall(design *route.Design, packet check.Packet, awaited route.Buffer) Step {
	step := describeStep(design, packet, awaited)
	step.Route = step.Route[:len(step.Route)-1]

	sibling := packet.Sibling
	way := routeNames(design, packet.Source, append(slices.Clip(sibling.Path), awaited))
	step.Stalled = fmt.Sprintf("its copy for %s waits to go %s",
		terminalName(design.Fabric(), sibling.Dest), strings.Join(way, " → "))
	return step
}
