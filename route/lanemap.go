package route

import "github.com/boomgate/boomgate/fabric"

// Level is one of the 16 service levels: chosen by the sender, and unchanged on the way.
type Level uint8

// LaneMap spreads the traffic of a Forwarding over lanes.
type LaneMap interface {
	// Lanes is one more than the highest lane that Lane can return.
	Lanes() int
	// Level is the service level on which src sends to dst.
	Level(src fabric.TerminalID, dst fabric.Address) Level
	// Lane is the lane taken from port in to port out of a router. It reports
	// false where such packets are dropped.
	Lane(at fabric.RouterID, in, out fabric.Port, level Level) (fabric.Lane, bool)
}

// AddressLanes is the LaneMap in which a packet stays on the lane of its
// destination address. It has an entry for each of the fabric's Addresses.
// The lane is also the packet's Level, and so is below 16.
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

// renumberedLanes is a LaneMap on another form of its network, where terminals have other numbers.
type renumberedLanes struct {
	LaneMap
	was, now *fabric.Fabric
}

func (l renumberedLanes) Level(src fabric.TerminalID, dst fabric.Address) Level {
	if was := l.was.Same(l.now.Terminals()[src]); was != fabric.NoTerminal && int(dst) < l.was.Addresses() {
		return l.LaneMap.Level(was, dst)
	}
	return 0
}
