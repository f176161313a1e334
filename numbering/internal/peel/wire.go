package peel

import (
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// wiring is a layering with its channels chosen. Routers are numbered from the
// innermost layer outwards, so a layer's inner routers are those before it.
type wiring struct {
	n      int
	layers []layer // the innermost first
	low    []bool  // at u*n+c, whether u→c is low
}

// firstWiring wires the first of the layerings that can be wired, or returns nil.
func firstWiring(layerings []*partial, ceiling int) *wiring {
	const attempts = 16
	for _, layering := range layerings[:min(attempts, len(layerings))] {
		w := &wiring{}
		for at := layering; at.outer != nil; at = at.outer {
			w.layers = append(w.layers, at.layer)
			w.n += at.size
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
	needs := lowNeeds{dropsAhead: w.countDrops()}
	for i, l := range w.layers {
		inner := len(needs.lacking)
		if inner > 0 && slices.Max(needs.lacking) > min(w.n-inner, lowInLimit(ceiling, l.high)) {
			return false
		}
		for c := range slices.Max(l.drops[:]) {
			if c >= inner || w.liftsOver(i, inner-c) {
				return false // a channel that others lift over must stay where it is
			}
		}

		for member := range l.size {
			if !w.chooseLowOf(i, member, &needs) {
				return false
			}
		}
		needs.lacking = append(needs.lacking, l.lowIn[:l.size]...)
	}
	return true
}

// lowNeeds says how badly each inner router needs another low channel.
type lowNeeds struct {
	lacking []int // the low channels that must still enter it
	// A router that a drop enters has one chance less, so it is served as if it lacked one more.
	dropsAhead []int
	open       []int // scratch: the routers to choose from, each packed below its need
}

// countDrops counts the drops that enter each router.
func (w *wiring) countDrops() []int {
	entering := make([]int, w.n+maxDrops)
	for _, l := range w.layers {
		for _, drops := range l.drops {
			for c := range drops {
				entering[c]++
			}
		}
	}
	return entering
}

// chooseLowOf chooses the low channels of one member of layer i, and reports whether enough routers could take one.
func (w *wiring) chooseLowOf(i, member int, needs *lowNeeds) bool {
	l := &w.layers[i]
	inner := len(needs.lacking)
	open := needs.open[:0]
	for c, lack := range needs.lacking {
		if c < l.drops[member] {
			needs.dropsAhead[c]--
		} else if lack > 0 && !w.liftsOver(i, inner-c) {
			open = append(open, (lack+needs.dropsAhead[c])<<16|c)
		}
	}
	needs.open = open

	passedOver := len(open) - (inner - l.high)
	if passedOver < 0 {
		return false
	}
	slices.Sort(open)
	for _, packed := range open[passedOver:] {
		c := int(uint16(packed))
		w.low[(inner+member)*w.n+c] = true
		needs.lacking[c]--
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
	n := w.n
	v := n - 1
	second := w.layers[len(w.layers)-2]
	slot := func(c int) int32 { return w.band(len(w.layers)-1) + dropping + 3*int32(maxDrops-1-c) }
	for i, drops := range second.drops {
		u := v - second.size + i
		for c := range drops {
			ranks[v*n+u] = slot(drops - 1)
			ranks[u*n+c] = slot(drops-1) + 1
			ranks[c*n+v] = slot(c) + 2
		}
	}
}
