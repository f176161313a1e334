package verify

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// noBuffer stands for a packet that still waits in its source.
const noBuffer route.Buffer = -1

// noState is the parent of a source's state.
const noState int32 = -1

// stateGraph is all that the packets with one header can do. Its first states
// are those of the sources, and the rest follow breadth first.
type stateGraph struct {
	header  route.Header
	sources []sender
	states  []state
	moves   []int32 // the states that each state leads to, one list after another
	// passes has the illegal detours of an OFC plan. The move of such a detour leads straight
	// to its second buffer, as the packet never waits in the first for room.
	passes []pass
}

// state is a place that a packet can get to.
type state struct {
	// buffer is where the packet lies. At a source it is noBuffer, or the queue of the message that causes it.
	buffer route.Buffer
	parent int32 // the state from which it was first reached, or noState
	// Its moves are stateGraph.moves[first:end].
	first, end int32
	// leader is the first state with the very same moves, which may be this one.
	// Work that depends only on the moves is done for the leader alone.
	leader int32

	delivers    bool // a terminal will take the packet from here
	misdelivers bool // it may be handed to the wrong terminal
	cutOff      bool // a visitor has found every way here blocked, so the packet causes no others
}

// pass is the first hop of an illegal detour.
type pass struct {
	from    int32 // a state
	through route.Buffer
}

// next lists the states that s leads to.
func (g *stateGraph) next(s int32) []int32 { return g.moves[g.states[s].first:g.states[s].end] }

func (g *stateGraph) isMulticast() bool { return g.header.Dest == fabric.NoTerminal }

// waysOut counts the moves of state s, and delivery as one more.
func (g *stateGraph) waysOut(s int32) int {
	if g.states[s].delivers {
		return len(g.next(s)) + 1
	}
	return len(g.next(s))
}

// waysPart reports whether the packets in some state may go on to different routers, or to be treated differently.
// A choice among lanes or parallel cables alone is none.
func (g *stateGraph) waysPart() bool {
	if len(g.passes) > 0 {
		return true
	}
	for s := range int32(len(g.states)) {
		if g.states[s].leader != s || g.waysOut(s) < 2 {
			continue
		}
		next := g.next(s)
		goesElsewhere := func(to int32) bool { return g.states[to].leader != g.states[next[0]].leader }
		if g.states[s].delivers || slices.ContainsFunc(next, goesElsewhere) {
			return true
		}
	}
	return false
}

// eachDependency shows visit each two buffers that a packet takes in a row
// after its source, with the state of the first.
func (g *stateGraph) eachDependency(visit func(s int32, held, awaited route.Buffer)) {
	for s := int32(len(g.sources)); int(s) < len(g.states); s++ {
		for _, to := range g.next(s) {
			visit(s, g.states[s].buffer, g.states[to].buffer)
		}
	}
}

// packetTo is a packet that comes by a shortest way to state s.
func (g *stateGraph) packetTo(s int32) check.Packet {
	path := []route.Buffer{}
	for g.states[s].parent != noState {
		path = append(path, g.states[s].buffer)
		s = g.states[s].parent
	}
	slices.Reverse(path)
	return g.sources[s].packet(g.header, path)
}
