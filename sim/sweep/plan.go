// Package sweep runs the simulator over many settings, loads and seeds.
//
// A Plan lists the cases, and Run measures a Curve for each on all cores, with
// confidence intervals over the seeds and the load at which it saturates.
// Results depend on the Plan alone: not on the number of cores, nor on how the
// work was cut into shards or interrupted. They are saved as JSON or CSV, and
// Read takes either back, to be merged or resumed.
package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

// Limits on a Plan.
const (
	MaxTasks = 100_000 // points and searches for saturation
	MaxSeeds = 10_000
)

// Plan is a whole sweep.
type Plan struct {
	Cases []Case
	Loads []float64 // rising; a Case with a Workload has one point, at load 0
	Seeds []uint64
	// Precision, unless 0, has each curve's saturation point found to within so much load.
	Precision float64
	// Simulate, if set, takes the place of sim.Run.
	Simulate func(context.Context, sim.Config) (*sim.Result, error)
}

// Case is one curve to measure.
type Case struct {
	Routing, Traffic string     // names, for people
	Config           sim.Config // all but the load, the seed and the Workload
	// Workload, if set, makes closed-loop traffic for one run.
	Workload func(seed uint64) sim.Workload
	// Memory is about the bytes that a run takes, or 0 if they are few.
	Memory int64
	// Inputs is a digest of what the Setting does not show, such as the table
	// and the traffic matrix. It tells this sweep's results from another's.
	Inputs string
}

// Setting is what all points of a curve have in common.
type Setting struct {
	Routing     string            `json:"routing"` // with the settings that have no field here, in words
	OFC         sim.OFC           `json:"ofc"`
	Detour      sim.Detour        `json:"detour"`
	FlowControl route.FlowControl `json:"flow_control"` // empty for the routing's default
	Traffic     string            `json:"traffic"`
	Routers     int               `json:"routers"`
	Terminals   int               `json:"terminals"` // on each router; 0 on a fabric that has its own
	Packet      int               `json:"packet"`
	Buffer      int               `json:"buffer"`
	LinkLatency int               `json:"link_latency"`
	Warmup      int               `json:"warmup"`
	Cycles      int               `json:"cycles"`
}

func (c *Case) setting() Setting {
	s := c.Config
	if m := route.MeshesOf(s.Routing); m != nil && m.Shape().DetourLanes && route.IsFullMesh(m.Fabric()) {
		s.Routers, s.Terminals = len(m.Fabric().Routers()), len(m.Fabric().Attached(0))
	} else if table := s.PlainTable(); table != nil {
		s.Routers = table.Routers()
		s.Terminals = cmp.Or(s.Terminals, table.Hosts(0))
	} else if s.Routing != nil {
		s.Routers = len(s.Routing.Fabric().Routers())
		s.Terminals = 0
	}
	if c.Workload != nil {
		s.Warmup, s.Cycles = 0, 0
	}
	name := c.Routing
	if s.SharedBuffer {
		name += " (shared buffer)"
	}
	if s.OnePacket != nil && *s.OnePacket {
		name += " (one packet a buffer)"
	}
	if s.GlobalLatency != 0 {
		name += fmt.Sprintf(" (global latency %d)", s.GlobalLatency)
	}
	return Setting{
		Routing:     name,
		OFC:         cmp.Or(s.OFC, sim.Off),
		Detour:      cmp.Or(s.Detour, sim.Adaptive),
		FlowControl: s.FlowControl,
		Traffic:     c.Traffic,
		Routers:     s.Routers,
		Terminals:   s.Terminals,
		Packet:      s.Packet,
		Buffer:      s.Buffer,
		LinkLatency: s.LinkLatency,
		Warmup:      s.Warmup,
		Cycles:      s.Cycles,
	}
}

func (c *Case) blame(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	s := c.setting()
	return fmt.Errorf("%s on %d routers under %s: %w", s.Routing, s.Routers, s.Traffic, err)
}

func (p *Plan) check() error {
	distinct := slices.Compact(slices.Sorted(slices.Values(p.Seeds)))
	switch {
	case len(p.Cases) == 0:
		return errors.New("the sweep has no cases")
	case len(p.Seeds) == 0 || len(p.Seeds) > MaxSeeds:
		return fmt.Errorf("a sweep has 1 to %d seeds, not %d", MaxSeeds, len(p.Seeds))
	case len(distinct) < len(p.Seeds):
		return errors.New("a seed stands twice, which would narrow the confidence intervals falsely")
	case p.Precision != 0 && !(p.Precision >= 0.0001 && p.Precision <= 0.5):
		return fmt.Errorf("the precision of the saturation point is from 0.0001 to 0.5, not %v", p.Precision)
	case len(p.Cases)*(len(p.Loads)+1) > MaxTasks:
		return fmt.Errorf("%d curves of %d loads are more than the limit of %d points", len(p.Cases), len(p.Loads), MaxTasks)
	}
	for i, load := range p.Loads {
		if !(load >= 0 && load <= 1) {
			return fmt.Errorf("a load is in flits a terminal a cycle, from 0 to 1, not %v", load)
		}
		if i > 0 && load <= p.Loads[i-1] {
			return fmt.Errorf("the loads must rise, but %v follows %v", load, p.Loads[i-1])
		}
	}
	for i := range p.Cases {
		c := &p.Cases[i]
		if c.Workload == nil && len(p.Loads) == 0 {
			return errors.New("the sweep has no loads")
		}
		if err := c.Config.Check(); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

// id is the same for two plans exactly when their results may be mixed.
func (p *Plan) id() string {
	hash := sha256.New()
	out := json.NewEncoder(hash)
	_ = out.Encode([]any{p.Loads, p.Seeds, p.Precision})
	for i := range p.Cases {
		_ = out.Encode([]any{p.Cases[i].setting(), p.Cases[i].Inputs})
	}
	// The letter keeps a spreadsheet from taking it for a number.
	return fmt.Sprintf("s%x", hash.Sum(nil)[:8])
}

func (p *Plan) loadsOf(curve int) []float64 {
	if p.Cases[curve].Workload != nil {
		return []float64{0}
	}
	return p.Loads
}

// task is a point with all its seeds, or the search for a curve's saturation.
type task struct {
	curve  int
	load   float64
	search bool
}

// tasks lists the points and then the searches, which can use them. Each curve
// starts at another load, so that no shard gets all the heavy ones.
func (p *Plan) tasks() (tasks []task) {
	for curve := range p.Cases {
		loads := p.loadsOf(curve)
		for i := range loads {
			tasks = append(tasks, task{curve: curve, load: loads[(i+curve)%len(loads)]})
		}
	}
	for curve, c := range p.Cases {
		if p.Precision > 0 && c.Workload == nil {
			tasks = append(tasks, task{curve: curve, search: true})
		}
	}
	return tasks
}
