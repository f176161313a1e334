package hardware

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Rewiring is a network with its ports as a port map has them.
type Rewiring struct {
	fabric   *fabric.Fabric
	new, old []fabric.ChannelID // each by the other
}

// ReadRewiring reads the port map of any network. Routers go by name or else by number, and a neighbour may be a host.
// Cables to one neighbour take its rows in order, and hosts without a row take the lowest free ports.
func ReadRewiring(name string, r io.Reader, f *fabric.Fabric) (*Rewiring, error) {
	unplaced := cableEnds(f)
	routers := map[string]int{}
	hosts := map[[2]string]fabric.Port{}
	for id, router := range slices.Backward(f.Routers()) {
		routers[router.Name] = id
	}
	for _, t := range f.Terminals() {
		hosts[[2]string{f.Routers()[t.Router].Name, t.Name}] = t.Port
	}
	moved := map[fabric.Outlet]fabric.Port{}
	taken := map[fabric.Outlet]bool{}
	rows := textio.NewRows(name, r, portColumns...)
	rows.Known = func(word string) bool {
		_, known := routers[word]
		return known || textio.IsCount(word)
	}
	find := func(word string) (fabric.RouterID, error) {
		id, named := routers[word]
		if !named && !textio.IsCount(strings.TrimSuffix(word, ".0")) {
			return 0, rows.Errorf("%.60q is no router, nor a host of this one", word)
		}
		if !named {
			id, err := rows.Int("router", word, 0, len(f.Routers())-1)
			return fabric.RouterID(id), err
		}
		return fabric.RouterID(id), nil
	}
	for rows.Next() {
		at, err := find(rows.Field(0))
		if err != nil {
			return nil, err
		}
		port, err := rows.Int("port", rows.Field(1), 0, MaxPorts-1)
		if err != nil {
			return nil, err
		}
		old, isUsed := hosts[[2]string{f.Routers()[at].Name, rows.Field(2)}]
		if !isUsed {
			far, err := find(rows.Field(2))
			if err != nil {
				return nil, err
			}
			// A row with no cable left keeps its port free, as for one that has failed.
			if ports := unplaced[[2]fabric.RouterID{at, far}]; len(ports) > 0 {
				old = ports[0]
				isUsed = true
				unplaced[[2]fabric.RouterID{at, far}] = ports[1:]
			}
		}
		outlet := fabric.Outlet{Router: at, Port: fabric.Port(port)}
		if _, twice := moved[fabric.Outlet{Router: at, Port: old}]; taken[outlet] || twice && isUsed {
			return nil, rows.Errorf("port %d of router %q, or its neighbour, has a row already", port, f.Routers()[at].Name)
		}
		taken[outlet] = true
		if isUsed {
			moved[fabric.Outlet{Router: at, Port: old}] = outlet.Port
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	for _, pair := range slices.SortedFunc(maps.Keys(unplaced), func(a, b [2]fabric.RouterID) int { return slices.Compare(a[:], b[:]) }) {
		if len(unplaced[pair]) > 0 {
			return nil, textio.Errorf(name, 0, "no port of router %q leads to router %q; the map needs a row for each end of each working cable", f.Routers()[pair[0]].Name, f.Routers()[pair[1]].Name)
		}
	}
	for _, t := range f.Terminals() {
		old := fabric.Outlet{Router: t.Router, Port: t.Port}
		free := fabric.Outlet{Router: t.Router}
		if _, placed := moved[old]; !placed {
			for taken[free] {
				free.Port++
			}
			moved[old], taken[free] = free.Port, true
		}
	}
	return rewire(f, moved)
}

// cableEnds lists the ports of a router that a neighbour is at.
func cableEnds(f *fabric.Fabric) map[[2]fabric.RouterID][]fabric.Port {
	ends := map[[2]fabric.RouterID][]fabric.Port{}
	for _, c := range f.Channels() {
		ends[[2]fabric.RouterID{c.From, c.To}] = append(ends[[2]fabric.RouterID{c.From, c.To}], c.FromPort)
		ends[[2]fabric.RouterID{c.To, c.From}] = append(ends[[2]fabric.RouterID{c.To, c.From}], c.ToPort)
	}
	for pair, ports := range ends {
		ends[pair] = slices.Compact(slices.Sorted(slices.Values(ports)))
	}
	return ends
}

func rewire(f *fabric.Fabric, moved map[fabric.Outlet]fabric.Port) (_ *Rewiring, err error) {
	port := func(r fabric.RouterID, p fabric.Port) fabric.Port { return moved[fabric.Outlet{Router: r, Port: p}] }
	routers := slices.Clone(f.Routers())
	channels := slices.Clone(f.Channels())
	terminals := slices.Clone(f.Terminals())
	for r := range routers {
		routers[r].Ports = 0
	}
	for i, c := range channels {
		channels[i].FromPort, channels[i].ToPort = port(c.From, c.FromPort), port(c.To, c.ToPort)
	}
	for i, t := range terminals {
		terminals[i].Port = port(t.Router, t.Port)
	}
	w := &Rewiring{old: make([]fabric.ChannelID, len(channels))}
	w.fabric, err = fabric.New(routers, channels, terminals)
	if err == nil && f.Grid().Dimensions != nil {
		w.fabric, err = w.fabric.WithGrid(f.Grid())
	}
	if err == nil {
		w.fabric = w.fabric.WithTechnologyOf(f)
	}
	for i := 0; err == nil && i < len(w.old); i++ {
		c := f.Channels()[i]
		now, _ := w.fabric.AtPort(c.From, port(c.From, c.FromPort))
		w.new = append(w.new, now)
		w.old[now] = fabric.ChannelID(i)
	}
	return w, err
}

// Fabric is the network with its new ports.
func (w *Rewiring) Fabric() *fabric.Fabric { return w.fabric }

// Carry puts a design on the new ports. Its routers and terminals keep their numbers, so only hops change.
func (w *Rewiring) Carry(d *route.Design) *route.Design {
	r := rewired{Routing: d.Routing, opens: d.Opened, wiring: w}
	carried := d.WithRouting(r)
	if d.Plan != nil {
		carried.Opened = r.opened
	}
	return carried
}

type rewired struct {
	route.Routing
	opens  func([][2]route.Hop, fabric.RouterID, route.Hop, route.Header) [][2]route.Hop
	wiring *Rewiring
}

func (r rewired) Fabric() *fabric.Fabric { return r.wiring.fabric }

func renumbered(hop route.Hop, channels []fabric.ChannelID) route.Hop {
	if hop.Channel != fabric.NoChannel {
		hop.Channel = channels[hop.Channel]
	}
	return hop
}

func (r rewired) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	hops := r.Routing.Next(buf, at, renumbered(from, r.wiring.old), h)
	for i := len(buf); i < len(hops); i++ {
		hops[i] = renumbered(hops[i], r.wiring.new)
	}
	return hops
}

func (r rewired) opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	for _, d := range r.opens(nil, at, renumbered(from, r.wiring.old), h) {
		buf = append(buf, [2]route.Hop{renumbered(d[0], r.wiring.new), renumbered(d[1], r.wiring.new)})
	}
	return buf
}
