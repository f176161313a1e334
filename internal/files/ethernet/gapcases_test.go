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
		name:   "a next hop's own port is in another table",
		given:  add("leaf0/route.txt", "default via inet6 fe80::99 dev swp4 table red"),
		change: textBySwp4,
		kind:   otherTable,
		where:  "leaf0 swp4, in red",
	},
	{
		name:   "the far port is in a VRF, in text",
		change: add("spine0/link.txt", "2: swp1: <BROADCAST,MULTICAST,UP> mtu 9216 master red state UP"),
		kind:   otherTable,
		where:  "spine0 swp1, in red",
	},
	{
		name:   "the far port is in a VRF, in JSON",
		change: add("spine0/link.json", `[{"ifindex":2,"ifname":"swp1","master":"red"}]`),
		kind:   otherTable,
		where:  "spine0 swp1, in red",
	},
	{
		name: "the far port is in a bond that is in a VRF",
		given: add("spine0/link.txt",
			"2: swp1: <BROADCAST,MULTICAST,SLAVE,UP> mtu 9216 master bond0 state UP",
			"9: bond0: <BROADCAST,MULTICAST,MASTER,UP> mtu 9216 state UP"),
		change: replace("spine0/link.txt", "MASTER,UP> mtu 9216", "MASTER,UP> mtu 9216 master red"),
		kind:   otherTable,
		where:  "spine0 swp1, in red",
	},
	{
		name:   "the far end of a VLAN is in another table",
		given:  add("spine0/route.txt", "default via inet6 fe80::10 dev swp1.100 table red"),
		change: replace("leaf0/route.txt", "dev swp2", "dev swp2.100"),
		kind:   otherTable,
		where:  "spine0 swp1.100, in red",
	},
	{
		name:   "the servers' port is in another table",
		change: add("leaf0/route.txt", "default via 172.16.0.99 dev swp1 table red"),
		kind:   otherTable,
		where:  "leaf0 swp1, in red",
	},
	{
		name: "a servers' port that only sends is in another table",
		// The better metric of swp1 takes all that comes for the subnet, so no route that is followed meets swp5.
		given:  replace("leaf0/route.txt", "/24 dev swp1", "/24 dev swp5 metric 500\n172.16.0.0/24 dev swp1"),
		change: add("leaf0/route.txt", "default via 172.16.0.99 dev swp5 table red"),
		kind:   otherTable,
		where:  "leaf0 swp5, in red",
	},
	{
		name:   "a subnet is only in another table, in text",
		change: add("leaf0/route.txt", "192.168.7.0/24 dev swp5 table 10 proto kernel scope link"),
		kind:   otherTable,
		where:  "leaf0 swp5 with 192.168.7.0/24, in 10",
	},
	{
		name:   "a subnet is only in a VRF",
		change: add("leaf0/route.txt", "192.168.7.0/24 dev swp5 vrf red proto kernel scope link"),
		kind:   otherTable,
		where:  "leaf0 swp5 with 192.168.7.0/24, in red",
	},
	{
		name:   "a subnet is only in another table, in JSON",
		change: add("leaf1/route.json", `[{"dst":"192.168.7.0/24","dev":"swp5","table":"10","scope":"link"}]`),
		kind:   otherTable,
		where:  "leaf1 swp5 with 192.168.7.0/24, in 10",
	},
}

const (
	selectiveAtLeaf0 = "a route of leaf0 depends on the source or the TOS"
	selectiveAtLeaf1 = "a route of leaf1 depends on the source or the TOS"
)

var routeGaps = []gapCase{
	{
		name:   "the only next hop is down, in text",
		change: replace("spine0/route.txt", "dev swp2 proto bgp metric 20\n", "dev swp2 proto bgp metric 20 linkdown\n"),
		kind:   downLink,
		where:  "spine0 swp2",
	},
	{
		name:   "the only next hop is down, in JSON",
		change: add("leaf1/route.json", `[{"dst":"2001:db8::/80","gateway":"fe80::20","dev":"swp2","flags":["linkdown"]}]`),
		kind:   downLink,
		where:  "leaf1 swp2",
	},
	{
		name:   "one of the next hops is down, in text",
		change: replace("leaf0/route.txt", "dev swp3 weight 1", "dev swp3 weight 1 linkdown"),
		kind:   downLink,
		where:  "leaf0 swp3",
	},
	{
		name:   "one of the next hops is down, in JSON",
		change: replace("leaf1/route.json", `"swp3","weight":1,"flags":[]`, `"swp3","weight":1,"flags":["linkdown"]`),
		kind:   downLink,
		where:  "leaf1 swp3",
	},
	{
		name:   "tos, in text",
		change: replace("leaf0/route.txt", "172.16.1.0/24", "172.16.1.0/24 tos 0x10"),
		kind:   unsureRoute,
		where:  selectiveAtLeaf0,
	},
	{
		name:   "dsfield, in text",
		change: replace("leaf0/route.txt", "172.16.1.0/24", "172.16.1.0/24 dsfield AF11"),
		kind:   unsureRoute,
		where:  selectiveAtLeaf0,
	},
	{
		name:   "from, in text",
		change: replace("leaf0/route.txt", "2001:db8:1::/64", "2001:db8:1::/64 from 2001:db8::/80"),
		kind:   unsureRoute,
		where:  selectiveAtLeaf0,
	},
	{
		name:   "tos, in JSON",
		change: replace("leaf1/route.json", `"172.16.0.0/24"`, `"172.16.0.0/24","tos":"0x10"`),
		kind:   unsureRoute,
		where:  selectiveAtLeaf1,
	},
	{
		name:   "from, in JSON",
		change: replace("leaf1/route.json", `"2001:db8::/64"`, `"2001:db8::/64","from":"2001:db8:1::/80"`),
		kind:   unsureRoute,
		where:  selectiveAtLeaf1,
	},
	{
		name:   "src, in JSON",
		change: replace("leaf1/route.json", `"2001:db8::/64"`, `"2001:db8::/64","src":"0/80"`),
		kind:   unsureRoute,
		where:  selectiveAtLeaf1,
	},
	{
		name:   "a route for one TOS has the worse metric",
		given:  add("leaf0/route.txt", "172.16.1.0/24 via inet6 fe80::20 dev swp2 metric 500"),
		change: replace("leaf0/route.txt", "172.16.1.0/24 via", "172.16.1.0/24 tos 0x10 via"),
		kind:   unsureRoute,
		where:  selectiveAtLeaf0,
	},
	{
		name:   "a route for one TOS has the next hop of a plain one",
		change: add("spine0/route.txt", "172.16.1.128/25 tos 0x10 via inet6 fe80::11 dev swp2"),
		kind:   unsureRoute,
		where:  "a route of spine0 depends on the source or the TOS",
	},
	{
		name:   "a black hole is for one TOS",
		change: add("leaf0/route.txt", "blackhole 172.16.1.0/24 tos 0x10"),
		kind:   unsureRoute,
		where:  selectiveAtLeaf0,
	},
	{
		name:   "only an nhid, in text",
		given:  replace("spine0/route.txt", "172.16.1.0/24", "172.16.1.0/24 nhid 22"),
		change: replace("spine0/route.txt", "nhid 22 via inet6 fe80::11 dev swp2", "nhid 22"),
		kind:   unsureRoute,
		where:  "a route of spine0 names only a group of next hops (nhid)",
	},
	{
		name:   "only an nhid, in JSON",
		change: add("leaf1/route.json", `[{"dst":"172.16.0.128/25","nhid":22,"protocol":"bgp","metric":20}]`),
		kind:   unsureRoute,
		where:  "a route of leaf1 names only a group of next hops (nhid)",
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
		name:   "a subnet lies on the port to a switch",
		change: add("spine0/route.txt", "172.16.9.0/24 dev swp1 proto kernel scope link"),
		kind:   layerTwo,
		where:  "172.16.9.0/24, at spine0 swp1",
	},
	{
		name:   "a subnet lies on a VLAN of the port to a switch",
		change: add("spine0/route.txt", "172.16.9.0/24 dev swp1.100 proto kernel scope link"),
		kind:   layerTwo,
		where:  "172.16.9.0/24, at spine0 swp1.100",
	},
	{
		name: "an announced /31 has a gateway",
		given: together(
			add("leaf0/route.txt", "172.16.9.0/31 dev swp5 proto kernel scope link"),
			add("leaf1/route.json", `[{"dst":"172.16.9.0/31","via":{"family":"inet6","host":"fe80::20"},"dev":"swp2"}]`),
			add("spine0/route.txt", "172.16.9.0/31 via inet6 fe80::10 dev swp1"),
		),
		change: add("leaf0/route.txt", "default via 172.16.9.1 dev swp5"),
		kind:   unclearSubnet,
		where:  "172.16.9.0/31, at leaf0 swp5",
	},
}

var gapCases = slices.Concat(neighbourGaps, tunnelGaps, tableGaps, routeGaps, serverGaps)
