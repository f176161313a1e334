package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Instead reads other routes for the network of c. They may come with a topology of their own, which must be
// part of that network. Their Routing is on the very Fabric of c.
func (c *Contents) Instead(ctx context.Context, paths []string) (*Contents, error) {
	first := c.unrouted
	reader := *first.Reader
	reader.Routing = ""
	reader.Hosts = 0
	reader.OFC = ""
	reader.Buffer = 0
	reader.Packet = 0
	reader.LinkLatency = 0
	other := &reading{Reader: &reader}
	inputs, err := other.gather(paths)
	if err != nil {
		return nil, err
	}
	if first.capture != nil || slices.ContainsFunc(inputs, ethernetFamily.claims) {
		return nil, errors.New("a protocol, and no plan, sets the order in which Ethernet routes change; verify each capture, or use `boomgate failures`")
	}
	ownNetwork := other.Fabric != nil || slices.ContainsFunc(inputs, describesNetwork)
	onSubnet := first.isSubnet && (!ownNetwork || slices.ContainsFunc(inputs, func(in input) bool { return kindOfDump(in).IsUnicast() }))
	var loaded []input
	if onSubnet {
		if loaded, err = first.withTables(inputs, ownNetwork); err != nil {
			return nil, err
		}
	}
	var read *Contents
	if ownNetwork {
		own := reader
		own.Fail = nil
		own.LeaveOut = nil
		own.Recalled = true
		other.Reader = &own
		if read, err = c.readOnto(ctx, other, inputs, paths); err != nil {
			return nil, err
		}
	}
	switch tables := route.ForwardingOf(c.Design); {
	case onSubnet:
		// Whatever came with the tables, the switches use them with the SLs and maps that they have.
		return c.readOnto(ctx, &reading{Reader: &reader, Contents: Contents{PassedOver: other.PassedOver}}, loaded, paths)
	case first.isSubnet && (read.Design.Lanes() > 1 || tables == nil || tables.LaneMap != nil):
		return nil, fmt.Errorf("%s: a subnet takes forwarding tables, and keeps its own lanes; write them with %s, and give that file", strings.Join(paths, ", "), option.Save.With(option.Format.Is("opensm")))
	case ownNetwork:
		return read, nil
	case slices.ContainsFunc(inputs, func(in input) bool { return in.named && kindOfDump(in).IsUnicast() }):
		return nil, fmt.Errorf("%s: tables for OpenSM need the dumps of the subnet, and not %s", strings.Join(paths, ", "), first.names())
	}
	other.Fabric = first.Network()
	other.topology = first.topology
	other.builtIn = "the network"
	return c.readOnto(ctx, other, inputs, paths)
}

func (c *Contents) readOnto(ctx context.Context, other *reading, inputs []input, paths []string) (*Contents, error) {
	read, err := other.readAll(ctx, inputs, paths)
	if err != nil {
		return nil, err
	}
	if read.Design == nil {
		return nil, fmt.Errorf("%s: no routes are there", strings.Join(paths, ", "))
	}
	read.carry = func(r *route.Design) (*route.Design, error) { return onto(c.Network(), c.unrouted.Network(), r) }
	if read.Design, err = read.carry(read.Design); err != nil {
		return nil, fmt.Errorf("%s is not for the same network: %w", strings.Join(paths, ", "), err)
	}
	read.Fabric = c.Network()
	// A change leaves the multicast trees as they are.
	routing, gaps := c.WithTrees(read.Design)
	read.Design, read.Scope = routing, read.Scope.With(gaps)
	return read, nil
}

// withTables is the subnet's dumps with other forwarding tables. If those come with a whole set
// of dumps, that must not change the lanes or the multicast trees, since a stage cannot load them.
func (c *reading) withTables(inputs []input, ownNetwork bool) (all []input, err error) {
	for _, in := range slices.Concat(inputs, c.dumps) {
		kind := kindOfDump(in)
		isNew := !slices.Contains(c.dumps, in)
		switch {
		case isNew && (kind == infiniband.PathLevels || kind == infiniband.LaneMaps || kind == infiniband.MulticastTables && !c.UnicastOnly):
			if !slices.ContainsFunc(c.dumps, func(old input) bool { return kindOfDump(old) == kind && textio.SameText(old.Source, in.Source) }) {
				return nil, textio.Errorf(in.Name, 0, "the subnet does not have these %s now, and a change covers forwarding tables alone; name just those", kind)
			}
		case !isNew && kind.IsUnicast(), isNew && ownNetwork && !kind.IsUnicast() && !kind.IsAside():
		case isNew && !ownNetwork:
			all = append(all, in)
		default:
			in.Source, err = in.Reopened()
			all = append(all, in)
			if err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func describesNetwork(in input) bool {
	kind := networkKindOf(in)
	return routesFamily.claims(in) || isTable(in) || imageFamily.claims(in) || kindOfDump(in).IsTopology() || in.named && !isInfiniBand(in) && kind != nil && kind.topology != nil
}

// onto carries r over to f, which is what is left of whole.
func onto(f, whole *fabric.Fabric, r *route.Design) (*route.Design, error) {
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
	if route.ForwardingOf(r) != nil {
		return r.CarriedTo(f)
	}
	for _, c := range f.Channels() {
		if same, _ := own.AtPort(c.From, c.FromPort); same == fabric.NoChannel {
			return nil, fmt.Errorf("it lacks the cable at port %d of %q", c.FromPort, f.Routers()[c.From].Name)
		}
	}
	if slices.ContainsFunc(f.Terminals(), func(t fabric.Terminal) bool { return own.Same(t) == fabric.NoTerminal }) || r.Messages != nil {
		return nil, errors.New("it lacks some terminals, or has flows")
	}
	return r.CarriedTo(f)
}

// MixWith is the routes of c while those of other, which is for the same network, replace them.
// Each is asked about the other's packets too, which a script has not been before. That may add to their Scope.
func (c *Contents) MixWith(ctx context.Context, other *Contents) (mix route.Mix, err error) {
	lanes := max(c.Design.Lanes(), other.Design.Lanes())
	if mix.Before, err = c.forEveryPacket(ctx, lanes); err != nil {
		return mix, err
	}
	mix.After, err = other.forEveryPacket(ctx, lanes)
	return mix, err
}

func (c *Contents) forEveryPacket(ctx context.Context, lanes int) (*route.Design, error) {
	if c.hasFlows {
		return nil, errors.New("a change is judged for all traffic, and not under a file of flows or messages; leave that out")
	}
	if !c.isScripted {
		return c.Design, nil
	}
	again := c.unrouted.clone()
	again.anyLanes = lanes
	scripted, err := again.finish(ctx)
	if err != nil {
		return nil, err
	}
	// The script may look at more of these packets than of its own, and so show further gaps.
	c.Scope = c.Scope.With(scripted.Scope)
	if c.carry == nil {
		return scripted.Design, nil
	}
	return c.carry(scripted.Design)
}
