package verify

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// maxBubbleMesh bounds the full mesh that goes through the plain path in search of rings.
// Its edges grow with the cube of its routers.
const maxBubbleMesh = 128

// tableVerifier is the fast path for a full-mesh table, which works on its bit masks.
type tableVerifier struct {
	*verifier
	table     *route.Table
	firstLost check.Packet
}

// decideTable takes its proof from the dependency graph, whether or not the table has a numbering.
func (v *verifier) decideTable(ctx context.Context, table *route.Table) error {
	if err := (&tableVerifier{verifier: v, table: table}).decideByMasks(ctx); err != nil {
		return err
	}

	if !v.needsRings() {
		return nil
	}
	if table.Routers() > maxBubbleMesh {
		reason := fmt.Sprintf("%s, and rings for the bubble rule are looked for in a full mesh of up to %d routers",
			v.Reason, maxBubbleMesh)
		v.conclude(Undecided, reason, nil)
		return nil
	}
	return v.rescanForBubble(ctx)
}

func (v *tableVerifier) decideByMasks(ctx context.Context) error {
	v.Routers = v.table.Routers()
	v.Lanes = 1
	v.Covers = "every direct route and every legal detour between working routers, on one lane"
	if err := v.countDetours(ctx); err != nil {
		return err
	}
	if v.opt.Worth {
		worth, err := worthOf(ctx, v.table, v.MeshFigures)
		if err != nil {
			return err
		}
		v.Worth = worth
	}

	if err := v.orderChannels(ctx); err != nil {
		return err
	}
	if v.table.Plan() != nil {
		v.applyPlan()
	}

	switch {
	case v.Undelivered > 0:
		v.refuteByLoss(v.firstLost)
		v.Reason = fmt.Sprintf("%d of %d paths cannot be taken", v.Undelivered, v.Paths)
	case v.Dependencies == 0 && !v.table.IsPlain():
		v.LinkLoads = v.directLoads()
	}
	return nil
}

// orderChannels finds an order of the channels, or else a shortest cycle.
func (v *tableVerifier) orderChannels(ctx context.Context) error {
	g := meshgraph.New(v.table)
	v.drawing = tableDrawing(v.table, g)
	proved, err := v.proveByOrder(ctx, g)
	if err != nil {
		return err
	}
	if proved {
		v.evidence.Order = g.Buffers(v.evidence.Order)
		return nil
	}

	// No detour returns to its source, so no cycle is shorter than a triangle.
	const triangle = 3
	cycle, err := cdg.ShortestCycle(ctx, g, triangle)
	if err != nil {
		return err
	}
	for i, channel := range cycle.Vertices {
		src, via := g.Ends(channel)
		_, dst := g.Ends(after(cycle.Vertices, i))
		v.Cycle = append(v.Cycle, describeDetour(v.table, src, via, dst))
	}
	v.refuteByCycle(cycle, &check.Certificate{Method: proofs.Cycle, Order: g.Buffers(cycle.Vertices)})
	v.advise(fmt.Sprintf("Forbid one detour of the cycle and verify again, or start from a table made by %s.",
		option.Generate))
	return nil
}

// describeDetour is the step in which a packet holds src→via and waits for via→dst.
func describeDetour(t *route.Table, src, via, dst int) Step {
	return Step{
		From:        fabric.RouterID(src),
		To:          fabric.RouterID(via),
		FromName:    t.Name(src),
		ToName:      t.Name(via),
		Port:        t.Port(src, via),
		Source:      t.Name(src),
		Destination: t.Name(dst),
		Route:       []string{t.Name(src), t.Name(via), t.Name(dst)},
		Packet: check.Packet{
			Source: fabric.TerminalID(src),
			Dest:   fabric.TerminalID(dst),
			Path:   []route.Buffer{route.Buffer(src*t.Routers() + via)},
		},
	}
}

// directLoads is for a table without detours, in which a channel carries the paths between the hosts at its ends.
func (v *tableVerifier) directLoads() *LinkLoads {
	f := v.table.Fabric()
	paths := make([]int64, len(f.Channels()))
	for id, c := range f.Channels() {
		paths[id] = v.pathsBetween(int(c.From), int(c.To))
	}
	return newLinkLoads(f, paths, v.Paths)
}

func (v *tableVerifier) pathsBetween(src, dst int) int64 {
	return int64(v.table.Hosts(src) * v.table.Hosts(dst))
}

// losePair records that the paths between two routers cannot be taken.
func (v *tableVerifier) losePair(kind faultKind, src, dst int, detail string) {
	if v.Undelivered == 0 {
		v.firstLost = check.Packet{Source: fabric.TerminalID(src), Dest: fabric.TerminalID(dst), Path: []route.Buffer{}}
	}
	paths := v.pathsBetween(src, dst)
	v.Undelivered += paths

	v.FaultCount++
	if v.FaultCount <= maxListed {
		entry := Entry{Router: v.table.Name(src), Destination: v.table.Name(dst)}
		fault := Fault{Kind: kind.String(), Entry: entry, Paths: paths, Source: entry.Router, Detail: detail}
		v.Faults = append(v.Faults, fault)
	}
}
