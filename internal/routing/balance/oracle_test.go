package balance_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// oneWay has a host on each router, and channels that go one way.
func oneWay(routers int, links [][2]int, width func() uint8) *fabric.Fabric {
	all := make([]fabric.Router, routers)
	port := func(r int) fabric.Port {
		all[r].Ports++
		return all[r].Ports
	}
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	for _, l := range links {
		channels = append(channels, fabric.Channel{
			From:     fabric.RouterID(l[0]),
			To:       fabric.RouterID(l[1]),
			FromPort: port(l[0]),
			ToPort:   port(l[1]),
			Width:    width(),
		})
	}
	for r := range routers {
		terminals = append(terminals, fabric.Terminal{Router: fabric.RouterID(r), Port: port(r)})
	}
	return must(fabric.New(all, channels, terminals))
}

// eachTables visits all tables on one lane.
func eachTables(f *fabric.Fabric, visit func(*verify.Result)) {
	tables, n := route.NewForwarding(f), len(f.Routers())
	var fill func(entry int)
	fill = func(entry int) {
		if entry == n*n {
			visit(judge(tables))
			return
		}
		at, to := fabric.RouterID(entry/n), f.Terminals()[entry%n]
		if to.Router == at {
			tables.SetPort(at, to.Address, to.Port)
			fill(entry + 1)
			return
		}
		first, end := f.Out(at)
		for _, c := range f.Channels()[first:end] {
			tables.SetPort(at, to.Address, c.FromPort)
			fill(entry + 1)
		}
	}
	fill(0)
}

func TestFloorsAndForcedCyclesAgainstAllTables(t *testing.T) {
	forced, tight := 0, 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		links := [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}
		for range seed % 4 {
			from := random.IntN(4)
			links = append(links, [2]int{from, (from + 1 + random.IntN(3)) % 4})
		}
		f := oneWay(4, links, func() uint8 { return uint8(1 + random.IntN(2)) })
		least, possible := int64(math.MaxInt64), false
		eachTables(f, func(r *verify.Result) {
			possible = possible || r.Holds()
			if r.Undelivered == 0 {
				least = min(least, r.MaxLinkLoad)
			}
		})
		if cycle := must(balance.ForcedCycle(t.Context(), f, false)); cycle != nil {
			forced++
			if possible {
				t.Errorf("seed %d: the cycle %v is not forced", seed, cycle)
			}
		}
		tables := must(balance.Balanced(t.Context(), f, balance.Options{Lanes: 2}))
		a := must(balance.Assess(t.Context(), tables, nil))
		proof := must(verify.Routing(t.Context(), tables, verify.Options{Certificate: true}))
		if !proof.Holds() || a.Load != proof.MaxLinkLoad || a.LoadFloor > least {
			t.Fatalf("seed %d: %s with load %d or %d; the floor is %d, and the least %d", seed, proof.Verdict, a.Load, proof.MaxLinkLoad, a.LoadFloor, least)
		} else if a.LoadFloor == least {
			tight++
		}
		proof.Certificate.Floor = &check.Floor{Load: a.LoadFloor, Weights: a.Weights}
		if err := check.Routing(t.Context(), proof.Certificate, tables); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		// No weights may show more than is true.
		for try := range 20 {
			floor := &check.Floor{Load: least + 1}
			for i := 0; try > 0 && i < len(f.Channels()); i++ {
				floor.Weights = append(floor.Weights, random.Int64N(3))
			}
			proof.Certificate.Floor = floor
			if !errors.Is(check.Routing(t.Context(), proof.Certificate, tables), check.ErrRejected) {
				t.Fatalf("seed %d: %+v is accepted", seed, floor)
			}
		}
	}
	if forced < 10 || tight < 30 {
		t.Errorf("only %d cycles are forced, and %d floors are met", forced, tight)
	}
}

func TestTheCheckerConfirmsEveryFloor(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		f := oddFabric(random)
		var demand *balance.Demand
		if hosts := len(f.Hosts()); seed%2 == 0 {
			demand, _ = balance.Weighted(f, []balance.Flow{{Dst: 1, Weight: 2.5}, {
				Src:    fabric.TerminalID(random.IntN(hosts)),
				Dst:    fabric.TerminalID(random.IntN(hosts)),
				Weight: 7,
			}})
		}
		tables := must(balance.Balanced(t.Context(), f, balance.Options{Demand: demand, Internal: seed%3 == 0}))
		a := must(balance.Assess(t.Context(), tables, demand))
		c := must(verify.Routing(t.Context(), tables, verify.Options{Certificate: true})).Certificate
		c.Floor = &check.Floor{Load: a.LoadFloor, Weights: a.Weights}
		if demand != nil {
			c.Floor.Traffic = demand.ByRouter(f)
		}
		if err := check.Routing(t.Context(), c, tables); err != nil || a.LoadFloor > a.Load {
			t.Errorf("seed %d: load %d, floor %d: %v", seed, a.Load, a.LoadFloor, err)
		}
	}
}

func TestTwoLanesComeNearTheFloor(t *testing.T) {
	var ring, torus [][2]int
	for r := range 16 {
		ring = append(ring, [2]int{r, (r + 1) % 16})
		torus = append(torus, [2]int{r, (r + 4) % 16}, [2]int{r, r/4*4 + (r+1)%4})
	}
	narrow := func() uint8 { return 0 }
	for name, f := range map[string]*fabric.Fabric{"one-way ring": oneWay(16, ring, narrow), "one-way torus": oneWay(16, torus, narrow), "ring": build("ring:12", 1), "torus": build("torus:4x8", 1)} {
		tables := must(balance.Balanced(t.Context(), f, balance.Options{Lanes: 2}))
		r, floor := judge(tables), must(balance.Measure(tables)).LoadFloor
		if !r.Holds() || r.Lanes > 2 || r.MaxLinkLoad > floor+floor/16 {
			t.Errorf("%s: %s on %d lanes, with load %d over a floor of %d", name, r.Verdict, r.Lanes, r.MaxLinkLoad, floor)
		}
	}
}

// plain hides that a routing is tables, so that the verifier takes no fast path.
type plain struct{ route.Routing }

func TestLanesOfEntriesAreVerifiedAndRepaired(t *testing.T) {
	deadlocks := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		f := build("torus:5x4", 1+int(seed%2))
		tables := must(balance.UpDown(t.Context(), f, -1, balance.Options{}))
		for range seed {
			tables.SetLane(fabric.RouterID(random.IntN(20)), fabric.Address(1+random.IntN(f.Addresses()-1)), 1)
		}
		if seed%3 == 0 {
			tables = routedByShortest(f, tables)
		}
		fast := judge(tables)
		slow := must(verify.Routing(t.Context(), plain{tables}, verify.Options{}))
		if fast.Verdict != slow.Verdict || fast.Dependencies != slow.Dependencies || fast.Lanes != slow.Lanes {
			t.Fatalf("seed %d: %s with %d dependencies, and without the fast path %s with %d", seed, fast.Verdict, fast.Dependencies, slow.Verdict, slow.Dependencies)
		} else if fast.Verdict == verify.Deadlock {
			deadlocks++
		}
		rest := must(f.Damaged(f.Cable(fabric.ChannelID(random.IntN(len(f.Channels()))))))
		if repaired, _, err := balance.Repair(t.Context(), tables, rest); err != nil || !judge(repaired).Holds() {
			t.Fatalf("seed %d is not repaired: %v", seed, err)
		}
	}
	if deadlocks == 0 {
		t.Error("no case deadlocks")
	}
}

// routedByShortest keeps the lanes of the tables, and takes the lowest port that comes nearer.
func routedByShortest(f *fabric.Fabric, tables *route.Forwarding) *route.Forwarding {
	distances := geometry.Distances(f)
	for _, to := range f.Hosts() {
		hops := distances(to.Router)
		for _, c := range slices.Backward(f.Channels()) {
			if hops[c.To] < hops[c.From] {
				tables.SetPort(c.From, to.Address, c.FromPort)
			}
		}
	}
	return tables
}

func BenchmarkRepair(b *testing.B) {
	for _, name := range []string{"torus:8x8", "torus:14x14", "torus:26x26", "ring:100", "ring:1000", "random:64,6", "random:640,6"} {
		f := build(name, 1)
		looping := routedByShortest(f, must(balance.UpDown(b.Context(), f, -1, balance.Options{})))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, changes, _ := balance.Repair(b.Context(), looping, f)
				b.ReportMetric(float64(len(changes)), "changes")
			}
		})
	}
}

// tagged gives every packet one of several tags, which change nothing.
type tagged struct{ *route.Forwarding }

func (r tagged) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: dst}, route.Header{Dest: dst, Tag: 1})
}

func TestTagsDoNotRaiseAFloor(t *testing.T) {
	r := tagged{must(balance.Balanced(t.Context(), build("mesh:3x3", 1), balance.Options{}))}
	c := must(verify.Routing(t.Context(), r, verify.Options{Certificate: true})).Certificate
	c.Floor = &check.Floor{Load: judge(r.Forwarding).MaxLinkLoad + 1, Weights: slices.Repeat([]int64{1}, len(r.Fabric().Channels()))}
	if err := check.Routing(t.Context(), c, r); !errors.Is(err, check.ErrRejected) {
		t.Errorf("a floor above the load of real tables: %v", err)
	}
}
