package netfile

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// This file turns a finished sketch into a Topology.

func (s *sketch) topology() (*Topology, error) {
	s.settleNodes()
	if s.loops > 0 {
		textio.Notef(s.from, "has %s from a node to itself, set aside, as at %s",
			words.Count(s.loops, "cable"), strings.Join(slices.Compact(s.looped), ", "))
	}
	s.noteNearNames()

	ports, err := s.numberPorts()
	if err != nil {
		return nil, err
	}
	routers, routerOf := s.routers()
	terminals, err := s.terminals(routerOf, ports)
	if err != nil {
		return nil, err
	}
	channels, weights := s.channels(routerOf)
	weightFault := s.weigh(channels, weights)
	f, err := fabric.New(routers, channels, terminals)
	if err != nil {
		return nil, textio.Errorf(s.file, 0, "%w", err)
	}
	t := &Topology{Fabric: f.WithTechnology(s.technology).WithWeightFault(weightFault), StatesHosts: s.statesHosts()}
	t.stated = s.statedPorts(routerOf, ports)
	t.drawn = s.portsOfHosts(routerOf)

	placed, err := s.onGrid(t.Fabric)
	if err != nil {
		t.Fabric = t.WithGridFault(err)
		textio.Notef(s.from, "has coordinates that are set aside (%v)", err)
	} else {
		t.Fabric = placed
	}

	t.named = s.namedPorts(routerOf)
	if len(t.named) > 0 {
		textio.Notef(s.from, "gives ports names; here they are numbered from 1, in the order of its links")
	}
	return t, nil
}

// routers lists the nodes that are no hosts, and gives their numbers by node.
func (s *sketch) routers() ([]fabric.Router, []fabric.RouterID) {
	var routers []fabric.Router
	routerOf := make([]fabric.RouterID, len(s.nodes))
	for i, n := range s.nodes {
		if !n.isHost {
			routerOf[i] = fabric.RouterID(len(routers))
			routers = append(routers, fabric.Router{Name: n.name})
		}
	}
	return routers, routerOf
}

// channels lists each direction of the links between routers, and the weight that the file gives it.
func (s *sketch) channels(routerOf []fabric.RouterID) ([]fabric.Channel, []statedWeight) {
	var channels []fabric.Channel
	var weights []statedWeight
	for _, l := range s.links {
		if s.nodes[l.ends[0]].isHost || s.nodes[l.ends[1]].isHost {
			continue
		}
		channels = append(channels, l.channelFrom(0, routerOf))
		weights = append(weights, l.weight[0])
		if !l.oneWay {
			channels = append(channels, l.channelFrom(1, routerOf))
			weights = append(weights, l.weight[1])
		}
	}
	return channels, weights
}

func (l *link) channelFrom(end int, routerOf []fabric.RouterID) fabric.Channel {
	return fabric.Channel{
		From:     routerOf[l.ends[end]],
		To:       routerOf[l.ends[1-end]],
		FromPort: l.ports[end],
		ToPort:   l.ports[1-end],
		Latency:  l.latency[end],
		Width:    l.width[end],
	}
}

// namedPorts is Topology.named.
func (s *sketch) namedPorts(routerOf []fabric.RouterID) map[fabric.RouterID]map[string]fabric.Port {
	named := map[fabric.RouterID]map[string]fabric.Port{}
	for _, l := range s.links {
		for end, label := range l.labels {
			if label == "" || s.nodes[l.ends[end]].isHost {
				continue
			}
			r := routerOf[l.ends[end]]
			if named[r] == nil {
				named[r] = map[string]fabric.Port{}
			}
			port := l.ports[end]
			if _, twice := named[r][label]; twice {
				port = fabric.NoPort
			}
			named[r][label] = port
		}
	}
	return named
}

// statedPorts is Topology.stated.
func (s *sketch) statedPorts(routerOf []fabric.RouterID, ports *freePorts) map[fabric.Outlet]bool {
	stated := make(map[fabric.Outlet]bool, len(ports.stated))
	for at := range ports.stated {
		if !s.nodes[at.node].isHost {
			stated[fabric.Outlet{Router: routerOf[at.node], Port: fabric.Port(at.port)}] = true
		}
	}
	return stated
}

// portsOfHosts is Topology.drawn.
func (s *sketch) portsOfHosts(routerOf []fabric.RouterID) map[fabric.Outlet]bool {
	drawn := map[fabric.Outlet]bool{}
	for _, l := range s.links {
		for end, i := range l.ends {
			if s.nodes[l.ends[1-end]].isHost {
				drawn[fabric.Outlet{Router: routerOf[i], Port: l.ports[end]}] = true
			}
		}
	}
	return drawn
}

// freePorts hands out the ports of each node that the file does not state, from 1 up.
type freePorts struct {
	stated map[nodePort]int // the line
	last   []int            // by node
}

type nodePort struct{ node, port int }

// take gives NoPort once a node has none left.
func (p *freePorts) take(node int) fabric.Port {
	for {
		p.last[node]++
		port := p.last[node]
		if _, isStated := p.stated[nodePort{node: node, port: port}]; !isStated {
			return fabric.Port(min(port, int(fabric.NoPort)))
		}
	}
}

// numberPorts refuses a port with two links, and gives each link the ports that it lacks.
func (s *sketch) numberPorts() (*freePorts, error) {
	free := &freePorts{stated: map[nodePort]int{}, last: make([]int, len(s.nodes))}
	for _, l := range s.links {
		for end, port := range l.ports {
			if port == fabric.NoPort {
				continue
			}
			key := nodePort{node: l.ends[end], port: int(port)}
			if line, isTaken := free.stated[key]; isTaken {
				return nil, textio.Errorf(s.file, l.line, "port %d of %q already has the link of line %d",
					port, s.nodes[key.node].name, line)
			}
			free.stated[key] = l.line
		}
	}

	for i := range s.links {
		l := &s.links[i]
		for end, port := range l.ports {
			if port == fabric.NoPort {
				l.ports[end] = free.take(l.ends[end])
			}
		}
	}
	return free, nil
}

// noteNearNames withholds a proof if a slip may have cut a router in two, and with it a cycle.
func (s *sketch) noteNearNames() {
	// A data frame may write 1 as 1.0 in one column. Beside a router 1.1, that is a name of its own.
	hasFraction := func(n node) bool { return strings.Contains(strings.TrimSuffix(n.name, ".0"), ".") }
	hasFractions := slices.ContainsFunc(s.nodes, hasFraction)

	seen := map[string]string{}
	for _, n := range s.nodes {
		if n.isHost {
			continue
		}
		folded := strings.ToLower(strings.Trim(norm.NFKC.String(n.name), " ."))
		if !hasFractions {
			folded = strings.TrimSuffix(folded, ".0")
		}
		if other, twice := seen[folded]; twice {
			textio.Lack(s.from, n.line, textio.Gap{
				Missing: fmt.Sprintf("has %.40q, which may be a slip for %.40q", n.name, other),
				Assumed: "names that are nearly the same are those of two routers",
				Supply:  "Spell a router's name in one way, and give two routers names that differ by more.",
			})
			return
		}
		seen[folded] = n.name
	}
}
