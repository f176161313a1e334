package ethernet

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// networkParts are those of the Fabric while it is built.
type networkParts struct {
	routers   []fabric.Router
	channels  []fabric.Channel
	terminals []fabric.Terminal
	portNames [][]string // by switch and port
	bonds     []fabric.Bond
}

// buildFabric gives each switch its cables, and then a port for each of its subnets.
func (c *Capture) buildFabric() error {
	var parts networkParts
	for _, d := range c.devices {
		parts.addSwitch(d)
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
	f = f.WithPortNames(parts.portNames).WithBonds(parts.bonds)
	c.Fabric = f.WithSwitches(len(c.devices)).WithTechnology(fabric.Ethernet)
	return nil
}

func (p *networkParts) addSwitch(d *device) {
	p.addRouter(d.Name)
	names := make([]string, 1+len(d.ports)) // port 0 is not used
	for name, port := range d.ports {
		names[port] = name
		far := d.cables[name]
		p.addChannel(d.outlet(name), far.device.outlet(far.port))
	}
	p.portNames = append(p.portNames, names)

	for _, name := range slices.Sorted(maps.Keys(d.members)) {
		bond := fabric.Bond{Router: d.id, Name: name}
		for _, member := range d.members[name] {
			if d.isCabled(member) {
				bond.Ports = append(bond.Ports, d.ports[member])
			}
		}
		if d.link(name).Kind == switchfile.Bond && bond.Ports != nil {
			p.bonds = append(p.bonds, bond)
		}
	}
}

// outlet is that of a cabled port.
func (d *device) outlet(port string) fabric.Outlet {
	return fabric.Outlet{Router: d.id, Port: d.ports[port]}
}

// addSubnet gives the outlet of the subnet's terminal. That is on its switch, or on a router behind its several.
func (p *networkParts) addSubnet(s *subnet) fabric.Outlet {
	for _, o := range s.owners {
		o.outlet = p.addPort(o.device.id, o.devs[0])
	}

	home := s.owners[0].outlet
	if len(s.owners) > 1 {
		home = fabric.Outlet{Router: p.addRouter(s.name())}
		for i, o := range s.owners {
			atSubnet := fabric.Outlet{Router: home.Router, Port: fabric.Port(i + 1)}
			p.addChannel(o.outlet, atSubnet)
			p.addChannel(atSubnet, o.outlet)
		}
	}
	s.terminal = home
	p.terminals = append(p.terminals, fabric.Terminal{Name: s.name(), Router: home.Router, Port: home.Port})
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

// channelAt is that of the Fabric which leaves by a cabled port.
func (c *Capture) channelAt(at fabric.RouterID, port fabric.Port) fabric.ChannelID {
	id, _ := c.Fabric.AtPort(at, port)
	return id
}
