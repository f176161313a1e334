package classic

import (
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// The turn models of Glass and Ni, and Chiu's odd-even. They take shortest ways only, on one lane.
var (
	WestFirst     = onPlane(phased(func(w way) bool { return w == west }))
	NorthLast     = onPlane(phased(func(w way) bool { return w == east || w == west || w == south }))
	NegativeFirst = onMesh(phased(way.isDown))
	OddEven       = onPlane(oddEven)
)

// Builder makes a routing on at most so many lanes, or on the usual number if that is 0.
type Builder func(f *fabric.Fabric, lanes int) (route.Routing, error)

// onMesh builds a rule on a mesh of any number of dimensions.
func onMesh(r rule) Builder {
	return func(f *fabric.Fabric, _ int) (route.Routing, error) {
		l, err := newMesh(f, r)
		if err != nil {
			return nil, err
		}
		return l, nil
	}
}

// onPlane builds a rule on a mesh of two dimensions.
func onPlane(r rule) Builder {
	return func(f *fabric.Fabric, _ int) (route.Routing, error) {
		l, err := newMesh(f, r)
		if err != nil {
			return nil, err
		}
		if len(l.Shape) != 2 {
			return nil, errors.New("that routing is for a mesh of two dimensions; " +
				"negative-first, dor, yx and duato take any number")
		}
		return l, nil
	}
}

func newMesh(f *fabric.Fabric, r rule) (*lattice, error) {
	l, err := newLattice(f, r)
	if err != nil {
		return nil, err
	}
	if slices.Contains(l.Wraps, true) {
		return nil, errors.New("a turn model is for a mesh, and this network has wrap-around links; " +
			"dor, yx and duato take those")
	}
	return l, nil
}

// phased makes all of a packet's early moves before any other.
func phased(isEarly func(way) bool) rule {
	return func(l *lattice, buf []route.Hop, p packet) []route.Hop {
		here, goal := l.Of(p.at), l.Of(p.goal)
		for _, earlyPhase := range [2]bool{true, false} {
			hasMoves := false
			for d := range here {
				if here[d] == goal[d] {
					continue
				}
				w, _ := l.toward(p, d)
				if isEarly(w) == earlyPhase {
					buf = l.take(buf, p.at, w, 0)
					hasMoves = true
				}
			}
			if hasMoves {
				break
			}
		}
		return buf
	}
}

// oddEven never turns out of the east in an even column, nor into the west in an odd one.
func oddEven(l *lattice, buf []route.Hop, p packet) []route.Hop {
	here, goal := l.Of(p.at), l.Of(p.goal)
	eastward := goal[0] - here[0]
	mustTurn := here[1] != goal[1]
	inOddColumn := here[0]%2 == 1

	mayTurnHere := true
	switch {
	case eastward < 0:
		buf = l.take(buf, p.at, west, 0)
		mayTurnHere = !inOddColumn // or it would have to turn west here afterwards
	case eastward > 0:
		couldNotTurnAtGoal := mustTurn && eastward == 1 && goal[0]%2 == 0
		if !couldNotTurnAtGoal {
			buf = l.take(buf, p.at, east, 0)
		}
		headsEast := p.cameBy != fabric.NoChannel && l.wayOf[p.cameBy] == east
		mayTurnHere = inOddColumn || !headsEast
	}

	if mustTurn && mayTurnHere {
		vertical, _ := l.toward(p, 1)
		buf = l.take(buf, p.at, vertical, 0)
	}
	return buf
}
