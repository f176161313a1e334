// Package netfile reads the files that describe any network: its topology in
// DOT, GraphML, BookSim's anynet or an edge list, its routing as next hops or
// paths, and the flows that it carries.
package netfile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// Limits on a topology file. Verifying takes time for every pair of hosts.
const (
	maxHosts   = 1 << 15
	maxLinks   = 1 << 19
	maxLatency = 1 << 20
	maxText    = 64 << 20
)

// Topology is a network, with the names that its file gives to ports.
type Topology struct {
	*fabric.Fabric
	// Unplaced says why the file's coordinates cannot be used. Only some routings need them.
	Unplaced error
	// named holds the number that each such port was given, or NoPort for a name that stands twice.
	named map[fabric.RouterID]map[string]fabric.Port
}

// sketch collects the nodes and links that a file names, in any order.
type sketch struct {
	file    string
	from    io.Reader // for notes
	nodes   []node
	index   map[string]int
	links   []link
	oddType string // the first that is neither a host's nor a router's
}

type node struct {
	name      string
	line      int
	isHost    bool
	terminals int // hosts that a router has without naming them, or −1
	coord     string
	coordLine int
}

// link is a cable, or one direction of one. Ports are NoPort where none is stated.
type link struct {
	ends    [2]int
	ports   [2]fabric.Port
	labels  [2]string // of ports that have a name and no number
	latency [2]int32  // away from each end
	width   [2]uint8  // likewise
	oneWay  bool
	line    int
}

func newSketch(file string, from io.Reader) *sketch {
	return &sketch{file: file, from: from, index: map[string]int{}}
}

// node finds a node, or adds it.
func (s *sketch) node(name string, line int) (int, error) {
	if i, known := s.index[name]; known {
		return i, nil
	}
	switch {
	case name == "":
		return 0, textio.Errorf(s.file, line, "a node has no name")
	case len(s.nodes) == fabric.MaxRouters:
		return 0, textio.Errorf(s.file, line, "more than the limit of %d nodes", fabric.MaxRouters)
	}
	s.index[name], s.nodes = len(s.nodes), append(s.nodes, node{name: textio.Printable(name), line: line, terminals: -1})
	return len(s.nodes) - 1, nil
}

var (
	hostWords   = []string{"host", "terminal", "endpoint", "node", "server", "ca", "hca", "nic"}
	routerWords = []string{"", "router", "switch", "leaf", "spine", "core", "tor"}
	// compass points say where a drawing attaches an edge, and name no connector.
	compass = []string{"", "n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"}
)

// describeNode applies an attribute. Those that it does not know are for drawing.
func (s *sketch) describeNode(i int, key, value string, line int) (err error) {
	switch strings.ToLower(key) {
	case "type", "kind", "role":
		word := strings.ToLower(strings.TrimSpace(value))
		if s.nodes[i].isHost = slices.Contains(hostWords, word); !s.nodes[i].isHost && !slices.Contains(routerWords, word) && s.oddType == "" {
			s.oddType = word
			textio.Notef(s.from, "has nodes of types such as %.40q, which are taken for routers and not for hosts", word)
		}
	case "coord", "coords":
		s.nodes[i].coord, s.nodes[i].coordLine = value, line
	case "terminals", "hosts":
		s.nodes[i].terminals, err = s.number(key, value, 0, maxHosts, line)
	}
	return err
}

// connect adds a link between two nodes, with the attributes of its edge.
func (s *sketch) connect(from, to int, oneWay bool, attributes map[string]string, line int) error {
	if from == to {
		return textio.Errorf(s.file, line, "%q is linked to itself", s.nodes[from].name)
	}
	if len(s.links) == maxLinks {
		return textio.Errorf(s.file, line, "more than the limit of %d links", maxLinks)
	}
	l := link{ends: [2]int{from, to}, ports: [2]fabric.Port{fabric.NoPort, fabric.NoPort}, oneWay: oneWay, line: line}
	for end, key := range []string{"sourceport", "targetport"} {
		// The attribute tailport may have a compass point behind the port.
		if text, _, _ := strings.Cut(attributes[key], ":"); slices.Contains(compass, text) {
			continue
		} else if strings.Trim(text, "0123456789.-") != "" {
			l.labels[end] = text
		} else {
			port, err := s.number("port", text, 0, int(fabric.NoPort)-1, line)
			if err != nil {
				return err
			}
			l.ports[end] = fabric.Port(port)
		}
	}
	if text := attributes["latency"]; text != "" {
		latency, err := s.number("latency", text, 1, maxLatency, line)
		if err != nil {
			return err
		}
		l.latency = [2]int32{int32(latency), int32(latency)}
	}
	text := attributes["width"]
	if drawn, err := strconv.ParseFloat(text, 64); err == nil && drawn > 0 && drawn != math.Trunc(drawn) {
		textio.Notef(s.from, "gives links widths that are no whole numbers, which are taken for those of a drawing")
	} else if text != "" {
		width, err := s.number("a cable's width", text, 1, fabric.MaxWidth, line)
		if err != nil {
			return err
		}
		l.width = [2]uint8{uint8(width), uint8(width)}
	}
	s.links = append(s.links, l)
	return nil
}

func (s *sketch) number(what, text string, low, high, line int) (int, error) {
	value, err := textio.Int(what, strings.TrimSpace(text), low, high)
	if err != nil {
		return 0, textio.Errorf(s.file, line, "%w", err)
	}
	return value, nil
}

// pairUp makes one cable of a link and a later one in the opposite direction:
// always for one-way links, and for cables too if a file may name each from both ends.
func (s *sketch) pairUp(cablesToo bool) {
	type key struct {
		ends  [2]int
		ports [2]fabric.Port
	}
	single := map[key][]int{}
	kept := s.links[:0]
	for _, l := range s.links {
		if l.oneWay || cablesToo {
			back := key{[2]int{l.ends[1], l.ends[0]}, [2]fabric.Port{l.ports[1], l.ports[0]}}
			if earlier := single[back]; len(earlier) > 0 {
				cable := &kept[earlier[0]]
				cable.oneWay, cable.latency[1], cable.width[1], single[back] = false, l.latency[0], l.width[0], earlier[1:]
				continue
			}
			single[key{l.ends, l.ports}] = append(single[key{l.ends, l.ports}], len(kept))
		}
		kept = append(kept, l)
	}
	s.links = kept
}

// portsOf hands out the ports of each node: the stated ones, then the lowest free from 1.
type portsOf struct {
	taken map[[2]int]int // line, by node and port
	next  []int
}

func (p *portsOf) free(node int) fabric.Port {
	for p.next[node]++; ; p.next[node]++ {
		if _, taken := p.taken[[2]int{node, p.next[node]}]; !taken {
			return fabric.Port(min(p.next[node], int(fabric.NoPort)))
		}
	}
}

func (s *sketch) numberPorts() (*portsOf, error) {
	p := &portsOf{map[[2]int]int{}, make([]int, len(s.nodes))}
	for _, l := range s.links {
		for end, port := range l.ports {
			key := [2]int{l.ends[end], int(port)}
			if line, taken := p.taken[key]; taken {
				return nil, textio.Errorf(s.file, l.line, "port %d of %q already has the link of line %d", port, s.nodes[key[0]].name, line)
			} else if port != fabric.NoPort {
				p.taken[key] = l.line
			}
		}
	}
	for i := range s.links {
		for end, port := range s.links[i].ports {
			if port == fabric.NoPort {
				s.links[i].ports[end] = p.free(s.links[i].ends[end])
			}
		}
	}
	return p, nil
}

func (s *sketch) fabric() (*Topology, error) {
	ports, err := s.numberPorts()
	if err != nil {
		return nil, err
	}
	var routers []fabric.Router
	routerOf := make([]fabric.RouterID, len(s.nodes))
	for i, n := range s.nodes {
		if !n.isHost {
			routerOf[i], routers = fabric.RouterID(len(routers)), append(routers, fabric.Router{Name: n.name})
		}
	}
	var channels []fabric.Channel
	t := &Topology{named: map[fabric.RouterID]map[string]fabric.Port{}}
	for _, l := range s.links {
		for end := range 2 {
			if l.labels[end] != "" && !s.nodes[l.ends[end]].isHost {
				t.name(routerOf[l.ends[end]], l.labels[end], l.ports[end])
			}
			if !s.nodes[l.ends[0]].isHost && !s.nodes[l.ends[1]].isHost && (end == 0 || !l.oneWay) {
				channels = append(channels, fabric.Channel{From: routerOf[l.ends[end]], To: routerOf[l.ends[1-end]],
					FromPort: l.ports[end], ToPort: l.ports[1-end], Latency: l.latency[end], Width: l.width[end]})
			}
		}
	}
	terminals, err := s.terminals(routerOf, ports)
	if err != nil {
		return nil, err
	}
	if t.Fabric, err = fabric.New(routers, channels, terminals); err != nil {
		return nil, textio.Errorf(s.file, 0, "%w", err)
	}
	if t.Unplaced = s.place(t); t.Unplaced != nil {
		textio.Notef(s.from, "has coordinates that are set aside (%v)", t.Unplaced)
	}
	if len(t.named) > 0 {
		textio.Notef(s.from, "gives ports names; here they are numbered from 1, in the order of its links")
	}
	return t, nil
}

// NameOfPort is "" unless the file gives a port a name that no other of the router has.
func (t *Topology) NameOfPort(r fabric.RouterID, port fabric.Port) string {
	for name, number := range t.named[r] {
		if number == port {
			return textio.Printable(name)
		}
	}
	return ""
}

func (t *Topology) name(r fabric.RouterID, label string, port fabric.Port) {
	if t.named[r] == nil {
		t.named[r] = map[string]fabric.Port{}
	}
	if _, twice := t.named[r][label]; twice {
		port = fabric.NoPort
	}
	t.named[r][label] = port
}

// hostPorts makes a terminal of each link of a host. If it has several, they are named HOST/PORT.
func (s *sketch) hostPorts(routerOf []fabric.RouterID) (map[int][]fabric.Terminal, error) {
	cabled := map[int][]fabric.Terminal{}
	for _, l := range s.links {
		for end, i := range l.ends {
			host, far := s.nodes[i], l.ends[1-end]
			if !host.isHost {
				continue
			} else if s.nodes[far].isHost {
				return nil, textio.Errorf(s.file, l.line, "the hosts %q and %q are linked, and a host forwards nothing; make those that do routers, with terminals=1", host.name, s.nodes[far].name)
			}
			name := host.name + "/" + cmp.Or(textio.Printable(l.labels[end]), strconv.Itoa(int(l.ports[end])))
			if slices.ContainsFunc(cabled[i], func(t fabric.Terminal) bool { return t.Name == name }) {
				return nil, textio.Errorf(s.file, l.line, "the port %q already has a link", name)
			}
			cabled[i] = append(cabled[i], fabric.Terminal{Name: name, Router: routerOf[far], Port: l.ports[1-end], Latency: max(l.latency[0], l.latency[1])})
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
	var terminals []fabric.Terminal
	for i, n := range s.nodes {
		count := n.terminals
		if count < 0 && !stated {
			count = 1
		}
		if ports, ok := cabled[i]; ok {
			terminals, count = append(terminals, ports...), 0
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
