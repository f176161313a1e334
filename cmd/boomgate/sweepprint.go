package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sim/sweep"
)

// mostRows is how many points a person is shown. With more, each curve shows its last.
const mostRows = 120

// sweepOutcome is the results of a sweep, and how they came about.
type sweepOutcome struct {
	*sweep.Results
	resumed       int
	interrupted   bool
	shard, shards int
	assumptions   []string
}

func (o sweepOutcome) code() exitCode {
	if o.interrupted {
		return exitUndecided
	}
	if deadlocked, lossy := o.Failures(); deadlocked+lossy > 0 {
		return exitRefuted
	}
	return exitDone
}

func (p *printer) sweep(o sweepOutcome, out *sweepOutputs) {
	var settings []sweep.Setting
	for _, c := range o.Curves {
		settings = append(settings, c.Setting)
	}
	shared, names := sweep.Names(settings)
	p.sweepHeadline(o)
	if len(o.Curves) == 0 {
		return
	}
	seeds := o.Curves[0].Points[0].Seeds
	p.field("settings", "%s", shared)
	p.assumptions(o.assumptions)
	if seeds > 1 {
		p.field("seeds", "%d; ± is the 95%% confidence interval of the mean", seeds)
	}
	if o.resumed > 0 {
		p.field("resumed", "%s from %s", words.Count(o.resumed, "task"), out.file.Path)
	}
	if !o.interrupted && o.shards <= 1 {
		p.saturationTable(o.Curves, names)
		p.pointTable(o.Curves, names)
	}
	p.line("")
	if !o.interrupted || out.file.Resumable() {
		p.wrote("the results", out.file.Path)
	}
	p.wrote("the plot", out.plot)
	p.sweepAdvice(o, out, seeds)
}

func (p *printer) sweepHeadline(o sweepOutcome) {
	share := fmt.Sprintf("%d of the sweep's %d tasks are done", o.Done(), o.Tasks)
	switch deadlocked, lossy := o.Failures(); {
	case o.interrupted:
		p.headline(o.code(), "interrupted", share)
	case deadlocked > 0:
		p.headline(o.code(), "deadlock", "in "+words.Count(deadlocked, "run"))
	case lossy > 0:
		p.headline(o.code(), "broken", "the routing lost packets in "+words.Count(lossy, "run"))
	case o.shards > 1:
		p.headline(o.code(), fmt.Sprintf("shard %d/%d done", o.shard, o.shards), share)
	case o.Done() < o.Tasks:
		p.headline(o.code(), "partial", share)
	default:
		p.headline(o.code(), "done", words.Count(len(o.Curves), "curve")+", and no run deadlocked")
	}
}

func (p *printer) saturationTable(curves []sweep.Curve, names []string) {
	var rows []string
	for i, c := range curves {
		switch s := c.Saturation; {
		case s == nil:
		case s.Above == 0:
			rows = append(rows, names[i]+"\tnone: stable at load 1")
		default:
			rows = append(rows, fmt.Sprintf("%s\tbetween %g and %g", names[i], s.Load, s.Above))
		}
	}
	if len(rows) > 0 {
		p.heading("Saturation, where the network or one source router starts to fall behind:")
		p.columns(rows[:min(len(rows), mostRows)])
		p.more(len(rows), mostRows)
	}
}

func (p *printer) pointTable(curves []sweep.Curve, names []string) {
	closedLoop := curves[0].Cycles == 0
	var all, last []string
	for i, c := range curves {
		name, row := names[i], ""
		for _, point := range slices.DeleteFunc(slices.Clone(c.Points), func(p sweep.Point) bool { return p.Probe }) {
			row = pointRow(point, closedLoop)
			all, name = append(all, name+"\t"+row), ""
		}
		last = append(last, names[i]+"\t"+row)
	}
	header := "curve\tload\taccepted\tworst source\tlatency\t99%\t"
	if closedLoop {
		header = "curve\tcompletion (cycles)\tlatency\thops\t"
	}
	if len(all) > mostRows && !closedLoop {
		p.heading("The highest load of each curve; -o saves them all:")
		all = last
	} else {
		p.line("")
	}
	p.columns(append([]string{header}, all[:min(len(all), mostRows)]...))
	p.more(len(all), mostRows)
}

func pointRow(point sweep.Point, closedLoop bool) string {
	cell := func(name string, decimals int) string {
		mean, ci, ok := point.Figure(name)
		switch {
		case !ok || strings.HasPrefix(name, "latency") && !point.Stable():
			return "-"
		case point.CI == nil:
			return fmt.Sprintf("%.*f", decimals, mean)
		}
		return fmt.Sprintf("%.*f ±%.*f", decimals, mean, decimals, ci)
	}
	var remark string
	switch {
	case point.Deadlocked > 0:
		remark = fmt.Sprintf("deadlock in %d of %s, at cycle %s", point.Deadlocked, words.Count(point.Seeds, "run"), cell("deadlock_cycle", 0))
	case point.Lossy > 0:
		remark = "packets lost"
	case point.Saturated == point.Seeds:
		remark = "saturated"
	case point.Saturated > 0:
		remark = fmt.Sprintf("saturated in %d of %d runs", point.Saturated, point.Seeds)
	}
	if closedLoop {
		return strings.Join([]string{cell("completion", 0), cell("latency", 1), cell("hops", 3), remark}, "\t")
	}
	return strings.Join([]string{fmt.Sprint(point.Load), cell("accepted", 3), cell("accepted_min", 3), cell("latency", 1), cell("latency_p99", 0), remark}, "\t")
}

func (p *printer) sweepAdvice(o sweepOutcome, out *sweepOutputs, seeds int) {
	var advice string
	switch {
	case o.interrupted && out.file.Resumable():
		advice = "Run the same command again to go on from there."
	case o.interrupted:
		advice = "Nothing was saved. With -o FILE a sweep goes on after an interrupt."
	case o.shards > 1 && out.file.Path == "":
		advice = "Nothing was saved. Give each shard a file of its own with -o."
	case o.shards > 1:
		advice = "Once all shards are done, join their files with `boomgate sweep merge`."
	case o.code() == exitRefuted:
		advice = "`boomgate sim` with the same settings shows the packets at fault."
	case out.plot == "" && out.file.Path == "":
		advice = "Save the results with -o results.csv, or draw them with --plot curves.svg."
	case seeds == 1:
		advice = "A sweep with --seeds 5 gives confidence intervals."
	default:
		return
	}
	p.next(advice)
}
