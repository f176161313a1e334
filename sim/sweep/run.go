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

type runner struct {
	*Plan
	Options
	slots chan struct{} // one for each simulation under way
	// memory holds back runs that together would pass Go's memory limit.
	memory *semaphore.Weighted
	limit  int64

	mu          sync.Mutex
	results     *Results
	measuring   map[task]func() (Point, error)
	done, tasks int
}

// Run measures a plan. If it fails or is cancelled once it has begun, it also
// returns the results so far, from which a later Run can go on.
func Run(ctx context.Context, p *Plan, o Options) (*Results, error) {
	if err := cmp.Or(o.check(), p.check()); err != nil {
		return nil, err
	}
	all := p.tasks()
	r := &runner{
		Plan:      p,
		Options:   o,
		slots:     make(chan struct{}, cmp.Or(o.Workers, runtime.GOMAXPROCS(0))),
		results:   &Results{Sweep: p.id(), Tasks: len(all), Curves: []Curve{}},
		measuring: map[task]func() (Point, error){},
	}
	r.limit = debug.SetMemoryLimit(-1)
	r.memory = semaphore.NewWeighted(r.limit)
	if o.Earlier != nil {
		if err := r.results.Merge(o.Earlier); err != nil {
			return nil, err
		}
	}
	pending := r.share(all)
	if err := r.rehearse(ctx, pending); err != nil {
		return nil, err
	}
	if err := r.report(); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(r.slots))
	for _, t := range pending {
		group.Go(func() error { return r.perform(ctx, t) })
	}
	return r.results, group.Wait()
}

func (o Options) check() error {
	if o.Workers < 0 {
		return fmt.Errorf("a sweep cannot run %d simulations at a time", o.Workers)
	}
	if (o.Shard != 0 || o.Shards != 0) && (o.Shard < 1 || o.Shard > o.Shards) {
		return fmt.Errorf("there is no shard %d of %d: shards are numbered from 1", o.Shard, o.Shards)
	}
	return nil
}

// share counts this shard's tasks, and lists those still to do.
func (r *runner) share(all []task) (pending []task) {
	for i := max(r.Shard-1, 0); i < len(all); i += min(max(r.Shards, 1), len(all)) {
		t := all[i]
		c := r.curve(t.curve)
		_, measured := c.At(t.load)
		r.tasks++
		if t.search && c.Saturation != nil || !t.search && measured {
			r.done++
		} else {
			pending = append(pending, t)
		}
	}
	return pending
}

// curve is what is known of a curve so far.
func (r *runner) curve(index int) *Curve {
	if at, found := r.results.findCurve(index); found {
		return &r.results.Curves[at]
	}
	return new(Curve)
}

// rehearse runs each case for a cycle, so that one whose traffic or OFC plan
// does not fit its network is refused before hours are spent on the others.
func (r *runner) rehearse(ctx context.Context, pending []task) error {
	seen := map[int]bool{}
	for _, t := range pending {
		if seen[t.curve] {
			continue
		}
		seen[t.curve] = true
		c := r.Cases[t.curve]
		config := r.configure(t, r.Seeds[0])
		config.Warmup, config.Cycles = 0, 1
		if config.Workload != nil {
			config.Workload = onlyStart{config.Workload}
		}
		if _, err := r.simulate(ctx, config); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

// onlyStart is a Workload that learns of the network, and then sends nothing.
type onlyStart struct{ sim.Workload }

func (onlyStart) Step(int64, []int, func(sim.Message)) (int64, error) { return sim.Never, nil }

func (r *runner) configure(t task, seed uint64) sim.Config {
	c := &r.Cases[t.curve]
	config := c.Config
	config.Load = t.load
	config.Seed = seed
	config.Detail = false
	if c.Workload != nil {
		config.Workload = c.Workload(seed)
	}
	return config
}

func (r *runner) simulate(ctx context.Context, c sim.Config) (*sim.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.Simulate != nil {
		return r.Simulate(ctx, c)
	}
	return sim.Run(ctx, c)
}

func (r *runner) perform(ctx context.Context, t task) (err error) {
	var found *Saturation
	if t.search {
		found, err = findSaturation(r.Loads, r.Precision, func(load float64) (bool, error) {
			p, err := r.point(ctx, task{curve: t.curve, load: load})
			return p.Stable(), err
		})
	} else {
		_, err = r.point(ctx, t)
	}
	if err != nil {
		return err
	}
	return r.record(Curve{Index: t.curve, Saturation: found}, 1)
}

// point measures each point once, however many tasks ask for it.
func (r *runner) point(ctx context.Context, t task) (Point, error) {
	r.mu.Lock()
	p, known := r.curve(t.curve).At(t.load)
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

func (r *runner) measure(ctx context.Context, t task) (Point, error) {
	runs := make([]*sim.Result, len(r.Seeds))
	group, ctx := errgroup.WithContext(ctx)
	for i, seed := range r.Seeds {
		r.slots <- struct{}{}
		group.Go(func() (err error) {
			defer func() { <-r.slots }()
			need := min(r.Cases[t.curve].Memory, r.limit)
			if err := r.memory.Acquire(ctx, need); err != nil {
				return err
			}
			defer r.memory.Release(need)
			runs[i], err = r.simulate(ctx, r.configure(t, seed))
			return r.Cases[t.curve].blame(err)
		})
	}
	if err := group.Wait(); err != nil {
		return Point{}, err
	}
	p := summarise(runs)
	p.Load, p.Probe = t.load, !slices.Contains(r.loadsOf(t.curve), t.load)
	return p, r.record(Curve{Index: t.curve, Points: []Point{p}}, 0)
}

// record files a piece of a curve, and counts the tasks that it completes.
func (r *runner) record(piece Curve, tasks int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	piece.Setting = r.Cases[piece.Index].setting()
	r.done = r.done + tasks
	if err := r.results.add(piece); err != nil {
		return err
	}
	return r.report()
}

func (r *runner) report() error {
	if r.Progress == nil {
		return nil
	}
	return r.Progress(r.results, r.done, r.tasks)
}
