package solver

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// breakTies ranks the channels 0, 1, 2 …, which loses no legal detour and may
// gain some. Channels of forbidden detours stay tied, as they may have to.
func breakTies(q Question, n *mesh.Numbering) (*mesh.Numbering, error) {
	ranks := n.Ranks()
	tiebreak := make([]int, len(ranks))
	var channels []int
	for e, rank := range ranks {
		if rank != mesh.Absent {
			channels = append(channels, e)
			tiebreak[e] = e
		}
	}
	for _, d := range q.Forbid {
		tiebreak[d.Src*q.Routers+d.Via] = 0
		tiebreak[d.Via*q.Routers+d.Dst] = 0
	}
	compare := func(e, f int) int { return cmp.Or(cmp.Compare(ranks[e], ranks[f]), tiebreak[e]-tiebreak[f]) }
	slices.SortFunc(channels, compare)
	untied := n.Ranks()
	rank := int32(0)
	for i, e := range channels {
		if i > 0 && compare(channels[i-1], e) < 0 {
			rank++
		}
		untied[e] = rank
	}
	return mesh.NewNumbering(q.Routers, untied)
}
