package main

import (
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/cmd/boomgate/internal/study"
	"github.com/boomgate/boomgate/internal/words"
)

// byChance is the lead in throughput that another seed could give.
const byChance = 0.01

func (p *printer) study(r *study.Report, folder string) {
	p.headline(exitDone, "done", claimsSummary(r))
	if r.Quick {
		p.line("  The runs of --quick are too short to trust.")
	}

	for _, n := range r.Networks {
		p.heading("%d×%d. Saturation point, and in brackets the worst source's throughput at load 1:", n.Routers, n.Routers)
		p.standings(n.Standings)
		p.line("")
		p.claims(n.Claims)
		p.completions(n.Applications)
	}
	for _, c := range r.Contests {
		p.contest(c)
	}
	p.unsafeRuns(r)

	p.line("")
	p.wrote("the results and "+words.Count(len(r.Plots), "plot"), folder)
}

func claimsSummary(r *study.Report) string {
	var seen, tests int
	for _, n := range r.Networks {
		for _, claim := range n.Claims {
			tests++
			if claim.Seen {
				seen++
			}
		}
	}
	return fmt.Sprintf("the paper's claims are seen in %d of %d tests", seen, tests)
}

func (p *printer) claims(claims []study.Claim) {
	var rows []string
	for _, claim := range claims {
		verdict := "not seen"
		if claim.Seen {
			verdict = "seen"
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", verdict, claim.Traffic, claim.Claim, claim.Evidence))
	}
	p.columns(rows)
}

func (p *printer) standings(standings []study.Standing) {
	rows := []string{"scheme\tbuffer\tuniform\tnext-router\tworst"}
	for _, s := range standings {
		row := fmt.Sprintf("%s\t%d", s.Scheme, s.Buffer)
		for _, limit := range []study.Limit{s.Uniform, s.NextRouter, s.Worst} {
			row += fmt.Sprintf("\t%.2f (%.3f)", limit.Saturation, limit.AcceptedMin)
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}

func (p *printer) completions(all []study.Completion) {
	p.heading("Cycles to complete, against UGAL's. The schemes of one lane have half its memory:")
	schemes := study.ComparedInApplications
	rows := []string{"application\t" + strings.Join(schemes, "\t")}
	for _, c := range all {
		baseline := c.Cycles[schemes[0]]
		row := fmt.Sprintf("%s\t%.0f", c.Application, baseline)
		for _, scheme := range schemes[1:] {
			row += fmt.Sprintf("\t%+.1f%%", 100*(c.Cycles[scheme]/baseline-1))
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}

// contest marks a rival whose mean passes that of leases, on their memory, by more than chance.
func (p *printer) contest(c study.Contest) {
	p.heading("%s under %s traffic at load 1. The worst source, and in brackets the mean; "+
		"* is ahead of leases on %d flits:", c.Network, c.Traffic, c.Memory)

	rows := []string{fmt.Sprintf("scheme\tlanes\t%d flits\t%d flits", c.Memory, 2*c.Memory)}
	leases := c.Entries[0].At(c.Memory)
	for i, e := range c.Entries {
		isRival := i > 0
		row := fmt.Sprintf("%s\t%d", e.Scheme, e.Lanes)
		for _, at := range []study.Throughput{e.At(c.Memory), e.At(2 * c.Memory)} {
			row += fmt.Sprintf("\t%.3f (%.3f)", at.AcceptedMin, at.Accepted)
			if at.Deadlocked {
				row += " deadlock"
			} else if isRival && at.Accepted > leases.Accepted+byChance {
				row += " *"
			}
		}
		rows = append(rows, row)
	}
	p.columns(rows)
}

func (p *printer) unsafeRuns(r *study.Report) {
	p.heading("With every detour allowed on one lane, at load 1:")
	for _, d := range r.Deadlock {
		times := ""
		if d.Deadlocked > 0 {
			times = fmt.Sprintf(", on average after %.0f to %.0f", d.Soonest, d.Latest)
		}
		p.line("  --detour %s: %d of %d runs deadlocked within %d cycles%s", d.Detour, d.Deadlocked, d.Runs, d.Cycles, times)
	}
}
