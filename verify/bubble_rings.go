package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Ring is buffers that must keep the bubble rule, each before the one that it feeds: a packet
// from anywhere but the buffer before enters one only if there is room for two.
type Ring []RingBuffer

// RingBuffer is a buffer of a Ring.
type RingBuffer struct {
	From string      `json:"from_name"`
	To   string      `json:"to_name"`
	Port fabric.Port `json:"port"` // of From
	Lane fabric.Lane `json:"lane"`
	Hop  route.Hop   `json:"-"`
}

// String lists the routers of the ring, with the lane wherever that changes.
func (ring Ring) String() string {
	if len(ring) == 0 {
		return ""
	}
	text := fmt.Sprintf("lane %d: %s", ring[0].Lane, ring[0].From)
	for i, b := range ring {
		text += " → " + b.To
		if i > 0 && b.Lane != ring[i-1].Lane {
			text += fmt.Sprintf(" (onto lane %d)", b.Lane)
		}
	}
	return text
}

func describeRings(x *explorer, rings [][]route.Buffer) []Ring {
	var described []Ring
	for _, buffers := range rings {
		var ring Ring
		for _, b := range buffers {
			hop := x.buffers.Hop(b)
			c := x.fabric.Channels()[hop.Channel]
			ring = append(ring, RingBuffer{
				From: x.fabric.Routers()[c.From].Name,
				To:   x.fabric.Routers()[c.To].Name,
				Port: c.FromPort,
				Lane: hop.Lane,
				Hop:  hop,
			})
		}
		described = append(described, ring)
	}
	return described
}

// drainRings goes on draining, by rings in which every packet that is still blocked
// may take the next buffer. It lists them. Draining one ring never spoils another.
func (d *draining) drainRings(ctx context.Context) [][]route.Buffer {
	var all [][]route.Buffer
	for !d.complete() {
		rings := d.nextRings(ctx)
		if len(rings) == 0 {
			break
		}
		for _, ring := range rings {
			d.release(ring)
		}
		d.propagate()
		all = append(all, rings...)
	}
	slices.SortFunc(all, slices.Compare)
	return all
}

// nextRings finds rings that share no buffer. It prefers the lowest lane, where escapes
// usually are, and takes rings that change lanes only if no one lane has any.
func (d *draining) nextRings(ctx context.Context) [][]route.Buffer {
	common := d.commonChoices()
	for lane := range fabric.Lane(fabric.MaxLanes) {
		onLane := func(b route.Buffer) bool { return d.buffers.Hop(b).Lane == lane }
		if rings := d.ringsAmong(ctx, common, onLane); len(rings) > 0 {
			return rings
		}
	}
	return d.ringsAmong(ctx, common, func(route.Buffer) bool { return true })
}

// ringsAmong finds one ring in each tangle of the common choices that lead into allowed buffers of channels.
func (d *draining) ringsAmong(ctx context.Context, common []choices, allowed func(route.Buffer) bool) [][]route.Buffer {
	g := cdg.NewSparse(len(common))
	for from, choices := range common {
		for _, to := range choices {
			if !d.buffers.IsQueue(to) && allowed(to) {
				g.Add(from, int(to))
			}
		}
	}

	// An interruption finds no rings, which proves nothing.
	tangles, _ := cdg.Tangles(ctx, g)
	var rings [][]route.Buffer
	for _, tangle := range tangles {
		rings = append(rings, cycleThrough(g, tangle, tangle[0], noBuffer))
	}
	return rings
}

// commonChoices lists, for each full buffer, the choices that all of its blocked packets have.
func (d *draining) commonChoices() []choices {
	common := make([]choices, len(d.unmet))
	begun := make([]bool, len(d.unmet))
	for _, w := range d.waits {
		b := w.owner
		if w.met || d.unmet[b] <= 0 {
			continue
		}
		if !begun[b] {
			common[b] = slices.Clone(w.choices)
			begun[b] = true
			continue
		}
		common[b] = slices.DeleteFunc(common[b], func(to route.Buffer) bool { return !slices.Contains(w.choices, to) })
	}
	return common
}
