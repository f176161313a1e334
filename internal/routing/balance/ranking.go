package balance

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
)

// ranking orders the channels. A turn is forward if it climbs.
type ranking struct {
	rank  []int64 // by channel, spaced apart
	order []int32 // ascending
}

// spacing leaves room to move a channel between two others.
const spacing = 1 << 24

func newRanking(order []int32) *ranking {
	k := &ranking{rank: make([]int64, len(order)), order: order}
	k.renumber()
	return k
}

func (k *ranking) clone() *ranking { return newRanking(slices.Clone(k.order)) }

func (k *ranking) renumber() {
	for i, c := range k.order {
		k.rank[c] = int64(i) * spacing
	}
}

func (k *ranking) forward(a, b int32) bool { return k.rank[a] < k.rank[b] }

// place is c's index in the order.
func (k *ranking) place(c int32) int64 { return k.rank[c] / spacing }

// favouring gives some turns a weight that dwarfs all others, so that they stay forward. It changes weight in place.
func favouring(weight []int64, favoured []int) []int64 {
	const (
		heavy     = 1 << 50
		mostOther = 1 << 36
	)
	for turn := range weight {
		weight[turn] = min(weight[turn], mostOther)
	}
	for _, turn := range favoured {
		weight[turn] = heavy
	}
	return weight
}

// rankByWeight orders the channels so that little of the turns' weight points backward.
func (n *network) rankByWeight(ctx context.Context, weight []int64) (*ranking, error) {
	weightOf := func(a, b int) int64 { return weight[n.turn(int32(a), int32(b))] }
	cut, err := cdg.Feedback(ctx, n.graphOf(weight), weightOf)
	if err != nil {
		return nil, err
	}

	kept := slices.Clone(weight)
	for _, e := range cut {
		kept[n.turn(e.From, e.To)] = 0
	}
	order, _, err := cdg.Sort(ctx, n.graphOf(kept))
	return newRanking(order), err
}

// sift moves each channel to a random one of the places where least of its
// turns' weight points backward. So the backward weight never grows, and turns
// that no route takes open and close by chance.
func (n *network) sift(k *ranking, weight []int64, random *rand.Rand) {
	var crossings []crossing
	for c := range int32(n.channels()) {
		crossings = n.crossingsOf(crossings[:0], c, k, weight)
		low, high := bestGap(crossings, k.rank[c])
		k.rank[c] = low + 1 + random.Int64N(high-low-1)
	}
	slices.SortStableFunc(k.order, func(a, b int32) int { return cmp.Compare(k.rank[a], k.rank[b]) })
	k.renumber()
}

// crossing says by how much the backward weight changes when a channel rises past another's rank.
type crossing struct{ rank, change int64 }

// crossingsOf lists the crossings of channel c in ascending order, and ends with one above all ranks.
func (n *network) crossingsOf(buf []crossing, c int32, k *ranking, weight []int64) []crossing {
	for _, before := range n.into[n.from[c]] {
		if w := weight[n.turn(before, c)]; w > 0 {
			buf = append(buf, crossing{rank: k.rank[before], change: -w})
		}
	}
	at := n.to[c]
	for after := n.first[at]; after < n.first[at+1]; after++ {
		if w := weight[n.turn(c, after)]; w > 0 {
			buf = append(buf, crossing{rank: k.rank[after], change: w})
		}
	}

	slices.SortFunc(buf, func(x, y crossing) int {
		return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.change, y.change))
	})
	return append(buf, crossing{rank: int64(n.channels()) * spacing})
}

// bestGap gives the two ranks between which the backward weight is least.
// Of equal gaps it takes the one that holds the present rank, or else the lowest.
func bestGap(crossings []crossing, present int64) (low, high int64) {
	backward := int64(0)
	least := int64(math.MaxInt64)
	below := int64(-spacing)
	for _, x := range crossings {
		hasRoom := x.rank-below > 1
		holdsPresent := below < present && present < x.rank
		isBetter := backward < least || backward == least && holdsPresent
		if hasRoom && isBetter {
			least = backward
			low = below
			high = x.rank
		}
		backward += x.change
		below = x.rank
	}
	return low, high
}
