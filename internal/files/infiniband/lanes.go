package infiniband

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// joinLanes gives the tables their lanes if both the SLs and the maps are known.
// Otherwise all traffic is put on one lane. Loop-free there is loop-free on any
// lanes, because a cycle of lanes is also a cycle of their cables.
func (j *joiner) joinLanes() error {
	m, lanes, err := j.laneMap()
	if err != nil {
		return err
	}
	hasLevels := j.knowsLevels()
	if hasLevels {
		if err := j.fillLevels(m); err != nil {
			return err
		}
	}
	if lanes.drops() {
		j.Scope.IfRerouted = append(j.Scope.IfRerouted, j.dropsUnderNewRoutes(m))
	}

	hasMaps := lanes != 0
	switch {
	case hasLevels && hasMaps:
		j.useLanes(m, lanes.levelMatters())
	case hasMaps || j.levels.unclear.Missing != "":
		j.noteLackOfLevels(lanes)
	default:
		j.noteLackOfMaps()
	}
	return nil
}

// knowsLevels reports whether the files or the options give each path its SL.
func (j *joiner) knowsLevels() bool {
	if j.levels.file == "" {
		return j.opt.SL != nil
	}
	return j.levels.unclear.Missing == ""
}

// useLanes gives the tables their lanes, and states what is assumed of them.
func (j *joiner) useLanes(m *laneMap, levelMatters bool) {
	j.Tables.LaneMap = m
	j.limitLanes(m)
	if levelMatters && j.levels.file != "" {
		j.noteAsymmetry(m)
		j.noteManagerLevels(m)
	}
	if j.maps.file != "" && !j.maps.listsHosts {
		j.assume("no host drops an SL at its own port, as %s does not have the hosts' maps", j.maps.file)
	}
	if levelMatters && slices.ContainsFunc(j.hosts, j.levels.sharesRows) {
		j.assume("the ports of one host use the same SLs, as %s lists them by node", j.levels.file)
	}

	if level := j.opt.MulticastSL; level != nil {
		j.Tables.GroupLevel = route.Level(*level)
	} else if levelMatters && route.DesignOf(j.Tables).HasGroups() {
		j.Tables.AnyGroupLevel = true
		j.lack(Gap{
			Loop:     true,
			OfGroups: true,
			Missing:  "no file says which SL multicast uses",
			Assumed:  "multicast may use any SL",
			Supply:   fmt.Sprintf("Give it with %s; saquery -g shows the SL of each group.", option.MulticastSL.Is("N")),
		})
	}
}

// noteAsymmetry counts the pairs of hosts whose two directions differ in their SL.
// A connection has one SL, so one of them is not what is sent.
func (j *joiner) noteAsymmetry(m *laneMap) {
	hosts := j.Fabric.Hosts()
	count := 0
	example := ""
	for a := range fabric.TerminalID(len(hosts)) {
		for b := range a {
			there := m.Level(b, hosts[a].Address)
			back := m.Level(a, hosts[b].Address)
			if there == back {
				continue
			}
			count++
			if count == 1 {
				example = fmt.Sprintf("LID %d to LID %d (SL %d there and SL %d back)",
					hosts[b].Address, hosts[a].Address, there, back)
			}
		}
	}
	if count > 0 {
		j.assume("each direction uses its own path's SL; but a connection uses one SL both ways, "+
			"and the SLs are not symmetric for %s of hosts, such as %s", words.Count(count, "pair"), example)
	}
}

// noteLackOfLevels makes a gap of path SLs that are missing or unclear, given the lanes in the maps.
func (j *joiner) noteLackOfLevels(lanes laneBits) {
	gap := j.levels.unclear
	if gap.Missing == "" {
		gap.Missing = "an SL-to-VL map is given without the path SLs"
		gap.Supply = fmt.Sprintf("Add the path SLs (rows of source GUID, LID and SL, as from ibdiagnet -vlr), "+
			"or give %s if all traffic uses one SL.", option.SL.Is("N"))
	}
	gap.Assumed = "all traffic shares one lane"
	gap.Loop = lanes == 0 || lanes.levelMatters()
	gap.Proof = lanes.drops()
	gap.Accepted = !gap.Loop && !gap.Proof
	j.lack(gap)
}

// noteLackOfMaps makes a gap of missing maps only if the paths show that they matter.
func (j *joiner) noteLackOfMaps() {
	if bits.OnesCount16(j.levels.used) > 1 {
		j.lack(Gap{
			Loop:    true,
			Missing: "the paths use several SLs, and no SL-to-VL map is given",
			Assumed: "all traffic shares one lane and no SL is dropped",
			Supply: fmt.Sprintf("Add opensm-sl2vl.dump (OpenSM writes it with qos TRUE) or ibdiagnet's .slvl file, "+
				"or give %s if all ports have one map.", option.SLToVL),
		})
		return
	}
	j.assume("all traffic shares one lane, as no file says otherwise")
	j.Scope.IfDeadlock = []string{
		"If the routing engine uses several lanes (lash, dfsssp, torus-2QoS, nue), " +
			"add the path SLs and the SL-to-VL maps.",
		fmt.Sprintf("Otherwise choose another engine, or compute loop-free tables with %s.", option.Route),
	}
}

// dropsUnderNewRoutes keeps the maps' drops in view under new tables, whose paths may use any SL that is used now.
func (j *joiner) dropsUnderNewRoutes(m *laneMap) Gap {
	usual := 0
	if j.opt.SL != nil {
		usual = *j.opt.SL
	}
	used := j.levels.used | 1<<usual
	sets := append(slices.Collect(maps.Values(j.maps.distinct)), m.everywhere)

	for level := limits.Levels - 1; level >= 0; level-- {
		drops := func(set *laneSet) bool { return set != nil && set[level] == dropLane }
		if used>>level&1 != 0 && slices.ContainsFunc(sets, drops) {
			return Gap{
				Proof:   true,
				Assumed: "no traffic is dropped",
				Missing: fmt.Sprintf("the new routes do not heed that an SL-to-VL map drops SL %d", level),
				Supply:  fmt.Sprintf("Mend the maps, or give the SL that the paths use with %s.", option.SL.Is("N")),
			}
		}
	}
	return Gap{Assumed: fmt.Sprintf("the paths use SL %d, and none of the SLs that the SL-to-VL maps drop", usual)}
}

// fillLevels gives each source its path SLs, and notices a cut-off file of them.
func (j *joiner) fillLevels(m *laneMap) error {
	for src, t := range j.Fabric.Terminals() {
		m.levels[src] = j.levels.from(j.owners[t.Address])
	}
	if j.opt.SL != nil {
		m.fallback = route.Level(*j.opt.SL)
		return nil
	}

	terminals := j.Fabric.Hosts()
	if j.opt.SwitchLIDs {
		terminals = j.Fabric.Terminals()
	}
	for src := range terminals {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		if err := j.checkLevelsFrom(src, terminals, m.levels[src]); err != nil {
			return err
		}
	}
	return nil
}

// checkLevelsFrom demands an SL from one terminal to every LID of the others. A pair may lack
// its row only if the tables do not join it, for then the subnet manager has no path to tell of.
func (j *joiner) checkLevelsFrom(src int, terminals []fabric.Terminal, levels []uint8) error {
	from := &terminals[src]
	for dst := range terminals {
		if dst == src {
			continue
		}
		to := &terminals[dst]
		end := to.Address + fabric.Address(to.Addresses())
		for lid := to.Address; lid < end; lid++ {
			hasRow := levels != nil && levels[lid] != 0
			if !hasRow && j.reaches(from.Router, lid) {
				return textio.Errorf(j.levels.file, 0,
					"there is no row from %v to LID %d; the file is cut off or incomplete. "+
						"If such pairs all use one SL, give it with %s", j.owners[from.Address], lid, option.SL)
			}
		}
	}
	return nil
}

// reaches reports whether the tables lead from a switch to the owner of lid.
func (j *joiner) reaches(at fabric.RouterID, lid fabric.Address) bool {
	var passed []fabric.RouterID
	for !slices.Contains(passed, at) {
		channel, terminal := j.Fabric.AtPort(at, j.Tables.Port(at, lid))
		if channel == fabric.NoChannel {
			return terminal == j.Fabric.Owner(lid)
		}
		passed = append(passed, at)
		at = j.Fabric.Channels()[channel].To
	}
	return false
}
