package balance_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// randomBroadcast has one group, along a random spanning tree that is seldom one of shortest paths.
func randomBroadcast(f *fabric.Fabric, random *rand.Rand) *route.Forwarding {
	const address = 0xc000
	ports := make([][]fabric.Port, len(f.Routers()))
	joined := map[fabric.RouterID]bool{0: true}
	for len(joined) < len(f.Routers()) {
		if c := f.Channels()[random.IntN(len(f.Channels()))]; joined[c.From] && !joined[c.To] {
			joined[c.To] = true
			ports[c.From] = append(ports[c.From], c.FromPort)
			ports[c.To] = append(ports[c.To], c.ToPort)
		}
	}
	for _, host := range f.Hosts() {
		ports[host.Router] = append(ports[host.Router], host.Port)
	}
	trees := route.NewForwarding(f)
	for r := range ports {
		trees.SetGroup(fabric.RouterID(r), address, ports[r])
	}
	return trees
}

func isProvedWith(t *testing.T, tables, trees *route.Forwarding) bool {
	result := testenv.Must(
		verify.Routing(t.Context(), tables.WithGroupsOf(trees), verify.Options{FlowControl: route.CutThrough}),
	)
	return result.Holds()
}

func repairedFor(t *testing.T, tables, trees *route.Forwarding) *route.Forwarding {
	opt := balance.RepairOptions{Trees: []*route.Forwarding{trees}}
	repaired, _, err := balance.Repair(t.Context(), tables, tables.Fabric(), opt)
	if err != nil {
		t.Fatal(err)
	}
	return repaired
}

func TestARepairKeepsClearOfMulticastTrees(t *testing.T) {
	looped := 0
	for _, network := range []string{"mesh:4x4", "torus:4x5", "fattree:5,3", "random:16,3", "ring:7"} {
		f := build(network, 1)
		tables := testenv.Must(balance.UpDown(t.Context(), f, -1, balance.Options{}))
		for seed := range uint64(20) {
			trees := randomBroadcast(f, rand.New(rand.NewPCG(seed, 0)))
			if !isProvedWith(t, tables, trees) {
				looped++
			}
			if !isProvedWith(t, repairedFor(t, tables, trees), trees) {
				t.Errorf("%s, seed %d: the repaired tables loop with the tree", network, seed)
			}
		}
	}
	if looped < 50 {
		t.Errorf("only %d of the tables needed a repair", looped)
	}
}

func TestARepairJoinsATreeThatAFailureHasSplit(t *testing.T) {
	f := build("torus:4x4", 1)
	tables := testenv.Must(balance.UpDown(t.Context(), f, -1, balance.Options{}))
	for seed := range uint64(4) {
		trees := randomBroadcast(f, rand.New(rand.NewPCG(seed, 0)))
		for c := range fabric.ChannelID(len(f.Channels())) {
			left := testenv.Must(f.Damaged(f.Cable(c)))
			if !isProvedWith(t, repairedFor(t, tables.On(left), trees), trees) {
				t.Errorf("seed %d: without channel %d the repaired tables loop with the tree", seed, c)
			}
		}
	}
}

func TestStagesKeepClearOfMulticastTrees(t *testing.T) {
	f := build("torus:4x4", 1)
	for seed := range uint64(10) {
		trees := randomBroadcast(f, rand.New(rand.NewPCG(seed, 0)))
		rootedAt := func(root fabric.RouterID) *route.Forwarding {
			return repairedFor(t, testenv.Must(balance.UpDown(t.Context(), f, root, balance.Options{})),
				trees).WithGroupsOf(trees)
		}
		before := rootedAt(0)
		opt := balance.StageOptions{Roundabout: true, MostWork: math.MaxInt64, Trees: []*route.Forwarding{before}}
		for i, after := range testenv.Must(balance.Stages(t.Context(), before, rootedAt(10), opt)) {
			mixed := testenv.Must(verify.Mix(t.Context(), before, after))
			if mixed.Verdict != verify.DeadlockFree {
				t.Fatalf("seed %d, stage %d: %s", seed, i+1, mixed.Reason)
			}
			before = after
		}
	}
}
