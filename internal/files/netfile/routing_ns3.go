package netfile

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/route"
)

// NS3Simulator stands for the simulators that could run a topology file. They take every shortest path from host
// to host, so a host with several links uses only those on such a path.
type NS3Simulator struct {
	file         string
	mayBeNS3RDMA bool
}

// Narrow makes the simulators' routing of ecmp, which has every shortest path from each port to each other.
func (s *NS3Simulator) Narrow(ctx context.Context, ecmp *route.Design) (*route.Design, error) {
	f := ecmp.Fabric()
	hosts := groupPorts(f)
	if len(hosts.routers) == len(f.Hosts()) {
		return ecmp, nil
	}

	distances, err := distancesToHosts(ctx, f)
	if err != nil {
		return nil, err
	}
	scope := route.Scope{
		Only:   "the nearest ports of each two hosts",
		Covers: "every host to every other, by their nearest ports, as the ns-3 simulators route",
	}
	if s.mayBeNS3RDMA {
		scope.Caveats, err = s.forwardingGaps(ctx, f, hosts)
		if err != nil {
			return nil, err
		}
	}
	narrowed := ecmp.WithRouting(&nearestPorts{Routing: ecmp.Routing, hosts: hosts, distances: distances})
	return narrowed.WithScope(ecmp.Scope.With(scope)), nil
}

// wholeHosts puts the terminals HOST/PORT together again.
type wholeHosts struct {
	of      []int               // by terminal
	names   []string            // by host
	routers [][]fabric.RouterID // likewise, one for each port
}

func groupPorts(f *fabric.Fabric) wholeHosts {
	var hosts wholeHosts
	byName := map[string]int{}
	for id, port := range f.Hosts() {
		name := f.HostName(fabric.TerminalID(id))
		host, isKnown := byName[name]
		if !isKnown {
			host = len(hosts.names)
			byName[name] = host
			hosts.names = append(hosts.names, name)
			hosts.routers = append(hosts.routers, nil)
		}
		hosts.of = append(hosts.of, host)
		hosts.routers[host] = append(hosts.routers[host], port.Router)
	}
	return hosts
}

// distancesToHosts has a row for each router with hosts, which gives the distance to it from every router.
func distancesToHosts(ctx context.Context, f *fabric.Fabric) ([][]uint16, error) {
	measure := geometry.Distances(f)
	distances := make([][]uint16, len(f.Routers()))
	for _, port := range f.Hosts() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if distances[port.Router] == nil {
			distances[port.Router] = measure(port.Router)
		}
	}
	return distances, nil
}

// nearestPorts sends from one port to another only if no two ports of their hosts are nearer.
// Between hosts that no path joins, all ports are equally far, so their traffic shows as lost.
type nearestPorts struct {
	route.Routing
	hosts     wholeHosts
	distances [][]uint16
}

func (r *nearestPorts) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	ports := r.Fabric().Hosts()
	if int(max(src, dst)) >= len(ports) || r.hosts.of[src] == r.hosts.of[dst] {
		return buf
	}

	distance := r.distances[ports[dst].Router][ports[src].Router]
	for _, to := range r.hosts.routers[r.hosts.of[dst]] {
		for _, from := range r.hosts.routers[r.hosts.of[src]] {
			if r.distances[to][from] < distance {
				return buf
			}
		}
	}
	return r.Routing.Headers(buf, src, dst)
}

// forwardingGaps looks for a shortest path between two hosts that passes a third. ns3-rdma would take it, since it
// has ns-3's global routing. The later simulators would not, and their files look the same.
func (s *NS3Simulator) forwardingGaps(ctx context.Context, f *fabric.Fabric, hosts wholeHosts) ([]route.Caveat, error) {
	firstHost := len(f.Routers())
	neighbours := neighboursWithHosts(f, hosts)
	for src, name := range hosts.names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		via, isFound := forwardingHost(neighbours, firstHost, firstHost+src)
		if isFound {
			return []route.Caveat{{
				OfRoutes: true,
				Missing: fmt.Sprintf("%s has host %s on a shortest path from host %s to another, "+
					"so it would forward in ns3-rdma", s.file, hosts.names[via-firstHost], name),
				Assumed: "no host forwards, as in HPCC and ConWeave",
				Supply:  "Give the network as DOT, where a host that forwards is a router with terminals=1.",
			}}, nil
		}
	}
	return nil, nil
}

// neighboursWithHosts is the graph of the routers, and after them the hosts.
func neighboursWithHosts(f *fabric.Fabric, hosts wholeHosts) [][]int {
	firstHost := len(f.Routers())
	neighbours := make([][]int, firstHost+len(hosts.names))
	for _, c := range f.Channels() {
		neighbours[c.From] = append(neighbours[c.From], int(c.To))
	}
	for host, routers := range hosts.routers {
		node := firstHost + host
		for _, r := range routers {
			neighbours[node] = append(neighbours[node], int(r))
			neighbours[r] = append(neighbours[r], node)
		}
	}
	return neighbours
}

// forwardingHost searches breadth first from src for a host on a shortest path to another.
func forwardingHost(neighbours [][]int, firstHost, src int) (host int, isFound bool) {
	const none = -1
	distance := slices.Repeat([]int{none}, len(neighbours))
	via := slices.Repeat([]int{none}, len(neighbours)) // a host that some shortest path to the node passes
	distance[src] = 0

	queue := []int{src}
	for next := 0; next < len(queue); next++ {
		at := queue[next]
		if at >= firstHost && at != src {
			if via[at] != none {
				return via[at], true
			}
			via[at] = at
		}
		for _, to := range neighbours[at] {
			if distance[to] == none {
				distance[to] = distance[at] + 1
				queue = append(queue, to)
			}
			if distance[to] == distance[at]+1 {
				via[to] = max(via[to], via[at])
			}
		}
	}
	return none, false
}
