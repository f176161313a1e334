// Package transition is what packets meet while one routing replaces another. The verifier and the checker
// both judge a change as such a [Mix].
package transition

import (
	"cmp"
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Mix is two routings of one network while the first is being replaced: at every router, every
// packet may meet either. Where one has no hop the other's are still listed, so ask both what is lost.
type Mix struct{ Before, After *route.Design }

// Check refuses two routings whose packets could not pass from one to the other.
func (m Mix) Check() error {
	if err := cmp.Or(m.Before.Check(), m.After.Check()); err != nil {
		return err
	}
	bothAreTables := route.ForwardingOf(m.Before) != nil && route.ForwardingOf(m.After) != nil
	a, b := m.Before.Fabric(), m.After.Fabric()
	switch {
	case !slices.Equal(a.Channels(), b.Channels()) || !slices.Equal(a.Terminals(), b.Terminals()):
		return errors.New("the two routings are for different networks")
	case m.After.HasGroups() && !m.Before.HasGroups():
		return errors.New("only the new routes come with multicast tables, and a change covers forwarding tables alone; " +
			"give them with the old routes too")
	case bothAreTables:
		return nil
	case m.Before.Messages != nil || m.After.Messages != nil || m.Before.Plan != nil || m.After.Plan != nil:
		return errors.New("a change is not judged under replies or an OFC plan")
	}
	if !m.hasOnePlainTraffic() {
		return errors.New("a change is judged between routings that read only a packet's destination, " +
			"and have the same traffic; flows and tags do not carry over")
	}
	return nil
}

// hasOnePlainTraffic reports whether both routings give every pair the same header, with no tag, or both none.
func (m Mix) hasOnePlainTraffic() bool {
	terminals := fabric.TerminalID(len(m.Fabric().Terminals()))
	var before, after []route.Header
	for src := range terminals {
		for dst := range terminals {
			if src == dst {
				continue
			}
			before = m.Before.Headers(before[:0], src, dst)
			after = m.After.Headers(after[:0], src, dst)
			isPlain := len(before) == 0 || len(before) == 1 && before[0].Tag == 0
			if !isPlain || !slices.Equal(before, after) {
				return false
			}
		}
	}
	return true
}

// Fabric implements route.Routing.
func (m Mix) Fabric() *fabric.Fabric { return m.Before.Fabric() }

// Lanes implements route.Routing.
func (m Mix) Lanes() int { return max(m.Before.Lanes(), m.After.Lanes()) }

// Describe implements route.Described. A packet takes what it meets, as under a hash.
func (m Mix) Describe() route.Traits {
	traits := route.Traits{Hashing: route.Hashed}
	if m.Before.Groups != nil || m.After.Groups != nil {
		traits.Groups = m.groups
	}
	return traits
}

func (m Mix) groups(buf []route.Header, src fabric.TerminalID) []route.Header {
	both := buf
	for _, side := range []*route.Design{m.Before, m.After} {
		if side.Groups != nil {
			both = side.Groups(both, src)
		}
	}
	slices.SortFunc(both[len(buf):], func(a, b route.Header) int { return cmp.Compare(a.Tag, b.Tag) })
	return both[:len(buf)+len(slices.Compact(both[len(buf):]))]
}

// Headers implements route.Routing.
func (m Mix) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	both := m.Before.Headers(buf, src, dst)
	both = m.After.Headers(both, src, dst)
	return withoutRepeats(both, len(buf))
}

// Next implements route.Routing. A multicast packet may be copied to the ports of either routing.
func (m Mix) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	both := buf
	for _, side := range [...]*route.Design{m.Before, m.After} {
		if h.Dest != fabric.NoTerminal || side.Groups != nil {
			both = side.Next(both, at, from, h)
		}
	}
	return withoutRepeats(both, len(buf))
}

// withoutRepeats leaves list[:from] alone.
func withoutRepeats[T comparable](list []T, from int) []T {
	kept := list[:from]
	for _, item := range list[from:] {
		if !slices.Contains(kept[from:], item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Address is that of a packet's destination.
func (m Mix) Address(h route.Header) fabric.Address {
	if tables := route.ForwardingOf(m.Before); tables != nil {
		return tables.Address(h)
	}
	if h.Dest == fabric.NoTerminal {
		return -1
	}
	return m.Fabric().Terminals()[h.Dest].Address
}
