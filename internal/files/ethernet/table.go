package ethernet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// row is a route of the main table.
type row struct {
	prefix int32 // in Capture.prefixes
	group  int32
	metric uint32
}

// nextHop is one way of a route.
type nextHop struct {
	dev            string
	gateway        netip.Addr
	isV6           bool // the gateway is of the route's own family, and that is IPv6
	dead, linkDown bool
	encapsulated   bool
}

// group is what a route does.
type group struct {
	hops []nextHop
	// discards is the type of a route that drops its packets.
	discards string
	// unsure says why it is not known what the route does.
	unsure string
}

// stated is a route as ip prints it.
type stated struct {
	kind, dst, table string
	metric           uint32
	isV6, selective  bool
	hasID            bool
	hops             []int32 // in tableReader.hops
}

// tableReader keeps each next hop and each group once, as a switch has few and names them often.
type tableReader struct {
	*Capture
	*device
	hops    []nextHop
	hopIDs  map[nextHop]int32
	groupID map[string]int32
	key     []byte
}

func newTableReader(c *Capture, d *device) *tableReader {
	return &tableReader{Capture: c, device: d, hopIDs: map[nextHop]int32{}, groupID: map[string]int32{}}
}

func (t *tableReader) hopID(hop nextHop) int32 {
	id, known := t.hopIDs[hop]
	if !known {
		id = int32(len(t.hops))
		t.hops = append(t.hops, hop)
		t.hopIDs[hop] = id
		if isTunnel(hop.dev) {
			t.tunnel = hop.dev
		}
	}
	return id
}

func (h *nextHop) setGateway(text string, otherFamily bool) (err error) {
	if h.gateway, err = netip.ParseAddr(text); err != nil {
		return fmt.Errorf("the next hop %.60q is no address", text)
	}
	h.isV6 = h.gateway.Is6() && !otherFamily
	return nil
}

func (t *tableReader) prefixOf(s *stated) (netip.Prefix, error) {
	if s.dst == "default" {
		if s.isV6 || slices.ContainsFunc(s.hops, func(id int32) bool { return t.hops[id].isV6 }) {
			return netip.PrefixFrom(netip.IPv6Unspecified(), 0), nil
		}
		return netip.PrefixFrom(netip.IPv4Unspecified(), 0), nil
	}
	return ParsePrefix(s.dst)
}

// ParsePrefix takes an address for a prefix of its own.
func ParsePrefix(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	if !strings.Contains(text, "/") {
		var address netip.Addr
		address, err = netip.ParseAddr(text)
		prefix = netip.PrefixFrom(address, address.BitLen())
	}
	if err != nil {
		return prefix, fmt.Errorf("%.60q is no prefix, such as 172.16.0.0/16", text)
	}
	return prefix.Masked(), nil
}

var errNoHop = errors.New("the route has no next hop: the file is cut off")

func (t *tableReader) add(s *stated) error {
	if s.kind == "multicast" {
		return nil
	}
	prefix, err := t.prefixOf(s)
	if err != nil {
		return err
	}
	discards := slices.Contains([]string{"blackhole", "unreachable", "prohibit", "throw"}, s.kind)
	t.seesAll = t.seesAll || s.table != ""
	switch {
	case s.kind != "" && s.kind != "unicast" && !discards && s.kind != "local" && s.kind != "broadcast" && s.kind != "anycast":
		return fmt.Errorf("routes of the type %.40q are not known", s.kind)
	case s.table == "local" || s.table == "255" || (s.table == "" || s.table == "main") && s.kind != "" && s.kind != "unicast" && !discards:
		if s.kind == "local" && prefix.IsSingleIP() {
			t.own = append(t.own, prefix)
		}
		return nil
	case len(s.hops) == 0 && !discards && !s.hasID:
		return errNoHop
	case s.table != "" && s.table != "main" && s.table != "254":
		for _, id := range s.hops {
			hop := t.hops[id]
			t.table[hop.dev] = s.table
			if !hop.gateway.IsValid() && (s.kind == "" || s.kind == "unicast") {
				t.others = append(t.others, attachment{prefix: prefix, dev: hop.dev})
			}
		}
		return nil
	case len(s.hops) > 0 && !discards && !slices.ContainsFunc(s.hops, func(id int32) bool { return !t.hops[id].dead }):
		return nil // the kernel goes on to the next route
	}
	t.routes++
	if t.routes > maxRoutes {
		return fmt.Errorf("the switches have more than the limit of %d routes", maxRoutes)
	}
	number, known := t.numbers[prefix]
	if !known {
		number = int32(len(t.prefixes))
		t.prefixes = append(t.prefixes, prefix)
		t.numbers[prefix] = number
	}
	t.rows = append(t.rows, row{prefix: number, group: t.groupOf(s, discards), metric: s.metric})
	return nil
}

func (t *tableReader) groupOf(s *stated, discards bool) int32 {
	var g group
	switch {
	case s.selective:
		g.unsure = "depends on the source or the TOS"
	case discards:
		g.discards = s.kind
	case len(s.hops) == 0:
		g.unsure = "names only a group of next hops (nhid)"
	}
	t.key = append(append(append(t.key[:0], g.unsure...), g.discards...), 0)
	for _, id := range s.hops {
		t.key = binary.LittleEndian.AppendUint32(t.key, uint32(id))
	}
	id, known := t.groupID[string(t.key)]
	if !known {
		for _, hop := range s.hops {
			if !t.hops[hop].dead && g.discards == "" {
				g.hops = append(g.hops, t.hops[hop])
			}
		}
		id = int32(len(t.groups))
		t.groups = append(t.groups, g)
		t.groupID[string(t.key)] = id
	}
	return id
}
