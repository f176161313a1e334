package mpi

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
		return fmt.Errorf("unknown synthetic workload %q: use one of %v%s",
			s.Pattern, Patterns(), suggest.Hint(string(s.Pattern), Patterns()))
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
	busiest := newGenerator(s)
	busiest.addIteration()
	if busiest.program.ops.Len()+1 > maxOperations/s.Iterations/s.Ranks {
		return fmt.Errorf("synthetic %s may need more than the limit of %d operations: use fewer ranks or iterations",
			s.Pattern, maxOperations)
	}
	return nil
}

// Generate makes a synthetic trace.
func Generate(s Synthetic) (*Program, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	g := newGenerator(s)
	for rank := range s.Ranks {
		g.addRank(rank)
	}
	return g.program, nil
}
