package verify

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
)

func TestTheFastPathOfECMPAgreesWithThePlainOne(t *testing.T) {
	seen := map[Verdict]int{}
	for seed := range uint64(240) {
		rng := rand.New(rand.NewPCG(seed, 11))
		built, err := topology.Build([]string{"fattree:5,3", "fattree3:3,2", "fattree:70,2", "random:9,3", "mesh:2x2", "fullmesh:10"}[seed%6], topology.Options{Hosts: 1 + rng.IntN(2), Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		var damage fabric.Damage
		for range rng.IntN(5) {
			c := fabric.ChannelID(rng.IntN(len(built.Fabric.Channels())))
			damage = damage.With([]fabric.Damage{built.Fabric.Cable(c), built.Fabric.Cable(c), built.Fabric.Direction(c), {Routers: []fabric.RouterID{built.Fabric.Channels()[c].To}}}[rng.IntN(4)])
		}
		f, _ := built.Fabric.Damaged(damage)
		routing, err := catalog.Build(t.Context(), "ecmp", catalog.Request{Fabric: f})
		if err != nil || routing.Multipath() == nil {
			t.Fatal(err)
		}
		got, _ := Routing(t.Context(), routing, Options{VerdictOnly: true})
		want, _ := Routing(t.Context(), hashed{routing}, Options{})
		seen[got.Verdict]++
		if got.Verdict != want.Verdict || got.Paths != want.Paths || got.Undelivered != want.Undelivered || got.Dependencies != want.Dependencies ||
			want.LinkLoads != nil && math.Abs(got.MaxExpectedLoad-float64(want.MaxLinkLoad)) > 1e-6 {
			t.Fatalf("seed %d: %+v, want %+v", seed, got, want)
		}
	}
	if min(seen[DeadlockFree], seen[Deadlock], seen[Broken]) < 20 {
		t.Errorf("too few of some kind: %v", seen)
	}
}
