package route

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// This file has the multicast entries of forwarding tables.

// group is a router's multicast entry.
type group struct {
	address fabric.Address
	ports   []fabric.Port
}

// SetGroup makes r copy packets for the multicast address a to each of the
// ports but the one that they came by. Every terminal of r may then send to a.
func (t *Forwarding) SetGroup(r fabric.RouterID, a fabric.Address, ports []fabric.Port) {
	if t.groups == nil {
		t.groups = make([][]group, len(t.ports))
	}
	at, found := t.findGroup(r, a)
	if !found {
		t.groups[r] = slices.Insert(t.groups[r], at, group{address: a})
	}
	t.groups[r][at].ports = ports
}

// Unicast is t without its groups. It shares the entries.
func (t *Forwarding) Unicast() *Forwarding {
	without := *t
	without.groups = nil
	return &without
}

// WithGroupsOf is t with the groups of other, which has the same routers. It shares the entries of both.
func (t *Forwarding) WithGroupsOf(other *Forwarding) *Forwarding {
	with := *t
	with.groups = other.groups
	with.GroupLevel = other.GroupLevel
	with.AnyGroupLevel = other.AnyGroupLevel
	return &with
}

func (t *Forwarding) findGroup(r fabric.RouterID, a fabric.Address) (int, bool) {
	byAddress := func(g group, a fabric.Address) int { return cmp.Compare(g.address, a) }
	return slices.BinarySearchFunc(t.groups[r], a, byAddress)
}

// Groups is [Traits.Groups].
func (t *Forwarding) Groups(buf []Header, src fabric.TerminalID) []Header {
	if t.groups == nil || !t.sendsToAll(src) {
		return buf
	}
	first, last := t.GroupLevel, t.GroupLevel
	if t.AnyGroupLevel {
		first, last = 0, limits.Levels-1
	}
	for _, g := range t.groups[t.fabric.Terminals()[src].Router] {
		for level := first; level <= last; level++ {
			buf = append(buf, Header{Dest: fabric.NoTerminal, Tag: int32(g.address)*limits.Levels + int32(level)})
		}
	}
	return buf
}

// EachGroup shows visit every multicast entry, router by router. The ports must not be written to.
func (t *Forwarding) EachGroup(visit func(r fabric.RouterID, a fabric.Address, ports []fabric.Port)) {
	for r, groups := range t.groups {
		for _, g := range groups {
			visit(fabric.RouterID(r), g.address, g.ports)
		}
	}
}
