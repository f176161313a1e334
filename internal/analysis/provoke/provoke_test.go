package provoke_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/analysis/provoke"
	"github.com/boomgate/boomgate/internal/routing/tera/teratest"
	"github.com/boomgate/boomgate/internal/testenv/meshtest"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

func TestProvokeReachesTheCycleOfEveryRefutedTable(t *testing.T) {
	refuted := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		table := meshtest.Allowing(t, 3+r.IntN(8), func(int, int, int) bool { return r.IntN(4) == 0 })
		c := sim.Defaults()
		c.Terminals = 1 + r.IntN(4)
		c.Packet = 1 + r.IntN(4)
		c.Cycles = 500
		p, err := provoke.Run(t.Context(), table, c)
		if err != nil {
			t.Fatal(err)
		}
		if p.Deadlocked != (p.Verdict == verify.Deadlock) {
			t.Fatalf("seed %d: the verdict is %s, but after %d runs deadlocked is %v", seed, p.Verdict, p.Runs, p.Deadlocked)
		}
		if !p.Deadlocked {
			continue
		}
		refuted++
		for _, step := range p.Cycle {
			waitsThere := func(w sim.Waiter) bool { return w.From == step.FromName && w.To == step.ToName }
			if !slices.ContainsFunc(p.Deadlock.Packets, waitsThere) {
				t.Errorf("seed %d: channel %s→%s of the cycle is not in %+v", seed, step.FromName, step.ToName, p.Deadlock)
			}
		}
	}
	if refuted < 20 {
		t.Errorf("only %d tables were refuted", refuted)
	}
}

func TestProvokeReachesTheKnotOfAnAdaptiveRouting(t *testing.T) {
	routing, err := teratest.WithoutEscape(9, 2)
	if err != nil {
		t.Fatal(err)
	}
	p, err := provoke.Run(t.Context(), routing, sim.Defaults())
	if err != nil || !p.Deadlocked {
		t.Errorf("%+v, %v", p, err)
	}
}
