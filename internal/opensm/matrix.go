package opensm

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Matrix is what counts of a LID matrix for multicast: the way from each switch to each other.
type Matrix struct {
	fabric *fabric.Fabric
	ways   [][]way // by the switch to reach, then the switch at hand
}

// way is the fewest hops in a row of the matrix, and the lowest port that has so few.
type way struct {
	hops uint8
	port fabric.Port
}

// unreachable is the number of hops where there is no way.
const unreachable = 0xff

var noWay = way{hops: unreachable, port: fabric.NoPort}

func newMatrix(f *fabric.Fabric) *Matrix {
	m := &Matrix{fabric: f, ways: make([][]way, len(f.Routers()))}
	for to := range m.ways {
		m.ways[to] = slices.Repeat([]way{noWay}, len(f.Routers()))
	}
	return m
}

// Cables marks both channels of some cables, by their ChannelID.
type Cables []bool

// DefaultMatrix is the one that the file engine computes if it is given none: shortest paths over all cables.
func DefaultMatrix(f *fabric.Fabric) *Matrix {
	return MatrixOver(f, slices.Repeat(Cables{true}, len(f.Channels())))
}

// MatrixOver has the shortest paths over some cables. If those form a tree, every group's tree is a part of it.
func MatrixOver(f *fabric.Fabric, cables Cables) *Matrix {
	m := newMatrix(f)
	for to := range fabric.RouterID(len(f.Routers())) {
		m.findWaysTo(to, cables)
	}
	return m
}

func (m *Matrix) findWaysTo(to fabric.RouterID, cables Cables) {
	ways := m.ways[to]
	ways[to] = way{hops: 0, port: 0}
	queue := []fabric.RouterID{to}
	for i := 0; i < len(queue) && ways[queue[i]].hops+1 < unreachable; i++ {
		hops := ways[queue[i]].hops + 1
		for id, end := m.fabric.Out(queue[i]); id < end; id++ {
			if !cables[id] || m.fabric.Reverse(id) == fabric.NoChannel {
				continue
			}
			c := &m.fabric.Channels()[id]
			known := ways[c.To]
			if known == noWay {
				queue = append(queue, c.To)
			}
			if known == noWay || known.hops == hops && c.ToPort < known.port {
				ways[c.To] = way{hops: hops, port: c.ToPort}
			}
		}
	}
}

// Cables marks those that some way takes. No tree that is built from the matrix has any other.
func (m *Matrix) Cables() Cables {
	cables := make(Cables, len(m.fabric.Channels()))
	for _, ways := range m.ways {
		for at, w := range ways {
			c, _ := m.fabric.AtPort(fabric.RouterID(at), w.port)
			cables.add(m.fabric, c)
		}
	}
	return cables
}

// IsForest reports whether the ways are those along some cables without a ring.
// A group's tree is then a part of that of any group with more members.
func (m *Matrix) IsForest() bool {
	cables := m.Cables()
	if !slices.EqualFunc(m.ways, MatrixOver(m.fabric, cables).ways, m.areSameWays) {
		return false
	}

	// In a forest, each switch but the first of its tree adds one cable.
	joined := 0
	for to, ways := range m.ways {
		if slices.ContainsFunc(ways[:to], func(w way) bool { return w != noWay }) {
			joined++
		}
	}
	return cables.Count() == joined
}

func (m *Matrix) areSameWays(a, b []way) bool {
	for at := range a {
		if a[at] != b[at] && !m.fabric.IsDead(fabric.RouterID(at)) {
			return false
		}
	}
	return true
}

// Count is the number of cables.
func (cables Cables) Count() int {
	channels := 0
	for _, isMarked := range cables {
		if isMarked {
			channels++
		}
	}
	return channels / 2
}

// add marks the cable of a channel, which may be NoChannel.
func (cables Cables) add(f *fabric.Fabric, c fabric.ChannelID) {
	if c != fabric.NoChannel && f.Reverse(c) != fabric.NoChannel {
		cables[c] = true
		cables[f.Reverse(c)] = true
	}
}
