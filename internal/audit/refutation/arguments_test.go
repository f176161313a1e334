package refutation_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify/check"
)

// wantOutcome wants a refutation to be rejected for that very reason, or to hold if there is none.
func wantOutcome(t *testing.T, err error, reason string) {
	t.Helper()
	switch want := check.ErrRejected.Error() + ": " + reason; {
	case reason == "" && err != nil:
		t.Errorf("an honest refutation fails: %v", err)
	case reason != "" && (!errors.Is(err, check.ErrRejected) || err.Error() != want):
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func sources(routers, least int) solver.Question {
	return solver.Question{Spec: mesh.Spec{Routers: routers}, MinNode: least}
}

func withoutRouters(q solver.Question, failed ...int) solver.Question {
	q.FailedRouters = failed
	return q
}

// withoutCables cuts those from one router to some others.
func withoutCables(q solver.Question, router int, others ...int) solver.Question {
	for _, other := range others {
		q.FailedCables = append(q.FailedCables, mesh.Cable{A: router, B: other})
	}
	return q
}

// Each rule's figures are worked out here from docs/formats/refutation.md, on both sides of where it refutes.
func TestARuleRefutesWhereMoreIsNeededThanAvailable(t *testing.T) {
	for _, c := range []struct {
		name              string
		question          solver.Question
		rule              encoding.Rule
		needed, available int
	}{
		{
			name:      "too few triangles for the pairs",
			question:  pairs(5, 3),
			rule:      encoding.Triangles,
			needed:    60,
			available: 40,
		},
		{name: "too few for the sources", question: sources(5, 3), rule: encoding.Triangles, needed: 60, available: 40},
		{name: "just enough triangles", question: sources(5, 2), rule: encoding.Triangles, needed: 40, available: 40},
		{
			name:      "a router less",
			question:  withoutRouters(pairs(6, 3), 0),
			rule:      encoding.Triangles,
			needed:    60,
			available: 40,
		},
		{name: "no slack", question: pairs(5, 2), rule: encoding.LowestChannel, needed: 3, available: 2},
		{name: "less waste than slack", question: pairs(22, 13), rule: encoding.Ends, needed: 168, available: 308},
		{name: "waste without slack", question: pairs(8, 4), rule: encoding.Ends, needed: 8, available: 0},
		{name: "half of the detours illegal", question: pairs(8, 2), rule: encoding.Ends, needed: 40, available: 224},
		{
			name:      "a pair has one path",
			question:  withoutCables(pairs(5, 2), 4, 0, 1),
			rule:      encoding.Cables,
			needed:    2,
			available: 1,
		},
		{
			name:      "a pair has two",
			question:  withoutCables(pairs(5, 2), 0, 1),
			rule:      encoding.Cables,
			needed:    2,
			available: 2,
		},
		{
			name:      "a source has too few",
			question:  withoutCables(sources(5, 2), 0, 1, 2),
			rule:      encoding.Cables,
			needed:    8,
			available: 6,
		},
		{
			name:      "a source has enough",
			question:  withoutCables(sources(5, 2), 0, 1),
			rule:      encoding.Cables,
			needed:    8,
			available: 9,
		},
		{
			name:      "a cable has no bypass",
			question:  withoutCables(pairs(3, 0), 2, 0, 1),
			rule:      encoding.Cables,
			needed:    1,
			available: 0,
		},
		{
			name:      "a cable has one",
			question:  withoutCables(pairs(3, 0), 0, 1),
			rule:      encoding.Cables,
			needed:    1,
			available: 1,
		},
		{
			name:      "a failed router's cable counts once",
			question:  withoutRouters(withoutCables(pairs(5, 2), 0, 4), 4),
			rule:      encoding.Cables,
			needed:    2,
			available: 2,
		},
		{
			name:      "cables past the 64th router",
			question:  withoutCables(pairs(70, 66), 69, 1, 64, 65),
			rule:      encoding.Cables,
			needed:    66,
			available: 65,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			demand := strongest(c.question)
			var reason string
			if c.needed <= c.available {
				reason = fmt.Sprintf("it needs %d where %d are available, which refutes nothing", c.needed, c.available)
			}
			wantOutcome(t, verdict(t, claim(c.question, c.rule, demand, c.needed, c.available)), reason)
			miscounted := fmt.Sprintf("its figures are not those that counting gives for its question (%v)", c.question)
			wantOutcome(t, verdict(t, claim(c.question, c.rule, demand, c.needed+1, c.available)), miscounted)
			wantOutcome(t, verdict(t, claim(c.question, c.rule, demand, c.needed, c.available-1)), miscounted)
		})
	}
}

// strongest is the guarantee of q, or else its first demand.
func strongest(q solver.Question) encoding.Demand {
	for _, d := range q.Demands() {
		if d.Guarantee() {
			return d
		}
	}
	return q.Demands()[0]
}

func TestARuleSpeaksOnlyOfTheDemandsThatItIsProvedFor(t *testing.T) {
	for _, c := range []struct {
		name     string
		question solver.Question
		rule     encoding.Rule
	}{
		{name: "no such rule", question: pairs(5, 3), rule: "intuition"},
		{name: "triangles, of a detour", question: triangle(), rule: encoding.Triangles},
		{name: "triangles, of a bypass", question: withoutCables(pairs(3, 0), 0, 1), rule: encoding.Triangles},
		{name: "the lowest channel, of sources", question: sources(5, 2), rule: encoding.LowestChannel},
		{name: "the lowest channel, with slack", question: pairs(6, 2), rule: encoding.LowestChannel},
		{name: "the lowest channel, past the bound", question: pairs(6, 3), rule: encoding.LowestChannel},
		{name: "ends, of sources", question: sources(8, 4), rule: encoding.Ends},
		{name: "ends, past the bound", question: pairs(8, 5), rule: encoding.Ends},
		{name: "ends, with over half of the detours illegal", question: pairs(9, 2), rule: encoding.Ends},
		{name: "cables, of a detour", question: triangle(), rule: encoding.Cables},
	} {
		t.Run(c.name, func(t *testing.T) {
			demand := strongest(c.question)
			want := fmt.Sprintf("the rule %q says nothing of the demand %q here (%v)", c.rule, demand, c.question)
			wantOutcome(t, verdict(t, claim(c.question, c.rule, demand, 1, 0)), want)
		})
	}
}

func TestAnArgumentRestsOnOneDemandOfItsQuestion(t *testing.T) {
	q := pairs(5, 3)
	q.MinNode = 3
	honest := claim(q, encoding.Triangles, encoding.Demand{Kind: encoding.PerPair, Min: 3}, 60, 40)
	for _, c := range []struct{ demands, rejected string }{
		{demands: `["pair 3"]`},
		{demands: `["node 3"]`},
		{demands: `[]`, rejected: "a counting argument refutes one demand, not 0"},
		{demands: `["pair 3", "node 3"]`, rejected: "a counting argument refutes one demand, not 2"},
		{demands: `["pair 4"]`, rejected: `it rests on the demand "pair 4", which its question does not make`},
		{demands: `["pair 3", "pair 3"]`, rejected: `it rests on the demand "pair 3", which its question does not make`},
	} {
		wantOutcome(t, verdict(t, strings.Replace(honest, `["pair 3"]`, c.demands, 1)), c.rejected)
	}
}
