package classic_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/classic"
	"github.com/boomgate/boomgate/route"
)

// lightestByRelaxing is the weight of the lightest path from each router to dst.
func lightestByRelaxing(f *fabric.Fabric, dst fabric.RouterID) []uint64 {
	const far = 1 << 60
	weights := slices.Repeat([]uint64{far}, len(f.Routers()))
	weights[dst] = 0
	for range f.Routers() {
		for _, c := range f.Channels() {
			weights[c.From] = min(weights[c.From], weights[c.To]+uint64(c.Weight))
		}
	}
	return weights
}

// wantedHops start the lightest paths from a router. The second result is the first of those that weigh least.
func wantedHops(f *fabric.Fabric, at fabric.RouterID, weights []uint64) (hops, lightest []route.Hop) {
	least := uint32(fabric.MaxWeight)
	for id, c := range f.Channels() {
		if c.From == at && weights[c.To]+uint64(c.Weight) == weights[at] {
			hops = append(hops, route.Over(fabric.ChannelID(id), 0))
			least = min(least, c.Weight)
		}
	}
	i := slices.IndexFunc(hops, func(hop route.Hop) bool { return f.Channels()[hop.Channel].Weight == least })
	return hops, hops[i : i+1]
}

func TestWeightedRoutesAreTheLightest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	torus := network(t, "torus:4x4")
	for round := range 20 {
		unit := []uint32{1, fabric.MaxWeight / 3}[round%2]
		channels := slices.Clone(torus.Channels())
		for i := range channels {
			channels[i].Weight = unit * (1 + random.Uint32N(3))
		}
		f, err := fabric.New(slices.Clone(torus.Routers()), channels, slices.Clone(torus.Terminals()))
		if err != nil {
			t.Fatal(err)
		}
		if round%4 < 2 {
			f = f.WithTechnology(fabric.Ethernet)
		}
		all, err := classic.ECMP(t.Context(), f)
		if err != nil {
			t.Fatal(err)
		}
		one, err := classic.Shortest(t.Context(), f, false)
		if err != nil {
			t.Fatal(err)
		}

		for dst, host := range f.Hosts() {
			h := route.Header{Dest: fabric.TerminalID(dst)}
			weights := lightestByRelaxing(f, host.Router)
			ways := make([]uint64, len(channels))
			all.(route.Multipath).Ways(ways, []fabric.RouterID{host.Router})
			for at := range fabric.RouterID(len(f.Routers())) {
				if at == host.Router {
					continue
				}
				want, first := wantedHops(f, at, weights)
				from := route.AtTerminal(f.Attached(at)[0])
				if got := all.Next(nil, at, from, h); !slices.Equal(got, want) {
					t.Fatalf("round %d: ecmp leaves %d for %d by %v, not %v", round, at, dst, got, want)
				}
				if got := one.Next(nil, at, from, h); !slices.Equal(got, first) {
					t.Fatalf("round %d: shortest leaves %d for %d by %v, not %v", round, at, dst, got, first)
				}
				for _, hop := range want {
					ways[hop.Channel] ^= 1
				}
			}
			if slices.Max(ways) != 0 {
				t.Fatalf("round %d: Ways differs from Next for %d", round, dst)
			}
		}
	}
}
