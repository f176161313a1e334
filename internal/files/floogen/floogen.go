// Package floogen reads the configuration of floogen, which generates FlooNoC networks-on-chip. It works out the
// network, the routes and the AXI traffic of the hardware that floogen would generate.
//
// Start at [Read], which has the stages: the YAML becomes a config (config.go), that becomes floogen's own graph of
// named nodes (graph.go), and the graph's links get their ports (ports.go). [Network.Routes] is in routes.go,
// and [Network.Traffic] in traffic.go, with named.go for a file of flows or messages.
package floogen

import (
	"bytes"
	"io"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// The most that a configuration may have of each.
const (
	maxBytes     = 4 << 20
	maxValues    = 1 << 20 // with each alias counted as all that it stands for
	maxRouters   = 1 << 11
	maxEndpoints = 1 << 11
	maxLinks     = 1 << 16
	maxPorts     = 1 << 12 // of one router
	maxLevels    = 32      // of a tree, and so the numbers in an index
)

var (
	startsAsYAML = textio.LazyRegexp(`^(?:---|%YAML|\{|["']?\w+["']?\s*:)`)
	hasOwnKey    = textio.LazyRegexp(`(?m)^[^#\n]*\b(?:network_type|route_algo|(?:mgr|sbr)_port_protocol)["']?[ \t]*:`)
)

// IsConfig reports whether head, the start of a file, is YAML with a key that only floogen has.
func IsConfig(head []byte) bool {
	lines := textio.NewLines("", bytes.NewReader(head))
	return lines.Next() && startsAsYAML().Match(lines.Bytes()) && hasOwnKey().Match(head)
}

// Network is what a configuration describes. It does not change once it is read.
type Network struct {
	// Fabric has a host for each endpoint. Its routers, hosts and ports have floogen's names and numbers.
	Fabric *fabric.Fabric

	config *config
	graph  *graph
}

// Read refuses what floogen refuses for its topology or its addresses, and what is not modelled.
func Read(name string, r io.Reader) (*Network, error) {
	text, err := textio.ReadAll(name, r, maxBytes)
	if err != nil {
		return nil, err
	}
	c, err := parseConfig(name, text)
	if err != nil {
		return nil, err
	}
	if err := c.refuseOverlaps(); err != nil {
		return nil, err
	}

	g, err := buildGraph(c)
	if err != nil {
		return nil, err
	}
	if err := g.assignPorts(); err != nil {
		return nil, err
	}
	f, err := g.fabric()
	if err != nil {
		return nil, textio.Errorf(name, 0, "%w", err)
	}
	return &Network{Fabric: f, config: c, graph: g}, nil
}

// place is a line of the file.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) error {
	return textio.Errorf(p.file, p.line, format, args...)
}
