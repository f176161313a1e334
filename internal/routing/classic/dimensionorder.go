package classic

import (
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
			if here[d] == goal[d] {
				continue
			}
			w, _ := l.toward(d, here[d], goal[d])
			for lane := escapes; lane < l.lanes; lane++ {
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
