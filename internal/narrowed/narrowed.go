// Package narrowed marks a routing that changes who sends to whom, and none of the routes, as a list of flows does.
// The simulator can then keep the fast router, and the OFC, of the design beneath it.
package narrowed

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Routing gives each packet the hops that Whole gives it, on the same lanes. Only its headers are its own.
type Routing struct {
	route.Routing
	Whole *route.Design
	// InWhole is the header that a packet has in Whole.
	InWhole func(route.Header) route.Header
}

// Of is the Routing that a design consists of. It is nil for a wrapper, which may
// route otherwise, and for a design whose routers have been given traits that those of Whole lack.
func Of(d *route.Design) *Routing {
	r, ok := d.Routing.(*Routing)
	if !ok || d.Hashing != r.Whole.Hashing || d.Plan != r.Whole.Plan || d.Selection != route.LeastOccupied {
		return nil
	}
	return r
}

// Replanned is d, the design of r, under the OFC plan of whole, which differs from r.Whole in nothing else.
func (r *Routing) Replanned(d, whole *route.Design) *route.Design {
	planned := d.WithRouting(&Routing{Routing: r.Routing, Whole: whole, InWhole: r.InWhole})
	planned.Plan = whole.Plan
	planned.Opened = func(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
		return whole.Opened(buf, at, from, r.InWhole(h))
	}
	return planned
}
