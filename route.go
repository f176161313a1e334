package boomgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/fabric/topology"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/route/forwarding"
	"github.com/boomgate/boomgate/route/meshes"
	"github.com/boomgate/boomgate/verify"
)

// Algorithm is a way to compute the routes of a network.
type Algorithm string

const (
	// Meshes detours by bRINR within each full mesh of a HyperX or a Dragonfly.
	Meshes Algorithm = "brinr"
	// Balanced makes destination-based tables for any fabric, with the load spread.
	Balanced Algorithm = "balanced"
	// UpDown makes plain up*/down* tables, the baseline.
	UpDown Algorithm = "updown"
	// Repair changes few entries of the tables that were read.
	Repair Algorithm = "repair"
)

// RouteOptions says which routes are wanted. The zero value is a good choice.
type RouteOptions struct {
	// Algorithm, if empty, is Meshes where that applies, and otherwise Balanced.
	Algorithm Algorithm
	// Lanes is the most lanes to use. 0 means one, or what a Dragonfly needs.
	Lanes int
	// Root names the root of UpDown, as topology.FindRouter takes it.
	Root string
	// Hosts is the number of hosts on each router of a built-in topology.
	Hosts int
	// Fail names cables as topology.FindCable takes them, and FailRandom more fail by chance.
	Fail       []string
	FailRandom int
	Seed       uint64
	Reading    ReadOptions
}

// Routes is a network's computed routing with the verifier's answer.
type Routes struct {
	*Verification
	Algorithm Algorithm `json:"algorithm"`
	// UsualLanes, under Meshes, is what the same routes need with a lane for each local hop.
	UsualLanes int `json:"usual_lanes,omitempty"`
	// Figures are those of destination-based tables.
	*forwarding.Figures
	// SwitchLIDs is the verdict once switches send and receive too, in InfiniBand.
	SwitchLIDs   verify.Verdict `json:"verdict_with_switch_lids,omitempty"`
	FailedCables []string       `json:"failed_cables,omitempty"`
	// Parts names the routers of each part of a disconnected network, the largest first.
	Parts [][]string `json:"parts,omitempty"`
	// Repair is set under that Algorithm.
	Repair *Repaired `json:"repair,omitempty"`
	// Notes tell of choices that were made on the way.
	Notes []string `json:"notes,omitempty"`
}

// Route computes routes and verifies them. The source is the name of a built-in
// topology, or paths as Load takes them. A disconnected network is no error: its
// verdict is verify.Broken. When no routes are found it is verify.Undecided.
func Route(ctx context.Context, source []string, opt RouteOptions) (*Routes, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	job := &routeJob{opt: opt}
	if err := job.open(ctx, source); err != nil {
		return nil, err
	}
	if err := job.failCables(); err != nil {
		return nil, err
	}
	if err := job.findParts(ctx); err != nil {
		return nil, err
	}
	routing, err := job.compute(ctx)
	if errors.Is(err, forwarding.ErrNoRoutes) {
		job.giveUp(err)
		return &job.Routes, nil
	} else if err != nil {
		return nil, err
	}
	if err := job.prove(ctx, routing); err != nil {
		return nil, err
	}
	return &job.Routes, nil
}

func (opt RouteOptions) check() error {
	switch {
	case !slices.Contains([]Algorithm{"", Meshes, Balanced, UpDown, Repair}, opt.Algorithm):
		return fmt.Errorf("unknown algorithm %q: use %s, %s, %s or %s", opt.Algorithm, Meshes, Balanced, UpDown, Repair)
	case opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	case opt.Root != "" && opt.Algorithm != UpDown:
		return fmt.Errorf("only the algorithm %s has a root", UpDown)
	case opt.Lanes > 1 && opt.Algorithm == Repair:
		return errors.New("a repair changes entries, and adds no lanes")
	case opt.Reading.Multicast:
		return errors.New("only unicast tables are computed, so multicast cannot be covered")
	}
	return nil
}

// routeJob is a call of Route under way.
type routeJob struct {
	Routes
	opt    RouteOptions
	input  *Design
	fabric *fabric.Fabric // less the failed cables
	shape  *meshes.Shape
}

func (j *routeJob) open(ctx context.Context, source []string) (err error) {
	if len(source) == 1 && isTopologyName(source[0]) {
		built, err := topology.Build(source[0], topology.Options{Hosts: j.opt.Hosts, Seed: j.opt.Seed})
		if err != nil {
			return err
		}
		if built.Dimensions != nil || built.GroupSize > 0 {
			j.shape = &meshes.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize}
		}
		j.input, j.fabric = &Design{Fabric: built.Fabric}, built.Fabric
		return nil
	}
	if j.opt.Hosts != 0 {
		return errors.New("the number of hosts can be set only for a built-in topology; a file states its own")
	}
	if j.input, err = Load(ctx, source, j.opt.Reading); err != nil {
		return err
	}
	if r, ok := j.input.Routing.(*meshes.Routing); ok {
		j.shape = new(r.Shape())
	}
	if j.fabric = j.input.Fabric; j.input.Table != nil {
		j.fabric, err = fabric.PartialMesh(j.input.Table.Routers(), 1, j.input.Table.Linked)
	}
	return err
}

// isTopologyName gives a file of that name the preference.
func isTopologyName(name string) bool {
	_, err := os.Stat(name)
	return err != nil && (topology.Known(name) || strings.Contains(name, ":") && !strings.ContainsAny(name, `/\.`))
}

func (j *routeJob) failCables() error {
	remove := func(failed []fabric.ChannelID) (err error) {
		for _, id := range failed {
			c, routers := j.fabric.Channels()[id], j.fabric.Routers()
			j.FailedCables = append(j.FailedCables, fmt.Sprintf("%s@%d–%s@%d", routers[c.From].Name, c.FromPort, routers[c.To].Name, c.ToPort))
		}
		if len(failed) > 0 {
			j.fabric, err = j.fabric.Without(failed...)
		}
		return err
	}
	var named []fabric.ChannelID
	for _, name := range j.opt.Fail {
		c, err := topology.FindCable(j.fabric, name)
		if err != nil {
			return err
		}
		if !slices.Contains(named, c) && !slices.Contains(named, j.fabric.Reverse(c)) {
			named = append(named, c)
		}
	}
	if err := remove(named); err != nil || j.opt.FailRandom == 0 {
		return err
	}
	random, err := topology.RandomCables(j.fabric, j.opt.FailRandom, j.opt.Seed)
	if err != nil {
		return err
	}
	return remove(random)
}

func (j *routeJob) findParts(ctx context.Context) error {
	parts, err := forwarding.Parts(ctx, j.fabric)
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		j.Parts = append(j.Parts, nil)
		for _, r := range parts[i] {
			j.Parts[i] = append(j.Parts[i], j.fabric.Routers()[r].Name)
		}
	}
	return err
}

func (j *routeJob) compute(ctx context.Context) (route.Routing, error) {
	if j.opt.Algorithm == Meshes || j.opt.Algorithm == "" && j.shape != nil {
		r, unfit, err := j.withinMeshes(ctx)
		switch {
		case err != nil:
			return nil, err
		case unfit == nil:
			j.Algorithm, j.UsualLanes = Meshes, r.UsualLanes()
			return r, nil
		case j.opt.Algorithm == Meshes:
			return nil, fmt.Errorf("%w; the algorithm %s takes any network", unfit, Balanced)
		}
		j.Notes = append(j.Notes, fmt.Sprintf("%v, so these are destination-based tables", unfit))
	}
	opt := forwarding.Options{Lanes: j.opt.Lanes, Internal: j.opt.Reading.SwitchLIDs, Seed: j.opt.Seed}
	switch j.Algorithm = cmp.Or(j.opt.Algorithm, Balanced); j.Algorithm {
	case Repair:
		return j.repair(ctx)
	case UpDown:
		root, err := fabric.RouterID(-1), error(nil)
		if j.opt.Root != "" {
			root, err = topology.FindRouter(j.fabric, j.opt.Root)
		}
		if err != nil {
			return nil, err
		}
		return forwarding.UpDown(ctx, j.fabric, root, opt)
	}
	return forwarding.Balanced(ctx, j.fabric, opt)
}

// withinMeshes gives the routing, or as unfit the reason why the scheme does not apply.
func (j *routeJob) withinMeshes(ctx context.Context) (r *meshes.Routing, unfit, err error) {
	if j.shape == nil {
		return nil, errors.New("bRINR needs a built-in topology of full meshes: fullmesh, hyperx, flatfly or dragonfly"), nil
	}
	shape := *j.shape
	if j.opt.Lanes != 0 {
		shape.GlobalDetours = shape.GroupSize > 0 && j.opt.Lanes >= 3
	}
	switch r, err = meshes.New(ctx, j.fabric, shape, j.opt.Seed); {
	case errors.Is(err, meshes.ErrTooDamaged):
		return nil, err, nil
	case err == nil && j.opt.Lanes != 0 && r.Lanes() > j.opt.Lanes:
		return nil, fmt.Errorf("bRINR within the groups needs %d lanes here", r.Lanes()), nil
	}
	return r, nil, err
}
