package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// RingBuffer is a buffer that must keep the bubble rule: a packet from anywhere but the
// buffer before it in its ring enters only if there is room for two.
type RingBuffer struct {
	From string      `json:"from_name"`
	To   string      `json:"to_name"`
	Port fabric.Port `json:"port"` // of From
	Lane fabric.Lane `json:"lane"`
	Hop  route.Hop   `json:"-"`
}

// maxBubbleMesh bounds the full mesh whose cycles are spelt out in search of rings.
const maxBubbleMesh = 128

// judgeBubble decides a routing that delivers every packet, and whose graph has cycles.
// A ring always has a free place, so it drains like one buffer once all that leaves it can.
func (r *Result) judgeBubble(ctx context.Context, s *survey) (*check.Certificate, error) {
	r.Verdict = Undecided
	r.Cycle = []Step{}
	r.Advice = nil
	if s.multicast || s.routing.Plan != nil {
		r.Reason = "the dependency graph has cycles, and the bubble rule is not proved beside multicast or OFC"
		return nil, nil
	}
	drained := committed(s.buffers, s.graph).drain(nil)
	method := check.Method(proofs.Bubble)
	rings := drained.findRings(ctx)
	var ws *waits
	if (!drained.complete() || s.wanders) && s.choosesOnTheWay {
		var err error
		if ws, err = s.allWaits(ctx); err != nil {
			return nil, err
		}
		drained = ws.drain(nil)
		method = proofs.BubbleDrain
		if drained.complete() {
			return r.proveByDrain(drained), nil
		}
		rings = drained.findRings(ctx)
	}
	r.showRings(s.explorer, rings)
	switch {
	case !drained.complete() && ws == nil:
		return r.refuteByOverlap(ctx, s)
	case !drained.complete():
		if _, err := r.refuteByKnot(ctx, s.explorer, ws, drained.stuck()); err != nil {
			return nil, err
		}
		r.Verdict, r.Advice = Undecided, nil
		r.Reason = fmt.Sprintf("%d full buffers would block each other, and no choice of rings for the bubble rule was found to prevent that", len(r.Knot))
		return nil, nil
	case s.wanders:
		r.Reason = "some packets may circle before they arrive, and one that never left its ring would keep others out of it"
		return nil, nil
	}
	r.Verdict = DeadlockFree
	r.Tangles = 0
	r.CycleShortest = false
	r.Fixes = nil
	r.FixCount = 0
	r.Reason = fmt.Sprintf("the dependency graph has cycles, but the bubble rule keeps a place free in %s, and all else drains in a fixed order", words.Count(len(rings), "ring"))
	return &check.Certificate{Method: method, Order: drained.order(), Rings: rings}, nil
}

func (r *Result) showRings(x *explorer, rings [][]route.Buffer) {
	for _, ring := range rings {
		var shown []RingBuffer
		for _, b := range ring {
			hop := x.buffers.Hop(b)
			c := x.fabric.Channels()[hop.Channel]
			shown = append(shown, RingBuffer{
				From: x.fabric.Routers()[c.From].Name,
				To:   x.fabric.Routers()[c.To].Name,
				Port: c.FromPort,
				Lane: hop.Lane,
				Hop:  hop,
			})
		}
		r.Rings = append(r.Rings, shown)
	}
}

// findRings goes on draining, by rings in which every packet that is still blocked may take the next buffer.
// Draining one ring never spoils another. Those on the lowest lane come first, as escapes usually are.
func (d *draining) findRings(ctx context.Context) (rings [][]route.Buffer) {
	for found := true; found && !d.complete(); d.run() {
		ways := d.commonOptions()
		found = false
		for lane := 0; lane <= fabric.MaxLanes && !found; lane++ {
			g := cdg.NewSparse(len(ways))
			for b, list := range ways {
				for _, to := range list {
					if !d.buffers.IsQueue(to) && (lane == fabric.MaxLanes || int(d.buffers.Hop(to).Lane) == lane) {
						g.Add(b, int(to))
					}
				}
			}
			tangles, _ := cdg.Tangles(ctx, g)
			for _, tangle := range tangles {
				rings = append(rings, cycleThrough(g, tangle, tangle[0], noBuffer))
				found = true
				d.release(rings[len(rings)-1])
			}
		}
	}
	slices.SortFunc(rings, slices.Compare)
	return rings
}

// commonOptions lists, for each full buffer, the options that all of its blocked packets have.
func (d *draining) commonOptions() []options {
	common := make([]options, len(d.unmet))
	begun := make([]bool, len(d.unmet))
	for _, w := range d.pending {
		switch b := w.owner; {
		case w.met || d.unmet[b] <= 0:
		case !begun[b]:
			common[b] = slices.Clone(w.options)
			begun[b] = true
		default:
			common[b] = slices.DeleteFunc(common[b], func(to route.Buffer) bool { return !slices.Contains(w.options, to) })
		}
	}
	return common
}

// cycleThrough is a shortest cycle within a tangle that starts at start, and does not go on to avoid. It may be nil.
func cycleThrough(g cdg.Graph, tangle []int32, start, avoid route.Buffer) (cycle []route.Buffer) {
	parent := map[route.Buffer]route.Buffer{}
	for todo := []route.Buffer{start}; len(todo) > 0; todo = todo[1:] {
		for _, to := range successors(g, int(todo[0])) {
			_, within := slices.BinarySearch(tangle, to)
			if _, seen := parent[to]; seen || !within || todo[0] == start && to == avoid {
				continue
			}
			parent[to], todo = todo[0], append(todo, to)
			if to != start {
				continue
			}
			for b := todo[0]; b != start; b = parent[b] {
				cycle = append(cycle, b)
			}
			cycle = append(cycle, start)
			slices.Reverse(cycle)
			return cycle
		}
	}
	return nil
}

// refuteByOverlap shows a cycle that passes a queue, or two that part ways. Whichever rings keep the rule, one is not among them.
func (r *Result) refuteByOverlap(ctx context.Context, s *survey) (*check.Certificate, error) {
	tangles, err := cdg.Tangles(ctx, s.graph)
	if err != nil {
		return nil, err
	}
	var first, second []route.Buffer
	for _, tangle := range tangles {
		if last := tangle[len(tangle)-1]; s.buffers.IsQueue(last) {
			first = cycleThrough(s.graph, tangle, last, noBuffer)
			second = nil
			break
		}
		for i := 0; i < len(tangle) && second == nil; i++ {
			onward := slices.DeleteFunc(successors(s.graph, int(tangle[i])), func(to int32) bool {
				_, in := slices.BinarySearch(tangle, to)
				return !in
			})
			if len(onward) > 1 {
				first = cycleThrough(s.graph, tangle, tangle[i], noBuffer)
				second = cycleThrough(s.graph, tangle, tangle[i], first[1%len(first)])
			}
		}
	}
	evidence := &check.Certificate{Method: proofs.Overlap}
	if evidence.Packets, err = s.packetsOn(ctx, first); err != nil {
		return nil, err
	}
	r.showCycle(s.routing, cdg.Cycle{Vertices: first, Tangles: len(tangles)}, evidence.Packets)
	if second == nil {
		r.Reason += ", which passes a host's queue, where the bubble rule does not apply"
		return evidence, nil
	}
	r.Reason += fmt.Sprintf("; another of %d shares its first buffer, and the bubble rule can protect only one of the two", len(second))
	evidence.Others, err = s.packetsOn(ctx, second)
	return evidence, err
}
