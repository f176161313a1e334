package sim

import (
	"errors"
	"math"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/routing/tera/teratest"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

// must takes a call's results, and then the test to fail if there is an error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func mustRun(t testing.TB, c Config) *Result {
	t.Helper()
	return must(Run(t.Context(), c))(t)
}

func schemeTable(t testing.TB, scheme numbering.Scheme, routers int) *route.Table {
	return must(route.FromNumbering(must(numbering.Build(t.Context(), scheme, routers, 1))(t), nil))(t)
}

func balancedTable(t testing.TB, routers int) *route.Table {
	return schemeTable(t, numbering.BRINR, routers)
}

// withoutDetours is a table of three routers that allows only the direct links.
func withoutDetours(t testing.TB, linked func(a, b int) bool) *route.Table {
	return must(route.FromDetours(3, nil, linked, func(buf []int, _, _ int) []int { return buf }))(t)
}

func withPlan(t testing.TB, table *route.Table, c Config) *route.Table {
	h := route.Hardware{Buffer: c.Buffer, Packet: c.LongestPacket(), LinkLatency: c.LinkLatency, Leased: c.OFC == Leased}
	return must(table.WithPlan(must(ofc.Plan(t.Context(), table, h))(t)))(t)
}

// routed is a named routing of a built-in topology, less some cables. It is nil if too many have failed.
func routed(t testing.TB, network string, hosts int, routing string, lanes, failed int) route.Routing {
	built := must(topology.Build(network, topology.Options{Hosts: hosts}))(t)
	cables := must(topology.RandomCables(built.Fabric, failed, uint64(hosts+lanes)))(t)
	q := catalog.Request{Fabric: must(built.Fabric.Damaged(built.Fabric.Cable(cables...)))(t), Lanes: lanes, Seed: 1}
	if built.Dimensions != nil || built.GroupSize > 0 {
		q.Shape = &multimesh.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize}
	}
	r, err := catalog.Build(t.Context(), routing, q)
	if _, unfit := errors.AsType[catalog.Unfit](err); unfit && failed > 0 {
		return nil
	}
	return must(r, err)(t)
}

// namedOnPlainMesh is a named routing of fabric.FullMesh.
func namedOnPlainMesh(t testing.TB, name string, routers, hostsEach int) *route.Design {
	f := must(fabric.FullMesh(routers, hostsEach))(t)
	return must(catalog.Build(t.Context(), name, catalog.Request{Fabric: f, Seed: 1}))(t)
}

// planned is c with the default plan for its OFC.
func planned(t testing.TB, c Config) Config {
	h := route.Hardware{Buffer: c.Buffer, Packet: c.LongestPacket(), LinkLatency: c.LinkLatency, Leased: c.OFC == Leased}
	c.Routing = must(ofc.Planned(t.Context(), route.DesignOf(c.Routing), h))(t)
	return c
}

func teraRelation(t testing.TB, routers, terminals int, escape bool) route.Routing {
	if escape {
		return must(teratest.New(routers, terminals))(t)
	}
	return must(teratest.WithoutEscape(routers, terminals))(t)
}

// meshConfig is a short run with as many terminals on a router as there are routers.
func meshConfig(scheme Scheme, routers int) Config {
	c := Defaults()
	c.Scheme = scheme
	c.Routers = routers
	c.Terminals = routers
	c.Warmup = 1000
	c.Cycles = 1000
	return c
}

func (e *engine) steps(t testing.TB, n int) {
	for range n {
		if err := e.step(); err != nil {
			t.Fatal(err)
		}
	}
}

func near(got, want, share float64) bool { return math.Abs(got-want) <= share*want }
