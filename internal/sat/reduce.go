package sat

import "slices"

// reduce drops three quarters of the learnt clauses that have lain idle, worst first.
// It runs at level 0, where analysis never asks for a reason.
func (s *solver) reduce() {
	var idle []ref
	for _, c := range s.learnts {
		info := &s.arena[c+infoField]
		if *info&usedFlag != 0 {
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
	end := first
	kept := s.learnts[:0]
	for _, c := range s.learnts {
		if s.arena[c+infoField] != droppedInfo {
			size := copy(s.arena[end:], s.arena[c:int(c)+headerSize+len(s.clause(c))])
			s.watch(end)
			kept = append(kept, end)
			end += ref(size)
		}
	}
	s.arena = s.arena[:end]
	s.learnts = kept
}
