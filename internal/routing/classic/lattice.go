// Package classic has the textbook routings of meshes and tori, and those by shortest paths.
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
	fromHost way = -1
)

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
		return nil, errors.New(`that routing needs a mesh, torus, ring or hypercube: a built-in one, or a file whose routers have coordinates, as in coord="3,0"`)
	}
	for r, router := range f.Routers() {
		if l.At(l.Of(fabric.RouterID(r))) != fabric.RouterID(r) {
			return nil, fmt.Errorf("that routing goes by coordinates, and the router %q has none of its own", router.Name)
		}
	}
	l.exits = slices.Repeat([]fabric.ChannelID{fabric.NoChannel}, 2*len(l.Shape)*len(f.Routers()))
	for id, c := range f.Channels() {
		d, _ := l.Along(c.From, c.To)
		fits := false
		for w := way(2 * d); d >= 0 && w < way(2*d+2); w++ {
			// In a ring of two, one neighbour lies both ways.
			if l.Step(c.From, d, 1-2*int(w%2)) == c.To {
				fits = true
				if *l.exit(c.From, w) == fabric.NoChannel || w%2 == 1 && l.Wraps[d] && l.Shape[d] == 2 {
					*l.exit(c.From, w) = fabric.ChannelID(id)
				}
				l.wayOf[id] = w
			}
		}
		if !fits {
			return nil, fmt.Errorf("that routing needs a mesh or a torus, and the cable from %q to %q is no step in one", f.Routers()[c.From].Name, f.Routers()[c.To].Name)
		}
	}
	return l, nil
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
