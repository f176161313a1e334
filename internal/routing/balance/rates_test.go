package balance

import (
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

var (
	ndr4 = fabric.Rate{Width: 4, Speed: fabric.NDR}
	hdr4 = fabric.Rate{Width: 4, Speed: fabric.HDR}
	fdr4 = fabric.Rate{Width: 4, Speed: fabric.FDR}
	sdr1 = fabric.Rate{Width: 1, Speed: fabric.SDR}
)

// rated is a built-in network whose cables have rates. A cable is known by the lower of its channels.
func rated(t *testing.T, name string, rateOf func(fabric.ChannelID) fabric.Rate) *fabric.Fabric {
	built, err := topology.Build(name, topology.Options{Hosts: 3, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	f := built.Fabric
	rates := make([][]fabric.Rate, len(f.Routers()))
	for r, router := range f.Routers() {
		rates[r] = make([]fabric.Rate, router.Ports+1)
	}
	for id, c := range f.Channels() {
		if fabric.ChannelID(id) < f.Reverse(fabric.ChannelID(id)) {
			rates[c.From][c.FromPort] = rateOf(fabric.ChannelID(id))
			rates[c.To][c.ToPort] = rates[c.From][c.FromPort]
		}
	}
	return f.WithRates(rates)
}

func firstAt(rate fabric.Rate) func(fabric.ChannelID) fabric.Rate {
	return func(c fabric.ChannelID) fabric.Rate {
		if c == 0 {
			return rate
		}
		return ndr4
	}
}

func balancedByRate(t *testing.T, f *fabric.Fabric) (*route.Forwarding, Assessment, *verify.Result) {
	tables, err := Balanced(t.Context(), f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	loads, err := Assess(t.Context(), tables, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := verify.Routing(t.Context(), tables, verify.Options{Certificate: true})
	if err != nil || !result.Holds() || result.MaxLinkLoad != loads.Load || loads.LoadFloor > loads.Load {
		t.Fatalf("got %+v and %+v: %v", loads, result, err)
	}
	return tables, loads, result
}

func TestASlowCableGetsNoMoreThanItsShare(t *testing.T) {
	for _, rate := range []fabric.Rate{sdr1, fdr4, hdr4} {
		_, loads, result := balancedByRate(t, rated(t, "fattree:8,4", firstAt(rate)))
		share := loads.Load * int64(rate.Gbps()) / int64(ndr4.Gbps())
		if result.ChannelPaths[0] > share || loads.Load > loads.LoadFloor*11/10 {
			t.Errorf("%v: it has %d paths, under a load of %d and a floor of %d",
				rate, result.ChannelPaths[0], loads.Load, loads.LoadFloor)
		}
	}
}

func TestTheCheckerConfirmsFloorsByRateAndNoHigherOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anyRate := func(fabric.ChannelID) fabric.Rate {
		return []fabric.Rate{ndr4, ndr4, ndr4, hdr4, fdr4, sdr1, {}}[random.IntN(7)]
	}
	for round := range 24 {
		f := rated(t, []string{"fattree:4,3", "torus:3x3", "mesh:2x4"}[round%3], anyRate)
		tables, loads, result := balancedByRate(t, f)
		capacities := f.Capacities()
		for more := range int64(2) {
			result.Certificate.Floor = &check.Floor{
				Load:      loads.LoadFloor + more,
				Weights:   loads.Weights,
				Rates:     capacities.Of,
				UsualRate: capacities.Unit,
			}
			if err := check.Routing(t.Context(), result.Certificate, tables); (err == nil) != (more == 0) {
				t.Errorf("round %d, with %d more than the floor: %v", round, more, err)
			}
		}
	}
}

func TestAFloorMayIgnoreRatesButNotUnderstateThem(t *testing.T) {
	f := rated(t, "fattree:4,3", firstAt(hdr4))
	tables, _, result := balancedByRate(t, f)
	_, plain, _ := balancedByRate(t, f.WithRates(nil))
	result.Certificate.Floor = &check.Floor{Load: plain.LoadFloor, Weights: plain.Weights}
	if err := check.Routing(t.Context(), result.Certificate, tables); err != nil {
		t.Errorf("a floor in plain paths: %v", err)
	}

	understated := f.Capacities().Of
	understated[1] = 2
	for name, floor := range map[string]*check.Floor{
		"a slower cable":       {Load: 1, Rates: understated, UsualRate: 400},
		"a made-up usual rate": {Load: 1, Rates: f.Capacities().Of, UsualRate: 4000},
		"no usual rate":        {Load: 1, Rates: f.Capacities().Of},
		"no rates":             {Load: 1, UsualRate: 400},
	} {
		result.Certificate.Floor = floor
		if check.Routing(t.Context(), result.Certificate, tables) == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}
