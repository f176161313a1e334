package provoke

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/sendable"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// This file narrows a design to the traffic that makes its cycle.

// cycleDetours keeps of a table only the detours of a cycle, as though every
// draw of an intermediate router fell on them.
func cycleDetours(table *route.Table, cycle []verify.Step) (*route.Table, *sim.Matrix, error) {
	matrix := &sim.Matrix{Routers: true}
	type pair struct{ src, dst int }
	vias := map[pair][]int{}
	for i, step := range cycle {
		ends := pair{src: int(step.From), dst: int(cycle[(i+1)%len(cycle)].To)}
		vias[ends] = append(vias[ends], int(step.To))
		matrix.Flows = append(matrix.Flows, sim.Flow{Src: ends.src, Dst: ends.dst, Weight: 1})
	}

	onCycle := func(buf []int, src, dst int) []int { return append(buf, vias[pair{src: src, dst: dst}]...) }
	only, err := route.FromDetours(table.Routers(), table.Spec().FailedRouters, table.Linked, onCycle)
	if !table.IsPlain() && err == nil {
		only, err = only.On(table.Fabric())
	}
	return only, matrix, err
}

// pinned is a routing whose sources put only the headers of a cycle on their packets. Routers keep every
// choice, since a deadlock with fewer would show nothing.
// A hash falls on the cycle's buffers, and a long packet tries its own first.
type pinned struct {
	route.Routing
	hashed  bool
	headers map[[2]fabric.TerminalID][]route.Header
	hops    map[route.Hop]bool
	worms   map[route.Header][]route.Hop
}

func (r *pinned) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return append(buf, r.headers[[2]fabric.TerminalID{src, dst}]...)
}

func (r *pinned) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	before := len(buf)
	buf = r.Routing.Next(buf, at, from, h)
	hops := buf[before:]
	if r.hashed {
		return append(buf[:before], preferred(hops, r.hops)...)
	}
	isOnPath := func(hop route.Hop) bool { return slices.Contains(r.worms[h], hop) }
	if i := slices.IndexFunc(hops, isOnPath); i > 0 {
		hops[0], hops[i] = hops[i], hops[0]
	}
	return buf
}

// preferred keeps the items that are in a set, or all if none is.
func preferred[T comparable](items []T, set map[T]bool) []T {
	if slices.ContainsFunc(items, func(item T) bool { return set[item] }) {
		return slices.DeleteFunc(items, func(item T) bool { return !set[item] })
	}
	return items
}

// cyclePackets sends the packets that start the chains of a cycle.
func cyclePackets(ctx context.Context, routing *route.Design, cycle []verify.Step) (*route.Design, *sim.Matrix, error) {
	r := &pinned{
		Routing: routing.Routing,
		hashed:  routing.IsHashed(),
		headers: map[[2]fabric.TerminalID][]route.Header{},
		hops:    map[route.Hop]bool{},
		worms:   map[route.Header][]route.Hop{},
	}
	buffers := routing.Buffers()
	var starters []sendable.Packet
	for _, step := range cycle {
		p := step.Packet
		first := firstOf(p)
		starters = append(starters, first)
		for _, b := range p.Path {
			r.hops[buffers.Hop(b)] = true
			if step.Worm > 0 {
				r.worms[first.Header] = append(r.worms[first.Header], buffers.Hop(b))
			}
		}
		if p.Sibling != nil {
			for _, b := range p.Sibling.Path {
				r.hops[buffers.Hop(b)] = true
			}
		}
	}

	design := routing.WithRouting(r)
	design.Selection = route.LeastOccupied
	if len(r.worms) > 0 {
		design.Selection = route.InOrder
	}
	if routing.Messages != nil {
		chains, err := traceChains(ctx, routing, cycle)
		if err != nil {
			return nil, nil, err
		}
		starters = chains.starters
		design.Messages = chains.pinnedMessages(routing)
	}

	matrix := new(sim.Matrix)
	for _, p := range starters {
		pair := [2]fabric.TerminalID{p.Source, p.Dest}
		r.headers[pair] = append(r.headers[pair], p.Header)
		matrix.Flows = append(matrix.Flows, sim.Flow{Src: int(p.Source), Dst: int(p.Dest), Weight: 1})
	}
	return design, matrix, nil
}

func firstOf(p check.Packet) sendable.Packet {
	return sendable.Packet{Source: p.Source, Header: route.Header{Dest: p.Dest, Tag: p.Tag}}
}
