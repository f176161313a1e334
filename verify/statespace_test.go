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
			next = append(next, advance(r, slices.Delete(slices.Clone(now), i, i+1), w, r.Fabric().Channels()[head.Channel].To, head)...)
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
			if onward := r.Next(nil, hop.Router(r.Fabric()), hop, route.Header{Dest: w.dest}); len(onward) == 1 && onward[0].Channel == fabric.NoChannel {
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
