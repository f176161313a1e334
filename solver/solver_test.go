package solver_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/solver"
)

func pairs(routers, least int) solver.Question {
	return solver.Question{Spec: mesh.Spec{Routers: routers}, MinPair: least}
}

func detours(routers ...int) (list []mesh.Detour) {
	for d := range slices.Chunk(routers, 3) {
		list = append(list, mesh.Detour{Src: d[0], Via: d[1], Dst: d[2]})
	}
	return list
}

func expect(t *testing.T, q solver.Question, o solver.Options, want solver.Answer) *solver.Result {
	t.Helper()
	r, err := solver.Solve(t.Context(), q, o)
	if err != nil || r.Answer != want {
		t.Fatalf("%v: %+v, %v; want %s", q, r, err, want)
	}
	return r
}

func eachSolver(t *testing.T, test func(*testing.T, solver.Options)) {
	for _, name := range []solver.Name{enum.Embedded, enum.Z3, enum.CVC5, enum.CaDiCaL} {
		t.Run(string(name), func(t *testing.T) {
			if name != enum.Embedded {
				testenv.Program(t, string(name))
			}
			test(t, solver.Options{Solver: name})
		})
	}
}

func TestThePairBound(t *testing.T) {
	eachSolver(t, func(t *testing.T, o solver.Options) {
		for _, routers := range []int{2, 3, 4, 6, 7, 9} {
			r := expect(t, pairs(routers, mesh.Bound(routers)), o, solver.Found)
			got := numbering.Count(r.Numbering).MinPerPair()
			if got != mesh.Bound(routers) || r.Solver != o.Solver || r.Method != enum.BySolver {
				t.Errorf("%d routers: weakest pair %d from %+v", routers, got, r)
			}
		}
		for _, routers := range []int{5, 8, 49, 2048} {
			if r := expect(t, pairs(routers, mesh.Bound(routers)), o, solver.Impossible); r.Method != enum.ByCounting {
				t.Errorf("%d routers: decided by %s", routers, r.Method)
			}
		}
		o.NoLemma, o.Proof = true, true
		if r := expect(t, pairs(5, 2), o, solver.Impossible); r.Method != enum.BySolver || r.Refutation == nil {
			t.Errorf("without the lemma: %+v", r)
		}
	})
}

func TestDemandsAreMet(t *testing.T) {
	q := pairs(7, 1)
	q.MinNode = 2
	q.FailedCables = []mesh.Cable{{A: 0, B: 4}}
	q.FailedRouters = []int{6}
	// A forbidden triangle can be had only with equal ranks.
	q.Forbid = detours(0, 1, 2, 1, 2, 0, 2, 0, 1)
	q.Allow = detours(0, 5, 4, 3, 2, 1)
	eachSolver(t, func(t *testing.T, o solver.Options) {
		n := expect(t, q, o, solver.Found).Numbering
		counts := numbering.Count(n)
		allowed := n.Legal(0, 5, 4) && n.Legal(3, 2, 1)
		tied := n.Rank(0, 1) == n.Rank(1, 2) && n.Rank(1, 2) == n.Rank(2, 0)
		failed := n.Rank(0, 4) == mesh.Absent && n.Rank(6, 1) == mesh.Absent
		guaranteed := counts.MinPerPair() >= 1 && counts.MinPerNode() >= 2
		if !allowed || !tied || !failed || !guaranteed {
			t.Errorf("ranks %v", n.Ranks())
		}
	})
}

func TestConflictsAreNamed(t *testing.T) {
	noise := detours(5, 4, 3, 4, 5, 1)
	cases := map[string]solver.Question{
		"[allow 0-1-2 allow 1-2-0 allow 2-0-1]": {
			Spec:    mesh.Spec{Routers: 200, Allow: slices.Concat(detours(0, 1, 2), noise, detours(1, 2, 0, 2, 0, 1))},
			MinNode: 130,
		},
		"[allow 0-1-2 forbid 0-1-2]": {Spec: mesh.Spec{
			Routers: 6,
			Allow:   detours(0, 1, 2),
			Forbid:  slices.Concat(noise, detours(0, 1, 2)),
		}, MinPair: 2},
		"[allow 0-1-2]": {Spec: mesh.Spec{
			Routers:       6,
			Allow:         slices.Concat(noise, detours(0, 1, 2)),
			FailedRouters: []int{2},
		}},
		"[forbid 0-2-1 forbid 0-3-1 fail 0-1]": {Spec: mesh.Spec{
			Routers:      4,
			Forbid:       detours(0, 2, 1, 2, 3, 0, 0, 3, 1),
			FailedCables: []mesh.Cable{{A: 1, B: 0}},
		}},
		"[forbid 0-2-1 forbid 0-3-1 forbid 0-4-1 pair 2]": {
			Spec: mesh.Spec{Routers: 6, Forbid: detours(0, 2, 1, 0, 3, 1, 0, 4, 1), Allow: noise}, MinPair: 2},
	}
	eachSolver(t, func(t *testing.T, o solver.Options) {
		for want, q := range cases {
			if got := fmt.Sprint(expect(t, q, o, solver.Impossible).Conflict); got != want {
				t.Errorf("conflict %s, want %s", got, want)
			}
		}
	})
}

func TestEachNamedDemandIsNeeded(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10 {
		q := pairs(6, 0)
		for range 60 {
			q.Allow = append(q.Allow, detours(r.Perm(6)[:3]...)...)
		}
		conflict := expect(t, q, solver.Options{Solver: enum.Embedded}, solver.Impossible).Conflict
		for left := -1; left < len(conflict); left++ {
			q.Allow = nil
			for i, d := range conflict {
				if i != left {
					q.Allow = append(q.Allow, d.Detour)
				}
			}
			want := solver.Found
			if left < 0 {
				want = solver.Impossible
			}
			expect(t, q, solver.Options{Solver: enum.Embedded}, want)
		}
	}
}

func TestBest(t *testing.T) {
	o := solver.Options{Solver: enum.Embedded, Proof: true}
	holding := pairs(5, 0)
	holding.MinNode = 2
	forbidding := pairs(6, 0)
	forbidding.Forbid = detours(0, 2, 1, 0, 3, 1, 0, 4, 1)
	for _, c := range []struct {
		q    solver.Question
		goal mesh.Goal
		want int
	}{{pairs(2, 0), mesh.Pair, 0}, {pairs(7, 0), mesh.Pair, 3}, {pairs(8, 0), mesh.Pair, 3}, {pairs(5, 0), mesh.Node, 2},
		{holding, mesh.Pair, 1}, {forbidding, mesh.Pair, 1}} {
		best, err := solver.Best(t.Context(), c.q, c.goal, o)
		if err != nil {
			t.Fatal(err)
		}
		proved := best.Answer == solver.Found && best.Refutation != nil
		if !proved || best.Lower != c.want || best.Upper != c.want {
			t.Fatalf("%v: %+v; want %d", c.q, best, c.want)
		}
		if mean := numbering.Count(best.Numbering).MinPerNode(); mean < float64(c.q.MinNode) {
			t.Errorf("%v: the node guarantee fell to %v", c.q, mean)
		}
	}
}

func TestBestReportsAnIntervalPastTheSizeLimit(t *testing.T) {
	start, err := numbering.Build(t.Context(), enum.SRINR, 128, 0)
	if err != nil {
		t.Fatal(err)
	}
	best, err := solver.Best(t.Context(), pairs(128, 0), mesh.Pair, solver.Options{Solver: enum.Embedded, Start: start})
	if err != nil {
		t.Fatal(err)
	}
	gaveUp := best.Answer == solver.Unknown && strings.Contains(best.Reason, "too large")
	bounded := best.Lower == 62 && best.Upper == encoding.Ceiling(128, mesh.Pair)
	if !gaveUp || !bounded || best.Numbering != start {
		t.Errorf("%+v", best)
	}
}

func TestTheTimeRunsOut(t *testing.T) {
	eachSolver(t, func(t *testing.T, o solver.Options) {
		ctx, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
		defer cancel()
		r, err := solver.Solve(ctx, pairs(13, 7), o)
		if err != nil || r.Answer != solver.Unknown || r.Reason != "the time ran out" {
			t.Errorf("%+v, %v", r, err)
		}
	})
}

func TestSolvesMayRunTogether(t *testing.T) {
	var group errgroup.Group
	results := make([]*solver.Result, 4)
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = solver.Solve(t.Context(), pairs(7, 3), solver.Options{Solver: enum.Embedded})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if !slices.Equal(r.Numbering.Ranks(), results[0].Numbering.Ranks()) {
			t.Error("the same question gave two numberings")
		}
	}
}

func TestBadQuestions(t *testing.T) {
	small, _ := numbering.Build(t.Context(), enum.RINR, 4, 0)
	damaged := pairs(4, 0)
	damaged.FailedCables = []mesh.Cable{{A: 0, B: 1}}
	for want, c := range map[string]struct {
		q solver.Question
		o solver.Options
	}{
		"2 to 2048 routers":       {q: pairs(1, 0)},
		"not -1":                  {q: pairs(5, -1)},
		"unknown solver":          {pairs(5, 1), solver.Options{Solver: "minisat"}},
		"has 4 routers, not 5":    {pairs(5, 1), solver.Options{Start: small}},
		"uses the failed channel": {damaged, solver.Options{Start: small}},
	} {
		if _, err := solver.Solve(t.Context(), c.q, c.o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func BenchmarkPairBound(b *testing.B) {
	for _, name := range []solver.Name{enum.Embedded, enum.CaDiCaL, enum.Z3, enum.CVC5} {
		for _, routers := range []int{4, 5, 6, 7, 8, 9} {
			b.Run(fmt.Sprintf("%s/%d", name, routers), func(b *testing.B) {
				for b.Loop() {
					q := pairs(routers, mesh.Bound(routers))
					if _, err := solver.Solve(b.Context(), q, solver.Options{Solver: name}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
