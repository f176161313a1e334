package boomgate_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/routing/tera"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

func ExampleSimulate() {
	ctx := context.Background()
	c := sim.Defaults()
	c.Routers, c.Terminals, c.Buffer = 8, 8, 128
	c.Traffic, c.Load, c.OFC = sim.NextRouter, 1, sim.Dynamic
	c, err := boomgate.WithRouting(ctx, c, "brinr")
	if err != nil {
		log.Fatal(err)
	}
	s, err := boomgate.Simulate(ctx, c)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the worst source gets %.1f, deadlocked %v\n", s.AcceptedMin, s.Deadlocked)
	// Output: the worst source gets 0.5, deadlocked false
}

// tableAllowing is a whole mesh with the detours for which legal holds.
func tableAllowing(t *testing.T, routers int, legal func(src, via, dst int) bool) *route.Table {
	table, err := route.FromDetours(routers, nil, func(a, b int) bool { return true }, func(buf []int, src, dst int) []int {
		for via := range routers {
			if via != src && via != dst && legal(src, via, dst) {
				buf = append(buf, via)
			}
		}
		return buf
	})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestStressPassesSafeTablesAndFailsUnsafeOnes(t *testing.T) {
	for _, routers := range []int{3, 4, 8, 70} {
		for _, safe := range []bool{true, false} {
			table := tableAllowing(t, routers, func(src, via, dst int) bool { return !safe || via > min(src, dst) })
			s, err := boomgate.Stress(t.Context(), table, 1)
			if err != nil {
				t.Fatal(err)
			}
			if s.Deadlocked == safe || !s.UnsafeDeadlocked || safe != (s.IllegalShare > 0) || (s.Groups > 1) != (routers == 70) {
				t.Errorf("%d routers, safe %v: %+v", routers, safe, s)
			}
			if !safe && !slices.ContainsFunc(s.Deadlock.Packets, func(w sim.Waiter) bool {
				from, _ := strconv.Atoi(w.From)
				return from >= s.Routers || s.Groups == 1
			}) {
				t.Errorf("the routers of %+v are numbered within their group", s.Deadlock)
			}
		}
	}
}

func TestProvokeReachesTheCycleOfEveryRefutedTable(t *testing.T) {
	refuted := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		table := tableAllowing(t, 3+r.IntN(8), func(int, int, int) bool { return r.IntN(4) == 0 })
		c := sim.Defaults()
		c.Terminals, c.Packet, c.Cycles = 1+r.IntN(4), 1+r.IntN(4), 500
		p, err := boomgate.Provoke(t.Context(), boomgate.DesignOf(table), c)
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
			if !slices.ContainsFunc(p.Deadlock.Packets, func(w sim.Waiter) bool { return w.From == step.FromName && w.To == step.ToName }) {
				t.Errorf("seed %d: channel %s→%s of the cycle is not in %+v", seed, step.FromName, step.ToName, p.Deadlock)
			}
		}
	}
	if refuted < 20 {
		t.Errorf("only %d tables were refuted", refuted)
	}
}

func TestProvokeReachesTheKnotOfAnAdaptiveRouting(t *testing.T) {
	routing, err := tera.WithoutEscape(9, 2)
	if err != nil {
		t.Fatal(err)
	}
	p, err := boomgate.Provoke(t.Context(), boomgate.DesignOf(routing), sim.Defaults())
	if err != nil || !p.Deadlocked {
		t.Errorf("%+v, %v", p, err)
	}
}
