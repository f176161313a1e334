package topology

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// builder collects routers and cables. Routers are numbered in the order in which they are added.
type builder struct {
	Topology
	grid  fabric.Grid
	hosts int // on each leaf
	seed  uint64

	routers    []fabric.Router
	channels   []fabric.Channel
	terminals  []fabric.Terminal
	outOfPorts bool // some router has run out of port numbers
}

// size is how large a network is going to be.
type size struct {
	routers   int
	withHosts int // of the routers
	cables    int
}

// capped keeps a product of sizes from overflowing, but leaves it past the limit if it was.
func capped(routers int) int { return min(routers, limits.Routers+1) }

// checkSize refuses a size past the limits before any memory is taken.
func (b *builder) checkSize(s size) error {
	if s.routers > limits.Routers {
		return fmt.Errorf("the network has more than the limit of %d routers", limits.Routers)
	}
	return limits.CheckSize(s.routers, 2*s.cables, s.withHosts*b.hosts)
}

// addRouter adds a router without hosts, and names it as Sprintf would.
func (b *builder) addRouter(format string, args ...any) {
	b.routers = append(b.routers, fabric.Router{Name: fmt.Sprintf(format, args...)})
}

// addLeaf adds a router with hosts.
func (b *builder) addLeaf(format string, args ...any) {
	id := len(b.routers)
	b.addRouter(format, args...)
	for range b.hosts {
		b.terminals = append(b.terminals, fabric.Terminal{
			Name:   fmt.Sprintf("host-%d", len(b.terminals)),
			Router: fabric.RouterID(id),
			Port:   b.nextPort(id),
		})
	}
}

func (b *builder) nextPort(router int) fabric.Port {
	b.routers[router].Ports++
	port := b.routers[router].Ports
	if port == fabric.NoPort {
		b.outOfPorts = true
	}
	return port
}

// join lays a cable between two routers.
func (b *builder) join(x, y int) {
	there := fabric.Channel{
		From:     fabric.RouterID(x),
		To:       fabric.RouterID(y),
		FromPort: b.nextPort(x),
		ToPort:   b.nextPort(y),
	}
	back := fabric.Channel{From: there.To, To: there.From, FromPort: there.ToPort, ToPort: there.FromPort}
	b.channels = append(b.channels, there, back)
}

func (b *builder) finish() (*Topology, error) {
	if b.outOfPorts || len(b.terminals) < 2 {
		return nil, fmt.Errorf("a network has at least two hosts, and a router fewer than %d ports", fabric.NoPort)
	}
	f, err := fabric.New(b.routers, b.channels, b.terminals)
	if err != nil {
		return nil, err
	}
	b.Fabric, err = f.WithGrid(b.grid)
	return &b.Topology, err
}
