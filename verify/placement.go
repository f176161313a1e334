package verify

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// maxRetreats bounds the steps that are tried for one group of worms.
const maxRetreats = 1 << 15

// placement is a way for worms to get into place. It is found backwards, by taking them out again.
type placement struct {
	worms []worm
	moves []int // who takes each step, the last step first
}

// worm is a shape on its way back to its source.
type worm struct {
	shape
	path    []route.Buffer // from its tail now to where its head ends up
	headers headerSet      // that can come all that way
	gone    bool
	cause   sender // of one that has gone back into a queue
}

func (w worm) lies() []route.Buffer {
	if w.gone {
		return nil
	}
	return w.path[:len(w.holds)]
}

func (p placement) buffers() (held []route.Buffer) {
	for _, w := range p.worms {
		held = append(held, w.holds...)
	}
	return held
}

type retreat struct {
	*wormSearch
	seen  map[string]bool
	steps int
}

// place reports whether it is sure, when it finds no way.
func (w *wormSearch) place(shapes []shape) (_ *placement, sure bool) {
	var start placement
	for _, s := range shapes {
		headers := s.wait.headers
		for i := 1; i < len(s.holds); i++ {
			headers = w.moving(headers, s.holds[i-1], s.holds[i])
		}
		start.worms = append(start.worms, worm{shape: s, path: s.holds, headers: headers})
	}
	r := &retreat{wormSearch: w, seen: map[string]bool{}}
	placed := r.undo(start)
	w.literals += 64 * r.steps
	return placed, r.steps <= maxRetreats
}

// undo takes out every worm that can leave while the others stand still, which can do no harm. Then it tries each step of each.
func (r *retreat) undo(p placement) *placement {
	for again := true; again; {
		again = false
		for i := range p.worms {
			if out := r.leave(p, i); out != nil {
				p, again = *out, true
			}
		}
	}
	if !slices.ContainsFunc(p.worms, func(w worm) bool { return !w.gone }) {
		return &p
	}
	for i := range p.worms {
		for _, before := range r.stepsBack(p, i, r.seen) {
			if placed := r.undo(before); placed != nil {
				return placed
			}
		}
	}
	return nil
}

// leave is p once worm i has gone back to a source by itself, or nil.
func (r *retreat) leave(p placement, i int) *placement {
	seen := map[string]bool{}
	for todo := []placement{p}; len(todo) > 0 && !p.worms[i].gone; todo = todo[1:] {
		out, w := todo[0], todo[0].worms[i]
		steps, tail := len(w.holds), w.path[0]
		var sent headerSet
		if !r.buffers.IsQueue(tail) {
			sent = both(nil, w.headers, r.entering[tail])
		} else if sent, w.cause = r.causedFreely(out, i); sent != nil {
			steps += len(w.cause.cause.Path) - 1
		}
		if sent != nil {
			w.gone, w.headers = true, sent
			return new(out.after(i, w, steps))
		}
		todo = append(todo, r.stepsBack(out, i, seen)...)
	}
	return nil
}

// causedFreely finds a header for worm i, whose tail is in a queue, such that its cause finds the way there free.
func (r *retreat) causedFreely(p placement, i int) (headerSet, sender) {
	for id := range p.worms[i].headers.all {
		s := r.caused[[2]int32{p.worms[i].path[0], id}]
		if !slices.ContainsFunc(s.cause.Path, func(b route.Buffer) bool { return p.holder(b, i) }) {
			return headerSet{{index: id / 64, bits: 1 << (id % 64)}}, s
		}
	}
	return nil, sender{}
}

// holder reports whether a worm other than but lies in buffer b.
func (p placement) holder(b route.Buffer, but int) bool {
	for i, w := range p.worms {
		if i != but && slices.Contains(w.lies(), b) {
			return true
		}
	}
	return false
}

func (p placement) after(i int, w worm, steps int) placement {
	p = placement{worms: slices.Clone(p.worms), moves: slices.Concat(p.moves, slices.Repeat([]int{i}, steps))}
	p.worms[i] = w
	return p
}

// stepsBack lists where worm i can have been one step earlier, but for what has been seen.
func (r *retreat) stepsBack(p placement, i int, seen map[string]bool) (all []placement) {
	w := p.worms[i]
	if w.gone || r.buffers.IsQueue(w.path[0]) {
		return nil
	}
	for _, b := range r.feeding[w.path[0]] {
		headers := r.moving(w.headers, b, w.path[0])
		r.steps++
		if r.steps > maxRetreats || headers == nil || p.holder(b, -1) {
			continue
		}
		before := p.after(i, worm{shape: w.shape, path: slices.Concat([]route.Buffer{b}, w.path), headers: headers}, 1)
		if key := before.key(); !seen[key] {
			seen[key], all = true, append(all, before)
		}
	}
	return all
}

func (p placement) key() string {
	var key []byte
	for _, w := range p.worms {
		key = binary.AppendUvarint(key, uint64(len(w.lies())))
		if w.gone {
			continue
		}
		for _, b := range w.lies() {
			key = binary.AppendUvarint(key, uint64(b))
		}
		for _, word := range w.headers {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(word.index)+1), word.bits)
		}
		key = append(key, 0)
	}
	return string(key)
}

// showWorms records every buffer that the worms hold. Worms of one buffer each are a knot.
func (r *Result) showWorms(ctx context.Context, x *explorer, ws *waits, p *placement) (*check.Certificate, error) {
	evidence := &check.Certificate{Method: proofs.Knot, Moves: p.moves}
	slices.Reverse(evidence.Moves)
	var held []blocked
	var numbers []int
	for i, w := range p.worms {
		var h route.Header
		for id := range w.headers.all {
			h = ws.headers[id]
		}
		source, path := w.cause, w.path[1:]
		if source.cause == nil {
			source = x.senderInto(h, w.path[0])
			path = w.path
		}
		packet := source.packet(h, path, x.current.chained)
		if len(w.holds) > 1 {
			evidence.Method = proofs.Worms
			packet.Holds = len(w.holds)
		}
		evidence.Packets = append(evidence.Packets, packet)
		for k := range w.holds {
			part, awaited := packet, w.wait.options
			part.Path = packet.Path[:len(packet.Path)-len(w.holds)+k+1]
			if k+1 < len(w.holds) {
				awaited = options{w.holds[k+1]}
			}
			held = append(held, blocked{packet: part, wait: awaited})
			numbers = append(numbers, i+1)
		}
	}
	err := r.showBlocked(ctx, x, held)
	if evidence.Method == proofs.Worms {
		r.Reason = fmt.Sprintf("under wormhole %s can stretch over %d buffers, so that every choice of every head is one of those", words.Count(len(p.worms), "long packet"), len(held))
		for k := range r.Knot {
			r.Knot[k].Worm = numbers[k]
		}
	}
	return evidence, err
}

// senderInto is a terminal that can put a packet straight into buffer b.
func (x *explorer) senderInto(h route.Header, b route.Buffer) sender {
	at := x.fabric.Channels()[x.buffers.Hop(b).Channel].From
	i := slices.IndexFunc(x.fabric.Attached(at), func(t fabric.TerminalID) bool {
		return t != h.Dest && slices.Contains(x.routing.Headers(nil, t, h.Dest), h) &&
			slices.ContainsFunc(x.routing.Next(nil, at, route.AtTerminal(t), h), func(hop route.Hop) bool {
				behind, _ := x.buffers.Behind(hop)
				return behind == b
			})
	})
	return sender{terminal: x.fabric.Attached(at)[i]}
}
