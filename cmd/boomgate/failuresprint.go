package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/analysis/failures"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
)

func (p *printer) failures(r *failures.Results) {
	p.headline(exitForVerdict(r.Verdict), string(r.Verdict), failuresSummary(r))
	if r.Sampled {
		p.field("sampled", "from %s cases, with seed %d; that proves nothing of the others", r.Possible, r.Seed)
	}
	if r.Missing() {
		for _, s := range first(r.Shards, shown) {
			p.field("only a part", "shard %d/%d has done %d of its %s", s.Shard, s.Of, s.Done, words.Count(s.Cases, "case"))
		}
	}
	p.field("routes", "%s in each case; with nothing failed the verdict is %s", r.Routes, r.Intact.Verdict)
	p.field("covers", "%s", r.Covers)
	p.assumptions(r.Assumptions, r.PassedOver...)

	p.smallestSets(r, verify.Deadlock, "deadlock")
	p.smallestSets(r, verify.Broken, "cut traffic off")
	p.smallestSets(r, verify.Undecided, "are undecided")
	p.busiestCase(r)
}

func failuresSummary(r *failures.Results) string {
	var dead []string
	if r.DeadCables > 0 {
		dead = append(dead, words.Count(r.DeadCables, "cable"))
	}
	if r.DeadRouters > 0 {
		dead = append(dead, words.Count(r.DeadRouters, "router"))
	}

	var counts []string
	for _, verdict := range []verify.Verdict{verify.DeadlockFree, verify.Deadlock, verify.Broken, verify.Undecided} {
		if r.Counts[verdict] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", r.Counts[verdict], verdict))
		}
	}

	summary := fmt.Sprintf("%s with %s failed: %s",
		words.Count(r.Cases, "case"), strings.Join(dead, " and "), cmp.Or(strings.Join(counts, ", "), "none"))
	if r.Intact.Verdict != verify.DeadlockFree {
		summary += "; with nothing failed, " + r.Intact.Reason
	}
	return summary
}

func (p *printer) smallestSets(r *failures.Results, verdict verify.Verdict, does string) {
	sets := slices.DeleteFunc(slices.Clone(r.Smallest), func(c failures.Case) bool { return c.Verdict != verdict })
	if len(sets) == 0 {
		return
	}
	p.heading("The smallest sets that %s:", does)
	for _, c := range first(sets, shown) {
		p.failureCase(c, c.Reason)
	}
	p.more(len(sets), shown)
}

func (p *printer) busiestCase(r *failures.Results) {
	if r.Busiest == nil {
		return
	}
	text := fmt.Sprintf("%g paths on a channel", r.Busiest.Load)
	if r.Intact.Load > 0 {
		text += fmt.Sprintf(", against %g with nothing failed", r.Intact.Load)
	}
	p.heading("The worst load, of the cases that deliver everything:")
	p.failureCase(*r.Busiest, text)
}

func (p *printer) failureCase(c failures.Case, text string) {
	p.line("  %s: %s", cmp.Or(strings.Join(c.Failed, " and "), "nothing failed"), text)
	if c.UpDown != "" {
		p.line("      with routes that go only up and then down: %s", c.UpDown)
	}
	p.line("      %s", c.Command)
}
