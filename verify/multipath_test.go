package verify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

func TestTheFastPathOfECMPAgreesWithThePlainOne(t *testing.T) {
	seen := map[Verdict]int{}
	for seed := range uint64(240) {
		rng := rand.New(rand.NewPCG(seed, 11))
		networks := []string{"fattree:5,3", "fattree3:3,2", "fattree:70,2", "random:9,3", "mesh:2x2", "fullmesh:10"}
		built, err := topology.Build(networks[seed%6], topology.Options{Hosts: 1 + rng.IntN(2), Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		var damage fabric.Damage
		for range rng.IntN(5) {
			c := fabric.ChannelID(rng.IntN(len(built.Fabric.Channels())))
			cable := built.Fabric.Cable(c)
			router := fabric.Damage{Routers: []fabric.RouterID{built.Fabric.Channels()[c].To}}
			damage = damage.With(oneOf(rng, cable, cable, built.Fabric.Direction(c), router))
		}
		f, _ := built.Fabric.Damaged(damage)
		routing, err := catalog.Build(t.Context(), "ecmp", catalog.Request{Fabric: f})
		if err != nil || routing.Multipath() == nil {
			t.Fatal(err)
		}
		got, _ := Routing(t.Context(), routing, Options{VerdictOnly: true})
		want, _ := Routing(t.Context(), hashed{routing}, Options{})
		seen[got.Verdict]++
		loadDiffers := want.LinkLoads != nil && math.Abs(got.MaxExpectedLoad-float64(want.MaxLinkLoad)) > 1e-6
		if !sameCounts(got, want) || loadDiffers {
			t.Fatalf("seed %d: %+v, want %+v", seed, got, want)
		}
	}
	if min(seen[DeadlockFree], seen[Deadlock], seen[Broken]) < 20 {
		t.Errorf("too few of some kind: %v", seen)
	}
}

// spraying is a route.Multipath with any channels as its entries.
// Unlike ECMP, it may drop packets on the way, or let them circle.
type spraying struct {
	fabric  *fabric.Fabric
	entries map[[2]fabric.RouterID][]fabric.ChannelID // by router and destination
}

func (r *spraying) Fabric() *fabric.Fabric { return r.fabric }

func (r *spraying) Lanes() int { return 1 }

func (r *spraying) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.fabric, src, dst)
}

func (r *spraying) Next(buf []route.Hop, at fabric.RouterID, _ route.Hop, h route.Header) []route.Hop {
	goal := r.fabric.Terminals()[h.Dest].Router
	if at == goal {
		return append(buf, route.AtTerminal(h.Dest))
	}
	for _, c := range r.entries[[2]fabric.RouterID{at, goal}] {
		buf = append(buf, route.Over(c, 0))
	}
	return buf
}

func (r *spraying) Is(other route.Routing) bool { return other == r }

func (r *spraying) Ways(ways []uint64, dsts []fabric.RouterID) {
	for key, channels := range r.entries {
		if i := slices.Index(dsts, key[1]); i >= 0 {
			for _, c := range channels {
				ways[c] |= 1 << i
			}
		}
	}
}

func randomSpraying(t *testing.T, rng *rand.Rand, routers int) *spraying {
	f := randomNetwork(t, rng, routers, 1+rng.IntN(2))
	r := &spraying{fabric: f, entries: map[[2]fabric.RouterID][]fabric.ChannelID{}}
	faulty := oneOf(rng, 0, 0, 2.0) / float64(routers*routers)
	astray := oneOf(rng, 0, 0, 2.0) / float64(routers*routers)
	for dst := range fabric.RouterID(routers) {
		distance := geometry.Distances(f)(dst)
		for id, c := range f.Channels() {
			nearer := distance[c.To] < distance[c.From]
			if nearer && rng.Float64() >= faulty || c.From != dst && rng.Float64() < astray {
				key := [2]fabric.RouterID{c.From, dst}
				r.entries[key] = append(r.entries[key], fabric.ChannelID(id))
			}
		}
	}
	return r
}

func TestTheFastPathOfAnyMultipathAgreesWithThePlainOne(t *testing.T) {
	seen := map[Verdict]int{}
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 25))
		routers := 3 + rng.IntN(4)
		if seed%40 == 0 {
			routers = 70 // more than one word of destinations
		}
		routing := randomSpraying(t, rng, routers)
		flow := oneOf(rng, "", route.Bubble)
		want := mustVerify(t, hashed{Routing: routing}, flow)
		seen[want.Verdict]++
		quick, err := Routing(t.Context(), routing, Options{VerdictOnly: true, FlowControl: flow})
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range []*Result{quick, mustVerify(t, routing, flow)} {
			if !sameCounts(got, want) {
				t.Fatalf("seed %d: %+v, want %+v", seed, got, want)
			}
		}
	}
	if min(seen[DeadlockFree], seen[Deadlock], seen[Broken]) < 20 {
		t.Errorf("too few of some kind: %v", seen)
	}
}
