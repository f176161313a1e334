package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A ring that keeps the bubble rule always has a free place, so it drains like one buffer once all that leaves it can.

// needsRings reports whether a fast path has found a cycle that the bubble rule may make harmless.
// The fast paths for tables know nothing of rings.
func (v *verifier) needsRings() bool {
	return v.Verdict == Deadlock && v.opt.FlowControl == route.Bubble
}

// rescanForBubble replaces such a verdict by that of the plain path.
func (v *verifier) rescanForBubble(ctx context.Context) error {
	s, err := scanAll(ctx, newExplorer(v.design))
	if err != nil {
		return err
	}
	return v.decideBubble(ctx, s)
}

// decideBubble decides a routing that delivers every packet, and whose graph has cycles.
func (v *verifier) decideBubble(ctx context.Context, s *scan) error {
	v.Cycle = []Step{}
	v.Advice = nil
	// Two copies of one packet could follow a ring together, and so use up its free place.
	hasCopies := s.multicast || s.design.Messages.HasMulticasts()
	if hasCopies || s.design.Plan != nil {
		const reason = "the dependency graph has cycles, and the bubble rule is not proved beside multicast or OFC"
		v.conclude(Undecided, reason, nil)
		return nil
	}

	// A proof by rings alone comes first, as it need not assume that blocked packets choose again.
	drained := waitsWithoutChoice(s.buffers, s.graph).drainAll()
	rings := drained.drainRings(ctx)
	ringsSuffice := drained.complete() && !s.mayCircle
	if !ringsSuffice && s.adaptiveInFlight {
		return v.decideAdaptiveBubble(ctx, s)
	}

	v.Rings = describeRings(s.explorer, rings)
	if !drained.complete() {
		return v.refuteByOverlap(ctx, s)
	}
	v.concludeFromRings(s, &check.Certificate{Method: proofs.Bubble, Order: drained.order(), Rings: rings})
	return nil
}

// decideAdaptiveBubble lets a blocked packet take any of its hops.
func (v *verifier) decideAdaptiveBubble(ctx context.Context, s *scan) error {
	ws, err := s.allWaits(ctx)
	if err != nil {
		return err
	}
	drained := ws.drainAll()
	if drained.complete() {
		v.proveByDrain(drained)
		return nil
	}

	rings := drained.drainRings(ctx)
	v.Rings = describeRings(s.explorer, rings)
	if drained.complete() {
		v.concludeFromRings(s, &check.Certificate{Method: proofs.BubbleDrain, Order: drained.order(), Rings: rings})
		return nil
	}

	// The knot is shown, but it refutes nothing, since other rings might prevent it.
	if _, err := v.refuteByKnot(ctx, s.explorer, ws, drained.stuck()); err != nil {
		return err
	}
	reason := fmt.Sprintf(
		"%d full buffers would block each other, and no choice of rings for the bubble rule was found to prevent that",
		len(v.Knot))
	v.conclude(Undecided, reason, nil)
	v.Advice = nil
	return nil
}

// concludeFromRings takes the evidence that all buffers drain. That is a proof unless a packet can stay in its ring.
func (v *verifier) concludeFromRings(s *scan, evidence *check.Certificate) {
	if s.mayCircle {
		const reason = "some packets may circle before they arrive, " +
			"and one that never left its ring would keep others out of it"
		v.conclude(Undecided, reason, nil)
		return
	}

	reason := fmt.Sprintf("the dependency graph has cycles, but the bubble rule keeps a place free in %s, "+
		"and all else drains in a fixed order", words.Count(len(evidence.Rings), "ring"))
	v.conclude(DeadlockFree, reason, evidence)

	// A fast path may have explained the cycles.
	v.Tangles = 0
	v.CycleShortest = false
	v.Fixes = nil
	v.FixCount = 0
}

// refuteByOverlap shows a cycle that passes a queue, or two that part ways.
// Whichever rings keep the rule, one of those cycles is not among them.
func (v *verifier) refuteByOverlap(ctx context.Context, s *scan) error {
	tangles, err := cdg.Tangles(ctx, s.graph)
	if err != nil {
		return err
	}
	first, second := unprotectedCycles(s, tangles)

	evidence := &check.Certificate{Method: proofs.Overlap}
	evidence.Packets, err = s.packetsOn(ctx, first)
	if err != nil {
		return err
	}
	v.refuteByPackets(s.design, cdg.Cycle{Vertices: first, Tangles: len(tangles)}, evidence.Packets)
	v.evidence = evidence
	if second == nil {
		v.Reason += ", which passes a host's queue, where the bubble rule does not apply"
		return nil
	}

	v.Reason += fmt.Sprintf(
		"; another of %d shares its first buffer, and the bubble rule can protect only one of the two", len(second))
	evidence.Others, err = s.packetsOn(ctx, second)
	return err
}

// unprotectedCycles is one cycle through a queue, or else two that part ways after their first buffer.
func unprotectedCycles(s *scan, tangles [][]route.Buffer) (first, second []route.Buffer) {
	for _, tangle := range tangles {
		highest := tangle[len(tangle)-1] // queues are numbered after channels
		if s.buffers.IsQueue(highest) {
			return cycleThrough(s.graph, tangle, highest, noBuffer), nil
		}
	}

	for _, tangle := range tangles {
		for _, fork := range tangle {
			if len(successorsWithin(s.graph, fork, tangle)) > 1 {
				first = cycleThrough(s.graph, tangle, fork, noBuffer)
				return first, cycleThrough(s.graph, tangle, fork, after(first, 0))
			}
		}
	}
	return nil, nil
}
