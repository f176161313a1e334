package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

// changesShown is how many entries of a repair a person sees.
const changesShown = 40

var switchLIDWords = map[verify.Verdict]string{
	verify.DeadlockFree: "reachable from everywhere, and loop-free together with the hosts' traffic",
	verify.Deadlock:     "reachable from everywhere, but their traffic is not loop-free; --switch-lids demands that too",
	verify.Undecided:    "undecided, as for the hosts",
	verify.Broken:       "not reachable from everywhere; --switch-lids demands that too",
}

// routes prints the answer of route.
func (p *printer) routes(r *boomgate.Routes) {
	isConnected := r.Parts == nil
	if r.Answer == solver.Impossible && isConnected {
		p.headline(exitRefuted, string(r.Answer), r.Reason)
		p.next(r.Advice...)
		return
	}

	p.verdict(r.Verification)
	p.heading("Routes: %s", algorithmText(r.Algorithm))
	if r.UsualLanes > 0 {
		p.field("lanes", "%d; the usual scheme, Valiant's lane for each hop, needs %d for the same detours",
			r.Lanes, r.UsualLanes)
	}
	p.routeFigures(r)
	if r.SwitchLIDs != "" {
		p.field("switch LIDs", "%s", switchLIDWords[r.SwitchLIDs])
	}
	if r.FailedCables != nil {
		p.field("failed cables", "%s", listOf(r.FailedCables))
	}
	if r.FailedRouters != nil {
		p.field("failed routers", "%s", listOf(r.FailedRouters))
	}
	p.notes(r.Notes)

	if !isConnected {
		p.parts(r.Parts)
	}
	if r.Repair != nil {
		p.repair(r.Repair)
	}
}

func algorithmText(algorithm string) string {
	if algorithm == boomgate.Repair {
		return "the tables that were read, repaired"
	}
	routing, _ := catalog.Find(algorithm)
	return cmp.Or(routing.Meaning, "those of "+algorithm)
}

// routeFigures prints how good destination-based tables are.
func (p *printer) routeFigures(r *boomgate.Routes) {
	if r.Figures == nil {
		return
	}
	paths := words.Count(r.LoadFloor, "path")
	if r.LinkLoads != nil && r.LoadRate != "" {
		paths += ", counted at " + r.LoadRate + ","
	}
	floor := paths + " on some channel under any tables"
	if r.Matrix == nil {
		p.field("load floor", "%s%s", floor, overFloorClause(r.OverFloor))
	} else {
		p.field("load floor", "%s", floor)
		p.field("matrix", "%.6g on the busiest channel, and %.6g under any tables%s",
			r.Matrix.Load, r.Matrix.Floor, overFloorClause(r.OverFloor))
	}
	p.field("stretch", "%.3f times the shortest paths, %.2f at worst; at most %s",
		r.Stretch, r.MaxStretch, words.Count(r.MaxHops, "hop"))
}

func overFloorClause(over *float64) string {
	switch {
	case over == nil:
		return ""
	case *over == 0:
		return ", so these are optimal"
	}
	// It is an upper bound, and so is rounded up.
	percent := math.Ceil(*over*1000) / 10
	return fmt.Sprintf(", so these are at most %.1f%% above the best", percent)
}

// parts prints the routers of a disconnected network.
func (p *printer) parts(parts [][]string) {
	p.heading("The network has %d parts:", len(parts))
	for _, part := range first(parts, shown) {
		p.line("  %s: %s", words.Count(len(part), "router"), listOf(part))
	}
	p.more(len(parts), shown)
}

func (p *printer) repair(r *boomgate.Repaired) {
	p.field("before", "%s: %s", r.Before, r.Reason)
	p.field("changed", "%d of %d entries, in %s", r.Changed, r.Entries, words.Count(r.Routers, "router"))
	if r.Changed == 0 {
		return
	}

	p.heading("The difference:")
	for _, change := range first(r.Changes, changesShown) {
		was := "no entry"
		if change.OldPort != nil {
			was = fmt.Sprintf("port %d", *change.OldPort)
		}
		now := fmt.Sprintf("port %d", *change.Port)
		if change.Lanes != nil {
			was += fmt.Sprintf(", lane %d", change.Lanes[0])
			now += fmt.Sprintf(", lane %d", change.Lanes[1])
		}
		withoutPort := change.Entry
		withoutPort.Port = nil
		p.line("  %s: %s → %s", entryText(withoutPort), was, now)
	}
	if r.Changed > changesShown {
		p.line("  … and %d more, which --json lists", r.Changed-changesShown)
	}
}
