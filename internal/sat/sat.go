// Package sat is the embedded SAT solver, and the trimmer of its proofs.
//
// It is a plain conflict-driven solver. It exists because the search needs
// what gophersat lacks: stopping on request, a budget of conflicts, a first
// guess, and several solves in one process. Its answers are never trusted:
// models are recounted and refutations replayed elsewhere.
//
// Formulas and proofs are laid out as in DIMACS: literals, each clause ended by 0.
package sat

import (
	"context"
	"slices"
)

// Status is one of the three answers.
type Status int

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

// Solve decides a formula over the variables 1 to variables. The model, given
// with Satisfiable, is indexed by variable. The answer is Unknown once ctx ends.
// The same arguments give the same result.
func Solve(ctx context.Context, variables int, formula []int32, o Options) (Status, []bool) {
	s := newSolver(variables, o)
	for clause := range Clauses(formula) {
		if len(s.arena)&0xfff == 0 && ctx.Err() != nil {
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
		s.saved[v] = lit(2*v + 1)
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
		if step%256 == 0 && ctx.Err() != nil {
			return Unknown
		}
		conflict := s.propagate()
		switch {
		case conflict != none && len(s.levels) == 0:
			return Unsatisfiable
		case conflict != none:
			s.rememberTarget()
			s.schedule.conflict(s.learn(conflict))
			s.queue.decay(s.schedule.calm)
			if s.schedule.conflicts == s.Conflicts {
				return Unknown
			}
		case s.schedule.restartDue():
			s.restart()
		case !s.decide():
			return Satisfiable
		}
	}
}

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

func (s *solver) rememberTarget() {
	if sound := s.levels[len(s.levels)-1]; s.schedule.calm && sound > s.targetSize {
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
	if s.schedule.restart() {
		s.targetSize = 0
	}
	if s.schedule.reduceDue() {
		s.reduce()
	}
}

// reduce drops most of the learnt clauses that have lain idle, worst first. It runs
// at level 0, where analysis never asks for a reason.
func (s *solver) reduce() {
	var idle []ref
	for _, c := range s.learnts {
		if info := &s.arena[c+infoField]; *info&usedFlag != 0 {
			*info &^= usedFlag
		} else if *info > keptGlue {
			idle = append(idle, c)
		}
	}
	slices.SortStableFunc(idle, func(a, b ref) int {
		if glue := s.arena[b+infoField] - s.arena[a+infoField]; glue != 0 {
			return int(glue)
		}
		return len(s.clause(b)) - len(s.clause(a))
	})
	for _, c := range idle[:len(idle)*3/4] {
		s.Proof.record(dropped, s.clause(c))
		s.arena[c+infoField] = droppedInfo
	}
	s.compact()
}

// compact closes the gaps among the learnt clauses, which follow the formula's.
func (s *solver) compact() {
	if len(s.learnts) == 0 {
		return
	}
	first := s.learnts[0]
	for l, watchers := range s.watches {
		s.watches[l] = slices.DeleteFunc(watchers, func(w watcher) bool { return w.clause&^binaryFlag >= first })
	}
	end, kept := first, s.learnts[:0]
	for _, c := range s.learnts {
		if s.arena[c+infoField] != droppedInfo {
			size := copy(s.arena[end:], s.arena[c:int(c)+headerSize+len(s.clause(c))])
			s.watch(end)
			kept, end = append(kept, end), end+ref(size)
		}
	}
	s.arena, s.learnts = s.arena[:end], kept
}
