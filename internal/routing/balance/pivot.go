package balance

import (
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/internal/queue"
)

// pivot is a tree of channels into a root, and another out of it. Packets follow the first until they meet the way
// of the second to their destination. Such routes take so few turns that one pivot can be bent into any other.
type pivot struct {
	root int32
	in   tree // each router's channel toward the root
	out  tree // the channel by which each router is reached from it
}

// pivotTries bounds the search, in turns looked at.
const pivotTries = 1 << 25

// findPivot looks for one whose turns have no cycle together with those of s.
func (c *change) findPivot(s state) *pivot {
	start := c.turnsOf(s)
	if start == nil || slices.ContainsFunc(start.order, func(channel int32) bool { return c.reverse(channel) == none }) {
		return nil
	}
	random := rand.New(rand.NewPCG(0, 0))
	for try := 0; try < min(64*c.routers, max(pivotTries/max(c.turns, 1), 16)) && c.ctx.Err() == nil; try++ {
		turns := &turnSet{
			network: c.network,
			ranking: newRanking(slices.Clone(start.order)),
			state:   slices.Clone(start.state),
			seen:    start.seen,
		}
		p := &pivot{root: c.own[random.IntN(len(c.own))].router}
		if jitter := 1 + random.IntN(1+c.channels()*min(try/c.routers, 4)/4); c.growIn(p, turns, random, jitter) && c.growOut(p, turns, random, jitter) {
			return p
		}
	}
	return nil
}

const channelMask = 1<<22 - 1

// growIn prefers early channels, which leave most of the others free for the way out.
func (c *change) growIn(p *pivot, turns *turnSet, random *rand.Rand, jitter int) bool {
	var frontier queue.Heap
	offer := func(r int32) {
		for _, channel := range c.into[r] {
			frontier.Push(uint64(turns.rank[channel]/spacing+int64(random.IntN(jitter)))<<22 | uint64(channel))
		}
	}
	p.in = c.newTree()
	for offer(p.root); len(frontier) > 0; {
		channel := int32(frontier.Pop() & channelMask)
		if r := c.from[channel]; r != p.root && p.in[r] == none && turns.admit(channel, p.in[c.to[channel]]) {
			p.in[r] = channel
			offer(r)
		}
	}
	return c.spans(p.in, p.root)
}

func (c *change) growOut(p *pivot, turns *turnSet, random *rand.Rand, jitter int) bool {
	var frontier queue.Heap
	offer := func(r int32) {
		for channel := c.first[r]; channel < c.first[r+1]; channel++ {
			frontier.Push(uint64(int64(c.channels()+random.IntN(jitter))-turns.rank[channel]/spacing)<<22 | uint64(channel))
		}
	}
	p.out = c.newTree()
	for offer(p.root); len(frontier) > 0; {
		channel := int32(frontier.Pop() & channelMask)
		from, r := c.from[channel], c.to[channel]
		// With every way in before every way out at the root, the turns from one tree to the other are forward everywhere.
		refused := r == p.root || p.out[r] != none || slices.ContainsFunc(c.into[from], func(in int32) bool {
			return (in == p.out[from] || from == p.root && in == p.in[c.from[in]]) && !turns.admit(in, channel)
		})
		if !refused {
			p.out[r] = channel
			offer(r)
		}
	}
	return c.spans(p.out, p.root)
}

// spans reports whether t has every router that has a cable.
func (c *change) spans(t tree, root int32) bool {
	for r := range int32(c.routers) {
		if r != root && t[r] == none && len(c.into[r]) > 0 {
			return false
		}
	}
	return true
}

func (c *change) stateOf(p *pivot) (s state) {
	for i, to := range c.own {
		if i > 0 && c.own[i-1].router == to.router {
			s = append(s, s[i-1])
			continue
		}
		t := slices.Clone(p.in)
		for r := to.router; p.out[r] != none; r = c.from[p.out[r]] {
			t[c.from[p.out[r]]] = p.out[r]
		}
		t[to.router] = none
		s = append(s, t)
	}
	return s
}

// between lists pivots from a to b, of which each has a common order with the next. It first makes the way
// out the reverse of the way in. Those routes are the same from any root, and can be bent to the other such tree.
func (c *change) between(a, b *pivot) []*pivot {
	way := c.straighten(a)
	wanted := slices.Clone(b.in)
	for r, up := a.root, int32(none); r != none; {
		channel := wanted[r]
		wanted[r], r = up, none
		if channel != none {
			r, up = c.to[channel], c.reverse(channel)
		}
	}
	for _, in := range c.graft(a.in, wanted, wanted, a.root) {
		way = append(way, &pivot{root: a.root, in: in, out: c.reversed(in)})
	}
	back := c.straighten(b)
	slices.Reverse(back)
	return append(way, back...)
}

func (c *change) straighten(p *pivot) []*pivot {
	way := []*pivot{p}
	for _, out := range c.graft(p.out, c.reversed(p.in), p.in, p.root) {
		way = append(way, &pivot{root: p.root, in: p.in, out: out})
	}
	return way
}

func (c *change) reversed(t tree) tree {
	back := c.newTree()
	for r, channel := range t {
		if channel != none {
			back[r] = c.reverse(channel)
		}
	}
	return back
}

// graft lists trees from one to another, each with a further level of the tree in taken over.
func (c *change) graft(from, to, in tree, root int32) (trees []tree) {
	depth := make([]int32, c.routers)
	order := c.outward(nil, in, root, depth)
	depth[root] = 0
	for _, r := range order[1:] {
		depth[r] = depth[c.to[in[r]]] + 1
	}
	for level := int32(1); level <= slices.Max(depth); level++ {
		t := slices.Clone(from)
		for _, r := range order {
			if depth[r] == level {
				t[r] = to[r]
			}
		}
		if !slices.Equal(t, from) {
			trees, from = append(trees, t), t
		}
	}
	return trees
}
