package peel

import (
	"math"
	"slices"
	"sort"
)

// layer is what a layering settles for the routers that are peeled together.
type layer struct {
	*shape
	high  int     // the high channels of each
	lowIn members // the low channels of outer layers that enter each
	lifts members // the channels that each lifts over the layer before
	drops members // those of its lifts that are drops
}

// state is all that a partial layering hands to the layers that remain.
type state struct {
	low        int // low channels so far
	unplaced   int // those of them that enter routers not yet peeled
	spare      int // allowance that may still go unused
	room       int // the most low channels that may enter one router
	lifterRoom int // the same for a router that lifts, since the last layer enters it high
	owed       int // lifts that the next layer must make
	liftCharge int // what a lift costs its router: the size of the last layer
	maxLifts   int // the most lifts that one router may make
	maxLifters int // the last layer's high channels that are free to enter a lifter

	dropped members // the second layer's drops, which the innermost routers pay for
}

// partial is a layering of the outer layers.
type partial struct {
	layer
	state
	outer *partial
}

// cost is the low channels that inner routers must still take in. They are
// what weakens those routers' pairs. Room for them counts a little in favour.
func (s *state) cost() int { return s.unplaced - 4*s.room }

// beamSearch runs a beam search over the layers, outermost first.
type beamSearch struct {
	n         int
	allowance int // illegal detours that one source may have
	ceiling   int // illegal detours that one pair may have
	shapes    []*shape
	width     int
	beams     []beams // by routers peeled
}

// beams holds the cheapest partial layerings first. Those that owe lifts are kept
// apart, since they look cheaper than the others but can run into a dead end.
type beams struct {
	settled, owing []*partial
}

// The widths of the beams, in partial layerings.
const (
	// totalWidth is shared among all beams, so that small meshes are searched more widely.
	totalWidth = 1000
	minWidth   = 4

	// Few low channels can enter the first routers. In a mesh without slack few
	// layerings get past them, so the beams are wider there.
	openingRouters = 12
	openingWidth   = 128
)

// maxDrops is enough to make any sum of lifts divide evenly, in several ways.
const maxDrops = 4 * maxLayer

// layerings returns whole layerings, the most promising first.
func (b *beamSearch) layerings() []*partial {
	b.beams = make([]beams, b.n+1)
	// Every triangle charges one illegal detour. The rest of the allowances is spare.
	spare := b.n * (3*b.allowance - (b.n-1)*(b.n-2)) / 3
	b.beams[0].settled = []*partial{{state: state{spare: spare}}}
	for peeled := range b.n {
		for _, outer := range slices.Concat(b.beams[peeled].settled, b.beams[peeled].owing) {
			for _, s := range b.shapes {
				inner := b.n - peeled - s.size
				if inner >= 0 {
					b.extend(outer, s, 0, inner)
				}
				if peeled == 1 {
					for drops := 1; drops <= min(outer.owed, maxDrops); drops++ {
						b.extend(outer, s, drops, inner)
					}
				}
			}
		}
		b.beams[peeled] = beams{}
	}
	return b.beams[b.n].settled
}

// extend tries the next layer in the given shape, with each likely number of
// high channels. inner routers remain after it.
func (b *beamSearch) extend(outer *partial, s *shape, drops, inner int) {
	next := layer{shape: s}
	load, ok := next.shareLifts(&outer.state, drops)
	if !ok {
		return
	}
	for _, dropped := range outer.dropped {
		for u := range min(s.size, dropped-inner) {
			load[u]++
		}
	}
	budget := b.allowance - outer.low - inner*(s.size-1)
	most := min(inner, inner/2+2)
	// Under a loose ceiling, taking far more than the mean would leave the last routers none.
	room := min(outer.room, outer.unplaced/(inner+s.size)+(inner+s.size)/2)
	fair := min(most, (budget+room-slices.Max(load[:]))/max(1, inner-1))
	// fair is the number of high channels that about uses up the budget. Only those near it are tried.
	for next.high = max(fair-1, slices.Max(next.lifts[:])); next.high <= min(most, fair+3); next.high++ {
		// The routers of a layer end with one charge: load less lowIn is the same for all.
		net := math.MinInt
		for u := range s.size {
			net = max(net, load[u]-min(room, b.roomOf(&next, u, &outer.state)))
		}
		unused := budget - next.high*(inner-1) - net
		wasted := min(max(0, unused), outer.spare/s.size)
		net += max(0, unused) - wasted
		for u := range s.size {
			next.lowIn[u] = load[u] - net
		}
		if slices.Min(next.lowIn[:]) >= 0 {
			b.offer(outer, &next, inner, max(0, -unused), wasted)
		}
	}
}

// shareLifts deals the lifts that are owed to the layer's routers, so that
// their loads, the charge within the layer and for lifts, come out level.
func (l *layer) shareLifts(outer *state, drops int) (load members, ok bool) {
	load = l.charge
	if outer.owed == 0 {
		return load, true
	}
	if outer.owed > l.size*outer.maxLifts {
		return load, false
	}
	// Most lifts are dealt evenly. The last few go one by one to the least loaded router.
	owed := outer.owed - drops
	spread := slices.Max(load[:l.size]) - slices.Min(load[:l.size])
	each := max(0, owed/l.size-spread/outer.liftCharge-1)
	for u := range l.size {
		l.lifts[u] = each
		load[u] += each * outer.liftCharge
	}
	for range owed - each*l.size {
		u := slices.Index(load[:], slices.Min(load[:l.size]))
		l.lifts[u]++
		load[u] += outer.liftCharge
	}
	for range drops {
		u := slices.Index(l.lifts[:], slices.Min(l.lifts[:l.size]))
		l.lifts[u]++
		l.drops[u]++
	}
	lifters := 0
	for _, lifts := range l.lifts {
		lifters += min(lifts, 1)
	}
	return load, lifters <= outer.maxLifters && slices.Max(l.lifts[:]) <= outer.maxLifts
}

// roomOf is the most low channels that may enter the router u of a layer.
func (b *beamSearch) roomOf(l *layer, u int, outer *state) int {
	room := outer.room
	if l.lifts[u] > 0 {
		room = outer.lifterRoom
	}
	if l.size > 1 {
		room = min(room, b.ceiling-l.high-l.worstInto[u])
	}
	return room
}

// offer works out the state after the layer l, and keeps the layering if the inner routers can still finish it.
func (b *beamSearch) offer(outer *partial, l *layer, inner, owed, wasted int) {
	low := l.size * (inner - l.high)
	limit := lowInLimit(b.ceiling, l.high)
	s := state{
		low:      outer.low + low,
		unplaced: outer.unplaced + low - sum(l.lowIn),
		spare:    outer.spare - wasted*l.size,
		dropped:  outer.dropped,
		room:     min(limit, outer.room+l.size),
	}
	if l.drops != (members{}) {
		s.dropped = l.drops
	}
	if owed > 0 {
		s.owed = owed
		s.liftCharge = l.size
		s.lifterRoom = min(limit, outer.room)
		s.maxLifts = min(inner/2, b.ceiling-slices.Max(l.lowIn[:]))
		s.maxLifters = l.high - slices.Max(l.lifts[:])
	}
	lowFits := 0 <= s.unplaced && s.unplaced <= inner*s.room
	liftsFit := owed <= min(s.maxLifters, maxLayer)*min(s.maxLifts, inner/3+1)
	if lowFits && liftsFit {
		b.keep(outer, l, &s, inner)
	}
}

// keep puts a layering into its beam, unless that is full of cheaper ones or has one in the same state.
func (b *beamSearch) keep(outer *partial, l *layer, s *state, inner int) {
	peeled := b.n - inner
	kept := &b.beams[peeled].settled
	if s.owed > 0 {
		kept = &b.beams[peeled].owing
	}
	beam := *kept
	width := b.width
	noSlack := b.n%3 == 2
	if peeled <= openingRouters && noSlack {
		width = max(width, openingWidth)
	}
	if len(beam) == width && s.cost() >= beam[width-1].cost() {
		return
	}
	at := sort.Search(len(beam), func(i int) bool { return beam[i].cost() > s.cost() })
	for i := at - 1; inner > 0 && i >= 0 && beam[i].cost() == s.cost(); i-- {
		if beam[i].state == *s {
			return
		}
	}
	*kept = slices.Insert(beam[:min(len(beam), width-1)], at, &partial{layer: *l, state: *s, outer: outer})
}

// lowInLimit is the most low channels that may have entered any inner router d
// once a layer with this many high channels is peeled. The illegal detours from
// the layer to d are those that leave it high or enter d low.
func lowInLimit(ceiling, high int) int { return ceiling + min(0, 1-high) }
