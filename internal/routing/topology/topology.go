// Package topology builds the usual networks from short names, such as
// hyperx:8x8 or dragonfly:8,4. It also finds the routers and cables that a user
// names in any fabric (names.go), and picks cables to fail (random.go).
//
// Start at Build. A new family is a row in Kinds, and a function that adds its
// routers and cables to a builder; fattree.go has the simplest.
package topology

import (
	"fmt"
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

// Known reports whether name starts with one of the Kinds.
func Known(name string) bool {
	_, known := kindOf(name)
	return known
}

// Build makes the topology of a name. Hosts take a router's ports from 1, and cables those after.
func Build(name string, opt Options) (*Topology, error) {
	kind, known := kindOf(name)
	if !known {
		return nil, unknownKind(name)
	}
	t, err := kind.topology(name, opt)
	if err != nil {
		return nil, fmt.Errorf("%.60s: %w", name, err)
	}
	return t, nil
}

var (
	dropPunctuation = strings.NewReplacer("-", "", "_", "", " ", "")
	timesToCommas   = strings.NewReplacer("x", ",", "X", ",", "×", ",")
)

// kindName is the part of a name before its colon, spelt as in Kinds.
func kindName(name string) string {
	word, _, _ := strings.Cut(name, ":")
	word = dropPunctuation.Replace(strings.ToLower(word))
	if usual, ok := otherNames[word]; ok {
		return usual
	}
	return word
}

func kindOf(name string) (Kind, bool) {
	wanted := kindName(name)
	for _, kind := range Kinds() {
		if kind.Name == wanted {
			return kind, true
		}
	}
	return Kind{}, false
}

func unknownKind(name string) error {
	var names []string
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	hint := suggest.Hint(kindName(name), names)
	return fmt.Errorf("unknown topology %.40q: the kinds are %s%s", name, strings.Join(names, ", "), hint)
}

func (k Kind) topology(name string, opt Options) (*Topology, error) {
	if opt.Hosts < 0 || opt.Hosts > limits.Terminals {
		return nil, fmt.Errorf("a router has 1 to %d hosts, not %d", limits.Terminals, opt.Hosts)
	}
	parameters, ok := k.parse(name)
	if !ok {
		return nil, fmt.Errorf("write %s:%s, with whole numbers from 1 to %d", k.Name, k.Parameters, limits.Routers)
	}

	b := &builder{hosts: max(1, opt.Hosts), seed: opt.Seed}
	if err := k.build(b, parameters); err != nil {
		return nil, err
	}
	return b.finish()
}

// parse reads the numbers after a name's colon, and reports whether they suit the kind.
func (k Kind) parse(name string) ([]int, bool) {
	_, text, _ := strings.Cut(name, ":")
	words := strings.Split(timesToCommas.Replace(text), ",")
	if k.arity != anyNumber && len(words) != k.arity {
		return nil, false
	}

	var parameters []int
	for _, word := range words {
		value, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || value < 1 || value > limits.Routers {
			return nil, false
		}
		parameters = append(parameters, value)
	}
	return parameters, true
}
