// Package failures verifies a design under every set of so many failed cables and routers.
package failures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Limits on a study.
const (
	DefaultMaxCases = 100_000
	MostCases       = 10_000_000
	MostFailed      = 64
)

// Options says what fails, and which share of the cases to run.
type Options struct {
	// Cables and Routers fail at a time. If both are 0, one cable does.
	Cables, Routers int
	// Repair mends fixed tables in each case.
	Repair      bool
	FlowControl route.FlowControl
	// MaxCases is the most to try. Of more, so many are drawn with the Seed.
	MaxCases int
	Seed     uint64
	// Shard, from 1, is the share to run of so many Shards. 0 runs all.
	Shard, Shards int
	Workers       int
	// Command gives the command line that repeats the case in which these have failed.
	Command func(failed []string) string
}

// Study is a design and its cases.
type Study struct {
	design *assemble.Design
	opt    Options
	parts  []fabric.Damage // the cables, and then the routers
	cases  *cases
	empty  Results
	// known holds the verdicts of sets that are smaller than the cases.
	known sync.Map
}

// New lists the cases, and verifies the design as it is.
func New(ctx context.Context, design *assemble.Design, opt Options) (*Study, error) {
	if opt.Cables == 0 && opt.Routers == 0 {
		opt.Cables = 1
	}
	opt.MaxCases = cmp.Or(opt.MaxCases, DefaultMaxCases)
	opt.Shard = max(opt.Shard, 1)
	opt.Shards = max(opt.Shards, 1)
	s := &Study{design: design, opt: opt}
	if design.Routes == nil {
		return nil, fmt.Errorf("a topology without routes; add its tables, or give %s", option.Routing)
	}
	f := design.Routes.Fabric()
	for id := range fabric.ChannelID(len(f.Channels())) {
		if back := f.Reverse(id); (back == fabric.NoChannel || back > id) && f.IsCable(f.Channels()[id]) {
			s.parts = append(s.parts, f.Cable(id))
		}
	}
	cables := len(s.parts)
	for r := range fabric.RouterID(f.Switches()) {
		if !f.IsDead(r) {
			s.parts = append(s.parts, fabric.Damage{Routers: []fabric.RouterID{r}})
		}
	}
	switch isTables := route.ForwardingOf(design.Routes) != nil; {
	case min(opt.Cables, opt.Routers) < 0 || opt.Cables > cables || opt.Routers > len(s.parts)-cables || opt.Cables+opt.Routers > MostFailed:
		return nil, fmt.Errorf("the network has %d cables and %d routers, and up to %d can fail at a time", cables, len(s.parts)-cables, MostFailed)
	case opt.MaxCases < 1 || opt.MaxCases > MostCases || opt.Shard > opt.Shards || opt.Workers < 0:
		return nil, fmt.Errorf("a study has 1 to %d cases, in shards that are numbered from 1, and no fewer than 0 jobs", MostCases)
	case opt.Repair && (!isTables || design.Algorithm != ""):
		return nil, errors.New("a repair is for tables from files, with one port for each destination; a routing by name is computed anew")
	}
	s.cases = newCases([2]int{cables, len(s.parts) - cables}, [2]int{opt.Cables, opt.Routers}, opt.MaxCases, opt.Seed)
	return s, s.describe(ctx)
}

// repaired is the scope of mended tables. The switches are as they were, so a gap in the proof stays one.
func repaired(s route.Scope) route.Scope {
	return s.OfNetwork().With(route.Scope{Caveats: slices.DeleteFunc(slices.Clone(s.Caveats), func(c route.Caveat) bool { return !c.Proof })})
}

// Cases counts those of the shard.
func (s *Study) Cases() int { return s.empty.Shards[0].Cases }

// Files lists what the design was read from.
func (s *Study) Files() []files.File { return s.design.Files }

// outcome is that of one set of failures.
type outcome struct {
	verdict verify.Verdict
	reason  string
	load    float64
	upDown  string // for a deadlock of shortest paths in Ethernet: what the other model gives
}

func (s *Study) judge(ctx context.Context, set []int) (outcome, error) {
	var damage fabric.Damage
	for _, part := range set {
		damage = damage.With(s.parts[part])
	}
	r, err := s.verify(ctx, damage)
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	if err != nil {
		// An algorithm may not apply to what is left.
		return s.withoutRoutes(ctx, damage, err)
	}
	o := outcomeOf(r)
	if o.verdict == verify.Deadlock && s.design.Settles == "shortest" {
		o.upDown, err = s.underUpDown(ctx, damage)
	}
	return o, err
}

// underUpDown says what it would cost to forbid the paths that go down and up again.
func (s *Study) underUpDown(ctx context.Context, damage fabric.Damage) (string, error) {
	const shown = 4
	left, err := s.design.UpDown().Under(ctx, damage)
	if err != nil {
		return "", err
	}
	r, err := s.verdictOn(ctx, left.Routes, left.Scope())
	if err != nil {
		return "", err
	}
	if r.Verdict != verify.Broken {
		return string(r.Verdict) + ", and nothing is lost", nil
	}
	var lost []string
	for _, f := range r.Faults[:min(len(r.Faults), shown)] {
		lost = append(lost, f.Router+" to "+f.Destination)
	}
	if r.FaultCount > shown {
		lost = append(lost, fmt.Sprint(r.FaultCount-shown, " more"))
	}
	return fmt.Sprintf("no deadlock, but %d of %d paths are lost: from %s", r.Undelivered, r.Paths, strings.Join(lost, ", ")), nil
}

func outcomeOf(r *verify.Result) outcome {
	if r.LinkLoads != nil {
		return outcome{verdict: r.Verdict, reason: r.Reason, load: float64(r.MaxLinkLoad)}
	}
	return outcome{verdict: r.Verdict, reason: r.Reason, load: r.MaxExpectedLoad}
}

func (s *Study) verdictOn(ctx context.Context, routing *route.Design, scope route.Scope) (*verify.Result, error) {
	return verify.Routing(ctx, routing.WithScope(scope.With(routing.Scope)), verify.Options{
		FlowControl: s.opt.FlowControl,
		VerdictOnly: true,
	})
}

func (s *Study) verify(ctx context.Context, damage fabric.Damage) (*verify.Result, error) {
	left, err := s.design.Under(ctx, damage)
	if err != nil {
		return nil, err
	}
	r, err := s.verdictOn(ctx, left.Routes, left.Scope())
	if err != nil || !s.opt.Repair || r.Verdict == verify.DeadlockFree {
		return r, err
	}
	old := route.ForwardingOf(left.Routes)
	tables, changes, err := balance.Repair(ctx, old, left.Network())
	if err != nil || len(changes) == 0 {
		return r, err
	}
	return s.verdictOn(ctx, route.DesignOf(tables.WithGroupsOf(old)), repaired(left.Scope()))
}

func (s *Study) withoutRoutes(ctx context.Context, damage fabric.Damage, cause error) (outcome, error) {
	left, err := s.design.Routes.Fabric().Damaged(damage)
	if err != nil {
		return outcome{}, err
	}
	parts, err := balance.Parts(ctx, left)
	parts = slices.DeleteFunc(parts, func(part []fabric.RouterID) bool {
		return !slices.ContainsFunc(left.Hosts(), func(t fabric.Terminal) bool { return slices.Contains(part, t.Router) })
	})
	if len(parts) > 1 && s.design.Scope().Only == "" {
		return outcome{verdict: verify.Broken, reason: "the network is disconnected"}, err
	}
	return outcome{verdict: verify.Undecided, reason: "no routes were found: " + cause.Error()}, err
}

// mostSubsets bounds the search for a smaller set, in each case.
const mostSubsets = 64

// smallest finds a part of set that has the same verdict.
func (s *Study) smallest(ctx context.Context, set []int, whole outcome) ([]int, outcome, error) {
	tried := 0
	for size := range len(set) {
		for picks := first(size); picks != nil && tried < mostSubsets; picks, tried = next(picks, len(set)), tried+1 {
			subset := make([]int, size)
			for i, pick := range picks {
				subset[i] = set[pick]
			}
			o, known := s.known.Load(fmt.Sprint(subset))
			if !known {
				judged, err := s.judge(ctx, subset)
				if err != nil {
					return nil, whole, err
				}
				o, _ = s.known.LoadOrStore(fmt.Sprint(subset), judged)
			}
			if o := o.(outcome); o.verdict == whole.verdict {
				return subset, o, nil
			}
		}
	}
	return set, whole, nil
}

// Run goes on from earlier results, unless those are nil, and shows progress the results so far. If ctx
// ends it returns those with the error. They do not depend on the number of workers or shards.
func (s *Study) Run(ctx context.Context, earlier *Results, progress func(*Results) error) (*Results, error) {
	r := s.empty.clone()
	if earlier != nil {
		if earlier.Study != r.Study || len(earlier.Shards) != 1 || earlier.Shards[0].Shard != s.opt.Shard || earlier.Shards[0].Of != s.opt.Shards {
			return nil, ErrOtherStudy
		}
		r = earlier.clone()
	}
	workers := cmp.Or(s.opt.Workers, runtime.GOMAXPROCS(0))
	for shard := &r.Shards[0]; shard.Done < shard.Cases; {
		type finished struct {
			set, least []int
			own, of    outcome
		}
		batch := make([]finished, min(16*workers, shard.Cases-shard.Done))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(workers)
		for i := range batch {
			c := &batch[i]
			c.set = s.cases.at((shard.Done+i)*shard.Of + shard.Shard - 1)
			group.Go(func() (err error) {
				c.own, err = s.judge(ctx, c.set)
				if err == nil && c.own.verdict != verify.DeadlockFree {
					c.least, c.of, err = s.smallest(ctx, c.set, c.own)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			r.conclude()
			return r, err
		}
		for _, c := range batch {
			s.add(r, c.set, c.own, c.least, c.of)
		}
		shard.Done += len(batch)
		if progress != nil {
			if err := progress(r); err != nil {
				return r, err
			}
		}
	}
	r.conclude()
	return r, nil
}
