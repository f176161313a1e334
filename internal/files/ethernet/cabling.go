package ethernet

import (
	"cmp"
	"context"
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

// directory finds a switch by its name, in any letter case, and with or without a domain.
type directory map[string]int

func shortName(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	return "." + name
}

func (c *Capture) newDirectory() directory {
	names := directory{}
	for i, d := range c.devices {
		if _, twice := names[shortName(d.name)]; twice {
			names[shortName(d.name)] = -1
		} else {
			names[shortName(d.name)] = i
		}
		names[d.name] = i
	}
	return names
}

func (names directory) find(name string) int {
	for _, key := range []string{name, strings.ToLower(name), shortName(name)} {
		if i, known := names[key]; known {
			return i
		}
	}
	return -1
}

// hearPlan gives the switches that have no LLDP the neighbours that the plan has for them.
func (c *Capture) hearPlan(names directory) error {
	plan := c.opt.Plan
	for r := 0; plan != nil && r < len(plan.Routers()); r++ {
		i := names.find(plan.Routers()[r].Name)
		if i < 0 || c.devices[i].lldpFile != "" {
			continue
		}
		d := c.devices[i]
		d.lldpFile = c.opt.PlanName
		d.heard = map[string][]neighbour{}
		c.UsedPlan = true
		for id, end := plan.Out(fabric.RouterID(r)); id < end; id++ {
			link := plan.Channels()[id]
			port := plan.NameOfPort(link.From, link.FromPort)
			far := plan.Routers()[link.To].Name
			if port == "" {
				return textio.Errorf(c.opt.PlanName, 0, "the cable from %q to %q has no port's name of its own; write it as \"leaf1\":\"swp1\" -- \"spine1\":\"swp3\"", d.name, far)
			}
			d.heard[port] = []neighbour{{name: far, ports: [2]string{plan.NameOfPort(link.To, link.ToPort)}, planned: true}}
		}
	}
	for _, d := range c.devices {
		if d.lldpFile == "" {
			return textio.Errorf(c.opt.PlanName, 0, "it has no switch %q, and that switch's folder has no LLDP", d.name)
		}
	}
	return nil
}

// cable joins the ports whose switches name each other.
func (c *Capture) cable(context.Context) error {
	c.noteLearning()
	names := c.newDirectory()
	if err := c.hearPlan(names); err != nil {
		return err
	}
	// Ports that are named go first, so that the others have only one left to pair with.
	for _, byName := range []bool{true, false} {
		for i, d := range c.devices {
			for _, port := range slices.Sorted(maps.Keys(d.heard)) {
				if err := c.join(names, cableEnd{device: i, port: port}, byName); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *Capture) join(names directory, near cableEnd, byName bool) error {
	d := c.devices[near.device]
	n := d.heard[near.port][0]
	other := names.find(n.name)
	if _, joined := d.cables[near.port]; joined || other < 0 || len(d.heard[near.port]) > 1 || d.isManagement(near.port) && !c.joinsFabric(near, other) {
		return nil
	}
	far, named := c.devices[other], false
	answers := func(port string) bool {
		_, joined := far.cables[port]
		back := far.heard[port]
		return !joined && len(back) == 1 && names.find(back[0].name) == near.device && (cableEnd{device: other, port: port}) != near &&
			(slices.Contains(back[0].ports[:], near.port) || d.heard[back[0].ports[0]] == nil && d.heard[back[0].ports[1]] == nil)
	}
	candidates := slices.DeleteFunc(slices.Clone(n.ports[:]), func(port string) bool { return far.heard[port] == nil })
	named = len(candidates) > 0
	if named != byName {
		return nil
	}
	if !named {
		candidates = slices.Sorted(maps.Keys(far.heard))
	}
	if at := slices.IndexFunc(candidates, answers); at >= 0 {
		d.cables[near.port] = cableEnd{device: other, port: candidates[at]}
		far.cables[candidates[at]] = near
		return nil
	}
	says := "no such neighbour"
	if named && len(far.heard[candidates[0]]) > 1 || !named && n.planned && far.lldpFile != d.lldpFile {
		return nil // several share the wire, or the planned cable is down
	}
	if named {
		back := far.heard[candidates[0]][0]
		says = "that its " + candidates[0] + " leads to " + back.name + " " + back.portWord()
	}
	return textio.Errorf(d.lldpFile, 0, "the two ends of a cable disagree: %s %s leads to %s %s, and %s has %s; capture both again",
		d.name, near.port, n.name, n.portWord(), far.lldpFile, says)
}

func (n neighbour) portWord() string { return cmp.Or(n.ports[0], n.ports[1]) }

// joinsFabric reports whether a port that is named like one for management is part of the fabric: routes other than the default cross it.
func (c *Capture) joinsFabric(near cableEnd, other int) bool {
	d := c.devices[near.device]
	ports := d.heard[near.port][0].ports
	return d.learning[near.port] || c.devices[other].learning[ports[0]] || c.devices[other].learning[ports[1]]
}

func (c *Capture) noteLearning() {
	for _, d := range c.devices {
		d.learning = map[string]bool{}
		seen := make([]bool, len(d.groups))
		for _, r := range d.rows {
			if seen[r.group] || c.prefixes[r.prefix].Bits() == 0 {
				continue
			}
			seen[r.group] = true
			for _, hop := range d.groups[r.group].hops {
				d.learning[hop.dev] = d.learning[hop.dev] || hop.gateway.IsValid()
			}
		}
	}
}
