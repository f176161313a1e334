package encoding

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
)

func whole(routers, pair, node int) Question {
	return Question{Spec: mesh.Spec{Routers: routers}, MinPair: pair, MinNode: node}
}

func mustCNF(t *testing.T, q Question, o Options) *CNF {
	t.Helper()
	c, err := NewCNF(t.Context(), q, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// solve returns a numbering that the oracle has confirmed, or nil.
func solve(t *testing.T, q Question, o Options) *mesh.Numbering {
	t.Helper()
	c := mustCNF(t, q, o)
	status, model := sat.Solve(t.Context(), c.Variables(), c.Literals(), sat.Options{})
	if status != sat.Satisfiable {
		return nil
	}
	n, err := c.Decode(model)
	if err != nil || !answers(q, n.Legal) {
		t.Fatalf("%+v: the model is no answer (%v)", q, err)
	}
	return n
}

func agree(t *testing.T, q Question, want bool) {
	t.Helper()
	for _, o := range []Options{{}, {NoLemma: true}} {
		if got := solve(t, q, o) != nil; got != want {
			t.Fatalf("%+v with %+v: satisfiable = %v, but enumeration says %v", q, o, got, want)
		}
	}
	if a, refuted := Argue(q); refuted && want {
		t.Fatalf("%+v has an answer, yet %s", q, a.Explain())
	}
}

func randomDetours(r *rand.Rand, routers, count int) (detours []mesh.Detour) {
	for range count {
		p := r.Perm(routers)
		detours = append(detours, mesh.Detour{Src: p[0], Via: p[1], Dst: p[2]})
	}
	return detours
}

// tinyQuestions visits random questions, each with the answer of full enumeration.
func tinyQuestions(perMesh int, visit func(q Question, want bool)) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, spec := range []mesh.Spec{
		{Routers: 3},
		{Routers: 3, FailedCables: []mesh.Cable{{A: 2, B: 0}}},
		{Routers: 4, FailedRouters: []int{1}, FailedCables: []mesh.Cable{{A: 1, B: 3}}},
		{Routers: 4, FailedCables: []mesh.Cable{{A: 0, B: 1}, {A: 2, B: 3}}},
		{Routers: 4, FailedCables: []mesh.Cable{{A: 0, B: 1}, {A: 0, B: 3}}},
	} {
		sets := legalSets(spec)
		for range perMesh {
			q := Question{Spec: spec, MinPair: r.IntN(8) / 7, MinNode: r.IntN(8) / 7}
			q.Allow = randomDetours(r, q.Routers, r.IntN(3))
			q.Forbid = randomDetours(r, q.Routers, r.IntN(9))
			want := false
			for set := range sets {
				want = answers(q, func(s, m, d int) bool { return set>>(16*s+4*m+d)&1 == 1 })
				if want {
					break
				}
			}
			visit(q, want)
		}
	}
}

func TestClausesAgreeWithEveryNumberingOfTinyMeshes(t *testing.T) {
	var satisfiable, unsatisfiable int
	tinyQuestions(200, func(q Question, want bool) {
		agree(t, q, want)
		if want {
			satisfiable++
		} else {
			unsatisfiable++
		}
	})
	if satisfiable < 200 || unsatisfiable < 200 {
		t.Errorf("the answers are one-sided: %d satisfiable and %d not", satisfiable, unsatisfiable)
	}
}

func TestScriptsAgreeWithEveryNumberingOfTinyMeshes(t *testing.T) {
	z3 := exec.Command(testenv.Program(t, "z3"), "-smt2", "-in")
	var scripts bytes.Buffer
	var questions []Question
	var wants []string
	add := func(q Question, want bool) {
		script, err := NewSMT(q, Options{})
		if err := cmp.Or(err, script.WriteScript(&scripts)); err != nil {
			t.Fatal(err)
		}
		scripts.WriteString("(reset)\n")
		questions = append(questions, q)
		if want {
			wants = append(wants, "sat")
		} else {
			wants = append(wants, "unsat")
		}
	}
	tinyQuestions(15, add)
	wholeQuestions(add)
	z3.Stdin = &scripts
	output, err := z3.Output()
	got := strings.Fields(string(output))
	if err != nil || len(got) != len(wants) {
		t.Fatalf("%v: %s", err, output)
	}
	for i, q := range questions {
		if got[i] != wants[i] {
			t.Errorf("%+v: %s, want %s", q, got[i], wants[i])
		}
	}
}

func hasStrictAnswer(q Question) bool {
	for range strictAnswers(q) {
		return true
	}
	return false
}

// wholeQuestions visits the questions that the symmetry break and the lemma apply to.
func wholeQuestions(visit func(q Question, want bool)) {
	for routers := 2; routers <= 4; routers++ {
		for pair := range routers {
			for node := range routers {
				visit(whole(routers, pair, node), hasStrictAnswer(whole(routers, pair, node)))
			}
		}
	}
}

func TestWholeMeshesAgreeWithEnumeration(t *testing.T) {
	wholeQuestions(func(q Question, want bool) { agree(t, q, want) })
	for _, q := range []Question{whole(5, 2, 0), whole(5, 0, 2), whole(5, 1, 2)} {
		agree(t, q, hasStrictAnswer(q))
	}
}

// Two forbidden detours close no cycle, so they never need a tie.
func TestDemandsOnFourRoutersAgreeWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var satisfiable, unsatisfiable int
	for range 60 {
		q := whole(4, 1, 0)
		q.Allow = randomDetours(r, 4, r.IntN(8))
		q.Forbid = randomDetours(r, 4, r.IntN(3))
		if r.IntN(2) == 0 {
			q.FailedCables = []mesh.Cable{{A: 3, B: r.IntN(3)}}
		}
		want := hasStrictAnswer(q)
		agree(t, q, want)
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

// renamed names the routers as the symmetry break expects.
func renamed(n *mesh.Numbering) *mesh.Numbering {
	size, ranks := n.Routers(), n.Ranks()
	// Absent is the highest of all when taken as unsigned.
	lowest := slices.Index(ranks, slices.MinFunc(ranks, func(a, b int32) int { return cmp.Compare(uint32(a), uint32(b)) }))
	names := []int{lowest / size, lowest % size}
	for r := range size {
		if !slices.Contains(names, r) {
			names = append(names, r)
		}
	}
	slices.SortFunc(names[2:], func(a, b int) int { return int(n.Rank(names[1], a) - n.Rank(names[1], b)) })
	for e := range ranks {
		ranks[e] = n.Rank(names[e/size], names[e%size])
	}
	result, _ := mesh.NewNumbering(size, ranks)
	return result
}

func admits(t *testing.T, c *CNF, n *mesh.Numbering) bool {
	formula := slices.Clone(c.Literals())
	for _, l := range c.Guess(n) {
		formula = append(formula, l, 0)
	}
	status, _ := sat.Solve(t.Context(), c.Variables(), formula, sat.Options{})
	return status == sat.Satisfiable
}

// One surviving answer would hide a break or a fact that loses the others.
func TestEachAnswerSurvivesTheSymmetryBreakAndTheLemma(t *testing.T) {
	survive := func(q Question, all []*mesh.Numbering) {
		c, cutOff := mustCNF(t, q, Options{}), 0
		for _, n := range all {
			if !admits(t, c, renamed(n)) {
				t.Fatalf("%v: the formula loses %v", q, n.Ranks())
			}
			if !admits(t, c, n) {
				cutOff++
			}
		}
		if cutOff == 0 {
			t.Errorf("%v: the symmetry break cut off none of %d answers", q, len(all))
		}
	}
	// Random demands scatter the answers that enumeration comes to first.
	var four []*mesh.Numbering
	r := rand.New(rand.NewPCG(4, 4))
	for range 60 {
		q := whole(4, 1, 0)
		q.Allow = randomDetours(r, 4, 4)
		for n := range strictAnswers(q) {
			four = append(four, n)
			break
		}
	}
	survive(whole(4, 1, 0), four)

	// Five routers leave no slack. Demands turn the symmetry break off, so these
	// answers owe nothing to it or to the lemma.
	var tight []*mesh.Numbering
	for range 100 {
		q := whole(5, 0, 2)
		q.Allow = randomDetours(r, 5, 3)
		if n := solve(t, q, Options{NoLemma: true}); n != nil {
			tight = append(tight, untied(n))
		}
	}
	survive(whole(5, 0, 2), tight)
}

func untied(n *mesh.Numbering) *mesh.Numbering {
	ranks := n.Ranks()
	for e, rank := range ranks {
		if rank != mesh.Absent {
			ranks[e] = rank*int32(len(ranks)) + int32(e)
		}
	}
	result, _ := mesh.NewNumbering(n.Routers(), ranks)
	return result
}

func TestCountersCountExactly(t *testing.T) {
	for size := range 7 {
		for least := -1; least <= size+1; least++ {
			for bits := range 1 << size {
				c, count := newClauses(), 1
				literals := []literal{always, never}
				for i := range size {
					literals = append(literals, c.variable())
					c.clause(literals[2+i] * literal(bits>>i&1*2-1))
					count += bits >> i & 1
				}
				c.atLeast(least, literals)
				status, _ := sat.Solve(t.Context(), int(c.variables), c.literals, sat.Options{})
				if (status == sat.Satisfiable) != (count >= least) {
					t.Fatalf("%d of %d true, at least %d: status %v", count, size+2, least, status)
				}
			}
		}
	}
}

// Saved refutations name clauses by number. If this fails, raise RefutationVersion.
func TestTheClausesDoNotChange(t *testing.T) {
	demanding := whole(6, 1, 2)
	demanding.FailedCables = []mesh.Cable{{A: 4, B: 0}}
	demanding.FailedRouters = []int{2}
	demanding.Allow = []mesh.Detour{{Src: 0, Via: 1, Dst: 3}}
	demanding.Forbid = []mesh.Detour{{Src: 5, Via: 1, Dst: 0}}
	digest := sha256.New()
	for _, q := range []Question{whole(5, 2, 2), whole(7, 3, 0), demanding} {
		fmt.Fprint(digest, mustCNF(t, q, Options{}).Literals())
	}
	const want = "ec126d2a85ceb957"
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != want {
		t.Errorf("digest %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, routers := range []int{MaxGuaranteed + 1, limits.MeshRouters} {
		if _, err := NewCNF(t.Context(), whole(routers, 1, 0), Options{}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("clauses for %d routers: %v", routers, err)
		}
		if _, err := NewSMT(whole(routers, 0, 1), Options{}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a script for %d routers: %v", routers, err)
		}
	}
	if _, err := NewCNF(t.Context(), whole(5, 1, 0), Options{Demands: []Demand{{Kind: PerPair, Min: 2}}}); err == nil {
		t.Error("a demand that the question does not make was encoded")
	}
	if _, err := NewSMT(whole(5, -1, 0), Options{}); err == nil {
		t.Error("a negative guarantee was encoded")
	}
}
