// Package cdg answers one question about a channel dependency graph: is there
// an order in which every edge points forward, and if not, what is a shortest
// cycle?
//
// A graph is two methods, so that edges can be computed and not stored, and it
// hands over successors 64 at a time. Nothing here recurses.
//
// Start with [Graph] and [Sort]. [ShortestCycle], [Tangles] and [Feedback]
// explain a graph that cannot be sorted.
package cdg

import (
	"context"
	"math/bits"
	"slices"
)

// Word stands for the vertices 64*Index+i, for each bit i set in Bits.
type Word struct {
	Index int
	Bits  uint64
}

// first is the lowest vertex of w, which must have one.
func (w Word) first() int { return 64*w.Index + bits.TrailingZeros64(w.Bits) }

func (w Word) has(v int) bool { return w.Index == v/64 && w.Bits>>(v%64)&1 != 0 }

// Graph is a directed graph on the vertices 0 to Vertices()−1.
type Graph interface {
	Vertices() int
	// Successors appends the successors of v, the same way each time it is asked.
	Successors(buf []Word, v int) []Word
}

// Sparse is a Graph that stores its edges.
type Sparse struct {
	out   [][]Word // in ascending Index
	edges int
}

// NewSparse makes a graph with no edges.
func NewSparse(vertices int) *Sparse { return &Sparse{out: make([][]Word, vertices)} }

// Add adds an edge, and reports whether it is new.
func (g *Sparse) Add(from, to int) bool {
	return g.AddWord(from, Word{Index: to / 64, Bits: 1 << (to % 64)})
}

// AddWord adds an edge to each vertex of a word, and reports whether any is new.
func (g *Sparse) AddWord(from int, to Word) bool {
	words := g.out[from]
	at := 0
	for at < len(words) && words[at].Index < to.Index {
		at++
	}
	if at < len(words) && words[at].Index == to.Index {
		to.Bits &^= words[at].Bits
		words[at].Bits |= to.Bits
	} else if to.Bits != 0 {
		g.out[from] = slices.Insert(words, at, to)
	}
	g.edges += bits.OnesCount64(to.Bits)
	return to.Bits != 0
}

// Edges counts the edges.
func (g *Sparse) Edges() int { return g.edges }

// Vertices implements Graph.
func (g *Sparse) Vertices() int { return len(g.out) }

// Successors implements Graph.
func (g *Sparse) Successors(buf []Word, v int) []Word { return append(buf, g.out[v]...) }

// set is a set of vertices, laid out like the Words of a Graph.
type set []uint64

func emptySet(vertices int) set { return make(set, (vertices+63)/64) }

func fullSet(vertices int) set {
	return slices.Repeat(set{^uint64(0)}, (vertices+63)/64)
}

func (s set) has(v int) bool { return s[v/64]>>(v%64)&1 != 0 }
func (s set) add(v int)      { s[v/64] |= 1 << (v % 64) }
func (s set) remove(v int)   { s[v/64] &^= 1 << (v % 64) }

// firstOf is the first vertex of words that is in s, or −1.
func (s set) firstOf(words []Word) int {
	for _, w := range words {
		w.Bits &= s[w.Index]
		if w.Bits != 0 {
			return w.first()
		}
	}
	return -1
}

// reader asks a graph for successors, counts the work, and notices when its
// context ends. From then on it reports no edges, so every search winds down.
type reader struct {
	ctx   context.Context
	graph Graph
	buf   []Word
	calls int
	err   error
}

// pollEvery is how many requests pass between looks at the context, which cost more than a request.
const pollEvery = 4096

// successors returns words that are valid until the next call.
func (r *reader) successors(v int) []Word {
	if r.calls%pollEvery == 0 {
		r.err = r.ctx.Err()
	}
	r.calls++
	if r.err != nil {
		return nil
	}
	r.buf = r.graph.Successors(r.buf[:0], v)
	return r.buf
}
