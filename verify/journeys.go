package verify

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// noBuffer stands for a packet that still waits in its source.
const noBuffer route.Buffer = -1

// state is a place that a packet of one header can get to.
type state struct {
	buffer route.Buffer
	parent int32 // the state from which it was first reached, or −1 in a source
	first  int32 // its moves are journeys.moves[first:end]
	end    int32
	like   int32 // the first state with the very same moves, which may be this one
	exits  bool  // a terminal will take it from here
	strays bool  // it may be handed to the wrong terminal
	cutOff bool  // a visitor has found no way here, so it causes nothing
}

// sender is a terminal that sends of its own accord, or because of a message in its queue.
type sender struct {
	terminal fabric.TerminalID
	cause    *check.Packet // whose path ends in that queue
}

// journeys is the graph of all that packets with one header can do. Its first
// states are the sources, and the rest follow breadth first.
type journeys struct {
	header  route.Header
	chained bool // evidence must say which message a cause sends
	sources []sender
	states  []state
	moves   []int32
	// passes holds, for each illegal detour, the state where it starts and its first buffer.
	// Its move leads straight to the second, as the packet never waits in the first for room.
	passes [][2]int32
}

func (j *journeys) next(s int32) []int32 { return j.moves[j.states[s].first:j.states[s].end] }

func (j *journeys) multicast() bool { return j.header.Dest == fabric.NoTerminal }

// choices counts the ways out of state s, of which the packet takes one.
func (j *journeys) choices(s int32) int {
	if j.states[s].exits {
		return len(j.next(s)) + 1
	}
	return len(j.next(s))
}

// packet is a shortest way from a source to state s.
func (j *journeys) packet(s int32) check.Packet {
	path := []route.Buffer{}
	for ; j.states[s].parent >= 0; s = j.states[s].parent {
		path = append(path, j.states[s].buffer)
	}
	slices.Reverse(path)
	return j.sources[s].packet(j.header, path, j.chained)
}

// packet is what s sends along a path, after all that caused it.
func (s sender) packet(h route.Header, path []route.Buffer, chained bool) check.Packet {
	if s.cause == nil {
		return check.Packet{Source: s.terminal, Dest: h.Dest, Tag: h.Tag, Path: path}
	}
	p := *s.cause
	p.Path = slices.Concat(p.Path, path)
	if chained {
		p.Then = append(slices.Clip(p.Then), check.Caused(h))
	}
	return p
}
