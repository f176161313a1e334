package solver

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

func TestNeighbourhoodsMendANearMiss(t *testing.T) {
	q := Question{Spec: mesh.Spec{Routers: 9, Forbid: []mesh.Detour{{Src: 0, Via: 1, Dst: 2}}}, MinPair: 4}
	r, err := Solve(t.Context(), q, Options{Solver: enum.Embedded})
	if err != nil {
		t.Fatal(err)
	}
	// Sinking one channel to the bottom costs the pairs that ended on it.
	ranks := r.Numbering.Ranks()
	for e, rank := range ranks {
		ranks[e] = rank + 1
		if rank == mesh.Absent {
			ranks[e] = rank
		} else if rank == 30 {
			ranks[e] = 0
		}
	}
	spoilt, _ := mesh.NewNumbering(9, ranks)
	r, err = Solve(t.Context(), q, Options{Solver: enum.Embedded, Start: spoilt})
	if err != nil {
		t.Fatal(err)
	}
	if r.Method != enum.ByNeighbourhood || numbering.Count(r.Numbering).MinPerPair() != 4 || r.Numbering.Legal(0, 1, 2) {
		t.Errorf("%+v", r)
	}
}

// BenchmarkResolve takes numberings that local search leaves a little short of the
// next guarantee, and reports the detours missing before and after re-solving.
// For comparison it gives local search the same time again.
func BenchmarkResolve(b *testing.B) {
	threeCables := []mesh.Cable{{A: 0, B: 1}, {A: 1, B: 3}, {A: 2, B: 5}}
	for _, c := range []struct {
		routers int
		goal    mesh.Goal
		failed  []mesh.Cable
	}{{18, mesh.Pair, nil}, {17, mesh.Pair, threeCables}, {22, mesh.Pair, threeCables},
		{10, mesh.Node, nil}, {19, mesh.Node, nil}, {21, mesh.Node, nil}} {
		b.Run(fmt.Sprintf("%d/%s/%d-failed", c.routers, c.goal, len(c.failed)), func(b *testing.B) {
			q := Question{Spec: mesh.Spec{Routers: c.routers, FailedCables: c.failed}}
			o := numbering.Options{Goal: c.goal, Seed: 1}
			if c.goal == mesh.Node {
				q.MinNode, o.Effort = mesh.Bound(c.routers), 10
			}
			report := func(unit string, n *mesh.Numbering, err error) {
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(weakPairs(q, numbering.Count(n)))), unit)
			}
			start, err := numbering.Generate(b.Context(), q.Spec, o)
			if err != nil {
				b.Fatal(err)
			}
			q.MinPair = numbering.Count(start).MinPerPair() + 1
			if len(weakPairs(q, numbering.Count(start))) > resolveMissing {
				report("short-before", start, nil) // no near miss, so a search would not re-solve
				return
			}
			var mended *mesh.Numbering
			for b.Loop() {
				mended, err = new(search).resolve(b.Context(), q, start)
			}
			report("short-before", start, nil)
			report("short-resolved", mended, err)
			o.From = start
			o.Enough = q.MinPair
			o.Time = b.Elapsed()
			o.Effort *= 10
			again, err := numbering.Generate(b.Context(), q.Spec, o)
			report("short-annealed", again, err)
		})
	}
}
