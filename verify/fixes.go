package verify

import (
	"context"
	"fmt"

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
	evidence := r.showCycle(route.DesignOf(s.tables), cycle, packets)
	for i, packet := range packets {
		if a := s.tables.Address(route.Header{Dest: packet.Dest, Tag: packet.Tag}); s.fabric.HasLIDs() {
			r.Cycle[i].Destination = addressName(s.fabric, a)
		}
	}
	return evidence, r.findFixes(ctx, s)
}

// packetsBehind finds a packet with a short way to each step of a cycle.
func (s *forwardingSurvey) packetsBehind(ctx context.Context, cycle []route.Buffer) ([]check.Packet, error) {
	packets := make([]check.Packet, len(cycle))
	stepOf := make([]int32, s.graph.Vertices())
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
		routed := func(b route.Buffer) bool {
			c := &s.fabric.Channels()[s.channelOf(b)]
			return s.tables.Port(c.From, a) == c.FromPort
		}
		for i, b := range cycle {
			if open(i) && routed(b) && routed(cycle[(i+1)%len(cycle)]) {
				return true
			}
		}
		return false
	}
	err := s.each(ctx, mayHelp, func() {
		for _, at := range s.order {
			s.dependencies(&s.branches[at], func(held, awaited route.Buffer) {
				offer(held, awaited, func() check.Packet { return s.packet(held) })
			})
		}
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

// findFixes cuts every cycle at dependencies that few addresses make. Such a
// dependency goes once the router in its middle sends those addresses another way.
func (r *Result) findFixes(ctx context.Context, s *forwardingSurvey) error {
	f := &fixes{
		forwardingSurvey: s,
		cuts:             map[[2]route.Buffer]bool{},
		listed:           make([]fabric.Address, len(s.fabric.Channels())),
	}
	cuts, err := cdg.Feedback(ctx, s.graph, func(held, awaited int) int64 { return int64(*f.turn(int32(held), int32(awaited))) })
	if err != nil {
		return err
	}
	for _, e := range cuts {
		*f.turn(e.From, e.To), f.cuts[[2]route.Buffer{e.From, e.To}] = hasCut, true
	}
	if err := s.each(ctx, nil, f.addTree); err != nil {
		return err
	}
	err = s.eachGroup(ctx, func(j *journeys) {
		groupDependencies(j, func(_ int32, held, awaited route.Buffer) { f.addIfCut(s.tables.Address(j.header), held, awaited) })
	})
	r.Fixes, r.FixCount = f.entries, f.count
	return err
}

// fixes gathers the entries behind the dependencies that are cut.
type fixes struct {
	*forwardingSurvey
	cuts    map[[2]route.Buffer]bool
	listed  []fabric.Address // the last address, by channel
	entries []Entry
	count   int
}

// hasCut replaces the count of a turn of which some lanes are cut.
const hasCut = -1

func (f *fixes) turn(held, awaited route.Buffer) *int32 {
	return f.turns.of(f.channelOf(held), f.channelOf(awaited))
}

func (f *fixes) addTree() {
	branches := f.branches
	for _, at := range f.order {
		b := &branches[at]
		switch out := branches[b.next].channel; {
		case !b.waits || *f.turns.of(b.channel, out) != hasCut:
		case f.lanes == 1:
			f.add(f.address, out)
		default:
			f.dependencies(b, func(held, awaited route.Buffer) { f.addIfCut(f.address, held, awaited) })
		}
	}
}

func (f *fixes) addIfCut(a fabric.Address, held, awaited route.Buffer) {
	if f.cuts[[2]route.Buffer{held, awaited}] {
		f.add(a, f.channelOf(awaited))
	}
}

func (f *fixes) add(a fabric.Address, out fabric.ChannelID) {
	if f.listed[out] == a {
		return
	}
	f.listed[out] = a
	if f.count < MaxListed {
		c := f.fabric.Channels()[out]
		f.entries = append(f.entries, tableEntry(f.tables, c.From, a, c.FromPort))
	}
	f.count++
}

// addressName is terminalName with the very LID, which need not be its owner's first.
func addressName(f *fabric.Fabric, a fabric.Address) string {
	if owner := f.Owner(a); owner != fabric.NoTerminal {
		return fmt.Sprintf("%s (LID %d)", f.Terminals()[owner].Name, a)
	}
	return fmt.Sprintf("the multicast group %#04x", int(a))
}
