package changeplan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Procedure lists the states that OpenSM's file engine takes a subnet through. The first has the present tables.
// A mix of two states is the same in either direction, so what is proved of the way there holds for the way back.
type Procedure struct {
	// Traffic is what closes no loop at any moment.
	Traffic Traffic `json:"traffic"`
	States  []State `json:"states"`
	// Lost counts the LIDs that some port reaches now, and cannot at some moment.
	Lost int `json:"lost"`
	// MulticastPauses says that some state leaves members out of a tree.
	MulticastPauses bool `json:"multicast_pauses"`
	// AnyMembers says that the proof holds whichever hosts are in the groups. Each matrix is then one tree, or empty.
	AnyMembers bool `json:"any_members,omitempty"`
	// Drained is what the last state does without.
	Drained []Part `json:"drained,omitempty"`
	// Script is the ScriptDigest of the file that loads the states.
	Script string `json:"script_sha256,omitempty"`
}

// ScriptName is that of the shell script beside the evidence.
const ScriptName = "steps.sh"

// ScriptDigest ties a script to its plan.
func ScriptDigest(script []byte) string { return fmt.Sprintf("%x", sha256.Sum256(script)) }

// KeepsMembers is what a proof assumes if some matrix has a ring, so that other members could get other cables.
const KeepsMembers = "the multicast groups keep the members that their tables show"

// State names the two files that the engine has loaded.
type State struct {
	Tables string `json:"tables"`
	Matrix string `json:"matrix"`
}

// Loaded is what the files of a State hold. The tables are plain.
type Loaded struct {
	Tables *route.Forwarding
	Matrix *opensm.Matrix
}

// Harm is what some states take away for a while.
type Harm struct {
	Lost            []fabric.Address
	MulticastPauses bool
}

// Holds confirms the procedure for a subnet. It asks load for each state in turn.
func (p *Procedure) Holds(ctx context.Context, s *Subnet, load func(state int) (Loaded, error)) error {
	harm, err := p.Replay(ctx, s, load)
	switch {
	case err != nil:
		return err
	case len(harm.Lost) > p.Lost:
		return reject("%d LIDs are out of reach at some moment, and not %d", len(harm.Lost), p.Lost)
	case harm.MulticastPauses && !p.MulticastPauses:
		return reject("multicast is interrupted, which the plan does not say")
	}
	return nil
}

// Replay confirms that no step closes a loop, and that the last state loses nothing. It reports what the others lose.
func (p *Procedure) Replay(ctx context.Context, s *Subnet, load func(state int) (Loaded, error)) (Harm, error) {
	if !slices.Contains([]Traffic{OfHosts, WithSwitches, OfAll}, p.Traffic) || len(p.States) == 0 {
		return Harm{}, reject("the procedure has no states, or names no known traffic")
	}
	if obstacle := s.Obstacle(); obstacle != "" {
		return Harm{}, reject("%s", obstacle)
	}

	switch {
	case p.AnyMembers:
		s = s.WithAnyMembers()
	case s.MayHideMembers(s.Network()):
		return Harm{}, reject("the groups may have members that the present LID matrix does not reach")
	}

	r := &replay{Subnet: s, traffic: p.Traffic, trees: opensm.Trees{Tables: s.PresentTrees}}
	for i, state := range p.States {
		next, err := load(i)
		if err != nil {
			return Harm{}, err
		}
		if err := r.enter(ctx, next); err != nil {
			return Harm{}, fmt.Errorf("%w, as %s is loaded with %s", err, state.Tables, state.Matrix)
		}
	}

	slices.Sort(r.Lost)
	r.Lost = slices.Compact(r.Lost)
	if err := r.confirmEnd(ctx); err != nil {
		return Harm{}, err
	}
	return r.Harm, r.confirmDrain(ctx, p.Drained)
}

// replay is a subnet on its way through the states.
type replay struct {
	*Subnet
	Harm
	traffic Traffic
	first   *route.Forwarding // nil before the first state
	now     Loaded
	trees   opensm.Trees
}

// enter confirms the step to a state, in which each switch may have the unicast and the multicast entries of either.
func (r *replay) enter(ctx context.Context, next Loaded) error {
	trees := next.Matrix.Trees(r.Network(), r.Groups)
	if r.AnyMembers && !StandsForAnyMembers(next.Matrix, trees) {
		return reject("the LID matrix is neither one tree nor empty, so its trees depend on who the members are")
	}
	if r.first == nil {
		if err := r.start(ctx, next.Tables, trees.Tables); err != nil {
			return err
		}
	}

	before := r.Under(r.traffic, r.now.Tables)
	after := r.Under(r.traffic, next.Tables)
	mix := mixOf(before.WithGroupsOf(r.trees.Tables), after.WithGroupsOf(trees.Tables))
	if err := check.Acyclic(ctx, mix); err != nil {
		return err
	}

	r.Lost = slices.Concat(r.Lost, Lost(r.first, before, after), Lost(r.first, r.Under(OfAll, next.Tables)))
	r.MulticastPauses = r.MulticastPauses || trees.LeavesOut && r.ShowsGroups
	r.now = next
	r.trees = trees
	return nil
}

// StandsForAnyMembers reports whether the trees that a matrix gives all hosts hold those that it gives any of them.
func StandsForAnyMembers(matrix *opensm.Matrix, ofAllHosts opensm.Trees) bool {
	return matrix.IsForest() && (!ofAllHosts.LeavesOut || matrix.Cables().Count() == 0)
}

func mixOf(before, after route.Routing) transition.Mix {
	return transition.Mix{Before: route.DesignOf(before), After: route.DesignOf(after)}
}

// start confirms that the change to the file engine alters no unicast entry, and ends adaptive routing safely.
func (r *replay) start(ctx context.Context, tables, trees *route.Forwarding) error {
	r.first = tables
	r.now.Tables = tables
	for _, lid := range Differing(r.Present, tables) {
		if !slices.Contains(r.Site().Untold, lid) {
			return reject("the switches have other entries for LID %d than the plan starts from", lid)
		}
	}
	if !r.IsAdaptive() {
		return nil
	}

	// The tables' own ports are among those that adaptive routing may take, so this covers each switch with it on or off.
	var sides [2]*route.Design
	for i, groups := range []*route.Forwarding{r.PresentTrees, trees} {
		var err error
		sides[i], err = r.Adapted(ctx, route.DesignOf(r.Under(OfHosts, tables).WithGroupsOf(groups)))
		if err != nil {
			return err
		}
	}
	return check.Acyclic(ctx, mixOf(sides[0], sides[1]))
}

// confirmEnd holds the last state to more than the others, since the subnet may stay in it.
func (r *replay) confirmEnd(ctx context.Context) error {
	if lost := Lost(r.first, r.Under(OfAll, r.now.Tables)); lost != nil {
		return reject("the last stage does not reach LID %d from everywhere that the present tables do", lost[0])
	}
	if r.trees.LeavesOut {
		return reject("the last multicast trees leave members out")
	}
	if len(r.Groups) > 0 {
		return nil
	}
	broadcast := r.now.Matrix.Trees(r.Network(), opensm.Broadcast(r.Network()))
	return check.Acyclic(ctx, r.Under(r.traffic, r.now.Tables).WithGroupsOf(broadcast.Tables))
}
