package classic

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

// bridges are the routers without coordinates, such as network interfaces, which only join hosts to the grid.
// Each has at most one way into the grid and one way out of it, so no rule is needed to pass them.
type bridges struct {
	hasBridges bool
	inbound    forest // the ways into the grid
	outbound   forest // the ways out of it
}

// forest has trees of bridges, whose roots are routers of the grid. Both lists are by router,
// and have geometry.NoRouter where there is no such router.
type forest struct {
	parent []fabric.RouterID // the neighbour on the way to the root
	gate   []fabric.RouterID // the root, which for a router of the grid is itself
}

// edge leads from a router to a bridge that may hang off it.
type edge struct{ near, far fabric.RouterID }

func (l *lattice) findBridges() error {
	var inward, outward []edge
	for _, c := range l.fabric.Channels() {
		if !l.isInGrid(c.From) {
			inward = append(inward, edge{near: c.To, far: c.From})
		}
		if !l.isInGrid(c.To) {
			outward = append(outward, edge{near: c.From, far: c.To})
		}
	}

	for r := range fabric.RouterID(len(l.fabric.Routers())) {
		l.hasBridges = l.hasBridges || !l.isInGrid(r)
	}

	var err error
	l.inbound, err = l.growForest(inward)
	if err != nil {
		return err
	}
	l.outbound, err = l.growForest(outward)
	return err
}

// growForest follows edges breadth first from the grid. It refuses a bridge that they reach by two ways.
func (l *lattice) growForest(edges []edge) (forest, error) {
	beyond := map[fabric.RouterID][]fabric.RouterID{}
	for _, e := range edges {
		beyond[e.near] = append(beyond[e.near], e.far)
	}

	none := slices.Repeat([]fabric.RouterID{geometry.NoRouter}, len(l.fabric.Routers()))
	trees := forest{parent: none, gate: slices.Clone(none)}
	var reached []fabric.RouterID
	for r := range fabric.RouterID(len(none)) {
		if l.isInGrid(r) {
			trees.gate[r] = r
			reached = append(reached, r)
		}
	}

	for i := 0; i < len(reached); i++ {
		near := reached[i]
		for _, far := range beyond[near] {
			switch {
			case trees.parent[far] == geometry.NoRouter:
				trees.parent[far] = near
				trees.gate[far] = trees.gate[near]
				reached = append(reached, far)
			case trees.parent[far] != near && trees.parent[near] != far:
				return forest{}, fmt.Errorf("that routing goes by coordinates, and the router %q has none; "+
					"nor does it only bridge hosts to the grid, as both %q and %q join it to that",
					l.name(far), l.name(trees.parent[far]), l.name(near))
			}
		}
	}
	return trees, nil
}

// nextBridge is the next router on the way to dst, unless the packet has to cross the grid from here.
// It is geometry.NoRouter if no cables lead there.
func (l *lattice) nextBridge(at, dst fabric.RouterID) (next fabric.RouterID, crosses bool) {
	for r := dst; l.outbound.parent[r] != geometry.NoRouter; r = l.outbound.parent[r] {
		if l.outbound.parent[r] == at {
			return r, true
		}
	}
	if !l.isInGrid(at) {
		return l.inbound.parent[at], true
	}
	return geometry.NoRouter, l.outbound.gate[dst] == geometry.NoRouter
}

// cross appends a hop for each cable from at to next. The ways through bridges close no cycle, so one lane serves.
func (l *lattice) cross(buf []route.Hop, at, next fabric.RouterID) []route.Hop {
	for c, end := l.fabric.Out(at); c < end; c++ {
		if l.fabric.Channels()[c].To == next {
			buf = append(buf, route.Over(c, 0))
		}
	}
	return buf
}
