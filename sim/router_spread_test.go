package sim

import (
	"testing"

	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

func TestEveryWayOfChoosingGainsFromFurtherLanes(t *testing.T) {
	for _, c := range []struct{ network, routing string }{
		{network: "mesh:4x4", routing: "dor"},
		{network: "torus:2x6", routing: "dor"},
		{network: "fattree:4,2", routing: "ecmp"},
		{network: "mesh:4x4", routing: "updown"},
		{network: "fullmesh:6", routing: "min"},
		{network: "fullmesh:6", routing: "val"},
		{network: "fullmesh:6", routing: "ugal"},
		{network: "fullmesh:6", routing: "tera"},
		{network: "fullmesh:6", routing: "brinr"},
		{network: "hyperx:3x3", routing: "val"},
		{network: "hyperx:3x3", routing: "ugal"},
		{network: "dragonfly:3,1", routing: "brinr"},
	} {
		built := testenv.Must(topology.Build(c.network, topology.Options{Hosts: 4}))
		q := catalog.Request{Fabric: built.Fabric, Seed: 1}
		if built.Dimensions != nil || built.GroupSize > 0 {
			q.Shape = &multimesh.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize}
		}
		narrow := testenv.Must(catalog.Build(t.Context(), c.routing, q))
		wide := testenv.Must(route.Spread(narrow, 3*narrow.Lanes()))

		// A buffer this short cannot keep its link busy.
		config := Defaults()
		config.Buffer = 4
		config.Packet = 2
		config.LinkLatency = 4
		config.Load = 1
		config.Warmup = 300
		config.Cycles = 600
		config.Routing = narrow
		before := testenv.Must(Run(t.Context(), config))
		config.Routing = wide
		after := testenv.Must(Run(t.Context(), config))

		if after.Accepted < 1.3*before.Accepted || after.Deadlocked || after.Dropped > 0 {
			t.Errorf("%v: %.3f are accepted, and then %.3f with %d dropped", c, before.Accepted, after.Accepted, after.Dropped)
		}
		for lane, use := range after.Lanes {
			if use.InUse == 0 && before.Lanes[lane/3].InUse > 0 {
				t.Errorf("%v: lane %d is idle", c, lane)
			}
		}
	}
}

func TestADeadlockIsFoundOnFurtherLanesToo(t *testing.T) {
	unsafe := testenv.Must(catalog.ByRule("unsafe", 3, 16))
	config := Defaults()
	config.Routing = testenv.Must(route.Spread(unsafe, 2))
	config.Buffer = 2
	config.Packet = 8
	config.Load = 1
	config.Detour = "always"
	if result := testenv.Must(Run(t.Context(), config)); !result.Deadlocked {
		t.Error("it keeps moving")
	}
}
