package boomgate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/boomgate/boomgate/internal/analysis/stress"
	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// GenerateOptions says which full-mesh table is wanted.
type GenerateOptions struct {
	mesh.Spec
	numbering.Options
	// Start is a table to improve on, in place of Options.From. What has failed in
	// it stays failed, and it gives the number of routers if Spec does not.
	Start *route.Table
	// OFC, if set, is the hardware for which the table gets an OFC plan.
	OFC *route.Hardware
	// Stress asks for a simulation after the proof.
	Stress bool
	// Certificate asks for the evidence of the proof, as in verify.Options.
	Certificate bool
}

// Generated is a table that has passed the verifier. Its Shortfall says by how
// much it misses the per-node bound, if that was its goal on a whole mesh.
type Generated struct {
	*Verification
	Scheme numbering.Scheme `json:"scheme"`
	Goal   mesh.Goal        `json:"goal,omitempty"` // of bRINR; the other schemes have none
	Seed   uint64           `json:"seed"`
	// PairCeiling is a weakest pair that no numbering of the working routers passes.
	PairCeiling int `json:"pair_ceiling"`
	// Interrupted says that the table is the best at the time, or that the stress run is missing.
	Interrupted bool          `json:"interrupted,omitempty"`
	Stress      *StressResult `json:"stress,omitempty"`
}

// StressResult tells how a table fared in the simulator at full load, with every detour forced.
// Its Deadlocked must be false. That is a test that can fail, and no proof.
type StressResult = stress.Result

// Generate builds a table for a full mesh and proves it deadlock-free. Demands
// that cannot be met give the errors of [numbering.Feasible]. When ctx ends
// during the search, the best table so far is proved and returned.
func Generate(ctx context.Context, opt GenerateOptions) (*Generated, error) {
	if err := opt.takeStart(ctx); err != nil {
		return nil, err
	}
	if h := opt.OFC; h != nil {
		if err := h.Check(); err != nil {
			return nil, err
		}
	}
	n, err := numbering.Generate(ctx, opt.Spec, opt.Options)
	if err != nil {
		return nil, err
	}
	g := &Generated{
		Scheme:      cmp.Or(opt.Scheme, numbering.BRINR),
		Seed:        opt.Seed,
		PairCeiling: encoding.Ceiling(len(opt.Working()), mesh.Pair),
	}
	if g.Scheme == numbering.BRINR {
		g.Goal = cmp.Or(opt.Goal, mesh.Node)
	}
	if err := g.prove(context.WithoutCancel(ctx), n, opt); err != nil {
		return nil, err
	}
	if opt.Stress && ctx.Err() == nil {
		g.Stress, err = stress.Run(ctx, route.TableOf(g.design.Design), opt.Seed)
		if err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	g.Interrupted = ctx.Err() != nil
	return g, nil
}

func (g *Generated) prove(ctx context.Context, n *mesh.Numbering, opt GenerateOptions) error {
	table, err := route.FromNumbering(n, opt.FailedRouters)
	if err != nil {
		return err
	}
	if err := checkDemands(table, opt.Spec); err != nil {
		return fmt.Errorf("the table that was built is wrong: %w", err)
	}
	if opt.OFC != nil {
		planned, err := ofc.Planned(ctx, route.DesignOf(table), *opt.OFC)
		if err != nil {
			return err
		}
		table = route.TableOf(planned)
	}
	required := verify.Options{Certificate: opt.Certificate}
	if g.Goal == mesh.Node && opt.Whole() {
		required.Require = mesh.Node
	}
	g.Verification, err = Verify(ctx, DesignOf(table), required)
	if err == nil && g.Verdict != verify.DeadlockFree {
		err = fmt.Errorf("the verifier rejects the table that was built: %s", g.Reason)
	}
	return err
}

// checkDemands confirms what the verifier, which sees only the table, cannot.
func checkDemands(table *route.Table, spec mesh.Spec) error {
	for channel, exists := range spec.Links() {
		a, b := channel/spec.Routers, channel%spec.Routers
		if table.Linked(a, b) != exists {
			return fmt.Errorf("it differs from the mesh at the channel %d→%d", a, b)
		}
	}
	for _, d := range spec.Allow {
		if !table.Legal(d.Src, d.Via, d.Dst) {
			return errBrokenDemand(d)
		}
	}
	for _, d := range spec.Forbid {
		if table.Legal(d.Src, d.Via, d.Dst) {
			return errBrokenDemand(d)
		}
	}
	return nil
}

func errBrokenDemand(d mesh.Detour) error {
	return fmt.Errorf("it breaks the demand on the detour %v", d)
}
