package frrtest

import (
	"fmt"
	"strings"
)

// Timers that delay news are short. Those that declare a silent peer dead are long, so that a loaded machine
// loses no session; a cable that fails is noticed by its carrier.
const (
	bgpRouter = `ip prefix-list default permit 0.0.0.0/0
router bgp %d
 bgp router-id %s
 no bgp ebgp-requires-policy
 bgp bestpath as-path multipath-relax
 coalesce-time 0
`
	bgpPeer = ` neighbor %[1]s %[2]s remote-as external
 neighbor %[1]s timers connect 1
 neighbor %[1]s advertisement-interval 0
`
	bgpDefaultOnly = `  neighbor %[1]s default-originate
  neighbor %[1]s prefix-list default out
`
	ospfRouter = `router ospf
 ospf router-id %s
 timers throttle spf 0 20 100
 timers throttle lsa all 0
 timers lsa min-arrival 0
`
	ospfPeer = `interface %s
 ip ospf area 0
 ip ospf network point-to-point
 ip ospf hello-interval 1
 ip ospf dead-interval 120
 ip ospf retransmit-interval 3
`
	ospfStub = `interface %s
 ip ospf area 0
 ip ospf passive
`
	lldpConfig = `configure system hostname %s
configure system interface pattern to*
configure lldp tx-interval 1
configure lldp tx-hold 120
`
)

// kernelSettings make a router, which takes no default route from the advertisements of unnumbered BGP.
const kernelSettings = `
echo 1 > /proc/sys/net/ipv4/ip_forward
echo 1 > /proc/sys/net/ipv6/conf/all/forwarding
echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad
`

func (s shape) zebraConfig() string {
	if s.isUnnumbered {
		return ""
	}
	return "no zebra nexthop kernel enable\n"
}

// protocolDaemon is the name of the daemon that finds the routes.
func (s shape) protocolDaemon() string {
	if s.runsOSPF {
		return "ospfd"
	}
	return "bgpd"
}

func (s shape) protocolConfig(name string) string {
	if s.runsOSPF {
		return s.ospfConfig(name)
	}
	return s.bgpConfig(name)
}

// peer is what BGP on one switch calls its neighbour.
func (s shape) peer(name, far string) string {
	if s.isUnnumbered {
		return portTo(far)
	}
	return s.portAddress(far, name)
}

func (s shape) bgpConfig(name string) string {
	peerKind := ""
	if s.isUnnumbered {
		peerKind = "interface"
	}
	var text strings.Builder
	fmt.Fprintf(&text, bgpRouter, s.asNumber(name), s.loopback(name))
	if s.prefersLowestID {
		text.WriteString(" bgp bestpath compare-routerid\n")
	}
	for _, far := range s.neighbours(name) {
		fmt.Fprintf(&text, bgpPeer, s.peer(name, far), peerKind)
	}
	return text.String() + s.bgpPolicy(name)
}

// bgpPolicy says what a switch announces and accepts.
func (s shape) bgpPolicy(name string) string {
	var text strings.Builder
	text.WriteString(" address-family ipv4 unicast\n")
	if isLeaf(name) && !s.tunnelsServers {
		fmt.Fprintf(&text, "  network %s\n", subnetOf(name))
	}
	if s.announcesLoopbacks {
		fmt.Fprintf(&text, "  network %s/32\n", s.loopback(name))
	}
	if isSpine(name) && s.sendsOnlySummary {
		text.WriteString("  aggregate-address 172.16.0.0/16 summary-only\n")
	}
	for _, far := range s.neighbours(name) {
		if isSpine(name) && s.sendsOnlyDefault {
			fmt.Fprintf(&text, bgpDefaultOnly, s.peer(name, far))
		}
		if isLeaf(name) && s.leavesAllowOwnAS {
			fmt.Fprintf(&text, "  neighbor %s allowas-in 1\n", s.peer(name, far))
		}
	}
	return text.String()
}

func (s shape) ospfConfig(name string) string {
	var text strings.Builder
	for _, far := range s.neighbours(name) {
		fmt.Fprintf(&text, ospfPeer, portTo(far))
	}
	if isLeaf(name) {
		fmt.Fprintf(&text, ospfStub, serversPort)
	}
	if s.announcesLoopbacks {
		fmt.Fprintf(&text, ospfStub, "lo")
	}
	fmt.Fprintf(&text, ospfRouter, s.loopback(name))
	return text.String()
}
