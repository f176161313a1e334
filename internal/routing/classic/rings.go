package classic

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file says which way a packet goes along a dimension.
//
// Halfway round a ring both ways are equally long. Each router has one fixed rule for such a tie, which no file shows,
// so a proof must hold for either way and rely on neither. The way is therefore in the header, and is no choice.
// Under tag 0, even coordinates go up and odd ones down, which loads both ways alike. Each dimension that
// can have a tie has a bit of the tag, which turns that rule round.

// rings is what a lattice knows of its dimensions that wrap.
type rings struct {
	// only has, by dimension and then router, the one way that the ring through that router leads, or noWay.
	// It is nil for a dimension without one-way rings.
	only [][]way
	// mixed says that two rings of one dimension lead different ways.
	mixed bool
	// tieBit is by dimension. It is 0 for one that has no ties.
	tieBit  []int32
	tieBits int
}

// ringWays says in which directions a ring has channels.
type ringWays struct{ up, down bool }

func (l *lattice) findRings() {
	l.only = make([][]way, len(l.Shape))
	l.tieBit = make([]int32, len(l.Shape))
	for d, size := range l.Shape {
		if !l.Wraps[d] {
			continue
		}
		ways := l.waysOfRings(d)
		kinds := map[ringWays]bool{}
		for _, w := range ways {
			if w.up || w.down {
				kinds[w] = true
			}
		}
		l.mixed = l.mixed || len(kinds) > 1
		if kinds[ringWays{up: true}] || kinds[ringWays{down: true}] {
			l.only[d] = onlyWays(d, ways)
		}
		if size%2 == 0 && kinds[ringWays{up: true, down: true}] {
			l.tieBit[d] = 1 << l.tieBits
			l.tieBits++
		}
	}
}

// waysOfRings describes, by router, the ring of dimension d that passes it.
func (l *lattice) waysOfRings(d int) []ringWays {
	// A ring is named by its place in the other dimensions.
	ringOf := func(r fabric.RouterID) (ring int) {
		for other, x := range l.Of(r) {
			if other != d {
				ring = ring*l.Shape[other] + x
			}
		}
		return ring
	}

	byRing := map[int]ringWays{}
	for id, c := range l.fabric.Channels() {
		if w := l.wayOf[id]; w == up(d) || w == down(d) {
			known := byRing[ringOf(c.From)]
			byRing[ringOf(c.From)] = ringWays{up: known.up || w == up(d), down: known.down || w == down(d)}
		}
	}

	byRouter := make([]ringWays, len(l.fabric.Routers()))
	for r := range fabric.RouterID(len(byRouter)) {
		if l.isInGrid(r) {
			byRouter[r] = byRing[ringOf(r)]
		}
	}
	return byRouter
}

func onlyWays(d int, byRouter []ringWays) []way {
	only := slices.Repeat([]way{noWay}, len(byRouter))
	for r, ways := range byRouter {
		switch ways {
		case ringWays{up: true}:
			only[r] = up(d)
		case ringWays{down: true}:
			only[r] = down(d)
		}
	}
	return only
}

func (r *rings) hasTies() bool { return r.tieBits > 0 }

// tiesBetween has the bit of each dimension in which two places lie halfway round from each other.
func (l *lattice) tiesBetween(from, to []int) (ties int32) {
	for d, size := range l.Shape {
		if 2*distance(from[d], to[d]) == size {
			ties |= l.tieBit[d]
		}
	}
	return ties
}

func distance(a, b int) int { return max(a-b, b-a) }

// toward is the way that p takes in a dimension in which it has yet to move, and whether that leads round the end.
func (l *lattice) toward(p packet, d int) (w way, wraps bool) {
	from, to := l.Of(p.at)[d], l.Of(p.goal)[d]
	goesUp := to > from
	twice := 2 * distance(from, to)
	switch {
	case !l.Wraps[d]:
	case l.only[d] != nil && l.only[d][p.at] != noWay:
		goesUp = !l.only[d][p.at].isDown()
	case twice > l.Shape[d]:
		goesUp = !goesUp
	case twice == l.Shape[d]:
		isTurnedRound := p.tag&l.tieBit[d] != 0
		goesUp = (from%2 == 0) != isTurnedRound
	}

	wraps = goesUp != (to > from)
	if goesUp {
		return up(d), wraps
	}
	return down(d), wraps
}
