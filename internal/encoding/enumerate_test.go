package encoding

import (
	"iter"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// The oracles of these tests: enumeration, with no formula and no symmetry.

// guarantees counts the weakest pair, and the weakest source's mean rounded down.
func guarantees(spec mesh.Spec, legal func(src, via, dst int) bool) (pair, node int) {
	working := spec.Working()
	pair, node = spec.Routers, spec.Routers
	for _, src := range working {
		total := 0
		for _, dst := range working {
			if src != dst {
				count := countLegal(spec.Routers, legal, src, dst)
				pair, total = min(pair, count), total+count
			}
		}
		node = min(node, total/(len(working)-1))
	}
	return pair, node
}

func countLegal(routers int, legal func(src, via, dst int) bool, src, dst int) (count int) {
	for via := range routers {
		if via != src && via != dst && legal(src, via, dst) {
			count++
		}
	}
	return count
}

func answers(q Question, legal func(src, via, dst int) bool) bool {
	holds := func(d mesh.Detour) bool { return legal(d.Src, d.Via, d.Dst) }
	cutOff := func(c mesh.Cable) bool {
		return !slices.Contains(q.FailedRouters, c.A) && !slices.Contains(q.FailedRouters, c.B) &&
			countLegal(q.Routers, legal, c.A, c.B)*countLegal(q.Routers, legal, c.B, c.A) == 0
	}
	if slices.ContainsFunc(q.Allow, func(d mesh.Detour) bool { return !holds(d) }) ||
		slices.ContainsFunc(q.Forbid, holds) || slices.ContainsFunc(q.FailedCables, cutOff) {
		return false
	}
	pair, node := guarantees(q.Spec, legal)
	return pair >= q.MinPair && node >= q.MinNode
}

// legalSets lists the legal detours of every numbering of a tiny mesh, ties
// included, with src→via→dst at bit 16·src + 4·via + dst. It gives the lowest
// rank to each subset of the channels in turn.
func legalSets(spec mesh.Spec) map[uint64]bool {
	var channels [][2]int
	for e, exists := range spec.Links() {
		if exists {
			channels = append(channels, [2]int{e / spec.Routers, e % spec.Routers})
		}
	}
	sets := make([]map[uint64]bool, 1<<len(channels))
	sets[0] = map[uint64]bool{0: true}
	for all := 1; all < len(sets); all++ {
		sets[all] = map[uint64]bool{}
		for lowest := all; lowest > 0; lowest = (lowest - 1) & all {
			var climbs uint64
			for i, e := range channels {
				for j, f := range channels {
					if lowest>>i&1 == 1 && (all&^lowest)>>j&1 == 1 && e[1] == f[0] && e[0] != f[1] {
						climbs |= 1 << (16*e[0] + 4*e[1] + f[1])
					}
				}
			}
			for above := range sets[all&^lowest] {
				sets[all][above|climbs] = true
			}
		}
	}
	return sets[len(sets)-1]
}

// strictAnswers yields the answers to q that have no ties, one for each set of
// legal detours. It ranks channels from the bottom, and turns back once the
// detours that can still be legal are too few.
func strictAnswers(q Question) iter.Seq[*mesh.Numbering] {
	n, links := q.Routers, q.Links()
	const unranked = 1 << 20
	ranks, channels := make([]int32, n*n), 0
	for e, exists := range links {
		ranks[e] = mesh.Absent
		if exists {
			ranks[e] = unranked
			channels++
		}
	}
	hopeful := q
	hopeful.Forbid = nil
	mayBeLegal := func(src, via, dst int) bool {
		first, second := ranks[src*n+via], ranks[via*n+dst]
		return first != mesh.Absent && first <= second
	}
	var order []int
	// Channels that share no detour commute, so only their ascending order is tried.
	repeats := func(e int) bool {
		for _, f := range slices.Backward(order) {
			if (f%n == e/n) != (e%n == f/n) {
				return false
			}
			if f > e {
				return true
			}
		}
		return false
	}
	var extend func(yield func(*mesh.Numbering) bool) bool
	extend = func(yield func(*mesh.Numbering) bool) bool {
		if !answers(hopeful, mayBeLegal) {
			return true
		}
		if len(order) == channels {
			numbering, _ := mesh.NewNumbering(n, ranks)
			return !answers(q, numbering.Legal) || yield(numbering)
		}
		for e := range ranks {
			if ranks[e] == unranked && !repeats(e) {
				ranks[e], order = int32(len(order)), append(order, e)
				more := extend(yield)
				ranks[e], order = unranked, order[:len(order)-1]
				if !more {
					return false
				}
			}
		}
		return true
	}
	return func(yield func(*mesh.Numbering) bool) { extend(yield) }
}
