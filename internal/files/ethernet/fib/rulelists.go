package fib

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// ruleLists are those that may be in force for one address family. There is one, unless the files are unclear.
type ruleLists struct {
	possible []ruleList
	// mayBeUnseen says that no list is known to be the family's. The usual rules are then among the possible.
	mayBeUnseen bool
	// doubt says why several are possible, if they are.
	doubt string
}

type ruleList struct {
	rules []rule
	// mayMerge says that it has only the rules that IPv4 starts with.
	mayMerge bool
}

type rule struct {
	switchfile.Rule
	table       tableRef
	target      int // the place of the rule that Goto leads to
	name, doubt string
}

// tableRef is a table that a rule or a VRF names.
type tableRef struct {
	name              string
	number            switchfile.Table
	isEmpty, isUnseen bool
}

func (f *FIB) takeRules() {
	f.namedByRules = map[string]bool{}
	for r := range allRules(f.sw) {
		if r.In != "" {
			f.namedByRules[r.In] = true
		}
		if r.Out != "" {
			f.namedByRules[Own] = true
		}
	}

	known, unclear := sortByFamily(f.sw.RuleLists)
	if len(unclear) == 1 && known[ipv6] == nil && f.routesOnlyIPv6() {
		known[ipv6], unclear = unclear, nil
	}
	for family := range families {
		if known[family] != nil {
			f.rules[family] = f.compileAll(known[family], family, false)
			continue
		}
		// Two lists that differ are those of the two families.
		differsFromFirst := func(list switchfile.RuleList) bool { return !slices.Equal(list, unclear[0]) }
		mayBeUnseen := !slices.ContainsFunc(unclear, differsFromFirst)
		f.rules[family] = f.compileAll(slices.Concat(unclear, mistakable(known[ipv4])), family, mayBeUnseen)
	}
}

// routesOnlyIPv6 reports whether no route of IPv4 has a gateway, though some of IPv6 do.
func (f *FIB) routesOnlyIPv6() bool {
	var isRouted [families]bool
	for _, r := range f.sw.Routes {
		if hasGateway(&f.sw.Actions[r.Action]) {
			isRouted[f.tableOf(r).family] = true
		}
	}
	return isRouted[ipv6] && !isRouted[ipv4]
}

// mistakable gives those of several lists for IPv4 that may be for IPv6, if someone has given that the same last rule.
func mistakable(lists []switchfile.RuleList) []switchfile.RuleList {
	if len(lists) < 2 {
		return nil
	}
	namesAddresses := func(list switchfile.RuleList) bool { return firstPrefixOf(list).IsValid() }
	return slices.DeleteFunc(slices.Clone(lists), namesAddresses)
}

func (f *FIB) compileAll(lists []switchfile.RuleList, family family, mayBeUnseen bool) ruleLists {
	all := ruleLists{mayBeUnseen: mayBeUnseen, doubt: "rules that may be for IPv4 or for IPv6"}
	if len(lists) == 1 && !mayBeUnseen {
		all.doubt = "a deleted rule, which the kernel may still follow"
	}
	for _, list := range lists {
		all.possible = append(all.possible, f.compile(list, family))
		if mayBeIgnored(list, family) {
			all.possible = append(all.possible, f.compile(initialRules(family), family))
		}
	}
	if mayBeUnseen {
		all.possible = append(all.possible, f.usualRules(family))
	}
	return all
}

// sortByFamily tells the family of each list, where the lists show it.
func sortByFamily(lists []switchfile.RuleList) (known [families][]switchfile.RuleList, unclear []switchfile.RuleList) {
	for _, list := range lists {
		if family, isClear := familyOfList(list); isClear {
			known[family] = append(known[family], list)
		} else {
			unclear = append(unclear, list)
		}
	}

	for family := range families {
		other := families - 1 - family
		if known[family] == nil && known[other] != nil {
			known[family], unclear = unclear, nil
		}
	}
	// Beside two that are clear, a further list contradicts one of them.
	for family := range families {
		if known[family] != nil {
			known[family] = append(known[family], unclear...)
		}
	}
	return known, unclear
}

func familyOfList(list switchfile.RuleList) (_ family, isClear bool) {
	if prefix := firstPrefixOf(list); prefix.IsValid() {
		return familyOf(prefix), true
	}
	isLastOfIPv4 := func(r switchfile.Rule) bool { return r.Priority == lastPriority && r.Table == "default" }
	return ipv4, slices.ContainsFunc(list, isLastOfIPv4)
}

// firstPrefixOf is invalid if no rule selects by addresses.
func firstPrefixOf(list switchfile.RuleList) netip.Prefix {
	for _, r := range list {
		if selected := cmp.Or(r.From, r.To); selected.IsValid() {
			return selected
		}
	}
	return netip.Prefix{}
}

// usualRules stand in for those that are not shown. Where switches differ, a rule only may match.
func (f *FIB) usualRules(family family) ruleList {
	const unseen = "unseen"
	list := switchfile.RuleList{
		{ForVRF: true, OtherCondition: unseen}, // a VRF may come before the local table, or after it
		{Table: "local"},
		{ForVRF: true},
		{ForVRF: true, OtherCondition: unseen, Action: switchfile.Drop}, // and it may fall through
		{Table: "main"},
		{Table: "default"},
	}
	if family == ipv6 {
		list[len(list)-1].OtherCondition = unseen
	}

	compiled := f.compile(list, family)
	compiled.mayMerge = family == ipv4
	for i := range compiled.rules {
		compiled.rules[i].name = "the end of its VRF"
		compiled.rules[i].doubt = "rules that are not shown"
	}
	return compiled
}

func (f *FIB) compile(list switchfile.RuleList, family family) ruleList {
	compiled := ruleList{mayMerge: family == ipv4 && slices.Equal(list, initialRules(ipv4))}
	for i, r := range list {
		c := rule{Rule: r, table: f.findTable(r.Table), name: fmt.Sprint("rule ", r.Priority)}
		c.doubt = c.name + ", which takes only some packets"
		if r.ForVRF {
			c.table = tableRef{isEmpty: true} // for an inverted rule, and a packet in no VRF
		}

		// A jump to no rule is passed over.
		isTarget := func(later switchfile.Rule) bool { return later.Priority == r.Target }
		if r.Action == switchfile.Goto {
			c.target = i + 1 + max(0, slices.IndexFunc(list[i+1:], isTarget))
		}
		compiled.rules = append(compiled.rules, c)
	}
	return compiled
}

func (f *FIB) findTable(name string) tableRef {
	number, hasRoutes := f.sw.FindTable(name)
	return tableRef{
		name:     name,
		number:   number,
		isEmpty:  !hasRoutes,
		isUnseen: !hasRoutes && !f.showsEveryTable,
	}
}

func allRules(sw *switchfile.Switch) iter.Seq[switchfile.Rule] {
	return slices.Values(slices.Concat(sw.RuleLists...))
}

// Boundaries lists the prefixes, other than those that routes are for, by which the switch tells packets apart.
func (f *FIB) Boundaries() (from, to []netip.Prefix) {
	for r := range allRules(f.sw) {
		from = append(from, r.From)
		to = append(to, r.To)
	}
	for i := range f.sw.Actions {
		from = append(from, f.sw.Actions[i].From)
	}
	from = append(from, f.claimedSources...)
	isNone := func(p netip.Prefix) bool { return !p.IsValid() }
	return slices.DeleteFunc(from, isNone), slices.DeleteFunc(to, isNone)
}

// NamedByRules lists the interfaces that rules select packets by.
func (f *FIB) NamedByRules() []string { return slices.Sorted(maps.Keys(f.namedByRules)) }
