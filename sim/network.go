package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// network is the shape of what is simulated. Terminals are numbered router by
// router, leaving out those of failed routers; the routers' own endpoints come
// last. Links are the channels, then each terminal's way in, then its way out.
// On a mesh, channel a*routers+b leads from a to b.
type network struct {
	fabric   *fabric.Fabric // nil on a plain mesh, which needs no list of its channels
	mesh     bool
	direct   []fabric.ChannelID // the fabric's channel for each of a mesh
	table    *route.Table
	listed   route.Routing // whose Headers say who sends to whom, if not all do
	notes    []string      // of what the run does not take from its inputs as they stand
	routers  int32
	channels int32
	hosts    int32
	routerOf []int32             // by terminal
	outside  []fabric.TerminalID // by terminal: the number that users know it by
	groups   []span              // the hosts of each router that has any
}

// span is a run of terminals.
type span struct{ first, count int32 }

func newNetwork(c *Config) (*network, error) {
	n := &network{table: c.Table, fabric: c.network(), mesh: c.Routing == nil, listed: c.listed}
	if !n.mesh {
		if lanes := c.Routing.Lanes(); lanes < 1 || lanes > fabric.MaxLanes {
			return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, lanes)
		}
	}
	if n.fabric == nil {
		n.addMesh(c)
	} else if err := n.addFabric(n.fabric); err != nil {
		return nil, err
	}
	n.groupHosts()
	return n, nil
}

func (n *network) groupHosts() {
	for t, r := range n.routerOf[:n.hosts] {
		if t == 0 || r != n.routerOf[t-1] {
			n.groups = append(n.groups, span{first: int32(t)})
		}
		n.groups[len(n.groups)-1].count++
	}
}

func (n *network) addMesh(c *Config) {
	n.routers = int32(c.Routers)
	if c.Table != nil {
		n.routers = int32(c.Table.Routers())
	}
	n.channels = n.routers * n.routers
	for t := range int(n.routers) * c.Terminals {
		if r := t / c.Terminals; c.Table == nil || !c.Table.Failed(r) {
			n.routerOf = append(n.routerOf, int32(r))
			n.outside = append(n.outside, fabric.TerminalID(t))
		}
	}
	n.hosts = n.terminals()
}

func (n *network) addFabric(f *fabric.Fabric) error {
	if len(f.Hosts()) == 0 {
		return errors.New("the network has no hosts to send traffic")
	}
	for id, c := range f.Channels() {
		if c.Latency > MaxLinkLatency {
			return fmt.Errorf("channel %d has a latency of %d cycles, more than the limit of %d", id, c.Latency, MaxLinkLatency)
		}
	}
	for _, t := range f.Terminals() {
		if t.Latency > MaxLinkLatency {
			return fmt.Errorf("the link of %q has a latency of %d cycles, more than the limit of %d", t.Name, t.Latency, MaxLinkLatency)
		}
	}
	n.routers, n.channels, n.hosts = int32(len(f.Routers())), int32(len(f.Channels())), int32(len(f.Hosts()))
	if n.mesh {
		n.channels, n.direct = n.routers*n.routers, f.Direct()
	}
	terminals := f.Terminals()
	for t := range terminals {
		n.outside = append(n.outside, fabric.TerminalID(t))
	}
	slices.SortStableFunc(n.outside[:n.hosts], func(a, b fabric.TerminalID) int {
		return cmp.Compare(terminals[a].Router, terminals[b].Router)
	})
	for _, t := range n.outside {
		n.routerOf = append(n.routerOf, int32(terminals[t].Router))
	}
	return nil
}

func (n *network) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(n.notes, note) {
		n.notes = append(n.notes, note)
	}
}

func (n *network) terminals() int32 { return int32(len(n.routerOf)) }

func (n *network) wayIn(terminal int32) linkID { return n.channels + terminal }

func (n *network) wayOut(terminal int32) linkID { return n.channels + n.terminals() + terminal }

// exists tells a channel from the gaps in a mesh's numbering of them.
func (n *network) exists(channel linkID) bool {
	if !n.mesh {
		return true
	}
	a, b := channel/n.routers, channel%n.routers
	return a != b && (n.table == nil || n.table.Linked(int(a), int(b)))
}

func (n *network) routerName(r int32) string {
	if n.fabric != nil {
		return n.fabric.Routers()[r].Name
	}
	return strconv.Itoa(int(r))
}

func (n *network) terminalName(t int32) string {
	if n.fabric != nil {
		return n.fabric.Terminals()[n.outside[t]].Name
	}
	return strconv.Itoa(int(n.outside[t]))
}

// channel is the fabric's own for a link, or else that of a plain mesh.
func (n *network) channel(id linkID) fabric.Channel {
	switch {
	case !n.mesh:
		return n.fabric.Channels()[id]
	case n.fabric != nil && n.exists(id):
		return n.fabric.Channels()[n.direct[id]]
	}
	return fabric.Channel{
		From:     fabric.RouterID(id / n.routers),
		To:       fabric.RouterID(id % n.routers),
		FromPort: fabric.Port(id % n.routers),
	}
}

func (n *network) describe(id linkID) Link {
	if id >= n.channels {
		t := (id - n.channels) % n.terminals()
		if id == n.wayOut(t) {
			return Link{
				From: n.routerName(n.routerOf[t]),
				Port: n.fabric.Terminals()[n.outside[t]].Port,
				To:   "the queue of " + n.terminalName(t),
			}
		}
		return Link{From: n.terminalName(t), To: n.routerName(n.routerOf[t])}
	}
	c := n.channel(id)
	l := Link{From: n.routerName(int32(c.From)), Port: c.FromPort, To: n.routerName(int32(c.To))}
	if n.fabric != nil {
		l.PortName = n.fabric.PortName(c.From, c.FromPort)
	}
	return l
}
