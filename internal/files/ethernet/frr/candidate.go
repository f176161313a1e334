package frr

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// destination is what candidates compete for.
type destination struct {
	table        table
	prefix, from netip.Prefix
}

// candidate is one entry of zebra's table. A prefix has one for each protocol that offers a route.
type candidate struct {
	destination
	// protocol is as zebra's JSON names it.
	protocol         string
	distance, metric uint32

	isSelected, isInstalled bool
	chip                    switchfile.Chip

	// hops leave out the backups.
	hops    []nextHop
	unknown string
}

// nextHop is a line of a candidate. The hops that a recursive one resolves to follow it.
type nextHop struct {
	switchfile.Hop
	// drop is the type of a hop that leads nowhere, and otherwise "".
	drop   switchfile.Type
	source netip.Addr

	isInFIB, isInactive, isRecursive, isDuplicate bool
	isInOtherVRF                                  bool
}

// isUsable reports whether zebra asks the kernel to use the hop.
func (h nextHop) isUsable() bool { return !h.isInactive && !h.isRecursive && !h.isDuplicate }

// The protocols whose routes zebra learns from the kernel. It installs those of all others.
const (
	connected = "connected"
	local     = "local"
	kernel    = "kernel"
)

// ipProtocols has ip's name for each protocol. Routes of the kind "kernel" were added by hand, and have none.
var ipProtocols = map[string]string{
	connected: "kernel", local: "kernel", kernel: "",
	"static": "static", "bgp": "bgp", "ospf": "ospf", "ospf6": "ospf", "isis": "isis", "rip": "rip", "ripng": "ripng",
	"eigrp": "eigrp", "nhrp": "nhrp", "babel": "babel", "sharp": "sharp", "pbr": "pbr", "openfabric": "openfabric",
	"table": "zebra", "table-direct": "zebra", "vnc": "zebra", "vnc-direct": "zebra",
}

// doubt keeps the first reason why it is not known what the candidate does.
func (c *candidate) doubt(reason string) { c.unknown = cmp.Or(c.unknown, reason) }

// address parses that of a gateway or a source.
func (c *candidate) address(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		c.doubt(show.Unknown("address", text))
		return netip.Addr{}
	}
	if address.IsUnspecified() {
		return netip.Addr{}
	}
	return address
}

func (c *candidate) isOfInterface() bool { return c.protocol == connected || c.protocol == local }

func (c *candidate) isFromKernel() bool { return c.isOfInterface() || c.protocol == kernel }

// isInKernel holds for a hand-made route even if zebra takes it for inactive, since zebra does not remove it.
func (c *candidate) isInKernel() bool { return c.isInstalled || c.protocol == kernel }

// kernelMetric is that by which the kernel ranks the route.
func (c *candidate) kernelMetric() uint32 {
	const (
		ofZebra      = 20
		ofIPv6Subnet = 256
		// zebra shows the top byte of a kernel's metric as the distance.
		distanceShift = 24
	)
	switch {
	case !c.isFromKernel():
		return ofZebra
	case c.protocol == connected && c.prefix.Addr().Is6() && c.metric == 0:
		return ofIPv6Subnet
	}
	return c.distance<<distanceShift | c.metric
}

// dev is the interface of the first hop, which is the only one of a connected route.
func (c *candidate) dev() string {
	if len(c.hops) == 0 {
		return ""
	}
	return c.hops[0].Dev
}

// isOnLoopback reports whether this is an address of the switch that no port has. A VRF is its own loopback.
func (c *candidate) isOnLoopback() bool {
	dev := c.dev()
	isLoopback := dev == "lo" || strings.HasPrefix(dev, "Loopback") || c.table.isVRF && dev == c.table.name
	return c.isOfInterface() && isLoopback
}

// isLocal reports whether the kernel takes the whole prefix for itself. Only IPv4 on lo does so with a subnet.
func (c *candidate) isLocal() bool {
	takesAll := c.prefix.IsSingleIP() || c.prefix.Addr().Is4() && c.dev() == "lo"
	return c.isInstalled && (c.protocol == local || c.isOnLoopback() && takesAll)
}

// parsePrefix demands a length, so that an address which is cut off does not pass.
func parsePrefix(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, fmt.Errorf("%.60q is no prefix, such as 172.16.0.0/16", text)
	}
	return prefix.Masked(), nil
}
