package mpi

import "fmt"

// generator adds the operations of one rank after another, in phases. A phase
// starts once all of the one before is done.
type generator struct {
	Synthetic
	plane, space grid // the ranks in two dimensions, and in three
	program      *Program

	// Of the rank at hand.
	rank      int
	tag       int64 // counts the exchanges, which all ranks go through alike
	lastPhase []OpID
}

func newGenerator(s Synthetic) *generator {
	what := fmt.Sprintf("%s (ranks %d, message bytes %d, iterations %d, compute ns %d)",
		s.Pattern, s.Ranks, s.Bytes, s.Iterations, s.Compute)
	return &generator{
		Synthetic: s,
		plane:     newGrid(s.Ranks, 2),
		space:     newGrid(s.Ranks, 3),
		program:   &Program{synthetic: what, ranks: s.Ranks},
	}
}

func (g *generator) addRank(rank int) {
	g.rank = rank
	g.tag = 0
	g.lastPhase = nil
	for range g.Iterations {
		g.addIteration()
	}
	g.program.endRank()
}

func (g *generator) addIteration() {
	g.compute(g.Compute)
	everyone := grid{g.Ranks}
	switch g.Pattern {
	case AllToAll:
		g.allToAll(everyone, 0)
	case FFT:
		g.allToAll(g.plane, 0)
		g.allToAll(g.plane, 1)
	case Halo:
		g.halo(1, g.Bytes)
	case Multigrid:
		g.vCycle(1, g.Bytes)
	case CG:
		const scalarBytes = 8
		g.allReduce(g.plane, g.Bytes)
		g.transpose()
		g.allReduce(everyone, scalarBytes)
		g.allReduce(everyone, scalarBytes)
	}
}

// add adds an operation that requires all of the last phase.
func (g *generator) add(o Operation) OpID {
	o.Rank = int32(g.rank)
	id := g.program.ops.Add(o)
	for _, on := range g.lastPhase {
		g.program.pending.Add(dependency{Dependent: Dependent(id), on: on})
	}
	return id
}

// compute is a phase of one calc.
func (g *generator) compute(nanos int64) {
	id := g.add(Operation{Kind: Calc, Size: nanos})
	g.lastPhase = []OpID{id}
}

// exchange is a phase that posts all its receives and sends, and waits for them.
func (g *generator) exchange(bytes int64, to, from []int) {
	g.tag++
	if len(to)+len(from) == 0 {
		return
	}
	if g.tag == 1 {
		g.program.opening += len(to) + len(from)
	}
	if len(g.lastPhase) > 1 {
		g.compute(0) // joins the last phase, so that dependencies do not multiply
	}

	var phase []OpID
	for _, peer := range from {
		phase = append(phase, g.add(Operation{Kind: Recv, Size: bytes, Peer: int32(peer), Tag: g.tag}))
	}
	for _, peer := range to {
		phase = append(phase, g.add(Operation{Kind: Send, Size: bytes, Peer: int32(peer), Tag: g.tag}))
	}
	g.lastPhase = phase
}

// allToAll sends to the next rank along an axis first, and so on round the ring.
func (g *generator) allToAll(ranks grid, axis int) {
	var to, from []int
	for k := 1; k < ranks[axis]; k++ {
		to = append(to, ranks.step(g.rank, axis, k, 1))
		from = append(from, ranks.step(g.rank, axis, -k, 1))
	}
	g.exchange(g.Bytes, to, from)
}

// allReduce sums along the first axis, by dissemination.
func (g *generator) allReduce(ranks grid, bytes int64) {
	for k := 1; k < ranks[0]; k *= 2 {
		to := ranks.step(g.rank, 0, k, 1)
		from := ranks.step(g.rank, 0, -k, 1)
		g.exchange(bytes, []int{to}, []int{from})
	}
}

// transpose swaps rows and columns. A rank on the diagonal has nothing to do.
func (g *generator) transpose() {
	columns, rows := g.plane[0], g.plane[1]
	to := g.rank%columns*rows + g.rank/columns
	from := g.rank%rows*columns + g.rank/rows
	if to == g.rank {
		g.exchange(g.Bytes, nil, nil)
		return
	}
	g.exchange(g.Bytes, []int{to}, []int{from})
}

// isOnLevel reports whether the multigrid level of this stride keeps the rank.
func (g *generator) isOnLevel(stride int) bool { return g.space.coarse(g.rank, stride) == g.rank }

// halo exchanges faces between the ranks of a level.
func (g *generator) halo(stride int, bytes int64) {
	var neighbours []int
	for axis, length := range g.space {
		if length > stride && g.isOnLevel(stride) {
			next := g.space.step(g.rank, axis, 1, stride)
			previous := g.space.step(g.rank, axis, -1, stride)
			neighbours = append(neighbours, next, previous)
		}
	}
	g.exchange(bytes, neighbours, neighbours)
}

// vCycle smooths, restricts to the next level, recurs, prolongs and smooths again.
func (g *generator) vCycle(stride int, bytes int64) {
	g.halo(stride, bytes)
	coarseStride := 2 * stride
	if coarseStride >= g.space[0] {
		return
	}

	var parent, children []int
	if g.isOnLevel(coarseStride) {
		children = g.space.children(g.rank, stride)
	} else if g.isOnLevel(stride) {
		parent = []int{g.space.coarse(g.rank, coarseStride)}
	}

	coarseBytes := max(bytes/4, 1) // a face has half the points each way
	g.exchange(coarseBytes, parent, children)
	g.vCycle(coarseStride, coarseBytes)
	g.exchange(coarseBytes, children, parent)
	g.halo(stride, bytes)
}
