package main

import (
	"fmt"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/verify"
)

// exitFor is the exit code of a verdict and of any guarantee that was required with it.
func exitFor(r *verify.Result) exitCode {
	if missesGuarantee(r) {
		return exitRefuted
	}
	return exitForVerdict(r.Verdict)
}

// exitForAll also counts the planned topology. A lost rack often leaves the verdict undecided, and must still exit 1.
func exitForAll(v *boomgate.Verification) exitCode {
	if v.Planned != nil && v.Planned.Differs {
		return exitRefuted
	}
	return exitFor(v.Result)
}

func exitForVerdict(verdict verify.Verdict) exitCode {
	switch verdict {
	case verify.DeadlockFree:
		return exitDone
	case verify.Undecided:
		return exitUndecided
	}
	return exitRefuted
}

func missesGuarantee(r *verify.Result) bool { return r.MeshFigures != nil && r.Shortfall != "" }

// answerVerdict prints v, then whatever after adds, and returns the exit code.
func (a *app) answerVerdict(v *boomgate.Verification, after func(*printer)) error {
	return a.conclude(exitForAll(v), v, func(p *printer) {
		p.verdict(v)
		after(p)
	})
}

// verdict prints the summary, then the evidence, then what to try next.
func (p *printer) verdict(v *boomgate.Verification) {
	r := v.Result
	p.verdictLines(v)
	p.field("network", "%s, %s, %s",
		words.Count(r.Routers, "router"), words.Count(r.Channels, "channel"), lanesText(r))
	p.field("checked", "%s, %d undelivered; %d dependencies",
		words.Count(r.Paths, "path"), r.Undelivered, r.Dependencies)
	p.field("covers", "%s", r.Covers)
	p.meshFigures(r.MeshFigures)
	p.ofcPlan(r)
	p.linkLoad(r)
	p.slowCables(v)

	p.assumptions(r.Assumptions, v.PassedOver...)
	for _, file := range first(v.Files, shown) {
		p.field("read", "%s (%s)", file.Path, file.Kind)
	}
	p.more(len(v.Files), shown)

	p.differences(v.Planned)
	p.evidence(r)
	p.next(r.Advice...)
}

func (p *printer) verdictLines(v *boomgate.Verification) {
	r := v.Result
	code := exitFor(r)
	if r.Verdict == verify.DeadlockFree {
		code = exitDone // a missed guarantee has its own line
	}
	p.headline(code, string(r.Verdict), r.Reason)

	if missesGuarantee(r) {
		p.headline(exitRefuted, fmt.Sprintf("%s guarantee not met", r.Required), r.Shortfall)
	}
	if v.ImageDiffers {
		p.headline(exitUndecided, "the image differs", "it is not the table that was meant; the advice names the bits")
	}
	if v.Planned != nil {
		code := exitDone
		if v.Planned.Differs {
			code = exitRefuted
		}
		p.headline(code, v.Planned.Answer(), v.Planned.Summary())
	}
}

func (p *printer) slowCables(v *boomgate.Verification) {
	for _, cable := range first(v.SlowCables, shown) {
		p.field("slow cable", "%s", cable)
	}
	p.more(len(v.SlowCables), shown)
}

// differences prints the first few of each kind, so that many of one kind hide no other.
func (p *printer) differences(planned *boomgate.Cabling) {
	if planned == nil || len(planned.Differences) == 0 {
		return
	}
	p.heading("Differences from %s:", planned.File)
	for _, ofKind := range planned.ByKind() {
		for _, d := range first(ofKind, shown) {
			p.line("  %s: %s", d.Kind, d.Text)
		}
		p.more(len(ofKind), shown)
	}
}

func (p *printer) ofcPlan(r *verify.Result) {
	plan := r.Plan
	if plan == nil {
		return
	}
	if plan.Lease != nil {
		p.field("OFC plan",
			"lends up to %d flits of a buffer to any illegal detour, and leaves every buffer at least %d of CRL",
			plan.Lease.Cap, plan.MinCRL)
		return
	}
	p.field("OFC plan", "opens %s, and leaves every buffer at least %s of CRL",
		words.Count(plan.Detours, "illegal detour"), words.Count(plan.MinCRL, "flit"))
}

func (p *printer) linkLoad(r *verify.Result) {
	if r.LinkLoads != nil {
		p.field("link load", "at most %s on a channel, %.1f on average; %.2f hops a path",
			words.Count(r.MaxLinkLoad, "path"), r.MeanLinkLoad, r.MeanHops)
		if r.LoadRate != "" {
			p.field("cable rates", "differ, so loads are counted at %s and rounded up: "+
				"a path on a cable of half that rate counts as two", r.LoadRate)
		}
	} else if r.MaxExpectedLoad > 0 {
		p.field("link load", "at most %.1f paths on a channel, if every hash spreads them evenly", r.MaxExpectedLoad)
	}
}

// meshFigures keeps the two guarantees apart: the mean of a source, and a single pair.
func (p *printer) meshFigures(m *verify.MeshFigures) {
	if m == nil {
		return
	}
	bound := words.Count(m.Bound, "legal detour")
	if m.Whole {
		p.field("bound", "%s, ⌊2(N−2)/3⌋", bound)
	} else {
		p.field("bound", "%s for a whole mesh; this one is damaged", bound)
	}
	p.field("weakest node", "router %d averages %.2f over its destinations%s",
		m.WeakestNode, words.RoundedDown(m.MinPerNode), guaranteeClause(m, mesh.Node))
	p.field("weakest pair", "%d→%d has %d%s",
		m.WeakestPair.Src, m.WeakestPair.Dst, m.MinPerPair, guaranteeClause(m, mesh.Pair))

	if m.Worth != nil {
		p.worth(m)
	}
}

func guaranteeClause(m *verify.MeshFigures, goal mesh.Goal) string {
	switch {
	case !m.Whole:
		return ""
	case m.Meets(goal):
		return fmt.Sprintf("; the per-%s guarantee holds", goal)
	}
	return fmt.Sprintf("; the bound is not met per %s", goal)
}

// worth prints what a table's detours are good for: loads, throughput, and surviving a failure.
func (p *printer) worth(m *verify.MeshFigures) {
	w := m.Worth
	p.field("detours", "%d to %d for a pair, %.2f on average", m.MinPerPair, m.MaxPerPair, m.MeanPerPair)
	p.field("channel load", "%.2f to %.2f, %.2f on average, when every pair spreads one unit over its routes",
		w.MinChannelLoad, w.MaxChannelLoad, w.MeanChannelLoad)
	p.field("permutations", "every router can send %.2f flits a cycle under the worst one (direct routing: 1)",
		w.PermutationThroughput)

	if len(w.CriticalCables) == 0 {
		p.field("one failure", "no single cable leaves a pair without a route")
		return
	}
	p.field("one failure", "leaves a pair without a route at %s: %s",
		words.Count(len(w.CriticalCables), "cable"), listOf(w.CriticalCables))
}

func lanesText(r *verify.Result) string {
	if r.Planes == 0 {
		return words.Count(r.Lanes, "lane")
	}
	return words.Count(r.Lanes, "lane") + ", " + words.Count(r.Planes, "plane")
}
