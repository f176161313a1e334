package sim

// When detours are forced, as in a search for deadlock, the queues of a protocol and the branches of its multicast
// packets rest now and then. Prompt ones can keep step with each other for ever, while a proof holds for any delays.
const (
	// A queue rests after one flit in so many, and one branch in so many rests before its head.
	queueRestOdds  = 16
	branchRestOdds = 2
	// Rests are of every order of size up to 2^restBits cycles, since nobody knows which a race needs.
	restBits = 7
)

// rest gives the cycle before which something may not move. It lies ahead with a chance of 1 in odds.
func (q *hostQueues) rest(odds int32) cycle {
	if !q.rests || q.chance.below(odds) != 0 {
		return 0
	}
	return q.now + q.chance.below(2<<q.chance.below(restBits))
}
