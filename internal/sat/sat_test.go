package sat

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gophersat "github.com/crillab/gophersat/solver"
)

func randomFormula(r *rand.Rand, variables, clauses int, width func() int) (formula []int32) {
	for range clauses {
		for range width() {
			formula = append(formula, (1+r.Int32N(int32(variables)))*(1-2*r.Int32N(2)))
		}
		formula = append(formula, 0)
	}
	return formula
}

func satisfies(formula []int32, value func(variable int32) bool) bool {
	for clause := range Clauses(formula) {
		if !slices.ContainsFunc(clause, func(l int32) bool { return value(max(l, -l)) == (l > 0) }) {
			return false
		}
	}
	return true
}

// pigeons puts one more pigeon than holes into the holes, which takes long to refute.
func pigeons(holes int32) (variables int, formula []int32) {
	for p := range holes + 1 {
		for h := range holes {
			formula = append(formula, p*holes+h+1)
		}
		formula = append(formula, 0)
		for other := range p {
			for h := range holes {
				formula = append(formula, -(p*holes + h + 1), -(other*holes + h + 1), 0)
			}
		}
	}
	return int(holes * (holes + 1)), formula
}

// decide solves, and demands a true model or a proof that trims.
func decide(t *testing.T, variables int, formula []int32) bool {
	t.Helper()
	proof := new(Proof)
	status, model := Solve(t.Context(), variables, formula, Options{Proof: proof})
	steps, err := Trim(t.Context(), variables, formula, proof)
	if status == Satisfiable {
		if !satisfies(formula, func(v int32) bool { return model[v] }) || !errors.Is(err, ErrBadProof) {
			t.Fatalf("a false model, or a proof beside it (%v), for %v", err, formula)
		}
	} else if status != Unsatisfiable || err != nil || len(steps[len(steps)-1].Clause) != 0 {
		t.Fatalf("status %v, trimming: %v, for %v", status, err, formula)
	}
	return status == Satisfiable
}

// Tiny formulas have units, repeated literals, tautologies and empty clauses.
func TestAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		variables := 1 + r.IntN(8)
		formula := randomFormula(r, variables, r.IntN(4*variables), func() int { return min(1+r.IntN(4), r.IntN(200)) })
		want := false
		for bits := range 1 << variables {
			want = want || satisfies(formula, func(v int32) bool { return bits>>(v-1)&1 == 1 })
		}
		if got := decide(t, variables, formula); got != want {
			t.Fatalf("satisfiable = %v for %v", got, formula)
		}
	}
}

func TestAgreesWithGophersat(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var satisfiable, unsatisfiable int
	for range 40 {
		const variables = 100
		formula := randomFormula(r, variables, 426, func() int { return 3 })
		var clauses [][]int
		for clause := range Clauses(formula) {
			if literals, tautology := normalise(nil, clause); !tautology {
				var ints []int
				for _, l := range externals(literals) {
					ints = append(ints, int(l))
				}
				clauses = append(clauses, ints)
			}
		}
		want := gophersat.New(gophersat.ParseSlice(clauses)).Solve() == gophersat.Sat
		if got := decide(t, variables, formula); got != want {
			t.Fatalf("satisfiable = %v for %v", got, formula)
		}
		if want {
			satisfiable++
		} else {
			unsatisfiable++
		}
	}
	if satisfiable < 10 || unsatisfiable < 10 {
		t.Errorf("the answers are one-sided: %d satisfiable and %d not", satisfiable, unsatisfiable)
	}
}

func TestLongRefutationSurvivesDroppedClauses(t *testing.T) {
	const variables = 200
	formula := randomFormula(rand.New(rand.NewPCG(3, 3)), variables, 930, func() int { return 3 })
	proof := new(Proof)
	if status, _ := Solve(t.Context(), variables, formula, Options{Proof: proof}); status != Unsatisfiable {
		t.Fatalf("status %v", status)
	}
	if !slices.ContainsFunc(slices.Collect(Clauses(proof.log)), func(entry []int32) bool { return entry[0] == dropped }) {
		t.Error("no clause was dropped")
	}
	if _, err := Trim(t.Context(), variables, formula, proof); err != nil {
		t.Error(err)
	}
	proof.log = proof.log[:len(proof.log)/2]
	if _, err := Trim(t.Context(), variables, formula, proof); !errors.Is(err, ErrBadProof) {
		t.Errorf("half a proof: %v", err)
	}
}

func TestStops(t *testing.T) {
	variables, formula := pigeons(20)
	if status, _ := Solve(t.Context(), variables, formula, Options{Conflicts: 100}); status != Unknown {
		t.Errorf("on a budget: %v", status)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if status, _ := Solve(ctx, variables, formula, Options{}); status != Unknown {
		t.Errorf("at a deadline: %v", status)
	}
}

func TestFollowsTheGuess(t *testing.T) {
	_, model := Solve(t.Context(), 3, []int32{1, 2, 3, 0}, Options{Guess: []int32{1, -2, 3}})
	if want := []bool{true, false, true}; !slices.Equal(model[1:], want) {
		t.Errorf("model %v, want %v", model[1:], want)
	}
}

func TestTrimRefusesWhatDoesNotFollow(t *testing.T) {
	for _, clause := range [][]int32{{}, {1}, {9}} {
		proof := new(Proof)
		proof.Learn(clause)
		if _, err := Trim(t.Context(), 2, []int32{1, 2, 0, -1, -2, 0}, proof); !errors.Is(err, ErrBadProof) {
			t.Errorf("learning %v: %v", clause, err)
		}
	}
}
