package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// This file replays a change plan for an InfiniBand subnet, as OpenSM's file engine would load it.

// stateReader reads the files of a procedure, each once.
type stateReader struct {
	changePlan
	subnet *changeplan.Subnet
	// scope gathers what the dumps and the files of tables leave unsaid.
	scope    route.Scope
	tables   map[string]*route.Forwarding
	matrices map[string]*opensm.Matrix
}

func (p changePlan) readerFor(subnet *changeplan.Subnet) *stateReader {
	scope := subnet.Scope()
	// The engine gives the paths other SLs, as new routes would.
	scope = scope.With(route.Scope{Caveats: scope.IfRerouted})
	return &stateReader{
		changePlan: p,
		subnet:     subnet,
		scope:      scope,
		tables:     map[string]*route.Forwarding{},
		matrices:   map[string]*opensm.Matrix{},
	}
}

func (s *stateReader) pathTo(name string) (string, error) {
	if name != filepath.Base(name) {
		return "", fmt.Errorf("%w: %.80q is not beside the evidence", check.ErrRejected, name)
	}
	return filepath.Join(s.folder, name), nil
}

func (s *stateReader) readTables(ctx context.Context, name string) (*route.Forwarding, error) {
	if tables := s.tables[name]; tables != nil {
		return tables, nil
	}
	path, err := s.pathTo(name)
	if err != nil {
		return nil, err
	}
	read, err := s.subnet.Replacement(ctx, []string{path})
	if err != nil {
		return nil, err
	}
	if read.Site() == nil || read.Tables() == nil || len(read.Site().Untold) > 0 {
		return nil, fmt.Errorf("%w: %.80q is no whole file of tables for OpenSM", check.ErrRejected, name)
	}

	gaps := slices.DeleteFunc(slices.Clone(read.Scope().Caveats), func(c route.Caveat) bool { return !c.WithholdsProof() })
	s.scope = s.scope.With(route.Scope{Caveats: gaps})
	s.tables[name] = s.subnet.Plain(read.Tables())
	return s.tables[name], nil
}

func (s *stateReader) readMatrix(name string) (*opensm.Matrix, error) {
	if matrix := s.matrices[name]; matrix != nil {
		return matrix, nil
	}
	path, err := s.pathTo(name)
	if err != nil {
		return nil, err
	}
	matrix, err := textio.ParseFile(path, func(name string, r io.Reader) (*opensm.Matrix, error) {
		return opensm.ReadMatrix(name, r, s.subnet.Network())
	})
	if err != nil {
		return nil, err
	}
	s.matrices[name] = matrix
	return matrix, nil
}

func (s *stateReader) readState(ctx context.Context, state changeplan.State) (changeplan.Loaded, error) {
	tables, err := s.readTables(ctx, state.Tables)
	if err != nil {
		return changeplan.Loaded{}, err
	}
	matrix, err := s.readMatrix(state.Matrix)
	return changeplan.Loaded{Tables: tables, Matrix: matrix}, err
}

// hasReadARing reports whether some matrix is no forest.
func (s *stateReader) hasReadARing() bool {
	for _, matrix := range s.matrices {
		if !matrix.IsForest() {
			return true
		}
	}
	return false
}

// hasItsOwnScript confirms that any script in the folder is the one that was written for these states.
func (p changePlan) hasItsOwnScript() error {
	path := filepath.Join(p.folder, changeplan.ScriptName)
	script, err := os.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case changeplan.ScriptDigest(script) != p.OpenSM.Script:
		return fmt.Errorf("%w: %s has been changed or is of another plan, and may load other states", check.ErrRejected, path)
	}
	return nil
}

// replayProcedure confirms the stages for the hosts' unicast, and then every state with all other traffic.
func (p changePlan) replayProcedure(ctx context.Context, subnet *changeplan.Subnet) (route.Scope, error) {
	if err := p.loadsInOrder(); err != nil {
		return route.Scope{}, err
	}
	if !p.statesHaveTheStages() {
		return route.Scope{}, fmt.Errorf("%w: the states do not load the stages in their order", check.ErrRejected)
	}
	if err := p.hasItsOwnScript(); err != nil {
		return route.Scope{}, err
	}

	s := p.readerFor(subnet)
	err := p.OpenSM.Holds(ctx, subnet, func(i int) (changeplan.Loaded, error) {
		return s.readState(ctx, p.OpenSM.States[i])
	})
	if err != nil {
		return route.Scope{}, err
	}
	first := route.DesignOf(s.tables[p.OpenSM.States[0].Tables])
	stage := func(i int) (*route.Design, error) { return route.DesignOf(s.tables[p.Stages[i].File]), nil }
	if err := p.Holds(ctx, first, stage); err != nil {
		return route.Scope{}, err
	}

	if !subnet.IsUnicastOnly() && s.hasReadARing() {
		s.scope.Assume(changeplan.KeepsMembers)
	}
	s.scope.Covers = subnet.Covers(p.OpenSM.Traffic)
	return s.scope, p.Within(s.scope)
}

func (p changePlan) statesHaveTheStages() bool {
	var names []string
	for _, state := range p.OpenSM.States {
		names = append(names, state.Tables)
	}
	names = slices.Compact(names)
	isStage := func(name string, stage changeplan.Stage) bool { return name == stage.File }
	return len(names) > 0 && slices.EqualFunc(names[1:], p.Stages, isStage)
}

// replayWithoutProcedure confirms a plan of version 1. Its stages come without a LID matrix, so they must also be safe
// on one lane with the trees that the engine then builds, and keep every route to a switch.
func (p changePlan) replayWithoutProcedure(ctx context.Context, subnet *changeplan.Subnet) (route.Scope, error) {
	hostsAlone, err := subnet.WithoutManager(ctx)
	if err != nil {
		return route.Scope{}, err
	}
	scope, err := p.replayWithAnyGroups(ctx, hostsAlone)
	if err != nil {
		return route.Scope{}, err
	}

	trees := subnet.PresentTrees
	if loaded := subnet.TreesOnceLoaded(subnet.Network()); loaded != nil && subnet.HasTrees() {
		trees = loaded.Tables
	}
	s := p.readerFor(subnet)
	last := subnet.Present
	before := route.DesignOf(subnet.Under(changeplan.OfHosts, last).WithGroupsOf(subnet.PresentTrees))
	for _, stage := range p.Stages {
		last, err = s.readTables(ctx, stage.File)
		if err != nil {
			return route.Scope{}, err
		}
		after := route.DesignOf(subnet.Under(changeplan.OfHosts, last).WithGroupsOf(trees))
		if err := check.Acyclic(ctx, transition.Mix{Before: before, After: after}); err != nil {
			return route.Scope{}, fmt.Errorf("%w, as OpenSM's file engine loads %s; make the plan again", err, stage.File)
		}
		before = after
	}

	if lost := changeplan.Lost(subnet.Present, subnet.Under(changeplan.WithSwitches, last)); lost != nil {
		return route.Scope{}, fmt.Errorf("%w: the last stage loses routes to LID %d; make the plan again",
			check.ErrRejected, lost[0])
	}
	return scope, nil
}
