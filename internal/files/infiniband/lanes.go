package infiniband

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// laneMap is the route.LaneMap of a subnet.
type laneMap struct {
	lanes    int
	levels   [][]uint8 // by terminal, as in pathLevels; nil for a source without rows
	fallback route.Level
	// everywhere is the one map of all ports, if there is no file of them.
	everywhere *laneSet
	switches   []switchLanes
	// masks hold, by router and port, the bits of a lane that the cable has. They are nil if all have enough.
	masks [][]fabric.Lane
}

type switchLanes struct {
	rows []*laneSet // by in×len(senders)+out
	// senders holds, by port, the own map of the host that is cabled there.
	senders []*laneSet
}

func (m *laneMap) Lanes() int { return m.lanes }

func (m *laneMap) Level(src fabric.TerminalID, dst fabric.Address) route.Level {
	if row := m.levels[src]; row != nil && row[dst] != 0 {
		return route.Level(row[dst] - 1)
	}
	return m.fallback
}

// Lane heeds a host's own map only where that drops packets: nothing waits for
// the buffer behind a host's link but the host, so it is on no cycle.
func (m *laneMap) Lane(at fabric.RouterID, in, out fabric.Port, level route.Level) (fabric.Lane, bool) {
	set := m.everywhere
	if set == nil {
		sw := &m.switches[at]
		ports := len(sw.senders)
		if int(max(in, out)) >= ports {
			return 0, true
		}
		if own := sw.senders[in]; own != nil && own[level] == dropLane {
			return 0, false
		}
		// A packet for the switch itself takes no lane, and one that turns back is lost anyway.
		if out == 0 || out == in || sw.rows == nil || sw.rows[int(in)*ports+int(out)] == nil {
			return 0, true
		}
		set = sw.rows[int(in)*ports+int(out)]
	}
	lane := set[level]
	if m.masks != nil && int(out) < len(m.masks[at]) && lane != dropLane {
		return lane & m.masks[at][out], true
	}
	return lane, lane != dropLane
}

// joinLanes gives the tables their lanes if both the SLs and the maps are known.
// Otherwise all traffic is put on one lane. Loop-free there is loop-free on any
// lanes, because a cycle of lanes is also a cycle of their cables.
func (j *joiner) joinLanes() error {
	m, lanes, err := j.laneMap()
	if err != nil {
		return err
	}
	paths := j.levels
	hasLevels := paths.file != "" && paths.unclear.Missing == "" || paths.file == "" && j.opt.SL != nil
	if hasLevels {
		if err := j.fillLevels(m); err != nil {
			return err
		}
	}
	dataLanes := bits.OnesCount16(lanes &^ (1 << dropLane))
	drops := lanes>>dropLane != 0
	if drops {
		j.Scope.IfRerouted = append(j.Scope.IfRerouted, j.dropsUnderNewRoutes(m))
	}
	switch {
	case hasLevels && lanes != 0:
		j.Tables.LaneMap = m
		j.limitLanes(m)
		if dataLanes > 1 || drops {
			j.noteAsymmetry(m)
		}
		j.noteLanes(dataLanes > 1 || drops)
	case lanes != 0 || paths.unclear.Missing != "":
		gap := paths.unclear
		if gap.Missing == "" {
			gap = Gap{Missing: "an SL-to-VL map is given without the path SLs",
				Supply: fmt.Sprintf("Add the path SLs (rows of source GUID, LID and SL, as from ibdiagnet -vlr), or give %s if all traffic uses one SL.", option.SL.Is("N"))}
		}
		gap.Loop = dataLanes > 1 || lanes == 0 || drops
		gap.Proof = drops
		j.lack(gap, "all traffic shares one lane")
	case bits.OnesCount16(paths.used) > 1:
		j.lack(Gap{
			Loop:    true,
			Missing: "the paths use several SLs, and no SL-to-VL map is given",
			Supply:  fmt.Sprintf("Add opensm-sl2vl.dump (OpenSM writes it with qos TRUE) or ibdiagnet's .slvl file, or give %s if all ports have one map.", option.SLToVL),
		},
			"all traffic shares one lane and no SL is dropped")
	default:
		j.assume("all traffic shares one lane, as no file says otherwise")
		j.Scope.IfDeadlock = []string{"If the routing engine uses several lanes (lash, dfsssp, torus-2QoS, nue), add the path SLs and the SL-to-VL maps.",
			fmt.Sprintf("Otherwise choose another engine, or compute loop-free tables with %s.", option.Route)}
	}
	return nil
}

// dropsUnderNewRoutes keeps the maps' drops in view under new tables, whose paths may use any SL that is used now.
func (j *joiner) dropsUnderNewRoutes(m *laneMap) Gap {
	usual := *cmp.Or(j.opt.SL, new(0))
	gap := Gap{Assumed: fmt.Sprintf("the paths use SL %d, and none of the SLs that the SL-to-VL maps drop", usual)}
	for level := range route.Levels {
		drops := func(set *laneSet) bool { return set != nil && set[level] == dropLane }
		if (level == usual || j.levels.used>>level&1 != 0) && slices.ContainsFunc(append(slices.Collect(maps.Values(j.maps.distinct)), m.everywhere), drops) {
			gap = Gap{
				Proof:   true,
				Assumed: "no traffic is dropped",
				Missing: fmt.Sprintf("the new routes do not heed that an SL-to-VL map drops SL %d", level),
				Supply:  fmt.Sprintf("Mend the maps, or give the SL that the paths use with %s.", option.SL.Is("N")),
			}
		}
	}
	return gap
}

func (j *joiner) noteLanes(levelMatters bool) {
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
			Supply:   fmt.Sprintf("Give it with %s; saquery -g shows the SL of each group.", option.MulticastSL.Is("N")),
		}, "multicast may use any SL")
	}
}

// laneMap arranges the maps, and gives a bit for each lane in them: none if there are no maps.
func (j *joiner) laneMap() (m *laneMap, lanes uint16, err error) {
	m = &laneMap{levels: make([][]uint8, len(j.Fabric.Terminals()))}
	switch {
	case j.maps.file != "" && j.opt.SLToVL != nil:
		return nil, 0, textio.Errorf(j.maps.file, 0, "the file has SL-to-VL maps, and so has %s; give one of them", option.SLToVL)
	case j.opt.SLToVL != nil:
		m.everywhere = new(laneSet)
		for level := range m.everywhere {
			m.everywhere[level] = fabric.Lane(j.opt.SLToVL[level%len(j.opt.SLToVL)])
		}
		lanes = m.everywhere.bits()
	case j.maps.file != "":
		if lanes, err = j.maps.lanesInReach(j.opt.SwitchLIDs); err != nil {
			return nil, 0, err
		}
		for _, sw := range j.switches {
			senders := make([]*laneSet, len(sw.cables))
			for port, far := range sw.cables {
				if rows := j.maps.of[far.at]; rows != nil && far.at.typ != switchNode {
					senders[port] = rows[0]
				}
			}
			m.switches = append(m.switches, switchLanes{rows: j.maps.of[sw], senders: senders})
		}
	}
	m.lanes = max(1, bits.Len16(lanes&^(1<<dropLane)))
	return m, lanes, nil
}

// fillLevels notices a cut-off file of path SLs. A pair may lack its row only if
// the tables do not join it, for then the subnet manager has no path to tell of.
func (j *joiner) fillLevels(m *laneMap) error {
	terminals := j.Fabric.Terminals()
	for src, t := range terminals {
		m.levels[src] = j.levels.from(j.owners[t.Address])
	}
	if j.opt.SL != nil {
		m.fallback = route.Level(*j.opt.SL)
		return nil
	}
	if !j.opt.SwitchLIDs {
		terminals = j.Fabric.Hosts()
	}
	for src, from := range terminals {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		for dst, to := range terminals {
			for lid := to.Address; src != dst && lid < to.Address+fabric.Address(to.Addresses()); lid++ {
				if row := m.levels[src]; (row == nil || row[lid] == 0) && j.reaches(from.Router, lid) {
					return textio.Errorf(j.levels.file, 0, "there is no row from %v to LID %d; the file is cut off or incomplete. If such pairs all use one SL, give it with %s", j.owners[from.Address], lid, option.SL)
				}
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
		passed, at = append(passed, at), j.Fabric.Channels()[channel].To
	}
	return false
}
