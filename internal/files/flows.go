package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/script"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// readFlows applies a file of flows or messages. Only one that is named restricts the traffic. One that
// merely lies in a folder may be a stray, so it can add replies to the traffic, and takes nothing away.
func (c *reading) readFlows(ctx context.Context) error {
	var flows []input
	for _, in := range c.flows {
		if !in.named {
			advice := []string{in.Name + " is not named, so every host is taken to send to every other. " +
				"If it lists all traffic, name it after the folder."}
			c.Scope = c.Scope.With(route.Scope{IfDeadlock: advice, IfBroken: advice})
		}
		if in.named || !netfile.OnlyRestricts(in.Head) {
			flows = append(flows, in)
			continue
		}
		c.PassedOver = append(c.PassedOver, in.Name)
		if err := c.tryStrayFlows(ctx, in); err != nil {
			return err
		}
	}
	switch {
	case len(flows) == 0:
		return nil
	case len(flows) > 1:
		return fmt.Errorf("%s and %s both list flows; give one", flows[0].Name, flows[1].Name)
	case c.Design == nil && c.script == nil && !c.HoldFlows:
		return textio.Errorf(flows[0].Name, 0,
			"it reads as flows, which need a routing; add forwarding tables, next hops or paths, or give %s", option.Routing)
	}
	c.used(flows[0].Name, flowsKind.name)
	if c.HoldFlows {
		c.held = &flows[0]
		return nil
	}
	network := netfile.Routed(c.Design)
	if c.script != nil {
		network = c.script
	}
	c.Fabric = network.Fabric()
	c.hasFlows = true
	routing, err := readFlowsOn(ctx, flows[0], network, cmp.Or(c.whole, c.Fabric))
	c.Design = routing
	c.Scope = c.Scope.With(gapsUnder(flows[0], c.script))
	return err
}

// tryStrayFlows makes sure that a file which seems only to restrict the traffic does no more, and that its pairs have routes.
func (c *reading) tryStrayFlows(ctx context.Context, in input) error {
	if c.isEmpty() {
		return nil
	}
	routing := c.Design
	if routing == nil || c.HoldFlows {
		routing = route.DesignOf(route.NewForwarding(c.Network()))
	}
	source, err := in.Reopened()
	if err != nil {
		return err
	}
	whole := cmp.Or(c.whole, c.Network())
	_, fault := readFlowsOn(ctx, input{Source: source}, netfile.Routed(routing), whole)
	if fault != nil && netfile.NewHostFinder(whole).PairIn(in.Head) > 0 {
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
			Proof:   true,
			Assumed: in.Name + " is no part of the design",
			Missing: "a file in the folder does not read as flows (" + fault.Error() + ")",
			Supply:  "Mend " + in.Name + ", or move it away.",
		})
	}
	return ctx.Err()
}

// gapsUnder has a gap if a stray file would choose the messages that a script is asked about.
func gapsUnder(flows input, s *script.Script) route.Scope {
	if flows.named || s == nil || !s.ReadsMessage {
		return route.Scope{}
	}
	gap := unnamedGap(flows.Name, "has the only messages that the script is asked about", "there are no other messages")
	gap.OfRoutes = false
	return route.Scope{Caveats: []route.Caveat{gap}}
}

func readFlowsOn(ctx context.Context, in input, network netfile.Network, whole *fabric.Fabric) (*route.Design, error) {
	return textio.Parse(in.Source, func(name string, text io.Reader) (*route.Design, error) {
		return netfile.ReadFlows(ctx, name, text, network, netfile.FlowOptions{Whole: whole, Beside: !in.named})
	})
}

// HasFlows reports whether Reader.HoldFlows has left any.
func (c *Contents) HasFlows() bool { return c.held != nil }

// Narrowed is r, a routing on what is left of the network, under the flows. The Scope has the notes on their file.
func (c *Contents) Narrowed(ctx context.Context, r *route.Design) (*route.Design, route.Scope, error) {
	return c.underFlows(ctx, netfile.Routed(r))
}

func (c *Contents) underFlows(ctx context.Context, network netfile.Network) (*route.Design, route.Scope, error) {
	source, err := c.held.Reopened()
	if err != nil {
		return nil, route.Scope{}, err
	}
	routing, err := readFlowsOn(ctx, input{Source: source, named: c.held.named}, network, c.Whole())
	return routing, notesOn(source), err
}

// oneWayCondition is all that a written file keeps of the directions of hosts' links.
const oneWayCondition = "no packet crosses a host's one-way link the other way"

func (c *reading) checkDirections(ctx context.Context) error {
	if c.topology == nil || c.topology.OneWay == nil {
		c.noteLostDirections()
		return nil
	}
	c.oneWay = c.topology.OneWay
	c.Scope.Assume(oneWayCondition)
	if c.HoldFlows { // the routes have yet to be computed, and their author asks then
		return nil
	}
	return netfile.CheckDirections(ctx, c.oneWay, c.Network(), c.Design)
}

// noteLostDirections withholds a proof of flows on a file that was written for one-way links, since a flow may need the other way.
func (c *reading) noteLostDirections() {
	if !slices.Contains(c.Conditions.Clauses, oneWayCondition) {
		return
	}
	caveat := route.Caveat{Assumed: oneWayCondition}
	if c.hasFlows || c.held != nil {
		caveat.Proof = true
		caveat.Missing = "the routes were written for hosts with one-way links, and do not say which those are"
		caveat.Supply = "Give the flows with the original topology."
	}
	c.Scope = c.Scope.With(route.Scope{Caveats: []route.Caveat{caveat}})
}

// HasOneWayHosts reports whether the link of some host carries one direction only.
func (c *Contents) HasOneWayHosts() bool { return c.oneWay != nil }

// CheckDirections refuses a part of the network whose hosts' links cannot carry the flows that are held back, or else all traffic.
func (c *Contents) CheckDirections(ctx context.Context, part *fabric.Fabric) (err error) {
	var routing *route.Design
	if c.held != nil && c.oneWay != nil {
		routing, _, err = c.Narrowed(ctx, route.DesignOf(route.NewForwarding(part)))
		if err != nil {
			return err
		}
	}
	return netfile.CheckDirections(ctx, c.oneWay, part, routing)
}
