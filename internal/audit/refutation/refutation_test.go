package refutation_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/audit/refutation"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify/check"
)

func TestCheckNamesTheQuestionThatIsRefuted(t *testing.T) {
	file := `{"format": "boomgate-refutation", "version": 1,
		"question": {"routers": 8, "min_per_pair": 4}, "demands": ["pair 4"],
		"argument": {"rule": "lowest-channel", "needed": 6, "available": 4}}`
	shown, err := refutation.Check(t.Context(), "example", strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}

	const want = "8 routers, every pair has at least 4 detours"
	if got := shown.Question.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func pairs(routers, least int) solver.Question {
	return solver.Question{Spec: mesh.Spec{Routers: routers}, MinPair: least}
}

func triangle() solver.Question {
	return solver.Question{Spec: mesh.Spec{Routers: 6, Allow: []mesh.Detour{
		{Src: 0, Via: 1, Dst: 2},
		{Src: 1, Via: 2, Dst: 0},
		{Src: 2, Via: 0, Dst: 1},
	}}}
}

var searchAlone = solver.Options{Solver: enum.Embedded, NoLemma: true}

// refute returns a refutation that holds.
func refute(t testing.TB, q solver.Question, o solver.Options) string {
	t.Helper()
	o.Proof = true
	r, err := solver.Solve(t.Context(), q, o)
	if err != nil || r.Refutation == nil {
		t.Fatalf("%v: %+v, %v", q, r, err)
	}
	var file bytes.Buffer
	if err := r.Refutation.Write(&file); err != nil {
		t.Fatal(err)
	}
	if err := verdict(t, file.String()); err != nil {
		t.Fatalf("%v: %v", q, err)
	}
	return file.String()
}

func verdict(t testing.TB, file string) error {
	_, err := refutation.Check(t.Context(), "proof", strings.NewReader(file))
	return err
}

func mustReject(t *testing.T, what, file string) {
	t.Helper()
	if err := verdict(t, file); !errors.Is(err, check.ErrRejected) {
		t.Errorf("%s: %v", what, err)
	}
}

func TestTheSampleStillHolds(t *testing.T) {
	file, err := os.ReadFile(testenv.Path("testdata", "formats", "refutation-v1.json"))
	if err == nil {
		err = verdict(t, string(file))
	}
	if err != nil {
		t.Error(err)
	}
}

func TestProofsThatNeedSearchHold(t *testing.T) {
	// No counting argument covers this one.
	damaged := pairs(7, 3)
	damaged.FailedCables = []mesh.Cable{{A: 0, B: 1}, {A: 0, B: 2}}
	for _, name := range []solver.Name{enum.Embedded, enum.CaDiCaL} {
		t.Run(string(name), func(t *testing.T) {
			if name != enum.Embedded {
				testenv.Program(t, string(name))
			}
			for _, q := range []solver.Question{pairs(5, 2), damaged} {
				if steps := strings.Count(refute(t, q, solver.Options{Solver: name, NoLemma: true}), "\n"); steps < 50 {
					t.Errorf("%v: only %d steps", q, steps)
				}
			}
		})
	}
}

var number = regexp.MustCompile(`-?\d+`)

func TestEveryLostStepAndChangedNumberFails(t *testing.T) {
	file := refute(t, pairs(5, 2), searchAlone)
	lines := strings.SplitAfter(file, "\n")
	first := slices.Index(lines, " \"steps\": [\n") + 1
	last := slices.Index(lines, "]}\n") - 1
	if last-first < 50 {
		t.Fatalf("steps on lines %d to %d are no real search", first, last)
	}
	for i := first; i < last; i++ {
		mustReject(t, "without "+lines[i], strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""))
		mustReject(t, "ending at "+lines[i], strings.Join(lines[:i], "")+strings.TrimSuffix(lines[i], ",\n")+"]}")
	}
	start := strings.Index(file, `"steps"`)
	for i, span := range number.FindAllStringIndex(file[start:], -1) {
		from, to := start+span[0], start+span[1]
		if value, _ := strconv.Atoi(file[from:to]); value != 0 && i%3 == 0 {
			mustReject(t, "negating "+file[from:to], file[:from]+strconv.Itoa(-value)+file[to:])
		}
	}
}

func TestAProofOfAnotherQuestionFails(t *testing.T) {
	searched := refute(t, pairs(5, 2), searchAlone)
	counted := refute(t, pairs(8, 4), solver.Options{})
	cyclic := refute(t, triangle(), solver.Options{Solver: enum.Embedded})
	for _, c := range []struct {
		file  string
		edits []string
	}{
		{searched, []string{`"routers":5`, `"routers":6`}},
		{searched, []string{`"min_per_pair":2`, `"min_per_pair":1`}},
		{searched, []string{`"min_per_pair":2`, `"min_per_pair":1`, "pair 2", "pair 1"}},
		{searched, []string{`"min_per_node":0`, `"min_per_node":2`, "pair 2", "node 2"}},
		{searched, []string{`"lemma": false`, `"lemma": true`}},
		{searched, []string{`["pair 2"]`, `[]`}},
		{counted, []string{`"routers":8`, `"routers":9`}},
		{counted, []string{`"routers":8`, `"routers":5`}},
		{counted, []string{`"min_per_pair":4`, `"min_per_pair":3`, "pair 4", "pair 3"}},
		{counted, []string{
			`"min_per_pair":4`, `"min_per_pair":0`,
			`"min_per_node":0`, `"min_per_node":4`,
			"pair 4", "node 4",
		}},
		{counted, []string{`"min_per_node":0`, `"min_per_node":4`, "pair 4", "node 4"}},
		{counted, []string{`"needed":6`, `"needed":7`}},
		{cyclic, []string{`"src":2,"via":0,"dst":1`, `"src":2,"via":0,"dst":3`}},
		{cyclic, []string{`"src":2,"via":0,"dst":1`, `"src":2,"via":0,"dst":3`, "allow 2-0-1", "allow 2-0-3"}},
	} {
		mustReject(t, fmt.Sprint(c.edits), strings.NewReplacer(c.edits...).Replace(c.file))
	}
}

// The formula of "allow 0-1-2" is the clauses (1) and (2), and has a model.
func TestForgedStepsFail(t *testing.T) {
	for step, want := range map[string]string{
		"3 0 0":               "lead to no contradiction",
		"3 0 1 2 0":           "lead to no contradiction",
		"3 0 3 0":             "no clause 3",
		"3 0 0 0":             "no clause 0",
		"3 0 2 2 0":           "forces nothing",
		"3 -2 0 2 0":          "forces nothing",
		"3 2 0 2 1 0":         "hints go on",
		"3 2 -2 0 2 0":        "stands twice",
		"3 -2147483648 0 1 0": "does not exist",
		"4 2 0 2 0":           "where step 3 should",
		"3 2 0 2 0":           "do not end in a contradiction",
		"3 0":                 "a step is",
		"":                    "a step is",
		"3 x":                 "not a number",
	} {
		err := verdict(t, `{"format": "boomgate-refutation", "version": 1,
			"question": {"routers": 3, "allow": [{"src": 0, "via": 1, "dst": 2}]},
			"demands": ["allow 0-1-2"], "lemma": true, "variables": 2, "clauses": 2, "steps": ["`+step+`"]}`)
		if !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), want) {
			t.Errorf("step %q: %v, want %q", step, err, want)
		}
	}
}

func TestMalformedFilesAreErrors(t *testing.T) {
	file := refute(t, pairs(5, 2), searchAlone)
	for want, text := range map[string]string{
		"cut off":              file[:len(file)/2],
		"version 2 is newer":   strings.Replace(file, `"version": 1`, `"version": 2`, 1),
		"proof:2: unknown key": strings.Replace(file, "min_per_node", "min_per_nod", 1),
		"proof:2: a full mesh": strings.Replace(file, `"routers":5`, `"routers":5000`, 1),
		"too large":            strings.Replace(file, `"routers":5`, `"routers":2000`, 1),
	} {
		if err := verdict(t, text); err == nil || errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(refute(f, pairs(4, 2), searchAlone))
	f.Add(refute(f, pairs(5, 2), solver.Options{}))
	f.Add(refute(f, triangle(), searchAlone))
	f.Fuzz(func(t *testing.T, file string) {
		shown, err := refutation.Check(t.Context(), "proof", strings.NewReader(file))
		if err != nil || shown.Question.Routers > 6 {
			return
		}
		if r, err := solver.Solve(t.Context(), shown.Question, searchAlone); err != nil || r.Answer != solver.Impossible {
			t.Errorf("a refutation of %+v holds, but the search gives %+v, %v", shown.Question, r, err)
		}
	})
}
