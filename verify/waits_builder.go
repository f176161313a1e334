package verify

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// waitsBuilder merges the graphs of all headers into waits. It numbers the headers as they are added.
//
// Neighbouring headers mostly wait alike. So the bits of up to 64 first gather in one word
// for each buffer, where they stay in the cache, and reach the sets of the waits only by a flush.
type waitsBuilder struct {
	*waits
	graph *cdg.Sparse // gets an edge for each choice of each new wait

	pending []pendingHeaders // by buffer
	touched []route.Buffer   // those that have pending headers

	// patterns has one wait, without headers, for each different set of choices.
	patterns     []wait
	patternByKey map[string]int32
	lastPattern  []int32 // by first choice, counted from 1; it saves most look-ups in the map

	// Scratch.
	patternOf []int32 // by leader
	choices   choices
	key       []byte
}

// pendingHeaders is what a buffer has gathered since the last flush, with a bit for each header.
type pendingHeaders struct {
	waiting  uint64 // the headers that wait there, all by the same pattern
	injected uint64
	pattern  int32
	touched  bool
}

func newWaitsBuilder(design *route.Design, graph *cdg.Sparse) *waitsBuilder {
	buffers := design.Buffers()
	n := buffers.Count()
	return &waitsBuilder{
		waits: &waits{
			buffers:    buffers,
			messages:   design.Messages,
			of:         make([][]wait, n),
			injected:   make([]headerSet, n),
			causedBy:   map[queuedHeader]sender{},
			sinkInto:   map[queuedHeader]fabric.TerminalID{},
			longEnough: map[int]headerSet{},
		},
		graph:        graph,
		pending:      make([]pendingHeaders, n),
		patternByKey: map[string]int32{},
		lastPattern:  make([]int32, n),
	}
}

// add takes in the graph of the next header.
func (wb *waitsBuilder) add(g *stateGraph) {
	number := int32(len(wb.headers))
	if number%64 == 0 {
		wb.flush()
	}
	bit := uint64(1) << (number % 64)
	wb.headers = append(wb.headers, g.header)
	wb.patternOf = zeroed(wb.patternOf, len(g.states))

	for s := range int32(len(g.states)) {
		here := &g.states[s]
		if here.first == here.end {
			continue
		}
		if here.leader == s {
			wb.patternOf[s] = wb.findPattern(g, s)
		}

		if here.buffer == noBuffer {
			for _, to := range g.next(s) {
				first := g.states[to].buffer
				wb.touch(first).injected |= bit
				if source := g.sources[s]; source.role == fromSink {
					wb.sinkInto[queuedHeader{queue: first, header: number}] = source.terminal
				}
			}
			continue
		}
		if here.parent == noState {
			wb.causedBy[queuedHeader{queue: here.buffer, header: number}] = g.sources[s]
		}

		pending := wb.touch(here.buffer)
		pattern := wb.patternOf[here.leader]
		if pending.pattern != pattern {
			wb.flushWaiting(here.buffer)
			pending.pattern = pattern
		}
		pending.waiting |= bit
	}
}

// touch gives the pending headers of a buffer, and has the next flush visit it.
func (wb *waitsBuilder) touch(b route.Buffer) *pendingHeaders {
	pending := &wb.pending[b]
	if !pending.touched {
		pending.touched = true
		wb.touched = append(wb.touched, b)
	}
	return pending
}

// flush brings the waits and the graph up to date.
func (wb *waitsBuilder) flush() {
	for _, b := range wb.touched {
		wb.flushWaiting(b)
		wb.addToSet(&wb.injected[b], wb.pending[b].injected)
		wb.pending[b] = pendingHeaders{}
	}
	wb.touched = wb.touched[:0]
}

// flushWaiting moves the headers that are pending in a buffer to the wait of their pattern, which it adds if it is new.
func (wb *waitsBuilder) flushWaiting(b route.Buffer) {
	pending := &wb.pending[b]
	if pending.waiting == 0 {
		return
	}

	at, known := slices.BinarySearchFunc(wb.of[b], pending.pattern, func(w wait, pattern int32) int {
		return cmp.Compare(w.pattern, pattern)
	})
	if !known {
		w := wb.patterns[pending.pattern]
		wb.of[b] = slices.Insert(wb.of[b], at, w)
		for _, to := range w.choices {
			wb.graph.Add(int(b), int(to))
		}
	}
	wb.addToSet(&wb.of[b][at].headers, pending.waiting)
	pending.waiting = 0
}

// addToSet adds bits of the word that the latest header is in.
func (wb *waitsBuilder) addToSet(set *headerSet, bits uint64) {
	if bits == 0 || wb.headersOverflowed() {
		return
	}
	index := int32(len(wb.headers)-1) / 64
	last := len(*set) - 1
	if last >= 0 && (*set)[last].index == index {
		(*set)[last].bits |= bits
		return
	}
	*set = append(*set, headerWord{index: index, bits: bits})
	wb.headerWords++
}

// findPattern gives the pattern of a state that has moves, and adds it if it is new.
func (wb *waitsBuilder) findPattern(g *stateGraph, s int32) int32 {
	wb.choices = g.choicesAt(wb.choices, s)
	delivers := g.states[s].delivers

	last := &wb.lastPattern[wb.choices[0]]
	if *last > 0 {
		w := &wb.patterns[*last-1]
		if w.delivers == delivers && slices.Equal(w.choices, wb.choices) {
			return w.pattern
		}
	}

	wb.key = wb.key[:0]
	for _, b := range wb.choices {
		wb.key = binary.LittleEndian.AppendUint32(wb.key, uint32(b))
	}
	if delivers {
		wb.key = append(wb.key, 1)
	}
	pattern, known := wb.patternByKey[string(wb.key)]
	if !known {
		pattern = int32(len(wb.patterns))
		wb.patternByKey[string(wb.key)] = pattern
		wb.patterns = append(wb.patterns, wait{choices: slices.Clone(wb.choices), pattern: pattern, delivers: delivers})
	}
	*last = pattern + 1
	return pattern
}
