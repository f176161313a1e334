package multimesh

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// mostBypasses is how many third groups share the traffic of a failed global cable.
const mostBypasses = 8

// globalLinks are the channels between the groups of a Dragonfly.
type globalLinks struct {
	groups   int
	links    []fabric.ChannelID // by from*groups+to
	bypasses map[[2]int][]int   // for groups that have no channel
	severed  bool               // some have no bypass either
}

func newGlobalLinks(groups int) *globalLinks {
	return &globalLinks{
		groups:   groups,
		links:    slices.Repeat([]fabric.ChannelID{fabric.NoChannel}, groups*groups),
		bypasses: map[[2]int][]int{},
	}
}

func (g *globalLinks) link(from, to int) fabric.ChannelID { return g.links[from*g.groups+to] }

func (g *globalLinks) findBypasses() {
	for pair, c := range g.links {
		from, to := pair/g.groups, pair%g.groups
		if c != fabric.NoChannel || from == to {
			continue
		}
		var thirds []int
		for i := 0; i < g.groups && len(thirds) < mostBypasses; i++ {
			// Each pair starts its search elsewhere, which spreads the bypasses.
			if via := (from + to + i) % g.groups; g.link(from, via) != fabric.NoChannel && g.link(via, to) != fabric.NoChannel {
				thirds = append(thirds, via)
			}
		}
		g.severed = thirds == nil
		if g.severed {
			return
		}
		g.bypasses[[2]int{from, to}] = thirds
	}
}

func (r *Routing) group(router fabric.RouterID) int { return int(router) / r.shape.GroupSize }
