package balance_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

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
		old := testenv.Must(balance.UpDown(t.Context(), f, 0, balance.Options{Internal: seed%4 == 0}))
		if seed%3 == 0 {
			lanes := make(route.AddressLanes, f.Addresses())
			for a := range lanes {
				lanes[a] = fabric.Lane(a % 2)
			}
			old.LaneMap = lanes
		}
		if _, changes, err := balance.Repair(t.Context(), old, f, balance.RepairOptions{}); err != nil || changes != nil {
			t.Fatalf("seed %d: sound tables got the changes %v, %v", seed, changes, err)
		}
		for range random.IntN(1 << (seed % 9)) {
			r := random.IntN(len(f.Routers()))
			to := f.Terminals()[random.IntN(len(f.Terminals()))]
			old.SetPort(fabric.RouterID(r), to.Address, fabric.Port(random.IntN(int(f.Routers()[r].Ports)+2)))
		}
		if failed, err := topology.RandomCables(f, random.IntN(3), seed); err == nil {
			f = testenv.Must(f.Damaged(f.Cable(failed...)))
		}
		repaired, changes, err := balance.Repair(t.Context(), old, f, balance.RepairOptions{})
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
	old := testenv.Must(balance.Balanced(t.Context(), f, balance.Options{}))
	var forced, changed int
	for seed := range uint64(12) {
		damaged := testenv.Must(f.Damaged(f.Cable(testenv.Must(topology.RandomCables(f, 1, seed))...)))
		repaired, changes, err := balance.Repair(t.Context(), old, damaged, balance.RepairOptions{})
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

// Here the old entries pull the ranks so far that one branch of the spanning tree
// can no longer reach itself, unless the U-turns at the root are kept forward.
func TestRepairAlwaysSucceedsOnTwoWayCables(t *testing.T) {
	f := build("random:300,6", 1)
	old := testenv.Must(balance.UpDown(t.Context(), f, -1, balance.Options{}))
	damaged := testenv.Must(f.Damaged(testenv.Must(topology.FindDamage(f, "9@2"))))
	repaired, _, err := balance.Repair(t.Context(), old, damaged, balance.RepairOptions{})
	if err != nil || !judge(repaired).Holds() {
		t.Errorf("not repaired: %v", err)
	}
}

// plain hides that a routing is tables, so that the verifier takes no fast path.
type plain struct{ route.Routing }

func TestLanesOfEntriesAreVerifiedAndRepaired(t *testing.T) {
	deadlocks := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		f := build("torus:5x4", 1+int(seed%2))
		tables := testenv.Must(balance.UpDown(t.Context(), f, -1, balance.Options{}))
		for range seed {
			tables.SetLane(fabric.RouterID(random.IntN(20)), fabric.Address(1+random.IntN(f.Addresses()-1)), 1)
		}
		if seed%3 == 0 {
			tables = routedByShortest(f, tables)
		}
		fast := judge(tables)
		slow := testenv.Must(verify.Routing(t.Context(), plain{tables}, verify.Options{}))
		if fast.Verdict != slow.Verdict || fast.Dependencies != slow.Dependencies || fast.Lanes != slow.Lanes {
			t.Fatalf("seed %d: %s with %d dependencies, and without the fast path %s with %d",
				seed, fast.Verdict, fast.Dependencies, slow.Verdict, slow.Dependencies)
		} else if fast.Verdict == verify.Deadlock {
			deadlocks++
		}
		rest := testenv.Must(f.Damaged(f.Cable(fabric.ChannelID(random.IntN(len(f.Channels()))))))
		repaired, _, err := balance.Repair(t.Context(), tables, rest, balance.RepairOptions{})
		if err != nil || !judge(repaired).Holds() {
			t.Fatalf("seed %d is not repaired: %v", seed, err)
		}
	}
	if deadlocks == 0 {
		t.Error("no case deadlocks")
	}
}

func BenchmarkRepair(b *testing.B) {
	names := []string{"torus:8x8", "torus:14x14", "torus:26x26", "ring:100", "ring:1000", "random:64,6", "random:640,6"}
	for _, name := range names {
		f := build(name, 1)
		looping := routedByShortest(f, testenv.Must(balance.UpDown(b.Context(), f, -1, balance.Options{})))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, changes, _ := balance.Repair(b.Context(), looping, f, balance.RepairOptions{})
				b.ReportMetric(float64(len(changes)), "changes")
			}
		})
	}
}
