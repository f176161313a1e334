package iproute

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file gives the fields of a route their meaning.

var errNoHop = errors.New("the route has no next hop: the file is cut off")

// routeTypes also has the numbers that ip -Numeric prints.
var routeTypes = map[string]switchfile.Type{
	"unicast": switchfile.Unicast, "1": switchfile.Unicast,
	"local": switchfile.Local, "2": switchfile.Local,
	"broadcast": switchfile.Broadcast, "3": switchfile.Broadcast,
	"anycast": switchfile.Anycast, "4": switchfile.Anycast,
	"multicast": switchfile.Multicast, "5": switchfile.Multicast,
	"blackhole": switchfile.Blackhole, "6": switchfile.Blackhole,
	"unreachable": switchfile.Unreachable, "7": switchfile.Unreachable,
	"prohibit": switchfile.Prohibit, "8": switchfile.Prohibit,
	"throw": switchfile.Throw, "9": switchfile.Throw,
}

// protocols has the numbers of the kernel and of FRR, which ip prints if the switch has no names for them.
var protocols = map[string]string{
	"boot": "", "3": "", "0": "unspec", "none": "unspec", "1": "redirect", "2": "kernel", "4": "static",
	"8": "gated", "9": "ra", "10": "mrt", "11": "zebra", "12": "bird", "13": "dnrouted", "14": "xorp", "15": "ntk",
	"16": "dhcp", "18": "keepalived", "42": "babel", "84": "ovn", "99": "openr", "186": "bgp", "187": "isis",
	"188": "ospf", "189": "rip", "190": "ripng", "191": "nhrp", "192": "eigrp", "193": "ldp", "194": "sharp",
	"195": "pbr", "196": "static", "197": "openfabric", "198": "srte",
}

// printedRoute is all that ip prints of a route but its destination and its list of hops. Many routes share one.
type printedRoute struct {
	// own is the hop on the route's own line. Its remarks are those of the whole route.
	own    printedHop
	traits switchfile.Traits
	table  string
	metric uint32
	nhid   uint32

	// isCached says that the kernel has made it of another route, for one destination. It is in no table.
	isCached     bool
	isRedirected bool
	// query, unless empty, is a key that only the answers of ip route get have, and multicast routes.
	query string
}

func (r *printedRoute) setAll(fields []field) error {
	for _, f := range fields {
		if err := r.set(f); err != nil {
			return err
		}
	}
	return nil
}

func (r *printedRoute) set(f field) (err error) {
	switch f.key {
	case "table":
		r.table, err = nameOf(f.value)
	case "metric":
		r.metric, err = parseMetric(f.value)
	case "nhid":
		r.nhid, err = parseNumber("nhid", f.value)
	case "protocol":
		r.traits.Protocol, err = protocolOf(f.value)
	case "prefsrc":
		r.traits.Source, err = parseAddress("source", f.value)
		r.own.families |= familyOf(r.traits.Source)
	case "from":
		r.setSources(f.value)
	case "tos":
		r.traits.HasTOS = true
	case "cache":
		r.isCached = true
		r.isRedirected = strings.Contains(f.value, "redirected")
	case "iif", "mark", "uid":
		r.query = f.key
	case "expires", "error": // in IPv4 only cached routes have these
		r.own.families |= ipv6
	case "scope", "metrics", "users", "used", "age", "ipid", "ts", "tsage", "ttl-propogate", "nexthops", "nh_info":
	default:
		return r.own.set(f)
	}
	return err
}

func typeOf(printed string) (switchfile.Type, error) {
	kind, isKnown := routeTypes[cmp.Or(printed, "unicast")]
	if !isKnown {
		return "", fmt.Errorf("routes of the type %.40q are not known", printed)
	}
	return kind, nil
}

// parseMetric minds that old releases print a large metric as a negative one.
func parseMetric(text string) (uint32, error) {
	metric, err := strconv.ParseInt(text, 10, 64)
	if err != nil || metric < math.MinInt32 || metric > math.MaxUint32 {
		return 0, fmt.Errorf("the metric %.40q is no number", text)
	}
	return uint32(metric), nil
}

func protocolOf(printed string) (string, error) {
	if name, isKnown := protocols[printed]; isKnown {
		return name, nil
	}
	return nameOf(printed)
}

func (r *printedRoute) setSources(text string) {
	sources, err := switchfile.ParsePrefix(text)
	if err != nil {
		r.own.doubt.raise(fmt.Sprintf("is for the sources %.60q, which are no prefix", text))
		return
	}
	r.traits.From = sources
	r.own.families |= familyOf(sources.Addr())
}

// needsHop is false for the types that may have none.
func (r *printedRoute) needsHop() bool {
	switch r.traits.Type {
	case switchfile.Blackhole, switchfile.Unreachable, switchfile.Prohibit, switchfile.Throw, switchfile.Multicast:
		return false
	}
	return true
}

// routeTable adds the routes of one file to a switch.
type routeTable struct {
	sw     *switchfile.Switch
	writer *switchfile.RouteWriter
	hops   []switchfile.HopNumber // kept to spare allocations
}

// maxRemembered bounds the memory for each kind of text that a reader expects to meet again.
const maxRemembered = 1 << 14

func remember[V any](memory map[string]V, text []byte, meaning V) {
	if len(memory) < maxRemembered {
		memory[string(text)] = meaning
	}
}

func newRouteTable(sw *switchfile.Switch, file string) *routeTable {
	return &routeTable{sw: sw, writer: sw.StartRoutes(switchfile.RouteFile{Name: file, IsKernel: true})}
}

// add leaves out what is no route of IP: cached entries, and the labels of MPLS.
func (t *routeTable) add(dst string, r printedRoute, listed []listedHop) error {
	if r.isCached && !r.isRedirected {
		return nil
	}
	if err := t.gatherHops(&r, listed); err != nil {
		return err
	}
	if isDecimal(dst) {
		return nil
	}
	prefix, err := prefixOf(dst, &r.own.remarks)
	if err != nil {
		return err
	}

	entry := switchfile.Entry{Traits: r.traits, Prefix: prefix, Table: r.table, Metric: r.metric, Hops: t.hops}
	if len(t.hops) == 0 && r.needsHop() {
		entry.Object = r.nhid
	}
	entry.Chip = r.own.chip
	entry.Unknown = r.unknown(len(t.hops))
	return t.writer.Add(&entry)
}

// gatherHops fills t.hops, and gives the route their remarks.
func (t *routeTable) gatherHops(r *printedRoute, listed []listedHop) error {
	t.hops = t.hops[:0]
	if r.own.Dev != "" {
		t.hops = append(t.hops, t.writer.Number(r.own.Hop))
	} else if r.own.HasGateway() {
		return errNoDev
	}

	for _, hop := range listed {
		r.own.join(hop.remarks)
		t.hops = append(t.hops, t.underRoute(&r.own.Hop, hop.number))
	}
	if len(t.hops) == 0 && r.needsHop() && r.nhid == 0 {
		return errNoHop
	}
	return nil
}

// underRoute gives a listed hop what the route's own line says of them all.
func (t *routeTable) underRoute(own *switchfile.Hop, number switchfile.HopNumber) switchfile.HopNumber {
	saysNothing := !own.IsDead && !own.IsLinkDown && !own.IsEncapsulated
	if saysNothing || own.Dev != "" {
		return number
	}
	hop := t.writer.Hop(number)
	hop.IsDead = hop.IsDead || own.IsDead
	hop.IsLinkDown = hop.IsLinkDown || own.IsLinkDown
	hop.IsEncapsulated = hop.IsEncapsulated || own.IsEncapsulated
	return t.writer.Number(hop)
}

func (r *printedRoute) unknown(hops int) string {
	switch {
	case r.own.doubt != "":
		return string(r.own.doubt)
	case r.isRedirected:
		return "is a cached redirect"
	case r.query != "" && r.traits.Type != switchfile.Multicast:
		return fmt.Sprintf("has %q, as only the answers of `ip route get` do", r.query)
	case hops == 0 && (r.own.IsDead || r.own.IsEncapsulated && r.needsHop()):
		return "marks a next hop that it does not list"
	}
	return ""
}

func prefixOf(dst string, r *remarks) (netip.Prefix, error) {
	if dst != "default" {
		return switchfile.ParsePrefix(dst)
	}
	if r.families == ipv4|ipv6 {
		r.doubt.raise("is a default route with signs of both IPv4 and IPv6")
	}
	if r.families&ipv6 != 0 {
		return netip.PrefixFrom(netip.IPv6Unspecified(), 0), nil
	}
	return netip.PrefixFrom(netip.IPv4Unspecified(), 0), nil
}
