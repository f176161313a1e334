package fib

import (
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// Own is the interface of the packets that a switch sends itself.
const Own = "lo"

// Packet stands for all packets with the same way through the rules and tables.
type Packet struct {
	// From and To each stand for their addresses that no longer prefix of a rule or a route has.
	From netip.Prefix
	To   Destination
	// In is the interface that it comes by, or what [FIB.Entrance] gives for that.
	In string
}

// Destination is a prefix that is ready to be looked up in any switch of a capture.
type Destination struct {
	netip.Prefix
	// Around has the numbers of the routed prefixes that contain it, the longest first.
	Around []int32
}

// Locate makes a Destination once all switches have been read.
func Locate(prefixes *switchfile.Prefixes, to netip.Prefix) Destination {
	d := Destination{Prefix: to}
	for bits := to.Bits(); bits >= 0; bits-- {
		if number, isRouted := prefixes.Find(netip.PrefixFrom(to.Addr(), bits).Masked()); isRouted {
			d.Around = append(d.Around, number)
		}
	}
	return d
}

// Answer is what may become of a packet. Its memory serves the next lookup.
type Answer struct {
	// Outcomes has at least one.
	Outcomes []Outcome
	// Doubt says why there are several, if there are, as in "a route for one TOS".
	Doubt string

	open []bool // by rule: the packet may come to it
}

// Outcome is one end of a lookup.
type Outcome struct {
	Kind Kind
	// Route is a place in Switch.Routes, or NoPlace.
	Route int32
	// Note names the table, the rule or what is unknown, for the kinds that say so.
	Note string
}

// NoPlace is the Route of an outcome without one.
const NoPlace = -1

// Kind is a kind of outcome.
type Kind uint8

// With the first three, the outcome is known. With the others, anything may happen.
const (
	// Routed takes the Route, whose type may drop the packet or keep it for the switch.
	Routed Kind = iota
	NoRoute
	// DroppedByRule has the rule in its Note.
	DroppedByRule

	// UnknownRoute and UnknownRule say in their Note what is not understood.
	UnknownRoute
	UnknownRule
	// NotInChip is a Route that the kernel has, and the chip may not.
	NotInChip
	// UnseenRules has in its Note a table with a route for the packet. Only a rule can lead there, and none are shown.
	UnseenRules
	// UnseenTable has in its Note a table that is consulted, and whose routes are not shown.
	UnseenTable
)

// Lookup replaces the answer.
func (f *FIB) Lookup(answer *Answer, p *Packet) {
	answer.Outcomes = answer.Outcomes[:0]
	answer.Doubt = ""
	l := lookup{FIB: f, Answer: answer, packet: p, family: familyOf(p.To.Prefix), vrf: f.vrfs[p.In]}

	rules := &f.rules[l.family]
	if rules.mayBeUnseen && l.meetsLooseTable() {
		return
	}
	if len(rules.possible) > 1 {
		l.doubt(rules.doubt)
	}
	for i := range rules.possible {
		l.follow(&rules.possible[i])
	}
	l.checkSource()
}

// lookup is one under way.
type lookup struct {
	*FIB
	*Answer
	packet *Packet
	family family
	vrf    *VRF // of the interface that the packet comes by, or nil
}

func (l *lookup) add(o Outcome) {
	if !slices.Contains(l.Outcomes, o) {
		l.Outcomes = append(l.Outcomes, o)
	}
}

// doubt keeps the last reason, as a rule that may match leaves no doubt unless its table has a route.
func (l *lookup) doubt(why string) {
	if l.Doubt == "" || len(l.Outcomes) == 0 {
		l.Doubt = why
	}
}

// meetsLooseTable adds the outcome if a table that the unseen rules might lead to has a route for the packet.
func (l *lookup) meetsLooseTable() bool {
	for _, table := range l.looseTables {
		if l.longestMatch(table) >= 0 {
			l.add(Outcome{Kind: UnseenRules, Route: NoPlace, Note: l.sw.Tables[table]})
			return true
		}
	}
	return false
}

// longestMatch is the length of the longest prefix of any route for the packet in a table, or -1.
func (l *lookup) longestMatch(table switchfile.Table) int {
	for _, prefix := range l.packet.To.Around {
		if first, end := l.routesAt(prefix, table); first < end {
			return l.sw.Prefixes.All[prefix].Bits()
		}
	}
	return -1
}

// Entrance gives one name to all interfaces whose packets are looked up alike. It is "" for most.
func (f *FIB) Entrance(dev string) string {
	vrf := f.vrfs[dev]
	switch {
	case f.namedByRules[dev], dev == Own && len(f.namedByRules)+len(f.claimedSources) > 0:
		return dev
	case vrf != nil:
		return vrf.entrance
	}
	return ""
}
