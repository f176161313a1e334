package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Table is [Routing], for a full-mesh table.
func Table(ctx context.Context, t *route.Table, opt Options) (*Result, error) {
	return Routing(ctx, t, opt)
}

// judgeTable gives the answer of judgeRelation from bit masks, and extends it to an
// OFC plan. The proof comes from the dependency graph, whether or not there is a numbering.
func (r *Result) judgeTable(ctx context.Context, t *route.Table, opt Options) (*check.Certificate, error) {
	r.Routers, r.Lanes = t.Routers(), 1
	r.Covers = "every direct route and every legal detour between working routers, on one lane"
	if err := r.countDetours(ctx, t, opt); err != nil {
		return nil, err
	}
	evidence, err := r.orderChannels(ctx, t)
	if err != nil {
		return nil, err
	}
	r.judgePlan(t, opt.FlowControl)
	if r.Undelivered > 0 {
		evidence = r.refuteByLoss(r.firstLost)
		r.Reason = fmt.Sprintf("%d of %d paths cannot be taken", r.Undelivered, r.Paths)
	} else if !t.IsPlain() && r.Dependencies == 0 {
		f := t.Fabric()
		paths := make([]int64, len(f.Channels()))
		for id, c := range f.Channels() {
			paths[id] = int64(t.Hosts(int(c.From)) * t.Hosts(int(c.To)))
		}
		r.LinkLoads = newLinkLoads(f, paths, r.Paths)
	}
	return evidence, nil
}

// meshGraph is the dependency graph of a table. The channel a→b is the vertex
// a*stride+b; with a stride of whole words, a table's masks are Words as they stand.
type meshGraph struct {
	table  *route.Table
	stride int
	mask   []uint64
}

func newMeshGraph(t *route.Table) *meshGraph {
	return &meshGraph{table: t, stride: 64 * t.Words(), mask: make([]uint64, t.Words())}
}

func (g *meshGraph) Vertices() int { return g.table.Routers() * g.stride }

func (g *meshGraph) Successors(buf []cdg.Word, v int) []cdg.Word {
	src, via := g.ends(int32(v))
	if via >= g.table.Routers() {
		return buf
	}
	g.table.Onward(g.mask, src, via)
	for w, bits := range g.mask {
		buf = append(buf, cdg.Word{Index: via*len(g.mask) + w, Bits: bits})
	}
	return buf
}

func (g *meshGraph) ends(v int32) (from, to int) {
	return int(uint32(v) / uint32(g.stride)), int(uint32(v) % uint32(g.stride))
}

// buffers renumbers vertices, in place, as certificates do.
func (g *meshGraph) buffers(vertices []int32) []route.Buffer {
	n := g.table.Routers()
	buffers := vertices[:0]
	for _, v := range vertices {
		if from, to := g.ends(v); to < n && g.table.Linked(from, to) {
			buffers = append(buffers, route.Buffer(from*n+to))
		}
	}
	return buffers
}

func (r *Result) orderChannels(ctx context.Context, t *route.Table) (*check.Certificate, error) {
	g := newMeshGraph(t)
	r.drawing = tableDrawing(g)
	proof, err := r.proveByOrder(ctx, g)
	if err != nil {
		return nil, err
	}
	if proof != nil {
		proof.Order = g.buffers(proof.Order)
		return proof, nil
	}
	// No detour returns to its source, so no cycle is shorter than a triangle.
	cycle, err := cdg.ShortestCycle(ctx, g, 3)
	if err != nil {
		return nil, err
	}
	for i, v := range cycle.Vertices {
		src, via := g.ends(v)
		_, dst := g.ends(cycle.Vertices[(i+1)%len(cycle.Vertices)])
		names := []string{t.Name(src), t.Name(via), t.Name(dst)}
		r.Cycle = append(r.Cycle, Step{
			From:        fabric.RouterID(src),
			To:          fabric.RouterID(via),
			FromName:    names[0],
			ToName:      names[1],
			Port:        t.Port(src, via),
			Source:      names[0],
			Destination: names[2],
			Route:       names,
			Packet: check.Packet{
				Source: fabric.TerminalID(src),
				Dest:   fabric.TerminalID(dst),
				Path:   []route.Buffer{route.Buffer(src*t.Routers() + via)},
			},
		})
	}
	r.refuteByCycle(cycle)
	r.Advice = append(r.Advice, fmt.Sprintf("Forbid one detour of the cycle and verify again, or start from a table made by %s.", option.Generate))
	return &check.Certificate{Method: proofs.Cycle, Order: g.buffers(cycle.Vertices)}, nil
}

func (r *Result) refuteByCycle(cycle cdg.Cycle) {
	r.Verdict = Deadlock
	r.CycleShortest = cycle.Shortest
	r.Tangles = cycle.Tangles
	r.Reason = fmt.Sprintf("%d channels can wait for each other in a cycle", len(cycle.Vertices))
	r.Advice = append(r.Advice, provokeAdvice)
}

var provokeAdvice = fmt.Sprintf("%s with the same files drives the simulator into this deadlock.", option.Provoke)

// losePair records that the paths between two routers of a table cannot be taken.
func (r *Result) losePair(t *route.Table, kind FaultKind, src, dst int, detail string) {
	if r.Undelivered == 0 {
		r.firstLost = check.Packet{Source: fabric.TerminalID(src), Dest: fabric.TerminalID(dst), Path: []route.Buffer{}}
	}
	paths := int64(t.Hosts(src) * t.Hosts(dst))
	r.Undelivered += paths
	r.FaultCount++
	if r.FaultCount <= MaxListed {
		entry := Entry{Router: t.Name(src), Destination: t.Name(dst)}
		r.Faults = append(r.Faults, Fault{Kind: kind, Entry: entry, Paths: paths, Source: entry.Router, Detail: detail})
	}
}
