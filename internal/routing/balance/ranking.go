package balance

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/limits"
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

func (k *ranking) renumber() {
	for i, c := range k.order {
		k.rank[c] = int64(i) * spacing
	}
}

func (k *ranking) forward(a, b int32) bool { return k.rank[a] < k.rank[b] }

// levels places the routers breadth first from root, and other parts of the fabric from their first
// router. It gives each router's channel to its parent, on the first lane, or if outward that from its parent, on the last.
func (n *network) levels(root int32, outward bool) (place []int32, link tree) {
	place, link = slices.Repeat([]int32{none}, n.routers), n.newTree()
	var queue []int32
	reach := func(r, by int32) {
		if place[r] == none {
			place[r] = int32(len(queue))
			link[r] = by
			queue = append(queue, r)
		}
	}
	for start, done := int32(-1), 0; int(start) < n.routers; start++ {
		if start >= 0 {
			root = start
		}
		for reach(root, none); done < len(queue); done++ {
			if r := queue[done]; outward {
				for c := n.first[r] + n.lanes - 1; c < n.first[r+1]; c += n.lanes {
					reach(n.to[c], c)
				}
			} else {
				for _, c := range n.into[r] {
					reach(n.from[c], c)
				}
			}
		}
	}
	return place, link
}

// upDown ranks the channels toward the root below those away from it, one lane after the other. With
// several lanes the last leads from the root to everywhere, even where cables carry one direction.
func (n *network) upDown(root int32) *ranking {
	inward, _ := n.levels(root, false)
	outward, _ := n.levels(root, true)
	key := func(c int32) int32 {
		place, lane := inward, c-n.lane0(c)
		if lane > 0 && lane == n.lanes-1 {
			place = outward
		}
		from := place[n.from[c]]
		if place[n.to[c]] <= from {
			from = -from
		}
		return lane*2*limits.Routers + from
	}
	order := make([]int32, n.channels())
	for c := range order {
		order[c] = int32(c)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
	return newRanking(order)
}

// defaultRoot is the most central of the routers with most hosts. From a leaf,
// up*/down* allows every shortest path of a fat tree, and joins its spines too.
func (n *network) defaultRoot() int32 {
	// Distances are measured from a sample, so that the choice stays cheap.
	const samples = 64
	far := make([]int64, n.routers)
	for i := range min(samples, n.routers) {
		for r, hops := range n.distancesTo(int32(i * n.routers / min(samples, n.routers))) {
			far[r] += int64(hops)
			if hops == none {
				far[r] += int64(n.routers)
			}
		}
	}
	root := 0
	for r := range n.routers {
		if cmp.Or(cmp.Compare(n.senders[root], n.senders[r]), cmp.Compare(far[r], far[root])) < 0 {
			root = r
		}
	}
	return int32(root)
}

func (n *network) graphOf(weight []int64) *cdg.Sparse {
	g := cdg.NewSparse(n.channels())
	n.eachTurn(func(a, b int32, turn int) {
		if weight[turn] > 0 {
			g.Add(int(a), int(b))
		}
	})
	return g
}

// rankByUse orders the channels so that little of the turns' weight points backward.
func (n *network) rankByUse(ctx context.Context, weight []int64) (*ranking, error) {
	cut, err := cdg.Feedback(ctx, n.graphOf(weight), func(a, b int) int64 { return weight[n.turn(int32(a), int32(b))] })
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
	// Passing another channel's rank changes the backward weight by change.
	type crossing struct{ rank, change int64 }
	var crossings []crossing
	for c := range int32(n.channels()) {
		crossings = crossings[:0]
		for _, a := range n.into[n.from[c]] {
			if w := weight[n.turn(a, c)]; w > 0 {
				crossings = append(crossings, crossing{rank: k.rank[a], change: -w})
			}
		}
		for b := n.first[n.to[c]]; b < n.first[n.to[c]+1]; b++ {
			if w := weight[n.turn(c, b)]; w > 0 {
				crossings = append(crossings, crossing{rank: k.rank[b], change: w})
			}
		}
		slices.SortFunc(crossings, func(x, y crossing) int { return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.change, y.change)) })
		crossings = append(crossings, crossing{rank: int64(n.channels()) * spacing, change: 0})
		cost := int64(0)
		least := int64(math.MaxInt64)
		below := int64(-spacing)
		var low, high int64
		for _, x := range crossings {
			present := below < k.rank[c] && k.rank[c] < x.rank
			if x.rank-below > 1 && (cost < least || cost == least && present) {
				least = cost
				low = below
				high = x.rank
			}
			cost, below = cost+x.change, x.rank
		}
		k.rank[c] = low + 1 + random.Int64N(high-low-1)
	}
	slices.SortStableFunc(k.order, func(a, b int32) int { return cmp.Compare(k.rank[a], k.rank[b]) })
	k.renumber()
}

// latest fills t with each router's highest channel from which forward turns
// lead to root. It reaches every router that any tree of forward turns does.
func (n *network) latest(t tree, k *ranking, root int32) {
	for r := range t {
		t[r] = none
	}
	for _, c := range slices.Backward(k.order) {
		if u, v := n.from[c], n.to[c]; t[u] == none && u != root && (v == root || t[v] != none) {
			t[u] = c
		}
	}
}

// lift joins router u to t by its latest channel, and moves those on its way to
// theirs where the turn would be backward. Their ranks only rise, so the turns
// into them stay forward.
func (n *network) lift(t, latest tree, k *ranking, root, u int32) {
	for {
		t[u] = latest[u]
		v := n.to[t[u]]
		if v == root || t[v] != none && k.forward(t[u], t[v]) {
			return
		}
		u = v
	}
}

// anchors lists the turns up one spanning tree to root and down another. While they
// are forward, every router can reach every other. They are under upDown(root).
func (n *network) anchors(root int32) (turns []int) {
	_, up := n.levels(root, false)
	_, down := n.levels(root, true)
	for r := 0; r < n.routers && n.lanes == 1; r++ {
		down[r] = none
		if up[r] != none {
			down[r] = n.reverse(up[r])
		}
	}
	for r := range int32(n.routers) {
		if c := up[r]; c != none && up[n.to[c]] != none {
			turns = append(turns, n.turn(c, up[n.to[c]]))
		}
		c := down[r]
		if c == none {
			continue
		}
		if before := down[n.from[c]]; before != none {
			turns = append(turns, n.turn(before, c))
		}
		for _, in := range n.into[n.from[c]] {
			if sibling := n.from[in]; up[n.from[c]] == none && up[sibling] == in && sibling != r {
				turns = append(turns, n.turn(in, c))
			}
		}
	}
	return turns
}
