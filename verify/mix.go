package verify

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Mixed is the verdict on two routings together. Lost packets do not make it Broken, and are counted apart.
type Mixed struct {
	*Result
	// Entries are those on the ways of the Cycle's packets in which the two differ.
	Entries []Entry
	// Unreached lists the addresses that some packet may fail to reach.
	Unreached []fabric.Address
	// Order is the proof, for check.Step.
	Order []route.Buffer
}

// Mix decides whether packets can block each other while the next routing replaces the old, in any order.
// The only proof is an order for both together.
func Mix(ctx context.Context, old, next route.Routing) (*Mixed, error) {
	mix := transition.Mix{Before: route.DesignOf(old), After: route.DesignOf(next)}
	if err := mix.Check(); err != nil {
		return nil, err
	}
	v := newVerifier(route.DesignOf(mix), Options{})
	s, unreached, err := scanMix(ctx, mix, newExplorer(v.design))
	if err != nil {
		return nil, err
	}
	v.Routers = len(s.fabric.Routers())
	v.Channels = len(s.fabric.Channels())
	v.noteScan(s)
	m := &Mixed{Result: v.Result, Unreached: unreached}

	proved, err := v.proveByOrder(ctx, s.graph)
	if err != nil {
		return nil, err
	}
	if proved {
		m.Order = v.evidence.Order
		v.qualifyByScope(route.Scope{Caveats: gapsInProofs(mix)})
		return m, nil
	}

	cycle, packets, err := s.shortestCycle(ctx)
	if err != nil {
		return nil, err
	}
	v.refuteByPackets(v.design, cycle, packets)
	v.Advice = nil // the simulator runs no mix
	for i, packet := range packets {
		hasChoice := m.noteEntries(mix, s.buffers, packet, after(cycle.Vertices, i))
		if hasChoice {
			v.withdraw("the two routings have a cycle together, " +
				"from which a packet that has a choice may or may not escape")
		}
	}
	return m, nil
}

// scanMix scans every header however much is lost, and lists the addresses that a packet may fail to reach.
func scanMix(ctx context.Context, mix transition.Mix, x *explorer) (*scan, []fabric.Address, error) {
	s := newScan(x)
	unreached := map[fabric.Address]bool{}
	var hops []route.Hop
	err := x.each(ctx, func(g *stateGraph) {
		s.add(g)
		if g.isMulticast() {
			return
		}
		// The mix lists the hops of both, and so hides that one of them has none.
		for at, from := range x.cameBy {
			for _, side := range []*route.Design{mix.Before, mix.After} {
				hops = side.Next(hops[:0], from.Router(x.fabric), from, g.header)
				if len(hops) == 0 || g.states[at].misdelivers {
					unreached[mix.Address(g.header)] = true
				}
			}
		}
	})
	return s, slices.Sorted(maps.Keys(unreached)), err
}

// noteEntries lists each hop of a packet, up to the buffer that it awaits, that only one of the routings gives.
// It reports whether the packet could choose another buffer than that, whichever routing has given it.
func (m *Mixed) noteEntries(mix transition.Mix, buffers route.Buffers, packet check.Packet, awaited route.Buffer) bool {
	h := headerOf(packet)
	if h.Dest == fabric.NoTerminal {
		return false // the multicast tables are neither old nor new
	}

	hasChoice := false
	from := route.AtTerminal(packet.Source)
	for _, b := range append(slices.Clip(packet.Path), awaited) {
		hop := buffers.Hop(b)
		byOld, forcedByOld := givesHop(mix.Before, from, h, hop)
		byNew, forcedByNew := givesHop(mix.After, from, h, hop)
		switch {
		case byOld && !byNew:
			m.addEntry(mix, h, hop, "old")
		case byNew && !byOld:
			m.addEntry(mix, h, hop, "new")
		}
		hasChoice = !forcedByOld && !forcedByNew
		from = hop
	}
	return hasChoice
}

// givesHop reports whether a design offers a packet some hop, and whether the packet may then have no other.
func givesHop(design *route.Design, from route.Hop, h route.Header, hop route.Hop) (gives, forces bool) {
	hops := design.Next(nil, from.Router(design.Fabric()), from, h)
	gives = slices.Contains(hops, hop)
	return gives, gives && (len(hops) == 1 || design.IsHashed())
}

// addEntry lists the entry that sends a header over a hop, unless it is listed.
func (m *Mixed) addEntry(mix transition.Mix, h route.Header, hop route.Hop, tables string) {
	f := mix.Fabric()
	at, port := originOf(f, hop)
	entry := entryOf(f, at, h.Dest)
	entry.Port = &port
	entry.Tables = tables
	if f.HasLIDs() {
		entry.LID = mix.Address(h)
	}

	listed := slices.ContainsFunc(m.Entries, func(e Entry) bool {
		sameRouter := e.Router == entry.Router && e.GUID == entry.GUID
		sameDestination := e.Destination == entry.Destination && e.LID == entry.LID
		return sameRouter && sameDestination && *e.Port == port
	})
	if !listed {
		m.Entries = append(m.Entries, entry)
	}
}

// gapsInProofs lists the caveats of either routing that withhold a proof.
func gapsInProofs(mix transition.Mix) []route.Caveat {
	both := mix.Before.Scope.With(mix.After.Scope)
	return slices.DeleteFunc(both.Caveats, func(c route.Caveat) bool { return !c.WithholdsProof() })
}
