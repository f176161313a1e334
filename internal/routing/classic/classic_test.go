package classic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/routing/classic"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

func network(t *testing.T, name string) *fabric.Fabric {
	t.Helper()
	built, err := topology.Build(name, topology.Options{Hosts: 1})
	if err != nil {
		t.Fatal(err)
	}
	return built.Fabric
}

// walks lists every way from a router to a host, as its hops between routers. Each must arrive.
func walks(t *testing.T, r route.Routing, from route.Hop, dst fabric.TerminalID) [][]route.Hop {
	t.Helper()
	hops := r.Next(nil, from.Router(r.Fabric()), from, route.Header{Dest: dst})
	if len(hops) == 0 {
		t.Fatalf("a packet for %d is dropped after %+v", dst, from)
	}
	var all [][]route.Hop
	for _, hop := range hops {
		if hop.Channel == fabric.NoChannel {
			all = append(all, nil)
			continue
		}
		for _, rest := range walks(t, r, hop, dst) {
			all = append(all, append([]route.Hop{hop}, rest...))
		}
	}
	return all
}

func TestEveryWayIsAShortestOneAndTheChoicesAreTheKnownOnes(t *testing.T) {
	ecmp := func(f *fabric.Fabric, _ int) (route.Routing, error) { return classic.ECMP(t.Context(), f) }
	shortest := func(f *fabric.Fabric, _ int) (route.Routing, error) { return classic.Shortest(t.Context(), f, false) }
	// A 3×3 mesh has 140 shortest ways between its 72 pairs. A turn model that is fully adaptive in two
	// of the four diagonal directions keeps half of the 68 further ones.
	for name, c := range map[string]struct {
		build classic.Builder
		ways  int
	}{
		"dor":            {build: classic.DimensionOrder, ways: 72},
		"shortest":       {build: shortest, ways: 72},
		"west-first":     {build: classic.WestFirst, ways: 106},
		"north-last":     {build: classic.NorthLast, ways: 106},
		"negative-first": {build: classic.NegativeFirst, ways: 106},
		"ecmp":           {build: ecmp, ways: 140},
	} {
		f := network(t, "mesh:3x3")
		r, err := c.build(f, 0)
		if err != nil {
			t.Fatal(err)
		}
		count := 0
		for dst, host := range f.Hosts() {
			distance := geometry.Distances(f)(host.Router)
			for src, sender := range f.Hosts() {
				if src == dst {
					continue
				}
				for _, walk := range walks(t, r, route.AtTerminal(fabric.TerminalID(src)), fabric.TerminalID(dst)) {
					count++
					if len(walk) != int(distance[sender.Router]) {
						t.Errorf("%s takes %d hops from %d to %d", name, len(walk), src, dst)
					}
				}
			}
		}
		if count != c.ways {
			t.Errorf("%s has %d ways, not %d", name, count, c.ways)
		}
	}
}

func TestDimensionOrderLeavesLaneOneAtTheDateline(t *testing.T) {
	r, err := classic.DimensionOrder(network(t, "ring:7"), 0)
	if err != nil {
		t.Fatal(err)
	}
	var lanes []fabric.Lane
	for _, hop := range walks(t, r, route.AtTerminal(5), 1)[0] {
		lanes = append(lanes, hop.Lane)
	}
	if !slices.Equal(lanes, []fabric.Lane{1, 1, 0}) {
		t.Errorf("the lanes from 5 to 1 are %v", lanes)
	}
}

func TestATurnModelRefusesOtherNetworks(t *testing.T) {
	for name, want := range map[string]string{
		"torus:4x4":   "wrap-around links",
		"mesh:3x3x3":  "two dimensions",
		"fattree:4,2": "needs a mesh",
	} {
		if _, err := classic.OddEven(network(t, name), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
