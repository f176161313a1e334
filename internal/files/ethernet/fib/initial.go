package fib

import (
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// Until a rule is first added, the kernel takes a short cut that does not read its rules, and differs from them.
// No file shows whether one was added and deleted again, so both ways are possible.

// lastPriority is that of the rule by which IPv4, and not IPv6, consults the table called default.
const lastPriority = 32767

// initialRules are those of a family before any is added or deleted.
func initialRules(family family) switchfile.RuleList {
	list := switchfile.RuleList{{Priority: 0, Table: "local"}, {Priority: lastPriority - 1, Table: "main"}}
	if family == ipv4 {
		list = append(list, switchfile.Rule{Priority: lastPriority, Table: "default"})
	}
	return list
}

// mayBeIgnored reports whether a list has only lost rules. That does not end the short cut in every kernel.
func mayBeIgnored(list switchfile.RuleList, family family) bool {
	initial := initialRules(family)
	isAdded := func(r switchfile.Rule) bool { return !slices.Contains(initial, r) }
	return len(list) < len(initial) && !slices.ContainsFunc(list, isAdded)
}

// inMergedLocalTable allows for IPv4 keeping its local and main tables in one tree, where the longer prefix wins.
func (l *lookup) inMergedLocalTable() (mayPass bool) {
	if l.longestMatch(switchfile.LocalTable) < 0 {
		return true
	}
	s := search{lookup: l}
	length := s.run(switchfile.LocalTable)
	if s.mayPass {
		l.add(Outcome{Kind: UnknownRoute, Route: NoPlace, Note: "in the local table passes packets on"})
		return false
	}
	if l.longestMatch(switchfile.MainTable) > length {
		l.Doubt = "a local route around a longer one"
		return true
	}
	return false
}

// retryInDefaultTable allows for the kernels in which IPv4 goes on to that table even after a route that drops.
func (l *lookup) retryInDefaultTable() {
	isDroppedEarlier := func(o Outcome) bool {
		return o.Kind == Routed && Discards(l.actionAt(o.Route).Type) && l.sw.Routes[o.Route].Table < switchfile.DefaultTable
	}
	if slices.ContainsFunc(l.Outcomes, isDroppedEarlier) && l.longestMatch(switchfile.DefaultTable) >= 0 {
		l.Doubt = "a route in the table called default, behind one that drops packets"
		l.inTable(switchfile.DefaultTable, 0)
	}
}
