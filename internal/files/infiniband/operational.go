package infiniband

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/words"
)

// virtualLanes is how many InfiniBand has, with the one for management.
const virtualLanes = 16

// allLanes is the code of 15 operational lanes. Those below stand for 1, 2, 4 and 8.
const allLanes = 5

// lanesOfCode is the power of two that a code of max_op_vls stands for. The code 0 sets no limit.
func lanesOfCode(code int) int {
	if code == 0 || code > allLanes {
		code = allLanes
	}
	return 1 << (code - 1)
}

// lanesAt is the operational lanes of a cable: the fewest that the settings and its two ends allow.
func (j *joiner) lanesAt(sw *station, port int) int {
	near := plug{at: sw, port: port}
	far := sw.cables[port]
	return min(lanesOfCode(j.settings.laneCap), lanesOfCode(j.laneCaps[near.id()]), lanesOfCode(j.laneCaps[far.id()]))
}

// fewestLanes is the least of lanesAt over the cables between switches.
func (j *joiner) fewestLanes() int {
	fewest := virtualLanes
	for _, sw := range j.switches {
		for port, far := range sw.cables {
			if far.isSwitch() {
				fewest = min(fewest, j.lanesAt(sw, port))
			}
		}
	}
	return fewest
}

// limitLanes folds the maps onto the operational lanes of each cable, as OpenSM does when it sets them.
func (j *joiner) limitLanes(m *laneMap) {
	if j.Lanes >= m.lanes {
		return
	}

	const allBits = virtualLanes - 1
	m.masks = make([][]fabric.Lane, len(j.switches))
	for r, sw := range j.switches {
		m.masks[r] = slices.Repeat([]fabric.Lane{allBits}, len(sw.cables))
		for port, far := range sw.cables {
			if far.isSwitch() {
				m.masks[r][port] = fabric.Lane(j.lanesAt(sw, port) - 1)
			}
		}
	}

	source := j.file
	if lanesOfCode(j.settings.laneCap) == j.Lanes {
		source = "max_op_vls in " + j.settings.laneFile
	}
	j.assume("cables have as few as %s, by %s, so the higher lanes of the maps fold onto those, as under OpenSM",
		words.Count(j.Lanes, "operational lane"), source)
}
