package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// A knot is a set of buffers, each with a packet whose choices all lie in the set. It is a deadlock only
// if traffic can really fill it: a packet that could reach its buffer may find the way there blocked by the others.

// Small knots are easier to fill and to read, so some are tried before the largest.
const (
	knotSeeds = 256 // about so many are grown
	knotTries = 8   // and the smallest so many are tried
)

// blockedPacket fills the last buffer of its path, and waits for any of its choices.
type blockedPacket struct {
	packet  check.Packet
	choices choices
}

func (b blockedPacket) buffer() route.Buffer { return lastBuffer(b.packet) }

// tryKnot refutes a routing under any flow control, with packets that each fit in one buffer.
func (a *adaptiveSearch) tryKnot(ctx context.Context) (bool, error) {
	if a.drained.complete() {
		return false, nil
	}
	return a.refuteByKnot(ctx, a.explorer, a.waits, a.drained.stuck())
}

// refuteByKnot looks among the stuck buffers for a knot that traffic can fill.
// If it finds none, it leaves the verdict as it is, but shows the smallest knot so that a person can judge it.
func (v *verifier) refuteByKnot(ctx context.Context, x *explorer, ws *waits, stuck []bool) (bool, error) {
	small := ws.smallKnots(stuck)
	for _, knot := range append(small, stuck) {
		packets, err := fillKnot(ctx, x, ws, knot)
		if err != nil {
			return false, err
		}
		if packets != nil {
			return true, v.showKnot(ctx, x, packets)
		}
	}

	smallest := small[0]
	noneFull := make([]bool, len(stuck))
	packets, err := findOccupants(ctx, x, smallest, noneFull, smallest)
	if err != nil {
		return false, err
	}
	v.Knot = describeBlocked(x.design, packets)
	v.Reason = fmt.Sprintf("%d full buffers would block each other, but no way for traffic to fill them all was found",
		len(packets))
	return false, nil
}

// smallKnots grows knots from seeds spread over the stuck buffers. The smallest come first.
func (ws *waits) smallKnots(stuck []bool) [][]bool {
	seeds := membersOf(stuck)
	stride := 1 + len(seeds)/knotSeeds
	inKnot := make([]bool, len(stuck))
	var grown [][]route.Buffer
	for i := 0; i < len(seeds); i += stride {
		clear(inKnot)
		grown = append(grown, ws.growKnot(seeds[i], stuck, inKnot))
	}

	slices.SortFunc(grown, func(a, b []route.Buffer) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b))
	})
	grown = slices.CompactFunc(grown, slices.Equal)

	var knots [][]bool
	for _, members := range grown[:min(len(grown), knotTries)] {
		knot := make([]bool, len(stuck))
		for _, b := range members {
			knot[b] = true
		}
		knots = append(knots, knot)
	}
	return knots
}

// growKnot lists the buffers of a knot around seed in ascending order, and marks them in inKnot.
// Each takes the wait that adds fewest others.
func (ws *waits) growKnot(seed route.Buffer, stuck, inKnot []bool) []route.Buffer {
	members := []route.Buffer{seed}
	inKnot[seed] = true
	for i := 0; i < len(members); i++ {
		for _, b := range cheapestWait(ws.of[members[i]], stuck, inKnot) {
			if !inKnot[b] {
				inKnot[b] = true
				members = append(members, b)
			}
		}
	}
	slices.Sort(members)
	return members
}

// cheapestWait gives the choices of the blocked wait that has fewest outside the knot.
func cheapestWait(list []wait, stuck, inKnot []bool) choices {
	var best choices
	fewest := 0
	for _, w := range list {
		if !w.blockedBy(stuck) {
			continue
		}
		outside := 0
		for _, b := range w.choices {
			if !inKnot[b] {
				outside++
			}
		}
		if best == nil || outside < fewest {
			best = w.choices
			fewest = outside
		}
	}
	return best
}

// fillKnot finds packets that fill a knot, or a smaller knot within it, in
// an order in which none must pass a full buffer. It gives nil if it finds none.
func fillKnot(ctx context.Context, x *explorer, ws *waits, knot []bool) ([]blockedPacket, error) {
	for slices.Contains(knot, true) {
		packets, complete, err := fillBackwards(ctx, x, knot)
		if err != nil {
			return nil, err
		}
		if complete {
			return packets, nil
		}

		// The buffers that could be filled may still hold a knot.
		filled := make([]bool, len(knot))
		for _, p := range packets {
			filled[p.buffer()] = true
		}
		knot = ws.drain(filled).stuck()
	}
	return nil, nil
}

// fillBackwards fills as much of a knot as it can. A buffer that can be reached while all others are full
// is filled last, one that can be reached while all but those are full comes before it, and so on.
func fillBackwards(ctx context.Context, x *explorer, knot []bool) (packets []blockedPacket, complete bool, err error) {
	// What has no packet yet will be filled earlier, and so is in the way.
	earlier := slices.Clone(knot)
	for slices.Contains(earlier, true) {
		last, err := findOccupants(ctx, x, knot, earlier, earlier)
		if err != nil || len(last) == 0 {
			return packets, false, err
		}
		for _, p := range last {
			earlier[p.buffer()] = false
		}
		packets = append(last, packets...)
	}
	return packets, true, nil
}

// findOccupants finds, for as many wanted buffers as it can, a packet that gets there
// without passing a full buffer and then waits only for buffers of the knot.
func findOccupants(ctx context.Context, x *explorer, knot, full, wanted []bool) ([]blockedPacket, error) {
	search := occupantSearch{knot: knot, full: full, wanted: slices.Clone(wanted)}
	err := x.each(ctx, search.visit)
	return search.found, err
}

type occupantSearch struct {
	knot, full, wanted []bool // by buffer
	found              []blockedPacket

	// Scratch.
	reached []bool
	queue   []int32
	choices choices
}

// visit searches the graph of one header breadth first, and stops at full buffers.
func (o *occupantSearch) visit(g *stateGraph) {
	o.reached = zeroed(o.reached, len(g.states))
	o.queue = o.queue[:0]
	for source := range int32(len(g.sources)) {
		o.queue = append(o.queue, source)
	}

	for i := 0; i < len(o.queue); i++ {
		s := o.queue[i]
		b := g.states[s].buffer
		if b != noBuffer && o.wanted[b] {
			o.takeIfBlocked(g, s)
		}
		if b != noBuffer && o.full[b] {
			continue
		}
		for _, to := range g.next(s) {
			if !o.reached[to] {
				o.reached[to] = true
				g.states[to].parent = s // so that packetTo retraces this way
				o.queue = append(o.queue, to)
			}
		}
	}

	for s := range g.states {
		g.states[s].cutOff = !o.reached[s]
	}
}

func (o *occupantSearch) takeIfBlocked(g *stateGraph, s int32) {
	if g.states[s].delivers {
		return
	}
	o.choices = g.choicesAt(o.choices, s)
	if o.choices.allIn(o.knot) {
		o.wanted[g.states[s].buffer] = false
		o.found = append(o.found, blockedPacket{packet: g.packetTo(s), choices: slices.Clone(o.choices)})
	}
}

// showKnot refutes by some of the packets of a filled knot: a group that waits only for itself.
func (v *verifier) showKnot(ctx context.Context, x *explorer, packets []blockedPacket) error {
	tangles, err := cdg.Tangles(ctx, waitGraph(x.buffers, packets))
	if err != nil {
		return err
	}
	// Every packet waits, so the first tangle has no edge out of it.
	packets = slices.DeleteFunc(packets, func(p blockedPacket) bool { return !inTangle(tangles[0], p.buffer()) })

	evidence := &check.Certificate{Method: proofs.Knot}
	for _, p := range packets {
		evidence.Packets = append(evidence.Packets, p.packet)
	}
	return v.refuteByBlocked(ctx, x, packets, evidence)
}

// refuteByBlocked shows full buffers that block each other, and a shortest cycle of their waits.
func (v *verifier) refuteByBlocked(
	ctx context.Context, x *explorer, packets []blockedPacket, evidence *check.Certificate,
) error {
	cycle, err := cdg.ShortestCycle(ctx, waitGraph(x.buffers, packets), 1)
	if err != nil {
		return err
	}
	occupant := map[route.Buffer]check.Packet{}
	for _, p := range packets {
		occupant[p.buffer()] = p.packet
	}
	for i, b := range cycle.Vertices {
		v.Cycle = append(v.Cycle, describeStep(x.design, occupant[b], after(cycle.Vertices, i)))
	}

	v.Knot = describeBlocked(x.design, packets)
	reason := fmt.Sprintf("traffic can fill %d buffers so that every choice of every packet in them is another of them",
		len(packets))
	v.conclude(Deadlock, reason, evidence)
	v.advise(provokeAdvice)
	return nil
}

// describeBlocked shows each packet as waiting for its first choice.
func describeBlocked(design *route.Design, packets []blockedPacket) []Step {
	var steps []Step
	for _, p := range packets {
		steps = append(steps, describeStep(design, p.packet, p.choices[0]))
	}
	return steps
}

// waitGraph has an edge from the buffer of each packet to each of its choices.
func waitGraph(buffers route.Buffers, packets []blockedPacket) cdg.Graph {
	g := cdg.NewSparse(buffers.Count())
	for _, p := range packets {
		for _, awaited := range p.choices {
			g.Add(int(p.buffer()), int(awaited))
		}
	}
	return g
}
