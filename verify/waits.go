package verify

import (
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// waits says what the packets in each buffer can be waiting for. The dependency graph cannot tell a packet that needs
// one buffer from a packet that needs any one of several. This can, and so all methods for adaptive routing work on it.
type waits struct {
	buffers  route.Buffers
	messages *route.Messages // may be nil
	of       [][]wait        // by buffer

	// headers gives the header that each number of a headerSet stands for.
	headers []route.Header
	// injected holds, by buffer, the headers that a source can put straight into it.
	injected []headerSet
	// causedBy tells why a header waits to leave a terminal's queue.
	causedBy map[queuedHeader]sender
	// sinkInto is a terminal that sends a header straight into a buffer, from the room of a sink.
	sinkInto map[queuedHeader]fabric.TerminalID
	// longEnough has, for a number of buffers, the headers whose packets can hold so many. It is filled on demand.
	longEnough map[int]headerSet
	// headerWords counts the words of all sets of headers.
	headerWords int

	mayCircle bool // some packet can come to a buffer twice
}

// wait is what the packets with some headers wait for in one buffer.
type wait struct {
	choices choices
	headers headerSet
	// pattern is the same for all waits with the same choices and delivers.
	pattern int32
	// delivers says that a terminal takes these packets too, so they are never blocked here.
	delivers bool
}

// queuedHeader is the number of a header in a buffer.
type queuedHeader struct {
	queue  route.Buffer
	header int32
}

// choices are the buffers of which a packet needs any one in order to move on, in ascending order.
type choices []route.Buffer

// choicesAt lists those of state s, in the memory of buf.
func (g *stateGraph) choicesAt(buf choices, s int32) choices {
	buf = buf[:0]
	for _, to := range g.next(s) {
		buf = append(buf, g.states[to].buffer)
	}
	slices.Sort(buf)
	return slices.Compact(buf)
}

// allIn reports whether there are choices, and all are in a set of buffers.
func (c choices) allIn(set []bool) bool {
	for _, b := range c {
		if !set[b] {
			return false
		}
	}
	return len(c) > 0
}

// blockedBy reports whether the packets cannot move while the marked buffers are full.
func (w *wait) blockedBy(full []bool) bool { return !w.delivers && w.choices.allIn(full) }

// maxHeaderWords bounds the memory of the sets of headers to about 1 GiB.
const maxHeaderWords = 1 << 25

// headersOverflowed reports whether the sets of headers were cut short. Nothing may then be concluded from them.
func (ws *waits) headersOverflowed() bool { return ws.headerWords > maxHeaderWords }

// waitsWithoutChoice takes each edge of a dependency graph as a wait for that one buffer. It has no headers.
func waitsWithoutChoice(buffers route.Buffers, g cdg.Graph) *waits {
	ws := &waits{buffers: buffers, of: make([][]wait, g.Vertices())}
	for b := range route.Buffer(len(ws.of)) {
		for _, to := range successors(g, b) {
			ws.of[b] = append(ws.of[b], wait{choices: choices{to}})
		}
	}
	return ws
}

// feeders lists, for each buffer, those from which a packet can move into it.
func (ws *waits) feeders() [][]route.Buffer {
	feeders := make([][]route.Buffer, len(ws.of))
	for from := range route.Buffer(len(ws.of)) {
		for _, w := range ws.of[from] {
			for _, to := range w.choices {
				known := feeders[to]
				if len(known) == 0 || known[len(known)-1] != from {
					feeders[to] = append(known, from)
				}
			}
		}
	}
	return feeders
}

// headersIn is all headers that can wait in a buffer.
func (ws *waits) headersIn(b route.Buffer) headerSet {
	var all headerSet
	for _, w := range ws.of[b] {
		all = union(all, w.headers)
	}
	return all
}

// headersMoving is those of some headers that can move from one buffer into another.
func (ws *waits) headersMoving(headers headerSet, from, to route.Buffer) headerSet {
	var moving headerSet
	for _, w := range ws.of[from] {
		if slices.Contains(w.choices, to) {
			moving = union(moving, intersection(headers, w.headers))
		}
	}
	return moving
}

// holding is those of some headers whose packets have flits enough to hold so many buffers.
func (ws *waits) holding(buffers int, headers headerSet) headerSet {
	if ws.messages == nil {
		return headers
	}
	long, isKnown := ws.longEnough[buffers]
	if !isKnown {
		for number, h := range ws.headers {
			if flits := ws.messages.Flits(h); flits == 0 || flits >= buffers {
				long = long.with(int32(number))
			}
		}
		ws.longEnough[buffers] = long
	}
	return intersection(headers, long)
}

// membersOf lists the buffers of a set.
func membersOf(set []bool) []route.Buffer {
	var buffers []route.Buffer
	for b, isIn := range set {
		if isIn {
			buffers = append(buffers, route.Buffer(b))
		}
	}
	return buffers
}
