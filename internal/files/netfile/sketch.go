// Package netfile reads the files that describe any network: its topology in
// DOT, GraphML, BookSim's anynet or an edge list, its routing as next hops or
// paths, and the flows that it carries.
package netfile

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// Limits on a topology file. Verifying takes time for every pair of hosts.
const (
	maxHosts   = 1 << 15
	maxLinks   = 1 << 19
	maxLatency = 1 << 20
	maxDepth   = 256     // of subgraphs and elements
	maxValue   = 1 << 10 // bytes of an attribute that is used
	maxText    = 64 << 20
)

// Topology is a network, with the names that its file gives to ports.
type Topology struct {
	*fabric.Fabric
	// Unplaced says why the file's coordinates cannot be used. Only some routings need them.
	Unplaced error
	// named holds the number that each such port was given, or NoPort for a name that stands twice.
	named map[fabric.RouterID]map[string]fabric.Port
	// OneWay lists the hosts whose links carry one direction only.
	OneWay []OneWayHost
	// aliases gives the names of nodes that the file also has IDs for.
	aliases map[string]string
}

// sketch collects the nodes and links that a file names, in any order.
type sketch struct {
	file  string
	from  io.Reader // for notes
	nodes []node
	index map[string]int
	links []link
	// loops counts the links from a node to itself, and looped names the first few.
	loops  int
	looped []string
	oneWay []OneWayHost

	technology fabric.Technology
}

const unstated = -1

type node struct {
	name      string
	line      int
	isHost    bool
	isNode    bool   // by its type, which may mean a host or a router
	terminals int    // hosts that a router has without naming them, or unstated
	oddType   string // its type, if that is neither a host's nor a router's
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
	name, err := textio.Name(name)
	switch i, known := s.index[name]; {
	case err != nil:
		return 0, textio.Errorf(s.file, line, "%w", err)
	case known:
		return i, nil
	case name == "":
		return 0, textio.Errorf(s.file, line, "a node has no name")
	case len(s.nodes) == limits.Routers:
		return 0, textio.Errorf(s.file, line, "more than the limit of %d nodes", limits.Routers)
	}
	s.index[name], s.nodes = len(s.nodes), append(s.nodes, node{
		name:      textio.Printable(name),
		line:      line,
		terminals: unstated,
	})
	return len(s.nodes) - 1, nil
}

var (
	hostWords   = []string{"host", "terminal", "endpoint", "server", "ca", "hca", "nic"}
	routerWords = []string{"", "router", "switch", "leaf", "spine", "core", "tor",
		"aggregation", "agg", "edge", "access", "superspine", "crossbar", "xbar"}
	// compass points say where a drawing attaches an edge, and name no connector.
	compass = []string{"", "n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"}
)

const longValue = "the attribute %s is longer than the limit of %d bytes"

// describeNode applies an attribute. Those that it does not know are for drawing.
func (s *sketch) describeNode(i int, key, value string, line int) (err error) {
	if len(value) > maxValue && slices.Contains(ownAttributes, key) {
		return textio.Errorf(s.file, line, longValue, key, maxValue)
	}
	switch strings.ToLower(key) {
	case "type", "kind", "role":
		word := strings.ToLower(strings.TrimSpace(value))
		s.nodes[i].isHost = slices.Contains(hostWords, word)
		s.nodes[i].isNode = word == "node"
		s.nodes[i].oddType = ""
		if !s.nodes[i].isHost && !slices.Contains(routerWords, word) {
			s.nodes[i].oddType = word
		}
	case "function":
		s.nodes[i].isHost = s.nodes[i].isHost || slices.Contains(hostWords, strings.ToLower(value))
	case "technology":
		for _, known := range []fabric.Technology{fabric.InfiniBand, fabric.Ethernet} {
			if strings.EqualFold(value, string(known)) {
				s.technology = known
			}
		}
	case "coord", "coords":
		s.nodes[i].coord = value
		s.nodes[i].coordLine = line
	case "terminals", "hosts":
		// Graphviz writes "" for a node that was named before the attribute had a default.
		s.nodes[i].terminals = unstated
		if strings.TrimSpace(value) != "" {
			s.nodes[i].terminals, err = s.number(key, value, 0, maxHosts, line)
		}
	}
	return err
}

// connect adds a link between two nodes, with the attributes of its edge.
func (s *sketch) connect(from, to int, oneWay bool, attributes map[string]string, line int) error {
	if from == to {
		s.looped = append(s.looped, fmt.Sprintf("%q", s.nodes[from].name))[:min(len(s.looped)+1, 5)]
		s.loops++
		return nil
	}
	if len(s.links) == maxLinks {
		return textio.Errorf(s.file, line, "more than the limit of %d links", maxLinks)
	}
	for key, value := range attributes {
		if len(value) > maxValue && slices.Contains(ownAttributes, key) {
			return textio.Errorf(s.file, line, longValue, key, maxValue)
		}
	}
	l := link{ends: [2]int{from, to}, ports: [2]fabric.Port{fabric.NoPort, fabric.NoPort}, oneWay: oneWay, line: line}
	for end, key := range []string{"sourceport", "targetport"} {
		// The attribute tailport may have a compass point behind the port.
		if text, _, _ := strings.Cut(attributes[key], ":"); slices.Contains(compass, text) {
			continue
		} else if strings.Trim(text, "0123456789.-") != "" {
			label, err := textio.Name(text)
			l.labels[end] = label
			if err != nil {
				return textio.Errorf(s.file, line, "%w", err)
			}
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
		width, err := s.number("a cable's width", text, 1, limits.Width, line)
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
	p := &portsOf{taken: map[[2]int]int{}, next: make([]int, len(s.nodes))}
	for _, l := range s.links {
		for end, port := range l.ports {
			key := [2]int{l.ends[end], int(port)}
			if line, taken := p.taken[key]; taken {
				return nil, textio.Errorf(s.file, l.line, "port %d of %q already has the link of line %d", port, s.nodes[key[0]].name, line)
			}
			if port != fabric.NoPort {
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
	s.settleNodes()
	if s.loops > 0 {
		textio.Notef(s.from, "has %s from a node to itself, set aside, as at %s", words.Count(s.loops, "cable"), strings.Join(slices.Compact(s.looped), ", "))
	}
	s.noteNearNames()
	ports, err := s.numberPorts()
	if err != nil {
		return nil, err
	}
	var routers []fabric.Router
	routerOf := make([]fabric.RouterID, len(s.nodes))
	for i, n := range s.nodes {
		if !n.isHost {
			routerOf[i] = fabric.RouterID(len(routers))
			routers = append(routers, fabric.Router{Name: n.name})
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
				channels = append(channels, fabric.Channel{
					From:     routerOf[l.ends[end]],
					To:       routerOf[l.ends[1-end]],
					FromPort: l.ports[end],
					ToPort:   l.ports[1-end],
					Latency:  l.latency[end],
					Width:    l.width[end],
				})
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
	t.Fabric = t.WithTechnology(s.technology)
	t.OneWay = s.oneWay
	t.Unplaced = s.place(t)
	if t.Unplaced != nil {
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

// noteNearNames withholds a proof if a slip may have cut a router in two, and with it a cycle.
func (s *sketch) noteNearNames() {
	// A data frame may write 1 as 1.0 in one column. Beside a router 1.1, that is a name of its own.
	hasFractions := slices.ContainsFunc(s.nodes, func(n node) bool { return strings.Contains(strings.TrimSuffix(n.name, ".0"), ".") })
	seen := map[string]string{}
	for _, n := range s.nodes {
		if n.isHost {
			continue
		}
		folded := strings.ToLower(strings.Trim(norm.NFKC.String(n.name), " ."))
		if !hasFractions {
			folded = strings.TrimSuffix(folded, ".0")
		}
		if other, twice := seen[folded]; twice {
			textio.Lack(s.from, n.line, textio.Gap{
				Missing: fmt.Sprintf("has %.40q, which may be a slip for %.40q", n.name, other),
				Assumed: "names that are nearly the same are those of two routers",
				Supply:  "Spell a router's name in one way, and give two routers names that differ by more.",
			})
			return
		}
		seen[folded] = n.name
	}
}
