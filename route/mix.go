package route

import (
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Mix is two routings of one network while the first is being replaced: at every router, every
// packet may meet either. Where one has no hop the other's are still listed, so ask both what is lost.
type Mix struct{ Before, After Routing }

// Check refuses two routings whose packets could not pass from one to the other.
func (m Mix) Check() error {
	_, wasTables := m.Before.(*Forwarding)
	_, isTables := m.After.(*Forwarding)
	a, b := m.Before.Fabric(), m.After.Fabric()
	switch {
	case !slices.Equal(a.Channels(), b.Channels()) || !slices.Equal(a.Terminals(), b.Terminals()):
		return errors.New("the two routings are for different networks")
	case HasGroups(m.After) && !HasGroups(m.Before):
		return errors.New("only the new routes come with multicast tables, and a change covers forwarding tables alone; " +
			"give them with the old routes too")
	case wasTables && isTables:
		return nil
	case CausesOf(m.Before) != nil || CausesOf(m.After) != nil || PlanOf(m.Before) != nil || PlanOf(m.After) != nil:
		return errors.New("a change is not judged under replies or an OFC plan")
	}
	var headers []Header
	for pair := range len(a.Terminals()) * len(a.Terminals()) {
		src := fabric.TerminalID(pair / len(a.Terminals()))
		dst := fabric.TerminalID(pair % len(a.Terminals()))
		if src == dst {
			continue
		}
		headers = m.Before.Headers(headers[:0], src, dst)
		if len(headers) > 1 || len(headers) == 1 && headers[0].Tag != 0 || !slices.Equal(headers, m.After.Headers(nil, src, dst)) {
			return errors.New("a change is judged between routings that read only a packet's destination, and have the same traffic; flows and tags do not carry over")
		}
	}
	return nil
}

// Fabric implements Routing.
func (m Mix) Fabric() *fabric.Fabric { return m.Before.Fabric() }

// Lanes implements Routing.
func (m Mix) Lanes() int { return max(m.Before.Lanes(), m.After.Lanes()) }

// Hashed implements Hashed: a packet takes what it meets.
func (m Mix) Hashed() bool { return true }

// Headers implements Routing.
func (m Mix) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	return withoutRepeats(m.After.Headers(m.Before.Headers(buf, src, dst), src, dst), len(buf))
}

// Groups implements Multicast. A change of unicast tables leaves those of Before as they are.
func (m Mix) Groups(buf []Header, src fabric.TerminalID) []Header {
	if groups, ok := m.Before.(Multicast); ok {
		return groups.Groups(buf, src)
	}
	return buf
}

// Next implements Routing.
func (m Mix) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	if h.Dest == fabric.NoTerminal {
		return m.Before.Next(buf, at, from, h)
	}
	return withoutRepeats(m.After.Next(m.Before.Next(buf, at, from, h), at, from, h), len(buf))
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
func (m Mix) Address(h Header) fabric.Address {
	if tables, ok := m.Before.(*Forwarding); ok {
		return tables.Address(h)
	}
	if h.Dest == fabric.NoTerminal {
		return -1
	}
	return m.Fabric().Terminals()[h.Dest].Address
}
