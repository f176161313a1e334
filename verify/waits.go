package verify

import (
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/route"
)

// maxHeaderWords bounds the memory of the sets of headers to about 1 GiB.
const maxHeaderWords = 1 << 25

// options are the buffers of which a packet needs any one in order to move on, in ascending order.
type options []route.Buffer

// optionsAt appends those of state s.
func (j *journeys) optionsAt(buf options, s int32) options {
	for _, to := range j.next(s) {
		buf = append(buf, j.states[to].buffer)
	}
	slices.Sort(buf)
	return slices.Compact(buf)
}

func (o options) within(set []bool) bool {
	return len(o) > 0 && !slices.ContainsFunc(o, func(b route.Buffer) bool { return !set[b] })
}

// wait is what the packets with some headers wait for in one buffer.
type wait struct {
	options options
	headers headerSet
	kind    int32 // the same for the same options
	exits   bool  // a terminal takes them too, so they are never blocked here
}

// waits is all journeys at once, folded by what packets wait for. Headers are numbered as they are added.
type waits struct {
	buffers route.Buffers
	of      [][]wait // by buffer
	// entering holds, by buffer, the headers that a source can put straight into it.
	entering []headerSet
	headers  []route.Header
	caused   map[[2]int32]sender // by queue and header
	// words counts those of all sets. Past maxHeaderWords the sets grow no more, and are of no use.
	words   int
	wanders bool
}

// committed is the waits of packets that may be held to any one edge of a graph. It has no headers.
func committed(buffers route.Buffers, g cdg.Graph) *waits {
	ws := &waits{buffers: buffers, of: make([][]wait, g.Vertices())}
	for b := range ws.of {
		for _, to := range successors(g, b) {
			ws.of[b] = append(ws.of[b], wait{options: options{to}})
		}
	}
	return ws
}

func successors(g cdg.Graph, v int) (all []int32) {
	for _, word := range g.Successors(nil, v) {
		for ; word.Bits != 0; word.Bits &= word.Bits - 1 {
			all = append(all, int32(64*word.Index+bits.TrailingZeros64(word.Bits)))
		}
	}
	return all
}

// feeders lists, for each buffer, those from which a packet can move into it.
func (ws *waits) feeders() [][]route.Buffer {
	feeders := make([][]route.Buffer, len(ws.of))
	for b, list := range ws.of {
		for _, w := range list {
			for _, to := range w.options {
				if known := feeders[to]; len(known) == 0 || known[len(known)-1] != route.Buffer(b) {
					feeders[to] = append(known, route.Buffer(b))
				}
			}
		}
	}
	return feeders
}

// moving is those of some headers that can move from one buffer into another.
func (ws *waits) moving(headers headerSet, from, to route.Buffer) (all headerSet) {
	for _, w := range ws.of[from] {
		if slices.Contains(w.options, to) {
			all = either(nil, all, both(nil, headers, w.headers))
		}
	}
	return all
}
