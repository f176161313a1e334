// Package tera states TERA (Cano et al., arXiv 2510.14730) as a routing
// relation: adaptive routing of a full mesh on one lane, with a sparse service
// network as its escape.
//
// The routers stand in the rows of a square, ⌈√N⌉ to a row, and the links
// within a row or a column are the service network, routed in dimension order.
// At its source a packet may take its service hop or any link outside the
// service network; afterwards, its service hop or the direct link. The
// dependency graph has cycles, so the relation is free of deadlock only in a
// router whose blocked heads choose again.
package tera

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

type relation struct {
	fabric *fabric.Fabric
	width  fabric.RouterID
	escape bool
}

// New is TERA on fabric.FullMesh(routers, terminalsEach).
func New(routers, terminalsEach int) (route.Routing, error) {
	return newRelation(routers, terminalsEach, true)
}

// WithoutEscape is New with only the direct link after the first hop. It can
// deadlock, which makes it a test of whatever proves TERA.
func WithoutEscape(routers, terminalsEach int) (route.Routing, error) {
	return newRelation(routers, terminalsEach, false)
}

func newRelation(routers, terminalsEach int, escape bool) (route.Routing, error) {
	if err := mesh.CheckSize(routers); err != nil {
		return nil, err
	}
	f, err := fabric.FullMesh(routers, terminalsEach)
	if err != nil {
		return nil, err
	}
	r := &relation{fabric: f, escape: escape}
	for int(r.width*r.width) < routers {
		r.width++
	}
	return r, nil
}

func (r *relation) Fabric() *fabric.Fabric { return r.fabric }

func (r *relation) Lanes() int { return 1 }

func (r *relation) Headers(buf []route.Header, _, dst fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: dst})
}

func (r *relation) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	dst := r.fabric.Terminals()[h.Dest].Router
	if at == dst {
		return append(buf, route.AtTerminal(h.Dest))
	}
	atSource := from.Channel == fabric.NoChannel
	buf = append(buf, r.hop(at, dst))
	if !r.inService(at, dst) && (atSource || r.escape) {
		buf = append(buf, r.hop(at, r.corner(at, dst)))
	}
	if atSource {
		for via := range fabric.RouterID(len(r.fabric.Routers())) {
			if via != dst && !r.inService(at, via) {
				buf = append(buf, r.hop(at, via))
			}
		}
	}
	return buf
}

func (r *relation) hop(from, to fabric.RouterID) route.Hop {
	channel, _ := r.fabric.AtPort(from, fabric.Port(to))
	return route.Over(channel, 0)
}

func (r *relation) inService(a, b fabric.RouterID) bool {
	return a/r.width == b/r.width || a%r.width == b%r.width
}

// corner is where the service route turns: after the hop along the row, or
// after the hop along the column where the last row is too short. No cycle
// comes of that, since no service route enters the last row and goes on.
func (r *relation) corner(at, dst fabric.RouterID) fabric.RouterID {
	if c := at/r.width*r.width + dst%r.width; int(c) < len(r.fabric.Routers()) {
		return c
	}
	return dst/r.width*r.width + at%r.width
}
