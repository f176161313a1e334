package ethernet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
)

// This file decides which of a switch's routes count, in whichever form they were printed.

// row is a route of the main table.
type row struct {
	prefix int32 // in Capture.prefixes
	group  int32 // in device.groups
	metric uint32
}

// group is what a route does. Many routes share one.
type group struct {
	hops []nextHop
	// discards is the type of a route that drops its packets.
	discards string
	// unsure says why it is not known what the route does.
	unsure string
}

// nextHop is one way of a route.
type nextHop struct {
	dev            string
	gateway        netip.Addr // none if the prefix is on the interface itself
	isV6           bool       // the gateway is of the route's own family, and that is IPv6
	dead, linkDown bool
	encapsulated   bool
}

func (h nextHop) hasGateway() bool { return h.gateway.IsValid() }

func (h *nextHop) setGateway(text string, isOtherFamily bool) error {
	gateway, err := netip.ParseAddr(text)
	if err != nil {
		return fmt.Errorf("the next hop %.60q is no address", text)
	}
	h.gateway = gateway
	h.isV6 = gateway.Is6() && !isOtherFamily
	return nil
}

// printedRoute is a route as ip prints it.
type printedRoute struct {
	kind        string // its type, which ip leaves out for unicast
	dst         string
	table       string // left out for the main one
	metric      uint32
	isV6        bool    // it has a key that only such routes have
	isSelective bool    // it applies only to some sources, or to one TOS
	hasGroupID  bool    // it names a group of next hops, which it need not list
	hops        []int32 // in tableReader.hops
}

// action is what a type of route does with a packet.
type action int

const (
	unknownAction action = iota
	forwards
	discards
	receives // the switch takes it for itself
)

func (r *printedRoute) action() action {
	switch r.kind {
	case "", "unicast":
		return forwards
	case "blackhole", "unreachable", "prohibit", "throw":
		return discards
	case "local", "broadcast", "anycast":
		return receives
	}
	return unknownAction
}

// The kernel numbers its main table 254, and its local one 255.
func (r *printedRoute) isInMainTable() bool {
	return r.table == "" || r.table == "main" || r.table == "254"
}

// isForSwitch reports whether the route is one of those by which the switch takes packets for itself.
func (r *printedRoute) isForSwitch() bool {
	switch r.table {
	case "local", "255":
		return true
	case "", "main":
		return r.action() == receives
	}
	return false
}

// tableReader adds routes to a switch. It keeps each next hop and each group once, as there are few.
type tableReader struct {
	*Capture
	*device
	hops         []nextHop
	hopNumbers   map[nextHop]int32
	groupNumbers map[string]int32
	key          []byte // of a group; kept to spare allocations
}

func newTableReader(c *Capture, d *device) *tableReader {
	return &tableReader{Capture: c, device: d, hopNumbers: map[nextHop]int32{}, groupNumbers: map[string]int32{}}
}

var errNoHop = errors.New("the route has no next hop: the file is cut off")

// add makes a row of a route that forwards or drops packets in the main table. Others only tell of the switch.
func (t *tableReader) add(r *printedRoute) error {
	if r.kind == "multicast" {
		return nil
	}
	prefix, err := t.prefixOf(r)
	if err != nil {
		return err
	}
	if r.table != "" {
		t.showsEveryTable = true
	}

	action := r.action()
	switch {
	case action == unknownAction:
		return fmt.Errorf("routes of the type %.40q are not known", r.kind)
	case r.isForSwitch():
		t.noteAddress(r, prefix)
		return nil
	case action != discards && len(r.hops) == 0 && !r.hasGroupID:
		return errNoHop
	case !r.isInMainTable():
		t.noteForeignRoute(r, prefix)
		return nil
	case action != discards && t.areAllDead(r.hops):
		return nil // the kernel goes on to the next route
	}
	return t.addRow(r, prefix)
}

func (t *tableReader) prefixOf(r *printedRoute) (netip.Prefix, error) {
	if r.dst != "default" {
		return ParsePrefix(r.dst)
	}
	hasV6Gateway := slices.ContainsFunc(r.hops, func(hop int32) bool { return t.hops[hop].isV6 })
	if r.isV6 || hasV6Gateway {
		return netip.PrefixFrom(netip.IPv6Unspecified(), 0), nil
	}
	return netip.PrefixFrom(netip.IPv4Unspecified(), 0), nil
}

func (t *tableReader) noteAddress(r *printedRoute, prefix netip.Prefix) {
	if r.kind == "local" && prefix.IsSingleIP() {
		t.addresses = append(t.addresses, prefix)
	}
}

// noteForeignRoute notes which interfaces and subnets belong to another table than the main one.
func (t *tableReader) noteForeignRoute(r *printedRoute, prefix netip.Prefix) {
	for _, number := range r.hops {
		hop := t.hops[number]
		t.foreignTables[hop.dev] = r.table
		if !hop.hasGateway() && r.action() == forwards {
			t.foreignSubnets = append(t.foreignSubnets, attachment{prefix: prefix, dev: hop.dev})
		}
	}
}

// areAllDead is false for no hops.
func (t *tableReader) areAllDead(hops []int32) bool {
	isAlive := func(hop int32) bool { return !t.hops[hop].dead }
	return len(hops) > 0 && !slices.ContainsFunc(hops, isAlive)
}

func (t *tableReader) addRow(r *printedRoute, prefix netip.Prefix) error {
	t.routes++
	if t.routes > maxRoutes {
		return fmt.Errorf("the switches have more than the limit of %d routes", maxRoutes)
	}
	t.rows = append(t.rows, row{prefix: t.numberPrefix(prefix), group: t.numberGroup(r), metric: r.metric})
	return nil
}

func (c *Capture) numberPrefix(prefix netip.Prefix) int32 {
	number, isKnown := c.numbers[prefix]
	if !isKnown {
		number = int32(len(c.prefixes))
		c.prefixes = append(c.prefixes, prefix)
		c.numbers[prefix] = number
	}
	return number
}

func (t *tableReader) numberHop(hop nextHop) int32 {
	if number, isKnown := t.hopNumbers[hop]; isKnown {
		return number
	}
	if isTunnel(hop.dev) {
		t.tunnel = hop.dev
	}
	number := int32(len(t.hops))
	t.hops = append(t.hops, hop)
	t.hopNumbers[hop] = number
	return number
}

func (t *tableReader) numberGroup(r *printedRoute) int32 {
	var g group
	switch {
	case r.isSelective:
		g.unsure = "depends on the source or the TOS"
	case r.action() == discards:
		g.discards = r.kind
	case len(r.hops) == 0:
		g.unsure = "names only a group of next hops (nhid)"
	}

	t.key = append(t.key[:0], g.unsure...)
	t.key = append(t.key, g.discards...)
	t.key = append(t.key, 0)
	for _, hop := range r.hops {
		t.key = binary.LittleEndian.AppendUint32(t.key, uint32(hop))
	}
	if number, isKnown := t.groupNumbers[string(t.key)]; isKnown {
		return number
	}

	for _, hop := range r.hops {
		if !t.hops[hop].dead && g.discards == "" {
			g.hops = append(g.hops, t.hops[hop])
		}
	}
	number := int32(len(t.groups))
	t.groups = append(t.groups, g)
	t.groupNumbers[string(t.key)] = number
	return number
}
