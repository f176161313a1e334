package verify

import (
	"context"
	"fmt"
	"strconv"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Table verifies a full-mesh table, with its OFC plan if it has one. The proof
// comes from the dependency graph, whether or not the table has a numbering.
func Table(ctx context.Context, t *route.Table, opt Options) (*Result, error) {
	r := &Result{Routers: t.Routers(), Lanes: 1, Cycle: []Step{},
		Covers: "every direct route and every legal detour between working routers, on one lane"}
	if err := r.countDetours(ctx, t, opt); err != nil {
		return nil, err
	}
	evidence, err := r.orderChannels(ctx, t)
	if err != nil {
		return nil, err
	}
	r.judgePlan(t)
	if r.Undelivered > 0 {
		r.Verdict = Broken
		r.Reason = fmt.Sprintf("%d of %d paths cannot be taken", r.Undelivered, r.Paths)
		evidence = &check.Certificate{Method: check.Lost, Packets: []check.Packet{r.firstLost}}
	}
	if opt.Certificate && r.Verdict != Undecided {
		evidence.SealTable(t)
		r.Certificate = evidence
	}
	return r, nil
}

// meshGraph is the dependency graph of a table. The channel a→b is the vertex
// a*stride+b; with a stride of whole words, a table's masks are Words as they stand.
type meshGraph struct {
	table  *route.Table
	stride int
	mask   []uint64
}

func newMeshGraph(t *route.Table) *meshGraph {
	return &meshGraph{t, 64 * t.Words(), make([]uint64, t.Words())}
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
	n, buffers := g.table.Routers(), vertices[:0]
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
		names := []string{strconv.Itoa(src), strconv.Itoa(via), strconv.Itoa(dst)}
		r.Cycle = append(r.Cycle, Step{
			From: fabric.RouterID(src), To: fabric.RouterID(via), FromName: names[0], ToName: names[1], Port: fabric.Port(via),
			Source: names[0], Destination: names[2], Route: names,
			Packet: check.Packet{Source: fabric.TerminalID(src), Dest: fabric.TerminalID(dst), Path: []route.Buffer{route.Buffer(src*t.Routers() + via)}},
		})
	}
	r.refuteByCycle(cycle)
	r.Advice = append(r.Advice, "Forbid one detour of the cycle and verify again, or start from a table made by `boomgate generate`.")
	return &check.Certificate{Method: check.Cycle, Order: g.buffers(cycle.Vertices)}, nil
}

func (r *Result) refuteByCycle(cycle cdg.Cycle) {
	r.Verdict, r.CycleShortest, r.Tangles = Deadlock, cycle.Shortest, cycle.Tangles
	r.Reason = fmt.Sprintf("%d channels can wait for each other in a cycle", len(cycle.Vertices))
	r.Advice = append(r.Advice, provokeAdvice)
}

const provokeAdvice = "`boomgate sim --provoke` with the same files drives the simulator into this deadlock."

// losePair records a path of a full-mesh table that cannot be taken.
func (r *Result) losePair(kind FaultKind, src, dst int, detail string) {
	if r.Undelivered == 0 {
		r.firstLost = check.Packet{Source: fabric.TerminalID(src), Dest: fabric.TerminalID(dst), Path: []route.Buffer{}}
	}
	r.Undelivered++
	if r.FaultCount++; r.FaultCount <= MaxListed {
		entry := Entry{Router: strconv.Itoa(src), Destination: strconv.Itoa(dst)}
		r.Faults = append(r.Faults, Fault{Kind: kind, Entry: entry, Paths: 1, Source: entry.Router, Detail: detail})
	}
}
