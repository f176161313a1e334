package anneal

import "github.com/boomgate/boomgate/mesh"

// demands lists for each channel those that it must stay above and below. It
// is nil when there are none.
type demands map[int]struct{ above, below []int }

func newDemands(spec mesh.Spec, links []bool) demands {
	d := demands{}
	order := func(lower, upper int) {
		if !links[lower] || !links[upper] {
			return
		}
		low := d[lower]
		low.below = append(low.below, upper)
		d[lower] = low

		up := d[upper]
		up.above = append(up.above, lower)
		d[upper] = up
	}

	n := spec.Routers
	for _, a := range spec.Allow {
		order(a.Src*n+a.Via, a.Via*n+a.Dst)
	}
	for _, f := range spec.Forbid {
		order(f.Via*n+f.Dst, f.Src*n+f.Via)
	}
	if len(d) == 0 {
		return nil
	}
	return d
}

// around returns the ranks that the channel may move between, neither included.
// Channels on a cycle of forbidden detours are tied, and so never move.
func (d demands) around(channel int, ranks []int32, top int32) (floor, ceiling int32) {
	ceiling = top
	neighbours := d[channel]
	for _, lower := range neighbours.above {
		floor = max(floor, ranks[lower])
	}
	for _, upper := range neighbours.below {
		ceiling = min(ceiling, ranks[upper])
	}
	return floor, ceiling
}
