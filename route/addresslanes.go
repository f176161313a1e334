package route

import "github.com/boomgate/boomgate/fabric"

// AddressLanes is the LaneMap in which a packet stays on the lane of its
// destination address. It has an entry for each of the fabric's Addresses.
type AddressLanes []fabric.Lane

// Lanes implements LaneMap.
func (l AddressLanes) Lanes() int {
	var highest fabric.Lane
	for _, lane := range l {
		highest = max(highest, lane)
	}
	return int(highest) + 1
}

// Level implements LaneMap.
func (l AddressLanes) Level(_ fabric.TerminalID, dst fabric.Address) Level { return Level(l[dst]) }

// Lane implements LaneMap.
func (AddressLanes) Lane(_ fabric.RouterID, _, _ fabric.Port, level Level) (fabric.Lane, bool) {
	return fabric.Lane(level), true
}
