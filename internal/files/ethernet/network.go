package ethernet

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// networkParts are those of the Fabric while it is built.
type networkParts struct {
	routers   []fabric.Router
	channels  []fabric.Channel
	terminals []fabric.Terminal
	portNames [][]string // by switch and port
}

// buildFabric numbers the ports of each switch from 1: its cables in the order of their names, and then its subnets.
func (c *Capture) buildFabric() error {
	var parts networkParts
	for _, d := range c.devices {
		parts.addSwitch(d)
	}
	for i, d := range c.devices {
		for name, far := range d.cables {
			parts.addChannel(
				fabric.Outlet{Router: fabric.RouterID(i), Port: d.ports[name]},
				fabric.Outlet{Router: fabric.RouterID(far.device), Port: c.devices[far.device].ports[far.port]})
		}
	}
	c.subnetAt = map[fabric.Outlet]*subnet{}
	for _, s := range c.subnets {
		terminal := parts.addSubnet(s)
		c.subnetAt[terminal] = s
	}

	f, err := fabric.New(parts.routers, parts.channels, parts.terminals)
	if err != nil {
		return err
	}
	c.Fabric = f.WithPortNames(parts.portNames).WithSwitches(len(c.devices)).WithTechnology(fabric.Ethernet)
	return nil
}

func (p *networkParts) addSwitch(d *device) {
	router := p.addRouter(d.name)
	p.portNames = append(p.portNames, []string{""}) // port 0 is not used

	d.ports = map[string]fabric.Port{}
	for _, name := range slices.SortedFunc(maps.Keys(d.cables), compareNaturally) {
		d.ports[name] = p.addPort(router, name).Port
	}
}

// addSubnet gives the outlet of the subnet's terminal. That is on its switch, or on a router behind its several.
func (p *networkParts) addSubnet(s *subnet) fabric.Outlet {
	for _, owner := range s.owners {
		s.outlets = append(s.outlets, p.addPort(fabric.RouterID(owner.device), owner.port))
	}

	home := s.outlets[0]
	if len(s.outlets) > 1 {
		home = fabric.Outlet{Router: p.addRouter(s.prefix.String())}
		for i, atSwitch := range s.outlets {
			atSubnet := fabric.Outlet{Router: home.Router, Port: fabric.Port(i + 1)}
			p.addChannel(atSwitch, atSubnet)
			p.addChannel(atSubnet, atSwitch)
		}
	}
	s.router = home.Router
	p.terminals = append(p.terminals, fabric.Terminal{Name: s.prefix.String(), Router: home.Router, Port: home.Port})
	return home
}

func (p *networkParts) addRouter(name string) fabric.RouterID {
	p.routers = append(p.routers, fabric.Router{Name: name})
	return fabric.RouterID(len(p.routers) - 1)
}

func (p *networkParts) addPort(router fabric.RouterID, name string) fabric.Outlet {
	p.portNames[router] = append(p.portNames[router], name)
	return fabric.Outlet{Router: router, Port: fabric.Port(len(p.portNames[router]) - 1)}
}

func (p *networkParts) addChannel(from, to fabric.Outlet) {
	p.channels = append(p.channels, fabric.Channel{From: from.Router, FromPort: from.Port, To: to.Router, ToPort: to.Port})
}
