package classic

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// lightest is equalCost for a network whose channels have weights.
type lightest struct {
	fabric *fabric.Fabric
	into   [][]fabric.ChannelID // by router
	ways   []func() *big.Int    // by destination: a bit for each channel that its packets may take
}

func newLightest(f *fabric.Fabric) *lightest {
	routers := len(f.Routers())
	r := &lightest{fabric: f, into: make([][]fabric.ChannelID, routers), ways: make([]func() *big.Int, routers)}
	for id, c := range f.Channels() {
		r.into[c.To] = append(r.into[c.To], fabric.ChannelID(id))
	}
	for dst := range fabric.RouterID(routers) {
		r.ways[dst] = sync.OnceValue(func() *big.Int { return r.waysTo(dst) })
	}
	return r
}

func (r *lightest) Fabric() *fabric.Fabric { return r.fabric }
func (r *lightest) Lanes() int             { return 1 }

func (r *lightest) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.fabric, src, dst)
}

func (r *lightest) Next(buf []route.Hop, at fabric.RouterID, _ route.Hop, h route.Header) []route.Hop {
	dst := r.fabric.Terminals()[h.Dest].Router
	if at == dst {
		return append(buf, route.AtTerminal(h.Dest))
	}
	ways := r.ways[dst]()
	for c, end := r.fabric.Out(at); c < end; c++ {
		if ways.Bit(int(c)) == 1 {
			buf = append(buf, route.Over(c, 0))
		}
	}
	return buf
}

// Is lets the verifier trust Ways, which a wrapper would inherit.
func (r *lightest) Is(other route.Routing) bool { return other == r }

// Ways implements route.Multipath.
func (r *lightest) Ways(ways []uint64, dsts []fabric.RouterID) {
	for i, dst := range dsts {
		taken := r.ways[dst]()
		for c := range ways {
			ways[c] |= uint64(taken.Bit(c)) << i
		}
	}
}

// waysTo marks the channels that start a lightest path to dst.
func (r *lightest) waysTo(dst fabric.RouterID) *big.Int {
	distance := r.distancesTo(dst)
	ways := new(big.Int)
	for id, c := range slices.Backward(r.fabric.Channels()) { // so that the number grows only once
		if distance[c.To] != noPath && distance[c.To]+uint64(c.Length()) == distance[c.From] {
			ways.SetBit(ways, id, 1)
		}
	}
	return ways
}

const noPath = math.MaxUint64

// distancesTo is the weight of the lightest path from each router to dst, by Dijkstra's algorithm.
func (r *lightest) distancesTo(dst fabric.RouterID) []uint64 {
	distance := slices.Repeat([]uint64{noPath}, len(r.into))
	distance[dst] = 0
	// An entry is a distance and a router in one number. Even a path through all routers fits.
	todo := queue.Heap{uint64(dst)}
	for len(todo) > 0 {
		entry := todo.Pop()
		sofar, at := entry/limits.Routers, entry%limits.Routers
		if sofar > distance[at] {
			continue
		}
		for _, id := range r.into[at] {
			c := &r.fabric.Channels()[id]
			if longer := sofar + uint64(c.Length()); longer < distance[c.From] {
				distance[c.From] = longer
				todo.Push(longer*limits.Routers + uint64(c.From))
			}
		}
	}
	return distance
}
