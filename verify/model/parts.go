package model

import (
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

func illegalCredits(plan *route.Plan, d mesh.Detour) int {
	if i := slices.IndexFunc(plan.Reservations, func(r route.Reservation) bool { return r.Detour() == d }); i >= 0 {
		return int(plan.Reservations[i].Credits)
	}
	return 0
}

func ordinaryCredits(plan *route.Plan, from, to int) int {
	credits := plan.BufferOf(from, to)
	for src := range MaxRouters {
		credits -= illegalCredits(plan, mesh.Detour{Src: src, Via: from, Dst: to})
	}
	return credits
}

// parts lists the sets of detours to explore, each alone.
func parts(t *route.Table, small bool) [][]mesh.Detour {
	around := func(rings ...[]int) (detours []mesh.Detour) {
		for _, ring := range rings {
			for i, src := range ring {
				d := mesh.Detour{Src: src, Via: ring[(i+1)%len(ring)], Dst: ring[(i+2)%len(ring)]}
				if t.Legal(d.Src, d.Via, d.Dst) || t.Plan().Leased() || illegalCredits(t.Plan(), d) >= t.Plan().Packet {
					detours = append(detours, d)
				}
			}
		}
		return detours
	}
	if t.Routers() == 3 {
		return [][]mesh.Detour{around([]int{0, 1, 2}), around([]int{0, 2, 1})}
	}
	var all [][]mesh.Detour
	var triangles [][]int
	for code := range 4 * 4 * 4 {
		a := code / 16
		b := code / 4 % 4
		c := code % 4
		if a == b || b == c || a == c {
			continue
		}
		d := 6 - a - b - c
		if a < min(b, c) {
			triangles = append(triangles, []int{a, b, c})
		}
		if c < d {
			all = append(all, around([]int{a, b, c}, []int{a, b, d}))
		}
		if a == 0 {
			all = append(all, around([]int{a, b, c, d}))
		}
	}
	if small {
		return all
	}
	return [][]mesh.Detour{around(triangles...)}
}
