package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

var safeUnderCutThrough = fmt.Sprintf("Under cut-through the routing is deadlock-free; if the routers use it, add %s.", option.FlowControl.Is("cut-through"))

// judgeAdaptive decides a routing whose graph has cycles but whose blocked packets choose again.
func (r *Result) judgeAdaptive(ctx context.Context, s *survey, flow route.FlowControl) (*check.Certificate, error) {
	r.Verdict = Undecided
	if s.multicast {
		r.Reason = "the dependency graph has cycles, and multicast beside adaptive routing has no other proof"
		return nil, nil
	}
	if s.wanders {
		r.Advice = append(r.Advice, "Some packets may circle before they arrive; the verdict does not exclude livelock.")
	}
	ws, err := s.allWaits(ctx)
	if err != nil {
		return nil, err
	}
	drained := ws.drain(nil)
	if drained.complete() && flow == route.CutThrough {
		return r.proveByDrain(drained), nil
	}
	if !drained.complete() {
		if evidence, err := r.refuteByKnot(ctx, s.explorer, ws, drained.stuck()); evidence != nil || err != nil {
			return evidence, err
		}
	}
	evidence, err := r.judgeWorms(ctx, s.explorer, ws, drained, flow)
	if r.Verdict != DeadlockFree && drained.complete() {
		r.Advice = append(r.Advice, safeUnderCutThrough)
	}
	return evidence, err
}

func (r *Result) proveByDrain(drained *draining) *check.Certificate {
	r.Verdict = DeadlockFree
	r.Reason = "the dependency graph has cycles, but the buffers drain in a fixed order"
	return &check.Certificate{Method: proofs.Drain, Order: drained.order()}
}

// judgeWorms takes what knots leave open. Under cut-through its worms are one buffer long.
func (r *Result) judgeWorms(ctx context.Context, x *explorer, ws *waits, drained *draining, flow route.FlowControl) (*check.Certificate, error) {
	explain := func(reason string) {
		if drained.complete() {
			r.Reason = reason
		}
	}
	if ws.words > maxHeaderWords {
		explain("the routing has too many states for the search for escape channels, which wormhole needs")
		return nil, nil
	}
	search := &wormSearch{waits: ws, usable: drained.stuck(), longest: 1}
	if flow != route.CutThrough {
		order, unsafe, err := ws.escape(ctx)
		if err != nil {
			return nil, err
		}
		if order != nil {
			r.Verdict = DeadlockFree
			r.Reason = "the dependency graph has cycles, but every packet has an escape channel, and their direct and indirect dependencies have none"
			return &check.Certificate{Method: proofs.Escape, Order: order}, nil
		}
		search.usable = unsafe
		search.longest = len(unsafe)
	}
	placed, exhausted := search.run(ctx)
	if placed != nil {
		return r.showWorms(ctx, x, ws, placed)
	}
	// Buffers that hold several packets can reach more than worms can, so a knot that is left open stays so.
	if exhausted && flow != route.CutThrough && (drained.complete() || flow == route.Wormhole) && check.Exhaust(ctx, x.routing) == nil {
		r.Verdict, r.Knot = DeadlockFree, nil
		r.Reason = "no choice of escape channels works, but no worms that traffic can put in place block each other"
		return &check.Certificate{Method: proofs.Exhaustion}, nil
	}
	explain("under wormhole no choice of escape channels meets Duato's condition, no worms were found that block each other, and there are too many to try all")
	return nil, ctx.Err()
}
