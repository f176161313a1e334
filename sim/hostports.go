package sim

import (
	"cmp"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file lets traffic speak of whole hosts where their ports are on several planes, or carry one direction.
// Patterns and matrices are laid over a view with one terminal for each host, and then dealt out to the ports.

// hostView is a network whose terminals stand for the hosts of another.
type hostView struct {
	*network
	of    *network
	ports [][]int32 // by terminal of the view: those of the other network
}

// joinsAllPorts reports whether any terminal can send to any other, so that each may count as a host.
func (n *network) joinsAllPorts() bool {
	return n.fabric == nil || n.hostNames != nil || n.fabric.JoinsAll()
}

// canSend is false for a port by which a host only receives.
func (n *network) canSend(t int32) bool {
	return n.fabric == nil || n.fabric.Terminals()[n.outside[t]].Sends()
}

// viewOfHosts places each host at the router of its first port that sends, and numbers them in the order of the files.
func (n *network) viewOfHosts() hostView {
	f := n.fabric
	inside := make([]int32, n.terminals())
	for t, id := range n.outside {
		inside[id] = int32(t)
	}

	type host struct {
		number fabric.TerminalID
		router int32
		ports  []int32
	}
	var hosts []host
	var names []string
	sends := func(id fabric.TerminalID) bool { return f.Terminals()[id].Sends() }
	for id := range fabric.TerminalID(n.hosts) {
		ports := f.PortsOf(id)
		if ports[0] != id {
			continue
		}
		home := ports[max(slices.IndexFunc(ports, sends), 0)]
		h := host{number: fabric.TerminalID(len(hosts)), router: n.routerOf[inside[home]]}
		for _, port := range ports {
			h.ports = append(h.ports, inside[port])
		}
		hosts = append(hosts, h)
		names = append(names, f.HostName(id))
	}
	slices.SortStableFunc(hosts, func(a, b host) int { return cmp.Compare(a.router, b.router) })

	view := hostView{of: n, network: &network{fabric: f, routers: n.routers, hosts: int32(len(hosts)), hostNames: names}}
	for _, h := range hosts {
		view.routerOf = append(view.routerOf, h.router)
		view.outside = append(view.outside, h.number)
		view.ports = append(view.ports, h.ports)
	}
	view.groupHosts()
	return view
}

// passNotes hands on what was noted of the view.
func (v hostView) passNotes() {
	for _, note := range v.notes {
		v.of.notef("%s", note)
	}
}

// portPair is two terminals of the network behind a view.
type portPair struct{ src, dst int32 }

// pairs lists those that carry the traffic from one host to another.
func (v hostView) pairs(from, to int32) []portPair {
	var pairs []portPair
	for _, src := range v.ports[from] {
		for _, dst := range v.ports[to] {
			if v.fabric.Joins(v.of.outside[src], v.of.outside[dst]) {
				pairs = append(pairs, portPair{src: src, dst: dst})
			}
		}
	}
	return pairs
}

// dealOut divides each share of a host evenly among the pairs of ports that can carry it.
func (v hostView) dealOut(ofHosts [][]target) [][]target {
	v.passNotes()
	ofPorts := make([][]target, v.of.terminals())
	total := make([]float64, len(ofPorts))
	for from, targets := range ofHosts {
		var before uint64
		for _, t := range targets {
			each := float64(t.upTo-before) / float64(t.count)
			before = t.upTo
			for to := t.first; to < t.end(); to++ {
				pairs := v.pairs(int32(from), to)
				for _, p := range pairs {
					total[p.src] += each / float64(len(pairs))
					port := target{span: span{first: p.dst, count: 1}, upTo: uint64(total[p.src])}
					ofPorts[p.src] = append(ofPorts[p.src], port)
				}
			}
		}
	}
	return ofPorts
}

// viewFor reports whether m has a row for each host of n, or names a host that has several ports, and gives that view.
func (m *Matrix) viewFor(n *network) (hostView, bool) {
	if n.fabric == nil || n.hostNames != nil || n.fabric.HasPlainHosts() || m.Routers {
		return hostView{}, false
	}
	view := n.viewOfHosts()
	if m.file.Side != 0 {
		return view, m.file.Side == int(view.hosts) && view.hosts != n.hosts
	}
	ports := n.names(false)
	hosts := view.names(false)
	namesOnlyAHost := func(word string) bool { return ports.lacks(word) && !hosts.lacks(word) }
	return view, slices.ContainsFunc(m.Names, namesOnlyAHost)
}
