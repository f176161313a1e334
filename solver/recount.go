package solver

import (
	"fmt"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/pairs"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// sameMesh demands that n ranks the channels of q, and no others.
func sameMesh(q Question, n *mesh.Numbering) error {
	if n.Routers() != q.Routers {
		return fmt.Errorf("has %d routers, not %d", n.Routers(), q.Routers)
	}
	for e, exists := range q.Links() {
		a, b := e/q.Routers, e%q.Routers
		ranked := n.Rank(a, b) != mesh.Absent
		if ranked && !exists {
			return fmt.Errorf("uses the failed channel %d→%d", a, b)
		}
		if exists && !ranked {
			return fmt.Errorf("lacks the channel %d→%d", a, b)
		}
	}
	return nil
}

// unmetDemands lists the demands that n does not meet. It recounts n, and uses no formula.
func unmetDemands(q Question, demands []Demand, n *mesh.Numbering) []Demand {
	counts := sync.OnceValue(func() *numbering.Counts { return numbering.Count(n) })
	return slices.DeleteFunc(slices.Clone(demands), func(d Demand) bool {
		switch d.Kind {
		case encoding.Allow, encoding.Forbid:
			return n.Legal(d.Detour.Src, d.Detour.Via, d.Detour.Dst) == (d.Kind == encoding.Allow)
		case encoding.Bypass:
			return counts().Pair(d.Cable.A, d.Cable.B) > 0 && counts().Pair(d.Cable.B, d.Cable.A) > 0
		}
		return guaranteed(q, counts(), mesh.Goal(d.Kind)) >= d.Min
	})
}

// guaranteed is the largest whole guarantee that the counts meet. Unlike the
// minima of Counts, it includes a working router that has lost every cable.
func guaranteed(q Question, counts *numbering.Counts, goal mesh.Goal) int {
	working := q.Working()
	weakest := pairs.FindLeast(working, counts.Pair)
	if goal == mesh.Node {
		return weakest.OfSource / (len(working) - 1)
	}
	return weakest.OfPair
}
