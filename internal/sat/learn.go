package sat

// The info word of a learnt clause holds its glue, the number of decision
// levels that it spanned. A clause of the formula has 0 there.
const (
	usedFlag    lit = 1 << 30
	droppedInfo lit = -1
	keptGlue        = 2 // clauses this good are never dropped
)

// mark is what conflict analysis knows about a variable.
type mark uint8

const (
	unmarked mark = iota
	implied       // in the learnt clause, or follows from its literals
	needed        // known not to follow
)

// maxDepth bounds the recursion of minimisation.
const maxDepth = 100

// learn derives a clause from a conflict, jumps back to where that clause forces
// a literal, and returns its glue.
func (s *solver) learn(conflict ref) int {
	s.firstCut(conflict)
	clause := s.minimise()
	glue, back := s.levelsOf(clause)
	s.backtrack(int(back))

	s.Proof.record(learnt, clause)
	reason := none
	if len(clause) > 1 {
		reason = s.store(clause, lit(glue)|usedFlag)
		s.watch(reason)
		s.learnts = append(s.learnts, reason)
	}
	s.assign(clause[0], reason)
	return glue
}

// minimise returns s.learnt without the literals that the others force, and clears the marks.
func (s *solver) minimise() []lit {
	kept := s.learnt[:1]
	for _, l := range s.learnt[1:] {
		if !s.follows(l.variable(), 0) {
			kept = append(kept, l)
		}
	}

	for _, v := range s.marked {
		s.marks[v] = unmarked
	}
	s.marked = s.marked[:0]
	return kept
}

// levelsOf counts the decision levels of a learnt clause after its first literal,
// and finds the highest. It moves a literal of that level second, to be watched.
func (s *solver) levelsOf(clause []lit) (glue int, highest int32) {
	stamp := s.schedule.conflicts + 1 // new for each conflict, so that onLevel needs no clearing
	for i := 1; i < len(clause); i++ {
		level := s.level[clause[i].variable()]
		if s.onLevel[level] != stamp {
			s.onLevel[level] = stamp
			glue++
		}
		if level > highest {
			highest = level
			clause[1], clause[i] = clause[i], clause[1]
		}
	}
	return glue, highest
}

// firstCut resolves the conflict until one literal of the last level is left,
// and leaves the clause in s.learnt with that literal first.
func (s *solver) firstCut(conflict ref) {
	s.learnt = append(s.learnt[:0], 0)
	open := 0 // marked literals of the last level that are not yet resolved
	position := len(s.trail)
	for c := conflict; ; c = s.reason[s.trail[position].variable()] {
		if s.arena[c+infoField] != 0 {
			s.arena[c+infoField] |= usedFlag
		}
		for _, l := range s.clause(c) {
			v := l.variable()
			if s.marks[v] != unmarked || s.level[v] == 0 {
				continue
			}
			s.mark(v, implied)
			s.queue.bump(v)
			if int(s.level[v]) == len(s.levels) {
				open++
			} else {
				s.learnt = append(s.learnt, l)
			}
		}
		position--
		for s.marks[s.trail[position].variable()] == unmarked {
			position--
		}
		open--
		if open == 0 {
			s.learnt[0] = s.trail[position] ^ 1
			return
		}
	}
}

func (s *solver) mark(v int32, m mark) {
	s.marks[v] = m
	s.marked = append(s.marked, v)
}

// follows reports whether the other literals of the learnt clause force v.
func (s *solver) follows(v int32, depth int) bool {
	if s.reason[v] == none || depth > maxDepth {
		return false
	}
	for _, l := range s.clause(s.reason[v]) {
		u := l.variable()
		if u == v || s.level[u] == 0 || s.marks[u] == implied {
			continue
		}
		if s.marks[u] == needed {
			return false
		}
		if !s.follows(u, depth+1) {
			s.mark(u, needed)
			return false
		}
		s.mark(u, implied)
	}
	return true
}
