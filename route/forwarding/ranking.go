package forwarding

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
)

// ranking orders the channels of one lane. A turn is forward if it climbs.
type ranking struct {
	rank  []int64 // by channel, spaced apart
	order []int32 // ascending
}

// spacing leaves room to move a channel between two others.
const spacing = 1 << 24

func newRanking(order []int32) *ranking {
	k := &ranking{make([]int64, len(order)), order}
	k.renumber()
	return k
}

func (k *ranking) renumber() {
	for i, c := range k.order {
		k.rank[c] = int64(i) * spacing
	}
}

func (k *ranking) forward(a, b int32) bool { return k.rank[a] < k.rank[b] }

// levels places the routers breadth first from root, and other parts of the
// fabric from their first router. It gives each router's channel to its parent.
func (n *network) levels(root int32) (place []int32, up tree) {
	place, up = slices.Repeat([]int32{none}, n.routers), n.newTree()
	placed := int32(0)
	for i := int32(-1); int(i) < n.routers; i++ {
		if i >= 0 {
			root = i
		}
		if place[root] != none {
			continue
		}
		place[root], placed = placed, placed+1
		for queue := []int32{root}; len(queue) > 0; queue = queue[1:] {
			for _, c := range n.into[queue[0]] {
				if u := n.from[c]; place[u] == none {
					place[u], up[u], placed, queue = placed, c, placed+1, append(queue, u)
				}
			}
		}
	}
	return place, up
}

// upDown ranks the channels toward the root below those away from it.
func (n *network) upDown(root int32) *ranking {
	place, _ := n.levels(root)
	key := func(c int32) int32 {
		if from := place[n.from[c]]; place[n.to[c]] > from {
			return from
		}
		return -place[n.from[c]]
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
			if far[r] += int64(hops); hops == none {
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
				crossings = append(crossings, crossing{k.rank[a], -w})
			}
		}
		for b := n.first[n.to[c]]; b < n.first[n.to[c]+1]; b++ {
			if w := weight[n.turn(c, b)]; w > 0 {
				crossings = append(crossings, crossing{k.rank[b], w})
			}
		}
		slices.SortFunc(crossings, func(x, y crossing) int { return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.change, y.change)) })
		crossings = append(crossings, crossing{int64(n.channels()) * spacing, 0})
		cost, least, below := int64(0), int64(math.MaxInt64), int64(-spacing)
		var low, high int64
		for _, x := range crossings {
			present := below < k.rank[c] && k.rank[c] < x.rank
			if x.rank-below > 1 && (cost < least || cost == least && present) {
				least, low, high = cost, below, x.rank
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

// anchors lists the turns up a spanning tree to root and down again. While they
// are forward, every router can reach every other. They are under upDown(root).
func (n *network) anchors(root int32) (turns []int) {
	_, up := n.levels(root)
	down := func(r int32) int32 { return int32(n.fabric.Reverse(fabric.ChannelID(up[r]))) }
	for r, c := range up {
		if c == none || down(int32(r)) == none {
			continue
		}
		parent := n.to[c]
		if up[parent] != none {
			if turns = append(turns, n.turn(c, up[parent])); down(parent) != none {
				turns = append(turns, n.turn(down(parent), down(int32(r))))
			}
			continue
		}
		for _, in := range n.into[parent] {
			if sibling := n.from[in]; up[sibling] == in && in != c {
				turns = append(turns, n.turn(in, down(int32(r))))
			}
		}
	}
	return turns
}
