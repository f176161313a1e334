package meshgraph

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// routers is more than one word of a mask holds.
const routers = 70

// triangle is three detours that make a cycle.
var triangle = []mesh.Detour{{Src: 0, Via: 1, Dst: 69}, {Src: 1, Via: 69, Dst: 0}, {Src: 69, Via: 0, Dst: 1}}

func tableWith(t *testing.T, detours ...mesh.Detour) *route.Table {
	t.Helper()
	allLinked := func(a, b int) bool { return true }
	table, err := route.FromDetours(routers, nil, allLinked, func(buf []int, src, dst int) []int {
		for _, d := range detours {
			if d.Src == src && d.Dst == dst {
				buf = append(buf, d.Via)
			}
		}
		return buf
	})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestACycleOfDetoursIsACycleOfChannels(t *testing.T) {
	g := New(tableWith(t, triangle...))
	cycle, err := cdg.ShortestCycle(t.Context(), g, 1)
	if err != nil {
		t.Fatal(err)
	}
	want := []route.Buffer{0*routers + 1, 1*routers + 69, 69*routers + 0}
	if got := g.Buffers(cycle.Vertices); !slices.Equal(got, want) {
		t.Errorf("the cycle is %v, want %v", got, want)
	}
}

func TestOnlyADetourThatEveryCycleNeedsIsABreaker(t *testing.T) {
	// A second cycle shares the first detour of the triangle, and comes back by router 2.
	others := []mesh.Detour{{Src: 1, Via: 69, Dst: 2}, {Src: 69, Via: 2, Dst: 0}, {Src: 2, Via: 0, Dst: 1}}
	all := slices.Concat(triangle, others)
	breakers, err := Breakers(t.Context(), tableWith(t, all...), all)
	if err != nil || !slices.Equal(breakers, triangle[:1]) {
		t.Errorf("got %v, %v; want %v", breakers, err, triangle[:1])
	}
}

func TestASuspectOutsideTheMeshIsRefused(t *testing.T) {
	outside := []mesh.Detour{{Src: 0, Via: 1, Dst: routers}}
	if breakers, err := Breakers(t.Context(), tableWith(t, triangle...), outside); err == nil {
		t.Errorf("got %v", breakers)
	}
}
