package infiniband

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// direction is that of a channel, and of a path by its first channel.
type direction uint8

const (
	down direction = iota
	up
)

// upDownPaths finds the shortest paths that never go up after going down.
type upDownPaths struct {
	fabric     *fabric.Fabric
	into       [][]fabric.ChannelID // by router
	directions []direction          // by channel
}

// newUpDownPaths has every channel lead down, until orient is called.
func newUpDownPaths(f *fabric.Fabric) *upDownPaths {
	p := &upDownPaths{
		fabric:     f,
		into:       make([][]fabric.ChannelID, len(f.Routers())),
		directions: make([]direction, len(f.Channels())),
	}
	for id, c := range f.Channels() {
		p.into[c.To] = append(p.into[c.To], fabric.ChannelID(id))
	}
	return p
}

// orient has a channel lead up if it gains height, or else leads to a lower GUID.
func (p *upDownPaths) orient(roots []fabric.RouterID) {
	routers := p.fabric.Routers()
	height := p.heights(roots)
	for id, c := range p.fabric.Channels() {
		gain := height[c.To] - height[c.From]
		if gain > 0 || gain == 0 && routers[c.To].GUID < routers[c.From].GUID {
			p.directions[id] = up
		}
	}
}

// heights fall with the distance from the roots. Without roots they rise with that from the hosts.
func (p *upDownPaths) heights(roots []fabric.RouterID) []int {
	if roots == nil {
		var leaves []fabric.RouterID
		for _, host := range p.fabric.Hosts() {
			leaves = append(leaves, host.Router)
		}
		return p.hopsFrom(leaves)
	}
	heights := p.hopsFrom(roots)
	for r, hops := range heights {
		heights[r] = -hops
	}
	return heights
}

// noPath is more hops than any shortest path has.
func (p *upDownPaths) noPath() int { return len(p.fabric.Routers()) }

// hopsFrom is each router's distance from the nearest of the starts.
func (p *upDownPaths) hopsFrom(starts []fabric.RouterID) []int {
	hops := slices.Repeat([]int{p.noPath()}, len(p.fabric.Routers()))
	for _, r := range starts {
		hops[r] = 0
	}
	queue := slices.Clone(starts)
	for next := 0; next < len(queue); next++ {
		at := queue[next]
		for c, end := p.fabric.Out(at); c < end; c++ {
			to := p.fabric.Channels()[c].To
			if hops[to] > hops[at]+1 {
				hops[to] = hops[at] + 1
				queue = append(queue, to)
			}
		}
	}
	return hops
}

// hopsTo gives, for each router and each direction, the length of the shortest path to dst that starts that way.
func (p *upDownPaths) hopsTo(dst fabric.RouterID) [][2]int {
	type start struct {
		router    fabric.RouterID
		direction direction
	}
	noPath := p.noPath()
	hops := slices.Repeat([][2]int{{down: noPath, up: noPath}}, len(p.fabric.Routers()))
	hops[dst][down] = 0

	queue := []start{{router: dst, direction: down}}
	for next := 0; next < len(queue); next++ {
		rest := queue[next]
		for _, c := range p.into[rest.router] {
			longer := start{router: p.fabric.Channels()[c].From, direction: p.directions[c]}
			turnsUp := longer.direction == down && rest.direction == up
			if !turnsUp && hops[longer.router][longer.direction] == noPath {
				hops[longer.router][longer.direction] = hops[rest.router][rest.direction] + 1
				queue = append(queue, longer)
			}
		}
	}
	return hops
}

// firstChannelsTo marks the first channel of every such path from each router to dst.
func (p *upDownPaths) firstChannelsTo(dst fabric.RouterID) channelSet {
	hops := p.hopsTo(dst)
	shortest := func(r fabric.RouterID) int { return min(hops[r][down], hops[r][up]) }

	first := make(channelSet, len(p.directions)/64+1)
	for id, c := range p.fabric.Channels() {
		rest := hops[c.To][down]
		if p.directions[id] == up {
			rest = shortest(c.To)
		}
		if rest+1 < p.noPath() && rest+1 == shortest(c.From) {
			first.add(fabric.ChannelID(id))
		}
	}
	return first
}
