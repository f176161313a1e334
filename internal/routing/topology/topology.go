// Package topology builds the usual networks from short names, such as
// hyperx:8x8 or dragonfly:8,4, and picks cables to fail in any fabric.
package topology

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/suggest"
)

// Topology is a built network, with the full meshes that it is made of, if any.
type Topology struct {
	Fabric *fabric.Fabric
	// Dimensions are the sizes of a HyperX. Routers are numbered with the last
	// coordinate changing fastest.
	Dimensions []int
	// GroupSize is the number of consecutive routers in a group of a Dragonfly.
	GroupSize int
}

// Options says what a name leaves open.
type Options struct {
	// Hosts is the number of hosts on each router, or on each leaf; 0 means 1.
	Hosts int
	// Seed picks a random topology.
	Seed uint64
}

// Kind is a family of topologies.
type Kind struct {
	Name, Parameters, Meaning string

	count int // of parameters; 0 for any
	build func(b *builder, p []int) error
}

// Kinds lists the families that Build knows.
func Kinds() []Kind {
	return []Kind{
		{Name: "fullmesh", Parameters: "N", Meaning: "every two routers joined", count: 1, build: hyperX},
		{Name: "hyperx", Parameters: "AxB…", Meaning: "a full mesh along each dimension", count: 0, build: hyperX},
		{
			Name:       "flatfly",
			Parameters: "K,N",
			Meaning:    "the K-ary N-flat flattened butterfly: N−1 dimensions of K",
			count:      2,
			build:      flattenedButterfly,
		},
		{
			Name:       "dragonfly",
			Parameters: "A,H",
			Meaning:    "A×H+1 full meshes of A routers, each with H global cables",
			count:      2,
			build:      dragonfly,
		},
		{
			Name:       "megafly",
			Parameters: "A,H",
			Meaning:    "A×H+1 groups of A leaves and A spines, each spine with H global cables",
			count:      2,
			build:      megafly,
		},
		{
			Name:       "slimfly",
			Parameters: "Q",
			Meaning:    "2Q² routers of diameter 2, for a prime power Q above 2",
			count:      1,
			build:      slimFly,
		},
		{Name: "ring", Parameters: "N", Meaning: "a torus of one dimension", count: 1, build: torus},
		{Name: "torus", Parameters: "AxB…", Meaning: "a ring along each dimension", count: 0, build: torus},
		{Name: "mesh", Parameters: "AxB…", Meaning: "a line along each dimension", count: 0, build: grid},
		{Name: "hypercube", Parameters: "D", Meaning: "2^D routers", count: 1, build: hypercube},
		{Name: "fattree", Parameters: "LEAVES,SPINES", Meaning: "two levels", count: 2, build: fatTree},
		{
			Name:       "fattree3",
			Parameters: "PODS,K",
			Meaning:    "K leaves and K middle routers in a pod, and K² cores",
			count:      2,
			build:      fatTree3,
		},
		{
			Name:       "random",
			Parameters: "N,DEGREE",
			Meaning:    "connected, with about DEGREE cables a router",
			count:      2,
			build:      randomGraph,
		},
	}
}

var (
	punctuation = strings.NewReplacer("-", "", "_", "", " ", "")
	otherNames  = map[string]string{"flattenedbutterfly": "flatfly", "flatbutterfly": "flatfly", "fbfly": "flatfly", "dragonfly+": "megafly"}
)

func kindOf(name string) (Kind, bool) {
	word, _, _ := strings.Cut(name, ":")
	word = punctuation.Replace(strings.ToLower(word))
	if otherNames[word] != "" {
		word = otherNames[word]
	}
	if i := slices.IndexFunc(Kinds(), func(k Kind) bool { return k.Name == word }); i >= 0 {
		return Kinds()[i], true
	}
	return Kind{Name: word}, false
}

// Known reports whether name starts with one of the Kinds.
func Known(name string) bool {
	_, known := kindOf(name)
	return known
}

// Build makes the topology of a name. Hosts take a router's ports from 1, and cables those after.
func Build(name string, opt Options) (*Topology, error) {
	kind, known := kindOf(name)
	if !known {
		var names []string
		for _, k := range Kinds() {
			names = append(names, k.Name)
		}
		return nil, fmt.Errorf("unknown topology %.40q: the kinds are %s%s", name, strings.Join(names, ", "), suggest.Hint(kind.Name, names))
	}
	t, err := kind.make(name, opt)
	if err != nil {
		return nil, fmt.Errorf("%.60s: %w", name, err)
	}
	return t, nil
}

func (k Kind) make(name string, opt Options) (*Topology, error) {
	if opt.Hosts < 0 || opt.Hosts > limits.Terminals {
		return nil, fmt.Errorf("a router has 1 to %d hosts, not %d", limits.Terminals, opt.Hosts)
	}
	_, text, _ := strings.Cut(name, ":")
	words := strings.Split(strings.NewReplacer("x", ",", "X", ",", "×", ",").Replace(text), ",")
	parameters := make([]int, len(words))
	for i, word := range words {
		var err error
		parameters[i], err = strconv.Atoi(strings.TrimSpace(word))
		if err != nil || parameters[i] < 1 || parameters[i] > limits.Routers || k.count != 0 && len(words) != k.count {
			return nil, fmt.Errorf("write %s:%s, with whole numbers from 1 to %d", k.Name, k.Parameters, limits.Routers)
		}
	}
	b := &builder{hosts: max(1, opt.Hosts), seed: opt.Seed}
	if err := k.build(b, parameters); err != nil {
		return nil, err
	}
	if b.overflow || len(b.terminals) < 2 {
		return nil, fmt.Errorf("a network has at least two hosts, and a router fewer than %d ports", fabric.NoPort)
	}
	var err error
	b.Fabric, err = fabric.New(b.routers, b.channels, b.terminals)
	if err == nil {
		b.Fabric, err = b.Fabric.WithGrid(b.grid)
	}
	return &b.Topology, err
}

// builder collects routers and cables.
type builder struct {
	Topology
	grid      fabric.Grid
	hosts     int
	seed      uint64
	routers   []fabric.Router
	channels  []fabric.Channel
	terminals []fabric.Terminal
	overflow  bool // some router has run out of port numbers
}

// reserve refuses a size past the limits before any memory is taken.
func (b *builder) reserve(routers, leaves, cables int) error {
	if routers > limits.Routers {
		return fmt.Errorf("the network has more than the limit of %d routers", limits.Routers)
	}
	return limits.CheckSize(routers, 2*cables, leaves*b.hosts)
}

func (b *builder) addRouter(hasHosts bool, format string, args ...any) {
	id := len(b.routers)
	b.routers = append(b.routers, fabric.Router{Name: fmt.Sprintf(format, args...)})
	for i := 0; hasHosts && i < b.hosts; i++ {
		b.terminals = append(b.terminals, fabric.Terminal{
			Name:   fmt.Sprintf("host-%d", len(b.terminals)),
			Router: fabric.RouterID(id),
			Port:   b.nextPort(id),
		})
	}
}

func (b *builder) nextPort(router int) fabric.Port {
	b.routers[router].Ports++
	b.overflow = b.overflow || b.routers[router].Ports == fabric.NoPort
	return b.routers[router].Ports
}

func (b *builder) join(x, y int) {
	c := fabric.Channel{
		From:     fabric.RouterID(x),
		To:       fabric.RouterID(y),
		FromPort: b.nextPort(x),
		ToPort:   b.nextPort(y),
	}
	b.channels = append(b.channels, c, fabric.Channel{From: c.To, To: c.From, FromPort: c.ToPort, ToPort: c.FromPort})
}
