package check

import "github.com/boomgate/boomgate/route"

// rings are the cycles of buffers that keep the bubble rule. A ring always has room for one of its packets to move,
// so it counts as one place in the order, provided that every packet leaves it in the end.
type rings struct {
	all    [][]route.Buffer
	ringOf []int32        // by buffer: its ring, from 1, or else 0
	after  []route.Buffer // by buffer of a ring: the one that it feeds
	// followed marks the buffers from which packets of the header at hand may follow their ring.
	followed marks
}

// addRings confirms that the rings of c consist of channels and share no buffer. Each takes the place of its first.
func (o *ordering) addRings(c *Certificate) error {
	if len(c.Rings) == 0 {
		return nil
	}
	if !c.Method.assumes(bubbleRule) {
		return reject("the method %s has no rings", c.Method)
	}

	count := o.buffers.Count()
	o.rings = &rings{
		all:      c.Rings,
		ringOf:   make([]int32, count),
		after:    make([]route.Buffer, count),
		followed: newMarks(count),
	}
	for i, ring := range c.Rings {
		for k, b := range ring {
			isChannel := b >= 0 && int(b) < count && !o.buffers.IsQueue(b)
			if !isChannel || o.rings.ringOf[b] != 0 {
				return reject("buffer %d is no channel's, or is in the rings twice", b)
			}
			o.rings.ringOf[b] = int32(i + 1)
			o.rings.after[b] = ring[(k+1)%len(ring)]
			o.place[b] = o.place[ring[0]]
		}
	}
	return nil
}

// noteRingMoves sets wentRound in the moves that lead from one buffer of a ring to the next.
func (o *ordering) noteRingMoves(p position, next []position) {
	from, inBuffer := o.bufferOf(p)
	if !inBuffer || o.rings.ringOf[from] == 0 {
		return
	}
	for i, q := range next {
		if o.number(q) == o.rings.after[from] {
			next[i].wentRound = true
			o.rings.followed.raise(from, 1)
		}
	}
}

// noneIsCircled ends the walk of a header. It rejects a ring that those packets may follow from every buffer.
func (r *rings) noneIsCircled(h route.Header) error {
	defer r.followed.clear()

	steps := map[int32]int{}
	for _, b := range r.followed.raised {
		ring := r.ringOf[b] - 1
		steps[ring]++
		if steps[ring] == len(r.all[ring]) {
			return reject("a packet for terminal %d can go round the ring of buffer %d for ever", h.Dest, b)
		}
	}
	return nil
}
