package traffic

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/route"
)

// This file is for writing the routes beneath some traffic, as one set of tables for all classes.

// routingOf is nil if a design is not one that Flows or Protocol has made, or if their list has added nothing.
func routingOf(d *route.Design) *routing {
	inner := route.DesignOf(d).Routing
	if marked, isMarked := inner.(*narrowed.Routing); isMarked {
		inner = marked.Routing
	}
	r, _ := inner.(*routing)
	return r
}

// OneClass gives the tables that every class of a design follows, given the routes that were put under its traffic.
// A class with listed lanes spreads the routing's phases over those, however the routes were spread before.
func OneClass(under, routes *route.Design) (*route.Design, error) {
	r := routingOf(under)
	if r == nil || route.Phases(routes) == nil {
		return routes, nil
	}
	unlisted := slices.IndexFunc(r.classes, func(c class) bool { return c.stated == nil })
	if unlisted < 0 {
		return route.Unspread(routes), nil
	}

	for _, c := range r.classes {
		if c.stated != nil && len(c.stated) != routes.Lanes() {
			return nil, r.list.ErrorAt(r.classes[unlisted].firstRow, "one set of tables cannot serve both %s, and %s "+
				"on the routing's %d lanes; list the lanes of every class", c.describe(), r.classes[unlisted].describe(),
				routes.Lanes())
		}
	}
	return routes, nil
}

// AsWritten is routes as a file gives them back, which does not tell that they were spread.
func AsWritten(routes *route.Design) *route.Design {
	if route.Phases(routes) == nil {
		return routes
	}
	type opaque struct{ route.Routing }
	return routes.WithRouting(opaque{Routing: routes.Routing})
}

// Again puts another network under the traffic of a design.
func Again(ctx context.Context, under *route.Design, network Network) (*route.Design, error) {
	r := routingOf(under)
	if r == nil {
		return network.Routing(ctx, "", nil)
	}
	list := *r.list
	list.Note = nil // its file is closed, and has been told
	again, err := Apply(ctx, &list, network)
	if err != nil {
		return nil, err
	}
	again = route.DesignOf(again)
	again.OnlyWormhole = under.OnlyWormhole
	return again, nil
}
