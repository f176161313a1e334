package netfile

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// sketch collects the nodes and links that a file names, in any order. A reader calls node, describeNode
// and connect as it goes, and then topology. If its files list the two directions of a cable apart,
// it calls pairUp before that.
type sketch struct {
	file  string
	from  io.Reader // for notes
	nodes []node
	index map[string]int
	links []link
	// loops counts the links from a node to itself, and looped names the first few.
	loops  int
	looped []string

	technology fabric.Technology
}

// unstated is the terminals of a node whose file does not count them.
const unstated = -1

// node is a router or a host.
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
	labels  [2]string       // of ports that have a name and no number
	latency [2]int32        // away from each end
	width   [2]uint8        // likewise
	weight  [2]statedWeight // likewise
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
	if err != nil {
		return 0, textio.Errorf(s.file, line, "%w", err)
	}
	if i, known := s.index[name]; known {
		return i, nil
	}

	if name == "" {
		return 0, textio.Errorf(s.file, line, "a node has no name")
	}
	if len(s.nodes) == limits.Routers {
		return 0, textio.Errorf(s.file, line, "more than the limit of %d nodes", limits.Routers)
	}
	i := len(s.nodes)
	s.index[name] = i
	s.nodes = append(s.nodes, node{name: textio.Printable(name), line: line, terminals: unstated})
	return i, nil
}

var (
	hostWords   = []string{"host", "terminal", "endpoint", "server", "ca", "hca", "nic"}
	routerWords = []string{"", "router", "switch", "leaf", "spine", "core", "tor",
		"aggregation", "agg", "edge", "access", "superspine", "crossbar", "xbar"}
	// compass points say where a drawing attaches an edge, and name no connector.
	compass = []string{"", "n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"}
)

var (
	// ownAttributes are those of nodes and edges that have a meaning here, in the order in which DOT applies them.
	ownAttributes = []string{"type", "kind", "role", "function", "terminals", "hosts", "coord", "coords",
		"technology", "latency", "width", "weight", "sourceport", "targetport"}
	// portAttributes are by the end of a link.
	portAttributes = [2]string{"sourceport", "targetport"}
)

const longValue = "the attribute %s is longer than the limit of %d bytes"

func (s *sketch) checkLength(key, value string, line int) error {
	if len(value) > maxValue && slices.Contains(ownAttributes, key) {
		return textio.Errorf(s.file, line, longValue, key, maxValue)
	}
	return nil
}

// describeNode applies an attribute. Those that it does not know are for drawing.
func (s *sketch) describeNode(i int, key, value string, line int) error {
	if err := s.checkLength(key, value, line); err != nil {
		return err
	}

	n := &s.nodes[i]
	switch strings.ToLower(key) {
	case "type", "kind", "role":
		n.setType(strings.ToLower(strings.TrimSpace(value)))
	case "function":
		if slices.Contains(hostWords, strings.ToLower(value)) {
			n.isHost = true
		}
	case "technology":
		for _, known := range []fabric.Technology{fabric.InfiniBand, fabric.Ethernet} {
			if strings.EqualFold(value, string(known)) {
				s.technology = known
			}
		}
	case "coord", "coords":
		n.coord = value
		n.coordLine = line
	case "terminals", "hosts":
		// Graphviz writes "" for a node that was named before the attribute had a default.
		if strings.TrimSpace(value) == "" {
			n.terminals = unstated
			return nil
		}
		count, err := s.number(key, value, 0, maxHosts, line)
		if err != nil {
			return err
		}
		n.terminals = count
	}
	return nil
}

func (n *node) setType(word string) {
	n.isHost = slices.Contains(hostWords, word)
	n.isNode = word == "node"
	n.oddType = ""
	if !n.isHost && !slices.Contains(routerWords, word) {
		n.oddType = word
	}
}

// loopsNamed is how many links from a node to itself a note names.
const loopsNamed = 5

// connect adds a link between two nodes, with the attributes of its edge. One from a node to itself is set aside.
func (s *sketch) connect(from, to int, oneWay bool, attributes map[string]string, line int) error {
	if from == to {
		if s.loops < loopsNamed {
			s.looped = append(s.looped, strconv.Quote(s.nodes[from].name))
		}
		s.loops++
		return nil
	}
	if len(s.links) == maxLinks {
		return textio.Errorf(s.file, line, "more than the limit of %d links", maxLinks)
	}
	for key, value := range attributes {
		if err := s.checkLength(key, value, line); err != nil {
			return err
		}
	}

	l := link{ends: [2]int{from, to}, ports: [2]fabric.Port{fabric.NoPort, fabric.NoPort}, oneWay: oneWay, line: line}
	for end, key := range portAttributes {
		if err := s.setPort(&l, end, attributes[key]); err != nil {
			return err
		}
	}
	if err := s.setLatency(&l, attributes["latency"]); err != nil {
		return err
	}
	if err := s.setWidth(&l, attributes["width"]); err != nil {
		return err
	}
	weight := statedWeight{text: strings.TrimSpace(attributes["weight"]), line: line}
	l.weight = [2]statedWeight{weight, weight}
	s.links = append(s.links, l)
	return nil
}

// setPort takes a number or a name for the port at one end.
func (s *sketch) setPort(l *link, end int, text string) error {
	text, _, _ = strings.Cut(text, ":") // in DOT a compass point may follow
	if slices.Contains(compass, text) {
		return nil
	}

	isNumber := strings.Trim(text, "0123456789.-") == ""
	if isNumber {
		port, err := s.number("port", text, 0, int(fabric.NoPort)-1, l.line)
		if err != nil {
			return err
		}
		l.ports[end] = fabric.Port(port)
		return nil
	}

	label, err := textio.Name(text)
	if err != nil {
		return textio.Errorf(s.file, l.line, "%w", err)
	}
	l.labels[end] = label
	return nil
}

func (s *sketch) setLatency(l *link, text string) error {
	if text == "" {
		return nil
	}
	latency, err := s.number("latency", text, 1, maxLatency, l.line)
	if err != nil {
		return err
	}
	l.latency = [2]int32{int32(latency), int32(latency)}
	return nil
}

func (s *sketch) setWidth(l *link, text string) error {
	if text == "" {
		return nil
	}
	drawn, err := strconv.ParseFloat(text, 64)
	if err == nil && drawn > 0 && drawn != math.Trunc(drawn) {
		textio.Notef(s.from, "gives links widths that are no whole numbers, which are taken for those of a drawing")
		return nil
	}

	width, err := s.number("a cable's width", text, 1, limits.Width, l.line)
	if err != nil {
		return err
	}
	l.width = [2]uint8{uint8(width), uint8(width)}
	return nil
}

func (s *sketch) number(what, text string, low, high, line int) (int, error) {
	value, err := textio.Int(what, strings.TrimSpace(text), low, high)
	if err != nil {
		return 0, textio.Errorf(s.file, line, "%w", err)
	}
	return value, nil
}
