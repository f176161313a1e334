package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// explainTables shows a shortest cycle, and the entries that make all cycles.
func (r *Result) explainTables(ctx context.Context, s *forwardingSurvey) (*check.Certificate, error) {
	cycle, err := cdg.ShortestCycle(ctx, s.graph, 1)
	if err != nil {
		return nil, err
	}
	packets, err := s.packetsBehind(ctx, cycle.Vertices)
	if err != nil {
		return nil, err
	}
	evidence := r.showCycle(s.tables, cycle, packets)
	for i, packet := range packets {
		if a := s.tables.Address(route.Header{Dest: packet.Dest, Tag: packet.Tag}); r.Cycle[i].GUID != 0 {
			r.Cycle[i].Destination = addressName(s.fabric, a)
		}
	}
	return evidence, r.findFixes(ctx, s)
}

// packetsBehind finds a packet with a short way to each step of a cycle.
func (s *forwardingSurvey) packetsBehind(ctx context.Context, cycle []route.Buffer) ([]check.Packet, error) {
	packets, stepOf := make([]check.Packet, len(cycle)), make([]int32, s.graph.Vertices())
	for i, b := range cycle {
		stepOf[b] = int32(i + 1)
	}
	// A packet that enters the cycle straight from its source cannot be bettered.
	open := func(i int) bool { return len(packets[i].Path) != 1 }
	offer := func(held, awaited route.Buffer, packet func() check.Packet) {
		if i := int(stepOf[held]) - 1; i >= 0 && open(i) && awaited == cycle[(i+1)%len(cycle)] {
			if p := packet(); packets[i].Path == nil || len(p.Path) < len(packets[i].Path) {
				packets[i] = p
			}
		}
	}
	mayHelp := func(a fabric.Address) bool {
		routed := func(b route.Buffer) bool { c := s.channelOf(b); return s.tables.Port(c.From, a) == c.FromPort }
		for i, b := range cycle {
			if open(i) && routed(b) && routed(cycle[(i+1)%len(cycle)]) {
				return true
			}
		}
		return false
	}
	err := s.each(ctx, mayHelp, func() {
		s.dependencies(func(held, awaited route.Buffer) {
			offer(held, awaited, func() check.Packet { return s.packet(held) })
		})
	})
	if err != nil {
		return nil, err
	}
	// Multicast is blamed only for the steps that no unicast packet makes.
	for i, b := range cycle {
		if packets[i].Path != nil {
			stepOf[b] = 0
		}
	}
	return packets, s.eachGroup(ctx, func(j *journeys) {
		groupDependencies(j, func(at int32, held, awaited route.Buffer) {
			offer(held, awaited, func() check.Packet { return j.packet(at) })
		})
	})
}

func (s *forwardingSurvey) channelOf(b route.Buffer) *fabric.Channel {
	return &s.fabric.Channels()[int(b)/s.lanes]
}

// eachDependency shows visit every dependency, once for each tree that makes it, an address at a time.
func (s *forwardingSurvey) eachDependency(ctx context.Context, visit func(a fabric.Address, held, awaited route.Buffer)) error {
	unicast := func(held, awaited route.Buffer) { visit(s.address, held, awaited) }
	if err := s.each(ctx, nil, func() { s.dependencies(unicast) }); err != nil {
		return err
	}
	return s.eachGroup(ctx, func(j *journeys) {
		groupDependencies(j, func(_ int32, held, awaited route.Buffer) { visit(s.tables.Address(j.header), held, awaited) })
	})
}

// findFixes cuts every cycle at dependencies that few addresses make. Such a
// dependency goes once the router in its middle sends those addresses another way.
func (r *Result) findFixes(ctx context.Context, s *forwardingSurvey) error {
	makers, err := newTally(ctx, s)
	if err != nil {
		return err
	}
	err = s.eachDependency(ctx, func(_ fabric.Address, held, awaited route.Buffer) {
		if n := makers.of(held, awaited); n != nil {
			*n++
		}
	})
	if err != nil {
		return err
	}
	cuts, err := cdg.Feedback(ctx, s.graph, func(held, awaited int) int64 { return int64(*makers.of(int32(held), int32(awaited))) })
	if err != nil {
		return err
	}
	const isCut = -1
	for _, e := range cuts {
		*makers.of(e.From, e.To) = isCut
	}
	listed := slices.Repeat([]fabric.Address{-1}, len(s.fabric.Channels())) // the last address, by channel
	return s.eachDependency(ctx, func(a fabric.Address, held, awaited route.Buffer) {
		if n := makers.of(held, awaited); n == nil || *n != isCut || listed[int(awaited)/s.lanes] == a {
			return
		}
		listed[int(awaited)/s.lanes] = a
		if c := s.channelOf(awaited); r.FixCount < MaxListed {
			r.Fixes = append(r.Fixes, tableEntry(s.tables, c.From, a, c.FromPort))
		}
		r.FixCount++
	})
}

// tally has, for each buffer in a tangle, a number for each buffer that it could wait for.
type tally []struct {
	first  route.Buffer
	counts []int32
}

func newTally(ctx context.Context, s *forwardingSurvey) (tally, error) {
	tangles, err := cdg.Tangles(ctx, s.graph)
	t := make(tally, s.graph.Vertices())
	for _, held := range slices.Concat(tangles...) {
		first, end := s.fabric.Out(s.channelOf(held).To)
		t[held].first, t[held].counts = route.Buffer(int(first)*s.lanes), make([]int32, int(end-first)*s.lanes)
	}
	return t, err
}

// of is nil if held is in no tangle.
func (t tally) of(held, awaited route.Buffer) *int32 {
	if row := &t[held]; row.counts != nil {
		return &row.counts[awaited-row.first]
	}
	return nil
}

// addressName is terminalName with the very LID, which need not be its owner's first.
func addressName(f *fabric.Fabric, a fabric.Address) string {
	if owner := f.Owner(a); owner != fabric.NoTerminal {
		return fmt.Sprintf("%s (LID %d)", f.Terminals()[owner].Name, a)
	}
	return fmt.Sprintf("the multicast group %#04x", int(a))
}
