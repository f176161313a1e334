package infiniband

import (
	"cmp"
	"fmt"
	"slices"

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

// newDirectory indexes a topology. If lmc is not nil, it is that of every host.
func newDirectory(t *topology, lmc *int) (*directory, error) {
	d := &directory{
		topology: t,
		byPort:   make(map[guid]*station, len(t.stations)),
		byNode:   make(map[guid][]*station, len(t.stations)),
		shownLMC: map[*station]int{},
		owners:   make([]*station, maxLID+1),
	}
	for _, s := range t.sorted() {
		d.add(s)
	}
	if len(d.switches) == 0 {
		return nil, t.errorf(0, "there is no switch: "+
			"hosts that are cabled to each other have no tables and cannot form a credit loop")
	}
	if len(d.hosts) == 0 && d.switches[0].lid == 0 {
		return nil, t.errorf(0, "the ports have no LIDs; take the topology again once the subnet manager has run")
	}

	if lmc != nil {
		if err := d.setLMC(*lmc); err != nil {
			return nil, err
		}
	}
	return d, d.assignLIDs()
}

func (d *directory) add(s *station) {
	d.byPort[s.guidOfPort()] = s
	if s.nodeGUID != 0 {
		d.byNode[s.nodeGUID] = append(d.byNode[s.nodeGUID], s)
	}
	switch {
	case s.typ == switchNode:
		d.switches = append(d.switches, s)
	case !s.uplink().isSwitch():
		d.direct++
	case s.lid == 0:
		d.idle++
	default:
		d.hosts = append(d.hosts, s)
	}
}

func (d *directory) setLMC(lmc int) error {
	for _, s := range d.hosts {
		if !s.lacksLMC() && s.lmc != lmc {
			return d.errorf(s.line, "%v has LMC %d, which contradicts %s", s, s.lmc, option.LMC.Is(lmc))
		}
		s.lmc = lmc
	}
	return nil
}

// statesLMC reports whether the topology, or an option, gives the LMC of every host.
func (d *directory) statesLMC() bool { return !slices.ContainsFunc(d.hosts, (*station).lacksLMC) }

// lmcOf is the LMC that is stated, or else the one that the tables have shown so far.
func (d *directory) lmcOf(s *station) int { return max(s.lmc, d.shownLMC[s]) }

// assignLIDs finds the owner of each LID. It is done again when the tables have shown more.
func (d *directory) assignLIDs() error {
	for _, s := range slices.Concat(d.hosts, d.switches) {
		if s.lid == 0 {
			continue
		}
		count := 1 << d.lmcOf(s)
		if s.lid%count != 0 {
			return d.errorf(s.line, "%v cannot have LMC %d, as its LID %d is no multiple of %d",
				s, d.lmcOf(s), s.lid, count)
		}
		for lid := s.lid; lid < s.lid+count; lid++ {
			if other := d.owners[lid]; other != nil && other != s {
				return d.errorf(s.line, "%v and %v both own LID %d; the LMC is wrong, or the file holds two subnets",
					other, s, lid)
			}
			d.owners[lid] = s
		}
	}
	return nil
}

// lidLimit is one more than the highest LID that may turn out to have an owner, under any LMC.
func (d *directory) lidLimit() int {
	top := 0
	for _, s := range slices.Concat(d.hosts, d.switches) {
		top = max(top, s.lid)
	}
	const block = 1 << maxLMC
	return (top/block + 1) * block
}

// findSwitch takes the GUID of a switch's node or of its port.
func (d *directory) findSwitch(lines *textio.Lines, id guid) (*station, error) {
	s := cmp.Or(d.stations[id], d.byPort[id])
	if s == nil || s.typ != switchNode {
		return nil, d.notInTopology(lines, "switch", id)
	}
	return s, nil
}

func (d *directory) notInTopology(lines *textio.Lines, what string, id guid) error {
	return lines.Errorf("%s %v is not in %s; the files contradict each other, or come from different subnets",
		what, id, d.file)
}

// namesNodes is false for ibnetdiscover -p, which gives only port GUIDs.
func (d *directory) namesNodes() bool { return len(d.byNode) > 0 }

// routerIDs numbers the switches as the fabric does.
type routerIDs map[*station]fabric.RouterID

// fabric is the subnet as the rest of the program knows it.
func (d *directory) fabric(aggregationHosts bool) (*fabric.Fabric, error) {
	ids := make(routerIDs, len(d.switches))
	routers := make([]fabric.Router, len(d.switches))
	rates := make([][]fabric.Rate, len(d.switches))
	for id, sw := range d.switches {
		ids[sw] = fabric.RouterID(id)
		rates[id] = sw.rates
		ports := max(sw.ports, len(sw.cables)-1)
		routers[id] = fabric.Router{Name: sw.title(), GUID: uint64(sw.id), Ports: fabric.Port(ports)}
	}

	f, err := fabric.New(routers, d.channels(ids), d.terminals(ids))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.file, err)
	}
	f = f.WithLIDs().WithRates(rates)
	if aggregationHosts {
		return f, nil
	}
	return setAggregationNodesAside(f)
}

func (d *directory) channels(ids routerIDs) []fabric.Channel {
	var channels []fabric.Channel
	for _, sw := range d.switches {
		for port, far := range sw.cables {
			if far.isSwitch() {
				channels = append(channels, fabric.Channel{
					From:     ids[sw],
					To:       ids[far.at],
					FromPort: fabric.Port(port),
					ToPort:   fabric.Port(far.port),
				})
			}
		}
	}
	return channels
}

// terminals lists the hosts, and then port 0 of each switch that has a LID.
func (d *directory) terminals(ids routerIDs) []fabric.Terminal {
	terminal := func(s *station, on plug) fabric.Terminal {
		return fabric.Terminal{
			Name:     s.title(),
			Router:   ids[on.at],
			Port:     fabric.Port(on.port),
			Internal: s.typ == switchNode,
			Address:  fabric.Address(s.lid),
			LMC:      uint8(d.lmcOf(s)),
			GUID:     uint64(s.guidOfPort()),
			NodeGUID: uint64(cmp.Or(s.nodeGUID, s.id)),
		}
	}

	terminals := make([]fabric.Terminal, 0, len(d.hosts)+len(d.switches))
	for _, host := range d.hosts {
		t := terminal(host, host.uplink())
		t.NodePort = fabric.Port(len(host.cables) - 1)
		terminals = append(terminals, t)
	}
	for _, sw := range d.switches {
		if sw.lid != 0 {
			terminals = append(terminals, terminal(sw, plug{at: sw, port: 0}))
		}
	}
	return terminals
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
