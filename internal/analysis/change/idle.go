package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

// Tables do not say what has been drained before. But that is idle in them, so a drain leaves idle whatever is.

// idleParts lists the cables into which no entry leads, and the routers that no entry leads through.
func idleParts(tables *route.Forwarding) fabric.Damage {
	f := tables.Fabric()
	isUsed := make([]bool, len(f.Channels()))
	passesOn := make([]bool, len(f.Routers()))
	for r := range fabric.RouterID(len(f.Routers())) {
		for a, port := range tables.Ports(r) {
			id, _ := f.AtPort(r, port)
			owner := f.Owner(fabric.Address(a))
			if id == fabric.NoChannel || owner == fabric.NoTerminal {
				continue
			}
			isUsed[id] = true
			if next := f.Channels()[id].To; next != f.Terminals()[owner].Router {
				passesOn[next] = true
			}
		}
	}

	var idle fabric.Damage
	for r := range fabric.RouterID(len(f.Routers())) {
		if !passesOn[r] && !f.IsDead(r) {
			idle.Routers = append(idle.Routers, r)
		}
	}
	for id, c := range f.Channels() {
		back := f.Reverse(fabric.ChannelID(id))
		if !isUsed[id] && (back == fabric.NoChannel || !isUsed[back]) {
			idle.Outlets = append(idle.Outlets, fabric.Outlet{Router: c.From, Port: c.FromPort})
		}
	}
	return idle
}

// withoutHostRouters leaves out of some parts the routers that have hosts, unless they are known to be drained.
// The leaves of a fat tree pass nothing on, drained or not.
func withoutHostRouters(f *fabric.Fabric, parts fabric.Damage, drained []fabric.RouterID) fabric.Damage {
	hasHosts := make([]bool, len(f.Routers()))
	for _, host := range f.Hosts() {
		hasHosts[host.Router] = !slices.Contains(drained, host.Router)
	}
	parts.Routers = slices.DeleteFunc(slices.Clone(parts.Routers), func(r fabric.RouterID) bool { return hasHosts[r] })
	return parts
}

func sizeOf(parts fabric.Damage) int { return len(parts.Routers) + len(parts.Outlets) }

// drainedClause starts the condition by which a stage names the routers that are drained, by GUID or by number.
const drainedClause = "these routers are drained: "

func clauseFor(f *fabric.Fabric, drained []fabric.RouterID) string {
	var names []string
	for _, r := range drained {
		name := fmt.Sprint(r)
		if f.Routers()[r].GUID != 0 {
			name = nameOf(f.Routers()[r])
		}
		names = append(names, name)
	}
	return drainedClause + strings.Join(names, " ")
}

// drainedEarlier lists the routers that the files call drained, and that the network still has.
func drainedEarlier(design *assemble.Design) []fabric.RouterID {
	var routers []fabric.RouterID
	for _, clause := range design.Conditions.Clauses {
		names, isThatClause := strings.CutPrefix(clause, drainedClause)
		for name := range strings.FieldsSeq(names) {
			if r, err := topology.FindRouter(design.Network(), name); isThatClause && err == nil {
				routers = append(routers, r)
			}
		}
	}
	return routers
}

// mayHoldEarlierDrain reports whether the files show that the old tables come from a plan or a file.
func (r *Result) mayHoldEarlierDrain() bool {
	isStageClause := func(clause string) bool { return strings.HasPrefix(clause, stageClause) }
	isStage := slices.ContainsFunc(r.design.Conditions.Clauses, isStageClause)
	return isStage || r.subnet != nil && r.subnet.Site().Settings.LoadsFiles()
}

// noteIdleParts names the routers that the drain has put to use, and those that it has not though it needs them.
func (r *Result) noteIdleParts(d *drainSearch, after *route.Forwarding) {
	f := after.Fabric()
	wasIdle := idleParts(d.old)
	stillIdle := idleParts(after)
	var woken []string
	for _, router := range wasIdle.Routers {
		if !slices.Contains(stillIdle.Routers, router) {
			woken = append(woken, f.Routers()[router].Name)
		}
	}
	for _, outlet := range wasIdle.Outlets {
		if !slices.Contains(stillIdle.Outlets, outlet) {
			woken = append(woken, fmt.Sprintf("%s@%d", f.Routers()[outlet.Router].Name, outlet.Port))
		}
	}
	// The site's own engine drains nothing.
	showsOwnEngine := r.subnet != nil && r.subnet.Site().Settings != nil && !r.mayHoldEarlierDrain()
	if woken != nil && !showsOwnEngine {
		r.notef("these pass nothing on now, and will: %s; if one has been drained, name it with %s too",
			shortList(woken), option.ChangeDrain)
	}
}

func (r *Result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func shortList(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
