package sat

// schedule says when to restart and when to drop clauses. It alternates between
// eager phases, which restart as soon as learnt clauses get worse and suit
// refutations, and calm ones, which seldom restart and suit finding a model.
type schedule struct {
	conflicts   int64
	calm        bool
	phaseLength int64
	phaseEnd    int64
	lastRestart int64
	// recent and usual are moving averages of glue, in units of 2^-16.
	recent, usual int64
	// run and luby step through the Luby sequence 1 1 2 1 1 2 4 …
	run, luby  int64
	reductions int64
	nextReduce int64
}

// All of these count conflicts.
const (
	firstPhase   = 1000 // and what each phase adds to the one before
	calmInterval = 256  // between calm restarts, times the Luby sequence
	firstReduce  = 2000
	reduceGrowth = 100 // of the interval between reductions
	recentWindow = 32
	usualWindow  = 8192
)

func newSchedule() schedule {
	return schedule{
		calm:        true,
		phaseLength: firstPhase,
		phaseEnd:    firstPhase,
		run:         1,
		luby:        1,
		nextReduce:  firstReduce,
	}
}

func (s *schedule) conflict(glue int) {
	s.conflicts++
	s.recent += (int64(glue)<<16 - s.recent) / min(s.conflicts, recentWindow)
	s.usual += (int64(glue)<<16 - s.usual) / min(s.conflicts, usualWindow)
}

func (s *schedule) restartDue() bool {
	since := s.conflicts - s.lastRestart
	switch {
	case s.conflicts >= s.phaseEnd || s.conflicts >= s.nextReduce:
		return true
	case s.calm:
		return since >= s.luby*calmInterval
	}
	aTenthWorse := 10*s.recent > 11*s.usual
	return since >= 2 && aTenthWorse
}

// restart notes one, and reports whether it begins a new phase.
func (s *schedule) restart() bool {
	s.lastRestart = s.conflicts
	if s.calm && s.run&-s.run == s.luby {
		s.run++
		s.luby = 1
	} else if s.calm {
		s.luby *= 2
	}
	if s.conflicts < s.phaseEnd {
		return false
	}
	s.calm = !s.calm
	s.phaseLength += firstPhase
	s.phaseEnd = s.conflicts + s.phaseLength
	return true
}

// reduceDue reports whether to drop clauses now, and if so sets the next time.
func (s *schedule) reduceDue() bool {
	if s.conflicts < s.nextReduce {
		return false
	}
	s.reductions++
	s.nextReduce = s.conflicts + firstReduce + s.reductions*reduceGrowth
	return true
}
