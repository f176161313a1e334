package refutation_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/solver"
)

// claim forges a counting argument against the one guarantee of q.
func claim(q solver.Question, rule encoding.Rule, demand encoding.Demand, needed, available int) string {
	question, _ := json.Marshal(q)
	return fmt.Sprintf(`{"format": "boomgate-refutation", "version": 1, "question": %s, "demands": [%q],
		"argument": {"rule": %q, "needed": %d, "available": %d}}`,
		question, demand, rule, needed, available)
}

// The solver finds a numbering for each of these questions, so every argument against them is false.
func TestFalseCountingClaimsFail(t *testing.T) {
	damaged := pairs(6, 1)
	damaged.FailedCables = []mesh.Cable{{A: 0, B: 1}, {A: 2, B: 5}}
	damaged.FailedRouters = []int{5}
	nodes := solver.Question{Spec: mesh.Spec{Routers: 5}, MinNode: 2}
	for _, q := range []solver.Question{pairs(4, 1), pairs(6, 2), pairs(7, 3), pairs(8, 3), nodes, damaged} {
		if r, err := solver.Solve(t.Context(), q, searchAlone); err != nil || r.Answer != solver.Found {
			t.Fatalf("%v: %+v, %v", q, r, err)
		}
		n, k := len(q.Working()), q.MinPair+q.MinNode
		all := k * n * (n - 1)
		most := 2 * n * (n - 1) * (n - 2) / 3
		illegal := n - 2 - k
		// These are all the figures that any rule could arrive at, and then some.
		figures := []int{
			0, 1, 2, 3, k, n - 2, all, most, most + 1, k * (n - 1), (n - 1) * (n - 2),
			2 * (most - all), illegal * (illegal + 1) * (illegal + 2) / 3,
		}
		rules := []encoding.Rule{
			encoding.Triangles, encoding.LowestChannel, encoding.Ends, encoding.Cables, "intuition",
		}
		for _, rule := range rules {
			for _, demand := range q.Demands() {
				for i := range len(figures) * len(figures) {
					file := claim(q, rule, demand, figures[i/len(figures)], figures[i%len(figures)])
					mustReject(t, file, file)
				}
			}
		}
	}
}

// The solver and the checker count in different ways, and must come to the same.
func TestTheSolversArgumentsHold(t *testing.T) {
	r, rules := rand.New(rand.NewPCG(1, 1)), map[encoding.Rule]int{}
	for n := 3; n <= 200; n++ {
		damaged := solver.Question{Spec: mesh.Spec{Routers: n}, MinPair: r.IntN(n/2 + 1), MinNode: r.IntN(n/2 + 1)}
		for other := 1; other < n; other++ {
			if r.IntN(4) > 0 {
				damaged.FailedCables = append(damaged.FailedCables, mesh.Cable{A: other, B: 0})
			}
		}
		if n%2 == 0 {
			damaged.FailedRouters = []int{1 + r.IntN(n-1)}
		}
		tooManyPerPair := pairs(n, encoding.Ceiling(n, mesh.Pair)+1)
		tooManyPerNode := solver.Question{Spec: mesh.Spec{Routers: n}, MinNode: mesh.Bound(n) + 1}
		for _, q := range []solver.Question{tooManyPerPair, tooManyPerNode, damaged} {
			if a, ok := encoding.Argue(q); ok {
				rules[a.Rule]++
				if err := verdict(t, claim(q, a.Rule, a.Demand, int(a.Needed), int(a.Available))); err != nil {
					t.Errorf("%v: %v", q, err)
				}
			}
		}
	}
	if len(rules) != 4 {
		t.Errorf("not every rule was tried: %v", rules)
	}
}
