package balance_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func TestFiguresOfARing(t *testing.T) {
	// Up*/down* makes two of the ring's 20 paths go the long way: 32 hops for 30.
	got := figuresOf(testenv.Must(balance.UpDown(t.Context(), build("ring:5", 1), 0, balance.Options{})))
	if want := (balance.Figures{LoadFloor: 3, Stretch: 32.0 / 30, MaxStretch: 1.5, MaxHops: 3}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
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

// checkFloorIsRejected demands that no weights show a load that is too high.
func checkFloorIsRejected(t *testing.T, c *check.Certificate, tables *route.Forwarding, load int64, random *rand.Rand) {
	t.Helper()
	for try := range 20 {
		floor := &check.Floor{Load: load}
		for i := 0; try > 0 && i < len(tables.Fabric().Channels()); i++ {
			floor.Weights = append(floor.Weights, random.Int64N(3))
		}
		c.Floor = floor
		if !errors.Is(check.Routing(t.Context(), c, tables), check.ErrRejected) {
			t.Fatalf("%+v is accepted", floor)
		}
	}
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
		if cycle := testenv.Must(balance.ForcedCycle(t.Context(), f, false)); cycle != nil {
			forced++
			if possible {
				t.Errorf("seed %d: the cycle %v is not forced", seed, cycle)
			}
		}
		tables := testenv.Must(balance.Balanced(t.Context(), f, balance.Options{Lanes: 2}))
		a := testenv.Must(balance.Assess(t.Context(), tables, nil))
		proof := testenv.Must(verify.Routing(t.Context(), tables, verify.Options{Certificate: true}))
		if !proof.Holds() || a.Load != proof.MaxLinkLoad || a.LoadFloor > least {
			t.Fatalf("seed %d: %s with load %d or %d; the floor is %d, and the least %d",
				seed, proof.Verdict, a.Load, proof.MaxLinkLoad, a.LoadFloor, least)
		} else if a.LoadFloor == least {
			tight++
		}
		proof.Certificate.Floor = &check.Floor{Load: a.LoadFloor, Weights: a.Weights}
		if err := check.Routing(t.Context(), proof.Certificate, tables); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		checkFloorIsRejected(t, proof.Certificate, tables, least+1, random)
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
		tables := testenv.Must(balance.Balanced(t.Context(), f, balance.Options{Demand: demand, Internal: seed%3 == 0}))
		a := testenv.Must(balance.Assess(t.Context(), tables, demand))
		c := testenv.Must(verify.Routing(t.Context(), tables, verify.Options{Certificate: true})).Certificate
		c.Floor = &check.Floor{Load: a.LoadFloor, Weights: a.Weights}
		if demand != nil {
			c.Floor.Traffic = demand.ByRouter(f)
		}
		if err := check.Routing(t.Context(), c, tables); err != nil || a.LoadFloor > a.Load {
			t.Errorf("seed %d: load %d, floor %d: %v", seed, a.Load, a.LoadFloor, err)
		}
	}
}

// tagged gives every packet one of several tags, which change nothing.
type tagged struct{ *route.Forwarding }

func (r tagged) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: dst}, route.Header{Dest: dst, Tag: 1})
}

func TestTagsDoNotRaiseAFloor(t *testing.T) {
	r := tagged{testenv.Must(balance.Balanced(t.Context(), build("mesh:3x3", 1), balance.Options{}))}
	c := testenv.Must(verify.Routing(t.Context(), r, verify.Options{Certificate: true})).Certificate
	c.Floor = &check.Floor{
		Load:    judge(r.Forwarding).MaxLinkLoad + 1,
		Weights: slices.Repeat([]int64{1}, len(r.Fabric().Channels())),
	}
	if err := check.Routing(t.Context(), c, r); !errors.Is(err, check.ErrRejected) {
		t.Errorf("a floor above the load of real tables: %v", err)
	}
}

func TestPartsAreJoinedBothWays(t *testing.T) {
	// Routers 2, 3 and 4 form a ring, from which 0 and 1 can be reached but not left.
	links := [][2]int{{0, 1}, {1, 0}, {2, 3}, {3, 4}, {4, 2}, {4, 0}}
	parts := testenv.Must(balance.Parts(t.Context(), oneWay(6, links, func() uint8 { return 1 })))
	want := [][]fabric.RouterID{{2, 3, 4}, {0, 1}, {5}}
	if !slices.EqualFunc(parts, want, slices.Equal) {
		t.Errorf("the parts are %v, want %v", parts, want)
	}
}
