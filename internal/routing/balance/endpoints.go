package balance

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// The routers' own endpoints send little. So their traffic must arrive and close no cycle, but adds no load.

// isHost reports whether a target is one to which every sender sends.
func (n *network) isHost(to target) bool {
	return n.internal || int(n.fabric.Owner(to.address)) < len(n.fabric.Hosts())
}

// serve adds the traffic between the hosts and the endpoints with these addresses.
func (n *network) serve(addresses []fabric.Address) {
	if len(addresses) == 0 {
		return
	}
	toHosts := n.sendingRouters()
	for i, to := range n.targets {
		if _, isServed := slices.BinarySearch(addresses, to.address); isServed {
			n.targets[i].receives = true
			toHosts[to.router] = true
		}
	}
	for i, to := range n.targets {
		if n.isHost(to) {
			n.targets[i].starts = toHosts
		}
	}
}

// serveAll adds the traffic between the hosts and all endpoints, and that among the endpoints for which
// the tables have entries. The spines of a fat tree often have none for each other, and need none.
// A router or an endpoint that the tables know nothing of is new, and gets all its routes.
func (n *network) serveAll(tables *route.Forwarding) {
	var all []fabric.Address
	for _, to := range n.targets {
		all = append(all, to.address)
	}
	slices.Sort(all)
	n.serve(all)

	isEntry := func(port fabric.Port) bool { return port != fabric.NoPort }
	isNewRouter := make([]bool, n.routers)
	for r := range isNewRouter {
		isNewRouter[r] = !slices.ContainsFunc(tables.Ports(fabric.RouterID(r)), isEntry)
	}

	for i, to := range n.targets {
		if n.isHost(to) {
			continue
		}
		hasEntry := n.routersWithEntry(tables, to)
		isNew := !slices.Contains(hasEntry, true)
		starts := slices.Clone(to.starts)
		for r := range starts {
			starts[r] = starts[r] || hasEntry[r] || isNew || isNewRouter[r]
		}
		n.targets[i].starts = starts
	}
}

func (n *network) routersWithEntry(tables *route.Forwarding, to target) []bool {
	hasEntry := make([]bool, n.routers)
	for r := range hasEntry {
		hasEntry[r] = tables.Port(fabric.RouterID(r), to.address) != fabric.NoPort
	}
	return hasEntry
}
