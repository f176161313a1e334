package netfile

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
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

// firstPorts is the port by which start reaches each router.
func firstPorts(f *fabric.Fabric, start fabric.RouterID) []fabric.Port {
	first := slices.Repeat([]fabric.Port{fabric.NoPort}, len(f.Routers()))
	distance := slices.Repeat([]int64{math.MaxInt64}, len(f.Routers()))
	distance[start] = 0
	for queue := (&nearest{{0, start}}); queue.Len() > 0; {
		at := heap.Pop(queue).(reached)
		if at.distance > distance[at.router] {
			continue
		}
		begin, end := f.Out(at.router)
		for _, c := range f.Channels()[begin:end] {
			if d := at.distance + int64(c.Latency); d < distance[c.To] {
				if distance[c.To], first[c.To] = d, first[at.router]; at.router == start {
					first[c.To] = c.FromPort
				}
				heap.Push(queue, reached{d, c.To})
			}
		}
	}
	return first
}

type reached struct {
	distance int64
	router   fabric.RouterID
}

type nearest []reached

func (q nearest) Len() int      { return len(q) }
func (q nearest) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q nearest) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(q[i].distance, q[j].distance), cmp.Compare(q[i].router, q[j].router)) < 0
}
func (q *nearest) Push(x any) { *q = append(*q, x.(reached)) }
func (q *nearest) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}
