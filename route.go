package boomgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/solver"
	"github.com/boomgate/boomgate/verify"
)

// Repair is the Routing that keeps the tables that were read, and changes few of their entries.
const Repair = "repair"

// The routings that Route treats in a way of their own.
const (
	withinMeshes = "brinr"
	balanced     = "balanced"
	upDown       = "updown"
	minimal      = "min"
)

// RouteOptions says which routes are wanted. The zero value is a good choice.
type RouteOptions struct {
	// Reading is as for Load, but its Routing takes the place of any routes in the files, and may be Repair.
	// If it is empty, a network of full meshes gets "brinr", and any other "balanced".
	Reading ReadOptions
	// Fail names failed cables and routers beside those of Reading, and FailRandom more cables fail by chance.
	Fail       []string
	FailRandom int
	// Seed picks a random topology and the random failures, and steers the search.
	Seed uint64
	// Root is the name, GUID or number of the root of "updown".
	Root string
	// FlowControl is that for which the routes are proved, as in verify.Options.
	FlowControl route.FlowControl
	// Matrix is the traffic whose load is lowered, as is that of a file of flows among the paths.
	Matrix *sim.Matrix
	// OneMulticastTree puts all multicast groups of an InfiniBand subnet on one tree, so that the proof holds
	// for any that hosts may form. OpenSM must then load the file of [Routes.WriteLIDMatrix] too.
	OneMulticastTree bool
	// Certificate asks for the evidence of the proof, and of the floor.
	Certificate bool
	// For is how the routes will be written. A format that cannot hold them is refused before the search.
	For ExportOptions
}

func (opt RouteOptions) check() error {
	name, lanes := opt.Reading.Routing, opt.Reading.Lanes
	if name != "" && name != Repair && !files.IsScript(name) {
		if _, err := catalog.Find(name); err != nil {
			return err
		}
	}
	switch {
	case lanes < 0 || lanes > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, lanes)
	case opt.Root != "" && name != upDown:
		return fmt.Errorf("only the algorithm %s has a root", upDown)
	case lanes > 1 && name == Repair:
		return errors.New("a repair changes entries, and adds no lanes")
	case opt.Reading.AdaptiveRouting != "" && opt.Reading.AdaptiveRouting != "off":
		return errors.New("only static tables are computed, so adaptive routing cannot be covered")
	}
	return nil
}

// Routes is a network's computed routing with the verifier's answer.
type Routes struct {
	*Verification
	// Answer is Found for routes that are proved, and Impossible if it is shown that there are none.
	Answer solver.Answer `json:"result"`
	// Algorithm names the routing that was computed.
	Algorithm string `json:"algorithm"`
	// UsualLanes, under "brinr", is what the same routes need with a lane for each local hop.
	UsualLanes int `json:"usual_lanes,omitempty"`
	// Figures are those of destination-based tables, such as their LoadFloor and Stretch.
	// For other routes they are nil, and their fields must not be read.
	*balance.Figures
	// OverFloor is by what part of the floor the busiest channel exceeds it.
	// The best tables are no further below these.
	OverFloor *float64 `json:"over_floor,omitempty"`
	// Matrix has the loads under that of the options.
	Matrix *MatrixLoad `json:"matrix,omitempty"`
	// SwitchLIDs is the verdict once switches send and receive too, in InfiniBand.
	SwitchLIDs    verify.Verdict `json:"verdict_with_switch_lids,omitempty"`
	FailedCables  []string       `json:"failed_cables,omitempty"`
	FailedRouters []string       `json:"failed_routers,omitempty"`
	// Parts names the routers of each part of a disconnected network, the largest first.
	Parts [][]string `json:"parts,omitempty"`
	// Repair is set if the routing is Repair.
	Repair *Repaired `json:"repair,omitempty"`
	// Notes tell of choices that were made on the way.
	Notes []string `json:"notes,omitempty"`

	lidMatrix *opensm.Matrix // under OneMulticastTree
}

// Route computes routes and verifies them. The source is the name of a built-in topology, or paths as Load takes them.
// A disconnected network is no error: its verdict is verify.Broken. When no routes are found it is
// verify.Undecided, or verify.Deadlock if all must have a cycle.
func Route(ctx context.Context, source []string, opt RouteOptions) (*Routes, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	j, err := newRouteJob(ctx, source, opt)
	if err != nil {
		return nil, err
	}
	if err := j.checkFormat(ctx); err != nil {
		return nil, err
	}

	routes, err := j.search(ctx)
	switch {
	case errors.Is(err, balance.ErrNoRoutes):
		err = j.explainNone(ctx, err)
	case err == nil:
		err = j.prove(ctx, routes)
	}
	if err != nil {
		return nil, err
	}

	switch {
	case j.Holds():
		j.Answer = solver.Found
	case j.isDisconnected():
		j.Answer = solver.Impossible
	case j.Answer == "":
		j.Answer = solver.Unknown
	}
	return &j.Routes, nil
}

// routeJob is one call of Route. Its steps are in the files route_*.go, and each adds to the Routes.
type routeJob struct {
	Routes
	opt      RouteOptions
	lanes    int             // the most to use, or 0
	hardware *route.Hardware // of the OFC plan, if one is wanted
	input    *assemble.Design
	network  *fabric.Fabric // less what has failed

	demand *balance.Demand // nil if all hosts send alike
	unit   float64         // of the demand, in the weights of a matrix

	loadedTrees *opensm.Trees // those of a subnet once OpenSM has loaded the routes, or nil

	scripted *assemble.Scripted // set if the routing is a script
}

func (j *routeJob) notef(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *routeJob) isDisconnected() bool { return j.Parts != nil && j.Verdict == verify.Broken }
