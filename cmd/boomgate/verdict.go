package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/verify"
)

// shown is how many items of a list a person sees; --json has more.
const shown = 10

func exitFor(r *verify.Result) exitCode {
	switch {
	case r.Holds():
		return exitDone
	case r.Verdict == verify.Undecided && (r.MeshFigures == nil || r.Shortfall == ""):
		return exitUndecided
	}
	return exitRefuted
}

// answerVerdict prints v, then whatever after adds, and returns the exit code.
func (a *app) answerVerdict(v *boomgate.Verification, after func(*printer)) error {
	return a.conclude(exitFor(v.Result), v, func(p *printer) {
		p.verdict(v)
		after(p)
	})
}

func (p *printer) verdictLine(v *boomgate.Verification) {
	r := v.Result
	code := exitFor(r)
	if r.Verdict == verify.DeadlockFree {
		code = exitDone
	}
	p.headline(code, string(r.Verdict), r.Reason)
	if r.MeshFigures != nil && r.Shortfall != "" {
		p.headline(exitRefuted, fmt.Sprintf("%s guarantee not met", r.Required), r.Shortfall)
	}
	if v.ImageDiffers {
		p.headline(exitUndecided, "the image differs", "it is not the table that was meant; the advice names the bits")
	}
}

// verdict prints the summary, then the evidence, then what to try next.
func (p *printer) verdict(v *boomgate.Verification) {
	r := v.Result
	p.verdictLine(v)
	p.field("network", "%s, %s, %s", words.Count(r.Routers, "router"), words.Count(r.Channels, "channel"), words.Count(r.Lanes, "lane"))
	p.field("checked", "%s, %d undelivered; %d dependencies", words.Count(r.Paths, "path"), r.Undelivered, r.Dependencies)
	p.field("covers", "%s", r.Covers)
	if r.MeshFigures != nil {
		p.guarantees(r.MeshFigures)
	}
	if plan := r.Plan; plan != nil && plan.Lease != nil {
		p.field("OFC plan", "lends up to %d flits of a buffer to any illegal detour, and leaves every buffer at least %d of CRL", plan.Lease.Cap, plan.MinCRL)
	} else if plan != nil {
		p.field("OFC plan", "opens %s, and leaves every buffer at least %s of CRL", words.Count(plan.Detours, "illegal detour"), words.Count(plan.MinCRL, "flit"))
	}
	if r.LinkLoads != nil {
		p.field("link load", "at most %s on a channel, %.1f on average; %.2f hops a path", words.Count(r.MaxLinkLoad, "path"), r.MeanLinkLoad, r.MeanHops)
	}
	if r.LinkLoads == nil && r.MaxExpectedLoad > 0 {
		p.field("link load", "at most %.1f paths on a channel, if every hash spreads them evenly", r.MaxExpectedLoad)
	}
	p.assumptions(r.Assumptions, v.PassedOver...)
	for _, file := range v.Files[:min(len(v.Files), shown)] {
		p.field("read", "%s (%s)", file.Path, file.Kind)
	}
	p.more(len(v.Files), shown)
	p.evidence(r)
	p.next(r.Advice...)
}

func (p *printer) assumptions(all []string, passedOver ...string) {
	for _, assumption := range all {
		p.field("assumes", "%s", assumption)
	}
	if len(passedOver) > 0 {
		p.field("passed over", "%s", listOf(baseNames(passedOver)))
	}
}

// guarantees keeps the two apart: the mean of a source, and a single pair.
func (p *printer) guarantees(m *verify.MeshFigures) {
	met := func(goal mesh.Goal) string {
		switch {
		case !m.Whole:
			return ""
		case m.Meets(goal):
			return fmt.Sprintf("; the per-%s guarantee holds", goal)
		}
		return fmt.Sprintf("; the bound is not met per %s", goal)
	}
	if m.Whole {
		p.field("bound", "%s, ⌊2(N−2)/3⌋", words.Count(m.Bound, "legal detour"))
	} else {
		p.field("bound", "%s for a whole mesh; this one is damaged", words.Count(m.Bound, "legal detour"))
	}
	p.field("weakest node", "router %d averages %s over its destinations%s", m.WeakestNode, roundedDown(m.MinPerNode), met(mesh.Node))
	p.field("weakest pair", "%d→%d has %d%s", m.WeakestPair.Src, m.WeakestPair.Dst, m.MinPerPair, met(mesh.Pair))
	if w := m.Worth; w != nil {
		p.field("detours", "%d to %d for a pair, %.2f on average", m.MinPerPair, m.MaxPerPair, m.MeanPerPair)
		p.field("channel load", "%.2f to %.2f, %.2f on average, when every pair spreads one unit over its routes", w.MinChannelLoad, w.MaxChannelLoad, w.MeanChannelLoad)
		p.field("permutations", "every router can send %.2f flits a cycle under the worst one (direct routing: 1)", w.PermutationThroughput)
		if len(w.CriticalCables) == 0 {
			p.field("one failure", "no single cable leaves a pair without a route")
		} else {
			p.field("one failure", "leaves a pair without a route at %s: %s", words.Count(len(w.CriticalCables), "cable"), listOf(w.CriticalCables))
		}
	}
}

// roundedDown never shows a mean that is just short of the bound as reaching it.
func roundedDown(mean float64) string {
	return strconv.FormatFloat(float64(int(mean*100+1e-9))/100, 'f', 2, 64)
}

func listOf[T any](items []T) string {
	var words []string
	for _, item := range items[:min(len(items), shown)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-shown)
	}
	return strings.Join(words, ", ")
}

func (p *printer) more(total, printed int) {
	if total > printed {
		p.line("  … and %d more", total-printed)
	}
}
