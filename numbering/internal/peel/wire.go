package peel

import (
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// wiring is a plan with its channels chosen. Routers are numbered from the
// innermost layer outwards, so a layer's inner routers are those before it.
type wiring struct {
	n      int
	layers []layer // the innermost first
	low    []bool  // at u*n+c, whether u→c is low
}

// firstWiring wires the first of the plans that can be wired, or returns nil.
func firstWiring(plans []*partial, ceiling int) *wiring {
	const attempts = 16
	for _, plan := range plans[:min(attempts, len(plans))] {
		w := &wiring{}
		for ; plan.outer != nil; plan = plan.outer {
			w.layers = append(w.layers, plan.layer)
			w.n += plan.size
		}
		if w.chooseLow(ceiling) {
			return w
		}
	}
	return nil
}

// chooseLow works outwards, and gives each router's low channels to the inner
// routers that still lack the most. It reports whether all get their number.
func (w *wiring) chooseLow(ceiling int) bool {
	w.low = make([]bool, w.n*w.n)
	// A router that a drop enters has one chance less, so it is served as if it lacked one more.
	dropsAhead := make([]int, w.n+maxDrops)
	for _, l := range w.layers {
		for _, drops := range l.drops {
			for c := range drops {
				dropsAhead[c]++
			}
		}
	}
	var lacking, open []int
	for i, l := range w.layers {
		inner := len(lacking)
		if inner > 0 && slices.Max(lacking) > min(w.n-inner, lowInLimit(ceiling, l.high)) {
			return false
		}
		for c := range slices.Max(l.drops[:]) {
			if c >= inner || w.liftsOver(i, inner-c) {
				return false // a channel that others lift over must stay where it is
			}
		}
		for u := inner; u < inner+l.size; u++ {
			open = open[:0]
			for c, lack := range lacking {
				if c < l.drops[u-inner] {
					dropsAhead[c]--
				} else if lack > 0 && !w.liftsOver(i, inner-c) {
					open = append(open, (lack+dropsAhead[c])<<16|c)
				}
			}
			passedOver := len(open) - (inner - l.high)
			if passedOver < 0 {
				return false
			}
			slices.Sort(open)
			for _, packed := range open[passedOver:] {
				c := int(uint16(packed))
				w.low[u*w.n+c] = true
				lacking[c]--
			}
		}
		lacking = append(lacking, l.lowIn[:l.size]...)
	}
	return true
}

// liftsOver reports whether the router so many places before layer i lifts
// channels over it.
func (w *wiring) liftsOver(i, places int) bool {
	before := &w.layers[i-1]
	return places <= before.size && before.lifts[before.size-places] > 0
}

// Each layer has one rank for its low channels, the outermost layer the lowest.
// Above all those it has a band of ranks, the outermost layer the highest.
const (
	entering = 0                              // the channels from inner routers
	dropping = entering + 1                   // see addDrops
	within   = dropping + 3*maxDrops          // those of its shape
	high     = within + maxLayer*(maxLayer-1) // its high channels
	lifted   = high + 1                       // those that the next layer lifts over it
	bandSize = lifted + 1
)

func (w *wiring) band(layer int) int32 { return int32(len(w.layers) + layer*bandSize) }

// ranks numbers the channels.
func (w *wiring) ranks() []int32 {
	n := w.n
	ranks := slices.Repeat([]int32{mesh.Absent}, n*n)
	inner := 0
	for i, l := range w.layers {
		for u := range l.size {
			row := ranks[(inner+u)*n:]
			lifts := l.lifts[u]
			for v := range l.size {
				if u != v {
					row[inner+v] = w.band(i) + within + int32(l.rank[u][v])
				}
			}
			for c := range inner {
				ranks[c*n+inner+u] = w.band(i) + entering
				switch {
				case w.low[(inner+u)*n+c]:
					row[c] = int32(len(w.layers) - 1 - i)
				case lifts > 0 && !w.liftsOver(i, inner-c):
					row[c] = w.band(i+1) + lifted
					lifts--
				default:
					row[c] = w.band(i) + high
				}
			}
		}
		inner += l.size
	}
	if len(w.layers) > 1 {
		w.addDrops(ranks)
	}
	return ranks
}

// addDrops turns some of the second layer's lifts into drops. A lift of u→c
// over the outermost router v has the order c→v < v→u < u→c, which charges u.
// A drop has v→u < u→c < c→v, which charges c. The routers c are the innermost
// ones, so that the drops of different routers nest.
func (w *wiring) addDrops(ranks []int32) {
	n, v, second := w.n, w.n-1, w.layers[len(w.layers)-2]
	slot := func(c int) int32 { return w.band(len(w.layers)-1) + dropping + 3*int32(maxDrops-1-c) }
	for i, drops := range second.drops {
		u := v - second.size + i
		for c := range drops {
			ranks[v*n+u], ranks[u*n+c], ranks[c*n+v] = slot(drops-1), slot(drops-1)+1, slot(c)+2
		}
	}
}
