package changeplan

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Lost lists the addresses that lose some sender: one that reaches them under first, and may not while
// each router has its entry of any of the mixed tables. Those say whose traffic counts, and on which network.
func Lost(first *route.Forwarding, mixed ...*route.Forwarding) []fabric.Address {
	last := mixed[len(mixed)-1]
	f := last.Fabric()
	var lost []fabric.Address
	var headers []route.Header
	for a := range fabric.Address(f.Addresses()) {
		if !last.Receives(a) {
			continue
		}
		before := newArrivals(a, first)
		meanwhile := newArrivals(a, mixed...)
		for r := range fabric.RouterID(len(f.Routers())) {
			if !before.from(r) || meanwhile.from(r) {
				continue
			}
			for _, src := range f.Attached(r) {
				headers = last.Headers(headers, src, f.Owner(a))
			}
		}
		if len(headers) > 0 {
			lost = append(lost, a)
			headers = nil
		}
	}
	return lost
}

// arrivals finds the routers from which every packet for one address arrives, whichever entries it meets.
type arrivals struct {
	address fabric.Address
	tables  []*route.Forwarding
	visited []bool
	arrives []bool
}

func newArrivals(address fabric.Address, tables ...*route.Forwarding) *arrivals {
	routers := len(tables[0].Fabric().Routers())
	return &arrivals{address: address, tables: tables, visited: make([]bool, routers), arrives: make([]bool, routers)}
}

// from finds a router on a loop visited and not arriving, which is right for all that lead into the loop.
func (w *arrivals) from(r fabric.RouterID) bool {
	if w.visited[r] {
		return w.arrives[r]
	}
	w.visited[r] = true

	for _, tables := range w.tables {
		f := tables.Fabric()
		channel, terminal := f.AtPort(r, tables.Port(r, w.address))
		isThere := terminal != fabric.NoTerminal && terminal == f.Owner(w.address)
		if !isThere && (channel == fabric.NoChannel || !w.from(f.Channels()[channel].To)) {
			return false
		}
	}
	w.arrives[r] = true
	return true
}
