// Package demand finds ranks that meet the demands of a mesh.Spec, or demands
// that contradict each other.
//
// Allowed and forbidden detours order pairs of channels, so they conflict
// exactly when they form a cycle. A pair whose cable has failed needs any one
// of its detours, and those are chosen by a backtracking search. Start at [Meet].
package demand

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// An Answer holds ranks or a conflict, or neither if the work ran out.
type Answer struct {
	Ranks    []int32
	Conflict *mesh.Spec // a part of the spec that is proved impossible by itself
}

// The work that is spent on an answer, and then on making a conflict smaller,
// in edges and detours tried beyond one pass over the demands.
const (
	searchWork = 20_000_000
	shrinkWork = 20_000_000
)

const (
	// mostShrunk is the size of conflict beyond which that work would not get far.
	mostShrunk = 5000
	// trialShare divides the work that is left, so that one hard trial cannot use it all.
	trialShare = 8
)

// Meet changes the ranks of a whole mesh, as little as it readily can, to fit
// spec. The spec must have passed its Check.
func Meet(ctx context.Context, spec mesh.Spec, whole []int32) Answer {
	s := newSearch(withoutIdle(spec), whole)
	switch s.run(ctx, searchWork) {
	case met:
		return Answer{Ranks: s.ranks}
	case refuted:
		conflict := shrink(ctx, s.conflict(), whole)
		return Answer{Conflict: &conflict}
	}
	return Answer{}
}

// withoutIdle leaves out repeats, and what a failure has made true by itself.
// After that, dropping any entry can only make the spec easier to meet.
func withoutIdle(spec mesh.Spec) mesh.Spec {
	n := spec.Routers
	links := spec.Links()
	out := mesh.Spec{Routers: n, FailedRouters: distinct(spec.FailedRouters), Allow: distinct(spec.Allow)}
	for _, c := range spec.FailedCables {
		if !slices.Contains(out.FailedRouters, c.A) && !slices.Contains(out.FailedRouters, c.B) {
			out.FailedCables = append(out.FailedCables, mesh.Cable{A: min(c.A, c.B), B: max(c.A, c.B)})
		}
	}
	out.FailedCables = distinct(out.FailedCables)
	out.Forbid = slices.DeleteFunc(distinct(spec.Forbid), func(d mesh.Detour) bool {
		return !links[d.Src*n+d.Via] || !links[d.Via*n+d.Dst]
	})
	return out
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) []T {
	var out []T
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			out = append(out, item)
		}
	}
	return out
}
