package verify

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/route"
)

// folding is waits under way.
type folding struct {
	*waits
	graph *cdg.Sparse // is told of each dependency

	kinds    map[string]int32
	all      []wait  // by kind, without headers
	lastKind []int32 // by first option, from 1
	kindOf   []int32 // by state
	// Neighbouring headers mostly wait alike, so their bits gather here, where they stay in the cache.
	recent  []recent // by buffer
	touched []route.Buffer
	scratch options
	key     []byte
}

type recent struct {
	waiting, entering uint64
	kind              int32
	listed            bool
}

func newFolding(buffers route.Buffers, graph *cdg.Sparse) *folding {
	n := buffers.Count()
	return &folding{
		waits: &waits{
			buffers:  buffers,
			of:       make([][]wait, n),
			entering: make([]headerSet, n),
			caused:   map[[2]int32]sender{},
		},
		graph:    graph,
		kinds:    map[string]int32{},
		lastKind: make([]int32, n),
		recent:   make([]recent, n),
	}
}

func (f *folding) add(j *journeys) {
	if len(f.headers)%64 == 0 {
		f.flush()
	}
	id := int32(len(f.headers))
	f.headers, f.kindOf = append(f.headers, j.header), resized(f.kindOf, len(j.states))
	for s := range int32(len(j.states)) {
		here := &j.states[s]
		switch {
		case here.first == here.end:
			continue
		case here.like == s:
			f.kindOf[s] = f.kind(j, s)
		}
		if here.buffer == noBuffer {
			for _, to := range j.next(s) {
				f.touch(j.states[to].buffer).entering |= 1 << (id % 64)
			}
			continue
		}
		if here.parent < 0 {
			f.caused[[2]int32{here.buffer, id}] = j.sources[s]
		}
		r := f.touch(here.buffer)
		if kind := f.kindOf[here.like]; r.kind != kind {
			f.file(here.buffer)
			r.kind = kind
		}
		r.waiting |= 1 << (id % 64)
	}
}

func (f *folding) touch(b route.Buffer) *recent {
	r := &f.recent[b]
	if !r.listed {
		r.listed = true
		f.touched = append(f.touched, b)
	}
	return r
}

// flush brings the waits and the graph up to date.
func (f *folding) flush() {
	for _, b := range f.touched {
		f.file(b)
		f.grow(&f.entering[b], f.recent[b].entering)
		f.recent[b] = recent{}
	}
	f.touched = f.touched[:0]
}

// file moves the headers that have lately waited in a buffer to their wait.
func (f *folding) file(b route.Buffer) {
	r := &f.recent[b]
	if r.waiting == 0 {
		return
	}
	at, known := slices.BinarySearchFunc(f.of[b], r.kind, func(w wait, kind int32) int { return cmp.Compare(w.kind, kind) })
	if !known {
		f.of[b] = slices.Insert(f.of[b], at, f.all[r.kind])
		for _, to := range f.all[r.kind].options {
			f.graph.Add(int(b), int(to))
		}
	}
	f.grow(&f.of[b][at].headers, r.waiting)
	r.waiting = 0
}

func (f *folding) grow(set *headerSet, bits uint64) {
	switch index, last := int32(len(f.headers)-1)/64, len(*set)-1; {
	case bits == 0 || f.words > maxHeaderWords:
	case last >= 0 && (*set)[last].index == index:
		(*set)[last].bits |= bits
	default:
		*set, f.words = append(*set, headerWord{index: index, bits: bits}), f.words+1
	}
}

func (f *folding) kind(j *journeys, s int32) int32 {
	f.scratch = j.optionsAt(f.scratch[:0], s)
	f.key = f.key[:0]
	last := &f.lastKind[f.scratch[0]]
	exits := j.states[s].exits
	if *last > 0 && f.all[*last-1].exits == exits && slices.Equal(f.all[*last-1].options, f.scratch) {
		return *last - 1
	}
	for _, b := range f.scratch {
		f.key = binary.LittleEndian.AppendUint32(f.key, uint32(b))
	}
	if exits {
		f.key = append(f.key, 1)
	}
	kind, known := f.kinds[string(f.key)]
	if !known {
		kind = int32(len(f.all))
		f.kinds[string(f.key)] = kind
		f.all = append(f.all, wait{options: slices.Clone(f.scratch), kind: kind, exits: exits})
	}
	*last = kind + 1
	return kind
}
