package numbering

import (
	"github.com/boomgate/boomgate/internal/pairs"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/anneal"
)

// Counts holds the number of legal detours of every pair of a numbering. A
// router without channels has failed, and is in no pair.
type Counts struct {
	routers int
	working []int
	detours []int32
}

// Count counts the legal detours of n, in about N³/8 word operations.
func Count(n *mesh.Numbering) *Counts {
	c := &Counts{routers: n.Routers(), detours: anneal.CountDetours(n.Routers(), n.Ranks())}
	for a := range c.routers {
		for b := range c.routers {
			if n.Rank(a, b) != mesh.Absent || n.Rank(b, a) != mesh.Absent {
				c.working = append(c.working, a)
				break
			}
		}
	}
	return c
}

// Pair is the number of legal detours from src to dst.
func (c *Counts) Pair(src, dst int) int { return int(c.detours[src*c.routers+dst]) }

// source is the number of legal detours from src to all destinations together.
func (c *Counts) source(src int) int {
	total := 0
	for dst := range c.routers {
		total += c.Pair(src, dst)
	}
	return total
}

// MinPerPair is the number of legal detours of the weakest pair.
func (c *Counts) MinPerPair() int {
	if len(c.working) == 0 {
		return 0
	}
	return pairs.FindLeast(c.working, c.Pair).OfPair
}

// MinPerNode is the weakest source's mean number of legal detours to a destination.
func (c *Counts) MinPerNode() float64 {
	if len(c.working) == 0 {
		return 0
	}
	total := pairs.FindLeast(c.working, c.Pair).OfSource
	return float64(total) / float64(len(c.working)-1)
}
