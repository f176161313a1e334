package stress_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/boomgate/boomgate/internal/analysis/stress"
	"github.com/boomgate/boomgate/internal/testenv/meshtest"
	"github.com/boomgate/boomgate/sim"
)

func TestStressPassesSafeTablesAndFailsUnsafeOnes(t *testing.T) {
	for _, routers := range []int{3, 4, 8, 70} {
		for _, safe := range []bool{true, false} {
			table := meshtest.Allowing(t, routers, func(src, via, dst int) bool { return !safe || via > min(src, dst) })
			s, err := stress.Run(t.Context(), table, 1)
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
