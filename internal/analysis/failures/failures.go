// Package failures verifies a design under every set of so many failed cables and routers. Each such set is a case.
//
// Start with [New] and [Analysis.Run]. cases.go numbers the cases, judge.go verifies one, and results.go counts them.
package failures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Limits on an analysis.
const (
	DefaultMaxCases = 100_000
	mostCases       = 10_000_000
	mostFailed      = 64
)

// Options says what fails, and which share of the cases to run.
type Options struct {
	// Cables and Routers fail at a time. If both are 0, one cable does.
	Cables, Routers int
	// Repair mends fixed tables in each case.
	Repair      bool
	FlowControl route.FlowControl
	// MaxCases is the most to try. If there are more, so many are drawn with the Seed.
	MaxCases int
	Seed     uint64
	// Shard, from 1, is the share to run of so many Shards. 0 runs all.
	Shard, Shards int
	// Workers is how many cases are verified at a time. 0 is one for each processor.
	Workers int
	// Command gives the command line that repeats the case in which these have failed.
	Command func(failed []string) string
}

func (opt Options) withDefaults() Options {
	if opt.Cables == 0 && opt.Routers == 0 {
		opt.Cables = 1
	}
	opt.MaxCases = cmp.Or(opt.MaxCases, DefaultMaxCases)
	opt.Shard = max(opt.Shard, 1)
	opt.Shards = max(opt.Shards, 1)
	opt.Workers = cmp.Or(opt.Workers, runtime.GOMAXPROCS(0))
	return opt
}

// check refuses options that do not suit a design with so many cables and routers.
func (opt Options) check(design *assemble.Design, cables, routers int) error {
	canFail := opt.Cables >= 0 && opt.Cables <= cables && opt.Routers >= 0 && opt.Routers <= routers
	if !canFail || opt.Cables+opt.Routers > mostFailed {
		return fmt.Errorf("the network has %d cables and %d routers, and up to %d can fail at a time",
			cables, routers, mostFailed)
	}
	if opt.MaxCases < 1 || opt.MaxCases > mostCases || opt.Shard > opt.Shards || opt.Workers < 0 {
		return fmt.Errorf("a study has 1 to %d cases, in shards that are numbered from 1, and no fewer than 0 jobs",
			mostCases)
	}

	hasFixedTables := route.ForwardingOf(design.Routes) != nil && design.Algorithm == ""
	if opt.Repair && !hasFixedTables {
		return errors.New("a repair is for tables from files, with one port for each destination; " +
			"a routing by name is computed anew")
	}
	return nil
}

// Analysis is a design and its cases.
type Analysis struct {
	design *assemble.Design
	opt    Options
	// parts can fail: the cables, and then the routers. A set of failures is a list of indexes into it.
	parts []fabric.Damage
	cases *cases
	// empty is the results before any case has run.
	empty *Results
	// known holds the outcomes of sets that are smaller than the cases, by their setKey.
	known sync.Map
}

// New lists the cases, and verifies the design as it is.
func New(ctx context.Context, design *assemble.Design, opt Options) (*Analysis, error) {
	if design.Routes == nil {
		return nil, fmt.Errorf("a topology without routes; add its tables, or give %s", option.Routing)
	}
	opt = opt.withDefaults()
	cables := cablesOf(design.Network())
	routers := routersOf(design.Network())
	if err := opt.check(design, len(cables), len(routers)); err != nil {
		return nil, err
	}

	kinds := []partKind{
		{count: len(cables), failed: opt.Cables},
		{count: len(routers), failed: opt.Routers},
	}
	a := &Analysis{
		design: design,
		opt:    opt,
		parts:  append(cables, routers...),
		cases:  newCases(kinds, opt.MaxCases, opt.Seed),
	}

	empty, err := a.emptyResults(ctx)
	if err != nil {
		return nil, err
	}
	a.empty = empty
	return a, nil
}

// cablesOf lists each cable once, though it may have a channel in each direction.
func cablesOf(f *fabric.Fabric) []fabric.Damage {
	var cables []fabric.Damage
	for id := range fabric.ChannelID(len(f.Channels())) {
		back := f.Reverse(id)
		isFirst := back == fabric.NoChannel || back > id
		if isFirst && f.IsCable(f.Channels()[id]) {
			cables = append(cables, f.Cable(id))
		}
	}
	return cables
}

func routersOf(f *fabric.Fabric) []fabric.Damage {
	var routers []fabric.Damage
	for r := range fabric.RouterID(f.Switches()) {
		if !f.IsDead(r) {
			routers = append(routers, fabric.Damage{Routers: []fabric.RouterID{r}})
		}
	}
	return routers
}

// Cases counts those of the shard.
func (a *Analysis) Cases() int { return a.empty.Shards[0].Cases }

// Files lists what the design was read from.
func (a *Analysis) Files() []files.File { return a.design.Files }

// casesPerWorker sizes a batch: large enough to keep the workers busy, and small enough that an interrupt loses little.
const casesPerWorker = 16

// Run goes on from earlier results, unless those are nil, and shows progress the results so far. If ctx
// ends it returns those with the error. They do not depend on the number of workers or shards.
func (a *Analysis) Run(ctx context.Context, earlier *Results, progress func(*Results) error) (*Results, error) {
	r := a.empty.clone()
	if earlier != nil {
		if !a.canResume(earlier) {
			return nil, ErrOtherAnalysis
		}
		r = earlier.clone()
	}

	shard := &r.Shards[0]
	for shard.Done < shard.Cases {
		batch, err := a.runBatch(ctx, *shard)
		if err != nil {
			r.conclude()
			return r, err
		}
		for _, c := range batch {
			a.count(r, c)
		}
		shard.Done += len(batch)

		if progress == nil {
			continue
		}
		if err := progress(r); err != nil {
			return r, err
		}
	}
	r.conclude()
	return r, nil
}

func (a *Analysis) canResume(earlier *Results) bool {
	if earlier.Digest != a.empty.Digest || len(earlier.Shards) != 1 {
		return false
	}
	shard := earlier.Shards[0]
	return shard.Shard == a.opt.Shard && shard.Of == a.opt.Shards
}

// finishedCase is the outcome of a case. Unless that is a proof, it has the smallest part with the same verdict too.
type finishedCase struct{ whole, smallest outcome }

// runBatch verifies the next cases of a shard. The shards take the cases in turn.
func (a *Analysis) runBatch(ctx context.Context, shard Shard) ([]finishedCase, error) {
	batch := make([]finishedCase, min(casesPerWorker*a.opt.Workers, shard.Cases-shard.Done))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(a.opt.Workers)
	for i := range batch {
		set := a.cases.at((shard.Done+i)*shard.Of + shard.Shard - 1)
		group.Go(func() error {
			var err error
			batch[i], err = a.runCase(ctx, set)
			return err
		})
	}
	return batch, group.Wait()
}

func (a *Analysis) runCase(ctx context.Context, set []int) (finishedCase, error) {
	whole, err := a.judge(ctx, set)
	if err != nil || whole.verdict == verify.DeadlockFree {
		return finishedCase{whole: whole}, err
	}
	smallest, err := a.smallestPart(ctx, whole)
	return finishedCase{whole: whole, smallest: smallest}, err
}

// count adds a case to the results. Names are slow to find, so they are made only for what is kept.
func (a *Analysis) count(r *Results, c finishedCase) {
	verdict := c.whole.verdict
	r.Cases++
	r.Counts[verdict]++

	if verdict != verify.Broken && r.isBusiest(Case{Load: c.whole.load, Parts: c.whole.set}) {
		r.Busiest = new(a.caseOf(c.whole))
	}
	if verdict != verify.DeadlockFree && r.wouldList(Case{Verdict: verdict, Parts: c.smallest.set}) {
		r.list(a.caseOf(c.smallest))
	}
}
