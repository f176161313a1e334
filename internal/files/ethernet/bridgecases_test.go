package ethernet

import "github.com/boomgate/boomgate/verify"

var (
	// pairs is a Clos whose leaves have a further cable in pairs.
	pairs = sketch{cables: clos.cables, spare: "a-b c-d"}
	// withVLAN gives the first leaf a subnet on vlan7, and the last another.
	withVLAN = together(pairs.attach("10.0.7.0/24", "vlan7", "a"), pairs.attach("10.0.8.0/24", "swp1", "d"))

	filteringBridge = together(
		linksOf("a", "br "+ofKind("bridge", `"vlan_filtering":1`), `vlan7 "link":"br",`+ofKind("vlan", `"id":7`),
			"swp1 "+in("br"), "swp-b "+in("br")),
		linksOf("b", "br "+ofKind("bridge", `"vlan_filtering":1`), "swp1 "+in("br"), "swp-a "+in("br")),
		otherLinksOfB,
	)
	otherLinksOfB = linksOf("b", "swp-s", "swp-t", "usb0")

	// bonded joins two switches by two cables, with a bond at each end.
	bonded = together(
		hear("a", "swp5", "b", "swp5"), hear("b", "swp5", "a", "swp5"),
		replace("a/route.txt", "swp-b", "bond0"), replace("b/route.txt", "swp-a", "bond0"),
		linksOf("a", "bond0 "+ofKind("bond", `"min_links":0`), "swp-b "+in("bond0"), "swp5 "+in("bond0")),
		linksOf("b", "bond0 "+ofKind("bond", `"min_links":0`), "swp-a "+in("bond0"), "swp5 "+in("bond0")),
	)
	line = sketch{cables: "a-b b-c", racks: "a b c"}
)

// mlag gives each pair a subnet, with the last digits of its two gateways.
func mlag(first, second string) edit {
	return together(
		pairs.attach("10.0.7.0/24", "vlan7", "a 10.0.7."+first, "b 10.0.7."+second),
		pairs.attach("10.0.8.0/24", "vlan8", "c 10.0.8."+first, "d 10.0.8."+second),
	)
}

func vlansOf(name, port, vlans string) edit {
	return add(name+"/vlan.json", `[{"ifname":"`+port+`","vlans":[`+vlans+`]}]`)
}

// bridgedRing lets each leaf of the star bridge its two cables of the ring. One port may have further keys.
func bridgedRing(keysAtA string) edit {
	return together(
		linksOf("a", "br "+plainBridge, "swp-b "+in("br")+keysAtA, "swp-c "+in("br")),
		linksOf("b", "br "+plainBridge, "swp-a "+in("br"), "swp-c "+in("br")),
		linksOf("c", "br "+plainBridge, "swp-a "+in("br"), "swp-b "+in("br")),
	)
}

const standby = `,"linkinfo":{"info_slave_kind":"bond","info_slave_data":{"state":"BACKUP","mii_status":"UP"}}`

var bridgeCases = []verdictCase{
	{
		name:   "without links, a spare cable may bridge a VLAN",
		fabric: pairs,
		change: withVLAN,
		want:   verify.Undecided,
		says:   saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "the links show that it does not",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge, "swp1 "+in("vlan7"), "swp-b")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "the links show that it does, at both ends",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge, "swp-b "+in("vlan7")),
			linksOf("b", "br "+plainBridge, "swp-a "+in("br"), "swp1 "+in("br"))),
		want: verify.Undecided,
		says: saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "the far bridge leads nowhere",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge, "swp-b "+in("vlan7"), "swp1 "+in("vlan7")),
			linksOf("b", "br "+plainBridge, "swp-a "+in("br")), otherLinksOfB),
		want: verify.DeadlockFree,
	},
	{
		name:   "the far links leave out some ports, which may be in that bridge",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge, "swp-b "+in("vlan7")),
			linksOf("b", "br "+plainBridge, "swp-a "+in("br"))),
		want: verify.Undecided,
		says: saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "the links show the bridge alone",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge)),
		want:   verify.Undecided,
		says:   saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{name: "a trunk may carry the VLAN", fabric: pairs, change: together(withVLAN, filteringBridge), want: verify.Undecided},
	{
		name:   "the trunk carries another",
		fabric: pairs,
		change: together(withVLAN, filteringBridge, vlansOf("a", "swp-b", `{"vlan":9}`)),
		want:   verify.DeadlockFree,
	},
	{
		name:   "the far switch has no other port in the VLAN",
		fabric: pairs,
		change: together(withVLAN, filteringBridge, vlansOf("a", "swp-b", `{"vlan":7}`),
			vlansOf("b", "swp-a", `{"vlan":7}`), vlansOf("b", "swp1", `{"vlan":9,"flags":["PVID","Egress Untagged"]}`)),
		want: verify.DeadlockFree,
	},
	{
		name:   "the VLAN has another number beyond the cable",
		fabric: pairs,
		change: together(withVLAN, filteringBridge, vlansOf("a", "swp-b", `{"vlan":7,"flags":["Egress Untagged"]}`),
			vlansOf("b", "swp-a", `{"vlan":9,"flags":["PVID"]}`), vlansOf("b", "swp1", `{"vlan":9}`)),
		want: verify.Undecided,
	},
	{name: "each switch of a pair is the gateway", fabric: pairs, change: mlag("1", "1"), want: verify.DeadlockFree},
	{
		name:   "servers may cross to the other switch's gateway",
		fabric: pairs,
		change: mlag("2", "3"),
		want:   verify.Undecided,
		says:   saying(bridgedWait, "a swp-b"),
	},
	{name: "bridges form a ring", fabric: star, change: bridgedRing(""), want: verify.Undecided, says: "bridged traffic"},
	{
		name:   "spanning tree blocks it",
		fabric: star,
		change: bridgedRing(`,"linkinfo":{"info_slave_kind":"bridge","info_slave_data":{"state":"blocking"}}`),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a routed link lies on a bridge at both ends",
		fabric: line,
		change: together(replace("a/route.txt", "swp-b", "vlan9"), replace("b/route.txt", "swp-a", "vlan9"),
			linksOf("a", "vlan9 "+plainBridge, "swp-b "+in("vlan9")), linksOf("b", "vlan9 "+plainBridge, "swp-a "+in("vlan9"))),
		want: verify.DeadlockFree,
	},
	{
		name:   "a bridge leads to two switches, and the addresses tell which has the gateway",
		fabric: star,
		change: together(
			linksOf("a", "vlan9 "+plainBridge, "swp-b "+in("vlan9"), "swp-c "+in("vlan9")),
			routesOf("a", "10.0.1.0/25 via 10.8.0.3 dev vlan9 onlink"),
			routesOf("c", "local 10.8.0.3 dev swp-a table local proto kernel", "blackhole 10.0.1.0/26")),
		want: verify.Broken,
	},
	{name: "a bond has two cables", fabric: line, change: bonded, want: verify.DeadlockFree},
	{
		name:   "a bond has a dead member",
		fabric: line,
		change: together(bonded, linksOf("a", "swp6 "+in("bond0")+`,"flags":["NO-CARRIER","UP"]`)),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a bond has a live member that hears nobody",
		fabric: line,
		change: together(bonded, linksOf("a", "swp6 "+in("bond0"))),
		want:   verify.Undecided,
		says:   saying(noNeighbour, "a swp6"),
	},
	{
		name:   "a dead member still remembers its neighbour",
		fabric: line,
		change: together(bonded, hear("a", "swp6", "b", "swp6"),
			linksOf("a", "swp6 "+in("bond0")+`,"flags":["NO-CARRIER","UP"]`)),
		want: verify.DeadlockFree,
	},
	{
		name:   "a bridged port hears a switch and a server",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "vlan7 "+plainBridge, "swp-b "+in("vlan7")), hear("a", "swp-b", "x", "eth1")),
		want:   verify.Undecided,
		says:   saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "a port that is named like one for management is bridged",
		fabric: clos,
		change: together(withVLAN, hear("a", "eth0", "b", "eth0"), hear("b", "eth0", "a", "eth0"),
			linksOf("a", "vlan7 "+plainBridge, "eth0 "+in("vlan7"))),
		want: verify.Undecided,
		says: saying(bridgedSubnet, "10.0.7.0/24, at a eth0"),
	},
	{
		name:   "a spare cable routes one VLAN, and may bridge the rest",
		fabric: pairs,
		change: together(withVLAN, routesOf("a", "169.254.1.0/30 dev swp-b.4094 proto kernel scope link"),
			routesOf("b", "169.254.1.0/30 dev swp-a.4094 proto kernel scope link")),
		want: verify.Undecided,
		says: saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "a bridge is up, and shows no members",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/24 dev br proto kernel scope link"), linksOf("a", "br "+plainBridge)),
		want:   verify.Broken,
	},
	{
		name:   "a member in reserve hears nobody",
		fabric: line,
		change: together(bonded, linksOf("a", "swp6 "+in("bond0")+standby)),
		want:   verify.DeadlockFree,
	},
	{
		name:   "it may take over from the others",
		fabric: line,
		change: together(bonded, linksOf("a", "swp6 "+in("bond0")+standby)),
		fail:   "a@bond0",
		want:   verify.Undecided,
		says:   "a has a port in reserve",
	},
	{
		name:   "a member in reserve runs beside the active one",
		fabric: line,
		change: together(bonded, replace("a/link.json", `"swp5","flags":["UP","LOWER_UP"]`, `"swp5","flags":["UP"]`+standby)),
		fail:   "a@swp-b",
		want:   verify.DeadlockFree,
	},
	{
		name:   "a member in reserve leads to another switch",
		fabric: sketch{cables: line.cables, spare: "a-c", racks: line.racks},
		change: together(bonded, linksOf("a", "swp-c "+in("bond0")+standby)),
		fail:   "a-b",
		want:   verify.Undecided,
		says:   "a has a port in reserve",
	},
	{
		name:   "a member of a bond ends outside the far one",
		fabric: line,
		change: together(bonded, replace("b/link.json", `"swp5","flags":["UP","LOWER_UP"],"master":"bond0"`, `"swp5"`)),
		want:   verify.Undecided,
		says:   saying(unknownEntrance, "b swp5"),
	},
	{
		name:   "an access switch has an address among its servers",
		fabric: sketch{cables: clos.cables, spare: "a-x", racks: "b"},
		change: together(clos.attach("10.0.7.0/24", "vlan7", "a 10.0.7.1"),
			routesOf("x", "10.0.7.0/24 dev vlan7 proto kernel scope link src 10.0.7.9")),
		want: verify.Undecided,
		says: saying(bridgedSubnet, "10.0.7.0/24, at x swp-a"),
	},
	{
		name:   "a subnet is routed at one end of a cable, and bridged at the other",
		fabric: star,
		change: together(star.attach("10.0.7.0/24", "swp-b.7", "a 10.0.7.1"),
			routesOf("b", "10.0.7.0/24 dev br proto kernel scope link src 10.0.7.2"),
			linksOf("b", "br "+plainBridge, `swp-a.7 "link":"swp-a",`+in("br")+","+ofKind("vlan", `"id":7`), "swp-a", "swp2 "+in("br")),
			routesOf("a", "10.0.2.0/25 via inet6 fe80::1 dev swp-b"), routesOf("b", "10.0.0.0/25 via inet6 fe80::1 dev swp-s")),
		want: verify.Undecided,
		says: saying(bridgedWait, "a swp-b"),
	},
	{
		name:   "the links show a master, and not the VLAN on it",
		fabric: pairs,
		change: together(withVLAN, linksOf("a", "br "+plainBridge, "swp-b "+in("br"))),
		want:   verify.Undecided,
		says:   saying(bridgedSubnet, "10.0.7.0/24, at a swp-b"),
	},
	{
		name:   "the far port has a VLAN, but another",
		fabric: line,
		change: together(replace("a/route.txt", "swp-b", "swp-b.7"),
			linksOf("b", "swp-a", `swp-a.8 "link":"swp-a",`+ofKind("vlan", `"id":8`))),
		want: verify.Undecided,
		says: saying(bridgedHop, "b swp-a"),
	},
}
