package check

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// Floor claims that under any tables some channel carries at least Load for each flit of its width, rounded up.
type Floor struct {
	Load int64 `json:"load"`
	// Weights, by channel, show it: no routes weigh less than the lightest paths, or more than the highest load times
	// the weight of all channels. Without them, one router has too few ports for the addresses that its hosts send to.
	Weights []int64 `json:"weights,omitempty"`
	// Traffic has rows of a source router, a destination router and an amount. Without it, the routing's paths count.
	Traffic [][3]int64 `json:"traffic,omitempty"`
	// Unit, if set, is the weight in a traffic matrix that an amount of 1 stands for.
	Unit float64 `json:"unit,omitempty"`
}

const heaviest = 1 << 20

func (fl *Floor) confirm(ctx context.Context, r *route.Design) error {
	f := r.Fabric()
	switch outside := func(row [3]int64) bool {
		return min(row[0], row[1], row[2]) < 0 || max(row[0], row[1]) >= int64(len(f.Routers()))
	}; {
	case slices.ContainsFunc(fl.Traffic, outside):
		return reject("the floor's traffic names a router that does not exist, or is negative")
	case fl.Unit < 0 || fl.Unit > 0 && fl.Traffic == nil:
		return reject("the floor's unit is negative, or it lists no traffic for a unit to weigh")
	case fl.Weights == nil && fl.Traffic == nil:
		return fl.atLeast(big.NewInt(fullestPort(r)))
	case len(fl.Weights) != len(f.Channels()) || slices.ContainsFunc(fl.Weights, func(w int64) bool { return w < 0 || w > heaviest }):
		return reject("the floor needs a weight of 0 to %d for each of the %d channels", heaviest, len(f.Channels()))
	}
	into := make([][]int, len(f.Routers()))
	capacity := int64(0)
	for id, c := range f.Channels() {
		into[c.To], capacity = append(into[c.To], id), capacity+fl.Weights[id]*int64(c.Flits())
	}
	listed := make([][][3]int64, len(f.Routers()))
	for _, row := range fl.Traffic {
		listed[row[1]] = append(listed[row[1]], row)
	}
	total := big.NewInt(max(0, capacity-1)) // so that the quotient is rounded up
	var amount, weight big.Int
	for dst, rows := range listed {
		if fl.Traffic == nil {
			rows = pathsTo(r, fabric.RouterID(dst))
		}
		lightest := fl.lightest(f, into, dst)
		for _, row := range rows {
			total.Add(total, amount.Mul(amount.SetInt64(row[2]), weight.SetInt64(max(0, lightest[row[0]]))))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return fl.atLeast(total.Div(total, big.NewInt(cmp.Or(capacity, 1))))
}

func (fl *Floor) atLeast(shown *big.Int) error {
	if shown.Cmp(big.NewInt(fl.Load)) < 0 {
		return reject("the floor is said to be %d, and its argument shows only %v", fl.Load, shown)
	}
	return nil
}

// lightest is the weight of the lightest path from each router to dst, or −1 if there is none.
func (fl *Floor) lightest(f *fabric.Fabric, into [][]int, dst int) []int64 {
	const routerBits = 20
	weights := slices.Repeat([]int64{-1}, len(into))
	for todo := (queue.Heap{uint64(dst)}); len(todo) > 0; {
		key := todo.Pop()
		if at := key & (1<<routerBits - 1); weights[at] < 0 {
			weights[at] = int64(key >> routerBits)
			for _, c := range into[at] {
				todo.Push(uint64(weights[at]+fl.Weights[c])<<routerBits | uint64(f.Channels()[c].From))
			}
		}
	}
	return weights
}

// pathsTo counts a path for each sender and address of a router, whatever the tags, in the form of Floor.Traffic.
func pathsTo(r *route.Design, dst fabric.RouterID) [][3]int64 {
	f := r.Fabric()
	rows := make([][3]int64, len(f.Routers()))
	var headers []route.Header
	for src, t := range f.Terminals() {
		for _, to := range f.Attached(dst) {
			if t.Router != dst {
				headers = r.Headers(headers[:0], fabric.TerminalID(src), to)
				rows[t.Router] = [3]int64{int64(t.Router), int64(dst), rows[t.Router][2] + int64(min(len(headers), f.Terminals()[to].Addresses()))}
			}
		}
	}
	return rows
}

// fullestPort uses that all hosts of a router leave by one port for an address, so that some port gets the larger part of them.
func fullestPort(r *route.Design) (load int64) {
	f := r.Fabric()
	var headers []route.Header
	for at := range fabric.RouterID(len(f.Routers())) {
		first, end := f.Out(at)
		if first == end || slices.ContainsFunc(f.Channels()[first:end], func(c fabric.Channel) bool { return c.Flits() > 1 }) {
			continue
		}
		var counts []int64 // of the hosts that send to each address
		for dst, to := range f.Terminals() {
			var senders int64
			for _, src := range f.Attached(at) {
				if to.Router == at {
					break
				}
				headers = r.Headers(headers[:0], src, fabric.TerminalID(dst))
				if len(headers) == to.Addresses() {
					senders++
				}
			}
			for i := 0; senders > 0 && i < to.Addresses(); i++ {
				counts = append(counts, senders)
			}
		}
		if ports := int64(end - first); counts != nil {
			load = max(load, slices.Min(counts)*((int64(len(counts))+ports-1)/ports))
		}
	}
	return load
}
