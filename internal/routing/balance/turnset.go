package balance

import (
	"cmp"
	"slices"
)

type turnState uint8

const (
	untried turnState = iota
	admitted
	refused
)

// turnSet is a set of turns that grows and never holds a cycle. All of its
// turns are forward, and it moves channels to keep them so.
type turnSet struct {
	*network
	*ranking
	state []turnState // by turn
	// searched counts the channels that admit has looked at.
	searched int

	// Room for moveAbove: the channels that it has found, as a list and by channel.
	found []int32
	seen  []bool
}

// newTurnSet starts with the forward turns that have weight.
func (n *network) newTurnSet(k *ranking, weight []int64) *turnSet {
	s := &turnSet{
		network: n,
		ranking: k,
		state:   make([]turnState, n.turns),
		seen:    make([]bool, n.channels()),
	}
	n.eachTurn(func(a, b int32, turn int) {
		if weight[turn] > 0 && k.forward(a, b) {
			s.state[turn] = admitted
		}
	})
	return s
}

func (s *turnSet) clone() *turnSet {
	return &turnSet{
		network: s.network,
		ranking: s.ranking.clone(),
		state:   slices.Clone(s.state),
		seen:    s.seen, // all false between calls
	}
}

// admit adds the turn from a onto b unless it would close a cycle. A nil set
// admits every turn, and every set admits an arrival, where b is none.
func (s *turnSet) admit(a, b int32) bool {
	if s == nil || b == none {
		return true
	}
	state := &s.state[s.turn(a, b)]
	if *state == untried {
		*state = refused
		if s.forward(a, b) || s.moveAbove(a, b) {
			*state = admitted
		}
	}
	return *state == admitted
}

// hasRefused reports whether the turn from a onto b is already known to close a cycle.
func (s *turnSet) hasRefused(a, b int32) bool {
	return s != nil && b != none && s.state[s.turn(a, b)] == refused
}

// moveAbove ranks b, and all that must follow it, above a. It reports false if a is among them.
func (s *turnSet) moveAbove(a, b int32) bool {
	s.findFollowers(b, a)
	closesCycle := s.seen[a]
	if !closesCycle {
		low := s.place(b)
		span := s.order[low : s.place(a)+1]
		slices.SortFunc(s.found, func(x, y int32) int { return cmp.Compare(s.rank[x], s.rank[y]) })
		staying := slices.DeleteFunc(span, func(c int32) bool { return s.seen[c] })
		copy(span[len(staying):], s.found)
		for i, c := range span {
			s.rank[c] = (low + int64(i)) * spacing
		}
	}

	s.searched += len(s.found)
	for _, c := range s.found {
		s.seen[c] = false
	}
	return !closesCycle
}

// findFollowers finds the channels up to the rank of limit to which admitted turns lead from start.
// It stops early if it finds limit itself.
func (s *turnSet) findFollowers(start, limit int32) {
	s.found = append(s.found[:0], start)
	s.seen[start] = true
	for i := 0; i < len(s.found) && !s.seen[limit]; i++ {
		c := s.found[i]
		at := s.to[c]
		for next := s.first[at]; next < s.first[at+1]; next++ {
			isCandidate := !s.seen[next] && s.rank[next] <= s.rank[limit]
			if isCandidate && s.state[s.turn(c, next)] == admitted {
				s.found = append(s.found, next)
				s.seen[next] = true
			}
		}
	}
}
