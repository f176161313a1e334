package hardware

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Rewiring is a network with its ports as a port map has them. Moving ports renumbers the channels.
type Rewiring struct {
	fabric     *fabric.Fabric
	newChannel []fabric.ChannelID // by old
	oldChannel []fabric.ChannelID // by new
}

// rewire moves every port of a network.
func rewire(f *fabric.Fabric, newPort map[fabric.Outlet]fabric.Port) (*Rewiring, error) {
	moved := func(router fabric.RouterID, port fabric.Port) fabric.Port {
		return newPort[fabric.Outlet{Router: router, Port: port}]
	}
	network, err := withPorts(f, moved)
	if err != nil {
		return nil, err
	}

	w := &Rewiring{
		fabric:     network,
		newChannel: make([]fabric.ChannelID, len(f.Channels())),
		oldChannel: make([]fabric.ChannelID, len(f.Channels())),
	}
	for old, c := range f.Channels() {
		now, _ := network.AtPort(c.From, moved(c.From, c.FromPort))
		w.newChannel[old] = now
		w.oldChannel[now] = fabric.ChannelID(old)
	}
	return w, nil
}

// withPorts copies a network onto other ports.
func withPorts(f *fabric.Fabric, moved func(fabric.RouterID, fabric.Port) fabric.Port) (*fabric.Fabric, error) {
	routers := slices.Clone(f.Routers())
	for i := range routers {
		routers[i].Ports = 0 // fabric.New counts them anew
	}
	channels := slices.Clone(f.Channels())
	for i, c := range channels {
		channels[i].FromPort = moved(c.From, c.FromPort)
		channels[i].ToPort = moved(c.To, c.ToPort)
	}
	terminals := slices.Clone(f.Terminals())
	for i, t := range terminals {
		terminals[i].Port = moved(t.Router, t.Port)
	}

	network, err := fabric.New(routers, channels, terminals)
	if err != nil {
		return nil, err
	}
	if f.Grid().Dimensions != nil {
		network, err = network.WithGrid(f.Grid())
		if err != nil {
			return nil, err
		}
	}
	return network.WithTechnologyOf(f), nil
}

// Fabric is the network with its new ports.
func (w *Rewiring) Fabric() *fabric.Fabric { return w.fabric }

// Carry puts a design on the new ports. Its routers and terminals keep their numbers, so only hops change.
func (w *Rewiring) Carry(design *route.Design) *route.Design {
	routing := rewired{Routing: design.Routing, oldOpened: design.Opened, wiring: w}
	carried := design.WithRouting(routing)
	if design.Plan != nil {
		carried.Opened = routing.opened
	}
	return carried
}

func (w *Rewiring) newHop(hop route.Hop) route.Hop { return renumbered(hop, w.newChannel) }
func (w *Rewiring) oldHop(hop route.Hop) route.Hop { return renumbered(hop, w.oldChannel) }

func renumbered(hop route.Hop, channels []fabric.ChannelID) route.Hop {
	if hop.Channel != fabric.NoChannel {
		hop.Channel = channels[hop.Channel]
	}
	return hop
}

// rewired asks a routing in the old numbers of channels, and answers in the new.
type rewired struct {
	route.Routing
	oldOpened func([][2]route.Hop, fabric.RouterID, route.Hop, route.Header) [][2]route.Hop
	wiring    *Rewiring
}

func (r rewired) Fabric() *fabric.Fabric { return r.wiring.fabric }

func (r rewired) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	hops := r.Routing.Next(buf, at, r.wiring.oldHop(from), h)
	for i := len(buf); i < len(hops); i++ {
		hops[i] = r.wiring.newHop(hops[i])
	}
	return hops
}

func (r rewired) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	for _, detour := range r.oldOpened(nil, at, r.wiring.oldHop(from), h) {
		buf = append(buf, [2]route.Hop{r.wiring.newHop(detour[0]), r.wiring.newHop(detour[1])})
	}
	return buf
}
