package verify

import (
	"context"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Mixed is the verdict on two routings together. Lost packets do not make it Broken, and are counted apart.
type Mixed struct {
	*Result
	// Entries are those on the ways of the Cycle's packets in which the two differ.
	Entries []MixedEntry
	// Unreached lists the addresses that some packet may fail to reach.
	Unreached []fabric.Address
	// Order is the proof, for check.Mix.
	Order []route.Buffer
}

// MixedEntry is an entry, and the tables that a packet must meet there: "old" or "new".
type MixedEntry struct {
	Entry
	Tables string `json:"tables"`
}

// Mix decides whether packets can block each other while one routing replaces another, in any order.
func Mix(ctx context.Context, mix route.Mix) (*Mixed, error) {
	if err := mix.Check(); err != nil {
		return nil, err
	}
	x := newExplorer(route.DesignOf(mix))
	s := &survey{explorer: x, delivery: newDelivery(x), graph: cdg.NewSparse(x.buffers.Count()), hashed: true}
	unreached := map[fabric.Address]bool{}
	var hops []route.Hop
	err := x.each(ctx, func(j *journeys) {
		s.add(j)
		for at := 0; at < len(j.states) && !j.multicast(); at++ {
			from := x.cameBy[at]
			for _, side := range []*route.Design{mix.Before, mix.After} {
				hops = side.Next(hops[:0], from.Router(x.fabric), from, j.header)
				if len(hops) == 0 || j.states[at].strays {
					unreached[mix.Address(j.header)] = true
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	m := &Mixed{Result: &Result{Cycle: []Step{}, Routers: len(x.fabric.Routers()), Channels: len(x.fabric.Channels())}, Unreached: slices.Sorted(maps.Keys(unreached))}
	m.noteSurvey(s)
	if evidence, err := m.proveByOrder(ctx, s.graph); err != nil {
		return nil, err
	} else if evidence != nil {
		m.Order = evidence.Order
		return m, nil
	}
	cycle, err := cdg.ShortestCycle(ctx, s.graph, 1)
	if err != nil {
		return nil, err
	}
	packets, err := s.packetsOn(ctx, cycle.Vertices)
	if err != nil {
		return nil, err
	}
	m.showCycle(route.DesignOf(mix), cycle, packets)
	m.Advice = nil
	for i, p := range packets {
		m.blame(mix, route.Header{Dest: p.Dest, Tag: p.Tag}, route.AtTerminal(p.Source), append(slices.Clip(p.Path), cycle.Vertices[(i+1)%len(packets)]))
	}
	return m, nil
}

// blame notes which routing gives each hop of a path. The verdict is withdrawn if at the last a packet could choose another.
func (m *Mixed) blame(mix route.Mix, h route.Header, from route.Hop, path []route.Buffer) {
	if h.Dest == fabric.NoTerminal { // the multicast tables are neither old nor new
		return
	}
	f := mix.Fabric()
	buffers := route.DesignOf(mix).Buffers()
	for i, b := range path {
		hop := buffers.Hop(b)
		at := from.Router(f)
		var giving []string
		held := false
		for k, side := range []*route.Design{mix.Before, mix.After} {
			if hops := side.Next(nil, at, from, h); slices.Contains(hops, hop) {
				giving, held = append(giving, []string{"old", "new"}[k]), held || len(hops) == 1 || side.IsHashed()
			}
		}
		from = hop
		if i == len(path)-1 && !held {
			m.Verdict = Undecided
			m.Reason = "the two routings have a cycle together, from which a packet that has a choice may or may not escape"
		}
		entry := MixedEntry{Entry: entryOf(f, at, h.Dest), Tables: giving[0]}
		entry.Port = new(f.Channels()[hop.Channel].FromPort)
		if f.HasLIDs() {
			entry.LID = mix.Address(h)
		}
		if len(giving) == 1 && !slices.ContainsFunc(m.Entries, func(e MixedEntry) bool {
			return e.Router == entry.Router && e.GUID == entry.GUID && e.Destination == entry.Destination && e.LID == entry.LID && *e.Port == *entry.Port
		}) {
			m.Entries = append(m.Entries, entry)
		}
	}
}
