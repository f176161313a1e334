package netfile

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// maxEntries bounds forwarding tables that are spelt out from a short file.
const maxEntries = 1 << 28

// BookSimRouting is the routing that BookSim gives an anynet topology. Each
// router finds its own least-latency paths. Among equals it settles the
// lowest-numbered router first and keeps the first path that it found.
func BookSimRouting(ctx context.Context, f *fabric.Fabric) (*route.Forwarding, error) {
	if entries := len(f.Routers()) * f.Addresses(); entries > maxEntries {
		return nil, fmt.Errorf("tables of %d entries are more than the limit of %d", entries, maxEntries)
	}
	tables := route.NewForwarding(f)
	for r := range fabric.RouterID(len(f.Routers())) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		firstPort := firstPorts(f, r)
		for _, host := range f.Hosts() {
			if host.Router == r {
				tables.SetPort(r, host.Address, host.Port)
			} else {
				tables.SetPort(r, host.Address, firstPort[host.Router])
			}
		}
	}
	return tables, nil
}

// firstPorts is the port by which start reaches each router, by Dijkstra's algorithm.
func firstPorts(f *fabric.Fabric, start fabric.RouterID) []fabric.Port {
	first := slices.Repeat([]fabric.Port{fabric.NoPort}, len(f.Routers()))
	distance := slices.Repeat([]int64{math.MaxInt64}, len(f.Routers()))
	distance[start] = 0

	// A key is a distance and then a router, so that the lowest router comes first among equals.
	open := queue.Heap{uint64(start)}
	for len(open) > 0 {
		key := open.Pop()
		at := fabric.RouterID(key % limits.Routers)
		if int64(key/limits.Routers) > distance[at] {
			continue
		}

		begin, end := f.Out(at)
		for _, c := range f.Channels()[begin:end] {
			d := distance[at] + int64(c.Latency)
			if d >= distance[c.To] {
				continue
			}
			distance[c.To] = d
			first[c.To] = first[at]
			if at == start {
				first[c.To] = c.FromPort
			}
			open.Push(uint64(d)*limits.Routers + uint64(c.To))
		}
	}
	return first
}
