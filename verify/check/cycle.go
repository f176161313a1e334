package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// cycle: packets that have no choice wait for each other's buffers.
func cycle(_ context.Context, w *walker, c *Certificate) error {
	ends, err := w.followAll(c.Packets)
	if err != nil {
		return err
	}
	return w.holdEachOther(ends)
}

// overlap: no choice of rings protects a cycle, since it passes a receive queue, or shares a buffer with a second.
func overlap(_ context.Context, w *walker, c *Certificate) error {
	first, err := w.circleOf(c.Packets)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(first, w.buffers.IsQueue) {
		return nil
	}

	second, err := w.circleOf(c.Others)
	if err != nil {
		return err
	}
	startTogether := first[0] == second[0]
	thenPart := first[1%len(first)] != second[1%len(second)]
	if !startTogether || !thenPart {
		return reject("the two cycles do not part at their first buffer, so both could be rings")
	}
	return nil
}

// holdEachOther confirms that each packet has a buffer of its own, and must wait for that of another.
func (w *walker) holdEachOther(ends []position) error {
	full := fullBuffers{}
	for _, p := range ends {
		b := w.number(p)
		if full[b] {
			return reject("two packets lie in buffer %d", b)
		}
		full[b] = true
	}

	for _, p := range ends {
		if !w.isHeld(p, full) || w.hasChoice(p) {
			return reject("the packet in buffer %d is not held by the others", w.number(p))
		}
	}
	return nil
}

// circleOf confirms a cycle in which each packet waits for the next in the list. It gives their buffers.
func (w *walker) circleOf(packets []Packet) ([]route.Buffer, error) {
	ends, err := w.followAll(packets)
	if err != nil {
		return nil, err
	}
	if err := w.holdEachOther(ends); err != nil {
		return nil, err
	}

	var circle []route.Buffer
	for i, p := range ends {
		ahead := w.number(ends[(i+1)%len(ends)])
		if !w.isHeld(p, fullBuffers{ahead: true}) {
			return nil, reject("the packet in buffer %d does not wait for the next", w.number(p))
		}
		circle = append(circle, w.number(p))
	}
	return circle, nil
}
