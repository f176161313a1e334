package main

import (
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/cmd/boomgate/internal/sweepfile"
	"github.com/boomgate/boomgate/internal/report"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sim/sweep"
)

// mostRows is how many points a person is shown. With more, each curve shows its last.
const mostRows = 120

// sweepOutcome is the results of a sweep, and how they came about.
type sweepOutcome struct {
	*sweep.Results
	resumed       int // tasks that an earlier run had done
	interrupted   bool
	shard, shards int
	assumptions   []string
	plotted       string // the file of the plot, if one was drawn
}

func (o sweepOutcome) code() exitCode {
	deadlocked, lossy := o.Failures()
	switch {
	case o.interrupted:
		return exitUndecided
	case deadlocked+lossy > 0:
		return exitRefuted
	}
	return exitDone
}

func (p *printer) sweep(o sweepOutcome, file *sweepfile.File) {
	p.sweepHeadline(o)
	if len(o.Curves) == 0 {
		return
	}

	var settings []sweep.Setting
	for _, c := range o.Curves {
		settings = append(settings, c.Setting)
	}
	shared, names := report.NameSettings(settings)
	seeds := o.Curves[0].Points[0].Seeds
	p.field("settings", "%s", shared)
	p.assumptions(o.assumptions)
	if seeds > 1 {
		p.field("seeds", "%d; ± is the 95%% confidence interval of the mean", seeds)
	}
	if o.resumed > 0 {
		p.field("resumed", "%s from %s", words.Count(o.resumed, "task"), file.Path)
	}

	if !o.interrupted && o.shards <= 1 {
		p.saturationPoints(o.Curves, names)
		p.curvePoints(o.Curves, names)
	}

	p.line("")
	if !o.interrupted || file.Resumable() {
		p.wrote("the results", file.Path)
	}
	p.wrote("the plot", o.plotted)
	p.sweepAdvice(o, file, seeds)
}

func (p *printer) sweepHeadline(o sweepOutcome) {
	share := fmt.Sprintf("%d of the sweep's %d tasks are done", o.Done(), o.Tasks)
	deadlocked, lossy := o.Failures()
	switch {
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

func (p *printer) saturationPoints(curves []sweep.Curve, names []string) {
	var rows []string
	for i, c := range curves {
		s := c.Saturation
		if s == nil {
			continue
		}
		if s.Above == 0 {
			rows = append(rows, names[i]+"\tnone: stable at load 1")
		} else {
			rows = append(rows, fmt.Sprintf("%s\tbetween %g and %g", names[i], s.Load, s.Above))
		}
	}
	if len(rows) == 0 {
		return
	}

	p.heading("Saturation, where the network or one source router starts to fall behind:")
	p.columns(first(rows, mostRows))
	p.more(len(rows), mostRows)
}

func (p *printer) curvePoints(curves []sweep.Curve, names []string) {
	closedLoop := curves[0].Cycles == 0
	header := "curve\tload\taccepted\tworst source\tlatency\t99%\t"
	if closedLoop {
		header = "curve\tcompletion (cycles)\tlatency\thops\t"
	}

	var rows, lastRows []string
	for i, c := range curves {
		label := names[i] // on the curve's first row only
		cells := ""
		for _, point := range c.Points {
			if point.Probe {
				continue
			}
			cells = pointCells(point, closedLoop)
			rows = append(rows, label+"\t"+cells)
			label = ""
		}
		lastRows = append(lastRows, names[i]+"\t"+cells)
	}

	if len(rows) > mostRows && !closedLoop {
		p.heading("The highest load of each curve; -o saves them all:")
		rows = lastRows
	} else {
		p.line("")
	}
	p.columns(append([]string{header}, first(rows, mostRows)...))
	p.more(len(rows), mostRows)
}

func pointCells(point sweep.Point, closedLoop bool) string {
	if closedLoop {
		return strings.Join([]string{
			figureText(point, "completion", 0),
			figureText(point, "latency", 1),
			figureText(point, "hops", 3),
			pointRemark(point),
		}, "\t")
	}
	return strings.Join([]string{
		fmt.Sprint(point.Load),
		figureText(point, "accepted", 3),
		figureText(point, "accepted_min", 3),
		figureText(point, "latency", 1),
		figureText(point, "latency_p99", 0),
		pointRemark(point),
	}, "\t")
}

func figureText(point sweep.Point, name string, decimals int) string {
	mean, ci, isMeasured := point.Figure(name)
	// Past saturation a latency tells only how long the run was.
	isMeaningless := strings.HasPrefix(name, "latency") && !point.Stable()
	switch {
	case !isMeasured || isMeaningless:
		return "-"
	case point.CI == nil:
		return fmt.Sprintf("%.*f", decimals, mean)
	}
	return fmt.Sprintf("%.*f ±%.*f", decimals, mean, decimals, ci)
}

func pointRemark(point sweep.Point) string {
	switch {
	case point.Deadlocked > 0:
		return fmt.Sprintf("deadlock in %d of %s, at cycle %s",
			point.Deadlocked, words.Count(point.Seeds, "run"), figureText(point, "deadlock_cycle", 0))
	case point.Lossy > 0:
		return "packets lost"
	case point.Saturated == point.Seeds:
		return "saturated"
	case point.Saturated > 0:
		return fmt.Sprintf("saturated in %d of %d runs", point.Saturated, point.Seeds)
	}
	return ""
}

func (p *printer) sweepAdvice(o sweepOutcome, file *sweepfile.File, seeds int) {
	switch {
	case o.interrupted && file.Resumable():
		p.next("Run the same command again to go on from there.")
	case o.interrupted:
		p.next("Nothing was saved. With -o FILE a sweep goes on after an interrupt.")
	case o.shards > 1 && file.Path == "":
		p.next("Nothing was saved. Give each shard a file of its own with -o.")
	case o.shards > 1:
		p.next("Once all shards are done, join their files with `boomgate sweep merge`.")
	case o.code() == exitRefuted:
		p.next("`boomgate sim` with the same settings shows the packets at fault.")
	case o.plotted == "" && file.Path == "":
		p.next("Save the results with -o results.csv, or draw them with --plot curves.svg.")
	case seeds == 1:
		p.next("A sweep with --seeds 5 gives confidence intervals.")
	}
}
