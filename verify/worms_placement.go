package verify

import (
	"encoding/binary"
	"slices"

	"github.com/boomgate/boomgate/route"
)

const (
	// maxStepsBack bounds the steps that are tried for one group of worms.
	maxStepsBack = 1 << 15
	// workPerStepBack is what each counts toward maxWormWork.
	workPerStepBack = 64
)

// placement is a way for worms to get into place. It is found backwards:
// from the deadlock, the worms step back one buffer at a time until all are in their sources.
type placement struct {
	worms []worm
	moves []int // which worm takes each step, the last step first
}

// worm is a shape on its way back to its source.
type worm struct {
	shape
	path     []route.Buffer // from its tail now to where its head ends up
	headers  headerSet      // those that can come all that way
	inSource bool
	causedBy sender // if its source is a terminal's queue
}

// buffersNow are those that the worm holds at this point.
func (w worm) buffersNow() []route.Buffer {
	if w.inSource {
		return nil
	}
	return w.path[:len(w.holds)]
}

// finalBuffers are those that the worms hold in the deadlock.
func (p placement) finalBuffers() []route.Buffer {
	var held []route.Buffer
	for _, w := range p.worms {
		held = append(held, w.holds...)
	}
	return held
}

// noWorm has isHeld count every worm.
const noWorm = -1

// isHeld reports whether a worm other than except lies in buffer b.
func (p placement) isHeld(b route.Buffer, except int) bool {
	for i, w := range p.worms {
		if i != except && slices.Contains(w.buffersNow(), b) {
			return true
		}
	}
	return false
}

func (p placement) allInSources() bool {
	return !slices.ContainsFunc(p.worms, func(w worm) bool { return !w.inSource })
}

// with is a copy of p in which worm i has become w, by so many steps back.
func (p placement) with(i int, w worm, steps int) placement {
	worms := slices.Clone(p.worms)
	worms[i] = w
	return placement{worms: worms, moves: slices.Concat(p.moves, slices.Repeat([]int{i}, steps))}
}

// key is the same for placements from which the same steps back are open.
func (p placement) key() string {
	var key []byte
	for _, w := range p.worms {
		key = binary.AppendUvarint(key, uint64(len(w.buffersNow())))
		if w.inSource {
			continue
		}
		for _, b := range w.buffersNow() {
			key = binary.AppendUvarint(key, uint64(b))
		}
		for _, word := range w.headers {
			key = binary.AppendUvarint(key, uint64(word.index)+1)
			key = binary.AppendUvarint(key, word.bits)
		}
		key = append(key, 0)
	}
	return string(key)
}

// placementSearch is the search for one group of worms.
type placementSearch struct {
	*wormSearch
	seen  map[string]bool // by key
	steps int             // toward maxStepsBack
}

// place looks for a way to put worms of these shapes in place. If it finds none, it reports whether it tried every way.
func (w *wormSearch) place(shapes []shape) (placed *placement, sure bool) {
	var deadlock placement
	for _, s := range shapes {
		headers := w.holding(len(s.holds), s.wait.headers)
		for i := 1; i < len(s.holds); i++ {
			headers = w.headersMoving(headers, s.holds[i-1], s.holds[i])
		}
		deadlock.worms = append(deadlock.worms, worm{shape: s, path: s.holds, headers: headers})
	}

	search := &placementSearch{wormSearch: w, seen: map[string]bool{}}
	placed = search.withdrawAll(deadlock)
	w.work += workPerStepBack * search.steps
	return placed, search.steps <= maxStepsBack
}

// withdrawAll takes every worm of p back to its source, or gives nil.
func (s *placementSearch) withdrawAll(p placement) *placement {
	p = s.withdrawFreeWorms(p)
	if p.allInSources() {
		return &p
	}

	// The rest are in each other's way, so they have to take turns.
	for i := range p.worms {
		for _, before := range s.stepsBack(p, i, s.seen) {
			if placed := s.withdrawAll(before); placed != nil {
				return placed
			}
		}
	}
	return nil
}

// withdrawFreeWorms takes out every worm that can go while the others stand still, which can do no harm.
func (s *placementSearch) withdrawFreeWorms(p placement) placement {
	for {
		progress := false
		for i := range p.worms {
			if without := s.withdrawAlone(p, i); without != nil {
				p = *without
				progress = true
			}
		}
		if !progress {
			return p
		}
	}
}

// withdrawAlone is p once worm i has gone back to a source by a shortest way. It is nil if it cannot, or is there.
func (s *placementSearch) withdrawAlone(p placement, i int) *placement {
	if p.worms[i].inSource {
		return nil
	}
	seen := map[string]bool{}
	for queue := []placement{p}; len(queue) > 0; queue = queue[1:] {
		if without := s.enterSource(queue[0], i); without != nil {
			return without
		}
		queue = append(queue, s.stepsBack(queue[0], i, seen)...)
	}
	return nil
}

// enterSource is p once worm i has gone back into a source right behind its tail, or nil if there is none.
func (s *placementSearch) enterSource(p placement, i int) *placement {
	w := p.worms[i]
	w.inSource = true
	tail := w.path[0]

	if !s.buffers.IsQueue(tail) {
		w.headers = intersection(w.headers, s.injected[tail])
		if w.headers == nil {
			return nil
		}
		return new(p.with(i, w, len(w.holds)))
	}

	// The worm is caused by a message in that queue, which must have found its way there free.
	for number := range w.headers.all {
		source := s.causedBy[queuedHeader{queue: tail, header: number}]
		way := source.cause.Path
		if slices.ContainsFunc(way, func(b route.Buffer) bool { return p.isHeld(b, i) }) {
			continue
		}
		w.headers = onlyHeader(number)
		w.causedBy = source
		return new(p.with(i, w, len(w.holds)+len(way)-1))
	}
	return nil
}

// stepsBack lists where worm i can have been one step earlier, but for what has been seen.
func (s *placementSearch) stepsBack(p placement, i int, seen map[string]bool) []placement {
	w := p.worms[i]
	tail := w.path[0]
	if w.inSource || s.buffers.IsQueue(tail) {
		return nil
	}

	var all []placement
	for _, b := range s.feeders[tail] {
		s.steps++
		if s.steps > maxStepsBack {
			continue
		}
		headers := s.headersMoving(w.headers, b, tail)
		if headers == nil || p.isHeld(b, noWorm) {
			continue
		}

		earlier := worm{shape: w.shape, path: slices.Concat([]route.Buffer{b}, w.path), headers: headers}
		before := p.with(i, earlier, 1)
		key := before.key()
		if !seen[key] {
			seen[key] = true
			all = append(all, before)
		}
	}
	return all
}
