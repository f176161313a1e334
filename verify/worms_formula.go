package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/sat"
	"github.com/boomgate/boomgate/route"
)

const (
	// workPerSolve is charged beside the size of a formula, for the search for a placement that follows it.
	workPerSolve = 1 << 15
	// workPerGivingUp is charged when the solver passes maxConflicts, so that this happens only a few times.
	workPerGivingUp = maxWormWork / 8
)

// solve asks for shapes that block each other, until some can be put in place. It rules out each group that cannot.
// If it finds no placement, it reports whether there is none among the shapes.
func (w *wormSearch) solve(ctx context.Context) (placed *placement, ruledOut bool) {
	f := w.deadlockFormula()
	allSure := true
	for w.work <= maxWormWork {
		w.work += len(f.clauses) + workPerSolve
		status, model := sat.Solve(ctx, f.variables, f.clauses, sat.Options{Conflicts: maxConflicts})
		if status == sat.Unknown {
			w.work += workPerGivingUp
		}
		if status != sat.Satisfiable {
			return nil, allSure && status == sat.Unsatisfiable
		}

		group := w.smallestClosedGroup(ctx, model)
		placed, sure := w.place(trimTails(w.shapesOf(group)))
		if placed != nil {
			return placed, false
		}
		if sure {
			group = w.unplaceableCore(group)
		} else {
			allSure = false
		}
		f.forbidTogether(group)
	}
	return nil, false
}

// formula is in conjunctive normal form, as sat.Solve takes it.
type formula struct {
	variables int
	clauses   []int32 // each ends with 0
}

// shapeVariable says that a worm of shape i is there. These are the first variables.
func shapeVariable(i int32) int32 { return i + 1 }

// deadlockFormula says that some shapes lie in different buffers, and that each waits only for buffers that are held.
func (w *wormSearch) deadlockFormula() *formula {
	// A buffer counts as blocking if one worm holds it and some worm waits for it. These variables come next.
	blocking := func(b route.Buffer) int32 { return int32(len(w.shapes)) + b + 1 }
	f := &formula{variables: len(w.shapes) + len(w.of)}

	holders := make([][]int32, len(w.of))
	waiters := make([][]int32, len(w.of))
	for i, s := range w.shapes {
		worm := shapeVariable(int32(i))
		for _, b := range s.holds {
			holders[b] = append(holders[b], worm)
		}
		for _, b := range s.wait.choices {
			waiters[b] = append(waiters[b], worm)
			f.implies(worm, blocking(b))
		}
	}

	// A worm whose tail nobody waits for could as well be shorter.
	for i, s := range w.shapes {
		f.implies(shapeVariable(int32(i)), blocking(s.holds[0]))
	}

	var someBlocking []int32
	for b := range route.Buffer(len(w.of)) {
		f.implies(blocking(b), holders[b]...)
		f.implies(blocking(b), waiters[b]...)
		f.atMostOne(holders[b])
		someBlocking = append(someBlocking, blocking(b))
	}
	f.add(someBlocking...)
	return f
}

// add says that one of the literals holds.
func (f *formula) add(literals ...int32) {
	f.clauses = append(f.clauses, literals...)
	f.clauses = append(f.clauses, 0)
}

// implies says that if the condition holds, so does one of the literals.
func (f *formula) implies(condition int32, literals ...int32) {
	f.clauses = append(f.clauses, -condition)
	f.add(literals...)
}

// atMostOne is the sequential encoding: a new variable for each literal says that it or one before it holds.
func (f *formula) atMostOne(literals []int32) {
	for i, literal := range literals {
		f.variables++
		soFar := int32(f.variables)
		f.implies(literal, soFar)
		if i > 0 {
			before := soFar - 1
			f.implies(before, soFar)
			f.implies(before, -literal)
		}
	}
}

// forbidTogether says that one of a group of shapes is not there.
func (f *formula) forbidTogether(group []int32) {
	var absent []int32
	for _, i := range group {
		absent = append(absent, -shapeVariable(i))
	}
	f.add(absent...)
}

// smallestClosedGroup is the fewest of the model's shapes that wait only for each other.
func (w *wormSearch) smallestClosedGroup(ctx context.Context, model []bool) []int32 {
	var chosen []int32
	holder := map[route.Buffer]int{} // a place in chosen
	for i := range int32(len(w.shapes)) {
		if !model[shapeVariable(i)] {
			continue
		}
		for _, b := range w.shapes[i].holds {
			holder[b] = len(chosen)
		}
		chosen = append(chosen, i)
	}

	waitsFor := cdg.NewSparse(len(chosen))
	for from, i := range chosen {
		for _, b := range w.shapes[i].wait.choices {
			waitsFor.Add(from, holder[b])
		}
	}

	// An empty group would pass for a deadlock, so this short step is not interrupted.
	tangles, _ := cdg.Tangles(context.WithoutCancel(ctx), waitsFor)
	var smallest []int32
	for _, tangle := range tangles {
		isSmaller := smallest == nil || len(tangle) < len(smallest)
		if isSmaller && isClosed(waitsFor, tangle) {
			smallest = tangle
		}
	}

	var group []int32
	for _, place := range smallest {
		group = append(group, chosen[place])
	}
	return group
}

// unplaceableCore leaves out of a group that cannot be put in place each shape without which that is still sure.
// The fewer shapes a clause names, the more it rules out.
func (w *wormSearch) unplaceableCore(group []int32) []int32 {
	for i := len(group) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(group), i, i+1)
		placed, sure := w.place(w.shapesOf(fewer))
		if placed == nil && sure {
			group = fewer
		}
	}
	return group
}

func (w *wormSearch) shapesOf(group []int32) []shape {
	var shapes []shape
	for _, i := range group {
		shapes = append(shapes, w.shapes[i])
	}
	return shapes
}

// trimTails cuts off, in place, the buffers at each tail that none of the shapes waits for.
func trimTails(shapes []shape) []shape {
	awaited := map[route.Buffer]bool{}
	for _, s := range shapes {
		for _, b := range s.wait.choices {
			awaited[b] = true
		}
	}
	for i, s := range shapes {
		newTail := slices.IndexFunc(s.holds, func(b route.Buffer) bool { return awaited[b] })
		shapes[i].holds = s.holds[newTail:]
	}
	return shapes
}
