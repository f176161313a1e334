package anneal

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/mesh"
)

// tied ranks every channel of spec alike, which breaks no forbidden detour.
func tied(spec mesh.Spec) []int32 {
	ranks := make([]int32, spec.Routers*spec.Routers)
	for channel, exists := range spec.Links() {
		if !exists {
			ranks[channel] = mesh.Absent
		}
	}
	return ranks
}

func TestMovesKeepTheCountsAndTheDemands(t *testing.T) {
	forbidden := []mesh.Detour{
		{Src: 0, Via: 1, Dst: 2},
		{Src: 1, Via: 2, Dst: 0},
		{Src: 2, Via: 0, Dst: 1},
		{Src: 3, Via: 0, Dst: 1},
		{Src: 4, Via: 5, Dst: 6},
	}
	for _, c := range []struct {
		spec          mesh.Spec
		style         style
		floor, passes int
	}{
		{mesh.Spec{Routers: 13}, fresh, 0, 100},
		{mesh.Spec{Routers: 13}, mirrored, 0, 100},
		{mesh.Spec{Routers: 14, FailedRouters: []int{3}}, mirrored, 0, 100},
		{mesh.Spec{Routers: 11}, refine, 60, 100},
		{mesh.Spec{Routers: 10, FailedCables: []mesh.Cable{{A: 7, B: 8}}, Forbid: forbidden}, reheat, 30, 100},
		{mesh.Spec{Routers: SharedFrom}, fresh, 0, 1},
	} {
		n, p := c.spec.Routers, NewProblem(c.spec, c.floor, math.MaxInt32)
		start := p.Best(tied(c.spec))
		chain := p.newChain(start.Ranks, c.style, rand.New(rand.NewPCG(1, 1)))
		best := chain.run(t.Context(), c.passes, func(Score) {})
		if !slices.Equal(chain.detours, CountDetours(n, chain.ranks)) {
			t.Errorf("N=%d: the chain's counts have drifted from its ranks", n)
		}
		if recounted := p.Best(best.Ranks); recounted.Score != best.Score || !best.betterThan(start.Score) {
			t.Errorf("N=%d: from %+v to %+v, recounted as %+v", n, start.Score, best.Score, recounted.Score)
		}
		for _, d := range c.spec.Forbid {
			if chain.ranks[d.Src*n+d.Via] < chain.ranks[d.Via*n+d.Dst] {
				t.Errorf("the forbidden detour %v is legal", d)
			}
		}
	}
}

func TestASharedPassMovesEveryChannelAlikeOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	spec := mesh.Spec{Routers: SharedFrom + 1}
	var results [][]int32
	for _, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		c := NewProblem(spec, 0, math.MaxInt32).newChain(tied(spec), fresh, rand.New(rand.NewPCG(1, 1)))
		before := slices.Clone(c.ranks)
		c.run(t.Context(), 1, func(Score) {})
		stayed := 0
		for channel, rank := range c.ranks {
			if rank != mesh.Absent && rank == before[channel] {
				stayed++
			}
		}
		if stayed >= spec.Routers { // a few find no room, but no round may be left out
			t.Errorf("%d channels kept their rank", stayed)
		}
		results = append(results, c.ranks)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the ranks depend on the number of cores")
	}
}

func TestNoiseGivesBoltzmannWeights(t *testing.T) {
	// Of two states one temperature apart, the lower wins e times as often.
	draws, lower := gumbel(), 0
	for i, draw := range draws {
		if draw+1<<noiseBits > draws[(i+1)%noiseDraws] {
			lower++
		}
	}
	got := float64(lower) / noiseDraws
	want := math.E / (math.E + 1)
	if math.Abs(got-want) > 0.015 {
		t.Errorf("the lower state won %.3f of the draws, want %.3f", got, want)
	}
}
