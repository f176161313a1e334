// Package meshgraph reads a full-mesh table as its channel dependency graph, without storing an edge.
// The verifier sorts that [Graph], and [Breakers] asks it which one detour is to blame for its cycles.
package meshgraph

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Graph has a vertex for each channel, and an edge for each legal detour. It is not for concurrent use.
type Graph struct {
	table *route.Table
	// The channel a→b is the vertex a×stride+b. With a stride of whole words, a table's masks serve as cdg.Word.Bits.
	stride int
	mask   []uint64 // scratch
}

// New is the graph of t.
func New(t *route.Table) *Graph {
	return &Graph{table: t, stride: 64 * t.Words(), mask: make([]uint64, t.Words())}
}

// Vertices implements cdg.Graph. Some stand for no channel, and have no edges.
func (g *Graph) Vertices() int { return g.table.Routers() * g.stride }

// Successors implements cdg.Graph.
func (g *Graph) Successors(buf []cdg.Word, v int) []cdg.Word {
	src, via := g.Ends(int32(v))
	if via >= g.table.Routers() {
		return buf
	}
	g.table.Onward(g.mask, src, via)
	for w, bits := range g.mask {
		buf = append(buf, cdg.Word{Index: via*len(g.mask) + w, Bits: bits})
	}
	return buf
}

// Vertex is that of the channel from one router to another.
func (g *Graph) Vertex(from, to int) int { return from*g.stride + to }

// Ends gives the routers that the channel of a vertex joins.
func (g *Graph) Ends(v int32) (from, to int) {
	// Unsigned division of 32 bits is the fastest.
	return int(uint32(v) / uint32(g.stride)), int(uint32(v) % uint32(g.stride))
}

// Buffers renumbers vertices as certificates do, in place, and drops those that are no channel.
func (g *Graph) Buffers(vertices []int32) []route.Buffer {
	n := g.table.Routers()
	buffers := vertices[:0]
	for _, v := range vertices {
		from, to := g.Ends(v)
		if to < n && g.table.Linked(from, to) {
			buffers = append(buffers, route.Buffer(from*n+to))
		}
	}
	return buffers
}

// Breakers picks the suspects that every cycle of a table needs, so that
// forbidding one would leave none. It sorts the whole graph once for each.
func Breakers(ctx context.Context, t *route.Table, suspects []mesh.Detour) ([]mesh.Detour, error) {
	var breakers []mesh.Detour
	for _, d := range suspects {
		if err := d.Check(t.Routers()); err != nil {
			return nil, err
		}
		_, acyclic, err := cdg.Sort(ctx, withoutDetour{Graph: New(t), forbidden: d})
		if err != nil {
			return nil, err
		}
		if acyclic {
			breakers = append(breakers, d)
		}
	}
	return breakers, nil
}

// withoutDetour is a Graph that lacks one edge.
type withoutDetour struct {
	*Graph
	forbidden mesh.Detour
}

func (g withoutDetour) Successors(buf []cdg.Word, v int) []cdg.Word {
	first := len(buf)
	buf = g.Graph.Successors(buf, v)

	d := g.forbidden
	if v == g.Vertex(d.Src, d.Via) {
		buf[first+d.Dst/64].Bits &^= 1 << (d.Dst % 64)
	}
	return buf
}
