package balance_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func TestAFatTreeMeetsItsFloorOnShortestPaths(t *testing.T) {
	tables := testenv.Must(balance.Balanced(t.Context(), build("fattree3:4,4", 4), balance.Options{}))
	result := judge(tables)
	figures := figuresOf(tables)
	if result.Verdict != verify.DeadlockFree || result.MaxLinkLoad != 60 {
		t.Errorf("%s with load %d", result.Verdict, result.MaxLinkLoad)
	}
	if figures.LoadFloor != 60 || figures.Stretch != 1 {
		t.Errorf("%+v", figures)
	}
}

func TestAnyFabricGetsSoundTables(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := oddFabric(random)
		opt := balance.Options{Lanes: 1 + random.IntN(3), Internal: seed%4 == 0, Seed: seed}
		tables := testenv.Must(balance.Balanced(t.Context(), f, opt))
		balanced := judge(tables)
		baseline := judge(testenv.Must(balance.UpDown(t.Context(), f, -1, opt)))
		if !balanced.Holds() || !baseline.Holds() || balanced.Lanes > opt.Lanes {
			t.Fatalf("seed %d: %s on %d lanes; up*/down* is %s",
				seed, balanced.Verdict, balanced.Lanes, baseline.Verdict)
		}
		floor := figuresOf(tables).LoadFloor
		if balanced.MaxLinkLoad > baseline.MaxLinkLoad || balanced.MaxLinkLoad < floor {
			t.Errorf("seed %d: load %d, with the floor at %d and up*/down* at %d",
				seed, balanced.MaxLinkLoad, floor, baseline.MaxLinkLoad)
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
		tables := testenv.Must(balance.Balanced(t.Context(), f, balance.Options{}))
		if r := judge(tables); !r.Holds() || r.MaxLinkLoad > c.most {
			t.Errorf("%s: %s with load %d, want at most %d", c.name, r.Verdict, r.MaxLinkLoad, c.most)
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
	for name, f := range map[string]*fabric.Fabric{
		"one-way ring":  oneWay(16, ring, narrow),
		"one-way torus": oneWay(16, torus, narrow),
		"ring":          build("ring:12", 1),
		"torus":         build("torus:4x8", 1),
	} {
		tables := testenv.Must(balance.Balanced(t.Context(), f, balance.Options{Lanes: 2}))
		r, floor := judge(tables), figuresOf(tables).LoadFloor
		if !r.Holds() || r.Lanes > 2 || r.MaxLinkLoad > floor+floor/16 {
			t.Errorf("%s: %s on %d lanes, with load %d over a floor of %d",
				name, r.Verdict, r.Lanes, r.MaxLinkLoad, floor)
		}
	}
}

func TestSameSeedSameTables(t *testing.T) {
	f, opt := build("torus:4x5", 1), balance.Options{Lanes: 2, Seed: 7}
	first := testenv.Must(balance.Balanced(t.Context(), f, opt))
	second := testenv.Must(balance.Balanced(t.Context(), f, opt))
	if !reflect.DeepEqual(first, second) {
		t.Error("two runs differ")
	}
}

func TestOneWayRingHasNoTables(t *testing.T) {
	f := testenv.Must(fabric.PartialMesh(4, 1, func(a, b int) bool { return b == (a+1)%4 }))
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

func BenchmarkBalanced(b *testing.B) {
	for name, hosts := range map[string]int{
		"torus:6x6x6":   4,
		"random:256,8":  8,
		"random:200,12": 4,
		"random:200,24": 4,
		"fattree3:8,16": 16,
	} {
		b.Run(name, func(b *testing.B) {
			f := build(name, hosts)
			var tables *route.Forwarding
			for b.Loop() {
				tables = testenv.Must(balance.Balanced(b.Context(), f, balance.Options{Seed: 1}))
			}
			b.ReportMetric(float64(judge(tables).MaxLinkLoad), "max-load")
		})
	}
}
