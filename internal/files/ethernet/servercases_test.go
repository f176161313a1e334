package ethernet

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/verify"
)

var (
	clos = sketch{cables: "a-s a-t b-s b-t c-s c-t d-s d-t", racks: "a b c d"}
	// ring cannot deadlock while only two neighbours have servers. With senders on all its switches it can.
	ring = sketch{cables: "a-b b-c c-d d-e e-a", racks: "a b"}

	// longWayRound sends the packets of the ring for its two racks clockwise, from the switches that have none.
	longWayRound = together(
		routesOf("b", "10.0.0.0/25 via inet6 fe80::1 dev swp-c"),
		routesOf("c", "10.0.0.0/25 via inet6 fe80::1 dev swp-d"),
		routesOf("e", "10.0.1.0/25 via inet6 fe80::1 dev swp-a"),
		routesOf("d", "10.0.1.0/25 via inet6 fe80::1 dev swp-e"),
		ring.attach("10.0.2.0/24", "swp1", "c"),
	)
)

func everywhere(dev string) edit {
	return routesOf("a b c d e", "192.168.0.0/24 dev "+dev+" proto kernel scope link")
}

// hostRoute leads an address along some switches.
func hostRoute(address, path string) edit {
	var edits []edit
	names := strings.Fields(path)
	for i, next := range names[1:] {
		edits = append(edits, routesOf(names[i], address+" via inet6 fe80::1 dev swp-"+next+" proto bgp"))
	}
	return together(edits...)
}

var serverCases = []verdictCase{
	{name: "the ring is sound", fabric: ring, change: longWayRound, want: verify.DeadlockFree},
	{
		name:   "a VLAN on every switch counts",
		fabric: ring,
		change: together(longWayRound, everywhere("vlan100")),
		want:   verify.Deadlock,
	},
	{
		name:   "a port's name alone leaves a doubt",
		fabric: ring,
		change: together(longWayRound, everywhere("eth0")),
		want:   verify.Undecided,
		says:   saying(doubtfulSubnet, "192.168.0.0/24, at a eth0, which is on a port that is named like one for management"),
	},
	{
		name:   "that doubt does not matter in a Clos",
		fabric: clos,
		change: routesOf("a b c d s t", "192.168.0.0/24 dev eth0 proto kernel scope link"),
		want:   verify.DeadlockFree,
	},
	{
		name:    "the flag leaves it out",
		fabric:  ring,
		change:  together(longWayRound, everywhere("eth0")),
		subnets: "10.0.0.0/8",
		want:    verify.DeadlockFree,
	},
	{
		name:    "the flag names it exactly",
		fabric:  ring,
		change:  together(longWayRound, everywhere("eth0"), routesOf("a", "default via 192.168.0.1 dev eth0")),
		subnets: "10.0.0.0/8 192.168.0.0/24",
		want:    verify.Deadlock,
	},
	{
		name:   "a management network has a gateway",
		fabric: ring,
		change: together(longWayRound, everywhere("eth0"), routesOf("a", "default via 192.168.0.1 dev eth0 table default")),
		want:   verify.DeadlockFree,
		says:   "lie outside the fabric",
	},
	{
		name:   "a VLAN with a gateway is no management network",
		fabric: ring,
		change: together(longWayRound, everywhere("vlan100"), routesOf("a", "default via 192.168.0.1 dev vlan100")),
		want:   verify.Undecided,
		says:   "which has a gateway in it",
	},
	{
		name:   "another switch keeps the subnet in a VRF for management",
		fabric: clos,
		change: together(routesOf("a", "192.168.0.0/24 dev eth0 table mgmt proto kernel scope link"),
			routesOf("s", "192.168.0.0/24 dev eth0 proto kernel scope link")),
		want:  verify.DeadlockFree,
		paths: 12,
	},
	{
		name:   "a rack on eth0 announces nothing",
		fabric: clos,
		change: routesOf("a", "192.168.0.0/24 dev eth0 proto kernel scope link"),
		want:   verify.Undecided,
	},
	{
		name:   "a rack on eth0 is announced",
		fabric: clos,
		change: together(clos.attach("192.168.0.0/24", "eth0", "a"), routesOf("s", "blackhole 192.168.0.0/25")),
		want:   verify.Broken,
	},
	{
		name:   "containers are within the switch",
		fabric: clos,
		change: routesOf("a", "172.17.0.0/16 dev docker0 proto kernel scope link"),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a rack announces nothing",
		fabric: clos,
		change: routesOf("a", "10.2.0.0/24 dev swp2 proto kernel scope link"),
		want:   verify.Broken,
	},
	{
		name:    "the flag vouches for a /31 that is not announced",
		fabric:  clos,
		change:  routesOf("a", "10.2.0.0/31 dev swp2 proto kernel scope link"),
		subnets: "10.0.0.0/8",
		want:    verify.Broken,
	},
	{
		name:   "a summary reaches that /31",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/31 dev swp2 proto kernel scope link", "blackhole 10.2.0.0/16"),
			func(_ *testing.T, f folders) { clos.routeTo(f, "10.2.0.0/16", "a") }),
		want:  verify.DeadlockFree,
		paths: 20,
	},
	{
		name:   "a /31 is the way out",
		fabric: clos,
		change: routesOf("s", "10.2.0.0/31 dev swp2 proto kernel scope link src 10.2.0.0", "default via 10.2.0.1 dev swp2"),
		want:   verify.DeadlockFree,
		paths:  12,
	},
	{
		name:   "a link is down",
		fabric: clos,
		change: routesOf("a", "10.2.0.0/24 dev swp2 proto kernel scope link linkdown"),
		want:   verify.DeadlockFree,
		paths:  12,
	},
	{
		name:   "a large subnet is on nothing but a cable",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/24 dev swp-s proto kernel scope link"),
			routesOf("s", "10.2.0.0/24 dev swp-a proto kernel scope link")),
		want:  verify.DeadlockFree,
		paths: 12,
	},
	{
		name:   "two switches have all of a /30",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/30 dev vlan9 proto kernel scope link src 10.2.0.1"),
			routesOf("b", "10.2.0.0/30 dev vlan9 proto kernel scope link src 10.2.0.2")),
		want:  verify.DeadlockFree,
		paths: 12,
	},
	{
		name:   "two switches are one gateway of a /30",
		fabric: clos,
		change: routesOf("a b", "10.2.0.0/30 dev vlan9 proto kernel scope link src 10.2.0.1"),
		want:   verify.Undecided,
		says:   "no other switch has a route to",
	},
	{
		name:   "a host route is part of its subnet",
		fabric: clos,
		change: routesOf("a", "10.0.0.7 dev swp1 scope link"),
		want:   verify.DeadlockFree,
		paths:  12,
	},
	{
		name:   "only the addresses show a subnet",
		fabric: clos,
		change: linksOf("a", `swp1 "addr_info":[{"family":"inet6","local":"2001:db8::1","prefixlen":64}]`),
		want:   verify.Undecided,
		says:   saying(unroutedSubnet, "2001:db8::/64, at a swp1"),
	},
	{
		name:   "the routes have the subnet of that address",
		fabric: clos,
		change: linksOf("a", `swp1 "addr_info":[{"family":"inet","local":"10.0.0.1","prefixlen":24}]`),
		want:   verify.DeadlockFree,
	},
	{
		name:   "only the links show a VRF",
		fabric: clos,
		change: linksOf("a", "roce "+ofKind("vrf", `"table":10`), "swp2 "+in("roce")),
		want:   verify.Undecided,
		says:   saying(unseenTable, "table roce of a"),
	},
	{
		name:   "that VRF is for management",
		fabric: clos,
		change: linksOf("a", "mgmt "+ofKind("vrf", `"table":10`), "eth0 "+in("mgmt")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a dead port has the prefix of servers behind a router",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/24 dev swp2 proto kernel scope link linkdown"),
			routesOf("b", "10.2.0.0/24 via 10.0.1.7 dev swp1")),
		want: verify.Undecided,
		says: saying(unownedPrefix, "10.2.0.0/24, behind b swp1"),
	},
	{
		name:   "a static route points a rack's subnet at a port",
		fabric: clos,
		change: routesOf("s", "10.0.2.0/24 dev swp9 scope link"),
		want:   verify.Undecided,
		says:   saying(noNeighbour, "s swp9"),
	},
	{
		name:   "a spine has a rack's prefix for its containers",
		fabric: clos,
		change: routesOf("s", "10.0.2.0/24 dev docker0 proto kernel scope link"),
		want:   verify.Undecided,
		says:   saying(samePrefix, "s docker0"),
	},
	{
		name:   "a link has a rack's prefix",
		fabric: clos,
		change: together(routesOf("s", "10.0.2.0/24 dev swp-a proto kernel scope link"),
			routesOf("a", "10.0.2.0/24 dev swp-s proto kernel scope link")),
		want: verify.Undecided,
		says: saying(samePrefix, ""),
	},
	{
		name:   "host routes within one subnet lead round a ring",
		fabric: star,
		change: together(star.attach("10.0.7.0/24", "swp2", "a", "b", "c"),
			hostRoute("10.0.7.10", "b c a"), hostRoute("10.0.7.11", "c a b"), hostRoute("10.0.7.12", "a b c")),
		subnets: "10.0.6.0/23",
		want:    verify.Undecided,
		says:    "which may route between its own servers",
	},
	{
		name:   "the flag names that subnet exactly",
		fabric: star,
		change: together(star.attach("10.0.7.0/24", "swp2", "a", "b", "c"),
			hostRoute("10.0.7.10", "b c a"), hostRoute("10.0.7.11", "c a b"), hostRoute("10.0.7.12", "a b c")),
		subnets: "10.0.7.0/24",
		want:    verify.Deadlock,
	},
	{
		name:   "no model has such routes",
		fabric: star,
		change: together(star.attach("10.0.7.0/24", "swp2", "a", "b", "c"), hostRoute("10.0.7.10", "c s a")),
		fail:   "a-b",
		settle: Shortest,
		want:   verify.Undecided,
		says:   "the routes within 10.0.7.0/24 are not modelled",
	},
	{
		name:   "a gateway has its address in a subnet, and a static route to it",
		fabric: clos,
		change: routesOf("b", "10.0.0.0/24 dev swp2 scope link", "local 10.0.0.2 dev swp2 table local proto kernel"),
		want:   verify.DeadlockFree,
		says:   "a subnet on several switches",
	},
	{
		name:   "a static route leads one server's packets to lo",
		fabric: clos,
		change: routesOf("s", "10.0.2.12 dev lo scope link"),
		want:   verify.Broken,
	},
	{
		name:   "they lead straight to their switches",
		fabric: star,
		change: together(star.attach("10.0.7.0/24", "swp2", "a", "b", "c"),
			hostRoute("10.0.7.10", "c a"), hostRoute("10.0.7.11", "a b"), hostRoute("10.0.7.12", "b c")),
		subnets: "10.0.7.0/24",
		want:    verify.DeadlockFree,
	},
	{
		name:   "only the links show that a subnet's port is down",
		fabric: clos,
		change: together(routesOf("a", "10.2.0.0/24 dev swp2 proto kernel scope link"), linksOf("a", `swp2 "flags":[]`)),
		want:   verify.DeadlockFree,
		paths:  12,
	},
	{
		name:   "an address shows which switch has a subnet",
		fabric: clos,
		change: together(replace("a/route.txt", "swp1 proto kernel", "swp1"), routesOf("s", "10.0.0.0/24 dev swp9")),
		want:   verify.Undecided,
	},
	{
		name:   "a route that is not understood may lead to servers",
		fabric: clos,
		change: routesOf("s", "10.2.0.0/24 via inet6 fe80::1 dev swp-a urgent"),
		want:   verify.Undecided,
		says:   saying(unownedPrefix, `10.2.0.0/24, behind a route of s that has the unknown word`),
	},
	{
		name:   "a VRF has the prefix that is for management elsewhere",
		fabric: clos,
		change: together(routesOf("a", "192.168.0.0/24 dev eth0 table mgmt proto kernel scope link"),
			routesOf("b", "192.168.0.0/24 dev swp2 table red proto kernel scope link")),
		want: verify.Undecided,
		says: saying(shutInSubnet, "192.168.0.0/24%red"),
	},
	{
		name:   "an announced /31 has a gateway, and is not reached by all",
		fabric: clos,
		change: together(clos.attach("10.2.0.0/31", "swp2", "a"), routesOf("a", "default via 10.2.0.1 dev swp2"),
			routesOf("b", "blackhole 10.2.0.1")),
		want: verify.Undecided,
		says: "which has a gateway in it",
	},
}
