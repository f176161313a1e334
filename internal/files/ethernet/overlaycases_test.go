package ethernet

import (
	"fmt"

	"github.com/boomgate/boomgate/verify"
)

// underlay has the loopbacks 10.9.0.1 to 10.9.0.4 on its leaves, and .5 and .6 on its spines.
var underlay = sketch{cables: clos.cables, hasLoopbacks: true}

// vtep bridges a leaf's swp1 into a tunnel from the loopback with this last digit.
func vtep(name, digit string) edit {
	tunnel := ofKind("vxlan", `"id":10,"local":"10.9.0.`+digit+`"`)
	return linksOf(name, "br "+plainBridge, "swp1 "+in("br"), "overlay "+in("br")+","+tunnel)
}

var vteps = together(vtep("a", "1"), vtep("b", "2"), vtep("c", "3"), vtep("d", "4"))

// gatewayAt lets some leaves route for the bridged network, in a VRF.
func gatewayAt(names string) edit {
	return together(
		routesOf(names, "172.16.0.0/24 dev br table red proto kernel scope link src 172.16.0.1"),
		onEach(names, func(name string) edit {
			return replace(name+"/link.json", `"ifname":"br",`, `"ifname":"br","master":"red",`)
		}),
		linksOf(names, "red "+ofKind("vrf", `"table":1001`)),
	)
}

// tenant gives a leaf a subnet in a VRF, and routes through tunnels: each a prefix and the last digit of an end.
func tenant(name, subnet string, routes ...string) edit {
	lines := []string{subnet + " dev vlan10 table red proto kernel scope link"}
	for i := 0; i < len(routes); i += 2 {
		lines = append(lines, routes[i]+" via 10.9.0."+routes[i+1]+" dev vlan4001 table red proto bgp metric 20 onlink")
	}
	return routesOf(name, lines...)
}

var (
	twoTenants = together(tenant("a", "172.16.0.0/24", "172.16.1.0/24", "2"), tenant("b", "172.16.1.0/24", "172.16.0.0/24", "1"))
	// crossed is the underlay after two failures. Traffic among all four leaves closes a cycle.
	crossed = sketch{cables: "a-t b-s c-s c-t d-s d-t", hasLoopbacks: true}
)

var secondTunnel = "spoke " + in("br") + "," + ofKind("vxlan", `"id":11,"remote":"10.9.0.3"`)

// withoutLocalTable gives the route to each switch's own address to an address that does not count.
func withoutLocalTable(names string) edit {
	return onEach(names, func(name string) edit {
		return together(replace(name+"/route.txt", "local 10.9.0.", "169.254.0."), replace(name+"/route.txt", " table local", ""))
	})
}

// tenantOfEOS gives a VRF a route through a tunnel, to the end with this last digit.
func tenantOfEOS(name, vrf, prefix, digit string) edit {
	const layout = `{"vrfs":{%q:{"routes":{"172.17.%s.0/24":{"routeAction":"forward","routeType":"connected",` +
		`"hardwareProgrammed":true,"vias":[{"interface":"Vlan10"}]},%q:{"routeAction":"forward","routeType":"iBGP",` +
		`"hardwareProgrammed":true,"vias":[{"vtepAddr":"10.9.0.%s","vni":4001,"routerMac":"02:00:00:00:00:01"}]}}}}}`
	return add(name+"/eos.json", fmt.Sprintf(layout, vrf, digit, prefix, digit))
}

// stretched has one subnet on the last two leaves, to which each of the others has a route by one.
var stretched = together(
	tenant("a", "172.16.0.0/24", "172.16.9.0/24", "3"),
	tenant("b", "172.16.1.0/24", "172.16.9.0/24", "4"),
	tenant("c", "172.16.9.0/24", "172.16.0.0/24", "1", "172.16.1.0/24", "2"),
	tenant("d", "172.16.9.0/24", "172.16.0.0/24", "1", "172.16.1.0/24", "2"),
)

// twoTunnels gives two of the leaves a bridge that keeps VLANs apart, and a second tunnel in it.
func twoTunnels(data string) edit {
	filters := func(name string) edit { return replace(name+"/link.json", `"vlan_filtering":0`, `"vlan_filtering":1`) }
	return together(vteps, onEach("a b", filters), linksOf("a b", "second "+in("br")+","+ofKind("vxlan", data)))
}

// singleTunnel gives a leaf one for all VLANs, and a subnet of its own in VLAN 10.
func singleTunnel(name, digit string) edit {
	return together(
		linksOf(name, "br "+ofKind("bridge", `"vlan_filtering":1`), "red "+ofKind("vrf", `"table":1001`),
			`vlan10 "link":"br",`+in("red")+","+ofKind("vlan", `"id":10`),
			"overlay "+in("br")+","+ofKind("vxlan", `"external":true,"local":"10.9.0.`+digit+`"`)),
		vlansOf(name, "overlay", `{"vlan":10}`),
		routesOf(name, "172.16."+digit+".0/24 dev vlan10 table red proto kernel scope link"),
	)
}

var singleTunnels = together(singleTunnel("a", "1"), singleTunnel("b", "2"), singleTunnel("c", "3"), singleTunnel("d", "4"))

var overlayCases = []verdictCase{
	{name: "the links show the ends", fabric: underlay, change: vteps, want: verify.DeadlockFree, paths: 12},
	{name: "their traffic closes a cycle", fabric: crossed, change: vteps, want: verify.Deadlock},
	{
		name:   "an end is not reached",
		fabric: underlay,
		change: together(vteps, routesOf("s", "blackhole 10.9.0.2")),
		want:   verify.Broken,
	},
	{
		name:   "a rule takes what the switch itself sends",
		fabric: underlay,
		change: together(vteps, withRules("a", "100: from all iif lo unreachable")),
		want:   verify.Broken,
	},
	{name: "the overlay's routes show the ends", fabric: underlay, change: twoTenants, want: verify.DeadlockFree, paths: 2},
	{name: "the flag names the ends", fabric: underlay, subnets: "10.9.0.0/30", want: verify.DeadlockFree, paths: 6},
	{name: "the flag names ends that close a cycle", fabric: crossed, subnets: "10.9.0.0/30 10.9.0.4/32", want: verify.Deadlock},
	{name: "a prefix of the overlay keeps all ends", fabric: crossed, change: together(vteps, gatewayAt("a b c d")),
		subnets: "172.16.0.0/16", want: verify.Deadlock},
	{
		name:    "a prefix with servers names no loopbacks",
		fabric:  sketch{cables: clos.cables, racks: "a b c d", hasLoopbacks: true},
		subnets: "10.0.0.0/8",
		want:    verify.DeadlockFree,
		paths:   12,
	},
	{
		name:   "an end is on no switch",
		fabric: underlay,
		change: together(twoTenants, tenant("a", "172.16.0.0/24", "172.16.9.0/24", "99")),
		want:   verify.Undecided,
		says:   saying(unknownEnd, "10.9.0.99, named by a route of a"),
	},
	{
		name:   "no route names the end of a switch that sends",
		fabric: underlay,
		change: together(twoTenants, tenant("c", "172.16.2.0/24", "172.16.0.0/24", "1")),
		want:   verify.Undecided,
		says:   saying(tunnel, "c"),
	},
	{
		name:   "a switch with a bridge shows no links",
		fabric: underlay,
		change: together(vteps, remove("d/link.json"), routesOf("d", "fe80::/64 dev bridge proto kernel pref medium")),
		want:   verify.Undecided,
		says:   saying(tunnel, "d, whose links are not shown"),
	},
	{name: "every leaf is a gateway", fabric: underlay, change: together(vteps, gatewayAt("a b c d")), want: verify.DeadlockFree},
	{name: "one leaf is the gateway", fabric: underlay, change: together(vteps, gatewayAt("a")), want: verify.DeadlockFree},
	{
		name:   "two leaves are gateways for the others",
		fabric: underlay,
		change: together(vteps, gatewayAt("a b")),
		want:   verify.Undecided,
		says:   saying(tunnelRelay, "a; b"),
	},
	{
		name:   "two leaves pass on what the overlay's routes bring them",
		fabric: underlay,
		change: together(
			tenant("a", "172.16.0.0/24", "default", "3"), tenant("b", "172.16.1.0/24", "default", "4"),
			tenant("c", "172.16.2.0/24", "172.16.0.0/24", "1", "172.16.1.0/24", "2"),
			tenant("d", "172.16.3.0/24", "172.16.0.0/24", "1", "172.16.1.0/24", "2")),
		want: verify.Undecided,
		says: saying(tunnelRelay, "c; d"),
	},
	{
		name:   "a VRF has tunnels and a cable",
		fabric: underlay,
		change: together(twoTenants, routesOf("a", "default via inet6 fe80::1 dev swp-s table red")),
		want:   verify.Undecided,
		says:   saying(tunnelToCable, "a red"),
	},
	{
		name:   "subnets that the underlay routes are bridged into tunnels",
		fabric: sketch{cables: clos.cables, racks: "c d", hasLoopbacks: true},
		change: together(vtep("a", "1"), vtep("b", "2"), underlay.attach("172.16.0.0/24", "br", "a", "b")),
		want:   verify.Undecided,
		says:   saying(tunnelRelay, "a; b"),
	},
	{
		name:   "the other leaves have addresses in the subnet, and not that of its gateway",
		fabric: underlay,
		change: together(vteps, gatewayAt("a b c d"), replace("c/route.txt", "src 172.16.0.1", "src 172.16.0.13"),
			replace("d/route.txt", "src 172.16.0.1", "src 172.16.0.14")),
		want: verify.Undecided,
		says: saying(tunnelRelay, ""),
	},
	{
		name:   "the gateways have one tunnel for all networks",
		fabric: underlay,
		change: together(vteps, gatewayAt("a b"),
			replace("a/link.json", `"id":10`, `"external":true`), replace("b/link.json", `"id":10`, `"external":true`)),
		want: verify.Undecided,
		says: saying(tunnelRelay, "a; b"),
	},
	{name: "each leaf routes the VLANs of its one tunnel", fabric: underlay, change: singleTunnels, want: verify.DeadlockFree},
	{
		name:   "one of them only bridges a VLAN that the others route",
		fabric: underlay,
		change: together(singleTunnels, remove("d/vlan.json"), vlansOf("d", "overlay", `{"vlan":10},{"vlan":20}`)),
		want:   verify.Undecided,
		says:   saying(tunnelRelay, ""),
	},
	{
		name:   "two leaves bridge one tunnel into another",
		fabric: underlay,
		change: together(vteps, linksOf("a", secondTunnel), linksOf("b", secondTunnel)),
		want:   verify.Undecided,
		says:   saying(tunnelRelay, "a; b"),
	},
	{
		name:    "the prefix of all loopbacks keeps the ends that were found",
		fabric:  underlay,
		change:  together(vteps, linksOf("s t", "swp-a"), linksOf("a b c d", "swp-s")),
		subnets: "10.9.0.0/24",
		want:    verify.DeadlockFree,
		paths:   12,
	},
	{
		name:   "a pair of leaves bridges its tunnels to each other",
		fabric: sketch{cables: clos.cables, spare: "a-b", hasLoopbacks: true},
		change: together(vteps, linksOf("a", "swp-b "+in("br")), linksOf("b", "swp-a "+in("br"))),
		want:   verify.DeadlockFree,
	},
	{
		name:   "a switch without tunnels bridges between two leaves",
		fabric: sketch{cables: clos.cables, spare: "a-x x-b", hasLoopbacks: true},
		change: together(vteps, linksOf("a", "swp-x "+in("br")), linksOf("b", "swp-x "+in("br")),
			linksOf("x", "br "+plainBridge, "swp-a "+in("br"), "swp-b "+in("br"))),
		want: verify.Undecided,
		says: saying(bridgedWait, ""),
	},
	{name: "each tunnel has a VLAN of its own", fabric: underlay, change: twoTunnels(`"id":11`), want: verify.DeadlockFree},
	{name: "two tunnels have one VNI", fabric: underlay, change: twoTunnels(`"id":10`), want: verify.Undecided},
	{
		name:   "two tunnels are shown to share a VLAN",
		fabric: underlay,
		change: together(twoTunnels(`"id":11`), onEach("a b", func(name string) edit {
			return together(vlansOf(name, "overlay", `{"vlan":7}`), vlansOf(name, "second", `{"vlan":7}`))
		})),
		want: verify.Undecided,
		says: saying(tunnelRelay, "a; b"),
	},
	{
		name:   "the hubs have another name for the VRF",
		fabric: underlay,
		change: together(
			tenant("a", "172.16.0.0/24", "default", "3"), tenant("b", "172.16.1.0/24", "default", "4"),
			tenant("c", "172.16.2.0/24", "172.16.1.0/24", "2"), tenant("d", "172.16.3.0/24", "172.16.0.0/24", "1"),
			replace("c/route.txt", "table red", "table hub"), replace("d/route.txt", "table red", "table hub")),
		want: verify.Undecided,
		says: saying(tunnelRelay, ""),
	},
	{
		name:   "the spines show neither their links nor their local tables",
		fabric: underlay,
		change: together(vteps, withoutLocalTable("s t")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "nor does a leaf",
		fabric: underlay,
		change: together(vteps, remove("d/link.json"), withoutLocalTable("d")),
		want:   verify.Undecided,
		says:   saying(tunnel, "d, whose links are not shown"),
	},
	{
		name:   "only the tunnels show the addresses of their switches",
		fabric: crossed,
		change: together(vteps, withoutLocalTable("a b c d")),
		want:   verify.Deadlock,
	},
	{
		name:   "only one end is known",
		fabric: underlay,
		change: vtep("a", "1"),
		want:   verify.Undecided,
		says:   saying(tunnel, "a overlay"),
	},
	{
		name:   "a spine takes the addresses of the ends",
		fabric: underlay,
		change: together(vteps, withRules("s", "100: from all nop"), routesOf("s", "local 10.9.0.0/30 dev lo table local")),
		want:   verify.Broken,
	},
	{name: "a tunnel names its far end", fabric: underlay, change: twoTunnels(`"id":11,"remote":"10.9.0.3"`), want: verify.Undecided},
	{
		name:   "the underlay routes to a subnet of the overlay",
		fabric: sketch{cables: clos.cables, racks: "c d", hasLoopbacks: true},
		change: together(twoTenants, routesOf("s", "172.16.0.0/24 via inet6 fe80::1 dev swp-a")),
		want:   verify.Undecided,
		says:   saying(shutInSubnet, "172.16.0.0/24%red"),
	},
	{
		name:   "it does not",
		fabric: sketch{cables: clos.cables, racks: "c d", hasLoopbacks: true},
		change: twoTenants,
		want:   verify.DeadlockFree,
		paths:  4,
	},
	{
		name:   "EOS names the ends in its routes",
		fabric: underlay,
		change: together(tenantOfEOS("a", "red", "172.16.1.0/24", "2"), tenantOfEOS("b", "red", "172.16.0.0/24", "1")),
		want:   verify.DeadlockFree,
		paths:  2,
	},
	{
		name:    "EOS tunnels a rack's traffic outside any VRF",
		fabric:  clos,
		change:  tenantOfEOS("a", "default", "10.0.1.0/25", "2"),
		subnets: "10.0.0.0/16",
		want:    verify.Undecided,
		says:    saying(tunnel, ""),
	},
	{
		name:   "the leaves that pass the others' packets show no links",
		fabric: crossed,
		change: together(vtep("a", "1"), vtep("b", "2"), withoutLocalTable("c d")),
		want:   verify.Undecided,
		says:   saying(tunnel, "c, whose links are not shown"),
	},
	{
		name:   "one tenant has another name on each leaf",
		fabric: underlay,
		change: together(twoTenants, replace("b/route.txt", "table red", "table blue")),
		want:   verify.DeadlockFree,
	},
	{
		name:   "two leaves hand packets to another VRF by a route",
		fabric: underlay,
		change: together(twoTenants, routesOf("a b", "172.16.0.0/16 dev red table blue",
			"fe80::/64 dev red table red proto kernel", "fe80::/64 dev vlan20 table blue proto kernel")),
		want: verify.Undecided,
		says: saying(tunnelRelay, "a; b"),
	},
	{
		name:   "they do so by a rule",
		fabric: underlay,
		change: together(twoTenants, withRules("a", "100: from all iif blue lookup red"), withRules("b", "100: from all iif blue lookup red")),
		want:   verify.Undecided,
		says:   saying(tunnelRelay, "a; b"),
	},
	{
		name:   "a subnet is at two ends, and has no host routes",
		fabric: underlay,
		change: stretched,
		want:   verify.Undecided,
		says:   saying(tunnelRelay, "c; d"),
	},
	{
		name:   "it has host routes",
		fabric: underlay,
		change: together(stretched, tenant("a", "172.16.0.0/24", "172.16.9.7", "3")),
		want:   verify.DeadlockFree,
	},
}
