package eos

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

type route struct {
	Type         string `json:"routeType"`
	Action       string `json:"routeAction"`
	Metric       uint32 `json:"metric"`
	IsLeaked     bool   `json:"routeLeaked"`
	IsInHardware *bool  `json:"hardwareProgrammed"`
	Vias         []via  `json:"vias"`

	// The kernel of EOS carries only the switch's own traffic.
	IsInKernel show.Ignored `json:"kernelProgrammed"`
	IsDirect   show.Ignored `json:"directlyConnected"`
	Preference show.Ignored `json:"preference"`

	Others show.Others `json:",embed"`
}

type via struct {
	Dev     string      `json:"interface"`
	Gateway string      `json:"nexthopAddr"`
	VTEP    string      `json:"vtepAddr"`
	Others  show.Others `json:",embed"`
}

var (
	harmlessViaKeys   = show.Set("interfaceDescription")
	harmlessVXLANKeys = show.Set("interfaceDescription", "vni", "routerMac", "localInterface")
	// wrappingKeys are those of MPLS, of other tunnels, and of groups that may hold either.
	wrappingKeys = []string{"labelStack", "mplsLabel", "tunnelDescriptor", "nexthopGroup", "nexthopGroupName"}
)

// connected is ip's name for the protocol of an interface's subnet.
const connected = "kernel"

// ipProtocols has ip's name for each type of route, in lower case and without spaces or hyphens.
var ipProtocols = map[string]string{
	"connected": connected, "kernel": "", "static": "static", "droproute": "static", "martian": "static",
	"bgp": "bgp", "ebgp": "bgp", "ibgp": "bgp", "bgpaggregate": "bgp", "rip": "rip", "dhcp": "dhcp",
}

var withoutSeparators = strings.NewReplacer(" ", "", "-", "")

func ipProtocol(routeType string) (protocol string, isKnown bool) {
	routeType = strings.ToLower(withoutSeparators.Replace(routeType))
	// These have many types, by area or level, which all forward alike.
	for _, family := range []string{"ospf", "isis"} {
		if strings.HasPrefix(routeType, family) {
			return family, true
		}
	}
	protocol, isKnown = ipProtocols[routeType]
	return protocol, isKnown
}

func isLoopback(dev string) bool { return strings.HasPrefix(dev, "Loopback") }

func (r *route) hasFailed() bool { return r.IsInHardware != nil && !*r.IsInHardware }

// needsChip is false for the switch's own subnets, and for routes by the management port, which is not on the chip.
func needsChip(route *show.Route) bool {
	isOnChip := func(hop switchfile.Hop) bool { return !strings.HasPrefix(hop.Dev, "Management") }
	return route.Protocol != connected && (len(route.Hops) == 0 || slices.ContainsFunc(route.Hops, isOnChip))
}

// convert takes the table of the route's VRF.
func (r *route) convert(table string, prefix netip.Prefix) *show.Route {
	route := &show.Route{Prefix: prefix, Table: table, Metric: r.Metric}
	route.Unknown = r.Others.Unknown(nil)
	protocol, isKnown := ipProtocol(r.Type)
	route.Protocol = protocol
	if !isKnown {
		route.Unknown = cmp.Or(route.Unknown, show.Unknown("type", r.Type))
	}

	drops := 0
	for i := range r.Vias {
		hop, unknown := r.Vias[i].convert()
		route.Unknown = cmp.Or(route.Unknown, unknown)
		if hop.Dev == "Null0" {
			drops++
		} else if hop.Dev != "" || hop.Tunnel.IsValid() {
			route.Hops = append(route.Hops, hop)
		}
	}

	routeType, unknown := r.typeOf(len(route.Hops), drops)
	route.Type = routeType
	route.Unknown = cmp.Or(route.Unknown, unknown)
	if r.isOwnAddress(route) {
		route.Type = switchfile.Local
		route.Table = cmp.Or(table, "local")
	}
	return route
}

// typeOf takes the numbers of vias that lead on, and that lead to Null0.
func (r *route) typeOf(hops, drops int) (routeType switchfile.Type, unknown string) {
	isDropped := r.Action == "drop" || drops > 0 || r.Type == "bgpAggregate" || r.Type == "dropRoute"
	switch {
	case r.Action != "forward" && r.Action != "drop":
		return switchfile.Unicast, show.Unknown("action", r.Action)
	case isDropped && hops > 0:
		return switchfile.Unicast, "has both next hops and a black hole"
	case isDropped:
		return switchfile.Blackhole, ""
	case hops == 0:
		return switchfile.Unicast, "has no next hop"
	}
	return switchfile.Unicast, ""
}

func (r *route) isOwnAddress(route *show.Route) bool {
	isOnLoopback := len(route.Hops) == 1 && isLoopback(route.Hops[0].Dev)
	return route.Protocol == connected && route.Prefix.IsSingleIP() && isOnLoopback
}

func (v *via) convert() (hop switchfile.Hop, unknown string) {
	hop.Dev = textio.Printable(v.Dev)
	hop.IsEncapsulated = strings.HasPrefix(v.Dev, "Tunnel")
	for _, key := range wrappingKeys {
		hop.IsEncapsulated = hop.IsEncapsulated || v.Others[key] != nil
	}

	gateway, isGatewayValid := parseAddress(v.Gateway)
	tunnel, isTunnelValid := parseAddress(v.VTEP)
	hop.Gateway = gateway
	hop.Tunnel = tunnel
	switch {
	case !isGatewayValid:
		return hop, show.Unknown("address", v.Gateway)
	case !isTunnelValid:
		return hop, show.Unknown("address", v.VTEP)
	case tunnel.IsValid():
		return hop, v.Others.Unknown(harmlessVXLANKeys)
	case hop.Dev == "" && hop.IsEncapsulated:
		return hop, "leads into a tunnel or a next-hop group"
	case hop.Dev == "":
		return hop, cmp.Or(v.Others.Unknown(harmlessViaKeys), "has a next hop without an interface")
	case hop.IsEncapsulated:
		// The other keys describe the wrapping.
		return hop, ""
	}
	return hop, v.Others.Unknown(harmlessViaKeys)
}

// parseAddress gives no address for "" and for 0.0.0.0, which EOS writes where it has none.
func parseAddress(text string) (address netip.Addr, isValid bool) {
	if text == "" {
		return netip.Addr{}, true
	}
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return netip.Addr{}, false
	}
	if address.IsUnspecified() {
		return netip.Addr{}, true
	}
	return address, true
}
