package verify

import (
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// crawler is a packet in the oracle's network, where a buffer holds one flit.
type crawler struct {
	dest   fabric.TerminalID
	held   []route.Hop // the tail first
	unsent int
}

// canDeadlock is the oracle: it plays out every run with packets of up to
// longest flits, and looks for one in which packets remain and none can move.
// Packets of one flit behave as under cut-through.
func canDeadlock(r route.Routing, longest int) bool {
	seen := map[string]bool{}
	for todo := [][]crawler{nil}; len(todo) > 0; {
		now := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		var next [][]crawler
		for i, w := range now {
			head := w.held[len(w.held)-1]
			others := slices.Delete(slices.Clone(now), i, i+1)
			next = append(next, advance(r, others, w, head.Router(r.Fabric()), head)...)
		}
		if len(now) > 0 && len(next) == 0 {
			return true
		}
		for src, from := range r.Fabric().Hosts() {
			for dst := range r.Fabric().Hosts() {
				for flits := 1; flits <= longest && src != dst; flits++ {
					w := crawler{dest: fabric.TerminalID(dst), unsent: flits}
					next = append(next, advance(r, now, w, from.Router, route.AtTerminal(fabric.TerminalID(src)))...)
				}
			}
		}
		for _, worms := range next {
			if key := runKey(worms); !seen[key] {
				seen[key], todo = true, append(todo, worms)
			}
		}
	}
	return false
}

// advance lists the networks after w has made one move among the others.
func advance(r route.Routing, others []crawler, w crawler, at fabric.RouterID, from route.Hop) (after [][]crawler) {
	for _, hop := range r.Next(nil, at, from, route.Header{Dest: w.dest}) {
		holds := func(o crawler) bool { return slices.Contains(o.held, hop) }
		if hop.Channel == fabric.NoChannel {
			after = append(after, others)
		} else if !holds(w) && !slices.ContainsFunc(others, holds) {
			// A worm that can only leave is in no deadlock, and nobody gains by its stay.
			onward := r.Next(nil, hop.Router(r.Fabric()), hop, route.Header{Dest: w.dest})
			if len(onward) == 1 && onward[0].Channel == fabric.NoChannel {
				after = append(after, others)
				continue
			}
			moved := crawler{w.dest, append(slices.Clone(w.held), hop), max(w.unsent-1, 0)}
			if w.unsent == 0 {
				moved.held = moved.held[1:]
			}
			after = append(after, append(slices.Clone(others), moved))
		}
	}
	return after
}

func runKey(worms []crawler) string {
	keys := make([]string, len(worms))
	for i, w := range worms {
		key := []byte{byte(w.dest), byte(w.unsent), byte(len(w.held))}
		for _, hop := range w.held {
			key = append(key, byte(hop.Channel), byte(hop.Lane))
		}
		keys[i] = string(key)
	}
	slices.Sort(keys)
	return strings.Join(keys, "")
}

// queues is a state of a network under cut-through: the destinations of the packets in each buffer.
type queues [8]string

// jamSearch plays out every run under cut-through.
type jamSearch struct {
	design *route.Design
	size   int                           // of a buffer, in packets
	before map[route.Buffer]route.Buffer // in its ring
	seen   map[queues]bool
	todo   []queues
}

// jams is the oracle for cut-through. It plays out every run with buffers of so many packets, under the bubble
// rule in the given rings. Under a hash it is stuck as soon as every packet may have been given a full buffer.
func jams(r route.Routing, size int, rings [][]route.Buffer) bool {
	s := &jamSearch{
		design: route.DesignOf(r),
		size:   size,
		before: map[route.Buffer]route.Buffer{},
		seen:   map[queues]bool{},
		todo:   []queues{{}},
	}
	for _, ring := range rings {
		for i, b := range ring {
			s.before[ring[(i+1)%len(ring)]] = b
		}
	}

	for len(s.todo) > 0 {
		now := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]
		if !s.moveEach(now) && now != (queues{}) {
			return true
		}
		s.injectEach(now)
	}
	return false
}

// moveEach tries the first packet of each buffer, and reports whether one is sure to move.
func (s *jamSearch) moveEach(now queues) (moves bool) {
	for b, packets := range now {
		if packets == "" {
			continue
		}
		rest := now
		rest[b] = packets[1:]
		in := route.Buffer(b)
		mayMove, mayWait := s.try(now, rest, in, s.design.Buffers().Hop(in), packets[0])
		if mayMove && !(s.design.IsHashed() && mayWait) {
			moves = true
		}
	}
	return moves
}

func (s *jamSearch) injectEach(now queues) {
	hosts := len(s.design.Fabric().Hosts())
	for src := range hosts {
		for dst := range hosts {
			if src != dst {
				s.try(now, now, noBuffer, route.AtTerminal(fabric.TerminalID(src)), byte(dst))
			}
		}
	}
}

// try takes every hop of a packet that lies in the buffer in. rest is now without that packet.
func (s *jamSearch) try(now, rest queues, in route.Buffer, from route.Hop, dst byte) (mayMove, mayWait bool) {
	at := from.Router(s.design.Fabric())
	for _, hop := range s.design.Next(nil, at, from, route.Header{Dest: fabric.TerminalID(dst)}) {
		next := rest
		if to, waits := s.design.Buffers().Behind(hop); waits {
			need := 1
			if feeder, inRing := s.before[to]; inRing && feeder != in {
				need = 2
			}
			if len(now[to])+need > s.size {
				mayWait = true
				continue
			}
			next[to] += string(rune(dst))
		}

		mayMove = true
		if !s.seen[next] {
			s.seen[next] = true
			s.todo = append(s.todo, next)
		}
	}
	return mayMove, mayWait
}
