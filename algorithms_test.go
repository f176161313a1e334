package boomgate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

func mustSimulate(t *testing.T, c sim.Config, d *boomgate.Design) *boomgate.Simulation {
	t.Helper()
	c.Routing = d.Design
	s, err := boomgate.Simulate(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func named(t *testing.T, network, routing string, lanes int) *boomgate.Design {
	d, err := boomgate.Load(t.Context(), []string{network}, boomgate.ReadOptions{Routing: routing, Lanes: lanes})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheBubbleRuleKeepsMovingWhatCutThroughJams(t *testing.T) {
	designs := []*boomgate.Design{
		named(t, "torus:6x6", "dor", 1),
		named(t, "ring:7", "ecmp", 0),
		named(t, "fullmesh:3", "unsafe", 0),
	}
	for _, d := range designs {
		for _, packet := range []int{1, 3} {
			c := sim.Defaults()
			c.Load = 1
			c.Packet = packet
			c.Buffer = 2 * packet
			c.LinkLatency = 1
			c.Detour = enum.Always
			c.Traffic = "tornado"
			c.FlowControl = route.CutThrough
			jammed := mustSimulate(t, c, d).Deadlocked
			routers := len(d.Fabric().Routers())
			if packet == 1 && !jammed {
				t.Errorf("%d routers: cut-through does not jam", routers)
			}

			c.FlowControl = route.Bubble
			s := mustSimulate(t, c, d)
			if s.Deadlocked || s.Accepted < 0.02 {
				t.Errorf("%d routers, packets of %d, with bubbles: %+v", routers, packet, s.Result)
			}
		}
	}
}

func TestOnePacketInABufferIsKeptWhereTheProofNeedsIt(t *testing.T) {
	d := named(t, "mesh:4x4", "duato", 0)
	c := sim.Defaults()
	c.Load = 1
	c.Packet = 3
	c.Buffer = 8
	c.LinkLatency = 1
	if s := mustSimulate(t, c, d); s.Deadlocked || max(s.Lanes[0].Peak, s.Lanes[1].Peak) != c.Packet {
		t.Errorf("duato: %+v", s.Result)
	}
	if s := mustSimulate(t, c, named(t, "mesh:4x4", "odd-even", 0)); s.Deadlocked || s.Lanes[0].Peak != c.Buffer {
		t.Errorf("odd-even: %+v", s.Result)
	}
}

func TestAHashKeepsAFlowOnOnePath(t *testing.T) {
	c := sim.Defaults()
	c.Detail = true
	c.Matrix = &sim.Matrix{Flows: []sim.Flow{{Src: 0, Dst: 1, Weight: 1}}}
	spines := map[string]bool{}
	for c.Seed = range 8 {
		s := mustSimulate(t, c, named(t, "fattree:2,4", "ecmp", 0))
		used := slices.DeleteFunc(s.Channels, func(u sim.ChannelUse) bool { return u.Load == 0 })
		spines[used[0].To] = true
		if len(used) != 2 {
			t.Errorf("seed %d: %+v", c.Seed, used)
		}
	}
	if len(spines) < 2 {
		t.Errorf("every seed takes %v", spines)
	}
}

// A certificate is tied to every hop that a packet can take, so it holds only for an exact copy.
func TestEveryRoutingSurvivesItsRoutesFile(t *testing.T) {
	example := func(name string) string { return testenv.Path("examples", name) }
	designs := []*boomgate.Design{
		named(t, "torus:5x4", "dor", 0),
		named(t, "mesh:4x4", "duato", 0),
		named(t, "mesh:5x5", "odd-even", 0),
		named(t, "fattree:4,2", "ecmp", 0),
		named(t, "fullmesh:9", "tera", 0),
		named(t, "hyperx:3x3", "ugal", 0),
		named(t, "dragonfly:4,2", example("dragonfly-valiant.star"), 0),
		named(t, example("chiplets.dot"), example("chiplets.star"), 0),
	}
	for _, d := range designs {
		v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true})
		if err != nil {
			t.Fatal(err)
		}
		var routes, evidence strings.Builder
		if err := v.Export(&routes, boomgate.ExportOptions{}); err != nil {
			t.Fatal(err)
		}
		if err := v.Certificate.Write(&evidence); err != nil {
			t.Fatal(err)
		}

		certificate := testenv.File(t, "c.json", evidence.String())
		routesFile := testenv.File(t, "r.json", routes.String())
		checked, err := boomgate.Check(t.Context(), certificate, []string{routesFile})
		if err != nil || !checked.Holds {
			t.Errorf("%d routers: %v, %+v", v.Routers, err, checked)
		}
	}
}
