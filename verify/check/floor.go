package check

import (
	"context"
	"math/big"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/queue"
	"github.com/boomgate/boomgate/route"
)

// Floor claims that under any tables some channel carries at least Load for each flit of its width, rounded up.
// With Rates, the load is for a channel of the UsualRate instead.
type Floor struct {
	Load int64 `json:"load"`
	// Weights, by channel, show it: no routes weigh less than the lightest paths, or more than the highest load times
	// the weight of all channels. Without them, one router has too few ports for the addresses that its hosts send to.
	Weights []int64 `json:"weights,omitempty"`
	// Traffic has rows of a source router, a destination router and an amount. Without it, the routing's paths count.
	Traffic [][3]int64 `json:"traffic,omitempty"`
	// Unit, if set, is the weight in a traffic matrix that an amount of 1 stands for.
	Unit float64 `json:"unit,omitempty"`
	// Rates, by channel, and UsualRate are in Gb/s. They are listed since a file of routes has none.
	Rates     []int64 `json:"rates,omitempty"`
	UsualRate int64   `json:"usual_rate,omitempty"`
}

// The columns of Floor.Traffic.
const (
	srcColumn = iota
	dstColumn
	amountColumn
)

const (
	// maxWeight keeps the weight of any path small enough to share 64 bits with a router's number.
	maxWeight  = 1 << 20
	routerBits = 20
	// maxRate keeps the weight of all channels within 64 bits.
	maxRate = 1 << 16
)

// demand is what one router sends to the destination at hand.
type demand struct {
	src    fabric.RouterID
	amount int64
}

func (fl *Floor) confirm(ctx context.Context, design *route.Design) error {
	shown, err := fl.shownLoad(ctx, design)
	if err != nil {
		return err
	}
	if shown.Cmp(big.NewInt(fl.Load)) < 0 {
		return reject("the floor is said to be %d, and its argument shows only %v", fl.Load, shown)
	}
	return nil
}

// shownLoad is the load that the floor's argument does show.
func (fl *Floor) shownLoad(ctx context.Context, design *route.Design) (*big.Int, error) {
	if err := fl.checkTraffic(design.Fabric()); err != nil {
		return nil, err
	}
	if err := fl.checkRates(design.Fabric()); err != nil {
		return nil, err
	}
	if fl.Weights == nil && fl.Traffic == nil {
		return big.NewInt(fl.loadByPorts(design)), nil
	}

	if err := fl.checkWeights(design.Fabric()); err != nil {
		return nil, err
	}
	return fl.loadByWeights(ctx, design)
}

func (fl *Floor) checkTraffic(f *fabric.Fabric) error {
	for _, row := range fl.Traffic {
		isNegative := slices.Min(row[:]) < 0
		if isNegative || max(row[srcColumn], row[dstColumn]) >= int64(len(f.Routers())) {
			return reject("the floor's traffic names a router that does not exist, or is negative")
		}
	}

	weighsNothing := fl.Unit > 0 && fl.Traffic == nil
	if fl.Unit < 0 || weighsNothing {
		return reject("the floor's unit is negative, or it lists no traffic for a unit to weigh")
	}
	return nil
}

// checkRates accepts a cable that the files show to be slower than listed, since that only raises its load.
func (fl *Floor) checkRates(f *fabric.Fabric) error {
	if fl.Rates == nil && fl.UsualRate == 0 {
		return nil
	}
	outOfRange := func(rate int64) bool { return rate < 1 || rate > maxRate }
	if len(fl.Rates) != len(f.Channels()) || slices.ContainsFunc(fl.Rates, outOfRange) || outOfRange(fl.UsualRate) {
		return reject("the floor needs a usual rate, and one for each of the %d channels, of 1 to %d Gb/s",
			len(f.Channels()), maxRate)
	}
	if f.IsWide() || !slices.Contains(fl.Rates, fl.UsualRate) {
		return reject("the floor lists rates for channels that have widths, or a usual rate that no channel has")
	}
	for id, c := range f.Channels() {
		if rate := f.Rate(c.From, c.FromPort); int64(rate.Gbps()) > fl.Rates[id] {
			return reject("the floor takes port %d of %s to carry %d Gb/s, and it runs at %v",
				c.FromPort, f.Routers()[c.From].Name, fl.Rates[id], rate)
		}
	}
	return nil
}

// capacity is what a channel carries, where one for which the load is counted carries usualCapacity.
func (fl *Floor) capacity(f *fabric.Fabric, c fabric.ChannelID) int64 {
	if fl.Rates == nil {
		return int64(f.Channels()[c].Flits())
	}
	return fl.Rates[c]
}

func (fl *Floor) usualCapacity() int64 { return max(1, fl.UsualRate) }

func (fl *Floor) checkWeights(f *fabric.Fabric) error {
	outOfRange := func(weight int64) bool { return weight < 0 || weight > maxWeight }
	if len(fl.Weights) != len(f.Channels()) || slices.ContainsFunc(fl.Weights, outOfRange) {
		return reject("the floor needs a weight of 0 to %d for each of the %d channels", maxWeight, len(f.Channels()))
	}
	return nil
}

// loadByWeights is the weight of all traffic on its lightest paths, over the weight of all channels, rounded up.
func (fl *Floor) loadByWeights(ctx context.Context, design *route.Design) (*big.Int, error) {
	f := design.Fabric()
	into := make([][]fabric.ChannelID, len(f.Routers()))
	var capacity int64
	for id, c := range f.Channels() {
		into[c.To] = append(into[c.To], fabric.ChannelID(id))
		capacity += fl.Weights[id] * fl.capacity(f, fabric.ChannelID(id))
	}
	capacity = max(capacity, 1)

	demandsTo := fl.demands(design)
	var total, amount, weight big.Int
	for dst := range fabric.RouterID(len(f.Routers())) {
		lightest := fl.lightestPaths(f, into, dst)
		for _, d := range demandsTo(dst) {
			amount.SetInt64(d.amount)
			weight.SetInt64(lightest[d.src])
			total.Add(&total, weight.Mul(&weight, &amount))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}

	total.Mul(&total, big.NewInt(fl.usualCapacity()))
	total.Add(&total, big.NewInt(capacity-1))
	return total.Div(&total, big.NewInt(capacity)), nil
}

// demands gives the traffic to each router: what the floor lists, or else the design's paths.
func (fl *Floor) demands(design *route.Design) func(dst fabric.RouterID) []demand {
	if fl.Traffic == nil {
		return func(dst fabric.RouterID) []demand { return pathsTo(design, dst) }
	}

	listed := make([][]demand, len(design.Fabric().Routers()))
	for _, row := range fl.Traffic {
		dst := row[dstColumn]
		listed[dst] = append(listed[dst], demand{src: fabric.RouterID(row[srcColumn]), amount: row[amountColumn]})
	}
	return func(dst fabric.RouterID) []demand { return listed[dst] }
}

// pathsTo counts one path from each sender elsewhere to each address at dst that it sends to, whatever the tags.
func pathsTo(design *route.Design, dst fabric.RouterID) []demand {
	f := design.Fabric()
	demands := make([]demand, len(f.Routers()))
	var headers []route.Header
	for src, sender := range f.Terminals() {
		if sender.Router == dst {
			continue
		}
		d := &demands[sender.Router]
		d.src = sender.Router
		for _, receiver := range f.Attached(dst) {
			headers = design.Headers(headers[:0], fabric.TerminalID(src), receiver)
			d.amount += int64(min(len(headers), f.Terminals()[receiver].Addresses()))
		}
	}
	return demands
}

// lightestPaths is the weight of the lightest path from each router to dst, by Dijkstra's algorithm.
// It is 0 where there is none, so that such traffic adds nothing to the floor.
func (fl *Floor) lightestPaths(f *fabric.Fabric, into [][]fabric.ChannelID, dst fabric.RouterID) []int64 {
	weights := make([]int64, len(into))
	settled := make([]bool, len(into))
	todo := queue.Heap{uint64(dst)} // the weight of a path, above the router where it starts
	for len(todo) > 0 {
		entry := todo.Pop()
		at := entry & (1<<routerBits - 1)
		if settled[at] {
			continue
		}
		settled[at] = true
		weights[at] = int64(entry >> routerBits)

		for _, c := range into[at] {
			longer := weights[at] + fl.Weights[c]
			todo.Push(uint64(longer)<<routerBits | uint64(f.Channels()[c].From))
		}
	}
	return weights
}

// loadByPorts rests on this: all hosts of a router leave by one port for an address,
// so some port gets at least its share of the addresses, with all of their senders.
func (fl *Floor) loadByPorts(design *route.Design) int64 {
	f := design.Fabric()
	isWide := func(c fabric.Channel) bool { return c.Flits() > 1 }

	var load int64
	for at := range fabric.RouterID(len(f.Routers())) {
		first, end := f.Out(at)
		ports := f.Channels()[first:end]
		if len(ports) == 0 || slices.ContainsFunc(ports, isWide) {
			continue
		}

		senders := sendersByAddress(design, at)
		if len(senders) > 0 {
			load = max(load, fl.dealOut(f, at, len(senders), slices.Min(senders)))
		}
	}
	return load
}

// dealOut gives each address to the port that then has the least load, and returns the last and highest such load.
// No other way of dealing ends lower, since these are the least of all the loads that the ports can pass through.
func (fl *Floor) dealOut(f *fabric.Fabric, at fabric.RouterID, addresses int, senders int64) int64 {
	first, end := f.Out(at)
	dealt := make([]int64, end-first)
	next := make([]int64, end-first) // by port: its load with one more address
	raise := func(port int) {
		dealt[port]++
		capacity := fl.capacity(f, first+fabric.ChannelID(port))
		next[port] = (dealt[port]*senders*fl.usualCapacity() + capacity - 1) / capacity
	}
	for port := range next {
		raise(port)
	}

	var load int64
	for range addresses {
		load = slices.Min(next)
		raise(slices.Index(next, load))
	}
	return load
}

// sendersByAddress counts the hosts of a router that send to each address elsewhere. It omits those that have none.
func sendersByAddress(design *route.Design, at fabric.RouterID) []int64 {
	f := design.Fabric()
	var counts []int64
	var headers []route.Header
	for dst, receiver := range f.Terminals() {
		if receiver.Router == at {
			continue
		}

		var senders int64
		for _, src := range f.Attached(at) {
			headers = design.Headers(headers[:0], src, fabric.TerminalID(dst))
			if len(headers) == receiver.Addresses() {
				senders++
			}
		}
		if senders == 0 {
			continue
		}
		for range receiver.Addresses() {
			counts = append(counts, senders)
		}
	}
	return counts
}
