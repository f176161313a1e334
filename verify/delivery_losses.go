package verify

import (
	"slices"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// lossFinder tells which packets of a stateGraph may be lost, and where. Its memory serves the next graph.
//
// A state is doomed if a packet there may be misdelivered, can no longer arrive, or may be kept circling by its hash.
type lossFinder struct {
	reversed reversedMoves

	// All of these are by state.
	nearestExit []int32 // a state that delivers, or noState if it reaches none
	nearestDoom []int32 // a doomed state, likewise
	loopMoves   []int32 // how many of its moves can lead round a loop, under a steady hash
	// endings and loopEndings remember where lost packets end: in general, and if a hash keeps them circling.
	endings, loopEndings []ending

	walk []int32 // scratch
}

// ending is the state at fault for a lost packet, and how.
type ending struct {
	kind   faultKind
	state  int32
	known  bool
	walked bool // not known yet, but on the walk at hand
}

// analyse finds the doomed states of g.
func (l *lossFinder) analyse(g *stateGraph, hashing route.Hashing) {
	l.endings = zeroed(l.endings, len(g.states))
	l.loopEndings = zeroed(l.loopEndings, len(g.states))
	l.loopMoves = zeroed(l.loopMoves, len(g.states))
	l.reversed.index(g)

	l.nearestExit = l.reversed.nearest(l.nearestExit, func(s int32) bool { return g.states[s].delivers })
	if hashing == route.SteadilyHashed {
		l.countLoopMoves(g)
	}
	l.nearestDoom = l.reversed.nearest(l.nearestDoom, func(s int32) bool {
		return g.states[s].misdelivers || l.nearestExit[s] == noState || l.loopMoves[s] > 0
	})
}

// countLoopMoves is for a steady hash, which picks the same hop whenever a packet comes by, so that it never leaves
// a loop. It peels off the states from which every way ends, and what is left leads to a loop.
func (l *lossFinder) countLoopMoves(g *stateGraph) {
	var loopFree []int32
	for s := range int32(len(g.states)) {
		l.loopMoves[s] = int32(len(g.next(s)))
		if l.loopMoves[s] == 0 {
			loopFree = append(loopFree, s)
		}
	}

	for i := 0; i < len(loopFree); i++ {
		for from := range l.reversed.into(loopFree[i]) {
			l.loopMoves[from]--
			if l.loopMoves[from] == 0 {
				loopFree = append(loopFree, from)
			}
		}
	}
}

func (l *lossFinder) mayLose(source int32) bool { return l.nearestDoom[source] != noState }

// onlyCircles reports whether a loop under a steady hash is all that dooms state s.
func (l *lossFinder) onlyCircles(g *stateGraph, s int32) bool {
	return l.loopMoves[s] > 0 && l.nearestExit[s] != noState && !g.states[s].misdelivers
}

// towardLoop is the first move of state s that can lead round a loop. It must have one.
func (l *lossFinder) towardLoop(g *stateGraph, s int32) int32 {
	moves := g.next(s)
	return moves[slices.IndexFunc(moves, func(to int32) bool { return l.loopMoves[to] > 0 })]
}

// lostPacket is the evidence for a source that may lose packets. Its path ends
// in a doomed state, or where it has come round a loop.
func (l *lossFinder) lostPacket(g *stateGraph, source int32) check.Packet {
	s := l.nearestDoom[source]
	packet := g.packetTo(s)
	if !l.onlyCircles(g, s) {
		return packet
	}

	passed := map[int32]bool{}
	for !passed[s] {
		passed[s] = true
		s = l.towardLoop(g, s)
		packet.Path = append(packet.Path, g.states[s].buffer)
	}
	return packet
}

// endingOf follows a lost packet on from its doomed state, until it meets a dead end or comes round a loop.
// Every state on the way remembers the ending, so none is walked through twice.
func (l *lossFinder) endingOf(g *stateGraph, source int32) ending {
	s := l.nearestDoom[source]
	circles := l.onlyCircles(g, s)
	endings := l.endings
	if circles {
		endings = l.loopEndings
	}

	l.walk = l.walk[:0]
	for !endings[s].known {
		switch {
		case endings[s].walked:
			// The same state stands for the loop, wherever a packet enters it.
			loop := l.walk[slices.Index(l.walk, s):]
			endings[s] = ending{kind: forwardingLoop, state: slices.Min(loop), known: true}
		case g.states[s].misdelivers && !circles:
			endings[s] = ending{kind: wrongHost, state: s, known: true}
		case len(g.next(s)) == 0:
			endings[s] = ending{kind: blackHole, state: s, known: true}
		default:
			endings[s].walked = true
			l.walk = append(l.walk, s)
			if circles {
				s = l.towardLoop(g, s)
			} else {
				s = g.next(s)[0] // no way leads out, so any will do
			}
		}
	}

	for _, passed := range l.walk {
		endings[passed] = endings[s]
	}
	return endings[s]
}

// reversedMoves has the moves into each state of a stateGraph, as linked lists. Moves are numbered from 1.
type reversedMoves struct {
	last     []int32 // by state: the last move into it, or 0
	previous []int32 // by move: the one before it into the same state, or 0
	from     []int32 // by move: the state that it leaves
	queue    []int32 // scratch
}

func (r *reversedMoves) index(g *stateGraph) {
	r.last = zeroed(r.last, len(g.states))
	r.previous = append(r.previous[:0], 0)
	r.from = append(r.from[:0], 0)
	for s := range int32(len(g.states)) {
		for _, to := range g.next(s) {
			r.previous = append(r.previous, r.last[to])
			r.from = append(r.from, s)
			r.last[to] = int32(len(r.from) - 1)
		}
	}
}

// into yields the state that each move into s leaves.
func (r *reversedMoves) into(s int32) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		for move := r.last[s]; move != 0; move = r.previous[move] {
			if !yield(r.from[move]) {
				return
			}
		}
	}
}

// nearest gives, for each state, a nearest marked one that it can reach, or noState. It reuses buf.
func (r *reversedMoves) nearest(buf []int32, isMarked func(s int32) bool) []int32 {
	nearest := zeroed(buf, len(r.last))
	r.queue = r.queue[:0]
	for s := range int32(len(nearest)) {
		nearest[s] = noState
		if isMarked(s) {
			nearest[s] = s
			r.queue = append(r.queue, s)
		}
	}

	for i := 0; i < len(r.queue); i++ {
		s := r.queue[i]
		for from := range r.into(s) {
			if nearest[from] == noState {
				nearest[from] = nearest[s]
				r.queue = append(r.queue, from)
			}
		}
	}
	return nearest
}
