package ethernet

import "github.com/boomgate/boomgate/verify"

var (
	// In a Clos of three leaves, two failures leave one path that goes down and up again, and no cycle.
	three          = sketch{cables: "a-s a-t b-s b-t c-s c-t", racks: "a b c"}
	threeLoopbacks = sketch{cables: three.cables, racks: three.racks, hasLoopbacks: true}

	// pods has two pods, whose middle switches are m and n, and p and q. Both cores reach them all.
	pods = sketch{cables: "a-m a-n b-m b-n c-p c-q m-x m-y n-x n-y p-x p-y q-x q-y", racks: "a b c"}

	ringOfFive = sketch{cables: ring.cables, racks: "a b c d e"}
	ringOfSix  = sketch{cables: "a-b b-c c-d d-e e-f f-a", racks: "a b c d e f"}
)

// withoutRoute takes from a switch the route to a prefix, by giving that to a prefix which nobody has.
func withoutRoute(name, prefix string) edit {
	return replace(name+"/route.txt", prefix+" proto bgp", "169.254.9.9 proto bgp")
}

var sharedSpineAS = together(withoutRoute("s", "10.9.0.5"), withoutRoute("t", "10.9.0.4"))

// defaultOnly leaves the leaves of the Clos of three with a default route.
var defaultOnly = together(
	replace("a/route.txt", "10.0.1.0/24", "default"), withoutRoute("a", "10.0.2.0/24"),
	replace("b/route.txt", "10.0.0.0/24", "default"), withoutRoute("b", "10.0.2.0/24"),
	replace("c/route.txt", "10.0.0.0/24", "default"), withoutRoute("c", "10.0.1.0/24"),
)

var failureCases = []verdictCase{
	{name: "every switch keeps a best path", fabric: clos, fail: "a-s", want: verify.DeadlockFree, paths: 12},
	{name: "a spine fails", fabric: clos, fail: "s", want: verify.DeadlockFree, paths: 12},
	{name: "a leaf fails with its servers", fabric: clos, fail: "a", want: verify.DeadlockFree, paths: 6},
	{name: "new paths close a cycle", fabric: clos, fail: "a-s b-t", want: verify.Deadlock, says: "if routes settle as shortest"},
	{name: "the spines may share an AS", fabric: three, fail: "a-s b-t", want: verify.Broken, says: "if routes settle as up-down"},
	{name: "the user vouches that they do not", fabric: three, fail: "a-s b-t", settle: Shortest, want: verify.DeadlockFree},
	{
		name:   "their loopbacks show that they do not, but the leaves may share one",
		fabric: threeLoopbacks,
		fail:   "a-s b-t",
		want:   verify.Undecided,
		says:   "allowas-in",
	},
	{
		name:   "their loopbacks show that they do",
		fabric: sketch{cables: clos.cables, racks: clos.racks, hasLoopbacks: true},
		change: together(withoutRoute("s", "10.9.0.6"), withoutRoute("t", "10.9.0.5")),
		fail:   "a-s b-t",
		want:   verify.Broken,
		says:   "if routes settle as up-down",
	},
	{
		name:   "no route shows that the leaf which is left passes routes on",
		fabric: sketch{cables: three.cables, racks: three.racks, protocol: "ospf"},
		fail:   "a-s b-t",
		want:   verify.Undecided,
		says:   "as no route goes on from there by c",
	},
	{
		name:   "the routes to loopbacks show it",
		fabric: sketch{cables: three.cables, racks: three.racks, protocol: "ospf", hasLoopbacks: true},
		fail:   "a-s b-t",
		want:   verify.DeadlockFree,
	},
	{
		name:   "the middle switches of a pod may share an AS",
		fabric: pods,
		fail:   "a-m b-n",
		want:   verify.Undecided,
		says:   saying(newPath, ""),
	},
	{name: "a ring shows all its turns", fabric: ringOfFive, fail: "a-b", want: verify.DeadlockFree},
	{
		name:   "two switches of a ring have no routes to each other",
		fabric: sketch{cables: "a-b b-c c-d d-e e-f f-g g-a", racks: "a c d f g"},
		fail:   "a-g",
		want:   verify.Undecided,
		says:   "share an AS number",
	},
	{
		name:   "OSPF has no AS numbers",
		fabric: sketch{cables: "a-b b-c c-d d-e e-f f-g g-a", racks: "a c d f g", protocol: "ospf"},
		fail:   "a-g",
		want:   verify.DeadlockFree,
	},
	{
		name:   "a spare cable may offer another path",
		fabric: sketch{cables: ring.cables, spare: "a-c", racks: ringOfFive.racks},
		fail:   "a-b",
		want:   verify.Undecided,
		says:   "routes may also come by a swp-c",
	},
	{name: "a spare cable fails", fabric: star, fail: "a-b", want: verify.DeadlockFree, says: "the routes stay"},
	{
		name:   "leaves have only a default route",
		fabric: three,
		change: defaultOnly,
		fail:   "a-s",
		want:   verify.Undecided,
		says: saying(noModel, "with nothing failed the model differs from the capture in 6 routes, "+
			"such as b's to 10.0.0.0/24, which is only for 0.0.0.0/0"),
	},
	{name: "such a leaf is cut off", fabric: three, change: defaultOnly, fail: "a-s a-t", want: verify.Broken},
	{
		name:   "the user vouches for a model that differs",
		fabric: three,
		change: defaultOnly,
		fail:   "a-s",
		settle: UpDown,
		want:   verify.DeadlockFree,
		says:   "that model is a guess",
	},
	{
		name:   "routes are static",
		fabric: sketch{cables: three.cables, racks: three.racks, protocol: "static"},
		fail:   "a-s",
		want:   verify.Undecided,
		says:   "which may be static",
	},
	{
		name:   "a static route for half a subnet has the same next hop",
		fabric: three,
		change: routesOf("s", "10.0.0.128/25 via inet6 fe80::1 dev swp-a"),
		fail:   "a-s",
		want:   verify.Undecided,
		says:   "which may be static",
	},
	{
		name:   "a rule waits for packets that come by another cable",
		fabric: ringOfFive,
		change: withRules("c", "100: from all to 10.0.0.0/24 iif swp-b blackhole"),
		fail:   "a-b",
		want:   verify.Undecided,
	},
	{
		name:   "traffic comes to a switch that differs from the model",
		fabric: ring,
		change: routesOf("d", "blackhole 10.0.0.0/25"),
		fail:   "a-b",
		want:   verify.Undecided,
		says:   saying(pastModel, "it differs from d's route to 10.0.0.0/24"),
	},
	{
		name:   "a default route cannot mend a line that is cut",
		fabric: line,
		change: routesOf("c", "default via inet6 fe80::1 dev swp-b"),
		fail:   "a-b",
		want:   verify.Broken,
	},
	{
		name:   "a switch falls back on its default route",
		fabric: threeLoopbacks,
		change: together(sharedSpineAS, routesOf("a", "default via inet6 fe80::1 dev swp-t"),
			routesOf("b", "default via inet6 fe80::1 dev swp-s")),
		fail: "a-s b-t",
		want: verify.Undecided,
		says: "falls back on another route",
	},
	{
		name:   "a gap of the capture does not become a loss",
		fabric: line,
		change: together(bonded, remove("a/link.json"), remove("b/link.json")),
		fail:   "b-c",
		settle: Shortest,
		want:   verify.Undecided,
		says:   saying(unknownBond, ""),
	},
	{
		name:   "routers outside may join what has been parted",
		fabric: line,
		change: routesOf("a c", "default via 169.254.0.1 dev swp9 proto bgp onlink"),
		fail:   "b-c",
		want:   verify.Undecided,
		says:   "routes may be learned from a swp9",
	},
	{
		name:   "one member of a bond fails, under static routes",
		fabric: sketch{cables: line.cables, racks: line.racks, protocol: "static"},
		change: bonded,
		fail:   "a@swp5",
		want:   verify.DeadlockFree,
		says:   "the routes stay as they are",
	},
	{name: "a bond fails by its name", fabric: line, change: bonded, fail: "a@bond0", want: verify.Broken},
	{name: "a bond fails by its switches", fabric: line, change: bonded, fail: "b-a", want: verify.Broken},
	{
		name:   "a bond needs both its members",
		fabric: line,
		change: together(bonded, replace("b/link.json", `"min_links":0`, `"min_links":2`)),
		fail:   "a@swp5",
		want:   verify.Broken,
	},
	{name: "an underlay keeps its paths", fabric: underlay, change: vteps, fail: "a-s", want: verify.DeadlockFree, paths: 12},
	{name: "an underlay closes a cycle", fabric: underlay, change: vteps, fail: "a-s b-t", want: verify.Deadlock},
	{
		name:   "one switch of a pair fails",
		fabric: sketch{cables: pairs.cables, spare: pairs.spare, hasLoopbacks: true},
		change: mlag("1", "1"),
		fail:   "a",
		want:   verify.DeadlockFree,
		paths:  2,
	},
	{
		name:   "a core then announces a path through a switch that may have the AS number of its neighbour",
		fabric: pods,
		fail:   "a-m",
		want:   verify.Undecided,
		says:   "may share an AS number with n",
	},
	{
		name:   "the loopbacks show that it has not",
		fabric: sketch{cables: pods.cables, racks: pods.racks, hasLoopbacks: true},
		fail:   "a-m",
		want:   verify.DeadlockFree,
	},
	{
		name:   "VRFs are not modelled",
		fabric: star,
		change: together(redRing, directlyInRed),
		fail:   "a-b",
		settle: Shortest,
		want:   verify.Undecided,
		says:   "VRFs are not modelled",
	},
	{
		name:   "only a subnet in doubt needs a new path",
		fabric: clos,
		change: routesOf("a b c d s t", "192.168.0.0/24 dev eth0 proto kernel scope link"),
		fail:   "a-s",
		want:   verify.Undecided,
		says:   saying(doubtfulSubnet, "192.168.0.0/24"),
	},
	{
		name:   "the kernel's multicast route is no way out",
		fabric: ringOfFive,
		change: routesOf("a b", "multicast ff00::/8 dev swp1 table local proto kernel metric 256 pref medium"),
		fail:   "a-b",
		want:   verify.DeadlockFree,
	},
	{
		name:   "a daemon's routes may be static",
		fabric: sketch{cables: three.cables, racks: three.racks, protocol: "bird"},
		fail:   "a-s",
		want:   verify.Undecided,
		says:   "which may be static",
	},
	{
		name:   "BGP may rest on static routes",
		fabric: three,
		change: routesOf("b", "10.9.0.1 via inet6 fe80::1 dev swp-s proto static"),
		fail:   "a-s",
		want:   verify.Undecided,
		says:   "may rest on the static route to 10.9.0.1/32",
	},
	{name: "neighbours in a ring of six show their numbers", fabric: ringOfSix, fail: "a-b", want: verify.DeadlockFree},
	{
		name:   "a team may need both its members",
		fabric: line,
		change: together(bonded, replace("a/link.json", `"info_kind":"bond"`, `"info_kind":"team"`)),
		fail:   "a@swp5",
		want:   verify.Undecided,
		says:   saying(weakBond, "a bond0"),
	},
	{
		name:   "traffic has other paths in that case",
		fabric: clos,
		change: together(hear("a", "swp5", "s", "swp5"), hear("s", "swp5", "a", "swp5"),
			replace("a/route.txt", "swp-s", "team0"), replace("s/route.txt", "swp-a", "team0"),
			linksOf("a", "team0 "+ofKind("team", ""), "swp-s "+in("team0"), "swp5 "+in("team0")),
			linksOf("s", "team0 "+ofKind("team", ""), "swp-a "+in("team0"), "swp5 "+in("team0"))),
		fail: "a@swp5",
		want: verify.DeadlockFree,
	},
	{
		name:    "BGP may rest on a static route to all loopbacks",
		fabric:  three,
		change:  routesOf("b", "10.9.0.0/24 via inet6 fe80::1 dev swp-s proto static"),
		subnets: "10.0.0.0/16",
		fail:    "a-s",
		want:    verify.Undecided,
		says:    "may rest on the static route to 10.9.0.0/24",
	},
	{
		name:   "a switch that traffic does not come to yet has a further next hop",
		fabric: sketch{cables: ring.cables, racks: ring.racks, protocol: "ospf", hasLoopbacks: true},
		change: replace("d/route.txt", "10.0.0.0/24 proto ospf metric 20\n",
			"10.0.0.0/24 proto ospf metric 20\n\tnexthop via inet6 fe80::1 dev swp-c weight 1 linkdown\n"),
		fail: "a-b",
		want: verify.Undecided,
		says: "it differs from d's route",
	},
	{
		name:   "gateways for management join nothing",
		fabric: line,
		change: routesOf("a c", "default via 192.168.0.1 dev eth0"),
		fail:   "b-c",
		want:   verify.Broken,
	},
}
