package balance

import "slices"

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
	state []turnState
	found []int32
	seen  []bool
	// searched counts the channels that admit has looked at.
	searched int
}

// newTurnSet starts with the forward turns that have weight.
func (n *network) newTurnSet(k *ranking, weight []int64) *turnSet {
	s := &turnSet{network: n, ranking: k, state: make([]turnState, n.turns), seen: make([]bool, n.channels())}
	n.eachTurn(func(a, b int32, turn int) {
		if weight[turn] > 0 && k.forward(a, b) {
			s.state[turn] = admitted
		}
	})
	return s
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
		if s.forward(a, b) || s.moveBehind(a, b) {
			*state = admitted
		}
	}
	return *state == admitted
}

// moveBehind ranks b, and all that must follow it, above a. It reports false if a is among them.
func (s *turnSet) moveBehind(a, b int32) bool {
	s.found = append(s.found[:0], b)
	s.seen[b] = true
	defer func() {
		s.searched += len(s.found)
		for _, c := range s.found {
			s.seen[c] = false
		}
	}()
	for i := 0; i < len(s.found) && !s.seen[a]; i++ {
		c := s.found[i]
		for next := s.first[s.to[c]]; next < s.first[s.to[c]+1]; next++ {
			if !s.seen[next] && s.rank[next] <= s.rank[a] && s.state[s.turn(c, next)] == admitted {
				s.found = append(s.found, next)
				s.seen[next] = true
			}
		}
	}
	if s.seen[a] {
		return false
	}
	low := s.rank[b] / spacing
	between := s.order[low : s.rank[a]/spacing+1]
	slices.SortFunc(s.found, func(x, y int32) int { return int((s.rank[x] - s.rank[y]) / spacing) })
	stayed := slices.DeleteFunc(between, func(c int32) bool { return s.seen[c] })
	for i, c := range append(stayed, s.found...) {
		s.rank[c] = (low + int64(i)) * spacing
	}
	return true
}
