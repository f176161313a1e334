// Package sat is the embedded SAT solver, and the trimmer of its proofs.
//
// It is a plain conflict-driven solver. It exists because the search needs
// what gophersat lacks: stopping on request, a budget of conflicts, a first
// guess, and several solves in one process. Its answers are never trusted:
// models are recounted and refutations replayed elsewhere.
//
// Formulas and proofs are laid out as in DIMACS: literals, each clause ended by 0.
//
// Start at [Solve] and its loop, search. propagate.go and learn.go are the two
// halves of that loop, and [Trim] turns its log into a proof.
package sat

import (
	"context"
	"slices"
)

// Status is one of the three answers.
type Status int

// The answers.
const (
	Unknown Status = iota
	Satisfiable
	Unsatisfiable
)

// Options steer one solve.
type Options struct {
	// Conflicts ends the solve with Unknown after so many; 0 sets no limit.
	Conflicts int64
	// Guess lists literals to try true first.
	Guess []int32
	// Proof, unless nil, is told each clause that is learnt or dropped.
	Proof *Proof
}

// How often the context is looked at.
const (
	loadPoll   = 4096 // on average, in clauses loaded
	searchPoll = 256  // in decisions and conflicts
)

// Solve decides a formula over the variables 1 to variables. The model, given
// with Satisfiable, is indexed by variable. The answer is Unknown once ctx ends.
// The same arguments give the same result.
func Solve(ctx context.Context, variables int, formula []int32, o Options) (Status, []bool) {
	s := newSolver(variables, o)
	for clause := range Clauses(formula) {
		if len(s.arena)%loadPoll == 0 && ctx.Err() != nil {
			return Unknown, nil
		}
		if !s.load(clause) {
			return Unsatisfiable, nil
		}
	}
	status := s.search(ctx)
	if status != Satisfiable {
		return status, nil
	}
	model := make([]bool, variables+1)
	for v := range model {
		model[v] = s.value[2*v] > 0
	}
	return status, model
}

type solver struct {
	propagator
	Options
	learnts []ref
	queue   queue
	// saved is each variable's last sign; target its sign in the longest
	// assignment without a conflict, which calm phases steer back to.
	saved, target []lit
	targetSize    int
	schedule      schedule

	// Scratch space of conflict analysis.
	marks   []mark
	marked  []int32
	learnt  []lit
	onLevel []int64
}

func newSolver(variables int, o Options) *solver {
	s := &solver{
		propagator: newPropagator(variables),
		Options:    o,
		queue:      newQueue(variables),
		saved:      make([]lit, variables+1),
		marks:      make([]mark, variables+1),
		onLevel:    make([]int64, variables+2),
		schedule:   newSchedule(),
	}
	for v := range s.saved {
		s.saved[v] = lit(2*v + 1) // false
	}
	for _, l := range o.Guess {
		s.saved[internal(l).variable()] = internal(l)
	}
	s.target = slices.Clone(s.saved)
	return s
}

// load adds a clause of the formula, and reports false if it is already refuted.
func (s *solver) load(clause []int32) bool {
	literals, tautology := normalise(s.learnt[:0], clause)
	s.learnt = literals
	switch {
	case tautology:
	case len(literals) > 1:
		s.watch(s.store(literals, 0))
	case len(literals) == 0 || s.value[literals[0]] < 0:
		return false
	case s.value[literals[0]] == 0:
		s.assign(literals[0], none)
	}
	return true
}

func (s *solver) search(ctx context.Context) Status {
	for step := 0; ; step++ {
		if step%searchPoll == 0 && ctx.Err() != nil {
			return Unknown
		}
		conflict := s.propagate()
		switch {
		case conflict != none && len(s.levels) == 0:
			return Unsatisfiable
		case conflict != none:
			s.rememberTarget()
			glue := s.learn(conflict)
			s.schedule.conflict(glue)
			s.queue.decay(s.schedule.calm)
			if s.schedule.conflicts == s.Conflicts {
				return Unknown
			}
		case s.schedule.restartDue():
			s.restart()
		default:
			decided := s.decide()
			if !decided {
				return Satisfiable
			}
		}
	}
}

// decide opens a new level with the most active open variable. It reports false if none is open.
func (s *solver) decide() bool {
	for {
		v, ok := s.queue.pop()
		if !ok {
			return false
		}
		if s.value[2*v] == 0 {
			s.levels = append(s.levels, len(s.trail))
			if s.schedule.calm {
				s.assign(s.target[v], none)
			} else {
				s.assign(s.saved[v], none)
			}
			return true
		}
	}
}

// rememberTarget keeps the part of the trail before the level of a conflict, if it is the longest so far.
func (s *solver) rememberTarget() {
	sound := s.levels[len(s.levels)-1]
	if s.schedule.calm && sound > s.targetSize {
		s.targetSize = sound
		for _, l := range s.trail[:sound] {
			s.target[l.variable()] = l
		}
	}
}

func (s *solver) backtrack(level int) {
	if level >= len(s.levels) {
		return
	}
	for _, l := range s.trail[s.levels[level]:] {
		s.saved[l.variable()] = l
		s.queue.push(l.variable())
	}
	s.undo(s.levels[level])
	s.levels = s.levels[:level]
}

func (s *solver) restart() {
	s.backtrack(0)
	newPhase := s.schedule.restart()
	if newPhase {
		s.targetSize = 0
	}
	if s.schedule.reduceDue() {
		s.reduce()
	}
}
