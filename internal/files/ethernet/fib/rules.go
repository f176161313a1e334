package fib

import (
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// match is whether a packet meets a condition. The least of several says whether it meets them all.
type match uint8

const (
	no match = iota
	maybe
	yes
)

func matchIf(isMet bool) match {
	if isMet {
		return yes
	}
	return no
}

// follow adds what a list of rules may do with the packet. A rule that may match sends it both ways.
func (l *lookup) follow(list *ruleList) {
	end := len(list.rules)
	l.open = slices.Grow(l.open[:0], end+1)[:end+1]
	clear(l.open)
	l.open[0] = true

	for i := range list.rules {
		if !l.open[i] {
			continue
		}
		r := &list.rules[i]
		if r.Unknown != "" {
			l.add(Outcome{Kind: UnknownRule, Route: NoPlace, Note: r.name + " " + r.Unknown})
			continue
		}

		takes := l.matches(r)
		if takes == maybe {
			l.doubt(r.doubt)
		}
		mayPass := takes != no && l.apply(r, list)
		if takes != yes || mayPass {
			l.open[i+1] = true
		}
	}
	if l.open[end] {
		l.add(Outcome{Kind: NoRoute, Route: NoPlace})
	}
	if list.mayMerge {
		l.retryInDefaultTable()
	}
}

func (l *lookup) matches(r *rule) match {
	meets := l.meetsConditions(r)
	if r.IsInverted {
		return yes - meets
	}
	return meets
}

func (l *lookup) meetsConditions(r *rule) match {
	p := l.packet
	meets := matchIf(!r.IsDetached && (l.vrf != nil || !r.ForVRF))
	if r.From.IsValid() {
		meets = min(meets, matchIf(Contains(r.From, p.From)))
	}
	if r.To.IsValid() {
		meets = min(meets, matchIf(Contains(r.To, p.To.Prefix)))
	}
	if r.In != "" {
		meets = min(meets, l.comesBy(r.In))
	}
	if r.Out != "" {
		// A forwarded packet has no such interface yet. One of the switch's own, or of a VRF, may.
		meets = min(meets, maybe, matchIf(p.In == Own || l.vrf != nil))
	}
	if r.OtherCondition != "" {
		meets = min(meets, maybe)
	}
	return meets
}

// comesBy knows that a VRF stands in for its members, though not for rules in every kernel.
func (l *lookup) comesBy(dev string) match {
	switch {
	case l.vrf == nil:
		return matchIf(dev == l.packet.In)
	case dev == l.vrf.Name:
		return yes
	case dev == l.packet.In, l.vrf.isNamedByTable && l.vrfs[dev] == l.vrf:
		return maybe
	}
	return no
}

// apply does what a rule says, and reports whether the packet may go on to the next.
func (l *lookup) apply(r *rule, list *ruleList) (mayPass bool) {
	switch r.Action {
	case switchfile.Goto:
		l.open[r.target] = true
		return false
	case switchfile.Drop:
		l.add(Outcome{Kind: DroppedByRule, Route: NoPlace, Note: r.name})
		return false
	case switchfile.Lookup:
		return l.consult(r, list)
	}
	return true
}

func (l *lookup) consult(r *rule, list *ruleList) (mayPass bool) {
	table := r.table
	if r.ForVRF && l.vrf != nil {
		table = l.vrf.table
	}

	switch {
	case table.isUnseen:
		l.add(Outcome{Kind: UnseenTable, Route: NoPlace, Note: table.name})
		return false
	case table.isEmpty:
		return true
	case table.number == switchfile.LocalTable && list.mayMerge:
		return l.inMergedLocalTable()
	}
	return l.inTable(table.number, r.SuppressBelow)
}
