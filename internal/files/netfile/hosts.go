package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// settleNodes takes those of the type "node" for hosts if each hangs on one router, and the file has no types of its own.
func (s *sketch) settleNodes() {
	links := make([]int, len(s.nodes))
	areHosts := !slices.ContainsFunc(s.nodes, func(n node) bool { return n.oddType != "" && !n.isNode })
	for _, l := range s.links {
		links[l.ends[0]], links[l.ends[1]] = links[l.ends[0]]+1, links[l.ends[1]]+1
		areHosts = areHosts && !(s.nodes[l.ends[0]].isNode && s.nodes[l.ends[1]].isNode)
	}
	for i, n := range s.nodes {
		areHosts = areHosts && (!n.isNode || links[i] == 1)
	}
	for i, n := range s.nodes {
		s.nodes[i].isHost = n.isHost || n.isNode && areHosts
	}
}

// noteOddTypes accounts for the nodes of unknown types, which are taken for routers. Where the file
// names its hosts, such a node gets none. If it is a host after all, a proof would miss its traffic,
// or have it forward between its neighbours.
func (s *sketch) noteOddTypes(hostsStated bool) {
	neighbours := make([][]int, len(s.nodes))
	for _, l := range s.links {
		for end, i := range l.ends {
			neighbours[i] = append(neighbours[i], l.ends[1-end])
		}
	}
	noted := false
	for i, n := range s.nodes {
		switch {
		case n.oddType == "" || n.isHost:
		case n.terminals == unstated && s.mayBeHost(neighbours[i], hostsStated):
			textio.Lack(s.from, n.line, textio.Gap{
				Missing: fmt.Sprintf("gives %.40q the type %.40q, which may be a host's", n.name, n.oddType),
				Assumed: "nodes of unknown types are routers",
				Supply:  "Give such nodes the type host or router, or state their terminals.",
			})
		case !noted:
			noted = true
			textio.Notef(s.from, "has nodes of types such as %.40q, which are taken for routers and not for hosts", n.oddType)
		}
	}
}

// mayBeHost reports whether a node with these neighbours could be a host, and that could change the verdict.
func (s *sketch) mayBeHost(neighbours []int, hostsStated bool) bool {
	if hostsStated {
		return !slices.ContainsFunc(neighbours, func(i int) bool { return s.nodes[i].isHost })
	}
	mayForward := slices.ContainsFunc(neighbours, func(i int) bool { return i != neighbours[0] })
	amongRouters := !slices.ContainsFunc(neighbours, func(i int) bool { return s.nodes[i].oddType != "" })
	return mayForward && amongRouters
}

// hostPorts makes a terminal of each link of a host. If it has several, they are named HOST/PORT.
func (s *sketch) hostPorts(routerOf []fabric.RouterID) (map[int][]fabric.Terminal, error) {
	cabled := map[int][]fabric.Terminal{}
	for _, l := range s.links {
		for end, i := range l.ends {
			host, far := s.nodes[i], l.ends[1-end]
			if !host.isHost {
				continue
			}
			if s.nodes[far].isHost {
				return nil, textio.Errorf(s.file, l.line, "the hosts %q and %q are linked, and a host forwards nothing; make those that do routers, with terminals=1", host.name, s.nodes[far].name)
			}
			name := host.name + "/" + cmp.Or(textio.Printable(l.labels[end]), strconv.Itoa(int(l.ports[end])))
			if slices.ContainsFunc(cabled[i], func(t fabric.Terminal) bool { return t.Name == name }) {
				return nil, textio.Errorf(s.file, l.line, "the port %q already has a link", name)
			}
			cabled[i] = append(cabled[i], fabric.Terminal{
				Name:    name,
				Router:  routerOf[far],
				Port:    l.ports[1-end],
				Latency: max(l.latency[0], l.latency[1]),
			})
			if l.oneWay {
				outlet := fabric.Outlet{Router: routerOf[far], Port: l.ports[1-end]}
				s.oneWay = append(s.oneWay, OneWayHost{
					host:   host.name,
					outlet: outlet,
					sends:  end == 0,
					file:   s.file,
					line:   l.line,
				})
			}
			if l.latency[0] != l.latency[1] {
				textio.Notef(s.from, "gives a host's link two latencies, and the longer is taken for both directions")
			}
			if max(l.width[0], l.width[1]) > 1 {
				textio.Notef(s.from, "gives a host's link a width, which is set aside; a host has a port for each flit a cycle")
			}
		}
	}
	for i := range s.nodes {
		if len(cabled[i]) == 1 {
			cabled[i][0].Name = s.nodes[i].name
		} else if len(cabled[i]) > 1 {
			textio.Notef(s.from, "has hosts with several ports; each port, named HOST/PORT, sends and receives by itself, and no host forwards")
		}
	}
	return cabled, nil
}

// terminals gives each router one terminal of its own name if the file speaks of none.
func (s *sketch) terminals(routerOf []fabric.RouterID, ports *portsOf) ([]fabric.Terminal, error) {
	cabled, err := s.hostPorts(routerOf)
	if err != nil {
		return nil, err
	}
	stated := slices.ContainsFunc(s.nodes, func(n node) bool { return n.isHost || n.terminals > 0 })
	s.noteOddTypes(stated)
	var terminals []fabric.Terminal
	for i, n := range s.nodes {
		count := n.terminals
		if count < 0 && !stated {
			count = 1
		}
		if ports, ok := cabled[i]; ok {
			terminals = append(terminals, ports...)
			count = 0
		} else if n.isHost {
			return nil, textio.Errorf(s.file, n.line, "the host %q has no link", n.name)
		}
		if len(terminals)+count > maxHosts {
			return nil, textio.Errorf(s.file, n.line, "more than the limit of %d hosts", maxHosts)
		}
		for k := range count {
			name := n.name
			if count > 1 {
				name = fmt.Sprintf("%s.%d", n.name, k)
			}
			terminals = append(terminals, fabric.Terminal{Name: name, Router: routerOf[i], Port: ports.free(i)})
		}
	}
	if len(terminals) < 2 {
		return nil, textio.Errorf(s.file, 0, "the network has fewer than two hosts, so nothing would be sent")
	}
	return terminals, nil
}
