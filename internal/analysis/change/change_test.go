package change

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/transition"

	"github.com/boomgate/boomgate/verify/check"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// mixOf is the oracle. It follows packets through either table at every router, on one lane.
func mixOf(a, b *route.Forwarding) (safe bool, paused map[fabric.Address]bool) {
	f, g := a.Fabric(), simple.NewDirectedGraph()
	paused = map[fabric.Address]bool{}
	for dst, to := range f.Hosts() {
		seen := map[fabric.ChannelID]bool{}
		var walk func(at fabric.RouterID, by fabric.ChannelID)
		walk = func(at fabric.RouterID, by fabric.ChannelID) {
			for _, tables := range []*route.Forwarding{a, b} {
				c, terminal := f.AtPort(at, tables.Port(at, to.Address))
				if c == fabric.NoChannel {
					if int(terminal) != dst {
						paused[to.Address] = true
					}
					continue
				}
				if by != fabric.NoChannel {
					g.SetEdge(g.NewEdge(simple.Node(by), simple.Node(c)))
				}
				if !seen[c] {
					seen[c] = true
					walk(f.Channels()[c].To, c)
				}
			}
		}
		for src, from := range f.Hosts() {
			if src != dst {
				walk(from.Router, fabric.NoChannel)
			}
		}
	}
	_, err := topo.Sort(g)
	return err == nil, paused
}

// unrelated gives two tables for a network: balanced ones, or up*/down* from some root.
func unrelated(t testing.TB, network string, seed uint64) [2]*route.Forwarding {
	built, err := topology.Build(network, topology.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}

	var pair [2]*route.Forwarding
	rng := rand.New(rand.NewPCG(seed, 5))
	for i := range pair {
		opt := balance.Options{Seed: rng.Uint64()}
		if rng.IntN(3) == 0 {
			root := fabric.RouterID(rng.IntN(len(built.Fabric.Routers())))
			pair[i], err = balance.UpDown(t.Context(), built.Fabric, root, opt)
		} else {
			pair[i], err = balance.Balanced(t.Context(), built.Fabric, opt)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return pair
}

func mixing(before, after route.Routing) transition.Mix {
	return transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
}

func judged(t testing.TB, before, after route.Routing, opt Options) *Result {
	r := new(Result)
	if err := r.judge(t.Context(), mixing(before, after), opt); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestVerdictsAndPlansAgreeWithTheOracle(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(48) {
		network := []string{"random:8,3", "random:16,4", "torus:4x4", "fattree:4,3", "ring:7", "random:22,4"}[seed%6]
		pair := unrelated(t, network, seed)
		opt := Options{Direct: seed/6%2 == 0}
		r := judged(t, pair[0], pair[1], opt)
		safe, _ := mixOf(pair[0], pair[1])
		if safe != (r.Verdict == verify.DeadlockFree) || r.Stages == 0 || !safe && len(r.Mix) < 2 {
			t.Fatalf("%s, seed %d: %+v", network, seed, r)
		}
		before, paused := pair[0], map[fabric.Address]bool{}
		for i, stage := range r.routings {
			safe, lost := mixOf(before, route.ForwardingOf(stage))
			before = route.ForwardingOf(stage)
			if !safe {
				t.Fatalf("%s, seed %d: stage %d has a cycle", network, seed, i+1)
			}
			maps.Copy(paused, lost)
		}
		if before != pair[1] || len(paused) != r.Paused || r.Paused > 0 && !opt.Direct {
			t.Errorf("%s, seed %d: %d paused, said to be %d", network, seed, len(paused), r.Paused)
		}
		seen[fmt.Sprint(r.Verdict, " ", r.Paused > 0)]++
	}
	if len(seen) < 3 {
		t.Errorf("too few kinds: %v", seen)
	}
}

func TestForgedPlansAreRejected(t *testing.T) {
	pair := unrelated(t, "random:16,4", 1)
	r := judged(t, pair[0], pair[1], Options{})
	holed := pair[1].On(pair[1].Fabric())
	holed.SetPort(3, 1, fabric.NoPort)
	for name, forge := range map[string]func(c *changeplan.Evidence, stages []*route.Design){
		"all at once": func(c *changeplan.Evidence, stages []*route.Design) {
			c.Stages, stages[0] = c.Stages[:1], route.DesignOf(pair[1])
		},
		"no stage":         func(c *changeplan.Evidence, _ []*route.Design) { c.Stages = nil },
		"a pause too many": func(c *changeplan.Evidence, _ []*route.Design) { c.Paused++ },
		"a reversed order": func(c *changeplan.Evidence, _ []*route.Design) {
			c.Stages[0].Order = slices.Clone(c.Stages[0].Order)
			slices.Reverse(c.Stages[0].Order)
		},
		"a hidden pause": func(_ *changeplan.Evidence, stages []*route.Design) {
			stages[len(stages)-1] = route.DesignOf(holed)
		},
		"a pause for ever": func(c *changeplan.Evidence, stages []*route.Design) {
			stages[len(stages)-1], c.Paused = route.DesignOf(holed), 1
		},
	} {
		c, stages := r.evidence, slices.Clone(r.routings)
		c.Stages = slices.Clone(c.Stages)
		forge(&c, stages)
		load := func(i int) (*route.Design, error) { return stages[i], nil }
		if err := c.Holds(t.Context(), route.DesignOf(pair[0]), load); !errors.Is(err, check.ErrRejected) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkUnrelatedTables reports the mean and the worst over ten pairs of tables.
func BenchmarkUnrelatedTables(b *testing.B) {
	for _, network := range []string{"random:14,4", "random:26,4", "random:32,6", "torus:5x5", "random:64,6"} {
		for _, direct := range []bool{true, false} {
			b.Run(fmt.Sprintf("%s/direct=%v", network, direct), func(b *testing.B) {
				figures := map[string]float64{}
				for seed := range uint64(10) {
					pair := unrelated(b, network, seed)
					r := judged(b, pair[0], pair[1], Options{Direct: direct})
					paused := 100 * float64(r.Paused) / float64(len(pair[0].Fabric().Hosts()))
					var load float64
					for _, stage := range r.Plan {
						load = max(load, float64(stage.MaxLinkLoad))
					}
					figures["%paused"] += paused / 10
					figures["%paused-worst"] = max(figures["%paused-worst"], paused)
					figures["stages"] += float64(r.Stages) / 10
					figures["stages-worst"] = max(figures["stages-worst"], float64(r.Stages))
					figures["peak-load-ratio"] += load / float64(max(r.LoadBefore, r.Plan[r.Stages-1].MaxLinkLoad)) / 10
				}
				for unit, value := range figures {
					b.ReportMetric(value, unit)
				}
			})
		}
	}
}

// drainEach drains every cable of a network in turn, and then every router that has no host.
func drainEach(t testing.TB, network string, opt Options, visit func(name string, r *Result)) {
	reader := assemble.Loader{Reader: files.Reader{Options: files.Options{Routing: "balanced"}, Seed: 1}}
	var tables *route.Forwarding
	reader.Searches.Route = func(ctx context.Context, c *assemble.Design, _ files.Options) (_ *route.Design, err error) {
		if tables == nil {
			tables, err = balance.Balanced(ctx, c.Network(), balance.Options{})
		}
		return route.DesignOf(tables), err
	}
	design, err := reader.Load(t.Context(), []string{network})
	if err != nil {
		t.Fatal(err)
	}
	f := design.Network()
	var all []fabric.Damage
	for c := range fabric.ChannelID(len(f.Channels())) {
		if f.Reverse(c) > c {
			all = append(all, f.Cable(c))
		}
	}
	for r := range fabric.RouterID(len(f.Routers())) {
		if len(f.Attached(r)) == 0 {
			all = append(all, fabric.Damage{Routers: []fabric.RouterID{r}})
		}
	}
	for _, damage := range all {
		opt.Drain = []string{topology.Word(f, damage)}
		r, err := Judge(t.Context(), reader, []string{network}, opt)
		if err != nil || r.Stages == 0 {
			t.Fatalf("%s, %v: %v, %+v", network, opt.Drain, err, r)
		}
		rest, _ := f.Damaged(damage)
		lastOnRest := route.ForwardingOf(r.routings[r.Stages-1]).On(rest)
		last, err := verify.Routing(t.Context(), lastOnRest, verify.Options{})
		if err != nil || !last.Holds() {
			t.Fatalf("%s: the last stage needs %v: %v", network, opt.Drain, err)
		}
		visit(opt.Drain[0], r)
	}
}

func TestDrainingPausesNothing(t *testing.T) {
	for _, network := range []string{"fattree:5,3", "fattree3:3,2", "torus:3x4", "random:12,4"} {
		drainEach(t, network, Options{Direct: strings.HasPrefix(network, "fattree")}, func(name string, r *Result) {
			if r.Paused > 0 {
				t.Errorf("%s, %s: %d paused", network, name, r.Paused)
			}
		})
	}
}

// BenchmarkDrains reports the shares of single cables that need no stages, and no pause.
func BenchmarkDrains(b *testing.B) {
	for _, network := range []string{"fattree3:4,4", "torus:6x6", "torus:4x4x4", "random:32,4", "random:64,6"} {
		for _, direct := range []bool{true, false} {
			b.Run(fmt.Sprintf("%s/direct=%v", network, direct), func(b *testing.B) {
				var cases, atOnce, unpaused, stages float64
				drainEach(b, network, Options{Direct: direct}, func(_ string, r *Result) {
					cases++
					if r.Stages == 1 {
						atOnce++
					}
					if r.Paused == 0 {
						unpaused++
					}
					stages = max(stages, float64(r.Stages))
				})
				b.ReportMetric(cases, "cases")
				b.ReportMetric(100*atOnce/cases, "%at-once")
				b.ReportMetric(100*unpaused/cases, "%unpaused")
				b.ReportMetric(stages, "stages-worst")
			})
		}
	}
}
