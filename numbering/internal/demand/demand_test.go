package demand

import (
	"context"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/mesh"
)

// upDown ranks a whole mesh so that a detour is legal when its middle router is above its source or its destination.
func upDown(n int) []int32 {
	ranks := slices.Repeat([]int32{mesh.Absent}, n*n)
	for a := range n {
		for b := range n {
			if a < b {
				ranks[a*n+b] = int32(a)
			} else if a > b {
				ranks[a*n+b] = int32(2*(n-1) - a)
			}
		}
	}
	return ranks
}

func numberingOf(t *testing.T, routers int, ranks []int32) *mesh.Numbering {
	t.Helper()
	n, err := mesh.NewNumbering(routers, ranks)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestMeetObeysTheDetoursAndServesCutPairs(t *testing.T) {
	spec := mesh.Spec{
		Routers:      5,
		FailedCables: []mesh.Cable{{A: 3, B: 4}}, // up*/down* has no detour between these
		Allow:        []mesh.Detour{{Src: 2, Via: 0, Dst: 1}},
		Forbid:       []mesh.Detour{{Src: 0, Via: 3, Dst: 1}},
	}
	n := numberingOf(t, 5, Meet(t.Context(), spec, upDown(5)).Ranks)
	if !n.Legal(2, 0, 1) || n.Legal(0, 3, 1) || n.Rank(3, 4) != mesh.Absent {
		t.Errorf("the ranks %v break the spec", n.Ranks())
	}
	for src, dst := range map[int]int{3: 4, 4: 3} {
		if !n.Legal(src, 0, dst) && !n.Legal(src, 1, dst) && !n.Legal(src, 2, dst) {
			t.Errorf("there is no detour from %d to %d", src, dst)
		}
	}
}

func TestMeetChangesNoRankWithoutNeed(t *testing.T) {
	spec := mesh.Spec{Routers: 5, Allow: []mesh.Detour{{Src: 0, Via: 4, Dst: 1}}}
	if got := Meet(t.Context(), spec, upDown(5)).Ranks; !slices.Equal(got, upDown(5)) {
		t.Errorf("got %v, want %v", got, upDown(5))
	}
}

func TestAConflictHoldsOnlyWhatIsToBlame(t *testing.T) {
	triangle := []mesh.Detour{{Src: 0, Via: 1, Dst: 2}, {Src: 1, Via: 2, Dst: 0}, {Src: 2, Via: 0, Dst: 1}}
	spec := mesh.Spec{
		Routers:      6,
		FailedCables: []mesh.Cable{{A: 4, B: 5}},
		Allow:        append([]mesh.Detour{{Src: 3, Via: 0, Dst: 1}}, triangle...),
	}
	answer := Meet(t.Context(), spec, upDown(6))
	if answer.Ranks != nil || answer.Conflict == nil {
		t.Fatalf("got %+v, want a conflict", answer)
	}
	if !slices.Equal(answer.Conflict.Allow, triangle) || !answer.Conflict.Whole() {
		t.Errorf("got %+v, want only the triangle", *answer.Conflict)
	}
}

func TestAnEndedContextGivesNeitherAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	answer := Meet(ctx, mesh.Spec{Routers: 4, FailedCables: []mesh.Cable{{A: 0, B: 1}}}, upDown(4))
	if answer.Ranks != nil || answer.Conflict != nil {
		t.Errorf("got %+v", answer)
	}
}

func TestRelabelMeetsTheDetoursWithTheSameRanks(t *testing.T) {
	spec := mesh.Spec{
		Routers: 6,
		Allow:   []mesh.Detour{{Src: 4, Via: 0, Dst: 5}},
		Forbid:  []mesh.Detour{{Src: 1, Via: 3, Dst: 2}},
	}
	renamed := Relabel(spec, upDown(6), 1)
	n := numberingOf(t, 6, renamed)
	if !n.Legal(4, 0, 5) || n.Legal(1, 3, 2) {
		t.Errorf("the ranks %v break the spec", renamed)
	}

	before := slices.Sorted(slices.Values(upDown(6)))
	after := slices.Sorted(slices.Values(renamed))
	if !slices.Equal(before, after) {
		t.Errorf("the ranks were %v, and are %v", before, after)
	}
}
