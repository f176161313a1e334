package mesh

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
)

// Absent stands in a rank matrix where there is no channel.
const Absent int32 = -1

// Numbering gives each channel of a mesh a rank. A detour is legal when its
// second channel outranks its first; equal ranks are allowed, and a step
// between them is illegal. A Numbering never changes once made.
type Numbering struct {
	routers int
	ranks   []int32
}

// NewNumbering copies ranks, which holds the rank of a→b at a*routers+b, and
// Absent on the diagonal and for missing channels.
func NewNumbering(routers int, ranks []int32) (*Numbering, error) {
	if err := limits.CheckMesh(routers); err != nil {
		return nil, err
	}
	if len(ranks) != routers*routers {
		return nil, fmt.Errorf("%d routers need %d ranks, not %d", routers, routers*routers, len(ranks))
	}
	for i, rank := range ranks {
		a, b := i/routers, i%routers
		if rank < Absent {
			return nil, fmt.Errorf("channel %d→%d has the negative rank %d", a, b, rank)
		}
		if a == b && rank != Absent {
			return nil, fmt.Errorf("router %d has a rank for a channel to itself", a)
		}
	}
	return &Numbering{routers: routers, ranks: slices.Clone(ranks)}, nil
}

// Routers is the size of the mesh, failed routers included.
func (n *Numbering) Routers() int { return n.routers }

// Rank is the rank of the channel a→b, or Absent.
func (n *Numbering) Rank(a, b int) int32 { return n.ranks[a*n.routers+b] }

// Ranks returns a copy of the matrix, laid out as NewNumbering takes it.
func (n *Numbering) Ranks() []int32 { return slices.Clone(n.ranks) }

// Legal reports whether both channels of src→via→dst exist, and the second outranks the first.
func (n *Numbering) Legal(src, via, dst int) bool {
	first := n.Rank(src, via)
	return src != dst && first != Absent && first < n.Rank(via, dst)
}
