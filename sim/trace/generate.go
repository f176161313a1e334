package trace

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/suggest"
)

// Pattern names the communication of a kind of application. The traces are
// synthetic: they follow a textbook algorithm, not a recorded run.
type Pattern string

const (
	// AllToAll sends from every rank to every other, as an FFT cut into slabs does.
	AllToAll Pattern = "all-to-all"
	// FFT is one cut into pencils: all-to-all within the rows of a 2D grid, then within its columns.
	FFT Pattern = "fft"
	// Halo exchanges the six faces of each rank's box in a periodic 3D grid.
	Halo Pattern = "halo"
	// Multigrid is a V-cycle on that grid. Each coarser level keeps every second
	// rank of each axis, and has faces of a quarter the size.
	Multigrid Pattern = "multigrid"
	// CG is a conjugate-gradient step on a 2D grid: a sum along each row, an
	// exchange with the transposed rank, and two dot products over all ranks.
	CG Pattern = "cg"
)

// Patterns lists the patterns by name.
func Patterns() []Pattern { return []Pattern{AllToAll, FFT, Halo, Multigrid, CG} }

// Synthetic describes a trace to generate.
type Synthetic struct {
	Pattern    Pattern
	Ranks      int
	Bytes      int64 // of a message; those of coarse grids and dot products are shorter
	Iterations int
	Compute    int64 // nanoseconds at the start of each iteration
}

func (s Synthetic) check() error {
	switch {
	case !slices.Contains(Patterns(), s.Pattern):
		return fmt.Errorf("unknown synthetic workload %q: use one of %v%s", s.Pattern, Patterns(), suggest.Hint(string(s.Pattern), Patterns()))
	case s.Ranks < 2 || s.Ranks > maxRanks:
		return fmt.Errorf("a synthetic workload has 2 to %d ranks, not %d", maxRanks, s.Ranks)
	case s.Bytes < 1 || s.Bytes > maxSize:
		return fmt.Errorf("a message has 1 to %d bytes, not %d", maxSize, s.Bytes)
	case s.Iterations < 1 || s.Iterations > maxOperations:
		return fmt.Errorf("a synthetic workload has 1 to %d iterations, not %d", maxOperations, s.Iterations)
	case s.Compute < 0 || s.Compute > maxSize:
		return fmt.Errorf("an iteration computes for 0 to %d nanoseconds, not %d", maxSize, s.Compute)
	}
	// Rank 0 takes part in everything, so no rank has more to do.
	busiest := newProgram(s)
	busiest.iterate()
	if busiest.trace.ops.Len()+1 > maxOperations/s.Iterations/s.Ranks {
		return fmt.Errorf("synthetic %s may need more than the limit of %d operations: use fewer ranks or iterations", s.Pattern, maxOperations)
	}
	return nil
}

// Generate makes a synthetic trace.
func Generate(s Synthetic) (*Trace, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	p := newProgram(s)
	for p.rank = range s.Ranks {
		p.tag, p.before = 0, nil
		for range s.Iterations {
			p.iterate()
		}
		p.trace.seal()
	}
	return p.trace, nil
}

// program writes the operations of one rank after another, in phases. A phase
// starts once all of the one before is done.
type program struct {
	Synthetic
	plane, space grid
	trace        *Trace
	rank         int
	tag          int64  // counts the phases, which all ranks go through alike
	before       []opID // the last phase
}

func newProgram(s Synthetic) *program {
	what := fmt.Sprintf("%s (ranks %d, message bytes %d, iterations %d, compute ns %d)", s.Pattern, s.Ranks, s.Bytes, s.Iterations, s.Compute)
	return &program{
		Synthetic: s,
		plane:     newGrid(s.Ranks, 2),
		space:     newGrid(s.Ranks, 3),
		trace:     &Trace{synthetic: what, ranks: s.Ranks},
	}
}

func (p *program) add(o operation, after []opID) opID {
	o.rank = int32(p.rank)
	id := p.trace.ops.Add(o)
	for _, on := range after {
		p.trace.deps.Add(dependency{dependent: dependent(id), on: on})
	}
	return id
}

func (p *program) compute(nanos int64) { p.before = []opID{p.add(operation{size: nanos}, p.before)} }

// exchange is a phase that posts all its receives and sends, and waits for them.
func (p *program) exchange(bytes int64, to, from []int) {
	p.tag++
	if len(to)+len(from) == 0 {
		return
	}
	if p.tag == 1 {
		p.trace.opening += len(to) + len(from)
	}
	if len(p.before) > 1 {
		p.compute(0) // joins the last phase, so that dependencies do not multiply
	}
	var phase []opID
	for _, peer := range from {
		phase = append(phase, p.add(operation{kind: recv, size: bytes, peer: int32(peer), tag: p.tag}, p.before))
	}
	for _, peer := range to {
		phase = append(phase, p.add(operation{kind: send, size: bytes, peer: int32(peer), tag: p.tag}, p.before))
	}
	p.before = phase
}

func (p *program) iterate() {
	p.compute(p.Compute)
	everyone := grid{p.Ranks}
	switch p.Pattern {
	case AllToAll:
		p.allToAll(everyone, 0)
	case FFT:
		p.allToAll(p.plane, 0)
		p.allToAll(p.plane, 1)
	case Halo:
		p.halo(1, p.Bytes)
	case Multigrid:
		p.vCycle(1, p.Bytes)
	case CG:
		const scalar = 8
		p.sum(p.plane, p.Bytes)
		p.transpose()
		p.sum(everyone, scalar)
		p.sum(everyone, scalar)
	}
}

// allToAll sends to the next rank along an axis first, and so on round the ring.
func (p *program) allToAll(g grid, axis int) {
	var to, from []int
	for k := 1; k < g[axis]; k++ {
		to, from = append(to, g.step(p.rank, axis, k, 1)), append(from, g.step(p.rank, axis, -k, 1))
	}
	p.exchange(p.Bytes, to, from)
}

// sum is an all-reduce along the first axis, by dissemination.
func (p *program) sum(g grid, bytes int64) {
	for k := 1; k < g[0]; k *= 2 {
		p.exchange(bytes, []int{g.step(p.rank, 0, k, 1)}, []int{g.step(p.rank, 0, -k, 1)})
	}
}

func (p *program) transpose() {
	columns, rows := p.plane[0], p.plane[1]
	var to, from []int
	if partner := p.rank%columns*rows + p.rank/columns; partner != p.rank {
		to = []int{partner}
		from = []int{p.rank%rows*columns + p.rank/rows}
	}
	p.exchange(p.Bytes, to, from)
}

// halo exchanges faces between the ranks that a level of this stride keeps.
func (p *program) halo(stride int, bytes int64) {
	var neighbours []int
	for axis, length := range p.space {
		if length > stride && p.space.coarse(p.rank, stride) == p.rank {
			neighbours = append(neighbours, p.space.step(p.rank, axis, 1, stride), p.space.step(p.rank, axis, -1, stride))
		}
	}
	p.exchange(bytes, neighbours, neighbours)
}

// vCycle smooths, restricts to the next level, recurs, prolongs and smooths again.
func (p *program) vCycle(stride int, bytes int64) {
	p.halo(stride, bytes)
	if 2*stride >= p.space[0] {
		return
	}
	var parent, children []int
	if above := p.space.coarse(p.rank, 2*stride); above == p.rank {
		children = p.space.children(p.rank, stride)
	} else if p.space.coarse(p.rank, stride) == p.rank {
		parent = []int{above}
	}
	coarser := max(bytes/4, 1)
	p.exchange(coarser, parent, children)
	p.vCycle(2*stride, coarser)
	p.exchange(coarser, children, parent)
	p.halo(stride, bytes)
}
