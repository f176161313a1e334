package infiniband

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
)

// This file finds what the topology has gained since the tables were made, such as a rack. The tables know
// nothing of it: no entry is for its LIDs, and none leads to its switches. A cut-off file still has such entries.

// NoEntriesForNew is the Assumed of the gap in tables that are older than some switches.
// The tables are known in full all the same, so a change may start from them.
const NoEntriesForNew = "there are no entries for what is new"

// additions are the parts of the topology that are newer than the tables.
type additions struct {
	switches, hosts []*station
	// inDoubt says that the hosts may as well lie outside a range of LIDs that was asked for.
	inDoubt bool
}

// findAdditions gives the new switches empty tables, and the new LIDs no route, unless the files show another cause.
func (t *tables) findAdditions(files []File) error {
	isOlder := slices.Contains(t.routed, true) && !t.showsChosenRange()
	if short := t.shortFDBs; short != nil && !(isOlder && t.allNewAbove(short.top)) {
		return short.complaint
	}
	lacking := slices.DeleteFunc(slices.Clone(t.switches), func(sw *station) bool { return t.of[sw] != nil })
	if !isOlder || len(lacking) > 0 && t.mayBeCut || slices.ContainsFunc(lacking, t.isKnown) {
		return nil
	}

	t.added.switches = lacking
	t.added.hosts = slices.DeleteFunc(slices.Clone(t.hosts), t.isRouted)
	t.shareLMC()
	for _, table := range t.of {
		t.extend(table)
	}
	for _, sw := range lacking {
		for _, file := range files {
			t.commit(file.Name, file.Kind, sw, slices.Repeat([]fabric.Port{fabric.NoPort}, t.width), everyLID)
		}
	}
	return nil
}

// showsChosenRange reports whether some range leaves out more than newer LIDs:
// the lowest ones, or that of a switch with a table.
func (t *tables) showsChosenRange() bool {
	highest := 0
	for sw := range t.of {
		highest = max(highest, sw.lid)
	}
	for _, table := range t.of {
		if table.span.low > 1 || table.span.stated < highest {
			return true
		}
	}
	return false
}

// allNewAbove reports whether no table routes any port that owns a LID above top.
func (t *tables) allNewAbove(top int) bool {
	isOld := func(s *station) bool { return s != nil && (s.lid <= top || t.isRouted(s)) }
	return !slices.ContainsFunc(t.owners[top+1:], isOld)
}

// isRouted reports whether some table has a route to some LID of a port.
func (t *tables) isRouted(s *station) bool {
	return s.lid != 0 && slices.Contains(t.routed[s.lid:][:1<<t.lmcOf(s)], true)
}

// isKnown reports whether the tables route a switch's LID, or send anything to it.
func (t *tables) isKnown(sw *station) bool {
	if t.isRouted(sw) {
		return true
	}
	return slices.ContainsFunc(sw.cables, func(far plug) bool {
		table := t.of[far.at]
		return table != nil && slices.Contains(table.ports, fabric.Port(far.port))
	})
}

// shareLMC gives the new hosts the LMC that the tables show for all the others, as a subnet manager sets one for all.
func (t *tables) shareLMC() {
	old := slices.DeleteFunc(slices.Clone(t.hosts), func(s *station) bool { return !t.isRouted(s) })
	if len(old) == 0 {
		return
	}
	lmc := t.lmcOf(old[0])
	if slices.ContainsFunc(old, func(s *station) bool { return t.lmcOf(s) != lmc }) {
		return
	}
	for _, host := range t.added.hosts {
		if host.mayOwn(host.lid + 1<<lmc - 1) {
			t.shownLMC[host] = lmc
		}
	}
}

// extend has a table speak for the new LIDs above its range.
func (t *tables) extend(table *switchTable) {
	above := table.span.stated + 1
	if above >= t.width {
		return
	}
	// Only a new switch proves that dump_fts or ibroute was not asked to stop there.
	if table.span.mayBeChosen && len(t.added.switches) == 0 {
		t.added.inDoubt = slices.ContainsFunc(t.added.hosts, func(s *station) bool { return s.lid >= above })
		return
	}
	for lid := above; lid < t.width; lid++ {
		if !t.routed[lid] {
			table.ports[lid] = fabric.NoPort
		}
	}
}

// noteAdditions says that the tables are older than the topology.
func (j *joiner) noteAdditions() {
	added := j.unicast.added
	j.groups.excuse(added.switches)
	added.hosts = slices.DeleteFunc(added.hosts, func(s *station) bool {
		isLostTop := s.lid == j.unicast.droppedLID
		takesPart := j.Fabric.Owner(fabric.Address(s.lid)) < fabric.TerminalID(len(j.Fabric.Hosts()))
		return isLostTop || !takesPart
	})

	supply := fmt.Sprintf("Add the routes with %s, which keeps the old entries, or take the tables again.",
		option.Route.With(option.RouteRepair))
	older := fmt.Sprintf("the tables are older than the topology: %s adds %v", j.file, added)
	switch {
	case len(added.switches) > 0:
		// The old entries may deliver everything, as beside a new spine, but they are not what this subnet runs on.
		j.lack(Gap{Proof: true, Missing: older, Assumed: NoEntriesForNew, Supply: supply})
	case added.inDoubt:
		j.lack(Gap{OfFiles: true, Assumed: "unless a range of LIDs was asked for, " + older, Supply: supply})
	case len(added.hosts) > 0:
		// Their traffic is lost, which is verdict enough.
		j.lack(Gap{OfFiles: true, Assumed: "unless routes were left out on purpose, " + older, Supply: supply})
	}
}

func (a additions) String() string {
	var parts []string
	if len(a.switches) > 0 {
		parts = append(parts, countAndName(a.switches, "switch"))
	}
	if len(a.hosts) > 0 {
		parts = append(parts, countAndName(a.hosts, "host port"))
	}
	return strings.Join(parts, " and ")
}

// countAndName is as in `5 host ports ("a", "b", "c", "d", …)`.
func countAndName(stations []*station, noun string) string {
	const mostNamed = 4
	var names []string
	for _, s := range stations[:min(len(stations), mostNamed)] {
		names = append(names, fmt.Sprintf("%q", s.title()))
	}
	if len(stations) > mostNamed {
		names = append(names, "…")
	}
	return fmt.Sprintf("%s (%s)", words.Count(len(stations), noun), strings.Join(names, ", "))
}
