package assemble

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

// Beneath is what a file needs of a design under flows or messages: the routes of one class, and the traffic in words.
type Beneath struct {
	// Conditions quote the file of flows.
	Conditions []string

	under  *route.Design // the routes under the flows
	routes *route.Design // nil for a script
	// byMessage makes of the routes what the flows run on.
	byMessage func(*route.Design) traffic.Network

	script string
	spelt  []rules.OfMessage
}

// Routes gives the routing beneath the flows. That of a script has only the entries that they need.
func (b *Beneath) Routes(ctx context.Context) (*route.Design, error) {
	if b.routes != nil {
		return traffic.OneClass(b.under, b.routes)
	}
	table, err := rules.Join(ctx, b.spelt)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%s cannot be written as one set of tables, which would not see packet.message: %w",
			b.script, err)
	}
	return route.DesignOf(table), err
}

// UnderFlows puts routes, as a file would give them back, under the flows again.
func (b *Beneath) UnderFlows(ctx context.Context, written *route.Design) (*route.Design, error) {
	return traffic.Again(ctx, b.under, b.byMessage(traffic.AsWritten(written)))
}

// BeneathOf is for routes that Design.Narrowed has put under flows.
func BeneathOf(under, routes *route.Design) *Beneath {
	return &Beneath{under: under, routes: routes, byMessage: traffic.Routed}
}

// beneath is for the flows that s has been asked about so far, which have given the design under.
func (s *loadedScript) beneath(under *route.Design, conditions []string) *Beneath {
	return &Beneath{
		Conditions: conditions,
		under:      under,
		byMessage:  traffic.Routed,
		script:     s.path,
		spelt:      slices.Clone(s.Spelt),
	}
}

// keepBeneath is called once the flows are applied, with the routes from before. Those are nil for a script.
func (a *assembly) keepBeneath(before *route.Design, conditions []string) {
	switch {
	case a.script != nil:
		a.Beneath = a.script.beneath(a.Routes, conditions)
	case a.Routes != before:
		routes := before.WithScope(a.scope.With(before.Scope))
		a.Beneath = &Beneath{Conditions: conditions, under: a.Routes, routes: routes, byMessage: a.byMessage}
	}
}

// QuoteFlows words the flows that Loader.HoldFlows has left, as the conditions of a proof.
func (d *Design) QuoteFlows() ([]string, error) { return d.heldFlows.Quote() }

// noteMissingFlows is for routes that were written for flows, and are now given without any.
// They are judged under all traffic, like any others.
func (a *assembly) noteMissingFlows(context.Context) error {
	name := a.Conditions.FlowsName()
	if name == "" || len(a.flows) > 0 {
		return nil
	}
	advice := []string{"These routes were written for the traffic of " + name + ". " +
		"To prove them for that, name a file of those flows or messages too."}
	caveat := route.Caveat{
		Assumed:  "no packet causes another, as " + name + ", for which the routes were written, is not given",
		OfFiles:  true,
		OfRoutes: true,
	}
	a.scope = a.scope.With(route.Scope{Caveats: []route.Caveat{caveat}, IfDeadlock: advice, IfBroken: advice})
	return nil
}
