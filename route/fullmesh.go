package route

import (
	"errors"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
)

// MeshRule appends the routers to which a packet for the router dst may go on.
// The first of them is reached on the last lane, and the others on lane 0.
type MeshRule func(buf []int32, at, dst int32, atSource bool) []int32

type ruledMesh struct {
	fabric *fabric.Fabric
	direct []fabric.ChannelID
	lanes  int
	rule   MeshRule
}

// IsFullMesh reports whether one cable joins every two routers of f.
func IsFullMesh(f *fabric.Fabric) bool {
	n := len(f.Routers())
	return mesh.CheckSize(n) == nil && len(f.Channels()) == n*(n-1) && f.Direct() != nil
}

// OnFullMesh is the routing that follows a rule in a whole full mesh.
func OnFullMesh(f *fabric.Fabric, lanes int, rule MeshRule) (Routing, error) {
	if !IsFullMesh(f) {
		return nil, errors.New("that routing needs a full mesh, with one cable between every two routers")
	}
	return &ruledMesh{f, f.Direct(), lanes, rule}, nil
}

func (r *ruledMesh) Fabric() *fabric.Fabric { return r.fabric }

func (r *ruledMesh) Lanes() int { return r.lanes }

func (r *ruledMesh) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	if int(max(src, dst)) >= len(r.fabric.Hosts()) {
		return buf
	}
	return append(buf, Header{Dest: dst})
}

func (r *ruledMesh) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	dst := r.fabric.Terminals()[h.Dest].Router
	if at == dst {
		return append(buf, AtTerminal(h.Dest))
	}
	lane := fabric.Lane(r.lanes - 1)
	for _, to := range r.rule(nil, int32(at), int32(dst), from.Channel == fabric.NoChannel) {
		buf, lane = append(buf, Over(r.direct[int(at)*len(r.fabric.Routers())+int(to)], lane)), 0
	}
	return buf
}
