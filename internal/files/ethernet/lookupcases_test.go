package ethernet

import (
	"testing"

	"github.com/boomgate/boomgate/verify"
)

// star has three leaves on one spine, and a ring of cables between them that its routes do not take.
var star = sketch{cables: "a-s b-s c-s", spare: "a-b b-c c-a", racks: "a b c", hasLoopbacks: true}

// clockwise routes a prefix round the ring of the star, with further words for each route.
func clockwise(prefix, words string) edit {
	return together(
		routesOf("a", prefix+" via inet6 fe80::1 dev swp-b "+words),
		routesOf("b", prefix+" via inet6 fe80::1 dev swp-c "+words),
		routesOf("c", prefix+" via inet6 fe80::1 dev swp-a "+words),
	)
}

// roundTheRing gives each leaf of the star a route to the one before it, the long way. Together they close a cycle.
func roundTheRing(words string) edit {
	return together(
		routesOf("a", "10.0.1.0/24 via inet6 fe80::1 dev swp-b "+words, "10.0.2.0/24 via inet6 fe80::1 dev swp-b "+words),
		routesOf("b", "10.0.2.0/24 via inet6 fe80::1 dev swp-c "+words, "10.0.0.0/24 via inet6 fe80::1 dev swp-c "+words),
		routesOf("c", "10.0.0.0/24 via inet6 fe80::1 dev swp-a "+words, "10.0.1.0/24 via inet6 fe80::1 dev swp-a "+words),
	)
}

func rulesOfLeaves(rules ...string) edit {
	return onEach("a b c", func(name string) edit { return withRules(name, rules...) })
}

// inRed puts a leaf's swp2 and its cables of the ring into a VRF, with the subnet 10.1.n.0/24.
func inRed(name, n, left, right string) edit {
	const own = " table red proto kernel"
	return routesOf(name, "10.1."+n+".0/24 dev swp2"+own, "unreachable default table red metric 4278198272",
		"fe80::/64 dev swp-"+left+own+" pref medium", "fe80::/64 dev swp-"+right+own+" pref medium")
}

var redRing = together(inRed("a", "0", "b", "c"), inRed("b", "1", "a", "c"), inRed("c", "2", "a", "b"))

// directlyInRed gives each leaf routes in that VRF straight to the others.
func directlyInRed(t *testing.T, f folders) {
	for n, to := range []string{"a", "b", "c"} {
		for _, from := range []string{"a", "b", "c"} {
			if from != to {
				prefix := "10.1." + string(rune('0'+n)) + ".0/24"
				routesOf(from, prefix+" via inet6 fe80::1 dev swp-"+to+" table red")(t, f)
			}
		}
	}
}

var lookupCases = []verdictCase{
	{name: "the star is sound", fabric: star, want: verify.DeadlockFree, paths: 6},
	{name: "a better metric wins", fabric: star, change: roundTheRing("metric 19"), want: verify.Deadlock},
	{name: "of equal metrics the first wins", fabric: star, change: roundTheRing("metric 20"), want: verify.DeadlockFree},
	{
		name:   "no rule leads to a table",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves()),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a rule for the servers' addresses leads to it",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves("100: from 10.0.0.0/16 lookup 100")),
		want:   verify.Deadlock,
	},
	{
		name:   "a rule for other sources leads to it",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves("100: from 10.7.0.0/16 lookup 100")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a rule for one server of each rack leads to it",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves(
			"100: from 10.0.0.7 lookup 100", "101: from 10.0.1.7 lookup 100", "102: from 10.0.2.7 lookup 100")),
		want:  verify.Deadlock,
		paths: 12,
	},
	{
		name:   "a rule for the leaves' own addresses leads to it",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves(
			"100: from 10.0.0.1 lookup 100", "101: from 10.0.1.1 lookup 100", "102: from 10.0.2.1 lookup 100")),
		want: verify.DeadlockFree,
	},
	{
		name:   "a rule takes only what comes from the servers' port, and so only one hop of the ring",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves("100: from all iif swp1 lookup 100")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a rule drops what comes by one cable",
		fabric: star,
		change: withRules("s", "100: from all to 10.0.2.0/25 iif swp-a prohibit"),
		want:   verify.Broken,
		says:   "1 of 8 paths",
	},
	{
		name:   "a rule for one port of UDP may lead round the ring",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves("100: from all ipproto udp dport 4791 lookup 100")),
		want:   verify.Undecided,
		says:   saying(doubtfulLookup, ""),
	},
	{
		name:   "at one leaf alone that closes no cycle",
		fabric: star,
		change: together(roundTheRing("table 100"), rulesOfLeaves(),
			replace("a/rule4.txt", "32766:", "100: from all ipproto udp dport 4791 lookup 100\n32766:"),
			replace("a/route.txt", "10.0.2.0/24 via inet6 fe80::1 dev swp-b", "10.0.2.0/24 via inet6 fe80::1 dev swp-c")),
		want: verify.DeadlockFree,
	},
	{
		name:   "a loss that needs no doubt stands beside one",
		fabric: star,
		change: together(withRules("a", "100: from all fwmark 0x1 blackhole"), routesOf("s", "blackhole 10.0.0.128/25")),
		want:   verify.Broken,
	},
	{
		name:   "throw leaves the packet to the next rule",
		fabric: star,
		change: together(clockwise("default", "table 100"), routesOf("a b c", "throw 10.0.0.0/16 table 100"),
			rulesOfLeaves("100: from all lookup 100")),
		want: verify.DeadlockFree,
	},
	{
		name:   "the table default comes after main",
		fabric: star,
		change: together(routesOf("a", "throw 10.0.1.0/25", "10.0.1.0/24 via inet6 fe80::1 dev swp-b table default")),
		want:   verify.DeadlockFree,
	},
	{name: "without it, throw drops", fabric: star, change: routesOf("a", "throw 10.0.1.0/25"), want: verify.Broken},
	{
		name:   "a spine takes a subnet for itself",
		fabric: star,
		change: routesOf("s", "local 10.0.2.0/24 dev lo table local proto kernel scope host src 10.0.2.250"),
		want:   verify.Broken,
	},
	{
		name:   "a spine has one address of a subnet",
		fabric: star,
		change: routesOf("s", "local 10.0.2.250 dev lo table local proto kernel scope host src 10.0.2.250"),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a spine has the only address that a server could have",
		fabric: star,
		change: together(star.attach("10.2.0.0/31", "swp2", "a 10.2.0.0"),
			routesOf("s", "local 10.2.0.1 dev lo table local proto kernel scope host")),
		want: verify.Broken,
	},
	{
		name:   "a group of next-hop objects",
		fabric: star,
		change: together(routesOf("a", "10.0.1.0/25 nhid 3"),
			add("a/nexthop.txt", "id 1 via fe80::1 dev swp-s scope link", "id 2 via fe80::1 dev swp-b scope link",
				"id 3 group 1/2")),
		want: verify.DeadlockFree,
	},
	{
		name:   "an object is a black hole",
		fabric: star,
		change: together(routesOf("a", "10.0.1.0/25 nhid 3"), add("a/nexthop.txt", "id 3 blackhole")),
		want:   verify.Broken,
	},
	{
		name:   "a protocol's next hop needs no gateway",
		fabric: star,
		change: routesOf("a", "10.0.1.0/25 dev swp-b proto ospf metric 20"),
		want:   verify.DeadlockFree,
		paths:  8,
	},

	{name: "a VRF has cables of its own", fabric: star, change: together(redRing, directlyInRed), want: verify.DeadlockFree, paths: 12},
	{
		name:    "a VRF closes a cycle on them",
		fabric:  star,
		change:  together(redRing, clockwise("10.1.0.0/16", "table red"), routesOf("a", "blackhole 10.1.3.0/24 table red")),
		subnets: "10.1.0.0/24 10.1.1.0/24 10.1.2.0/24",
		want:    verify.Deadlock,
	},
	{
		name:   "a VRF lacks a route",
		fabric: star,
		change: together(redRing, directlyInRed, replace("a/route.txt", "10.1.1.0/24 via", "10.1.1.0/25 via")),
		want:   verify.Broken,
	},
	{
		name:   "a route leaks from one VRF to another",
		fabric: star,
		change: together(redRing, directlyInRed, routesOf("a", "10.0.1.0/24 via inet6 fe80::1 dev swp-s table red")),
		want:   verify.DeadlockFree,
		paths:  13,
	},
	{
		name:   "a route leads to the same prefix in another VRF",
		fabric: star,
		change: routesOf("s", "10.0.1.0/24 dev swp9 table red proto kernel scope link", "10.0.1.0/24 dev swp9 metric 5"),
		want:   verify.Undecided,
		says:   saying(samePrefix, "s swp9, which has 10.0.1.0/24 too"),
	},
	{
		name:   "a VRF has a cable, and no other subnet",
		fabric: star,
		change: together(inRed("a", "0", "b", "c"), routesOf("a", "192.168.0.0/16 via inet6 fe80::1 dev swp-b table red")),
		want:   verify.Undecided,
		says:   saying(shutInSubnet, "10.1.0.0/24%red"),
	},
	{
		name:   "a leaked route leads nowhere",
		fabric: star,
		change: together(redRing, directlyInRed, routesOf("a", "10.0.1.0/24 via inet6 fe80::1 dev swp-c table red")),
		want:   verify.Broken,
	},
	{
		name:   "default routes of a VRF send packets for another round a loop",
		fabric: star,
		change: together(redRing, directlyInRed, routesOf("a", "default via inet6 fe80::1 dev swp-b table red"),
			routesOf("b", "default via inet6 fe80::1 dev swp-a table red")),
		want: verify.Broken,
	},
	{
		name:   "a VRF has the same subnets as the main table",
		fabric: star,
		change: together(redRing, directlyInRed,
			onEach("a b c", func(name string) edit { return replace(name+"/route.txt", "10.1.", "10.0.") })),
		want:  verify.DeadlockFree,
		paths: 12,
	},
	{
		name:   "a VRF is known by its number",
		fabric: star,
		change: together(redRing, directlyInRed, replace("a/route.txt", "10.1.1.0/24 via", "10.1.1.0/25 via"),
			onEach("a b c", func(name string) edit { return replace(name+"/route.txt", "table red", "table 1001") })),
		want: verify.Undecided,
		says: saying(numberedVRF, "10.1.0.0/24%1001"),
	},
	{
		name:   "one rack has been left out of the VRF",
		fabric: sketch{cables: star.cables, spare: star.spare, racks: "a"},
		change: together(redRing, directlyInRed),
		want:   verify.Undecided,
		says:   saying(shutInSubnet, "10.0.0.0/24, at a swp1"),
	},
	{
		name:   "only the addresses show that a spine takes a subnet for itself",
		fabric: clos,
		change: linksOf("s", `lo "addr_info":[{"family":"inet","local":"10.0.2.250","prefixlen":24}]`),
		want:   verify.Broken,
	},
	{
		name:   "a spine has the subnet on a dummy",
		fabric: clos,
		change: routesOf("s", "10.0.2.0/24 dev dummy0 proto kernel scope link"),
		want:   verify.Broken,
	},
	{
		name:   "a switch that routes only IPv6 has the rules of one family",
		fabric: sketch{cables: line.cables},
		change: together(line.attach("2001:db8::/64", "swp1", "a"), line.attach("2001:db8:1::/64", "swp1", "c"),
			routesOf("b", "blackhole 2001:db8::/32 table 100"),
			add("b/rule.txt", usualRules[0], "100: from all lookup 100", usualRules[1])),
		want: verify.Broken,
	},
	{
		name:   "a leaf takes half of its own subnet",
		fabric: star,
		change: routesOf("a", "local 10.0.0.128/25 dev lo table local"),
		want:   verify.Broken,
	},
	{
		name:   "an entrance that no packet comes by has no say",
		fabric: star,
		change: together(withRules("a", "100: from all iif swp-b lookup 100"),
			routesOf("a", "10.0.2.0/24 via inet6 fe80::1 dev swp-s.9 table 100"), withRules("s", "100: from all iif swp-a.9 prohibit")),
		want: verify.DeadlockFree,
	},
	{
		name:   "the local table shows that the kernel has made no route of that address",
		fabric: star,
		change: linksOf("s", `lo "addr_info":[{"family":"inet","local":"10.0.2.250","prefixlen":24}]`),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a route hands packets to a VRF",
		fabric: star,
		change: together(redRing, directlyInRed, routesOf("a", "10.1.0.0/16 dev red", "127.0.0.0/8 dev red table red proto kernel")),
		want:   verify.Undecided,
		says:   saying(unsureRoute, "a route of a leads into the VRF red"),
	},
	{
		name:   "a rule names a VLAN that a cable may be bridged into",
		fabric: star,
		change: together(routesOf("a", "10.0.1.0/25 via inet6 fe80::1 dev swp-b"), withRules("b", "100: from all iif vlan7 blackhole"),
			routesOf("b", "fe80::/64 dev vlan7 proto kernel pref medium")),
		want: verify.Undecided,
		says: saying(unknownEntrance, "b swp-a"),
	},
}
