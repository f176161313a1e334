package check

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// Limits on an exhaustion. The work counts worms looked at.
const (
	mostBits       = 256 // buffers, and headers
	exhaustionWork = 1 << 26
)

var errTooLarge = reject("the network is too large to try every placing of worms")

// few is a set of buffers, or of headers.
type few [mostBits / 64]uint64

func (s few) with(i int32) few { s[i/64] |= 1 << (i % 64); return s }
func (s few) has(i int32) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s few) or(t few) few     { return few{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }
func (s few) and(t few) few    { return few{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }
func (s few) less(t few) few   { return few{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]} }
func (s few) empty() bool      { return s == few{} }

func (s few) all(yield func(int32) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// worm is a packet that lies in some buffers, the tail first, and may have any of some headers.
type worm struct {
	path                   []route.Buffer
	holds, awaits, headers few
}

// exhaustion tries every set of worms in which each buffer holds one.
type exhaustion struct {
	// Sets of headers: those that a source can put into a buffer, and those that can move from one to another.
	entering [mostBits]few
	moving   [mostBits][mostBits]few
	// stopping lists what heads wait for in each buffer, as worms of no length.
	stopping [mostBits][]worm
	worms    []worm
	work     int
}

// Exhaust confirms that every packet can arrive, and that no worms can get to where they block each other.
func Exhaust(ctx context.Context, r *route.Design) error {
	w, e := newWalker(r), new(exhaustion)
	switch {
	case w.hashed || w.Messages != nil || r.Plan != nil:
		return reject("exhaustion does not cover hashes, OFC, or messages that cause others")
	case w.buffers.Count() > mostBits:
		return errTooLarge
	}
	headers, fault := int32(0), error(nil)
	err := w.survey(ctx, func(starts []position) []position {
		if headers == mostBits {
			fault = cmp.Or(fault, errTooLarge)
		} else if fault == nil {
			fault = e.add(w, starts, headers)
			headers++
		}
		return nil
	})
	if headers == 0 {
		fault = errIdle
	}
	if err := cmp.Or(err, fault); err != nil {
		return err
	}
	for tail := range route.Buffer(w.buffers.Count()) {
		e.lay(worm{
			path:    []route.Buffer{tail},
			holds:   few{}.with(tail),
			headers: few{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)},
		})
	}
	if blocks := e.block(nil, few{}, few{}, e.worms); e.work > exhaustionWork {
		return errTooLarge
	} else if blocks {
		return reject("some worms can get into place, and then block each other")
	}
	return nil
}

// add records the moves of one header, and confirms that from everywhere it can arrive.
func (e *exhaustion) add(w *walker, starts []position, header int32) error {
	var reached, arriving few
	lost := starts[0].multicast()
	w.reach(starts, func(p position, next []position) {
		var awaits few
		from, inBuffer := w.buffer(p)
		lost = lost || p.misdelivered() || len(next) == 0 && !p.arrived()
		for _, q := range next {
			switch to, waits := w.buffer(q); {
			case q.misdelivered():
				lost = true
			case !waits && inBuffer:
				arriving = arriving.with(from)
			case waits && inBuffer:
				awaits, e.moving[from][to] = awaits.with(to), e.moving[from][to].with(header)
			case waits:
				e.entering[to] = e.entering[to].with(header)
			}
		}
		if !inBuffer || arriving.has(from) {
			return
		}
		reached = reached.with(from)
		i := slices.IndexFunc(e.stopping[from], func(head worm) bool { return head.awaits == awaits })
		if i < 0 {
			i = len(e.stopping[from])
			e.stopping[from] = append(e.stopping[from], worm{awaits: awaits})
		}
		e.stopping[from][i].headers = e.stopping[from][i].headers.with(header)
	})
	for before := (few{}); before != arriving; {
		before = arriving
		for from := range reached.less(before).all {
			for to := range before.all {
				if e.moving[from][to].has(header) {
					arriving = arriving.with(from)
				}
			}
		}
	}
	if lost || !reached.less(arriving).empty() {
		return reject("a packet for terminal %d does not arrive, or is multicast", starts[0].header.Dest)
	}
	return nil
}

// lay lists the blocked worms that start as w does.
func (e *exhaustion) lay(w worm) {
	e.work += mostBits
	if e.work > exhaustionWork {
		return
	}
	head := w.path[len(w.path)-1]
	for _, stop := range e.stopping[head] {
		if headers := w.headers.and(stop.headers); !headers.empty() {
			e.worms = append(e.worms, worm{path: w.path, holds: w.holds, awaits: stop.awaits, headers: headers})
		}
	}
	for to := range route.Buffer(mostBits) {
		if headers := w.headers.and(e.moving[head][to]); !headers.empty() && !w.holds.has(to) {
			e.lay(worm{path: append(slices.Clip(w.path), to), holds: w.holds.with(to), headers: headers})
		}
	}
}

// block reports whether some of the others can be added to the chosen worms, so that all get into place and hold all that they await.
func (e *exhaustion) block(chosen []worm, held, awaited few, others []worm) bool {
	others = slices.DeleteFunc(slices.Clone(others), func(w worm) bool { return !w.holds.and(held).empty() })
	// A worm is of no use if it awaits a buffer that none can hold.
	var holdable few
	for count := -1; count != len(others); {
		count = len(others)
		holdable = held
		e.work = e.work + len(others)
		for _, w := range others {
			holdable = holdable.or(w.holds)
		}
		others = slices.DeleteFunc(others, func(w worm) bool { return !w.awaits.less(holdable).empty() })
	}
	missing := awaited.less(held)
	if e.work > exhaustionWork || !missing.less(holdable).empty() || !e.canArrive(chosen, map[string]bool{}) {
		return false
	}
	if chosen != nil && missing.empty() {
		return true
	}
	wanted := int32(-1)
	for wanted = range missing.all {
		break
	}
	// Once a worm has failed, no later choice needs to try it again.
	for i := len(others) - 1; i >= 0 && e.work <= exhaustionWork; i-- {
		if w := others[i]; wanted < 0 || w.holds.has(wanted) {
			others, e.work = slices.Delete(others, i, i+1), e.work+len(others)
			if e.block(append(slices.Clip(chosen), w), held.or(w.holds), awaited.or(w.awaits), others) {
				return true
			}
		}
	}
	return false
}

// canArrive runs time backwards, in every way, until all worms are in their sources.
func (e *exhaustion) canArrive(worms []worm, seen map[string]bool) bool {
	worms = slices.DeleteFunc(slices.Clone(worms), func(w worm) bool { return !w.headers.and(e.entering[w.path[0]]).empty() })
	if len(worms) == 0 {
		return true
	}
	var held few
	var key []byte
	for _, w := range worms {
		held = held.or(w.holds)
		key = fmt.Append(key, w.path, w.headers)
	}
	e.work += 256 * len(worms)
	if seen[string(key)] || e.work > exhaustionWork {
		return false
	}
	seen[string(key)] = true
	for i, w := range worms {
		last := len(w.path) - 1
		for from := range route.Buffer(mostBits) {
			if headers := w.headers.and(e.moving[from][w.path[0]]); !headers.empty() && !held.has(from) {
				worms[i] = worm{
					path:    append([]route.Buffer{from}, w.path[:last]...),
					holds:   w.holds.with(from).less(few{}.with(w.path[last])),
					headers: headers,
				}
				if e.canArrive(worms, seen) {
					return true
				}
			}
		}
		worms[i] = w
	}
	return false
}
