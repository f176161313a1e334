// Package fib looks packets up in a switch's rules and tables, as the Linux kernel does when it forwards.
//
// Where the files or the packet's addresses do not settle the answer, a lookup gives every outcome that is possible.
// Start with [FIB.Lookup]. rules.go walks the rules, and table.go searches one table.
package fib

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"sort"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// FIB is what a switch forwards by. It may be used concurrently.
type FIB struct {
	sw *switchfile.Switch

	rules [families]ruleLists
	// namedByRules has the interfaces that a rule selects packets by.
	namedByRules map[string]bool
	vrfs         map[string]*VRF // by interface
	// looseTables are neither the kernel's own nor a VRF's, so only a rule can lead to them.
	looseTables []switchfile.Table
	// chipTables are those in which the chip marks the routes that it has.
	chipTables      map[tableOfFamily]bool
	showsEveryTable bool
	// claimedSources are those from which the switch may refuse packets, as it takes them for its own.
	claimedSources []netip.Prefix
	// isMissable has the prefixes whose routes for some sources the kernel may overlook.
	isMissable map[prefixInTable]bool
}

type family int

const (
	ipv4 family = iota
	ipv6
	families
)

func familyOf(p netip.Prefix) family {
	if p.Addr().Is4() {
		return ipv4
	}
	return ipv6
}

type tableOfFamily struct {
	table  switchfile.Table
	family family
}

// New takes over a switch whose files have all been read. It sorts its routes, and gives them their objects' hops.
func New(sw *switchfile.Switch) *FIB {
	resolveObjects(sw)
	f := &FIB{sw: sw, chipTables: map[tableOfFamily]bool{}}
	slices.SortStableFunc(sw.Routes, f.compareRoutes)

	for _, r := range sw.Routes {
		action := &sw.Actions[r.Action]
		if r.Table == switchfile.LocalTable && sw.RouteFiles[r.File].IsKernel {
			f.showsEveryTable = true
		}
		if action.Chip == switchfile.InChip && hasGateway(action) {
			f.chipTables[f.tableOf(r)] = true
		}
		if prefix := sw.Prefixes.All[r.Prefix]; claimsSources(prefix, action) {
			f.claimedSources = append(f.claimedSources, prefix)
		}
	}
	f.findMissable()
	f.findVRFs()
	f.takeRules()
	return f
}

// compareRoutes puts those of one prefix and table in the order in which the kernel tries them.
func (f *FIB) compareRoutes(a, b switchfile.Route) int {
	if byPlace := comparePlaces(a, b.Prefix, b.Table); byPlace != 0 {
		return byPlace
	}
	first, second := &f.sw.Actions[a.Action], &f.sw.Actions[b.Action]
	switch {
	case first.From.Bits() != second.From.Bits():
		return cmp.Compare(second.From.Bits(), first.From.Bits())
	case first.HasTOS && !second.HasTOS:
		return -1
	case second.HasTOS && !first.HasTOS:
		return 1
	}
	return cmp.Compare(a.Metric, b.Metric)
}

func comparePlaces(r switchfile.Route, prefix int32, table switchfile.Table) int {
	if r.Prefix != prefix {
		return cmp.Compare(r.Prefix, prefix)
	}
	return cmp.Compare(r.Table, table)
}

// routesAt gives the places in Switch.Routes of those for a prefix in a table: from first up to, not including, end.
func (f *FIB) routesAt(prefix int32, table switchfile.Table) (first, end int32) {
	routes := f.sw.Routes
	at := sort.Search(len(routes), func(i int) bool { return comparePlaces(routes[i], prefix, table) >= 0 })
	after := at
	for after < len(routes) && comparePlaces(routes[after], prefix, table) == 0 {
		after++
	}
	return int32(at), int32(after)
}

// RoutesFor yields the places in Switch.Routes of those for one prefix in a table, the preferred one first.
func (f *FIB) RoutesFor(prefix int32, table switchfile.Table) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		first, end := f.routesAt(prefix, table)
		for place := first; place < end; place++ {
			if !yield(place) {
				return
			}
		}
	}
}

func (f *FIB) tableOf(r switchfile.Route) tableOfFamily {
	return tableOfFamily{table: r.Table, family: familyOf(f.sw.Prefixes.All[r.Prefix])}
}

func (f *FIB) actionAt(place int32) *switchfile.Action {
	return &f.sw.Actions[f.sw.Routes[place].Action]
}

func hasGateway(action *switchfile.Action) bool {
	return slices.ContainsFunc(action.Hops, switchfile.Hop.HasGateway)
}

// ShowsEveryTable reports whether the routes are those of `ip route show table all`.
func (f *FIB) ShowsEveryTable() bool { return f.showsEveryTable }

// ShowsRules reports whether the files have the rules for packets to a prefix.
func (f *FIB) ShowsRules(to netip.Prefix) bool { return !f.rules[familyOf(to)].mayBeUnseen }

// Contains reports whether all of inner lies in outer.
func Contains(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}
