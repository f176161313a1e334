package infiniband

import (
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// joinGroups makes the Trees of the multicast tables.
func (j *joiner) joinGroups() error {
	g := j.groups
	switch {
	case g.file == "" && j.opt.Multicast:
		return fmt.Errorf("%s needs multicast tables, such as opensm.mcfdbs or the output of dump_fts -M", option.Multicast)
	case g.file == "":
		return nil
	case j.opt.UnicastOnly:
		j.assume("nothing is sent to multicast groups, as %s says", option.UnicastOnly)
		return nil
	}

	if g.entries > 0 {
		j.Trees = g.trees(j.Fabric)
	}
	if sign := g.signOfCut(); sign != "" {
		j.Site.GroupsInDoubt = sign
		// The trees outlive a repair of the unicast tables, and so does this gap.
		j.Scope.Caveats = append(j.Scope.Caveats, Gap{
			Proof:   true,
			Missing: sign,
			Assumed: "the multicast tables have no other entries",
			Supply:  "Take the multicast tables again: the file is cut off, or a group's tree is broken.",
		})
	}
	if g.entries == 0 {
		j.lack(Gap{OfFiles: true, Assumed: fmt.Sprintf("there is no multicast group, as %s has no entry", g.file)})
	}
	return nil
}

// trees is a routing with the groups alone.
func (g *groups) trees(f *fabric.Fabric) *route.Forwarding {
	trees := route.NewForwarding(f)
	for id, sw := range g.switches {
		for _, lid := range g.lidsOf(sw) {
			trees.SetGroup(fabric.RouterID(id), fabric.Address(lid), g.of[sw][lid])
		}
	}
	return trees
}

func (g *groups) lidsOf(sw *station) []int { return slices.Sorted(maps.Keys(g.of[sw])) }

// signOfCut looks for a tree that stops short, as an mcfdbs file has no footer.
// Before a whole table it may do so, since a restarted OpenSM leaves old entries in the switches that it does not use.
func (g *groups) signOfCut() string {
	namesOnlySome := 0 < g.headings && g.headings < len(g.switches)
	switch {
	case g.skipsFirst:
		return g.file + " is a dump of a range of groups that leaves out the first"
	case namesOnlySome && g.entries == 0:
		return g.file + " names only some of the switches, and has no entry for them"
	case namesOnlySome && g.stopsInFirst:
		return g.file + " stops in the table of its first switch, without a newline"
	}
	for _, sw := range g.switches {
		for _, lid := range g.lidsOf(sw) {
			for _, port := range g.of[sw][lid] {
				far := sw.far(int(port))
				if far.isSwitch() && !g.footed[far.at] && g.stopsShortAt(far, lid) {
					return fmt.Sprintf("in %s, %q sends the group %#04x to %v, which does not send it back",
						g.file, sw.name, lid, far.at)
				}
			}
		}
	}
	return ""
}

// stopsShortAt reports whether a switch that a group enters lacks its row, or may have lost the end of it.
func (g *groups) stopsShortAt(entry plug, lid int) bool {
	ports := g.of[entry.at][lid]
	if ports == nil {
		return true
	}
	return entry.at == g.last && !slices.Contains(ports, fabric.Port(entry.port))
}
