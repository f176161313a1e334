package sat

import (
	"context"
	"errors"
	"slices"
)

// Step is a clause with the earlier clauses from which it follows, as in LRAT.
// The formula's clauses are numbered from 1, and the steps go on from there.
type Step struct {
	Clause []int32
	// Hints are the clauses that force a literal, in order, once all of Clause
	// is taken as false. The last one is then false itself.
	Hints []int32
}

// The errors of Trim.
var (
	ErrBadProof  = errors.New("the proof does not refute the formula")
	ErrLongProof = errors.New("the proof outgrew the limit on memory")
)

// Trim turns a log into the steps that the refutation needs, ending with the
// empty clause. Hints let a checker be small and fast, and with no step to
// spare, damage to any of them shows.
func Trim(ctx context.Context, variables int, formula []int32, proof *Proof) ([]Step, error) {
	if proof.full() {
		return nil, ErrLongProof
	}
	t := &trimmer{
		propagator: newPropagator(variables),
		variables:  variables,
		byHash:     map[uint64][]ref{},
		unit:       make([]int32, variables+1),
		seen:       make([]bool, variables+1),
	}
	if refuted := t.load(formula); refuted {
		return t.needed(), nil
	}

	for entry := range Clauses(proof.log) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		refuted, err := t.replay(entry[0], entry[1:])
		if err != nil {
			return nil, err
		}
		if refuted {
			return t.needed(), nil
		}
	}
	return nil, ErrBadProof
}

// trimmer replays a log, and notes the hints of each clause. It keeps each clause's number in its info word.
type trimmer struct {
	propagator
	variables int
	given     int32 // clauses in the formula
	steps     []Step
	hinted    int // hints in all steps
	byHash    map[uint64][]ref
	// unit numbers the one-literal clause of each variable that is forced outright.
	unit    []int32
	seen    []bool
	scratch []lit
}

// load takes in the formula, and reports whether unit propagation alone refutes it.
func (t *trimmer) load(formula []int32) bool {
	// All clauses are counted first, since the steps are numbered after them.
	var given []ref
	for clause := range Clauses(formula) {
		t.given++
		literals, tautology := normalise(t.scratch[:0], clause)
		if !tautology {
			given = append(given, t.store(literals, lit(t.given)))
			t.scratch = literals
		}
	}

	for _, c := range given {
		if refuted := t.add(c); refuted {
			return true
		}
	}
	return false
}

// replay takes in one entry of the log, and reports whether that completes the refutation.
func (t *trimmer) replay(e event, clause []int32) (bool, error) {
	if slices.ContainsFunc(clause, func(l int32) bool { return max(int(l), -int(l)) > t.variables }) {
		return false, ErrBadProof
	}
	if t.hinted > maxHints {
		return false, ErrLongProof
	}

	literals, tautology := normalise(nil, clause)
	if e == dropped {
		t.drop(literals)
		return false, nil
	}
	satisfied := slices.ContainsFunc(literals, func(l lit) bool { return t.value[l] > 0 })
	if tautology || satisfied {
		return false, nil
	}

	if follows := t.derive(literals); !follows {
		return false, ErrBadProof
	}
	c := t.store(literals, lit(t.last()))
	return t.add(c), nil
}

// last is the number of the latest clause or step.
func (t *trimmer) last() int32 { return t.given + int32(len(t.steps)) }

func (t *trimmer) number(c ref) int32 { return int32(t.arena[c+infoField]) }

// hash does not depend on the order of the literals, which propagation changes.
func hash(literals []lit) uint64 {
	var sum uint64
	for _, l := range literals {
		x := uint64(l) * 0x9e3779b97f4a7c15
		sum += (x ^ x>>29) * 0xbf58476d1ce4e5b9
	}
	return sum
}

// add puts a clause to use, and reports whether that completes the refutation.
func (t *trimmer) add(c ref) bool {
	literals := t.clause(c)
	// True literals come first, and false ones last.
	slices.SortStableFunc(literals, func(a, b lit) int { return int(t.value[b] - t.value[a]) })
	if len(literals) == 0 || t.value[literals[0]] < 0 {
		t.conclude(nil, c)
		return true
	}
	if len(literals) > 1 && t.value[literals[1]] >= 0 {
		t.watch(c)
		t.byHash[hash(literals)] = append(t.byHash[hash(literals)], c)
		return false
	}
	if t.value[literals[0]] > 0 {
		return false
	}
	// The clause forces its first literal outright. All that follows from that becomes a step.
	start := len(t.trail)
	t.assign(literals[0], c)
	conflict := t.propagate()
	for _, l := range t.trail[start:] {
		t.conclude([]int32{l.external()}, t.reason[l.variable()])
		t.unit[l.variable()] = t.last()
	}
	if conflict != none {
		t.conclude(nil, conflict)
	}
	return conflict != none
}

// conclude makes a step of what is left of c without its literals that are false outright.
func (t *trimmer) conclude(rest []int32, c ref) {
	var hints []int32
	for _, l := range t.clause(c) {
		if t.value[l] < 0 {
			hints = append(hints, t.unit[l.variable()])
		}
	}
	t.steps = append(t.steps, Step{Clause: rest, Hints: append(hints, t.number(c))})
}

// drop stops watching one clause with these sorted literals, if there is one.
func (t *trimmer) drop(literals []lit) {
	key := hash(literals)
	i := slices.IndexFunc(t.byHash[key], func(c ref) bool {
		return slices.Equal(slices.Sorted(slices.Values(t.clause(c))), literals)
	})
	if i < 0 {
		return
	}

	c := t.byHash[key][i]
	for _, l := range t.clause(c)[:2] {
		t.watches[l] = slices.DeleteFunc(t.watches[l], func(w watcher) bool { return w.clause&^binaryFlag == c })
	}
	t.byHash[key] = slices.Delete(t.byHash[key], i, i+1)
	if len(t.byHash[key]) == 0 {
		delete(t.byHash, key)
	}
}

// derive makes a step of a clause, if its negation leads to a conflict.
func (t *trimmer) derive(literals []lit) bool {
	outright := len(t.trail)
	defer t.undo(outright)
	for _, l := range literals {
		if t.value[l] == 0 {
			t.assign(l^1, none)
		}
	}
	conflict := t.propagate()
	if conflict != none {
		step := Step{Clause: externals(literals), Hints: t.hints(literals, conflict, outright)}
		t.steps = append(t.steps, step)
		t.hinted += len(step.Hints)
	}
	return conflict != none
}

// hints walks the trail back from a conflict, and keeps the reasons that led to it.
func (t *trimmer) hints(assumed []lit, conflict ref, outright int) []int32 {
	var units, chain []int32
	seen := slices.Clone(assumed)
	for _, l := range assumed {
		t.seen[l.variable()] = true
	}
	use := func(c ref) {
		chain = append(chain, t.number(c))
		for _, l := range t.clause(c) {
			if v := l.variable(); !t.seen[v] {
				t.seen[v] = true
				seen = append(seen, l)
				if t.unit[v] != 0 {
					units = append(units, t.unit[v])
				}
			}
		}
	}
	use(conflict)
	for _, l := range slices.Backward(t.trail[outright:]) {
		if v := l.variable(); t.seen[v] && t.reason[v] != none {
			use(t.reason[v])
		}
	}
	for _, l := range seen {
		t.seen[l.variable()] = false
	}
	slices.Reverse(chain)
	return slices.Concat(units, chain)
}

// needed keeps the steps that the last one rests on, and numbers them afresh.
func (t *trimmer) needed() []Step {
	used := make([]bool, t.last()+1)
	used[t.last()] = true
	for i, step := range slices.Backward(t.steps) {
		if used[int(t.given)+1+i] {
			for _, hint := range step.Hints {
				used[hint] = true
			}
		}
	}
	var kept []Step
	renumbered := make([]int32, len(t.steps))
	for i, step := range t.steps {
		if !used[int(t.given)+1+i] {
			continue
		}
		for k, hint := range step.Hints {
			if hint > t.given {
				step.Hints[k] = renumbered[hint-t.given-1]
			}
		}
		kept = append(kept, step)
		renumbered[i] = t.given + int32(len(kept))
	}
	return kept
}
