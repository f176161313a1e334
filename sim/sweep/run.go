package sweep

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/boomgate/boomgate/sim"
)

// Options say how a Plan is run, and never change what a run measures.
type Options struct {
	Workers int // simulations at a time; 0 is one for each core
	// Shard, from 1 to Shards, runs only that share of the tasks. 0 of 0 is all.
	Shard, Shards int
	// Earlier holds results that need not be measured again.
	Earlier *Results
	// Progress, if set, is called at the start and after each new result, one
	// call at a time. It is lent the results so far, and counts this shard's tasks.
	Progress func(soFar *Results, done, tasks int) error
}

func (o Options) check() error {
	if o.Workers < 0 {
		return fmt.Errorf("a sweep cannot run %d simulations at a time", o.Workers)
	}
	isSharded := o.Shard != 0 || o.Shards != 0
	if isSharded && (o.Shard < 1 || o.Shard > o.Shards) {
		return fmt.Errorf("there is no shard %d of %d: shards are numbered from 1", o.Shard, o.Shards)
	}
	return nil
}

// shardOf deals the tasks out in turn, and gives those of this shard.
func (o Options) shardOf(all []task) []task {
	if o.Shards == 0 {
		return all
	}
	var own []task
	for i, t := range all {
		if i%o.Shards == o.Shard-1 {
			own = append(own, t)
		}
	}
	return own
}

// Run measures a plan. If it fails or is cancelled once it has begun, it also
// returns the results so far, from which a later Run can go on.
func Run(ctx context.Context, p *Plan, o Options) (*Results, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return nil, err
	}

	all := p.tasks()
	results := &Results{Sweep: p.digest(), Tasks: len(all), Curves: []Curve{}}
	if o.Earlier != nil {
		if err := results.Merge(o.Earlier); err != nil {
			return nil, err
		}
	}
	own := o.shardOf(all)
	pending := slices.DeleteFunc(slices.Clone(own), results.has)

	r := newRunner(p, o, results)
	r.tasks = len(own)
	r.done = len(own) - len(pending)
	if err := r.tryCases(ctx, pending); err != nil {
		return nil, err
	}
	if err := r.reportProgress(); err != nil {
		return nil, err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(r.slots))
	for _, t := range pending {
		group.Go(func() error { return r.perform(ctx, t) })
	}
	return results, group.Wait()
}

// curve is what is known of a curve so far, which may be nothing.
func (r *Results) curve(index int) *Curve {
	if at, found := r.findCurve(index); found {
		return &r.Curves[at]
	}
	return new(Curve)
}

// has reports whether the result of a task is here.
func (r *Results) has(t task) bool {
	c := r.curve(t.curve)
	if t.search {
		return c.Saturation != nil
	}
	_, measured := c.At(t.load)
	return measured
}

// runner is the state of one Run.
type runner struct {
	plan     *Plan
	progress func(soFar *Results, done, tasks int) error
	slots    chan struct{} // one for each simulation under way
	// memory holds back simulations that together would pass Go's memory limit.
	memory      *semaphore.Weighted
	memoryLimit int64

	mu          sync.Mutex // guards the rest
	results     *Results
	measuring   map[task]func() (Point, error)
	done, tasks int // of this shard
}

func newRunner(p *Plan, o Options, results *Results) *runner {
	memoryLimit := debug.SetMemoryLimit(-1) // which only reads it
	return &runner{
		plan:        p,
		progress:    o.Progress,
		slots:       make(chan struct{}, cmp.Or(o.Workers, runtime.GOMAXPROCS(0))),
		memory:      semaphore.NewWeighted(memoryLimit),
		memoryLimit: memoryLimit,
		results:     results,
		measuring:   map[task]func() (Point, error){},
	}
}

// tryCases runs each case for a cycle, so that one whose traffic or OFC plan
// does not fit its network is refused before hours are spent on the others.
func (r *runner) tryCases(ctx context.Context, pending []task) error {
	tried := map[int]bool{}
	for _, t := range pending {
		if tried[t.curve] {
			continue
		}
		tried[t.curve] = true

		config := r.configure(t, r.plan.Seeds[0])
		config.Warmup = 0
		config.Cycles = 1
		if config.Workload != nil {
			config.Workload = silentWorkload{Workload: config.Workload}
		}
		if _, err := r.simulate(ctx, config); err != nil {
			return r.plan.Cases[t.curve].blame(err)
		}
	}
	return nil
}

// silentWorkload learns of the network, and then sends nothing.
type silentWorkload struct{ sim.Workload }

func (silentWorkload) Step(int64, []int, func(sim.Message)) (int64, error) { return sim.Never, nil }

func (r *runner) configure(t task, seed uint64) sim.Config {
	c := &r.plan.Cases[t.curve]
	config := c.Config
	config.Load = t.load
	config.Seed = seed
	config.Detail = false
	if c.Workload != nil {
		config.Workload = c.Workload(seed)
	}
	return config
}

func (r *runner) simulate(ctx context.Context, config sim.Config) (*sim.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.plan.Simulate != nil {
		return r.plan.Simulate(ctx, config)
	}
	return sim.Run(ctx, config)
}

// perform does a task, and counts it as done.
func (r *runner) perform(ctx context.Context, t task) error {
	var saturation *Saturation
	var err error
	if t.search {
		saturation, err = r.search(ctx, t.curve)
	} else {
		_, err = r.point(ctx, t)
	}
	if err != nil {
		return err
	}
	return r.record(Curve{Index: t.curve, Saturation: saturation}, 1)
}

func (r *runner) search(ctx context.Context, curve int) (*Saturation, error) {
	return findSaturation(r.plan.Loads, r.plan.Precision, func(load float64) (bool, error) {
		p, err := r.point(ctx, task{curve: curve, load: load})
		return p.Stable(), err
	})
}

// point measures each point once, however many tasks ask for it.
func (r *runner) point(ctx context.Context, t task) (Point, error) {
	r.mu.Lock()
	p, known := r.results.curve(t.curve).At(t.load)
	if !known && r.measuring[t] == nil {
		r.measuring[t] = sync.OnceValues(func() (Point, error) { return r.measure(ctx, t) })
	}
	measure := r.measuring[t]
	r.mu.Unlock()

	if known {
		return p, nil
	}
	return measure()
}

// measure runs a point under every seed, and records it.
func (r *runner) measure(ctx context.Context, t task) (Point, error) {
	runs := make([]*sim.Result, len(r.plan.Seeds))
	group, ctx := errgroup.WithContext(ctx)
	for i, seed := range r.plan.Seeds {
		r.slots <- struct{}{}
		group.Go(func() error {
			defer func() { <-r.slots }()
			var err error
			runs[i], err = r.runSeed(ctx, t, seed)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Point{}, err
	}

	p := summarise(runs)
	p.Load = t.load
	p.Probe = !slices.Contains(r.plan.loadsOf(t.curve), t.load)
	return p, r.record(Curve{Index: t.curve, Points: []Point{p}}, 0)
}

// runSeed runs one simulation, once there is memory for it. One that needs more than the limit runs alone.
func (r *runner) runSeed(ctx context.Context, t task, seed uint64) (*sim.Result, error) {
	c := &r.plan.Cases[t.curve]
	need := min(c.Memory, r.memoryLimit)
	if err := r.memory.Acquire(ctx, need); err != nil {
		return nil, err
	}
	defer r.memory.Release(need)

	result, err := r.simulate(ctx, r.configure(t, seed))
	return result, c.blame(err)
}

// record adds a piece of a curve to the results, and counts the tasks that it completes.
func (r *runner) record(piece Curve, completed int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	piece.Setting = r.plan.Cases[piece.Index].setting()
	r.done += completed
	if err := r.results.add(piece); err != nil {
		return err
	}
	return r.reportProgress()
}

func (r *runner) reportProgress() error {
	if r.progress == nil {
		return nil
	}
	return r.progress(r.results, r.done, r.tasks)
}
