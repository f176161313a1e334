package ruled_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/ruled"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

func TestTheHopsOfEachRule(t *testing.T) {
	type hop struct {
		to   fabric.RouterID
		lane fabric.Lane
	}
	// The packet is at router 0 of four, and is for router 2.
	cases := map[string]struct {
		rule                ruled.Rule
		atSource, inTransit []hop
	}{
		"direct": {rule: ruled.Direct{}, atSource: []hop{{2, 0}}, inTransit: []hop{{2, 0}}},
		"detours on one lane": {
			rule:      ruled.AnyDetour{Routers: 4},
			atSource:  []hop{{2, 0}, {1, 0}, {3, 0}},
			inTransit: []hop{{2, 0}},
		},
		"detours on their own lane": {
			rule:      ruled.AnyDetour{Routers: 4, OwnLane: true},
			atSource:  []hop{{2, 1}, {1, 0}, {2, 0}, {3, 0}},
			inTransit: []hop{{2, 1}},
		},
	}
	for name, c := range cases {
		m := testenv.Must(ruled.OnPlainMesh(4, 1, c.rule))
		header := route.Header{Dest: 2}
		hopsAfter := func(from route.Hop) []hop {
			var hops []hop
			for _, h := range m.Next(nil, 0, from, header) {
				hops = append(hops, hop{to: m.Fabric().Channels()[h.Channel].To, lane: h.Lane})
			}
			return hops
		}
		if got := hopsAfter(route.AtTerminal(0)); !slices.Equal(got, c.atSource) {
			t.Errorf("%s: at the source %v, want %v", name, got, c.atSource)
		}
		fromRouter1, _ := m.Fabric().AtPort(1, 0)
		if got := hopsAfter(route.Over(fromRouter1, 0)); !slices.Equal(got, c.inTransit) {
			t.Errorf("%s: in transit %v, want %v", name, got, c.inTransit)
		}
		if got := m.Next(nil, 2, route.AtTerminal(2), header); !slices.Equal(got, []route.Hop{route.AtTerminal(2)}) {
			t.Errorf("%s: at the destination %v", name, got)
		}
	}
}

func TestOnlyAWholeMeshOfAPossibleSizeIsRouted(t *testing.T) {
	whole := testenv.Must(fabric.FullMesh(4, 1))
	if _, err := ruled.New(whole, ruled.Direct{}); err != nil {
		t.Error(err)
	}
	damaged := testenv.Must(whole.Damaged(whole.Cable(0)))
	if _, err := ruled.New(damaged, ruled.Direct{}); err == nil {
		t.Error("a mesh without one of its cables is routed")
	}
	for _, size := range []struct{ routers, hosts int }{{0, 1}, {4, 0}, {4, 1 << 20}} {
		if _, err := ruled.OnPlainMesh(size.routers, size.hosts, ruled.Direct{}); err == nil {
			t.Errorf("%+v is accepted", size)
		}
	}
}

type wrapper struct{ *ruled.Mesh }

func TestOfSeesThroughNeitherAWrapperNorAPlan(t *testing.T) {
	m := testenv.Must(ruled.OnPlainMesh(4, 1, ruled.Direct{}))
	if ruled.Of(route.DesignOf(m)) != m {
		t.Error("the mesh itself is not found")
	}
	if ruled.Of(route.DesignOf(wrapper{m})) != nil {
		t.Error("a wrapper passes for the mesh")
	}
	planned := route.DesignOf(m)
	planned.Plan = &route.Plan{}
	if ruled.Of(planned) != nil {
		t.Error("the plan would be lost")
	}
}
