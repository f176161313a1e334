package flatten

import (
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// The masks of a table take about routers/32 times the room of its ranks. This file finds ranks for them.
//
// A legal detour needs a higher rank on its second channel, and an illegal one needs one that is no higher.
// Channels that these demands join in a circle must share a rank. The others can follow the demands.

// withNumbering is t by a numbering, if one gives just its detours, and otherwise t itself.
func withNumbering(t *route.Table) *route.Table {
	if t.Numbering() != nil {
		return t
	}
	numbering, err := mesh.NewNumbering(t.Routers(), newDemands(t).ranks())
	if err != nil {
		return t
	}
	numbered, err := route.FromNumbering(numbering, t.Spec().FailedRouters)
	if err != nil {
		return t
	}
	numbered, err = numbered.WithPlan(t.Plan())
	if err != nil || check.SameTable(t, numbered) != nil {
		return t
	}
	return numbered
}

// channel is one of a full mesh.
type channel struct{ from, to int32 }

// demands searches the channels of a table. A mask has a bit for each router.
type demands struct {
	table          *route.Table
	routers, words int
	// sources has a mask for each channel, of the routers whose legal detours end with it.
	sources []uint64
	// These have a mask for each router, of the far ends of its channels that the search has yet to see.
	unseenOut, unseenIn []uint64
	onward              []uint64 // scratch
}

func newDemands(t *route.Table) *demands {
	n, words := t.Routers(), t.Words()
	d := &demands{
		table:     t,
		routers:   n,
		words:     words,
		sources:   make([]uint64, n*n*words),
		unseenOut: make([]uint64, n*words),
		unseenIn:  make([]uint64, n*words),
		onward:    make([]uint64, words),
	}
	for via := range n {
		for src := range n {
			t.Onward(d.onward, src, via)
			for w, word := range d.onward {
				for ; word != 0; word &= word - 1 {
					dst := 64*w + bits.TrailingZeros64(word)
					d.sources[(via*n+dst)*words+src/64] |= 1 << (src % 64)
				}
			}
		}
	}
	return d
}

// ranks meets the demands if any do. It finds the circles as Kosaraju's algorithm does, the lowest first.
func (d *demands) ranks() []int32 {
	var finished []channel
	for _, c := range d.restart() {
		finished = d.search(finished, c, upwards)
	}

	d.restart()
	ranks := slices.Repeat([]int32{mesh.Absent}, d.routers*d.routers)
	var circle []channel
	var rank int32
	for _, c := range slices.Backward(finished) {
		circle = d.search(circle[:0], c, downwards)
		for _, member := range circle {
			ranks[d.place(member)] = rank
		}
		rank++
	}
	return ranks
}

func (d *demands) place(c channel) int { return int(c.from)*d.routers + int(c.to) }

// restart makes every channel unseen, and lists them.
func (d *demands) restart() []channel {
	var all []channel
	for from := range int32(d.routers) {
		for to := range int32(d.routers) {
			if d.table.Linked(int(from), int(to)) {
				all = append(all, channel{from: from, to: to})
				d.flip(channel{from: from, to: to})
			}
		}
	}
	return all
}

func (d *demands) maskOf(masks []uint64, place int) []uint64 { return masks[place*d.words:][:d.words] }

// flip makes an unseen channel seen, or a seen one unseen.
func (d *demands) flip(c channel) {
	d.maskOf(d.unseenOut, int(c.from))[c.to/64] ^= 1 << (c.to % 64)
	d.maskOf(d.unseenIn, int(c.to))[c.from/64] ^= 1 << (c.from % 64)
}

// direction says whether a search goes to the channels that must be no lower than the one at hand, or no higher.
type direction bool

const (
	upwards   direction = true
	downwards direction = false
)

// search goes depth first from a channel, if that is unseen, and appends each as it leaves it.
func (d *demands) search(left []channel, start channel, way direction) []channel {
	if d.maskOf(d.unseenOut, int(start.from))[start.to/64]>>(start.to%64)&1 == 0 {
		return left
	}
	d.flip(start)
	for path := []channel{start}; len(path) > 0; {
		last := path[len(path)-1]
		if next, isFound := d.unseenNeighbour(last, way); isFound {
			d.flip(next)
			path = append(path, next)
		} else {
			left = append(left, last)
			path = path[:len(path)-1]
		}
	}
	return left
}

func (d *demands) unseenNeighbour(c channel, way direction) (channel, bool) {
	d.table.Onward(d.onward, int(c.from), int(c.to))
	if dst, isFound := firstOf(d.maskOf(d.unseenOut, int(c.to)), d.onward, way == upwards, c.from); isFound {
		return channel{from: c.to, to: dst}, true
	}
	src, isFound := firstOf(d.maskOf(d.unseenIn, int(c.from)), d.maskOf(d.sources, d.place(c)), way == downwards, c.to)
	return channel{from: src, to: c.from}, isFound
}

// firstOf finds an unseen router whose detour is legal or not, as wanted. The way back is no detour.
func firstOf(unseen, legal []uint64, wantsLegal bool, back int32) (int32, bool) {
	for w, word := range unseen {
		if wantsLegal {
			word &= legal[w]
		} else {
			word &^= legal[w]
		}
		if int32(w) == back/64 {
			word &^= 1 << (back % 64)
		}
		if word != 0 {
			return int32(64*w + bits.TrailingZeros64(word)), true
		}
	}
	return 0, false
}
