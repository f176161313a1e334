package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Instead reads other routes for the network of c. They may come with a topology of their own, which must be
// part of that network. Their Routing is on the very Fabric of c.
func (c *Contents) Instead(ctx context.Context, paths []string) (*Contents, error) {
	first := c.unrouted
	reader := *first.Reader
	reader.Routing, reader.Hosts, reader.OFC, reader.Buffer, reader.Packet, reader.LinkLatency = "", 0, "", 0, 0, 0
	other := &reading{Reader: &reader}
	inputs, err := other.gather(paths)
	if err != nil {
		return nil, err
	}
	switch {
	case other.Fabric != nil || slices.ContainsFunc(inputs, describesNetwork):
		reader.Fail, reader.LeaveOut, reader.Recalled = nil, nil, true
	case first.isSubnet:
		for _, in := range first.dumps {
			if !kindOfDump(in).IsUnicast() {
				if in.Source, err = in.Reopened(); err != nil {
					return nil, err
				}
				inputs = append(inputs, in)
			}
		}
	default:
		other.Fabric, other.topology, other.builtIn = first.Network(), first.topology, "the network"
	}
	read, err := other.readAll(ctx, inputs, paths)
	if err != nil {
		return nil, err
	} else if read.Routing == nil {
		return nil, fmt.Errorf("%s: no routes are there", strings.Join(paths, ", "))
	} else if read.Routing, err = onto(c.Network(), first.Network(), read.Routing); err != nil {
		return nil, fmt.Errorf("%s is not for the same network: %w", strings.Join(paths, ", "), err)
	}
	read.Fabric = c.Network()
	return read, nil
}

func describesNetwork(in input) bool {
	kind := networkKindOf(in)
	return routesFamily.claims(in) || isTable(in) || imageFamily.claims(in) || kindOfDump(in).IsTopology() || in.named && !isInfiniBand(in) && kind != nil && kind.topology != nil
}

// onto carries r over to f, which is what is left of whole.
func onto(f, whole *fabric.Fabric, r route.Routing) (route.Routing, error) {
	own := r.Fabric()
	if !slices.EqualFunc(own.Routers(), f.Routers(), func(a, b fabric.Router) bool { return a.GUID == b.GUID && (a.GUID != 0 || a.Name == b.Name) }) {
		return nil, fmt.Errorf("its %d routers are not the %d of the network, in their order", len(own.Routers()), len(f.Routers()))
	}
	for _, c := range own.Channels() {
		if same, _ := whole.AtPort(c.From, c.FromPort); same == fabric.NoChannel || whole.Channels()[same].To != c.To || whole.Channels()[same].ToPort != c.ToPort {
			return nil, fmt.Errorf("port %d of %q is cabled otherwise", c.FromPort, f.Routers()[c.From].Name)
		}
	}
	for _, t := range f.Terminals() {
		if same := own.Same(t); same == fabric.NoTerminal && !t.Internal && !own.IsDead(t.Router) {
			return nil, fmt.Errorf("it lacks %q", t.Name)
		} else if same != fabric.NoTerminal && (own.Terminals()[same].Address != t.Address || own.Terminals()[same].LMC != t.LMC || own.Terminals()[same].GUID != t.GUID) {
			return nil, fmt.Errorf("%q has another address or GUID there", t.Name)
		}
	}
	if i := slices.IndexFunc(own.Hosts(), func(t fabric.Terminal) bool { return whole.Same(t) == fabric.NoTerminal }); i >= 0 {
		return nil, fmt.Errorf("only it has %q", own.Hosts()[i].Name)
	}
	if tables, ok := r.(*route.Forwarding); ok {
		return tables.On(f), nil
	}
	for _, c := range f.Channels() {
		if same, _ := own.AtPort(c.From, c.FromPort); same == fabric.NoChannel {
			return nil, fmt.Errorf("it lacks the cable at port %d of %q", c.FromPort, f.Routers()[c.From].Name)
		}
	}
	if slices.ContainsFunc(f.Terminals(), func(t fabric.Terminal) bool { return own.Same(t) == fabric.NoTerminal }) || route.CausesOf(r) != nil {
		return nil, errors.New("it lacks some terminals, or has flows")
	}
	return route.Carried(r, f)
}
