package infiniband

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// Gap is a fact that the files lack and that could change the verdict.
type Gap = route.Caveat

func (j *joiner) assume(format string, args ...any) {
	j.lack(Gap{}, fmt.Sprintf(format, args...))
}

// lack records a gap, and what is assumed in its place.
func (j *joiner) lack(gap Gap, assumed string) {
	gap.Assumed = assumed
	gap.OfRoutes = j.ofRoutes
	j.Scope.Caveats = append(j.Scope.Caveats, gap)
}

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
		j.assume("a router's port takes packets as a host does, so loops that run through other subnets are not covered")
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
		j.assume("every port maps the SLs from 0 up to the lanes %v, repeated, as %s says", opt.SLToVL, option.SLToVL)
	}
	if opt.MulticastSL != nil {
		j.assume("multicast uses SL %d, as %s says", *opt.MulticastSL, option.MulticastSL)
	}
	if opt.IgnoreAbsent {
		j.assume("%s", strings.TrimSuffix(fmt.Sprintf("ports that the topology lacks are gone, as %s says: ", option.IgnoreAbsent)+j.unicast.absent, ": "))
	}
}

// noteLackOfTables accounts for what speaks only of forwarding tables, when there are none.
func (j *joiner) noteLackOfTables(files []File) error {
	if opt := j.opt; opt.SL != nil || opt.MulticastSL != nil || opt.SLToVL != nil {
		return textio.Errorf(j.file, 0, "%s, %s and %s need the subnet's forwarding tables, and this is only its topology", option.SL, option.MulticastSL, option.SLToVL)
	}
	for _, file := range files {
		if !file.Kind.IsTopology() && !file.Kind.IsAside() && file.Kind != MulticastTables {
			j.assume("%s (%s) is set aside, as the subnet's forwarding tables are not given", file.Name, file.Kind)
		}
	}
	if slices.ContainsFunc(j.hosts, func(s *station) bool { return s.lmc == unstated }) {
		j.assume("the LMC is 0, which the topology does not state; otherwise give %s, or the further LIDs get no routes", option.LMC)
	}
	return nil
}

func (j *joiner) noteOmitted(lids []int) {
	if len(lids) == 0 {
		return
	}
	gap := Gap{
		Proof:   true,
		Missing: fmt.Sprintf("the range of LIDs in some table leaves out %s, such as LID %d of %v", words.Count(len(lids), "LID"), lids[0], j.owners[lids[0]]),
		Supply:  "Dump the tables again without a range of LIDs, at the same time as the topology.",
	}
	if file := j.unicast.topDropped; file != "" && len(lids) == 1 && lids[0]%64 == 0 {
		gap.Missing = fmt.Sprintf("%s has no row for its highest LID, %d, which dump_fts and ibroute leave out when it is a multiple of 64", file, lids[0])
		gap.Supply = "Add opensm-lfts.dump or opensm.fdbs, which have that row."
	}
	j.lack(gap, "nothing is sent to LIDs whose routes are not known")
}

// noteOwners weighs the routed LIDs that no port owns. More LIDs only add paths,
// so they can spoil a proof, but cannot mend a loop.
func (j *joiner) noteOwners() {
	unowned := j.unicast.unowned()
	stated := !slices.ContainsFunc(j.hosts, func(s *station) bool { return s.lmc == unstated })
	shown := 0
	for _, s := range j.hosts {
		shown |= 1 << j.lmcOf(s)
	}
	supplyLMC := fmt.Sprintf("Add the output of plain ibnetdiscover, which states the LMC, or give %s", option.LMC.Is("N"))
	switch absent := j.unicast.absent; {
	case absent != "" && !j.opt.IgnoreAbsent:
		j.lack(Gap{
			Proof:   true,
			Missing: absent,
			Supply:  fmt.Sprintf("Take the topology and the tables again at one time, or give %s if such ports are gone.", option.IgnoreAbsent),
		},
			"ports that the topology lacks are gone")
	case len(unowned) > 0 && j.idle > 0 && !j.opt.IgnoreAbsent:
		j.lack(Gap{
			Proof:  true,
			Supply: fmt.Sprintf("Take the topology again once the subnet manager has run, or give %s if such ports are gone.", option.IgnoreAbsent),
			Missing: fmt.Sprintf("%s has %s without a LID, and the tables route %s without a known owner, such as LID %d",
				j.file, words.Count(j.idle, "host port"), words.Count(len(unowned), "LID"), unowned[0]),
		}, "those LIDs belong to no port")
	case len(unowned) > 0 && stated && !j.opt.IgnoreAbsent:
		j.lack(Gap{
			Proof:   true,
			Supply:  fmt.Sprintf("Take the topology and the tables again at one time, or give %s if such ports are gone.", option.IgnoreAbsent),
			Missing: fmt.Sprintf("the tables route %s that no port in %s owns, such as LID %d", words.Count(len(unowned), "LID"), j.file, unowned[0]),
		},
			"ports that the topology lacks are gone")
	case len(unowned) > 0 && (stated || absent != "" && j.unicast.allNamed(unowned)):
		j.assume("nothing is sent to routed LIDs that no port owns (%d, such as LID %d)", len(unowned), unowned[0])
	case len(unowned) > 0:
		supply := supplyLMC + "."
		if lmc := j.fittingLMC(unowned); lmc > 0 {
			supply = fmt.Sprintf("%s; these tables fit %s.", supplyLMC, option.LMC.Is(lmc))
		}
		j.lack(Gap{
			Proof:  true,
			Supply: supply,
			Missing: fmt.Sprintf("%s states no LMC, and the tables route %s without a known owner, such as LID %d",
				j.file, words.Count(len(unowned), "LID"), unowned[0]),
		}, "the LMC is 0")
	case stated:
	case bits.OnesCount(uint(shown)) > 1:
		j.lack(Gap{
			Proof:   true,
			Supply:  supplyLMC + ".",
			Missing: j.file + " states no LMC, and the tables route more LIDs for some host ports than for others",
		},
			"each port owns only the LIDs that the tables give it")
	default:
		j.assume("the LMC is %d: %s does not state it, but then every routed LID has an owner", bits.Len(uint(shown))-1, j.file)
	}
}

// allNamed reports whether the tables name an owner for each of the LIDs.
func (t *tables) allNamed(lids []int) bool {
	return !slices.ContainsFunc(lids, func(lid int) bool { return lid >= len(t.notes) || ownerIn(t.notes[lid]) == 0 })
}

// fittingLMC is the least LMC under which hosts would own all of the LIDs, or 0.
func (j *joiner) fittingLMC(unowned []int) (lmc int) {
	for _, lid := range unowned {
		for j.owners[lid>>lmc<<lmc] == nil {
			lmc++
			if lmc > maxLMC {
				return 0
			}
		}
	}
	if slices.ContainsFunc(j.hosts, func(s *station) bool { return s.lid%(1<<lmc) != 0 }) {
		return 0
	}
	return lmc
}
