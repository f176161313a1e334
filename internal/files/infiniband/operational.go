package infiniband

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/words"
)

// allLanes is the code of 15 operational lanes. Those below stand for 1, 2, 4 and 8.
const allLanes = 5

// lanesAt is the operational lanes of a cable, as a power of two.
func (j *joiner) lanesAt(sw *station, port int) int {
	far := sw.cables[port]
	return 1 << (min(allLanes, cmp.Or(j.settings.laneCap, allLanes), cmp.Or(j.laneCaps[cabled{id: sw.id, port: port}], allLanes), cmp.Or(j.laneCaps[cabled{id: far.at.id, port: far.port}], allLanes)) - 1)
}

func (j *joiner) fewestLanes() int {
	fewest := fabric.MaxLanes
	for _, sw := range j.switches {
		for port, far := range sw.cables {
			if far.at != nil && far.at.typ == switchNode {
				fewest = min(fewest, j.lanesAt(sw, port))
			}
		}
	}
	return fewest
}

// limitLanes folds the maps onto the operational lanes of each cable, as OpenSM does when it sets them.
func (j *joiner) limitLanes(m *laneMap) {
	masks := make([][]fabric.Lane, len(j.switches))
	fewest := j.Lanes
	for r, sw := range j.switches {
		masks[r] = slices.Repeat([]fabric.Lane{dropLane}, len(sw.cables))
		for port, far := range sw.cables {
			if far.at == nil || far.at.typ != switchNode {
				continue
			}
			masks[r][port] = fabric.Lane(j.lanesAt(sw, port) - 1)
		}
	}
	if fewest < m.lanes {
		source := j.file
		if j.settings.laneCap > 0 && 1<<(min(j.settings.laneCap, allLanes)-1) == fewest {
			source = "max_op_vls in " + j.settings.laneFile
		}
		m.masks = masks
		j.assume("cables have as few as %s, by %s, so the higher lanes of the maps fold onto those, as under OpenSM", words.Count(fewest, "operational lane"), source)
	}
}

// noteAsymmetry counts the pairs whose two directions differ. A connection has one SL, so one of them is not what is sent.
func (j *joiner) noteAsymmetry(m *laneMap) {
	hosts, count := j.Fabric.Hosts(), 0
	var example [2]fabric.TerminalID
	for a := range fabric.TerminalID(len(hosts)) {
		for b := fabric.TerminalID(0); b < a && j.levels.file != ""; b++ {
			if m.Level(a, hosts[b].Address) != m.Level(b, hosts[a].Address) {
				count++
				if count == 1 {
					example = [2]fabric.TerminalID{b, a}
				}
			}
		}
	}
	if a, b := example[0], example[1]; count > 0 {
		j.assume("each direction uses its own path's SL; but a connection uses one SL both ways, and the SLs are not symmetric for %s of hosts, such as LID %d to LID %d (SL %d there and SL %d back)",
			words.Count(count, "pair"), hosts[a].Address, hosts[b].Address, m.Level(a, hosts[b].Address), m.Level(b, hosts[a].Address))
	}
}
