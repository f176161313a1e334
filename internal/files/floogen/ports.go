package floogen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// The ports that have names. Further endpoints of a router follow eject.
const (
	north = iota // towards a higher y
	east         // towards a higher x
	south
	west
	eject
)

// assignPorts gives each link that leaves a router its stated port, and the others the free ports in their order.
func (g *graph) assignPorts() error {
	for _, r := range g.routers {
		degree := cmp.Or(r.router.degree, len(r.links))
		if len(r.links) > degree {
			return r.errorf("%s has %d links, and its degree is %d", r.name, len(r.links), degree)
		}
		r.ports = make([]*link, degree)
		if err := r.takeStatedPorts(); err != nil {
			return err
		}

		for _, l := range r.links {
			if l.stated == unstated {
				l.port = slices.Index(r.ports, nil)
				r.ports[l.port] = l
			}
		}
	}
	return nil
}

func (r *node) takeStatedPorts() error {
	for _, l := range r.links {
		switch {
		case l.stated == unstated:
			continue
		case l.stated >= len(r.ports):
			return l.errorf("%s has no port %d for %s; give it a degree of at least %d",
				r.name, l.stated, l.to.label(), l.stated+1)
		case r.ports[l.stated] != nil:
			return l.errorf("port %d of %s leads to %s, and so cannot lead to %s",
				l.stated, r.name, r.ports[l.stated].to.label(), l.to.label())
		}
		l.port = l.stated
		r.ports[l.port] = l
	}
	return nil
}

// crossedPort finds a port whose input floogen wires to another neighbour than its output. It fills the free outputs
// in the order of the links, and the free inputs in that of the nodes. But a port's handshake and its responses
// need both to have the same neighbour. The result is nil if they do everywhere.
func (g *graph) crossedPort() *route.Caveat {
	for _, r := range g.routers {
		outputs := slices.DeleteFunc(slices.Clone(r.links), func(l *link) bool { return l.stated != unstated })
		inputs := slices.SortedFunc(slices.Values(outputs), func(a, b *link) int { return a.to.order - b.to.order })
		for i, output := range outputs {
			if output == inputs[i] {
				continue
			}
			return &route.Caveat{
				Assumed: "each port's input and output have the same neighbour",
				Missing: fmt.Sprintf("%s:%d makes floogen wire port %d of %s out to %s but in from %s",
					output.file, output.line, output.port, r.name, output.to.label(), inputs[i].to.label()),
				Supply: "Give the connections their ports with src_dir and dst_dir. Or list each router's connections " +
					"in the order in which its neighbours are declared, routers before endpoints.",
			}
		}
	}
	return nil
}

func (g *graph) fabric() (*fabric.Fabric, error) {
	var routers []fabric.Router
	var channels []fabric.Channel
	for _, r := range g.routers {
		routers = append(routers, fabric.Router{Name: r.name, Ports: fabric.Port(max(len(r.ports)-1, 0))})
		for _, l := range r.links {
			if l.to.router == nil {
				continue
			}
			channels = append(channels, fabric.Channel{
				From:     fabric.RouterID(r.id),
				FromPort: fabric.Port(l.port),
				To:       fabric.RouterID(l.to.id),
				ToPort:   fabric.Port(l.back.port),
			})
		}
	}

	var hosts []fabric.Terminal
	for _, n := range g.interfaces {
		down := n.links[0].back
		hosts = append(hosts, fabric.Terminal{
			Name:   n.hostName,
			Router: fabric.RouterID(down.from.id),
			Port:   fabric.Port(down.port),
		})
	}

	f, err := fabric.New(routers, channels, hosts)
	first := g.routers[0].router
	isOneMesh := first.array != nil && first == g.routers[len(g.routers)-1].router
	if err != nil || !isOneMesh {
		return f, err
	}
	return f.WithGrid(fabric.Grid{Dimensions: first.array})
}
