package boomgate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"weak"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/internal/routing/ruled"
	"github.com/boomgate/boomgate/internal/routing/valiant"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
	"github.com/boomgate/boomgate/sim/trace"
	"github.com/boomgate/boomgate/verify/check"
)

// SweepOptions lists values for the settings of a run. A sweep has a curve for
// each combination. An empty list leaves the value of Base.
type SweepOptions struct {
	Base sim.Config

	Routings []string // from RoutingNames, each on meshes of all the sizes in Routers
	Routers  []int
	Designs  []NamedDesign

	// A routing that cannot take one of these runs with the default, as UGAL
	// does without OFC. It is an error if no routing can.
	OFC     []sim.OFC
	Detours []sim.Detour

	FlowControls                               []route.FlowControl
	Terminals, Packets, Buffers, LinkLatencies []int
	GlobalLatencies, Warmups, Cycles           []int

	Traffic      []sim.Pattern
	Applications []Application // take the place of Traffic and Loads

	Loads     []float64
	Seeds     []uint64
	Precision float64 // of the saturation point; 0 does not look for it

	// Fit, if set, fills in the settings that depend on a curve's network.
	Fit func(*sim.Config) error
}

// NamedDesign is a design, and what a sweep's results call it.
type NamedDesign struct {
	Name string
	*Design
}

// PlanSweep builds the tables and the traces of a sweep, and lists its cases.
// Under OFC, a table without a plan gets the default one, as in Simulate.
func PlanSweep(ctx context.Context, opt SweepOptions) (*sweep.Plan, error) {
	if err := opt.checkSize(); err != nil {
		return nil, err
	}
	cases, err := opt.networks(ctx)
	if err != nil {
		return nil, err
	}
	cases = vary(cases, opt.FlowControls, func(c *sim.Config, v route.FlowControl) { c.FlowControl = v })
	cases, err = varyWherePossible(cases, opt.OFC, sim.Off, func(c *sim.Config, v sim.OFC) { c.OFC = v })
	if err != nil {
		return nil, err
	}
	cases, err = varyWherePossible(cases, opt.Detours, enum.Adaptive, func(c *sim.Config, v sim.Detour) { c.Detour = v })
	if err != nil {
		return nil, err
	}
	cases = opt.varySizes(cases)
	for i := 0; opt.Fit != nil && i < len(cases); i++ {
		if err := opt.Fit(&cases[i].Config); err != nil {
			return nil, err
		}
	}
	for i, c := range cases {
		// Tables for a mesh of -n routers are made once its terminals are known.
		if !c.Config.OnPlainMesh() && slices.Contains(opt.Routings, c.Routing) {
			if cases[i].Config, err = WithRouting(ctx, c.Config, c.Routing); err != nil {
				return nil, err
			}
		}
	}
	if err := addRules(ctx, cases); err != nil {
		return nil, err
	}
	if cases, err = opt.varyTraffic(cases); err != nil {
		return nil, err
	}
	return &sweep.Plan{
		Cases:     cases,
		Precision: opt.Precision,
		Simulate:  simulateForSweep,
		Loads:     slices.Sorted(slices.Values(orOnly(opt.Loads, opt.Base.Load))),
		Seeds:     slices.Sorted(slices.Values(orOnly(opt.Seeds, opt.Base.Seed))),
	}, nil
}

// addRules verifies each routing once, and not for every run.
func addRules(ctx context.Context, cases []sweep.Case) error {
	rules := map[string]bufferRules{}
	for i, c := range cases {
		key := fmt.Sprintln(c.Routing, c.Inputs, c.Config.Routers, c.Config.FlowControl, c.Config.OFC, c.Config.LongestPacket() == 1)
		if _, known := rules[key]; !known && c.Config.Check() == nil {
			needed, err := bufferRulesFor(ctx, c.Config)
			if err != nil {
				return err
			}
			rules[key] = needed
		}
		cases[i].Config = rules[key].addTo(c.Config)
	}
	return nil
}

func simulateForSweep(ctx context.Context, c sim.Config) (*sim.Result, error) {
	s, err := simulate(ctx, c)
	if err != nil {
		return nil, err
	}
	s.Notes = s.Assumptions
	if stated := []int{0, c.LinkLatency, c.GlobalLatency}; !slices.Contains(stated, s.LinkLatencyMin) || !slices.Contains(stated, s.LinkLatencyMax) || s.HostLatencyMax > 1 {
		s.Notes = append(s.Notes, fmt.Sprintf("links keep the latencies that the files state: %d to %d between routers, and up to %d to a host", s.LinkLatencyMin, s.LinkLatencyMax, s.HostLatencyMax))
	}
	return s.Result, nil
}

func orOnly[T any](values []T, only T) []T {
	if len(values) == 0 {
		return []T{only}
	}
	return values
}

func (o *SweepOptions) checkSize() error {
	points := 1
	for _, values := range []int{
		len(o.Routings)*max(len(o.Routers), 1) + len(o.Designs), len(o.OFC), len(o.Detours), len(o.FlowControls), len(o.Terminals), len(o.Packets),
		len(o.Buffers), len(o.LinkLatencies), len(o.GlobalLatencies), len(o.Warmups), len(o.Cycles), len(o.Traffic), len(o.Applications), len(o.Loads),
	} {
		points *= max(values, 1)
		if points > limits.SweepTasks {
			return fmt.Errorf("the lists combine to more than the limit of %d points", limits.SweepTasks)
		}
	}
	return nil
}

// networks makes a case of each routing on each mesh, and of each design.
func (o *SweepOptions) networks(ctx context.Context) (cases []sweep.Case, err error) {
	base := o.Base
	for _, base.Routers = range orOnly(o.Routers, o.Base.Routers) {
		for _, name := range o.Routings {
			c, err := WithRouting(ctx, base, name)
			if err != nil {
				return nil, err
			}
			cases = append(cases, sweep.Case{Routing: name, Config: c})
		}
	}
	for _, d := range o.Designs {
		c := base
		c.Scheme = ""
		c.Routing, err = d.routing()
		if err != nil {
			return nil, err
		}
		if table := c.PlainTable(); table != nil {
			c.Routers = table.Routers()
			if len(o.Routers) > 0 && !slices.Contains(o.Routers, c.Routers) {
				return nil, fmt.Errorf("%s is for %d routers, not %v", d.Name, c.Routers, o.Routers)
			}
		}
		cases = append(cases, sweep.Case{Routing: oneLine(d.Name), Config: c})
	}
	if len(cases) == 0 {
		return nil, errors.New("a sweep needs a routing, or the files of a table or a fabric")
	}
	for i := range cases {
		if cases[i].Inputs, err = digestInputs(ctx, cases[i].Config); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// oneLine makes a name fit for a row of a table.
func oneLine(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(name, "?"), func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " ")
}

// digestInputs covers what the files mean and not their bytes or their paths,
// so that shards may run from copies.
func digestInputs(ctx context.Context, c sim.Config) (string, error) {
	var subject check.Certificate
	hash := sha256.New()
	if table := c.PlainTable(); table != nil {
		subject.SealTable(table)
	} else if c.Routing != nil {
		routing := route.DesignOf(c.Routing)
		// Such a routing has a header for every router, and follows from its selection and its network.
		isTextbook := ruled.Of(routing) != nil || valiant.Of(routing) != nil
		if isTextbook && routing.Selection != route.LeastOccupied {
			fmt.Fprintln(hash, routing.Selection, routing.Lanes(), routing.Fabric().Channels(), routing.Fabric().Hosts())
		} else if err := subject.SealRouting(ctx, c.Routing); err != nil {
			return "", err
		}
		for _, channel := range c.Routing.Fabric().Channels() {
			fmt.Fprintln(hash, channel.Latency)
			if channel.Flits() > 1 {
				fmt.Fprintln(hash, "width", channel.Width)
			}
		}
		for _, host := range routing.Fabric().Hosts() {
			if host.Latency > 0 {
				fmt.Fprintln(hash, host.Name, host.Latency)
			}
		}
		if t := route.TableOf(c.Routing); t != nil {
			fmt.Fprintln(hash, t.Fabric().Hosts()) // the digest of a table has none
		}
	}
	for _, class := range append([]sim.Class{{Matrix: c.Matrix}}, c.Classes...) {
		fmt.Fprintln(hash, class.Traffic, class.Load, class.Packet)
		if class.Matrix != nil {
			fmt.Fprintln(hash, class.Matrix.Routers, class.Matrix.Flows)
			for _, name := range class.Matrix.Names {
				fmt.Fprintln(hash, name)
			}
		}
	}
	if plan := c.Plan(); plan.Leased() {
		fmt.Fprintln(hash, plan.Lease)
	}
	return fmt.Sprintf("%s %x", subject.Subject, hash.Sum(nil)), nil
}

// vary repeats each case for each value.
func vary[T any](cases []sweep.Case, values []T, set func(*sim.Config, T)) (varied []sweep.Case) {
	if len(values) == 0 {
		return cases
	}
	for _, c := range cases {
		for _, value := range values {
			set(&c.Config, value)
			varied = append(varied, c)
		}
	}
	return varied
}

// varyWherePossible is vary, but a case that cannot take a value takes the usual one.
func varyWherePossible[T comparable](cases []sweep.Case, values []T, usual T, set func(*sim.Config, T)) (varied []sweep.Case, err error) {
	taken := map[T]bool{}
	refused := map[T]error{}
	for _, c := range cases {
		var own []T
		for _, value := range values {
			// The trial has sizes that suit any routing, since the real ones come later.
			trial := c.Config
			trial.Terminals = 1
			trial.Packet = 1
			trial.Buffer = limits.Buffer
			set(&trial, value)
			if trial.Check() == nil {
				taken[value] = true
			} else {
				refused[value], value = trial.Check(), usual
			}
			if !slices.Contains(own, value) {
				own = append(own, value)
			}
		}
		varied = append(varied, vary([]sweep.Case{c}, own, set)...)
	}
	for _, value := range values {
		if !taken[value] {
			return nil, refused[value]
		}
	}
	return varied, nil
}

func (o *SweepOptions) varySizes(cases []sweep.Case) []sweep.Case {
	var sized []sweep.Case
	for _, c := range cases {
		terminals := o.Terminals
		if !c.Config.OnPlainMesh() && !slices.Contains(o.Routings, c.Routing) {
			terminals = nil // its fabric has its own
		}
		sized = append(sized, vary([]sweep.Case{c}, terminals, func(c *sim.Config, v int) { c.Terminals = v })...)
	}
	cases = sized
	cases = vary(cases, o.Packets, func(c *sim.Config, v int) { c.Packet = v })
	cases = vary(cases, o.Buffers, func(c *sim.Config, v int) { c.Buffer = v })
	cases = vary(cases, o.LinkLatencies, func(c *sim.Config, v int) { c.LinkLatency = v })
	cases = vary(cases, o.GlobalLatencies, func(c *sim.Config, v int) { c.GlobalLatency = v })
	cases = vary(cases, o.Warmups, func(c *sim.Config, v int) { c.Warmup = v })
	return vary(cases, o.Cycles, func(c *sim.Config, v int) { c.Cycles = v })
}

func (o *SweepOptions) varyTraffic(cases []sweep.Case) (varied []sweep.Case, err error) {
	if len(o.Applications) == 0 {
		cases = vary(cases, o.Traffic, func(c *sim.Config, v sim.Pattern) { c.Traffic = v })
		for i, c := range cases {
			cases[i].Traffic = string(c.Config.Traffic)
			if c.Config.Matrix != nil {
				cases[i].Traffic = "matrix"
			}
		}
		return cases, nil
	}
	// Networks with equally many terminals share a trace.
	type key struct{ application, terminals int }
	made := map[key]sweep.Case{}
	for _, c := range cases {
		for i, a := range o.Applications {
			k := key{application: i, terminals: workingTerminals(c.Config)}
			if _, ok := made[k]; !ok {
				if made[k], err = a.sweepTraffic(c.Config); err != nil {
					return nil, err
				}
			}
			with := made[k]
			with.Routing = c.Routing
			with.Config = c.Config
			with.Inputs = c.Inputs + " " + with.Inputs
			varied = append(varied, with)
		}
	}
	return varied, nil
}

// sweepTraffic is the part of a case that an application decides.
func (a Application) sweepTraffic(c sim.Config) (sweep.Case, error) {
	t, err := a.TraceFor(c)
	if err != nil {
		return sweep.Case{}, err
	}
	hash := sha256.New()
	name := "synthetic " + string(a.Synthetic.Pattern)
	fmt.Fprintln(hash, a.Machine)
	if a.Trace == nil {
		fmt.Fprintln(hash, t)
	} else {
		name, err = t.String(), mpi.Write(hash, (*mpi.Program)(t))
	}
	again := a.recall(c, t)
	return sweep.Case{
		Traffic:  oneLine(name),
		Inputs:   fmt.Sprintf("%x", hash.Sum(nil)),
		Memory:   t.Memory(),
		Workload: func(seed uint64) sim.Workload { return again().Replay(a.Machine, seed) },
	}, err
}

// recall gives t whenever it is asked. A synthetic trace that no run uses may be
// dropped and made again, so that a sweep does not hold those of all its cases.
func (a Application) recall(c sim.Config, t *trace.Trace) func() *trace.Trace {
	var mu sync.Mutex
	kept := weak.Make(t)
	return func() *trace.Trace {
		mu.Lock()
		defer mu.Unlock()
		t := kept.Value()
		if t == nil {
			t, _ = a.TraceFor(c) // it has succeeded before
			kept = weak.Make(t)
		}
		return t
	}
}
