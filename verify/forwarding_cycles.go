package verify

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// refuteForwarding takes tables whose graph has cycles. It shows a shortest one, and the entries that make them all.
func (v *verifier) refuteForwarding(ctx context.Context, s *forwardingScan) error {
	if v.opt.VerdictOnly {
		v.refuteBySomeCycle()
		return nil
	}

	cycle, err := cdg.ShortestCycle(ctx, s.graph, 1)
	if err != nil {
		return err
	}
	packets, err := s.packetsOn(ctx, cycle.Vertices)
	if err != nil {
		return err
	}
	v.refuteByPackets(s.explorer.design, cycle, packets)
	if s.fabric.HasLIDs() {
		for i, packet := range packets {
			v.Cycle[i].Destination = addressName(s.fabric, s.tables.Address(headerOf(packet)))
		}
	}

	fixes, err := s.findFixes(ctx)
	if err != nil {
		return err
	}
	v.Fixes = fixes.entries
	v.FixCount = fixes.count
	return nil
}

// packetsOn finds a packet with a short way to each step of a cycle.
func (s *forwardingScan) packetsOn(ctx context.Context, cycle []route.Buffer) ([]check.Packet, error) {
	found := newCyclePackets(cycle, s.graph.Vertices())

	mayMakeAStep := func(a fabric.Address) bool {
		for i, b := range cycle {
			if !found.settled[i] && s.routesInto(a, b) && s.routesInto(a, after(cycle, i)) {
				return true
			}
		}
		return false
	}
	offerUnicast := func(held, awaited route.Buffer) {
		if found.wants(held, awaited) {
			found.offer(held, s.packetIn(held))
		}
	}
	err := s.eachWantedAddress(ctx, mayMakeAStep, func() {
		for _, at := range s.order {
			s.dependenciesOf(&s.branches[at], offerUnicast)
		}
	})
	if err != nil {
		return nil, err
	}

	// Multicast is blamed only for the steps that no unicast packet makes.
	found.settleFound()
	err = s.eachGroup(ctx, func(g *stateGraph) {
		g.eachDependency(func(at int32, held, awaited route.Buffer) {
			if found.wants(held, awaited) {
				found.offer(held, g.packetTo(at))
			}
		})
	})
	return found.packets, err
}

// routesInto reports whether the entry for an address leads into the channel of buffer b.
func (s *forwardingScan) routesInto(a fabric.Address, b route.Buffer) bool {
	c := &s.fabric.Channels()[s.channelOf(b)]
	return s.tables.Port(c.From, a) == c.FromPort
}

// tableFixes gathers the entries behind the dependencies that are cut.
type tableFixes struct {
	scan       *forwardingScan
	cut        map[dependency]bool
	lastListed []fabric.Address // by channel

	entries []Entry
	count   int // with those past maxListed
}

// turnIsCut replaces the count of a turn of which some lanes are cut. That is far faster to look up than the map.
const turnIsCut = -1

// findFixes cuts every cycle at dependencies that few addresses make. Such a dependency goes
// once the router in its middle sends those addresses another way. It spoils the counts of turns.
func (s *forwardingScan) findFixes(ctx context.Context) (*tableFixes, error) {
	treesMaking := func(d dependency) *int32 { return s.turns.of(s.channelOf(d.held), s.channelOf(d.awaited)) }
	cut, err := cutAllCycles(ctx, s.graph, func(d dependency) int64 { return int64(*treesMaking(d)) })
	if err != nil {
		return nil, err
	}
	for d := range cut {
		*treesMaking(d) = turnIsCut
	}

	fixes := &tableFixes{scan: s, cut: cut, lastListed: make([]fabric.Address, len(s.fabric.Channels()))}
	fixes.entries = make([]Entry, 0, min(len(cut), maxListed))
	if err := fixes.addTrees(ctx); err != nil {
		return nil, err
	}
	if err := s.eachGroup(ctx, fixes.addGroup); err != nil {
		return nil, err
	}
	return fixes, nil
}

// addTrees goes through all addresses. Once the list is full, it leaves the bulk trees to be counted together.
func (f *tableFixes) addTrees(ctx context.Context) error {
	s := f.scan
	firstLeft := fabric.Address(-1)
	for a := range fabric.Address(s.fabric.Addresses()) {
		if err := ctx.Err(); err != nil {
			return err
		}
		isLeft := f.count >= maxListed && s.bulk != nil && s.bulk.trees.has(a)
		if isLeft && firstLeft < 0 {
			firstLeft = a
		}
		if !isLeft && s.tables.Receives(a) {
			s.eachTreeOf(a, f.addTree)
		}
	}
	if firstLeft < 0 {
		return nil
	}
	count, err := s.bulk.countEntries(ctx, s.tree, f.cut, firstLeft)
	f.count += count
	return err
}

// addTree lists the entries of the tree at hand that make a cut dependency.
func (f *tableFixes) addTree() {
	s := f.scan
	branches := s.branches
	for _, at := range s.order {
		b := &branches[at]
		out := branches[b.next].channel
		if !b.continues || *s.turns.of(b.channel, out) != turnIsCut {
			continue
		}
		if s.lanes == 1 {
			f.add(s.address, out)
			continue
		}
		s.dependenciesOf(b, func(held, awaited route.Buffer) { f.addIfCut(s.address, held, awaited) })
	}
}

// addGroup does the same for a multicast group.
func (f *tableFixes) addGroup(g *stateGraph) {
	address := f.scan.tables.Address(g.header)
	g.eachDependency(func(_ int32, held, awaited route.Buffer) { f.addIfCut(address, held, awaited) })
}

func (f *tableFixes) addIfCut(a fabric.Address, held, awaited route.Buffer) {
	if f.cut[dependency{held: held, awaited: awaited}] {
		f.add(a, f.scan.channelOf(awaited))
	}
}

// add lists the entry that sends an address into a channel, once.
func (f *tableFixes) add(a fabric.Address, out fabric.ChannelID) {
	if f.lastListed[out] == a {
		return
	}
	f.lastListed[out] = a

	f.count++
	if f.count <= maxListed {
		c := f.scan.fabric.Channels()[out]
		f.entries = append(f.entries, tableEntry(f.scan.tables, c.From, a, c.FromPort))
	}
}
