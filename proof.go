package boomgate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file sees to it that only what was proved is written.

// proof is what was proved, kept apart from all that a caller can change.
type proof struct {
	files.Output
	// beneath is set if the proof rests on flows or messages. It has the routes to write in place of the Routes.
	beneath *assemble.Beneath
	// servesAll says that those are proved for all hosts too.
	servesAll bool
	opt       verify.Options
	paths     int64
	lanes     int
	site      *opensm.Site // if the routes are those of a subnet's dumps
	reading   ReadOptions
	// unchanged is nil for a routing that a caller could change unseen.
	unchanged func() bool
}

// underFlows is a design as it was loaded, and the routing beneath its flows or messages.
type underFlows struct {
	*assemble.Beneath
	whole *route.Design
}

// isStill reports whether routes are those that were loaded. If a caller has put others in their place,
// a proof of those says nothing of the routing beneath.
func (u *underFlows) isStill(routes *route.Design) bool {
	if u == nil || routes.Messages != u.whole.Messages {
		return false
	}
	return reflect.ValueOf(routes.Routing).Comparable() && routes.Routing == u.whole.Routing
}

func newProof(d *Design, routing *route.Design, opt verify.Options, r *verify.Result) *proof {
	p := &proof{Output: files.Output{Routes: routing, Image: d.image}, paths: r.Paths, lanes: r.Lanes}
	p.site = d.site
	p.reading = d.reading
	p.opt = verify.Options{FlowControl: opt.FlowControl}
	p.Files = slices.Clone(d.Files)
	if d.flows.isStill(routing) {
		// The caller may have changed some traits. What is verified again before writing is what the header will state.
		p.Routes = d.flows.whole
		p.beneath = d.flows.Beneath
		p.addFlows(p.Routes, opt.FlowControl, r, d.flows.Conditions)
		p.Conditions.Add(d.conditions...)
		return p
	}

	p.addConditions(routing, opt.FlowControl, r)
	p.Conditions.Add(d.conditions...)
	if m := multimesh.Of(routing); m != nil {
		p.Routes = routing.WithRouting(new(*m))
		p.unchanged = watch(m.Fabric())
	} else if t := route.TableOf(routing); t != nil {
		p.Routes = routing.WithRouting(new(*t))
		p.unchanged = func() bool { return true }
		if !t.IsPlain() {
			p.unchanged = watch(t.Fabric())
		}
	}
	if routing.Plan != nil {
		p.unchanged = nil
	}
	return p
}

// addConditions keeps what the proof r needs, for the files that are written.
func (p *proof) addConditions(routing *route.Design, flow route.FlowControl, r *verify.Result) {
	if flow != "" {
		p.Conditions.Add(fmt.Sprintf("the routers use %s flow control", flow))
	}
	if routing.Technology() != fabric.Custom || routing.Messages != nil {
		p.Conditions.Cover(r.Covers)
	}
	p.Conditions.AddProof(routing, r.Method.Assumptions(routing), routing.Scope)
	for _, ring := range r.Rings {
		p.Conditions.Rings = append(p.Conditions.Rings, wholeRing(ring))
	}
}

// addFlows is addConditions for a proof under flows, with the clauses that quote their file.
func (p *proof) addFlows(routing *route.Design, flow route.FlowControl, r *verify.Result, quoted []string) {
	p.Conditions.Cover(r.Covers)
	p.addConditions(routing, flow, r)
	p.Conditions.Add(quoted...)
}

func wholeRing(ring verify.Ring) string {
	steps := make([]string, len(ring))
	for i, b := range ring {
		steps[i] = fmt.Sprintf("%s port %d lane %d", b.From, b.Port, b.Lane)
	}
	return strings.Join(steps, " → ")
}

// watch gives a way to ask whether a network is still as it is now.
func watch(f *fabric.Fabric) func() bool {
	channels := slices.Clone(f.Channels())
	terminals := slices.Clone(f.Terminals())
	return func() bool { return slices.Equal(channels, f.Channels()) && slices.Equal(terminals, f.Terminals()) }
}

// output is what may be written under these options.
func (p *proof) output(ctx context.Context, opt ExportOptions) (*files.Output, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	if p == nil {
		return nil, ErrNotProved
	}

	out := p.Output
	out.Conditions.Clauses = slices.Clone(p.Conditions.Clauses)
	if p.beneath != nil && opt.Format != files.DOT {
		if opt.Format == files.OpenSM && !p.servesAll {
			return nil, errFlowsInOpenSM
		}
		if err := p.takeBeneath(ctx, &out); err != nil {
			return nil, err
		}
	}
	if rule := out.Routes.TagRule; rule != "" && opt.Format != files.CSV {
		out.Conditions.Add(rule)
	}
	return &out, p.confirm(ctx, out.Routes, opt)
}

// takeBeneath gives out the routes of one class, once those are proved under the flows as the file will have them.
func (p *proof) takeBeneath(ctx context.Context, out *files.Output) error {
	routes, err := p.beneath.Routes(ctx)
	if err != nil {
		return err
	}
	written, err := p.beneath.UnderFlows(ctx, routes)
	if err != nil {
		return fmt.Errorf("%w, and the routes as written would not fit their traffic: %w", ErrNotProved, err)
	}
	again, err := verify.Routing(ctx, written, p.opt)
	if err != nil {
		return err
	}
	if again.Verdict != verify.DeadlockFree {
		return fmt.Errorf("%w, and as one set of tables these routes are not: %s", ErrNotProved, again.Reason)
	}
	out.Routes = routes
	out.Conditions.Add(again.Method.Assumptions(written)...)
	return nil
}

// confirm refuses to write what is not proved now, or what the format would make unsafe.
func (p *proof) confirm(ctx context.Context, written *route.Design, opt ExportOptions) error {
	if scope := route.DesignOf(written).Scope; route.ForwardingOf(written) != nil && scope.OmitsPairs() {
		return fmt.Errorf("%w, and these tables are proved only for %s", ErrNotProved, scope.Only)
	}
	lanes, err := p.stillHolds(ctx)
	if err != nil {
		return err
	}
	if opt.Format != files.OpenSM {
		return nil
	}
	if lanes > 1 {
		return fmt.Errorf("these routes need %d lanes, and %w", lanes, errLanesInOpenSM)
	}
	return p.confirmOnceLoaded(ctx)
}

// confirmOnceLoaded refuses a subnet's own tables where OpenSM's file engine would make something else of them.
func (p *proof) confirmOnceLoaded(ctx context.Context) error {
	tables := route.ForwardingOf(p.Routes)
	if p.site == nil || tables == nil {
		return nil
	}
	repair := option.Route.With(option.RouteRepair)
	f := tables.Fabric()
	for _, lid := range p.site.Untold {
		if f.Owner(lid) != fabric.NoTerminal {
			return fmt.Errorf("the dumps lack the entries for LID %d, which OpenSM would erase; %s adds them", lid, repair)
		}
	}

	if p.site.NamesMatrix() && !p.reading.UnicastOnly {
		return fmt.Errorf("%v, and the proof has not seen that matrix; remove that line if it is left over, or use %s",
			p.site.Settings["lid_matrix_dump_file"], repair)
	}
	groups := opensm.GroupsOf(tables)
	if len(groups) == 0 {
		return nil
	}
	if len(p.reading.Fail) > 0 {
		return fmt.Errorf("the dumps show the failed parts up, and the proof has not seen the multicast trees that "+
			"OpenSM builds over them; %s does", repair)
	}
	loops, err := closeALoop(ctx, tables, opensm.DefaultMatrix(f).Trees(f, groups).Tables)
	if loops {
		return fmt.Errorf("OpenSM's file engine would build other multicast trees, which close a loop with these tables; "+
			"%s mends that", repair)
	}
	return err
}

// stillHolds gives the lanes that the routes use now. Entries of forwarding tables, an OFC plan
// or a caller's own routing may have changed unseen, so those are verified again.
func (p *proof) stillHolds(ctx context.Context) (lanes int, err error) {
	if p.unchanged != nil {
		if !p.unchanged() {
			return 0, ErrNotProved
		}
		return p.lanes, nil
	}
	again, err := verify.Routing(ctx, p.Routes, p.opt)
	if err != nil {
		return 0, err
	}
	if again.Verdict != verify.DeadlockFree || again.Paths != p.paths {
		return 0, ErrNotProved
	}
	return again.Lanes, nil
}
