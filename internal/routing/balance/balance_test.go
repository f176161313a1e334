package balance_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(name string, hosts int) *fabric.Fabric {
	return must(topology.Build(name, topology.Options{Hosts: hosts, Seed: 1})).Fabric
}

func judge(tables *route.Forwarding) *verify.Result {
	return must(verify.Routing(context.Background(), tables, verify.Options{}))
}

func ExampleBalanced() {
	tables, err := balance.Balanced(context.Background(), build("fattree3:4,4", 4), balance.Options{})
	if err != nil {
		panic(err)
	}
	result, figures := judge(tables), must(balance.Measure(tables))
	fmt.Println(result.Verdict, result.MaxLinkLoad, figures.LoadFloor, figures.Stretch)
	// Output: deadlock-free 60 60 1
}

// oddFabric is connected, with parallel cables, cables back to the same router,
// routers without hosts, several addresses a host, and the routers' own endpoints.
func oddFabric(random *rand.Rand) *fabric.Fabric {
	routers := make([]fabric.Router, 1+random.IntN(12))
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	port := func(r int) fabric.Port {
		routers[r].Ports++
		return routers[r].Ports
	}
	join := func(a, b int) {
		c := fabric.Channel{From: fabric.RouterID(a), To: fabric.RouterID(b), FromPort: port(a), ToPort: port(b)}
		channels = append(channels, c, fabric.Channel{From: c.To, To: c.From, FromPort: c.ToPort, ToPort: c.FromPort})
	}
	for r := range routers {
		terminals = append(terminals, fabric.Terminal{Router: fabric.RouterID(r), Internal: true})
		if r > 0 {
			join(r, random.IntN(r))
		}
	}
	for range random.IntN(2 * len(routers)) {
		join(random.IntN(len(routers)), random.IntN(len(routers)))
	}
	for range 2 + random.IntN(2*len(routers)) {
		r := random.IntN(len(routers))
		terminals = append(terminals, fabric.Terminal{
			Router: fabric.RouterID(r),
			Port:   port(r),
			LMC:    uint8(random.IntN(2)),
		})
	}
	return must(fabric.New(routers, channels, terminals))
}

func TestAnyFabricGetsSoundTables(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := oddFabric(random)
		opt := balance.Options{Lanes: 1 + random.IntN(3), Internal: seed%4 == 0, Seed: seed}
		tables := must(balance.Balanced(t.Context(), f, opt))
		balanced := judge(tables)
		baseline := judge(must(balance.UpDown(t.Context(), f, -1, opt)))
		if !balanced.Holds() || !baseline.Holds() || balanced.Lanes > opt.Lanes {
			t.Fatalf("seed %d: %s on %d lanes; up*/down* is %s", seed, balanced.Verdict, balanced.Lanes, baseline.Verdict)
		}
		if floor := must(balance.Measure(tables)).LoadFloor; balanced.MaxLinkLoad > baseline.MaxLinkLoad || balanced.MaxLinkLoad < floor {
			t.Errorf("seed %d: load %d, with the floor at %d and up*/down* at %d", seed, balanced.MaxLinkLoad, floor, baseline.MaxLinkLoad)
		}
		tables.Internal = true
		if judge(tables).Undelivered > 0 {
			t.Errorf("seed %d: some router's own address cannot be reached", seed)
		}
	}
}

func TestLoads(t *testing.T) {
	for _, c := range []struct {
		name  string
		hosts int
		most  int64
	}{
		{"fattree:8,4", 4, 28}, {"fattree3:4,4", 8, 240}, // what one leaf must send by each uplink
		{"mesh:6x6", 1, 54}, {"hypercube:5", 1, 16}, // the load across the middle
		{"torus:5x5x5", 1, 150}, {"random:80,6", 2, 300}, // twice the mean under shortest paths
	} {
		f := build(c.name, c.hosts)
		tables := must(balance.Balanced(t.Context(), f, balance.Options{}))
		if r := judge(tables); !r.Holds() || r.MaxLinkLoad > c.most {
			t.Errorf("%s: %s with load %d, want at most %d", c.name, r.Verdict, r.MaxLinkLoad, c.most)
		}
	}
}

func TestSameSeedSameTables(t *testing.T) {
	f, opt := build("torus:4x5", 1), balance.Options{Lanes: 2, Seed: 7}
	if !reflect.DeepEqual(must(balance.Balanced(t.Context(), f, opt)), must(balance.Balanced(t.Context(), f, opt))) {
		t.Error("two runs differ")
	}
}

func TestMeasure(t *testing.T) {
	// Up*/down* makes two of the ring's 20 paths go the long way: 32 hops for 30.
	got := must(balance.Measure(must(balance.UpDown(t.Context(), build("ring:5", 1), 0, balance.Options{}))))
	if want := (balance.Figures{LoadFloor: 3, Stretch: 32.0 / 30, MaxStretch: 1.5, MaxHops: 3}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
}

func TestOneWayRingHasNoTables(t *testing.T) {
	f := must(fabric.PartialMesh(4, 1, func(a, b int) bool { return b == (a+1)%4 }))
	if _, err := balance.Balanced(t.Context(), f, balance.Options{}); !errors.Is(err, balance.ErrNoRoutes) {
		t.Error(err)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := balance.Balanced(ctx, build("torus:4x4", 1), balance.Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// checkChanges demands that the list is exactly the difference.
func checkChanges(t *testing.T, old, repaired *route.Forwarding, changes []balance.Change) {
	t.Helper()
	var want []balance.Change
	for r := range fabric.RouterID(len(old.Fabric().Routers())) {
		for a := range fabric.Address(old.Fabric().Addresses()) {
			if old.Port(r, a) != repaired.Port(r, a) {
				want = append(want, balance.Change{Router: r, Address: a, Old: old.Port(r, a), New: repaired.Port(r, a)})
			}
		}
	}
	if !reflect.DeepEqual(changes, want) {
		t.Errorf("the changes are %v, and the difference is %v", changes, want)
	}
}

func TestRepairMendsAnyDamage(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		f := oddFabric(random)
		old := must(balance.UpDown(t.Context(), f, 0, balance.Options{Internal: seed%4 == 0}))
		if seed%3 == 0 {
			lanes := make(route.AddressLanes, f.Addresses())
			for a := range lanes {
				lanes[a] = fabric.Lane(a % 2)
			}
			old.LaneMap = lanes
		}
		if _, changes, err := balance.Repair(t.Context(), old, f); err != nil || changes != nil {
			t.Fatalf("seed %d: sound tables got the changes %v, %v", seed, changes, err)
		}
		for range random.IntN(1 << (seed % 9)) {
			r := random.IntN(len(f.Routers()))
			to := f.Terminals()[random.IntN(len(f.Terminals()))]
			old.SetPort(fabric.RouterID(r), to.Address, fabric.Port(random.IntN(int(f.Routers()[r].Ports)+2)))
		}
		if failed, err := topology.RandomCables(f, random.IntN(3), seed); err == nil {
			f = must(f.Damaged(f.Cable(failed...)))
		}
		repaired, changes, err := balance.Repair(t.Context(), old, f)
		if err != nil || !judge(repaired).Holds() {
			t.Fatalf("seed %d: not repaired: %v", seed, err)
		}
		checkChanges(t, old, repaired, changes)
		repaired.Internal = true
		if judge(repaired).Undelivered > 0 {
			t.Errorf("seed %d: some router's own address can no longer be reached", seed)
		}
	}
}

func TestRepairOfOneCableIsLocal(t *testing.T) {
	f := build("random:40,5", 2)
	old := must(balance.Balanced(t.Context(), f, balance.Options{}))
	var forced, changed int
	for seed := range uint64(12) {
		damaged := must(f.Damaged(f.Cable(must(topology.RandomCables(f, 1, seed))...)))
		repaired, changes, err := balance.Repair(t.Context(), old, damaged)
		if err != nil || !judge(repaired).Holds() {
			t.Fatalf("seed %d: not repaired: %v", seed, err)
		}
		for _, c := range changes {
			if left, _ := damaged.AtPort(c.Router, c.Old); left == fabric.NoChannel {
				forced++
			}
		}
		changed += len(changes)
	}
	if changed > 4*forced {
		t.Errorf("%d entries changed, where %d led to the failed cables", changed, forced)
	}
}

func BenchmarkBalanced(b *testing.B) {
	for name, hosts := range map[string]int{"torus:6x6x6": 4, "random:256,8": 8, "random:200,12": 4, "random:200,24": 4, "fattree3:8,16": 16} {
		b.Run(name, func(b *testing.B) {
			f := build(name, hosts)
			var tables *route.Forwarding
			for b.Loop() {
				tables = must(balance.Balanced(b.Context(), f, balance.Options{Seed: 1}))
			}
			b.ReportMetric(float64(judge(tables).MaxLinkLoad), "max-load")
		})
	}
}

func TestTheSearchForStagesEndsWithItsWork(t *testing.T) {
	f := build("torus:4x4", 1)
	before := must(balance.UpDown(t.Context(), f, 0, balance.Options{}))
	after := must(balance.UpDown(t.Context(), f, 10, balance.Options{}))
	if _, err := balance.Stages(t.Context(), before, after, true, 1000); !errors.Is(err, balance.ErrTooMuchWork) {
		t.Errorf("with little work: %v", err)
	}
	if stages, err := balance.Stages(t.Context(), before, after, true, 1<<28); err != nil || len(stages) < 2 {
		t.Errorf("with enough work: %d stages, %v", len(stages), err)
	}
}
