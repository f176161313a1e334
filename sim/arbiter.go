package sim

// arbiter shares a contended output among the heads that wait for it as
// BookSim's iSLIP allocator does: in the order of the input ports, starting
// behind the port that was served last. One pointer serves all lanes of the
// output, so the flits of one lane keep resetting the turn of the other. Under
// Valiant that costs up to 6% of the saturated throughput, which serving the
// oldest first would not show.
type arbiter struct {
	winner []laneID // by output lane, in this cycle; 0 if none, since no flit is ever in lane 0 of a mesh
	won    []laneID // the output lanes that have one
}

func newArbiter(lanes int) *arbiter { return &arbiter{winner: make([]laneID, lanes)} }

// arbitrate puts the winners of this cycle at the front of the busy list.
func (e *engine) arbitrate() {
	a := e.arbiter
	a.won = a.won[:0]
	for _, in := range e.busy {
		out := e.lanes[in].out
		if out < 0 || e.lanes[out].credits == 0 || e.lanes[out].freeAt > e.now {
			continue
		}
		// Distances from the next input in turn wrap around as unsigned numbers.
		next := e.linkOf(out).served + 1
		rival := a.winner[out]
		if rival == 0 {
			a.won = append(a.won, out)
		}
		if rival == 0 || uint32(in>>e.laneBits-next) < uint32(rival>>e.laneBits-next) {
			a.winner[out] = in
		}
	}
	if len(a.won) == 0 {
		return
	}

	winners := e.served[:0]
	others := e.busy[:0]
	for _, in := range e.busy {
		out := e.lanes[in].out
		if out >= 0 && a.winner[out] == in {
			winners = append(winners, in)
			a.winner[out] = 0
		} else {
			others = append(others, in)
		}
	}
	e.busy = append(winners, others...)
	e.served = others
}
