package report

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// groupDimension is the coordinate of a Dragonfly that numbers its groups.
const groupDimension = 1

// missingCables lists the cables that the shape has and the network lacks. A dimension that lacks
// over a quarter, and more than one, is taken to be sparse by design, as that between chiplets is.
func (l *lattice) missingCables() []cable {
	var all []cable
	for dimension := range l.Shape {
		missing, expected := l.missingAlong(dimension)
		if len(missing) <= max(expected/4, 1) {
			all = append(all, missing...)
		}
	}
	return all
}

// missingAlong also counts the cables that the dimension should have.
func (l *lattice) missingAlong(dimension int) (missing []cable, expected int) {
	if l.Grouped && dimension == groupDimension {
		groups := l.Shape[groupDimension]
		return l.missingGlobal(), groups * (groups - 1) / 2
	}

	for r := range fabric.RouterID(l.routers) {
		for _, other := range l.expectedNeighbours(r, dimension) {
			expected++
			c := cable{a: int(r), b: int(other)}
			if other != geometry.NoRouter && !l.joined[c] {
				missing = append(missing, c)
			}
		}
	}
	return missing, expected
}

// expectedNeighbours lists the routers with a higher coordinate to which r should have a cable.
// It has NoRouter for a place that is empty.
func (l *lattice) expectedNeighbours(r fabric.RouterID, dimension int) []fabric.RouterID {
	size := l.Shape[dimension]
	own := l.Of(r)[dimension]
	last := min(own+1, size-1)
	if l.fullMeshes {
		last = size - 1
	}

	var neighbours []fabric.RouterID
	coordinates := slices.Clone(l.Of(r))
	for x := own + 1; x <= last; x++ {
		coordinates[dimension] = x
		neighbours = append(neighbours, l.At(coordinates))
	}

	isRing := !l.fullMeshes && l.Wraps[dimension] && size > 2
	if isRing && own == 0 {
		neighbours = append(neighbours, l.Step(r, dimension, -1))
	}
	return neighbours
}

// missingGlobal joins each two groups that have no cable, at their routers with the fewest global cables.
func (l *lattice) missingGlobal() []cable {
	groupOf := func(r int) int { return l.Of(fabric.RouterID(r))[groupDimension] }
	groupsJoined := map[[2]int]bool{}
	globalCables := make([]int, l.routers)
	for c := range l.joined {
		if groupOf(c.a) != groupOf(c.b) {
			groupsJoined[[2]int{groupOf(c.a), groupOf(c.b)}] = true
			globalCables[c.a]++
		}
	}

	// In a Megafly only the spines, which come last, have global cables.
	const nobody = -1
	groups := l.Shape[groupDimension]
	firstGateway := l.routers - l.Shape[0]*groups
	barest := slices.Repeat([]int{nobody}, groups)
	for r := firstGateway; r < l.routers; r++ {
		g := groupOf(r)
		if barest[g] == nobody || globalCables[r] < globalCables[barest[g]] {
			barest[g] = r
		}
	}

	var missing []cable
	for a := range groups {
		for b := range a {
			if !groupsJoined[[2]int{a, b}] {
				missing = append(missing, cable{a: barest[a], b: barest[b]})
			}
		}
	}
	return missing
}
