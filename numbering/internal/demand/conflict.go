package demand

import (
	"cmp"
	"context"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// conflict spells the core out as a spec, with the failures that took away
// the detours it could have used.
func (s *search) conflict() mesh.Spec {
	out := mesh.Spec{Routers: s.spec.Routers}
	allowed := len(s.spec.Allow)
	forbidden := len(s.spec.Forbid)
	for _, reason := range s.core {
		switch {
		case reason < allowed:
			out.Allow = append(out.Allow, s.spec.Allow[reason])
			s.explainMissing(&out, s.spec.Allow[reason])
		case reason < allowed+forbidden:
			out.Forbid = append(out.Forbid, s.spec.Forbid[reason-allowed])
		default:
			p := s.cut[reason-allowed-forbidden]
			out.FailedCables = append(out.FailedCables, mesh.Cable{A: p.src, B: p.dst})
			for via := range s.spec.Routers {
				if via != p.src && via != p.dst {
					s.explainMissing(&out, mesh.Detour{Src: p.src, Via: via, Dst: p.dst})
				}
			}
		}
	}
	return withoutIdle(out)
}

// explainMissing adds to out one failure that removes d, if any does.
func (s *search) explainMissing(out *mesh.Spec, d mesh.Detour) {
	if s.exists(d) {
		return
	}
	for _, r := range []int{d.Src, d.Via, d.Dst} {
		if slices.Contains(s.spec.FailedRouters, r) {
			out.FailedRouters = append(out.FailedRouters, r)
			return
		}
	}
	cable := mesh.Cable{A: d.Src, B: d.Via}
	if first, _ := s.channels(d); s.links[first] {
		cable = mesh.Cable{A: d.Via, B: d.Dst}
	}
	out.FailedCables = append(out.FailedCables, cable)
}

// shrink drops each entry of a conflict that it remains a conflict without.
func shrink(ctx context.Context, conflict mesh.Spec, whole []int32) mesh.Spec {
	work := shrinkWork
	if len(conflict.Allow)+len(conflict.Forbid)+len(conflict.FailedCables) > mostShrunk {
		return conflict
	}
	stillRefuted := func() bool {
		if work <= 0 || ctx.Err() != nil {
			return false
		}
		s := newSearch(conflict, whole)
		outcome := s.run(ctx, work/trialShare)
		work -= s.work + len(whole)
		return outcome == refuted
	}
	dropNeedless(&conflict.Allow, stillRefuted)
	dropNeedless(&conflict.Forbid, stillRefuted)
	dropNeedless(&conflict.FailedCables, stillRefuted)
	dropNeedless(&conflict.FailedRouters, stillRefuted)
	slices.SortFunc(conflict.FailedCables, func(x, y mesh.Cable) int { return cmp.Or(x.A-y.A, x.B-y.B) })
	return conflict
}

// dropNeedless takes out each item in turn, the last first, and puts it back unless the rest are still refuted.
func dropNeedless[T any](items *[]T, stillRefuted func() bool) {
	for i := len(*items) - 1; i >= 0; i-- {
		item := (*items)[i]
		*items = slices.Delete(*items, i, i+1)
		if !stillRefuted() {
			*items = slices.Insert(*items, i, item)
		}
	}
}
