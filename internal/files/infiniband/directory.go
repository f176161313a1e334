package infiniband

import (
	"cmp"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// directory is a whole topology, arranged for looking up what other files name.
type directory struct {
	*topology
	// Both are in the order of their GUIDs, so that every kind of file gives the same Fabric.
	switches, hosts []*station
	byPort          map[guid]*station
	byNode          map[guid][]*station
	owners          []*station // by LID
	// shownLMC is what the tables show of ports for which the topology states no LMC.
	shownLMC map[*station]int
	// idle ports have no LID, and direct ones no switch. Neither takes part.
	idle, direct int
}

func newDirectory(t *topology, lmc *int) (*directory, error) {
	d := &directory{
		topology: t,
		byPort:   make(map[guid]*station, len(t.stations)),
		byNode:   make(map[guid][]*station, len(t.stations)),
		shownLMC: map[*station]int{},
		owners:   make([]*station, maxLID+1),
	}
	for _, s := range t.sorted() {
		d.byPort[cmp.Or(s.portGUID, s.id)] = s
		if s.nodeGUID != 0 {
			d.byNode[s.nodeGUID] = append(d.byNode[s.nodeGUID], s)
		}
		switch {
		case s.typ == switchNode:
			d.switches = append(d.switches, s)
		case s.uplink().at.typ != switchNode:
			d.direct++
		case s.lid == 0:
			d.idle++
		default:
			d.hosts = append(d.hosts, s)
		}
	}
	if len(d.switches) == 0 {
		return nil, textio.Errorf(t.file, 0, "there is no switch: hosts that are cabled to each other have no tables and cannot form a credit loop")
	}
	if len(d.hosts) == 0 && d.switches[0].lid == 0 {
		return nil, textio.Errorf(t.file, 0, "the ports have no LIDs; take the topology again once the subnet manager has run")
	}
	for _, s := range d.hosts {
		if lmc != nil && s.lmc != unstated && s.lmc != *lmc {
			return nil, textio.Errorf(t.file, s.line, "%v has LMC %d, which contradicts %s", s, s.lmc, option.LMC.Is(*lmc))
		}
		if lmc != nil {
			s.lmc = *lmc
		}
	}
	return d, d.assignLIDs()
}

// uplink is the far end of a host port's one cable.
func (s *station) uplink() plug { return s.cables[len(s.cables)-1] }

func (d *directory) lmcOf(s *station) int { return max(s.lmc, d.shownLMC[s]) }

func (d *directory) assignLIDs() error {
	clear(d.owners)
	for _, group := range [][]*station{d.hosts, d.switches} {
		for _, s := range group {
			count := 1 << d.lmcOf(s)
			if s.lid%count != 0 {
				return textio.Errorf(d.file, s.line, "%v cannot have LMC %d, as its LID %d is no multiple of %d", s, d.lmcOf(s), s.lid, count)
			}
			for lid := s.lid; s.lid > 0 && lid < s.lid+count; lid++ {
				if other := d.owners[lid]; other != nil {
					return textio.Errorf(d.file, s.line, "%v and %v both own LID %d; the LMC is wrong, or the file holds two subnets", other, s, lid)
				}
				d.owners[lid] = s
			}
		}
	}
	return nil
}

// lidLimit is one more than the highest LID that may turn out to have an owner.
func (d *directory) lidLimit() int {
	top := maxLID
	for top > 0 && d.owners[top] == nil {
		top--
	}
	return top | (1<<maxLMC - 1) + 1
}

func (d *directory) findSwitch(lines *textio.Lines, id guid) (*station, error) {
	if s := cmp.Or(d.stations[id], d.byPort[id]); s != nil && s.typ == switchNode {
		return s, nil
	}
	return nil, d.stranger(lines, "switch", id)
}

func (d *directory) stranger(lines *textio.Lines, what string, id guid) error {
	return lines.Errorf("%s %v is not in %s; the files contradict each other, or come from different subnets", what, id, d.file)
}

// namesNodes is false for ibnetdiscover -p, which gives only port GUIDs.
func (d *directory) namesNodes() bool { return len(d.byNode) > 0 }

func (d *directory) fabric(aggregationHosts bool) (*fabric.Fabric, error) {
	ids := make(map[*station]fabric.RouterID, len(d.switches))
	for id, sw := range d.switches {
		ids[sw] = fabric.RouterID(id)
	}
	terminal := func(s *station, at plug) fabric.Terminal {
		return fabric.Terminal{
			Name:     s.title(),
			Router:   ids[at.at],
			Port:     fabric.Port(at.port),
			Internal: s.typ == switchNode,
			Address:  fabric.Address(s.lid),
			LMC:      uint8(d.lmcOf(s)),
			GUID:     uint64(cmp.Or(s.portGUID, s.id)),
			NodeGUID: uint64(cmp.Or(s.nodeGUID, s.id)),
		}
	}
	terminals := make([]fabric.Terminal, 0, len(d.hosts)+len(d.switches))
	for _, s := range d.hosts {
		t := terminal(s, s.uplink())
		t.NodePort = fabric.Port(len(s.cables) - 1)
		terminals = append(terminals, t)
	}
	var routers []fabric.Router
	var channels []fabric.Channel
	for _, sw := range d.switches {
		routers = append(routers, fabric.Router{
			Name:  sw.title(),
			GUID:  uint64(sw.id),
			Ports: fabric.Port(max(sw.ports, len(sw.cables)-1)),
		})
		if sw.lid != 0 {
			terminals = append(terminals, terminal(sw, plug{at: sw, port: 0}))
		}
		for port, far := range sw.cables {
			if far.at != nil && far.at.typ == switchNode {
				channels = append(channels, fabric.Channel{
					From:     ids[sw],
					To:       ids[far.at],
					FromPort: fabric.Port(port),
					ToPort:   fabric.Port(far.port),
				})
			}
		}
	}
	f, err := fabric.New(routers, channels, terminals)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.file, err)
	}
	f = f.WithLIDs()
	if aggregationHosts {
		return f, nil
	}
	return setAggregationNodesAside(f)
}

// setAggregationNodesAside is f without its aggregation nodes among the hosts.
func setAggregationNodesAside(f *fabric.Fabric) (*fabric.Fabric, error) {
	var nodes []fabric.TerminalID
	for id, host := range f.Hosts() {
		if f.IsAggregationNode(host) {
			nodes = append(nodes, fabric.TerminalID(id))
		}
	}
	if len(nodes) == 0 {
		return f, nil
	}
	return f.Aside(nodes)
}

func (s *station) title() string {
	if s.name == "" {
		return s.id.String()
	}
	return s.name
}
