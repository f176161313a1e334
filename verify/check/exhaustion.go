package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// The work of an exhaustion is counted in worms looked at, so that its answer does not depend on the computer.
const (
	maxWork = 1 << 26
	// layWork is that of laying one worm, which looks at every buffer.
	layWork = smallSetSize
	// backwardWork is that for each worm in one step back in time, which does so too.
	backwardWork = smallSetSize
)

var errTooLarge = reject("the network is too large to try every placing of worms")

// Exhaust confirms that every packet of a small design can arrive, and that no worms can get to where
// they block each other. It needs no evidence, since it tries every placing.
// Like Routing, it rejects a design whose scope has a gap that could overturn the proof.
func Exhaust(ctx context.Context, routing route.Routing) error {
	design := route.DesignOf(routing)
	if err := design.Check(); err != nil {
		return reject("%v", err)
	}
	proof := &Certificate{Method: proofs.Exhaustion}
	if err := proof.Within(design.Scope); err != nil {
		return err
	}
	return exhaustion(ctx, newWalker(design), proof)
}

// exhaustion: of all the sets of worms that can get into place, with one worm to a buffer, none blocks itself.
func exhaustion(ctx context.Context, w *walker, _ *Certificate) error {
	if w.design.IsHashed() || w.design.Messages != nil || w.design.Plan != nil {
		return reject("exhaustion does not cover hashes, OFC, or messages that cause others")
	}
	moves, err := tabulateMoves(ctx, w)
	if err != nil {
		return err
	}

	s := &wormSearch{moveTable: moves}
	for tail := range route.Buffer(w.buffers.Count()) {
		s.lay(worm{path: []route.Buffer{tail}, holds: setOf(tail), headers: fullSet})
	}
	blocks := s.canBlock(wormSet{}, s.worms)

	if s.isOverLimit() {
		return errTooLarge
	}
	if blocks {
		return reject("some worms can get into place, and then block each other")
	}
	return nil
}

// worm is a blocked packet.
type worm struct {
	path    []route.Buffer // where it lies, the tail first
	holds   smallSet       // the same buffers
	awaits  smallSet       // the buffers that its head may enter
	headers smallSet       // with any of these it can lie so
}

// wormSet is some worms that share no buffer.
type wormSet struct {
	worms         []worm
	held, awaited smallSet
}

func (s wormSet) with(w worm) wormSet {
	return wormSet{
		worms:   append(slices.Clip(s.worms), w),
		held:    s.held.union(w.holds),
		awaited: s.awaited.union(w.awaits),
	}
}

// wormSearch tries every set of worms. Once it is over its limit of work, its answers mean nothing.
type wormSearch struct {
	*moveTable
	worms []worm // all that there can be
	work  int
}

func (s *wormSearch) isOverLimit() bool { return s.work > maxWork }

// lay lists the blocked worms whose paths start with that of w.
func (s *wormSearch) lay(w worm) {
	s.work += layWork
	if s.isOverLimit() {
		return
	}

	head := w.path[len(w.path)-1]
	for _, wait := range s.waits[head] {
		headers := w.headers.intersection(wait.headers)
		if !headers.isEmpty() {
			s.worms = append(s.worms, worm{path: w.path, holds: w.holds, awaits: wait.buffers, headers: headers})
		}
	}

	for to := range route.Buffer(smallSetSize) {
		headers := w.headers.intersection(s.moving[head][to])
		if !headers.isEmpty() && !w.holds.has(to) {
			s.lay(worm{path: append(slices.Clip(w.path), to), holds: w.holds.with(to), headers: headers})
		}
	}
}

// canBlock reports whether some candidates can be added to the chosen worms,
// so that all get into place and hold every buffer that they await.
func (s *wormSearch) canBlock(chosen wormSet, candidates []worm) bool {
	candidates, holdable := s.useful(candidates, chosen.held)
	missing := chosen.awaited.minus(chosen.held)
	if s.isOverLimit() || !missing.isWithin(holdable) {
		return false
	}
	if !s.canGetIntoPlace(chosen.worms, map[string]bool{}) {
		return false
	}

	wanted, isMissing := missing.least()
	if !isMissing && len(chosen.worms) > 0 {
		return true
	}

	// Any worm may be the first. After that, some worm has to hold the wanted buffer.
	for i := len(candidates) - 1; i >= 0 && !s.isOverLimit(); i-- {
		w := candidates[i]
		if isMissing && !w.holds.has(wanted) {
			continue
		}
		// If this worm fails here, no later choice needs to try it again.
		s.work += len(candidates)
		candidates = slices.Delete(candidates, i, i+1)
		if s.canBlock(chosen.with(w), candidates) {
			return true
		}
	}
	return false
}

// useful copies the candidates that need no held buffer, and await none that could never be held.
// It also gives the buffers that could.
func (s *wormSearch) useful(candidates []worm, held smallSet) (kept []worm, holdable smallSet) {
	kept = slices.DeleteFunc(slices.Clone(candidates), func(w worm) bool { return w.holds.meets(held) })
	for {
		before := len(kept)
		s.work += before

		holdable = held
		for _, w := range kept {
			holdable = holdable.union(w.holds)
		}
		kept = slices.DeleteFunc(kept, func(w worm) bool { return !w.awaits.isWithin(holdable) })
		if len(kept) == before {
			return kept, holdable
		}
	}
}

// canGetIntoPlace runs time backwards, in every way that has not been tried, until all worms are in their sources.
func (s *wormSearch) canGetIntoPlace(worms []worm, tried map[string]bool) bool {
	// A worm whose tail has come straight from a source can go back there, and is then in nobody's way.
	worms = slices.DeleteFunc(slices.Clone(worms), func(w worm) bool { return w.headers.meets(s.entering[w.path[0]]) })
	if len(worms) == 0 {
		return true
	}

	var held smallSet
	var state []byte
	for _, w := range worms {
		held = held.union(w.holds)
		state = fmt.Append(state, w.path, w.headers)
	}
	s.work += backwardWork * len(worms)
	if tried[string(state)] || s.isOverLimit() {
		return false
	}
	tried[string(state)] = true

	for i, w := range worms {
		for from := range route.Buffer(smallSetSize) {
			headers := w.headers.intersection(s.moving[from][w.path[0]])
			if headers.isEmpty() || held.has(from) {
				continue
			}
			worms[i] = w.backInto(from, headers)
			if s.canGetIntoPlace(worms, tried) {
				return true
			}
		}
		worms[i] = w
	}
	return false
}

// backInto is w one step earlier, when its tail lay in a buffer from which these headers move on to its path.
func (w worm) backInto(tail route.Buffer, headers smallSet) worm {
	last := len(w.path) - 1
	return worm{
		path:    append([]route.Buffer{tail}, w.path[:last]...),
		holds:   w.holds.with(tail).minus(setOf(w.path[last])),
		headers: headers,
	}
}
