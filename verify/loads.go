package verify

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// pathCounts counts the paths on the channels of each plane, for a routing whose ways never part.
type pathCounts struct {
	design  *route.Design
	byPlane [][]int64          // and then by channel
	planeOf []int              // by lane
	hops    int64              // of all paths; each destination of a multicast packet has its own
	cables  []fabric.ChannelID // scratch
}

func newPathCounts(design *route.Design) *pathCounts {
	c := &pathCounts{design: design}
	for lane := range design.Lanes() {
		plane, _ := design.Messages.PlaneOf(fabric.Lane(lane))
		c.planeOf = append(c.planeOf, plane)
		for len(c.byPlane) <= plane {
			c.byPlane = append(c.byPlane, make([]int64, len(design.Fabric().Channels())))
		}
	}
	return c
}

// add counts some paths of a header, whose hops all lead to one place.
// Those of a multicast packet are left to addMulticasts.
func (c *pathCounts) add(hops []route.Hop, paths int64, isMulticast bool) {
	if hops[0].Channel == fabric.NoChannel {
		return
	}
	c.hops += paths
	if !isMulticast {
		c.share(hops, paths)
	}
}

// share spreads paths evenly over the parallel cables of some hops. Those that are left over go to the least loaded.
func (c *pathCounts) share(hops []route.Hop, paths int64) {
	counts := c.byPlane[c.planeOf[hops[0].Lane]]
	c.cables = c.cables[:0]
	for _, hop := range hops {
		if hop.Channel != fabric.NoChannel && !slices.Contains(c.cables, hop.Channel) {
			c.cables = append(c.cables, hop.Channel)
		}
	}
	if len(c.cables) > 1 {
		slices.SortFunc(c.cables, func(a, b fabric.ChannelID) int { return cmp.Compare(counts[a], counts[b]) })
	}

	cables := int64(len(c.cables))
	for i, channel := range c.cables {
		counts[channel] += paths / cables
		if int64(i) < paths%cables {
			counts[channel]++
		}
	}
}

// addMulticasts counts each multicast packet once on every lane that it takes.
func (c *pathCounts) addMulticasts() {
	if c.design.Messages == nil {
		return
	}
	f := c.design.Fabric()
	longestPath := len(f.Channels()) * c.design.Lanes() // a packet that circles is lost, and reported as that
	taken := map[route.Hop]bool{}
	var next []route.Hop
	for _, packet := range c.design.Messages.Multicasts {
		clear(taken)
		for _, h := range packet.Headers {
			if c.design.IsVariant != nil && c.design.IsVariant(h) {
				continue
			}
			from := route.AtTerminal(packet.Source)
			for range longestPath {
				next = c.design.Next(next[:0], from.Router(f), from, h)
				if len(next) == 0 || next[0].Channel == fabric.NoChannel {
					break
				}
				from = next[0]
				if !taken[from] {
					taken[from] = true
					c.share(next, 1)
				}
			}
		}
	}
}

// linkLoads gives the figures over all planes. Its ChannelPaths are those of each channel's busiest plane.
func (c *pathCounts) linkLoads(delivered int64) *LinkLoads {
	c.addMulticasts()
	busiest := slices.Clone(c.byPlane[0])
	meanLoad := 0.0
	for _, paths := range c.byPlane {
		for channel, count := range paths {
			busiest[channel] = max(busiest[channel], count)
		}
		meanLoad += newLinkLoads(c.design.Fabric(), paths, delivered).MeanLinkLoad
	}

	loads := newLinkLoads(c.design.Fabric(), busiest, delivered)
	loads.MeanLinkLoad = meanLoad / float64(len(c.byPlane))
	if c.hops > 0 {
		loads.MeanHops = float64(c.hops) / float64(delivered)
	}
	return loads
}

// lanesInUse counts the lanes with a bit in used, on the plane that has most.
func lanesInUse(messages *route.Messages, used uint64) int {
	var byPlane [fabric.MaxLanes]int
	for lane := range fabric.Lane(fabric.MaxLanes) {
		plane, _ := messages.PlaneOf(lane)
		byPlane[plane] += int(used >> lane & 1)
	}
	return max(1, slices.Max(byPlane[:]))
}
