// Package simulation makes a run of the simulator agree with the proof of its design: buffers keep the rules that
// the proof needs, OFC has a plan that fits, and the result names what is assumed. Start with [Run].
package simulation

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// Result is that of a run, with the OFC plan that it used.
type Result struct {
	*sim.Result
	Plan *PlanUse `json:"ofc_plan,omitempty"`
	// Assumptions name what the files leave unsaid, and what the simulator leaves out.
	Assumptions []string `json:"assumptions,omitempty"`
}

// Run is sim.Run, but under OFC it gives a routing that has no fitting plan the default one for
// c's buffers, packets and links. Buffers keep the rules that the routing's proof needs.
func Run(ctx context.Context, c sim.Config) (*Result, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	rules, err := BufferRulesFor(ctx, c)
	if err != nil {
		return nil, err
	}
	return RunAsSet(ctx, rules.AddTo(c))
}

// RunAsSet is Run under the buffer rules that c has.
func RunAsSet(ctx context.Context, c sim.Config) (*Result, error) {
	design, err := c.Design()
	if err != nil {
		return nil, err
	}
	s := &Result{Assumptions: leftOut(c, design)}
	if usesOFC(c) {
		c.Routing, err = s.fitPlan(ctx, c, design)
		if err != nil {
			return nil, err
		}
	}

	s.Result, err = sim.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	s.Assumptions = append(s.Assumptions, s.Notes...)
	return s, nil
}

// leftOut names what the files leave unsaid, and what they say that a run does not heed.
func leftOut(c sim.Config, design *route.Design) []string {
	all := design.Scope.Assumptions()
	if c.FlowControl == route.Bubble {
		all = append(all, bubbleAssumption(len(c.Rings)))
	}
	if design.HasGroups() {
		all = append(all, fmt.Sprintf("no multicast is sent; %s covers that", option.Verify))
	}
	if tables := route.ForwardingOf(design); tables != nil && tables.Internal {
		all = append(all, "switch LIDs send and receive only what a traffic matrix gives them")
	}
	if needed := neededLanes(design); needed < design.Lanes() && usesOFC(c) {
		all = append(all, fmt.Sprintf("under OFC the routing keeps to the %s that it needs, of the %d",
			words.Count(needed, "lane"), design.Lanes()))
	}
	if design.Plan != nil && !usesOFC(c) {
		all = append(all, fmt.Sprintf("the OFC plan in the files opens no detour here, as OFC is off; %s uses it",
			option.SimOFC.Is(OFCOf(design.Plan))))
	}
	return all
}

// neededLanes is how many lanes a design had before it was spread, also beneath a list of flows.
func neededLanes(design *route.Design) int {
	if list := narrowed.Of(design); list != nil {
		design = list.Whole
	}
	return route.Unspread(design).Lanes()
}

func bubbleAssumption(rings int) string {
	if rings == 0 {
		return "no buffer keeps the bubble rule, as the routing needs no rings, or none prove it"
	}
	return fmt.Sprintf("the bubble rule holds in the %s that %s lists",
		words.Count(rings, "ring"), option.Verify.With(option.FlowControl.Is("bubble")))
}
