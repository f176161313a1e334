package ethernet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Models of how routes settle.
const (
	Shortest = "shortest"
	UpDown   = "up-down"
)

// model finds the routes that a protocol would, over some of the channels of the Fabric.
type model struct {
	*Capture
	name   string
	usable []bool // by channel
	level  []int  // by switch, higher toward the top; nil for shortest paths
}

const (
	unreached = math.MaxInt32
	// upCost is that of a hop up. It exceeds that of any way down, which a switch therefore takes if it has one.
	upCost = 1 << 14
)

// levels counts the hops down from the nearest root, or without roots up from the nearest switch that has servers.
func (c *Capture) levels(roots []fabric.RouterID, usable []bool) []int {
	starts, step := roots, -1
	if roots == nil {
		starts, step = c.leaves, 1
	}
	level := slices.Repeat([]int{unreached}, len(c.devices))
	for _, r := range starts {
		level[r] = 0
	}

	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for id, end := c.Fabric.Out(at); id < end; id++ {
			to := c.Fabric.Channels()[id].To
			if usable[id] && level[to] == unreached {
				level[to] = level[at] + step
				queue = append(queue, to)
			}
		}
	}
	return level
}

// costVia is that of a switch which leaves by a channel, given those of the others.
func (m *model) costVia(id fabric.ChannelID, costs []int32) int32 {
	c := &m.Fabric.Channels()[id]
	if !m.usable[id] || costs[c.To] == unreached {
		return unreached
	}

	onward := costs[c.To]
	switch {
	case m.level == nil:
		return onward + 1
	case m.level[c.To] > m.level[c.From]:
		return onward + upCost
	case m.level[c.To] < m.level[c.From] && onward < upCost: // down, and never up again
		return onward + 1
	}
	return unreached
}

// costsTo spreads the news of a prefix from some switches, as a protocol would, until no cost falls.
func (m *model) costsTo(origins []fabric.RouterID) []int32 {
	costs := slices.Repeat([]int32{unreached}, len(m.devices))
	for _, origin := range origins {
		costs[origin] = 0
	}

	for queue := slices.Clone(origins); len(queue) > 0; queue = queue[1:] {
		for id, end := m.Fabric.Out(queue[0]); id < end; id++ {
			if !m.usable[id] {
				continue
			}
			neighbour := m.Fabric.Channels()[id].To
			cost := m.costVia(m.Fabric.Reverse(id), costs)
			if cost < costs[neighbour] {
				costs[neighbour] = cost
				queue = append(queue, neighbour)
			}
		}
	}
	return costs
}

// appendWays adds those of a switch that is no origin. They lead to the usual entrances.
func (m *model) appendWays(buf []way, at fabric.RouterID, costs []int32) []way {
	for id, end := m.Fabric.Out(at); id < end && costs[at] != unreached; id++ {
		if m.costVia(id, costs) == costs[at] {
			c := &m.Fabric.Channels()[id]
			buf = append(buf, way{port: c.FromPort, to: int32(c.To)})
		}
	}
	return buf
}

// originsOf lists the switches of a subnet, but for the owners that are out. That may be nil.
func originsOf(s *subnet, isOut []bool) []fabric.RouterID {
	var origins []fabric.RouterID
	for _, o := range s.owners {
		if o.isIn(isOut) {
			origins = append(origins, o.device.id)
		}
	}
	return origins
}

// costCache spares the subnets of one rack all but the first search.
type costCache map[string][]int32

func (cache costCache) costsTo(m *model, origins []fabric.RouterID) []int32 {
	var key []byte
	for _, origin := range origins {
		key = binary.LittleEndian.AppendUint32(key, uint32(origin))
	}
	if cache[string(key)] == nil {
		cache[string(key)] = m.costsTo(origins)
	}
	return cache[string(key)]
}
