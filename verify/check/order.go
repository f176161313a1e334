package check

import (
	"context"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// Five arguments give the buffers an order, and show that packets always move later in it, and so must end at a
// terminal. They differ in one rule, which has to hold wherever a packet can be.

// rule reports whether a packet at p is sure to get on. It has at least one move in next.
// There, held is the place of the buffer that the move enters; a rule raises it if the packet keeps a later one.
type rule func(p position, next []position) bool

// order: every possible hop goes forward (Dally and Seitz).
func order(p position, next []position) bool {
	return every(next, p.goesForward)
}

// drain: some hop goes forward. Under cut-through, the packet then holds only the buffer that it has entered.
func drain(p position, next []position) bool {
	return some(next, p.goesForward)
}

// escape: some hop goes past all the buffers that the packet may still hold (Duato).
// Under wormhole, a packet that steps back may keep its tail in those behind it.
func escape(p position, next []position) bool {
	for i := range next {
		next[i].held = max(next[i].held, p.held)
	}
	return some(next, p.goesForward)
}

// bubble: every possible hop goes forward, or follows a ring.
func bubble(p position, next []position) bool {
	return every(next, p.goesForwardOrRound)
}

// bubbleDrain: some hop goes forward, or follows a ring.
func bubbleDrain(p position, next []position) bool {
	return some(next, p.goesForwardOrRound)
}

// multicast takes the place of any of these for a multicast packet, which waits for all of its copies.
func multicast(p position, copies []position) bool {
	return every(copies, p.goesForward)
}

func (p position) goesForward(q position) bool        { return q.held > p.held }
func (p position) goesForwardOrRound(q position) bool { return p.goesForward(q) || q.wentRound }

func some(moves []position, holds func(position) bool) bool { return slices.ContainsFunc(moves, holds) }

func every(moves []position, holds func(position) bool) bool {
	for _, q := range moves {
		if !holds(q) {
			return false
		}
	}
	return true
}

// atEveryPosition is the argument that a rule holds wherever a packet can be, and that no packet is lost.
func atEveryPosition(rule rule) confirmFunc {
	return func(ctx context.Context, w *walker, c *Certificate) error {
		o, err := newOrdering(w, c.Order, rule)
		if err != nil {
			return err
		}
		if c.Method == proofs.Escape {
			o.ruleForOneFlit = drain // such a packet holds only the buffer that it has entered
		}
		if err := suitsDesign(c.Method, w.design); err != nil {
			return err
		}
		if err := planIsSafe(w.design); err != nil {
			return err
		}
		if err := o.addRings(c); err != nil {
			return err
		}
		if err := w.needUnicast(ctx); err != nil {
			return err
		}
		return w.eachHeader(ctx, o.walkHeader)
	}
}

// suitsDesign rejects a method whose assumptions the design is known to break.
func suitsDesign(m Method, design *route.Design) error {
	switch {
	case design.Plan != nil && m != Order:
		return reject("only an order of all hops proves a routing with OFC")
	case m.assumes(bubbleRule) && design.Technology() != fabric.Custom:
		return reject("%s switches keep no bubble rule", design.Technology())
	case m.assumes(bubbleRule) && design.Messages.HasMulticasts():
		return reject("copies of a multicast packet could use up the free place of a ring")
	case m.assumes(choosesAgain) && design.IsHashed():
		return reject("a packet that a hash routes does not choose again, so every hop must go forward")
	}
	return nil
}

// ordering is an order of a design's buffers, and the rule that packets must keep in it.
type ordering struct {
	*walker
	rule, ruleForOneFlit rule
	place                []int32 // by buffer, from 1; the buffers of a ring share one
	rings                *rings  // nil if there are none
}

func newOrdering(w *walker, buffers []route.Buffer, rule rule) (*ordering, error) {
	place, err := places(buffers, w.buffers.Count(), func(route.Buffer) bool { return true })
	if err != nil {
		return nil, err
	}
	return &ordering{walker: w, rule: rule, ruleForOneFlit: rule, place: place}, nil
}

// places gives each buffer its place in a list, from 1. Of the numbers below count,
// the list must name each one that exists, once.
func places(list []route.Buffer, count int, exists func(route.Buffer) bool) ([]int32, error) {
	place := make([]int32, count)
	for i, b := range list {
		if b < 0 || int(b) >= count || !exists(b) {
			return nil, reject("the order names buffer %d, which does not exist", b)
		}
		if place[b] != 0 {
			return nil, reject("the order names buffer %d twice", b)
		}
		place[b] = int32(i + 1)
	}

	for b := range route.Buffer(count) {
		if place[b] == 0 && exists(b) {
			return nil, reject("the order leaves out buffer %d", b)
		}
	}
	return place, nil
}

// pastAllBuffers is the place of a terminal that takes whatever comes. A walk adds 1 to it.
const pastAllBuffers = math.MaxInt32 - 1

func (o *ordering) placeOf(p position) int32 {
	b, inBuffer := o.bufferOf(p)
	if !inBuffer {
		return pastAllBuffers
	}
	return o.place[b]
}

// walkHeader confirms the argument for the packets of one header.
func (o *ordering) walkHeader(starts []position) (queued []position, err error) {
	queued, err = o.walk(starts, o.visit)
	if err != nil || o.rings == nil {
		return queued, err
	}
	return queued, o.rings.noneIsCircled(starts[0].header)
}

func (o *ordering) visit(p position, next []position) (onward []position, err error) {
	// The moves are tested here, since the walk enters a host's queue by only one of its ports.
	if canBeLost(p, next) {
		return nil, reject("a packet for terminal %d does not arrive", p.header.Dest)
	}

	if o.design.Plan != nil && len(next) > 0 {
		next, err = o.illegalDetours(next, p)
		if err != nil {
			return nil, err
		}
	}
	return next, o.applyRule(p, next)
}

// applyRule notes in next where each move leads in the order, and rejects moves that break the rule.
func (o *ordering) applyRule(p position, next []position) error {
	if len(next) == 0 {
		return nil
	}
	for i := range next {
		next[i].held = o.placeOf(next[i])
	}

	if p.isMulticast() {
		return o.require(multicast, p, next)
	}
	if o.rings != nil {
		o.noteRingMoves(p, next)
	}
	if o.design.Messages.Flits(p.header) == 1 {
		return o.require(o.ruleForOneFlit, p, next)
	}
	return o.require(o.rule, p, next)
}

func (o *ordering) require(holds rule, p position, next []position) error {
	if !holds(p, next) {
		return reject("a packet for terminal %d in buffer %d goes backwards in the order", p.header.Dest, o.number(p))
	}
	return nil
}
