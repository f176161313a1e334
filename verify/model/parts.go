package model

import (
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// A ring lists routers, each with a channel to the next and the last to the first.
type ring []int

// parts lists the sets of detours to explore, each alone. small is Options.Parts.
func parts(t *route.Table, small bool) [][]mesh.Detour {
	if t.Routers() == 3 {
		return [][]mesh.Detour{detoursAround(t, ring{0, 1, 2}), detoursAround(t, ring{0, 2, 1})}
	}

	var smallParts [][]mesh.Detour
	var triangles []ring
	for _, order := range ordersOfFour() {
		a, b := order[0], order[1] // the channel that two triangles share
		c, d := order[2], order[3]
		// Each condition picks one of the orders that spell the same rings.
		if a < min(b, c) {
			triangles = append(triangles, ring{a, b, c})
		}
		if c < d {
			smallParts = append(smallParts, detoursAround(t, ring{a, b, c}, ring{a, b, d}))
		}
		if a == 0 {
			smallParts = append(smallParts, detoursAround(t, ring{a, b, c, d}))
		}
	}
	if small {
		return smallParts
	}
	return [][]mesh.Detour{detoursAround(t, triangles...)}
}

// ordersOfFour lists the permutations of the routers 0 to 3, in ascending order.
func ordersOfFour() [][4]int {
	var orders [][4]int
	for a := range 4 {
		for b := range 4 {
			for c := range 4 {
				if a != b && b != c && a != c {
					orders = append(orders, [4]int{a, b, c, (0 + 1 + 2 + 3) - a - b - c})
				}
			}
		}
	}
	return orders
}

// detoursAround lists the detours along the rings that a packet may take.
func detoursAround(t *route.Table, rings ...ring) []mesh.Detour {
	plan := t.Plan()
	var detours []mesh.Detour
	for _, r := range rings {
		for i, src := range r {
			d := mesh.Detour{Src: src, Via: r[(i+1)%len(r)], Dst: r[(i+2)%len(r)]}
			hasCredits := plan.Leased() || illegalCredits(plan, d) >= plan.Packet
			if t.Legal(d.Src, d.Via, d.Dst) || hasCredits {
				detours = append(detours, d)
			}
		}
	}
	return detours
}
