package refutation_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/audit/refutation"
	"github.com/boomgate/boomgate/verify/check"
)

// contradictory allows and forbids one detour. Clause 2 is (2), and clause 4 is (−2).
const contradictory = `{"format": "boomgate-refutation", "version": 1, ` +
	`"question": {"routers": 3, "allow": [{"src": 0, "via": 1, "dst": 2}], "forbid": [{"src": 0, "via": 1, "dst": 2}]}, ` +
	`"demands": ["allow 0-1-2", "forbid 0-1-2"], "lemma": true, "variables": 3, "clauses": 4, "steps": ["5 0 2 4 0"]}`

func withSteps(steps ...string) string {
	return strings.Replace(contradictory, "5 0 2 4 0", strings.Join(steps, `", "`), 1)
}

func TestEachStepFollowsFromItsHints(t *testing.T) {
	const shape = "a step is its number, a clause, 0, hints, and 0"
	for _, c := range []struct {
		name     string
		steps    []string
		rejected string
	}{
		{name: "in one step", steps: []string{"5 0 2 4 0"}},
		{name: "by a clause of an earlier step", steps: []string{"5 2 0 2 0", "6 0 5 4 0"}},
		{name: "with the last variable", steps: []string{"5 3 0 2 4 0", "6 0 2 4 0"}},
		{name: "a word", steps: []string{"5 0 two 4 0"}, rejected: `"two" is not a number`},
		{
			name:     "a number that would wrap round",
			steps:    []string{"5 0 4294967298 4 0"},
			rejected: `"4294967298" is not a number`,
		},
		{name: "no zero", steps: []string{"5 2 4"}, rejected: shape},
		{name: "no number", steps: []string{"0 2 4 0"}, rejected: shape},
		{name: "one zero", steps: []string{"5 2 4 0"}, rejected: shape},
		{name: "no zero at the end", steps: []string{"5 0 2 4 1"}, rejected: shape},
		{name: "the number of a clause", steps: []string{"4 0 2 4 0"}, rejected: "step 4 stands where step 5 should"},
		{name: "a number is skipped", steps: []string{"6 0 2 4 0"}, rejected: "step 6 stands where step 5 should"},
		{
			name:     "a variable past the last",
			steps:    []string{"5 4 0 2 4 0"},
			rejected: "step 5: the variable of literal 4 does not exist, or stands twice",
		},
		{
			name:     "a variable twice",
			steps:    []string{"5 3 -3 0 2 4 0"},
			rejected: "step 5: the variable of literal -3 does not exist, or stands twice",
		},
		{name: "a hint of zero", steps: []string{"5 0 0 2 4 0"}, rejected: "step 5: there is no clause 0"},
		{name: "a negative hint", steps: []string{"5 0 -2 4 0"}, rejected: "step 5: there is no clause -2"},
		{name: "a step is its own hint", steps: []string{"5 0 5 0"}, rejected: "step 5: there is no clause 5"},
		{name: "a hint that is true", steps: []string{"5 0 2 2 4 0"}, rejected: "step 5: clause 2 forces nothing"},
		{
			name:     "a hint with two open literals",
			steps:    []string{"5 3 2 0 2 0", "6 0 5 4 0"},
			rejected: "step 6: clause 5 forces nothing",
		},
		{
			name:     "a hint too many",
			steps:    []string{"5 0 2 4 1 0"},
			rejected: "step 5: hints go on after clause 4, which is false",
		},
		{name: "a hint too few", steps: []string{"5 0 2 0"}, rejected: "step 5: the hints lead to no contradiction"},
		{
			name:     "what an earlier step assumed",
			steps:    []string{"5 2 0 2 0", "6 0 2 0"},
			rejected: "step 6: the hints lead to no contradiction",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.rejected != "" {
				c.rejected = "proof:1: " + c.rejected
			}
			wantOutcome(t, verdict(t, withSteps(c.steps...)), c.rejected)
		})
	}
}

func TestAProofEndsInAContradictionOfItsOwnFormula(t *testing.T) {
	shown, err := refutation.Check(t.Context(), "proof", strings.NewReader(contradictory))
	if err != nil {
		t.Fatal(err)
	}
	demands := fmt.Sprint(shown.Demands)
	if demands != "[allow 0-1-2 forbid 0-1-2]" || !strings.HasSuffix(shown.Reason, "(clauses: 4, steps: 1)") {
		t.Errorf("it shows %+v", shown)
	}
	const unfinished = "its steps do not end in a contradiction"
	another := fmt.Sprintf("it is a proof of another formula than that of its question (%v)", shown.Question)
	for _, c := range []struct{ old, new, rejected string }{
		{old: `"variables": 3`, new: `"variables": 4`, rejected: another},
		{old: `"clauses": 4`, new: `"clauses": 5`, rejected: another},
		{old: `, "forbid 0-1-2"`, rejected: another},
		{old: `"5 0 2 4 0"`, rejected: unfinished},
		{old: `"5 0 2 4 0"`, new: `"5 2 0 2 0"`, rejected: unfinished},
	} {
		wantOutcome(t, verdict(t, strings.Replace(contradictory, c.old, c.new, 1)), c.rejected)
	}
}

func TestAFileOfTheWrongShapeIsNeitherProofNorForgery(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{old: `"question"`, new: `"query"`, want: "question"},
		{old: `"question": {`, new: `"question": 3, "query": {`, want: "object"},
		{old: `"demands"`, new: `"wishes"`, want: "demands"},
		{old: `"steps"`, new: `"lines"`, want: "steps"},
		{old: `"lemma"`, new: `"theorem"`, want: "lemma"},
		{old: `"5 0 2 4 0"`, new: `5`, want: "proof:1: "},
		{old: `"steps"`, new: `"argument"`, want: "proof:1: "},
	} {
		err := verdict(t, strings.Replace(contradictory, c.old, c.new, 1))
		if err == nil || errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s for %s: got %v, want an error that names %s", c.new, c.old, err, c.want)
		}
	}
}

func TestAnInterruptedReplayShowsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	shown, err := refutation.Check(ctx, "proof", strings.NewReader(contradictory))
	if shown != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", shown, err)
	}
}
