package classic

import (
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// DimensionOrder corrects one coordinate after another. Where links wrap around, and unless
// lanes is 1, a packet is on lane 1 for as long as such a link lies ahead in its dimension.
func DimensionOrder(f *fabric.Fabric, lanes int) (route.Routing, error) {
	l, err := newLattice(f, inOrder)
	if err != nil {
		return nil, err
	}
	l.datelines = slices.Contains(l.Wraps, true) && lanes != 1
	if l.datelines {
		l.lanes = 2
	}
	return l, nil
}

func inOrder(l *lattice, buf []route.Hop, at, dst fabric.RouterID, _ route.Hop) []route.Hop {
	here := l.Of(at)
	goal := l.Of(dst)
	d := 0
	for here[d] == goal[d] {
		d++
	}
	w, wraps := l.toward(d, here[d], goal[d])
	if wraps && l.datelines {
		return l.take(buf, at, w, 1)
	}
	return l.take(buf, at, w, 0)
}

// Duato takes any shortest way on its upper lanes, and escapes in DimensionOrder on the
// lowest. A torus has two of those if it has three lanes, as it does by default.
func Duato(f *fabric.Fabric, lanes int) (route.Routing, error) {
	escapes := 1
	l, err := newLattice(f, func(l *lattice, buf []route.Hop, at, dst fabric.RouterID, from route.Hop) []route.Hop {
		here, goal := l.Of(at), l.Of(dst)
		for d := range here {
			for lane := escapes; lane < l.lanes && here[d] != goal[d]; lane++ {
				w, _ := l.toward(d, here[d], goal[d])
				buf = l.take(buf, at, w, lane)
			}
		}
		return inOrder(l, buf, at, dst, from)
	})
	if err != nil {
		return nil, err
	}
	l.datelines = slices.Contains(l.Wraps, true) && lanes != 2
	if l.datelines {
		escapes = 2
	}
	l.lanes = max(lanes, escapes+1)
	return l, nil
}

// The turn models of Glass and Ni, and Chiu's odd-even, take shortest ways only.
var (
	WestFirst     = phased(true, func(w way) bool { return w == west })
	NorthLast     = phased(true, func(w way) bool { return w != north })
	NegativeFirst = phased(false, func(w way) bool { return w%2 == 1 })
	OddEven       = onMesh(true, oddEven)
)

func onMesh(flat bool, r rule) func(*fabric.Fabric, int) (route.Routing, error) {
	return func(f *fabric.Fabric, _ int) (route.Routing, error) {
		switch l, err := newLattice(f, r); {
		case err != nil:
			return nil, err
		case slices.Contains(l.Wraps, true):
			return nil, errors.New("a turn model is for a mesh, and this network has wrap-around links; dor and duato take those")
		case flat && len(l.Shape) != 2:
			return nil, errors.New("that routing is for a mesh of two dimensions; negative-first, dor and duato take any number")
		default:
			return l, nil
		}
	}
}

// phased makes all of a packet's early moves before any other.
func phased(flat bool, early func(way) bool) func(*fabric.Fabric, int) (route.Routing, error) {
	return onMesh(flat, func(l *lattice, buf []route.Hop, at, dst fabric.RouterID, _ route.Hop) []route.Hop {
		here, goal := l.Of(at), l.Of(dst)
		for _, phase := range [2]bool{true, false} {
			due := false
			for d := range here {
				if w, _ := l.toward(d, here[d], goal[d]); here[d] != goal[d] && early(w) == phase {
					buf, due = l.take(buf, at, w, 0), true
				}
			}
			if due {
				break
			}
		}
		return buf
	})
}

// oddEven never turns out of the east in an even column, nor into the west in an odd one.
func oddEven(l *lattice, buf []route.Hop, at, dst fabric.RouterID, from route.Hop) []route.Hop {
	here := l.Of(at)
	goal := l.Of(dst)
	heading := fromHost
	if from.Channel != fabric.NoChannel {
		heading = l.wayOf[from.Channel]
	}
	vertical, _ := l.toward(1, here[1], goal[1])
	dx := goal[0] - here[0]
	turns := here[1] != goal[1]
	odd := here[0]%2 == 1
	if dx < 0 {
		buf = l.take(buf, at, west, 0)
	} else if dx > 0 && (!turns || dx > 1 || goal[0]%2 == 1) {
		buf = l.take(buf, at, east, 0)
	}
	if turns && (dx == 0 || dx < 0 && !odd || dx > 0 && (odd || heading != east)) {
		buf = l.take(buf, at, vertical, 0)
	}
	return buf
}
