package ethernet

import (
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// cableEnd is a port of a switch.
type cableEnd struct {
	device int
	port   string
}

// noDevice stands for a switch that is not in the capture, or whose name is not clear.
const noDevice = -1

// directory finds a switch by its name, in any letter case, and with or without a domain.
type directory map[string]int

// shortKey is a name without its domain. The dot keeps it apart from the whole names.
func shortKey(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return "." + short
}

func newDirectory(devices []*device) directory {
	names := directory{}
	for i, d := range devices {
		short := shortKey(d.name)
		if _, isTaken := names[short]; isTaken {
			names[short] = noDevice
		} else {
			names[short] = i
		}
		names[d.name] = i
	}
	return names
}

func (names directory) find(name string) int {
	for _, key := range []string{name, strings.ToLower(name), shortKey(name)} {
		if i, isKnown := names[key]; isKnown {
			return i
		}
	}
	return noDevice
}

// cabler joins the ports whose switches name each other.
type cabler struct {
	*Capture
	names directory
}

func (c *Capture) joinCables() error {
	for _, d := range c.devices {
		c.markGateways(d)
	}
	j := cabler{Capture: c, names: newDirectory(c.devices)}
	if err := j.takeFromTopology(); err != nil {
		return err
	}

	// Ports that name their far port go first, so that the others have only one left to pair with.
	for _, namesFarPort := range []bool{true, false} {
		for i, d := range c.devices {
			for _, port := range slices.Sorted(maps.Keys(d.neighbours)) {
				if err := j.join(cableEnd{device: i, port: port}, namesFarPort); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *Capture) markGateways(d *device) {
	d.hasGatewayOn = map[string]bool{}
	seen := make([]bool, len(d.groups))
	for _, r := range d.rows {
		if seen[r.group] || isDefault(c.prefixes[r.prefix]) {
			continue
		}
		seen[r.group] = true
		for _, hop := range d.groups[r.group].hops {
			if hop.hasGateway() {
				d.hasGatewayOn[hop.dev] = true
			}
		}
	}
}

// takeFromTopology gives the switches that have no LLDP the neighbours that Options.Topology has for them.
func (j cabler) takeFromTopology() error {
	topology := j.opt.Topology
	if topology == nil {
		return nil
	}
	for r, router := range topology.Routers() {
		i := j.names.find(router.Name)
		if i == noDevice || j.devices[i].lldpFile != "" {
			continue
		}
		if err := j.takeNeighbours(j.devices[i], fabric.RouterID(r)); err != nil {
			return err
		}
	}

	for _, d := range j.devices {
		if d.lldpFile == "" {
			return textio.Errorf(j.opt.TopologyName, 0, "it has no switch %q, and that switch's folder has no LLDP", d.name)
		}
	}
	return nil
}

// takeNeighbours gives a switch those of a router of Options.Topology.
func (j cabler) takeNeighbours(d *device, router fabric.RouterID) error {
	topology := j.opt.Topology
	j.UsedTopology = true
	d.lldpFile = j.opt.TopologyName
	d.neighbours = map[string][]neighbour{}

	for id, end := topology.Out(router); id < end; id++ {
		channel := topology.Channels()[id]
		far := topology.Routers()[channel.To].Name
		port := topology.NameOfPort(channel.From, channel.FromPort)
		if port == "" {
			return textio.Errorf(j.opt.TopologyName, 0, `the cable from %q to %q has no port's name of its own; `+
				`write it as "leaf1":"swp1" -- "spine1":"swp3"`, d.name, far)
		}
		farPort := topology.NameOfPort(channel.To, channel.ToPort)
		d.neighbours[port] = []neighbour{{name: far, ports: [2]string{farPort}, isFromTopology: true}}
	}
	return nil
}

// join cables a port to the one that answers it. It does so only if the port's
// neighbour names a port that the far switch has, or only if it does not.
func (j cabler) join(near cableEnd, namesFarPort bool) error {
	other := j.farDevice(near)
	if other == noDevice {
		return nil
	}
	d, far := j.devices[near.device], j.devices[other]
	heard := d.neighbours[near.port][0]

	named := far.portsWithNeighbours(heard.ports)
	if namesFarPort != (named != nil) {
		return nil
	}
	candidates := named
	if named == nil {
		candidates = slices.Sorted(maps.Keys(far.neighbours))
	}

	for _, port := range candidates {
		end := cableEnd{device: other, port: port}
		if j.answers(end, near) {
			d.cables[near.port] = end
			far.cables[port] = near
			return nil
		}
	}
	return refuseUnanswered(d, near.port, far, named)
}

// farDevice is the switch that a port has yet to be cabled to, or noDevice.
func (j cabler) farDevice(near cableEnd) int {
	d := j.devices[near.device]
	heard := d.neighbours[near.port]
	other := j.names.find(heard[0].name)
	if other == noDevice || d.isCabled(near.port) || len(heard) > 1 {
		return noDevice
	}

	// A port that is named like one for management is part of the fabric if routes other than the default cross it.
	farGateways := j.devices[other].hasGatewayOn
	isRouted := d.hasGatewayOn[near.port] || farGateways[heard[0].ports[0]] || farGateways[heard[0].ports[1]]
	if d.isManagement(near.port) && !isRouted {
		return noDevice
	}
	return other
}

// answers reports whether a free port hears the near switch alone, and no other port of it.
func (j cabler) answers(far, near cableEnd) bool {
	heard := j.devices[far.device].neighbours[far.port]
	if far == near || j.devices[far.device].isCabled(far.port) || len(heard) != 1 {
		return false
	}
	if j.names.find(heard[0].name) != near.device {
		return false
	}
	named := j.devices[near.device].portsWithNeighbours(heard[0].ports)
	return named == nil || slices.Contains(named, near.port)
}

// portsWithNeighbours keeps those of a neighbour's words that are the names of such ports.
func (d *device) portsWithNeighbours(words [2]string) []string {
	var ports []string
	for _, word := range words {
		if d.neighbours[word] != nil {
			ports = append(ports, word)
		}
	}
	return ports
}

func (d *device) isCabled(port string) bool {
	_, isCabled := d.cables[port]
	return isCabled
}

// refuseUnanswered refuses a port that no port of the far switch answers, unless there is a harmless reason.
// The named ports are those of the far switch that it says it leads to.
func refuseUnanswered(d *device, port string, far *device, named []string) error {
	heard := d.neighbours[port][0]
	farSays := "no such neighbour"
	if named != nil {
		back := far.neighbours[named[0]]
		if len(back) > 1 {
			return nil // several share the wire
		}
		farSays = "that its " + named[0] + " leads to " + back[0].name + " " + back[0].portWord()
	} else if heard.isFromTopology && far.lldpFile != d.lldpFile {
		return nil // the cable of the topology is down
	}

	return textio.Errorf(d.lldpFile, 0,
		"the two ends of a cable disagree: %s %s leads to %s %s, and %s has %s; capture both again",
		d.name, port, heard.name, heard.portWord(), far.lldpFile, farSays)
}
