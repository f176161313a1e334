package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// settleNodes takes the nodes of the type "node" for hosts, if they all look like hosts.
func (s *sketch) settleNodes() {
	if !s.typeNodeMeansHost() {
		return
	}
	for i, n := range s.nodes {
		if n.isNode {
			s.nodes[i].isHost = true
		}
	}
}

// typeNodeMeansHost reports whether each such node hangs on one router, and the file has no types of its own.
func (s *sketch) typeNodeMeansHost() bool {
	links := make([]int, len(s.nodes))
	for _, l := range s.links {
		if s.nodes[l.ends[0]].isNode && s.nodes[l.ends[1]].isNode {
			return false
		}
		links[l.ends[0]]++
		links[l.ends[1]]++
	}
	for i, n := range s.nodes {
		if n.isNode && links[i] != 1 {
			return false
		}
		if !n.isNode && n.oddType != "" {
			return false
		}
	}
	return true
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

// hostPorts makes a terminal of each link of a host, by node. If a host has several, they are named HOST/PORT.
func (s *sketch) hostPorts(routerOf []fabric.RouterID) (map[int][]fabric.Terminal, error) {
	cabled := map[int][]fabric.Terminal{}
	for _, l := range s.links {
		for end, i := range l.ends {
			if !s.nodes[i].isHost {
				continue
			}
			t, err := s.hostPort(l, end, routerOf)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(cabled[i], func(other fabric.Terminal) bool { return other.Name == t.Name }) {
				return nil, textio.Errorf(s.file, l.line, "the port %q already has a link", t.Name)
			}
			cabled[i] = append(cabled[i], t)
			s.noteHostLink(l)
		}
	}

	return cabled, s.nameHosts(cabled)
}

// nameHosts gives a host's only port its name, and marks the ports of any other host as its own.
func (s *sketch) nameHosts(cabled map[int][]fabric.Terminal) error {
	isTaken := map[string]bool{}
	for i, n := range s.nodes {
		ports := cabled[i]
		if len(ports) == 1 {
			ports[0].Name = n.name
		}
		if len(ports) <= 1 {
			continue
		}

		if isTaken[n.name] {
			return textio.Errorf(s.file, n.line, "two hosts with several ports are both called %q", n.name)
		}
		isTaken[n.name] = true
		for k := range ports {
			ports[k].Host = n.name
		}
		textio.Notef(s.from, "has hosts with several ports, named HOST/PORT; "+
			"two hosts may use any pair of their ports that a path joins, and no host forwards")
	}
	return nil
}

// hostPort is the terminal of the host at one end of a link.
func (s *sketch) hostPort(l link, end int, routerOf []fabric.RouterID) (fabric.Terminal, error) {
	host := s.nodes[l.ends[end]]
	far := l.ends[1-end]
	if s.nodes[far].isHost {
		return fabric.Terminal{}, textio.Errorf(s.file, l.line,
			"the hosts %q and %q are linked, and a host forwards nothing; make those that do routers, with terminals=1",
			host.name, s.nodes[far].name)
	}
	port := cmp.Or(textio.Printable(l.labels[end]), strconv.Itoa(int(l.ports[end])))
	return fabric.Terminal{
		Name:    host.name + "/" + port,
		Way:     l.wayAt(end),
		Router:  routerOf[far],
		Port:    l.ports[1-end],
		Latency: max(l.latency[0], l.latency[1]),
	}, nil
}

// wayAt is the directions of l, as the host at one end sees them.
func (l link) wayAt(end int) fabric.Way {
	switch {
	case !l.oneWay:
		return fabric.BothWays
	case end == 0:
		return fabric.SendsOnly
	}
	return fabric.ReceivesOnly
}

// noteHostLink accounts for what the link of a host has, and its terminal cannot hold.
func (s *sketch) noteHostLink(l link) {
	if l.latency[0] != l.latency[1] {
		textio.Notef(s.from, "gives a host's link two latencies, and the longer is taken for both directions")
	}
	if max(l.width[0], l.width[1]) > 1 {
		textio.Notef(s.from, "gives a host's link a width, which is set aside; a host has a port for each flit a cycle")
	}
}

// terminals lists the hosts in the order of the nodes.
// If the file speaks of none, each router gets one of its own name.
func (s *sketch) terminals(routerOf []fabric.RouterID, ports *freePorts) ([]fabric.Terminal, error) {
	cabled, err := s.hostPorts(routerOf)
	if err != nil {
		return nil, err
	}
	hostsStated := s.statesHosts()
	s.noteOddTypes(hostsStated)

	var terminals []fabric.Terminal
	for i, n := range s.nodes {
		if n.isHost && cabled[i] == nil {
			return nil, textio.Errorf(s.file, n.line, "the host %q has no link", n.name)
		}
		terminals = append(terminals, cabled[i]...)

		count := n.unnamedHosts(hostsStated)
		if len(terminals)+count > maxHosts {
			return nil, textio.Errorf(s.file, n.line, "more than the limit of %d hosts", maxHosts)
		}
		for k := range count {
			name := n.name
			if count > 1 {
				name = fmt.Sprintf("%s.%d", n.name, k)
			}
			terminals = append(terminals, fabric.Terminal{Name: name, Router: routerOf[i], Port: ports.take(i)})
		}
	}
	if len(terminals) < 2 {
		return nil, textio.Errorf(s.file, 0, "the network has fewer than two hosts, so nothing would be sent")
	}
	someSend := slices.ContainsFunc(terminals, fabric.Terminal.Sends)
	someReceive := slices.ContainsFunc(terminals, fabric.Terminal.Receives)
	if !someSend || !someReceive {
		return nil, textio.Errorf(s.file, 0, "the links of all hosts lead the same way, so nothing would be sent; "+
			"add the links the other way, or draw cables")
	}
	return terminals, nil
}

func (s *sketch) statesHosts() bool {
	return slices.ContainsFunc(s.nodes, func(n node) bool { return n.isHost || n.terminals > 0 })
}

// unnamedHosts is how many hosts a router has that are no nodes of the file.
func (n node) unnamedHosts(hostsStated bool) int {
	switch {
	case n.isHost:
		return 0
	case n.terminals != unstated:
		return n.terminals
	case hostsStated:
		return 0
	}
	return 1
}
