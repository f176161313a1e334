// Package ruled makes a routing of a rule for a whole full mesh.
package ruled

import (
	"errors"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Rule appends the routers to which a packet for the router dst may go on.
// The first of them is reached on the last lane, and the others on lane 0.
type Rule func(buf []int32, at, dst int32, atSource bool) []int32

// scratch spares Next an allocation, though it may be called concurrently.
var scratch = sync.Pool{New: func() any { return new([]int32) }}

type ruledMesh struct {
	fabric *fabric.Fabric
	direct []fabric.ChannelID
	lanes  int
	rule   Rule
}

// New is the routing that follows a rule in a whole full mesh.
func New(f *fabric.Fabric, lanes int, rule Rule) (route.Routing, error) {
	if !route.IsFullMesh(f) {
		return nil, errors.New("that routing needs a full mesh, with one cable between every two routers")
	}
	return &ruledMesh{fabric: f, direct: f.Direct(), lanes: lanes, rule: rule}, nil
}

func (r *ruledMesh) Fabric() *fabric.Fabric { return r.fabric }

func (r *ruledMesh) Lanes() int { return r.lanes }

func (r *ruledMesh) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.fabric, src, dst)
}

func (r *ruledMesh) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	dst := r.fabric.Terminals()[h.Dest].Router
	if at == dst {
		return append(buf, route.AtTerminal(h.Dest))
	}
	lane := fabric.Lane(r.lanes - 1)
	onward := scratch.Get().(*[]int32)
	defer scratch.Put(onward)
	*onward = r.rule((*onward)[:0], int32(at), int32(dst), from.Channel == fabric.NoChannel)
	for _, to := range *onward {
		buf = append(buf, route.Over(r.direct[int(at)*len(r.fabric.Routers())+int(to)], lane))
		lane = 0
	}
	return buf
}
