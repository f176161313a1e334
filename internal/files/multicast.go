package files

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// This file sees to it that a subnet's multicast trees count, whatever its unicast routes come from.

// HasTrees reports whether the files have multicast groups.
func (c *Contents) HasTrees() bool { return c.trees != nil }

// WithTrees is r, a routing on the network or a part of it, with any multicast groups of the files.
// Where r cannot hold them, the Scope has that gap.
func (c *Contents) WithTrees(r *route.Design) (*route.Design, route.Scope) {
	tables := route.ForwardingOf(r)
	isTables := tables != nil
	switch {
	case c.trees == nil || r.HasGroups():
		return r, route.Scope{}
	case !isTables || tables.Lanes() > 1:
		return r, route.Scope{Caveats: []route.Caveat{{
			Proof:   true,
			Assumed: "nothing is sent to multicast groups",
			Missing: "multicast tables are judged only beside forwarding tables on one lane, and these routes have another form",
			Supply:  fmt.Sprintf("Give %s to ask about unicast alone.", option.UnicastOnly),
		}}}
	}
	return route.DesignOf(tables.WithGroupsOf(c.trees)), route.Scope{}
}

// addTrees applies to routes that are not the subnet's own tables.
func (c *reading) addTrees(context.Context) error {
	if c.Design != nil || c.script != nil {
		routing, gaps := c.WithTrees(c.Design)
		c.Design, c.Scope = routing, c.Scope.With(gaps)
	}
	return nil
}

// HasUnaskedGroups reports whether the design has multicast groups that the Options do not demand. Those of evidence do, if it covers any.
func (c *Contents) HasUnaskedGroups() bool {
	return !c.unrouted.Multicast && c.Design.HasGroups()
}

// WithoutMulticast is the design as it reads under Options.UnicastOnly, but for its Scope.
func (c *Contents) WithoutMulticast(ctx context.Context) (*Contents, error) {
	again := *c
	again.unrouted = c.unrouted.clone()
	first := again.unrouted
	reader := *first.Reader
	reader.Multicast = false
	reader.MulticastSL = nil
	reader.UnicastOnly = true
	first.Reader, first.trees, first.unrouted = &reader, nil, first
	if tables := route.ForwardingOf(first.Design); tables != nil {
		first.Design = route.DesignOf(tables.Unicast())
	}
	return again.Under(ctx, fabric.Damage{})
}
