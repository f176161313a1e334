package infiniband

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// Gap is a fact that the files lack and that could change the verdict.
type Gap = route.Caveat

// assume records something that is taken on trust.
func (j *joiner) assume(format string, args ...any) {
	j.lack(Gap{Assumed: fmt.Sprintf(format, args...)})
}

// lack records a gap. Once the tables are being joined, it is one that ends if they are replaced.
func (j *joiner) lack(gap Gap) {
	gap.OfRoutes = j.ofRoutes
	j.Scope.Caveats = append(j.Scope.Caveats, gap)
}

// noteTopology states what is assumed of ports that are not plain, active hosts.
func (j *joiner) noteTopology() {
	if j.idle > 0 {
		j.assume("host ports without a LID (%d) send and receive nothing", j.idle)
	}
	if j.direct > 0 {
		j.assume("host ports that are cabled to each other (%d) are no part of this subnet", j.direct)
	}
	if j.inactive > 0 {
		j.assume("ports that are up but not yet active (%d) will carry traffic", j.inactive)
	}
	if slices.ContainsFunc(j.hosts, func(s *station) bool { return s.typ == routerNode }) {
		j.assume("a router's port takes packets as a host does, " +
			"so loops that run through other subnets are not covered")
	}
}

// noteOptions states the facts that come from options and not from files. A
// certificate carries them to people who never saw the command.
func (j *joiner) noteOptions() {
	opt := j.opt
	if opt.LMC != nil {
		j.assume("the LMC is %d, as %s says", *opt.LMC, option.LMC)
	}
	if opt.SL != nil {
		j.assume("paths that no file gives an SL use SL %d, as %s says", *opt.SL, option.SL)
	}
	if opt.SLToVL != nil {
		j.assume("every port maps the SLs from 0 up to the lanes %v, repeated, as %s says",
			opt.SLToVL, option.SLToVL)
	}
	if opt.MulticastSL != nil {
		j.assume("multicast uses SL %d, as %s says", *opt.MulticastSL, option.MulticastSL)
	}
	if opt.IgnoreAbsent {
		example := ""
		if j.unicast.absent != "" {
			example = ": " + j.unicast.absent
		}
		j.assume("ports that the topology lacks are gone, as %s says%s", option.IgnoreAbsent, example)
	}
}

// noteLackOfTables accounts for what speaks only of forwarding tables, when there are none.
func (j *joiner) noteLackOfTables(files []File) error {
	if j.opt.SL != nil || j.opt.MulticastSL != nil || j.opt.SLToVL != nil {
		return j.errorf(0, "%s, %s and %s need the subnet's forwarding tables, and this is only its topology",
			option.SL, option.MulticastSL, option.SLToVL)
	}
	for _, file := range files {
		if !file.Kind.IsTopology() && !file.Kind.IsAside() && file.Kind != MulticastTables {
			j.assume("%s (%s) is set aside, as the subnet's forwarding tables are not given", file.Name, file.Kind)
		}
	}
	if !j.statesLMC() {
		j.assume("the LMC is 0, which the topology does not state; "+
			"otherwise give %s, or the further LIDs get no routes", option.LMC)
	}
	return nil
}

// noteOmitted makes a gap of the LIDs on which some table is silent.
func (j *joiner) noteOmitted(lids []int) {
	if len(lids) == 0 {
		return
	}
	first := lids[0]
	gap := Gap{
		Proof: true,
		Missing: fmt.Sprintf("the range of LIDs in some table leaves out %s, such as LID %d of %v",
			words.Count(len(lids), "LID"), first, j.owners[first]),
		Assumed: "nothing is sent to LIDs whose routes are not known",
		Supply:  "Dump the tables again without a range of LIDs, at the same time as the topology.",
	}
	if j.unicast.topDropped != "" && len(lids) == 1 && first%lidsPerBlock == 0 {
		gap.Missing = fmt.Sprintf("%s has no row for its highest LID, %d, "+
			"which dump_fts and ibroute leave out when it is a multiple of 64", j.unicast.topDropped, first)
		gap.Supply = "Add opensm-lfts.dump or opensm.fdbs, which have that row."
	}
	j.lack(gap)
}

// Static is the caveat of every verdict on a subnet's tables, unless it covers adaptive routing.
var Static = route.Caveat{Assumed: "adaptive routing is off, so that the switches forward by their tables alone"}

// noteAdaptivity weighs the signs that switches may leave their tables.
func (j *joiner) noteAdaptivity() {
	sign := j.settings.adaptive
	although := ""
	if sign != "" {
		although = ", although " + sign
	}

	switch {
	case j.opt.AdaptiveRouting == "off":
		j.assume("adaptive routing is off, as %s says%s", option.AdaptiveRouting, although)
	case j.opt.AdaptiveRouting != "":
		// Adaptive will add every port that the rule allows, so nothing is assumed.
	case sign == "":
		j.Scope.Caveats = append(j.Scope.Caveats, Static)
	default:
		j.Scope.IfRerouted = append(j.Scope.IfRerouted, route.Caveat{Assumed: Static.Assumed + although})
		j.Scope.Caveats = append(j.Scope.Caveats, Gap{
			Proof:    true,
			OfRoutes: true,
			Assumed:  "the switches forward by their tables alone",
			Missing:  "adaptive routing is on, since " + sign,
			Supply: fmt.Sprintf("Cover every port that it may pick with %s or min-hop, or give %s if it is off.",
				option.AdaptiveRouting.Is("up-down"), option.AdaptiveRouting.Is("off")),
		})
	}
}
