package ethernet

import (
	"slices"
)

// gapCase is one way in which a gap arises.
type gapCase struct {
	name string
	// given, if set, makes another healthy capture of the Clos.
	given  edit
	change edit
	kind   gapKind
	where  string
}

var (
	// bondedUplink makes swp2 of leaf0 the member of a bond whose name does not say what it is.
	bondedUplink = together(
		replace("leaf0/route.txt", "dev swp2", "dev uplink"),
		add("leaf0/link.txt",
			"3: swp2: <BROADCAST,MULTICAST,SLAVE,UP> mtu 9216 master uplink state UP",
			"9: uplink: <BROADCAST,MULTICAST,MASTER,UP> mtu 9216 state UP"),
	)
	secondMember = add("leaf0/link.txt", "5: swp4: <BROADCAST,MULTICAST,SLAVE,UP> mtu 9216 master uplink state UP")

	// leafFromTopology takes the cables of leaf0 from a topology.
	leafFromTopology = together(
		remove("leaf0/lldp.json"),
		add(topologyFile, `graph {`, `"leaf0":"swp2" -- "spine0":"swp1"`, `"leaf0":"swp3" -- "spine1":"swp1"`, `}`),
	)

	// These send some of the traffic between the leaves out of a port that the healthy Clos does not use.
	textBySwp4   = add("leaf0/route.txt", "172.16.1.128/25 via inet6 fe80::99 dev swp4")
	jsonByUplink = add("leaf1/route.json",
		`[{"dst":"172.16.0.128/25","via":{"family":"inet6","host":"fe80::99"},"dev":"uplink"}]`)
)

var neighbourGaps = []gapCase{
	{
		name:   "a spine has no folder",
		change: remove("spine1/"),
		kind:   uncaptured,
		where:  "spine1, at leaf1 swp3; spine1, at leaf0 swp3",
	},
	{
		name: "a spine's default route leads out of the capture",
		given: together(
			hear("spine0", "swp9", "border", "swp1"),
			add("spine0/route.txt", "default via inet6 fe80::99 dev swp9"),
		),
		change: replace("spine0/route.txt", "172.16.1.0/24 via inet6 fe80::11 dev swp2 proto bgp metric 20\n", ""),
		kind:   uncaptured,
		where:  "border, at spine0 swp9",
	},
	{
		name:   "one member of a bond leads out of the capture",
		given:  together(bondedUplink, hear("leaf0", "swp4", "spine9", "swp1")),
		change: secondMember,
		kind:   uncaptured,
		where:  "spine9, at leaf0 swp4",
	},
	{
		name:   "a cable of the topology leads out of the capture",
		given:  together(leafFromTopology, replace(topologyFile, "}", `"leaf0":"swp4" -- "spine9":"swp1" }`)),
		change: textBySwp4,
		kind:   uncaptured,
		where:  "spine9, at leaf0 swp4",
	},
	{
		name:   "nothing is heard on the port",
		change: textBySwp4,
		kind:   noNeighbour,
		where:  "leaf0 swp4",
	},
	{
		name:   "the topology has no cable on the port",
		given:  leafFromTopology,
		change: textBySwp4,
		kind:   noNeighbour,
		where:  "leaf0 swp4",
	},
	{
		name:   "two switches are heard on the port",
		given:  together(hear("leaf0", "swp4", "spine0", "swp4"), hear("leaf0", "swp4", "spine1", "swp4")),
		change: textBySwp4,
		kind:   noNeighbour,
		where:  "leaf0 swp4",
	},
	{
		name:   "nothing is heard on one member of a bond",
		given:  bondedUplink,
		change: secondMember,
		kind:   noNeighbour,
		where:  "leaf0 swp4",
	},
	{
		name:   "a next hop has neither a gateway nor a neighbour",
		change: replace("leaf0/route.txt", "nexthop via inet6 fe80::21 dev swp3", "nexthop dev swp4"),
		kind:   noNeighbour,
		where:  "leaf0 swp4",
	},
	{
		name:   "a bond is known by its name",
		change: replace("leaf0/route.txt", "dev swp2", "dev bond0"),
		kind:   unknownBond,
		where:  "leaf0 bond0",
	},
	{
		name:   "a VLAN lies on a bond",
		change: replace("leaf0/route.txt", "dev swp2", "dev PortChannel1.100"),
		kind:   unknownBond,
		where:  "leaf0 PortChannel1",
	},
	{
		name:   "a bond is known by its flags, in text",
		given:  bondedUplink,
		change: replace("leaf0/link.txt", " master uplink", ""),
		kind:   unknownBond,
		where:  "leaf0 uplink",
	},
	{
		name:   "a bond is known by its flags, in JSON",
		given:  add("leaf1/link.json", `[{"ifindex":9,"ifname":"uplink","flags":["BROADCAST","MASTER","UP"]}]`),
		change: jsonByUplink,
		kind:   unknownBond,
		where:  "leaf1 uplink",
	},
	{
		name:   "a bond is known by its kind",
		given:  add("leaf1/link.json", `[{"ifindex":9,"ifname":"uplink","linkinfo":{"info_kind":"bond"}}]`),
		change: jsonByUplink,
		kind:   unknownBond,
		where:  "leaf1 uplink",
	},
	{
		name:   "a team is known by its kind",
		given:  add("leaf1/link.json", `[{"ifindex":9,"ifname":"uplink","linkinfo":{"info_kind":"team"}}]`),
		change: jsonByUplink,
		kind:   unknownBond,
		where:  "leaf1 uplink",
	},
}

var tunnelGaps = []gapCase{
	{
		name:   "a route encapsulates, in text",
		change: add("leaf0/route.txt", "172.16.1.128/25 encap mpls 100 via inet6 fe80::20 dev swp2"),
		kind:   tunnel,
		where:  "leaf0 swp2",
	},
	{
		name:   "a route encapsulates, in JSON",
		change: add("leaf1/route.json", `[{"dst":"2001:db8::/80","encap":"seg6","gateway":"fe80::20","dev":"swp2"}]`),
		kind:   tunnel,
		where:  "leaf1 swp2",
	},
	{
		name:   "one of the next hops encapsulates, in text",
		change: replace("leaf0/route.txt", "nexthop via fe80::21", "nexthop encap mpls 100 via fe80::21"),
		kind:   tunnel,
		where:  "leaf0 swp3",
	},
	{
		name:   "one of the next hops encapsulates, in JSON",
		change: replace("leaf1/route.json", `{"gateway":"fe80::21"`, `{"encap":"mpls","dst":"100","gateway":"fe80::21"`),
		kind:   tunnel,
		where:  "leaf1 swp3",
	},
	{
		name:   "a next hop swaps a label",
		change: replace("leaf0/route.txt", "nexthop via fe80::21", "nexthop as to 200 via fe80::21"),
		kind:   tunnel,
		where:  "leaf0 swp3",
	},
	{
		name:   "a spine routes into a tunnel",
		change: add("spine0/route.txt", "172.16.1.128/25 via 192.0.2.1 dev gre1"),
		kind:   tunnel,
		where:  "spine0 gre1",
	},
	// A leaf may bridge its servers into a tunnel, so there it counts although no route of theirs uses it.
	{
		name:   "a leaf's routes name a tunnel",
		change: add("leaf0/route.txt", "fe80::/64 dev vxlan10 proto kernel metric 256 pref medium"),
		kind:   tunnel,
		where:  "leaf0 vxlan10",
	},
	{
		name:   "a leaf's link is named like a tunnel",
		change: add("leaf0/link.txt", "9: vni10: <BROADCAST,MULTICAST,UP> mtu 9166 master bridge state UNKNOWN"),
		kind:   tunnel,
		where:  "leaf0 vni10",
	},
	{
		name:   "a leaf's link is of the kind vxlan",
		change: add("leaf1/link.json", `[{"ifindex":9,"ifname":"overlay","linkinfo":{"info_kind":"vxlan"}}]`),
		kind:   tunnel,
		where:  "leaf1 overlay",
	},
	{
		name:   "a leaf's link is of the kind geneve",
		change: add("leaf1/link.json", `[{"ifindex":9,"ifname":"overlay","linkinfo":{"info_kind":"geneve"}}]`),
		kind:   tunnel,
		where:  "leaf1 overlay",
	},
}

var tableGaps = []gapCase{
	{
		name:   "another table has a route, and there are no rules",
		change: add("leaf0/route.txt", "172.16.0.0/16 via inet6 fe80::20 dev swp2 table 100"),
		kind:   unseenRules,
		where:  "table 100 of leaf0",
	},
	{
		name:   "another table has a route, and there are only the rules of the other family",
		given:  add("leaf0/rule.txt", usualRules...),
		change: add("leaf0/route.txt", "default via fe80::20 dev swp2 table 100 pref medium"),
		kind:   unseenRules,
		where:  "table 100 of leaf0",
	},
	{
		name:   "a rule leads to a table that is not shown",
		change: withRules("leaf0", "100: from all lookup 100"),
		kind:   unseenTable,
		where:  "table 100 of leaf0",
	},
	{
		name:   "a rule has an unknown word",
		change: withRules("spine0", "100: from all colour red lookup main"),
		kind:   unsureRule,
		where:  `at spine0, rule 100 has the unknown word "colour"`,
	},
	{
		name:   "the far port has a master that is not listed, in text",
		change: add("spine0/link.txt", "2: swp1: <BROADCAST,MULTICAST,UP> mtu 9216 master red state UP"),
		kind:   unknownEntrance,
		where:  "spine0 swp1, in red",
	},
	{
		name:   "the far port has a master that is not listed, in JSON",
		change: add("spine0/link.json", `[{"ifindex":2,"ifname":"swp1","master":"red"}]`),
		kind:   unknownEntrance,
		where:  "spine0 swp1, in red",
	},
	{
		name: "the far port is in a bond that is in a VRF",
		given: add("spine0/link.txt",
			"2: swp1: <BROADCAST,MULTICAST,SLAVE,UP> mtu 9216 master bond0 state UP",
			"9: bond0: <BROADCAST,MULTICAST,MASTER,UP> mtu 9216 state UP",
			"10: red: <NOARP,MASTER,UP> mtu 65575 state UP"),
		change: replace("spine0/link.txt", "MULTICAST,MASTER,UP> mtu 9216", "MULTICAST,MASTER,UP> mtu 9216 master red"),
		kind:   unseenTable,
		where:  "table red of spine0",
	},
	{
		name:   "the far port may be in a bond that is in a VRF",
		given:  together(hear("leaf0", "swp4", "spine0", "swp4"), hear("spine0", "swp4", "leaf0", "swp4"), textBySwp4),
		change: add("spine0/route.txt", "fe80::/64 dev bond7 table red proto kernel metric 256 pref medium"),
		kind:   unknownEntrance,
		where:  "spine0 swp4",
	},
	{
		name:   "a subnet is only in a VRF",
		change: add("leaf0/route.txt", "192.168.7.0/24 dev swp5 vrf red proto kernel scope link"),
		kind:   shutInSubnet,
		where:  "192.168.7.0/24%red, at leaf0 swp5",
	},
}

var routeGaps = []gapCase{
	{
		name:   "the only next hop is down, in text",
		change: replace("spine0/route.txt", "dev swp2 proto bgp metric 20\n", "dev swp2 proto bgp metric 20 linkdown\n"),
		kind:   downLink,
		where:  "spine0 swp2",
	},
	{
		name:   "one of the next hops is down, in JSON",
		change: replace("leaf1/route.json", `"swp3","weight":1,"flags":[]`, `"swp3","weight":1,"flags":["linkdown"]`),
		kind:   downLink,
		where:  "leaf1 swp3",
	},
	{
		name:   "only the links show that a next hop is down",
		change: add("leaf0/link.txt", "4: swp3: <NO-CARRIER,BROADCAST,MULTICAST,UP> mtu 9216 state DOWN"),
		kind:   downLink,
		where:  "leaf0 swp3",
	},
	{
		name:   "the only route is for one TOS, in text",
		change: replace("leaf0/route.txt", "172.16.1.0/24", "172.16.1.0/24 tos 0x10"),
		kind:   doubtfulLookup,
		where:  "leaf0 has a route for one TOS",
	},
	{
		name:   "the only route is for one TOS, in JSON",
		change: replace("leaf1/route.json", `"172.16.0.0/24"`, `"172.16.0.0/24","tos":"0x10"`),
		kind:   doubtfulLookup,
		where:  "leaf1 has a route for one TOS",
	},
	{
		name:   "a black hole for one TOS has the worse metric",
		change: add("leaf0/route.txt", "blackhole 172.16.1.0/24 tos 0x10 metric 500"),
		kind:   doubtfulLookup,
		where:  "leaf0 has a route for one TOS",
	},
	{
		name:   "a rule drops the packets with one mark",
		change: withRules("spine0", "100: from all fwmark 0x1 blackhole"),
		kind:   doubtfulLookup,
		where:  "spine0 has rule 100, which takes only some packets",
	},
	{
		name:   "only an nhid, in text",
		given:  replace("spine0/route.txt", "172.16.1.0/24", "172.16.1.0/24 nhid 22"),
		change: replace("spine0/route.txt", "nhid 22 via inet6 fe80::11 dev swp2", "nhid 22"),
		kind:   unsureRoute,
		where:  "a route of spine0 has the nhid 22, whose next hops are not shown",
	},
	{
		name:   "an unknown flag on a route with the worse metric",
		given:  add("spine0/route.txt", "172.16.1.0/24 via inet6 fe80::11 dev swp2 metric 500"),
		change: replace("spine0/route.txt", "metric 500", "metric 500 urgent"),
		kind:   unsureRoute,
		where:  `a route of spine0 has the unknown word "urgent"`,
	},
	{
		name:   "an unknown key",
		change: replace("leaf1/route.json", `"172.16.0.0/24"`, `"172.16.0.0/24","colour":"red"`),
		kind:   unsureRoute,
		where:  `a route of leaf1 has the unknown key "colour"`,
	},
	{
		name:   "a static route names a cable and no gateway",
		given:  add("leaf0/route.txt", "default dev swp2 scope link"),
		change: replace("leaf0/route.txt", "172.16.1.0/24", "172.16.1.0/25"),
		kind:   unsureRoute,
		where:  "a route of leaf0 leads to swp2, and names no gateway",
	},
	{
		name:   "the chip has failed to take a route",
		change: replace("spine0/route.txt", "dev swp2 proto bgp metric 20\n", "dev swp2 proto bgp rt_offload_failed\n"),
		kind:   notInChip,
		where:  "spine0's for 172.16.1.0/24",
	},
	{
		name:   "the chip has every route but one",
		change: replace("spine0/route.txt", "dev swp1 proto bgp metric 20\n", "dev swp1 proto bgp rt_offload\n"),
		kind:   notInChip,
		where:  "spine0's for 172.16.1.0/24",
	},
	{
		name:   "another switch has the gateway",
		given:  add("leaf0/route.txt", "172.16.1.128/25 via 10.0.0.21 dev swp2 onlink"),
		change: add("spine1/route.txt", "local 10.0.0.21 dev lo table local proto kernel scope host"),
		kind:   wrongGateway,
		where:  "10.0.0.21, at spine0 swp1",
	},
	{
		name: "the far switch may bridge the packet on",
		change: add("spine0/link.txt",
			"2: swp1: <BROADCAST,MULTICAST,UP> mtu 9216 master br0 state UP",
			"7: swp7: <BROADCAST,MULTICAST,UP> mtu 9216 master br0 state UP",
			"9: br0: <BROADCAST,MULTICAST,UP> mtu 9216 state UP"),
		kind:  bridgedHop,
		where: "spine0 swp1",
	},
}

// serverGaps are those where servers may have been missed.
var serverGaps = []gapCase{
	{
		name:   "a prefix lies behind a switch without a capture",
		given:  hear("spine0", "swp9", "leaf9", "swp2"),
		change: add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::99 dev swp9"),
		kind:   unownedPrefix,
		where:  "172.16.9.0/24, behind leaf9, at spine0 swp9",
	},
	{
		name:   "a prefix lies behind a route that cannot be followed",
		change: add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::99 dev swp9 linkdown"),
		kind:   unownedPrefix,
		where:  "172.16.9.0/24, behind spine0 swp9",
	},
	{
		name:   "a prefix is routed to a switch that lacks it",
		change: add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::11 dev swp2"),
		kind:   unownedPrefix,
		where:  "172.16.9.0/24, behind leaf1",
	},
	{
		name:   "a prefix is routed to a switch that has only a default route for it",
		given:  add("leaf0/route.txt", "default via inet6 fe80::21 dev swp3"),
		change: add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::10 dev swp1"),
		kind:   unownedPrefix,
		where:  "172.16.9.0/24, behind leaf0",
	},
	{
		name:   "a prefix is routed to a switch that has only a black hole for it",
		given:  add("leaf0/route.txt", "blackhole 172.16.9.0/24"),
		change: add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::10 dev swp1"),
		kind:   unownedPrefix,
		where:  "172.16.9.0/24, behind leaf0",
	},
	{
		name:   "a host route leads to a switch that shows all its addresses, and lacks it",
		given:  add("spine0/route.txt", "172.16.9.9 via inet6 fe80::10 dev swp1"),
		change: add("leaf0/route.txt", "local 172.16.0.1 dev swp1 table local proto kernel scope host"),
		kind:   unownedPrefix,
		where:  "172.16.9.9/32, behind leaf0",
	},
	{
		name:   "a subnet lies on the port to a switch",
		given:  announce("172.16.9.0/24"),
		change: replace("leaf0/route.txt", "172.16.9.0/24 dev swp9", "172.16.9.0/24 dev swp2"),
		kind:   bridgedSubnet,
		where:  "172.16.9.0/24, at leaf0 swp2",
	},
	{
		name:   "a subnet lies on a VLAN of the port to a switch",
		given:  announce("172.16.9.0/24"),
		change: replace("leaf0/route.txt", "172.16.9.0/24 dev swp9", "172.16.9.0/24 dev swp2.100"),
		kind:   bridgedSubnet,
		where:  "172.16.9.0/24, at leaf0 swp2",
	},
	{
		name:   "nobody routes to a /31",
		change: add("leaf0/route.txt", "172.16.9.0/31 dev swp5 proto kernel scope link"),
		kind:   doubtfulSubnet,
		where:  "172.16.9.0/31, at leaf0 swp5, which no other switch has a route to",
	},
}

// announce gives leaf0 a further subnet on swp9, to which the other switches have routes.
func announce(prefix string) edit {
	return together(
		add("leaf0/route.txt", prefix+" dev swp9 proto kernel scope link"),
		add("spine0/route.txt", prefix+" via inet6 fe80::10 dev swp1 proto bgp"),
		add("leaf1/route.json", `[{"dst":"`+prefix+`","via":{"family":"inet6","host":"fe80::20"},"dev":"swp2"}]`),
	)
}

var gapCases = slices.Concat(neighbourGaps, tunnelGaps, tableGaps, routeGaps, serverGaps)
