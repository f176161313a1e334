package route

import (
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Mix is two routings of one network while the first is being replaced: at every router, every
// packet may meet either. Where one has no hop the other's are still listed, so ask both what is lost.
type Mix struct{ Before, After *Design }

// Check refuses two routings whose packets could not pass from one to the other.
func (m Mix) Check() error {
	bothAreTables := ForwardingOf(m.Before) != nil && ForwardingOf(m.After) != nil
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

// Describe implements Described. A packet takes what it meets, as under a hash, and a change of unicast tables leaves the groups as they are.
func (m Mix) Describe() Traits { return Traits{Hashing: Hashed, Groups: m.Before.Groups} }

// Headers implements Routing.
func (m Mix) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	return withoutRepeats(m.After.Headers(m.Before.Headers(buf, src, dst), src, dst), len(buf))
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
	if tables := ForwardingOf(m.Before); tables != nil {
		return tables.Address(h)
	}
	if h.Dest == fabric.NoTerminal {
		return -1
	}
	return m.Fabric().Terminals()[h.Dest].Address
}
