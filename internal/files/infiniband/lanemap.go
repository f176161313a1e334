package infiniband

import (
	"math/bits"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// laneMap is the route.LaneMap of a subnet.
type laneMap struct {
	lanes    int
	levels   [][]uint8   // by terminal, as in pathLevels; nil for a source without rows
	fallback route.Level // of paths without a row
	// everywhere is the one map of all ports, if there is no file of them.
	everywhere *laneSet
	switches   []switchLanes
	// masks hold, by router and port, the bits of a lane that the cable has. They are nil if all have enough.
	masks [][]fabric.Lane
}

// switchLanes is the maps of one switch, and of the hosts on it.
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
		if int(max(in, out)) >= len(sw.senders) {
			return 0, true // no cable is there
		}
		if own := sw.senders[in]; own != nil && own[level] == dropLane {
			return 0, false
		}
		set = sw.row(in, out)
		if set == nil {
			return 0, true
		}
	}

	lane := set[level]
	if lane == dropLane {
		return lane, false
	}
	if m.masks != nil && int(out) < len(m.masks[at]) {
		lane &= m.masks[at][out]
	}
	return lane, true
}

// row is the map from one port to another, or nil if none applies.
func (sw *switchLanes) row(in, out fabric.Port) *laneSet {
	// A packet for the switch itself takes no lane, and one that turns back is lost anyway.
	if out == 0 || out == in || sw.rows == nil {
		return nil
	}
	return sw.rows[int(in)*len(sw.senders)+int(out)]
}

// laneMap arranges the maps of the files or the options, and gives the lanes in them: none if there are no maps.
func (j *joiner) laneMap() (*laneMap, laneBits, error) {
	m := &laneMap{levels: make([][]uint8, len(j.Fabric.Terminals()))}
	var lanes laneBits
	switch {
	case j.maps.file != "" && j.opt.SLToVL != nil:
		return nil, 0, textio.Errorf(j.maps.file, 0, "the file has SL-to-VL maps, and so has %s; give one of them",
			option.SLToVL)
	case j.opt.SLToVL != nil:
		m.everywhere = new(laneSet)
		for level := range m.everywhere {
			m.everywhere[level] = fabric.Lane(j.opt.SLToVL[level%len(j.opt.SLToVL)])
		}
		lanes = m.everywhere.bits()
	case j.maps.file != "":
		var err error
		lanes, err = j.maps.lanesInReach(j.opt.SwitchLIDs)
		if err != nil {
			return nil, 0, err
		}
		for _, sw := range j.switches {
			m.switches = append(m.switches, j.maps.ofSwitch(sw))
		}
	}
	m.lanes = max(1, bits.Len16(lanes.data()))
	return m, lanes, nil
}

func (m *laneMaps) ofSwitch(sw *station) switchLanes {
	senders := make([]*laneSet, len(sw.cables))
	for port, far := range sw.cables {
		if rows := m.of[far.at]; rows != nil && !far.isSwitch() {
			senders[port] = rows[0]
		}
	}
	return switchLanes{rows: m.of[sw], senders: senders}
}
