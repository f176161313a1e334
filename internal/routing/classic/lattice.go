// Package classic has the textbook routings of meshes and tori, and those by shortest paths.
// Each of the first kind is a rule on a lattice, and onMesh shows how little a new one needs.
// East is +1 in the first dimension, and north +1 in the second.
package classic

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

// way is a direction: twice the dimension, plus one for downwards.
type way int8

const (
	east way = iota
	west
	north
	south
)

func (w way) isDown() bool { return w%2 == 1 }

// step is what a hop that way adds to its coordinate.
func (w way) step() int { return 1 - 2*int(w%2) }

// rule appends the hops from router at toward another router.
type rule func(l *lattice, buf []route.Hop, at, dst fabric.RouterID, from route.Hop) []route.Hop

// lattice is a mesh or a torus under a rule.
type lattice struct {
	fabric *fabric.Fabric
	*geometry.Coords
	lanes     int
	datelines bool
	rule      rule
	exits     []fabric.ChannelID // by router, then way
	wayOf     []way              // by channel
}

func newLattice(f *fabric.Fabric, r rule) (*lattice, error) {
	l := &lattice{fabric: f, Coords: geometry.CoordsOf(f), lanes: 1, rule: r, wayOf: make([]way, len(f.Channels()))}
	if l.Coords == nil || l.Grouped {
		return nil, errors.New(`that routing needs a mesh, torus, ring or hypercube: a built-in one, ` +
			`or a file whose routers have coordinates, as in coord="3,0"`)
	}
	for r, router := range f.Routers() {
		if l.At(l.Of(fabric.RouterID(r))) != fabric.RouterID(r) {
			return nil, fmt.Errorf("that routing goes by coordinates, and the router %q has none of its own", router.Name)
		}
	}
	l.exits = slices.Repeat([]fabric.ChannelID{fabric.NoChannel}, 2*len(l.Shape)*len(f.Routers()))
	for id, c := range f.Channels() {
		if !l.addChannel(fabric.ChannelID(id), c) {
			from, to := f.Routers()[c.From].Name, f.Routers()[c.To].Name
			return nil, fmt.Errorf("that routing needs a mesh or a torus, and the cable from %q to %q is no step in one",
				from, to)
		}
	}
	return l, nil
}

// addChannel notes which way a channel leads, and reports whether it is a step in the lattice at all.
func (l *lattice) addChannel(id fabric.ChannelID, c fabric.Channel) bool {
	d, _ := l.Along(c.From, c.To)
	if d < 0 {
		return false
	}
	// In a ring of two, one neighbour lies both ways. Its first cable then leads up, and its last one down.
	isRingOfTwo := l.Wraps[d] && l.Shape[d] == 2

	isStep := false
	for w := way(2 * d); w < way(2*d+2); w++ {
		if l.Step(c.From, d, w.step()) != c.To {
			continue
		}
		isStep = true
		l.wayOf[id] = w
		exit := l.exit(c.From, w)
		if *exit == fabric.NoChannel || isRingOfTwo && w.isDown() {
			*exit = id
		}
	}
	return isStep
}

func (l *lattice) exit(at fabric.RouterID, w way) *fabric.ChannelID {
	return &l.exits[2*len(l.Shape)*int(at)+int(w)]
}

func (l *lattice) Fabric() *fabric.Fabric { return l.fabric }
func (l *lattice) Lanes() int             { return l.lanes }

func (l *lattice) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, l.fabric, src, dst)
}

func (l *lattice) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if dst := l.fabric.Terminals()[h.Dest].Router; dst != at {
		return l.rule(l, buf, at, dst, from)
	}
	return append(buf, route.AtTerminal(h.Dest))
}

// take appends a hop, unless its cable has failed.
func (l *lattice) take(buf []route.Hop, at fabric.RouterID, w way, lane int) []route.Hop {
	if c := *l.exit(at, w); c != fabric.NoChannel {
		return append(buf, route.Over(c, fabric.Lane(lane)))
	}
	return buf
}

// toward is the shorter way from one coordinate to another, and whether it leads round the
// end. Halfway round a ring, even routers go up and odd ones down, which loads both alike.
func (l *lattice) toward(dimension, from, to int) (w way, wraps bool) {
	apart := max(to-from, from-to)
	up := to > from
	if size := l.Shape[dimension]; l.Wraps[dimension] && 2*apart >= size {
		wraps = 2*apart > size || up != (from%2 == 0)
	}
	if up == wraps {
		return way(2*dimension + 1), wraps
	}
	return way(2 * dimension), wraps
}
