package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// How many small knots are grown, and how many of those are tried, before the largest is.
const (
	knotSeeds = 256
	knotTries = 8
)

// blocked is a packet that fills the last buffer of its path.
type blocked struct {
	packet check.Packet
	wait   options
}

func (b blocked) buffer() route.Buffer { return b.packet.Path[len(b.packet.Path)-1] }

// refuteByKnot looks within stuck for buffers that block each other and that
// traffic can really fill. Without such a filling the verdict stays Undecided.
func (r *Result) refuteByKnot(ctx context.Context, x *explorer, ws *waits, stuck []bool) (*check.Certificate, error) {
	candidates := ws.smallKnots(stuck)
	for _, knot := range append(candidates, stuck) {
		packets, err := fillKnot(ctx, x, ws, knot)
		if err != nil {
			return nil, err
		}
		if packets != nil {
			return r.showKnot(ctx, x, packets)
		}
	}
	// Show the smallest set all the same, so that a person can judge it.
	packets, err := occupy(ctx, x, candidates[0], make([]bool, len(stuck)), candidates[0])
	for _, b := range packets {
		r.Knot = append(r.Knot, describe(x.routing, b.packet, b.wait[0]))
	}
	r.Reason = fmt.Sprintf("%d full buffers would block each other, but no way for traffic to fill them all was found", len(packets))
	return nil, err
}

// smallKnots grows sets that block themselves from seeds spread over stuck,
// each buffer taking the wait that adds fewest others. The smallest come first.
func (ws *waits) smallKnots(stuck []bool) (knots [][]bool) {
	var seeds []route.Buffer
	for b, is := range stuck {
		if is {
			seeds = append(seeds, route.Buffer(b))
		}
	}
	var grown [][]route.Buffer
	in := make([]bool, len(stuck))
	for i := 0; i < len(seeds); i += 1 + len(seeds)/knotSeeds {
		members := []route.Buffer{seeds[i]}
		clear(in)
		in[seeds[i]] = true
		for k := 0; k < len(members); k++ {
			for _, b := range cheapestWait(ws.of[members[k]], stuck, in) {
				if !in[b] {
					in[b], members = true, append(members, b)
				}
			}
		}
		slices.Sort(members)
		grown = append(grown, members)
	}
	slices.SortFunc(grown, func(a, b []route.Buffer) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return slices.Compare(a, b)
	})
	grown = slices.CompactFunc(grown, slices.Equal)
	for _, members := range grown[:min(len(grown), knotTries)] {
		knot := make([]bool, len(stuck))
		for _, b := range members {
			knot[b] = true
		}
		knots = append(knots, knot)
	}
	return knots
}

func cheapestWait(list []wait, stuck, in []bool) (best options) {
	fewest := 0
	for _, w := range list {
		added := 0
		for _, b := range w.options {
			if !in[b] {
				added++
			}
		}
		if !w.exits && w.options.within(stuck) && (best == nil || added < fewest) {
			best, fewest = w.options, added
		}
	}
	return best
}

// fillKnot finds packets that fill knot, or a part of it that blocks itself, in
// an order in which none must pass a full buffer. It works backwards: a buffer
// that can be reached while all the others are full is filled last.
func fillKnot(ctx context.Context, x *explorer, ws *waits, knot []bool) ([]blocked, error) {
	for slices.Contains(knot, true) {
		var packets []blocked
		unfilled := slices.Clone(knot)
		for progress := true; progress; {
			last, err := occupy(ctx, x, knot, unfilled, unfilled)
			if err != nil {
				return nil, err
			}
			for _, b := range last {
				unfilled[b.buffer()] = false
			}
			packets = append(last, packets...)
			progress = len(last) > 0
			if !slices.Contains(unfilled, true) {
				return packets, nil
			}
		}
		rest := make([]bool, len(knot))
		for _, b := range packets {
			rest[b.buffer()] = true
		}
		knot = ws.drain(rest).stuck()
	}
	return nil, nil
}

// occupy finds, for as many wanted buffers as it can, a packet that gets there
// without passing a full buffer and then waits only for buffers of the knot.
func occupy(ctx context.Context, x *explorer, knot, full, wanted []bool) (found []blocked, err error) {
	wanted = slices.Clone(wanted)
	var w options
	var reached []bool
	var queue []int32
	err = x.each(ctx, func(j *journeys) {
		reached = resized(reached, len(j.states))
		queue = queue[:0]
		for s := range int32(len(j.sources)) {
			queue = append(queue, s)
		}
		for i := 0; i < len(queue); i++ {
			s, b := queue[i], j.states[queue[i]].buffer
			if b != noBuffer && wanted[b] && !j.states[s].exits {
				w = j.optionsAt(w[:0], s)
				if w.within(knot) {
					wanted[b], found = false, append(found, blocked{packet: j.packet(s), wait: slices.Clone(w)})
				}
			}
			if b != noBuffer && full[b] {
				continue
			}
			for _, to := range j.next(s) {
				if !reached[to] {
					// The parent is rewritten so that packet retraces this way.
					reached[to] = true
					j.states[to].parent = s
					queue = append(queue, to)
				}
			}
		}
		for s := range j.states {
			j.states[s].cutOff = !reached[s]
		}
	})
	return found, err
}

// showKnot records the packets that take part in the smallest closed group among them.
func (r *Result) showKnot(ctx context.Context, x *explorer, packets []blocked) (*check.Certificate, error) {
	// Every packet waits, so the first tangle to be completed has no edge out of it.
	tangles, err := cdg.Tangles(ctx, graphOf(x.buffers, packets))
	if err != nil {
		return nil, err
	}
	packets = slices.DeleteFunc(packets, func(b blocked) bool {
		_, in := slices.BinarySearch(tangles[0], b.buffer())
		return !in
	})
	evidence := &check.Certificate{Method: proofs.Knot}
	for _, b := range packets {
		evidence.Packets = append(evidence.Packets, b.packet)
	}
	return evidence, r.showBlocked(ctx, x, packets)
}

func graphOf(buffers route.Buffers, packets []blocked) cdg.Graph {
	g := cdg.NewSparse(buffers.Count())
	for _, b := range packets {
		for _, awaited := range b.wait {
			g.Add(int(b.buffer()), int(awaited))
		}
	}
	return g
}

// showBlocked records full buffers that block each other, and a shortest cycle of their waits.
func (r *Result) showBlocked(ctx context.Context, x *explorer, packets []blocked) error {
	occupant := map[route.Buffer]blocked{}
	r.Knot = nil
	for _, b := range packets {
		occupant[b.buffer()], r.Knot = b, append(r.Knot, describe(x.routing, b.packet, b.wait[0]))
	}
	cycle, err := cdg.ShortestCycle(ctx, graphOf(x.buffers, packets), 1)
	for i, b := range cycle.Vertices {
		r.Cycle = append(r.Cycle, describe(x.routing, occupant[b].packet, cycle.Vertices[(i+1)%len(cycle.Vertices)]))
	}
	r.Verdict = Deadlock
	r.Reason = fmt.Sprintf("traffic can fill %d buffers so that every choice of every packet in them is another of them", len(r.Knot))
	r.Advice = append(r.Advice, provokeAdvice)
	return err
}
