package numbering

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering/internal/demand"
)

// ConflictError is the proof that no numbering meets a spec.
type ConflictError struct {
	// Demands is a small part of the spec that is impossible by itself.
	Demands mesh.Spec
}

func (e *ConflictError) Error() string {
	d := e.Demands
	var parts []string
	for _, part := range []string{
		listed("failed cable", d.FailedCables),
		listed("failed router", d.FailedRouters),
		listed("allowed detour", d.Allow),
		listed("forbidden detour", d.Forbid),
	} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return "no numbering meets these demands together: " + strings.Join(parts, "; ")
}

// listed is a noun and its items, as in "failed cables 0-1,1-3", or "" if there are none.
func listed[T any](noun string, items []T) string {
	if len(items) == 0 {
		return ""
	}
	if len(items) > 1 {
		noun += "s"
	}
	const mostListed = 64 // more would bury the message
	var words []string
	for _, item := range items[:min(len(items), mostListed)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > mostListed {
		words[mostListed-1] += fmt.Sprintf(" and %d more", len(items)-mostListed)
	}
	return noun + " " + strings.Join(words, ",")
}

// ErrUndecided says that a spec was neither met nor refuted within the work allowed.
var ErrUndecided = errors.New("no numbering was found that leaves every pair a route, but none was ruled out")

// Feasible asks whether any numbering meets the demands of spec and leaves
// every pair a route, however few its detours. It returns nil if one does, and
// otherwise a *ConflictError, ErrUndecided, or what is wrong with spec. It needs
// no solver, and only failed cables can leave it undecided.
func Feasible(ctx context.Context, spec mesh.Spec) error {
	if err := spec.Check(); err != nil {
		return err
	}
	_, err := meet(ctx, spec, byDistance(spec.Routers))
	return err
}

// meet fits the ranks of a whole mesh to spec.
func meet(ctx context.Context, spec mesh.Spec, whole []int32) ([]int32, error) {
	answer := demand.Meet(ctx, spec, whole)
	switch {
	case answer.Ranks != nil:
		return answer.Ranks, nil
	case answer.Conflict != nil:
		return nil, &ConflictError{Demands: *answer.Conflict}
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, ErrUndecided
}
