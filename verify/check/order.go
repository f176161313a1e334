package check

import (
	"cmp"
	"context"
	"math"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// ordering is a proof under way that packets always move on.
type ordering struct {
	*walker
	method  Method
	planned bool
	place   []int32 // by buffer, from 1; the buffers of a ring have the same
	rings   [][]route.Buffer
	ringOf  []int32        // by buffer, from 1
	onward  []route.Buffer // by buffer of a ring
	// round marks the buffers from which the header at hand may go on round their ring.
	round marks
}

var errIdle = reject("no host sends to another, so there is nothing to prove")

func (w *walker) proveByOrder(ctx context.Context, c *Certificate) error {
	o := &ordering{walker: w, method: c.Method, planned: w.Plan != nil}
	var fault error
	o.place, fault = places(c.Order, w.buffers.Count(), func(route.Buffer) bool { return true })
	switch {
	case fault != nil:
		return fault
	case o.planned && c.Method != Order:
		return reject("only an order of all hops proves a routing with OFC")
	case (c.Method == proofs.Bubble || c.Method == proofs.BubbleDrain) && w.fabric.Technology() != fabric.Custom:
		return reject("%s switches keep no bubble rule", w.fabric.Technology())
	case w.hashed && c.Method != Order && c.Method != proofs.Bubble:
		return reject("a packet that a hash routes does not choose again, so every hop must go forward")
	}
	fault = cmp.Or(planIsSafe(w.Design), o.addRings(c.Rings))
	if fault != nil {
		return fault
	}
	idle := errIdle
	err := w.survey(ctx, func(starts []position) (arrived []position) {
		if !starts[0].multicast() {
			idle = nil
		}
		if fault == nil {
			arrived, fault = o.packetsAdvance(starts)
		}
		return arrived
	})
	return cmp.Or(err, idle, fault)
}

func (o *ordering) addRings(rings [][]route.Buffer) error {
	if len(rings) > 0 && o.method != proofs.Bubble && o.method != proofs.BubbleDrain {
		return reject("the method %s has no rings", o.method)
	}
	o.rings = rings
	o.ringOf = make([]int32, len(o.place))
	o.onward = make([]route.Buffer, len(o.place))
	o.round.of = make([]int32, len(o.place))
	for i, ring := range rings {
		for k, b := range ring {
			if b < 0 || int(b) >= len(o.place) || o.buffers.IsQueue(b) || o.ringOf[b] != 0 {
				return reject("buffer %d is no channel's, or is in the rings twice", b)
			}
			o.ringOf[b], o.onward[b], o.place[b] = int32(i+1), ring[(k+1)%len(ring)], o.place[ring[0]]
		}
	}
	return nil
}

func (o *ordering) placeOf(p position) int32 {
	if b, ok := o.buffer(p); ok {
		return o.place[b]
	}
	return math.MaxInt32
}

// goesRound reports whether a move leads from one buffer of a ring to the next.
func (o *ordering) goesRound(p, q position) bool {
	from, inOne := o.buffer(p)
	to, intoOne := o.buffer(q)
	if !inOne || !intoOne || o.ringOf[from] == 0 || o.onward[from] != to || p.multicast() {
		return false
	}
	o.round.raise(from, 1)
	return true
}

// packetsAdvance confirms that the packets can always move later in the order,
// and so must end at a terminal, and that it is the right one.
func (o *ordering) packetsAdvance(todo []position) (arrived []position, _ error) {
	o.seen.clear()
	o.round.clear()
	dest := todo[0].header.Dest
	everyHop := o.method == Order || o.method == proofs.Bubble || todo[0].multicast()
	var next []position
	for len(todo) > 0 {
		p := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		next = o.moves(next[:0], p)
		if p.arrived() && !p.misdelivered() {
			arrived = append(arrived, p)
		} else if p.misdelivered() || len(next) == 0 && !p.multicast() {
			return nil, reject("a packet for terminal %d does not arrive", dest)
		}
		if o.planned && len(next) > 0 {
			// A packet takes the second buffer of an illegal detour as it enters the
			// first, so both must lie ahead. It goes on from the second alone.
			for _, detour := range o.opened(p) {
				next = append(next, detour[1])
				if o.placeOf(detour[0]) <= p.held {
					return nil, reject("an illegal detour for terminal %d starts backwards in the order", dest)
				}
			}
		}
		forward := 0
		for _, q := range next {
			q.held = o.placeOf(q)
			if q.held > p.held || len(o.rings) > 0 && o.goesRound(p, q) {
				forward++
			} else if o.method == proofs.Escape {
				q.held = p.held
			}
			if b, _ := o.buffer(q); o.seen.raise(b, q.held) {
				todo = append(todo, q)
			}
		}
		if forward < len(next) && (forward == 0 || everyHop) {
			buffer, _ := o.buffer(p)
			return nil, reject("a packet for terminal %d in buffer %d goes backwards in the order", dest, buffer)
		}
	}
	steps := map[int32]int{}
	for _, b := range o.round.set {
		steps[o.ringOf[b]]++
		if steps[o.ringOf[b]] == len(o.rings[o.ringOf[b]-1]) {
			return nil, reject("a packet for terminal %d can go round the ring of buffer %d for ever", dest, b)
		}
	}
	return arrived, nil
}
