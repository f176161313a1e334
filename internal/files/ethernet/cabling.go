package ethernet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// cableEnd is a port of a switch.
type cableEnd struct {
	device *device
	port   string
}

func (e cableEnd) heard() []switchfile.Neighbour { return e.device.Neighbours[e.port] }

// directory finds a switch by its name, in any letter case, and with or without a domain.
type directory map[string]*device

// shortKey is a name without its domain. The dot keeps it apart from the whole names.
func shortKey(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return "." + short
}

func newDirectory(devices []*device) directory {
	names := directory{}
	for _, d := range devices {
		short := shortKey(d.Name)
		if _, isTaken := names[short]; isTaken {
			names[short] = nil
		} else {
			names[short] = d
		}
		names[d.Name] = d
	}
	return names
}

// find is nil for a switch that is not in the capture, or whose name is not clear.
func (names directory) find(name string) *device {
	for _, key := range []string{name, strings.ToLower(name), shortKey(name)} {
		if d, isKnown := names[key]; isKnown {
			return d
		}
	}
	return nil
}

// cabler joins the ports whose switches name each other.
type cabler struct {
	*Capture
	names directory
}

func (c *Capture) joinCables() error {
	j := cabler{Capture: c, names: newDirectory(c.devices)}
	if err := j.takeFromTopology(); err != nil {
		return err
	}

	// Ports that name their far port go first, so that the others have only one left to pair with.
	for _, namesFarPort := range []bool{true, false} {
		for _, d := range c.devices {
			for _, port := range slices.Sorted(maps.Keys(d.Neighbours)) {
				if err := j.join(cableEnd{device: d, port: port}, namesFarPort); err != nil {
					return err
				}
			}
		}
	}
	for _, d := range c.devices {
		d.numberPorts()
		j.noteUncabled(d)
	}
	return nil
}

// noteUncabled keeps the switches that ports hear without being cabled to them, as when several share a wire.
func (j cabler) noteUncabled(d *device) {
	d.heardSwitches = map[string][]*device{}
	for port, neighbours := range d.Neighbours {
		for _, n := range neighbours {
			if far := j.names.find(n.Name); far != nil && !d.isCabled(port) && !d.isFromTopology {
				d.heardSwitches[port] = append(d.heardSwitches[port], far)
			}
		}
	}
}

// numberPorts counts the cables from 1, in the order of their ports' names.
func (d *device) numberPorts() {
	d.ports = map[string]fabric.Port{}
	for i, name := range slices.SortedFunc(maps.Keys(d.cables), compareNaturally) {
		d.ports[name] = fabric.Port(i + 1)
	}
}

// takeFromTopology gives the switches that have no LLDP the neighbours that Options.Topology has for them.
func (j cabler) takeFromTopology() error {
	topology := j.opt.Topology
	if topology == nil {
		return nil
	}
	for r, router := range topology.Routers() {
		d := j.names.find(router.Name)
		if d == nil || d.NeighbourFile != "" {
			continue
		}
		if err := j.takeNeighbours(d, fabric.RouterID(r)); err != nil {
			return err
		}
	}

	for _, d := range j.devices {
		if d.NeighbourFile == "" {
			return textio.Errorf(j.opt.TopologyName, 0, "it has no switch %q, and that switch's folder has no LLDP", d.Name)
		}
	}
	return nil
}

// takeNeighbours gives a switch those of a router of Options.Topology.
func (j cabler) takeNeighbours(d *device, router fabric.RouterID) error {
	topology := j.opt.Topology
	j.UsedTopology = true
	d.isFromTopology = true
	if err := d.StartNeighbours(j.opt.TopologyName); err != nil {
		return err
	}

	for id, end := topology.Out(router); id < end; id++ {
		channel := topology.Channels()[id]
		far := topology.Routers()[channel.To].Name
		port := topology.NameOfPort(channel.From, channel.FromPort)
		if port == "" {
			return textio.Errorf(j.opt.TopologyName, 0, `the cable from %q to %q has no port's name of its own; `+
				`write it as "leaf1":"swp1" -- "spine1":"swp3"`, d.Name, far)
		}
		farPort := topology.NameOfPort(channel.To, channel.ToPort)
		d.Hear(port, switchfile.Neighbour{Name: far, Ports: [2]string{farPort}})
	}
	d.indexLinks()
	return nil
}

// join cables a port to the one that answers it. It does so only if the port's
// neighbour names a port that the far switch has, or only if it does not.
func (j cabler) join(near cableEnd, namesFarPort bool) error {
	far := j.farDevice(near)
	if far == nil {
		return nil
	}

	named := far.portsWithNeighbours(near.heard()[0].Ports)
	if namesFarPort != (named != nil) {
		return nil
	}
	candidates := named
	if named == nil {
		candidates = slices.Sorted(maps.Keys(far.Neighbours))
	}

	for _, port := range candidates {
		end := cableEnd{device: far, port: port}
		if j.answers(end, near) {
			near.device.cables[near.port] = end
			far.cables[port] = near
			return nil
		}
	}
	return refuseUnanswered(near, far, named)
}

// farDevice is the switch that a port has yet to be cabled to, or nil.
func (j cabler) farDevice(near cableEnd) *device {
	d := near.device
	heard := near.heard()
	far := j.names.find(heard[0].Name)
	if far == nil || d.isCabled(near.port) || len(heard) > 1 {
		return nil
	}

	// A port that is named like one for management is part of the fabric if routes other than the default cross it.
	farPorts := heard[0].Ports
	isRouted := max(d.uses[near.port], far.uses[farPorts[0]], far.uses[farPorts[1]]) == forGateway
	if d.seemsForManagement(near.port) && !isRouted {
		return nil
	}
	return far
}

// answers reports whether a free port hears the near switch alone, and no other port of it.
func (j cabler) answers(far, near cableEnd) bool {
	heard := far.heard()
	if far == near || far.device.isCabled(far.port) || len(heard) != 1 {
		return false
	}
	if j.names.find(heard[0].Name) != near.device {
		return false
	}
	named := near.device.portsWithNeighbours(heard[0].Ports)
	return named == nil || slices.Contains(named, near.port)
}

// portsWithNeighbours keeps those of a neighbour's words that are the names of such ports.
func (d *device) portsWithNeighbours(words [2]string) []string {
	var ports []string
	for _, word := range words {
		if d.Neighbours[word] != nil {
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
func refuseUnanswered(near cableEnd, far *device, named []string) error {
	d := near.device
	heard := near.heard()[0]
	farSays := "no such neighbour"
	switch {
	case d.Links[near.port].IsDown:
		return nil // it remembers its neighbour for a while
	case named != nil:
		back := far.Neighbours[named[0]]
		if len(back) > 1 {
			return nil // several share the wire
		}
		farSays = "that its " + named[0] + " leads to " + back[0].Name + " " + portWord(back[0])
	case d.isFromTopology && !far.isFromTopology:
		return nil // the cable of the topology is down
	}

	return textio.Errorf(d.NeighbourFile, 0,
		"the two ends of a cable disagree: %s %s leads to %s %s, and %s has %s; capture both again",
		d.Name, near.port, heard.Name, portWord(heard), far.NeighbourFile, farSays)
}

func portWord(n switchfile.Neighbour) string { return cmp.Or(n.Ports[0], n.Ports[1]) }
