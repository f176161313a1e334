package topology

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// Some degrees almost never give a connected network, so the search for one is bounded.
const (
	mostDraws      = 1000
	mostPortsDrawn = 1 << 23 // over all draws, so that a large network fails as quickly as a small one
)

// randomGraph draws cables until they connect all routers.
func randomGraph(b *builder, parameters []int) error {
	routers, degree := parameters[0], parameters[1]
	if err := b.checkSize(size{routers: routers, withHosts: routers, cables: routers * degree / 2}); err != nil {
		return err
	}

	random := rand.New(rand.NewPCG(b.seed, 0))
	for range min(mostDraws, 1+mostPortsDrawn/(routers*degree)) {
		cables, connected := drawCables(random, routers, degree)
		if !connected {
			continue
		}
		for r := range routers {
			b.addLeaf("sw-%d", r)
		}
		for _, cable := range cables {
			b.join(cable/routers, cable%routers)
		}
		return nil
	}
	return errors.New("no connected network of that degree was found")
}

// drawCables pairs the routers' ports at random, and drops loops and second cables.
// The cable between routers x < y is the number x×routers + y.
func drawCables(random *rand.Rand, routers, degree int) (cables []int, connected bool) {
	ports := random.Perm(routers * degree)
	parts := newComponents(routers)
	for i := 0; i+1 < len(ports); i += 2 {
		x := ports[i] % routers
		y := ports[i+1] % routers
		if x != y {
			cables = append(cables, min(x, y)*routers+max(x, y))
			parts.merge(x, y)
		}
	}
	if parts.count > 1 {
		return nil, false
	}
	slices.Sort(cables)
	return slices.Compact(cables), true
}

// RandomCables picks count cables that can fail together without splitting f, and gives a channel of each.
func RandomCables(f *fabric.Fabric, count int, seed uint64) ([]fabric.ChannelID, error) {
	// Grow a spanning tree from the cables in random order. Those that it does not need are spare.
	var spare []fabric.ChannelID
	parts := newComponents(len(f.Routers()))
	for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(f.Channels())) {
		id := fabric.ChannelID(i)
		if f.Reverse(id) <= id {
			continue // a cable counts once, and only if it has both directions
		}
		c := f.Channels()[id]
		inTree := parts.merge(int(c.From), int(c.To))
		if !inTree {
			spare = append(spare, id)
		}
	}

	if count < 0 || count > len(spare) {
		return nil, fmt.Errorf("0 to %d cables can fail without splitting the network, not %d", len(spare), count)
	}
	return slices.Sorted(slices.Values(spare[len(spare)-count:])), nil
}

// components tracks which routers are connected, by union-find.
type components struct {
	leader []int
	count  int
}

func newComponents(routers int) *components {
	c := &components{leader: make([]int, routers), count: routers}
	for r := range c.leader {
		c.leader[r] = r
	}
	return c
}

func (c *components) find(r int) int {
	for c.leader[r] != r {
		c.leader[r] = c.leader[c.leader[r]]
		r = c.leader[r]
	}
	return r
}

// merge connects x and y, and reports whether they were apart.
func (c *components) merge(x, y int) bool {
	x = c.find(x)
	y = c.find(y)
	if x == y {
		return false
	}
	c.leader[x] = y
	c.count--
	return true
}
