package verify

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// delivery follows every unicast header to see that it arrives, and counts link loads.
type delivery struct {
	x *explorer

	paths       int64
	undelivered int64
	arrivals    int64 // unlike paths, counts replies too
	loads       *pathCounts
	// mayCircle says that some packet can come to a state twice, even if it can always still arrive.
	mayCircle bool
	faults    faultTallies
	firstLost check.Packet

	// The rest is about the header at hand, and its memory serves the next.
	dest    fabric.TerminalID
	order   []int32 // the leaders, each after all that lead to it
	inflow  []int32 // by leader: the moves into it from states that are not yet in order
	carried []int64 // by leader: the paths that pass it
	hops    []route.Hop
	losses  lossFinder
}

func newDelivery(x *explorer) *delivery {
	return &delivery{x: x, loads: newPathCounts(x.design)}
}

// add counts the paths of one header. A path is undelivered if any of its choices can lose the packet.
func (d *delivery) add(g *stateGraph, countsLoads bool) {
	// Destinations come one after another, unless packets cause others.
	if g.header.Dest != d.dest && d.x.design.Messages == nil {
		d.faults.closeAll()
	}
	d.dest = g.header.Dest

	acyclic, hasDeadEnd := d.sortLeaders(g)
	d.mayCircle = d.mayCircle || !acyclic
	allArrive := acyclic && !hasDeadEnd
	if !allArrive {
		d.losses.analyse(g, d.x.design.Hashing)
	}

	if isVariant := d.x.design.IsVariant; isVariant != nil && isVariant(g.header) {
		if !allArrive {
			d.addLostVariants(g)
		}
		return
	}

	if g.sources[0].role != asReply {
		d.paths += int64(len(g.sources))
	}
	d.carried = zeroed(d.carried, len(g.states))
	for source := range int32(len(g.sources)) {
		if allArrive || !d.losses.mayLose(source) {
			d.carried[g.states[source].leader]++
			d.arrivals++
		} else {
			d.countLoss(g, source)
		}
	}

	if countsLoads {
		d.addLoads(g)
	}
}

// addLostVariants counts the paths of a variant header that do not arrive. The others would count a pair twice.
func (d *delivery) addLostVariants(g *stateGraph) {
	for source := range int32(len(g.sources)) {
		if d.losses.mayLose(source) {
			d.paths++
			d.countLoss(g, source)
		}
	}
}

// sortLeaders sorts the leaders topologically. A dead end is a state that may drop or misdeliver a packet.
func (d *delivery) sortLeaders(g *stateGraph) (acyclic, hasDeadEnd bool) {
	d.inflow = zeroed(d.inflow, len(g.states))
	for _, to := range g.moves {
		d.inflow[g.states[to].leader]++
	}

	d.order = d.order[:0]
	leaders := 0
	for s := range int32(len(g.states)) {
		here := &g.states[s]
		if here.leader != s {
			continue
		}
		leaders++
		drops := !here.delivers && here.first == here.end
		if drops || here.misdelivers {
			hasDeadEnd = true
		}
		if d.inflow[s] == 0 {
			d.order = append(d.order, s)
		}
	}

	for i := 0; i < len(d.order); i++ {
		for _, to := range g.next(d.order[i]) {
			leader := g.states[to].leader
			d.inflow[leader]--
			if d.inflow[leader] == 0 {
				d.order = append(d.order, leader)
			}
		}
	}
	return len(d.order) == leaders, hasDeadEnd
}

// addLoads passes the delivered paths down a graph whose ways never part.
func (d *delivery) addLoads(g *stateGraph) {
	isCopy := d.x.design.Messages.Handling(g.header).IsMulticast
	for _, s := range d.order {
		next := g.next(s)
		if len(next) == 0 {
			continue
		}
		d.carried[g.states[next[0]].leader] += d.carried[s]

		d.hops = d.hops[:0]
		for _, to := range next {
			d.hops = append(d.hops, d.x.cameBy[to])
		}
		d.loads.add(d.hops, d.carried[s], isCopy)
	}
}

// countLoss puts the lost path of a source down to the entry at fault.
func (d *delivery) countLoss(g *stateGraph, source int32) {
	if d.undelivered == 0 {
		d.firstLost = d.losses.lostPacket(g, source)
	}
	d.undelivered++

	end := d.losses.endingOf(g, source)
	key := faultKey{kind: end.kind, router: d.x.cameBy[end.state].Router(d.x.fabric), dest: g.header.Dest}
	d.faults.add(key, g.sources[source].terminal, g.header.Tag)
}

const (
	// A routing that has lost enoughLost paths is followed no further if those are most of its paths,
	// or are lost at enoughFaults entries. The verdict is known, and the full count could take hours.
	enoughLost   = 1 << 24
	enoughFaults = 1 << 20
	// maxOpenFaults bounds the memory of faults that cannot be closed on the way.
	maxOpenFaults = 1 << 22
)

func (d *delivery) lostTooMuch() bool {
	widespread := 2*d.undelivered > d.paths || d.faults.count > enoughFaults
	return d.undelivered > enoughLost && widespread || len(d.faults.open) > maxOpenFaults
}

// zeroed is a slice of n zeros, in the memory of s if it fits.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
