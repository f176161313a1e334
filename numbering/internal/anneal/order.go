package anneal

import (
	"math"
	"slices"

	"github.com/boomgate/boomgate/mesh"
)

// An entry is a channel in a router's list: its rank, above the router at its
// other end. Entries sort by rank.
type entry int64

func newEntry(rank int32, other int) entry { return entry(rank)<<32 | entry(other) }
func (e entry) rank() int32                { return int32(e >> 32) }
func (e entry) other() int                 { return int(uint32(e)) }

// order is a numbering that can change. Its ranks lie strictly between 0 and
// top, far apart, so that a channel can be put between any two others.
type order struct {
	n       int
	top     int32
	ranks   []int32
	in, out [][]entry // the channels of each router, ascending
}

// spread spaces the ranks evenly again. Order and ties stay as they are.
func (o *order) spread() {
	n := o.n
	channels := make([]entry, 0, n*n)
	for channel, rank := range o.ranks {
		if rank != mesh.Absent {
			channels = append(channels, newEntry(rank, channel))
		}
	}
	slices.Sort(channels)
	if o.in == nil {
		o.in = make([][]entry, n)
		o.out = make([][]entry, n)
	}
	for r := range n {
		o.in[r] = o.in[r][:0]
		o.out[r] = o.out[r][:0]
	}
	gap := int32((math.MaxInt32 - 1) / (len(channels) + 1))
	rank := int32(0)
	for i, e := range channels {
		if i == 0 || e.rank() != channels[i-1].rank() {
			rank += gap
		}
		a, b := e.other()/n, e.other()%n
		o.ranks[e.other()] = rank
		o.out[a] = append(o.out[a], newEntry(rank, b))
		o.in[b] = append(o.in[b], newEntry(rank, a))
	}
	o.top = rank + gap
}

// setRank gives the channel a→b a new rank.
func (o *order) setRank(a, b int, rank int32) {
	old := o.ranks[a*o.n+b]
	o.ranks[a*o.n+b] = rank
	replace(o.out[a], newEntry(old, b), newEntry(rank, b))
	replace(o.in[b], newEntry(old, a), newEntry(rank, a))
}

// replace swaps one entry of a sorted list for another, and keeps the list sorted.
func replace(list []entry, old, new entry) {
	from := countBelow(list, old)
	to := countBelow(list, new)
	if to > from {
		to--
		copy(list[from:to], list[from+1:])
	} else {
		copy(list[to+1:from+1], list[to:])
	}
	list[to] = new
}

// countBelow is a binary search without branches, which a random rank would mispredict.
func countBelow(list []entry, e entry) int {
	if len(list) == 0 {
		return 0
	}
	base := 0
	for size := len(list); size > 1; size -= size / 2 {
		base += size / 2 & int((list[base+size/2]-e)>>63)
	}
	return base - int((list[base]-e)>>63)
}

// place is where a channel a→b stands among the channels that it forms
// detours with. It may follow the first `after` channels into a, and may be
// followed by all channels out of b but the first `passed`.
type place struct{ after, passed int }

func (o *order) placeOf(a, b int, rank int32) place {
	return place{after: countBelow(o.in[a], newEntry(rank, 0)), passed: countBelow(o.out[b], newEntry(rank+1, 0))}
}

// Compact renumbers ranks from 0 without gaps. Order and ties stay as they are.
func Compact(ranks []int32) []int32 {
	// Absent is always listed first, so that it maps to itself.
	used := append([]int32{mesh.Absent}, ranks...)
	slices.Sort(used)
	used = slices.Compact(used)
	compact := make([]int32, len(ranks))
	for channel, rank := range ranks {
		at, _ := slices.BinarySearch(used, rank)
		compact[channel] = int32(at) + mesh.Absent
	}
	return compact
}
