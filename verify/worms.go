package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/route"
)

// Limits on the search for worms. They count work and not time, so the verdict is the same on every machine.
const (
	maxShapeBuffers = 1 << 21 // in all the shapes of one formula
	maxConflicts    = 20_000  // for one solve
	maxLiterals     = 1 << 27 // over all solves
)

// shape is a blocked worm: the buffers that it holds, the tail first, and what its head waits for.
type shape struct {
	holds []route.Buffer
	wait  *wait
}

// wormSearch looks for worms that block each other, and that traffic can put in place.
type wormSearch struct {
	*waits
	usable  []bool // no other buffer can be part of a deadlock
	longest int

	feeding  [][]route.Buffer
	shapes   []shape
	size     int  // of the shapes, in buffers
	longer   bool // there are worms beyond the length tried
	literals int
}

// run finds a placement, and then one among ever fewer of its buffers. Without any, it reports whether it has ruled out every one.
func (w *wormSearch) run(ctx context.Context) (placed *placement, exhausted bool) {
	w.feeding = w.feeders()
	placed, exhausted = w.find(ctx)
	if placed == nil {
		return nil, exhausted
	}
	w.literals = maxLiterals - maxLiterals/8
	for _, spared := range placed.buffers() {
		if held := placed.buffers(); slices.Contains(held, spared) && w.literals <= maxLiterals {
			clear(w.usable)
			for _, b := range held {
				w.usable[b] = b != spared
			}
			if smaller, _ := w.find(ctx); smaller != nil {
				placed = smaller
			}
		}
	}
	return placed, false
}

// find tries ever longer worms.
func (w *wormSearch) find(ctx context.Context) (placed *placement, exhausted bool) {
	tails := w.nearestFirst()
	for length := 1; ctx.Err() == nil; length += 1 + length/4 {
		w.shapes = w.shapes[:0]
		w.size = 0
		w.longer = false
		whole := true
		for _, tail := range tails {
			whole = w.size <= maxShapeBuffers
			if !whole {
				break
			}
			var headers headerSet
			for _, each := range w.of[tail] {
				headers = either(nil, headers, each.headers)
			}
			w.extend([]route.Buffer{tail}, headers, length)
		}
		placed, exhausted = w.solve(ctx)
		if placed != nil {
			return placed, false
		}
		if !w.longer || length >= w.longest || w.literals > maxLiterals {
			return nil, exhausted && !w.longer && whole && w.size <= maxShapeBuffers
		}
	}
	return nil, false
}

// nearestFirst lists the usable buffers outward from one, so that those which fit the limits lie together.
func (w *wormSearch) nearestFirst() (order []route.Buffer) {
	left := slices.Clone(w.usable)
	take := func(buffers ...route.Buffer) {
		for _, b := range buffers {
			if left[b] {
				left[b], order = false, append(order, b)
			}
		}
	}
	for start, i := 0, 0; start < len(left); start++ {
		for take(route.Buffer((start + len(left)/2) % len(left))); i < len(order); i++ {
			take(w.feeding[order[i]]...)
			for _, each := range w.of[order[i]] {
				take(each.options...)
			}
		}
	}
	return order
}

// extend adds the shapes that start with these buffers, which packets with these headers can pass in a row.
func (w *wormSearch) extend(holds []route.Buffer, headers headerSet, length int) {
	head := holds[len(holds)-1]
	var onward []route.Buffer
	w.size++
	for i, each := range w.of[head] {
		if both(nil, headers, each.headers) == nil {
			continue
		}
		onward = append(onward, each.options...)
		if !each.exits && each.options.within(w.usable) {
			w.shapes = append(w.shapes, shape{holds: holds, wait: &w.of[head][i]})
			w.size = w.size + len(holds)
		}
	}
	slices.Sort(onward)
	for _, to := range slices.Compact(onward) {
		switch {
		case !w.usable[to] || w.buffers.IsQueue(to) || slices.Contains(holds, to):
		case len(holds) == length || w.size > maxShapeBuffers:
			w.longer = true
		default:
			w.extend(append(slices.Clip(holds), to), w.moving(headers, head, to), length)
		}
	}
}

// formula has a variable for each shape, then one for each buffer that says it is held, and then helpers.
func (w *wormSearch) formula() (variables int, clauses []int32) {
	held := func(b route.Buffer) int32 { return int32(len(w.shapes)) + b + 1 }
	holders := make([][]int32, len(w.of))
	awaiting := make([][]int32, len(w.of))
	for i, s := range w.shapes {
		for _, b := range s.holds {
			holders[b] = append(holders[b], int32(i+1))
		}
		for _, b := range s.wait.options {
			awaiting[b], clauses = append(awaiting[b], int32(i+1)), append(clauses, -int32(i+1), held(b), 0)
		}
	}
	// Here a buffer counts as held only if some worm waits for it, and every tail must be one such.
	var some []int32
	for i, s := range w.shapes {
		clauses = append(clauses, -int32(i+1), held(s.holds[0]), 0)
	}
	next := held(route.Buffer(len(w.of)))
	for b, list := range holders {
		some = append(some, held(route.Buffer(b)))
		clauses = append(append(append(clauses, -some[b]), list...), 0)
		clauses = append(append(append(clauses, -some[b]), awaiting[b]...), 0)
		// At most one worm holds it: a helper says that one of those so far does.
		for i, worm := range list {
			clauses = append(clauses, -worm, next, 0)
			if i > 0 {
				clauses = append(clauses, -(next - 1), next, 0, -(next - 1), -worm, 0)
			}
			next++
		}
	}
	return int(next - 1), append(append(clauses, some...), 0)
}

// solve asks for worms that block each other, and rules out each group that cannot get into place.
func (w *wormSearch) solve(ctx context.Context) (placed *placement, exhausted bool) {
	variables, clauses := w.formula()
	certain := true
	// Small formulas are charged more than their size, for the schedules that follow them.
	for w.literals <= maxLiterals {
		w.literals += len(clauses) + 1<<15
		status, model := sat.Solve(ctx, variables, clauses, sat.Options{Conflicts: maxConflicts})
		if status == sat.Unknown {
			w.literals += maxLiterals / 8
		}
		if status != sat.Satisfiable {
			return nil, certain && status == sat.Unsatisfiable
		}
		group := w.closedGroup(ctx, model)
		placed, sure := w.place(w.trimmed(group))
		if placed != nil {
			return placed, false
		}
		// The fewer worms a clause names, the more it rules out.
		for i := len(group) - 1; sure && i >= 0; i-- {
			fewer := slices.Delete(slices.Clone(group), i, i+1)
			if placed, known := w.place(w.whole(fewer)); placed == nil && known {
				group = fewer
			}
		}
		for _, i := range group {
			clauses = append(clauses, -(i + 1))
		}
		clauses = append(clauses, 0)
		certain = certain && sure
	}
	return nil, false
}

// closedGroup is the smallest group of the model's worms that wait only for each other.
func (w *wormSearch) closedGroup(ctx context.Context, model []bool) (group []int32) {
	var chosen []int32
	holder := map[route.Buffer]int{}
	for i, s := range w.shapes {
		if model[i+1] {
			for _, b := range s.holds {
				holder[b] = len(chosen)
			}
			chosen = append(chosen, int32(i))
		}
	}
	g := cdg.NewSparse(len(chosen))
	for from, i := range chosen {
		for _, b := range w.shapes[i].wait.options {
			g.Add(from, holder[b])
		}
	}
	tangles, _ := cdg.Tangles(context.WithoutCancel(ctx), g)
	for _, tangle := range tangles {
		leaves := func(from int32) bool {
			return slices.ContainsFunc(successors(g, int(from)), func(to int32) bool {
				_, in := slices.BinarySearch(tangle, to)
				return !in
			})
		}
		if (group == nil || len(tangle) < len(group)) && !slices.ContainsFunc(tangle, leaves) {
			group = tangle
		}
	}
	for k := range group {
		group[k] = chosen[group[k]]
	}
	return group
}

func (w *wormSearch) whole(group []int32) (worms []shape) {
	for _, i := range group {
		worms = append(worms, w.shapes[i])
	}
	return worms
}

// trimmed cuts off the tails that none of the group waits for.
func (w *wormSearch) trimmed(group []int32) []shape {
	worms := w.whole(group)
	awaited := map[route.Buffer]bool{}
	for _, s := range worms {
		for _, b := range s.wait.options {
			awaited[b] = true
		}
	}
	for i, s := range worms {
		worms[i].holds = s.holds[slices.IndexFunc(s.holds, func(b route.Buffer) bool { return awaited[b] }):]
	}
	return worms
}
