package eos_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
)

const routeSample = `{"vrfs": {
"default": {"routingDisabled": false, "allRoutesProgrammedHardware": true, "allRoutesProgrammedKernel": true,
  "defaultRouteState": "notSet", "routes": {
  "10.0.0.1/32": {"routeType": "connected", "routeAction": "forward", "vias": [{"interface": "Loopback0"}]},
  "10.0.1.0/24": {"routeType": "eBGP", "routeAction": "forward", "hardwareProgrammed": true, "kernelProgrammed": true,
    "directlyConnected": false, "routeLeaked": false, "preference": 200, "metric": 0, "vias": [
    {"interface": "Ethernet1", "nexthopAddr": "10.1.0.1"}, {"interface": "Ethernet2", "nexthopAddr": "fe80::1"}]}}},
"red": {"routes": {
  "10.0.0.2/32": {"routeType": "connected", "routeAction": "forward", "vias": [{"interface": "Loopback1"}]},
  "10.2.0.0/24": {"routeType": "connected", "routeAction": "forward",
    "vias": [{"interface": "Vlan10", "nexthopAddr": "0.0.0.0"}]},
  "10.3.0.0/24": {"routeType": "connected", "routeAction": "forward", "routeLeaked": true,
    "vias": [{"interface": "Vlan20"}]},
  "10.4.0.0/24": {"routeType": "static", "routeAction": "forward",
    "vias": [{"interface": "Ethernet1", "nexthopAddr": "10.1.0.1"}]},
  "10.5.0.0/24": {"routeType": "ospfInterArea", "routeAction": "forward", "vias": [{"interface": "Ethernet3"}]}}},
"blue": {"routes": {
  "0.0.0.0/0": {"routeType": "iBGP", "routeAction": "forward",
    "vias": [{"vtepAddr": "10.0.0.9", "nexthopAddr": "", "vni": 5, "routerMac": "02:00:00:00:00:01"}]}}}}}
`

func TestRoutesOfSeveralVRFs(t *testing.T) {
	const ipv6 = `{"vrfs": {"blue": {"routes": {}}, "default": {"routes": {
		"fd00::/64": {"routeType": "connected", "routeAction": "forward", "vias": [{"interface": "Vlan30"}]}}}}}`
	sw := read(t, "leaf1#show ip route vrf all | json | no-more\n"+routeSample+"leaf1#\n"+ipv6)
	showtest.Want(t, showtest.Routes(sw), `
		local 10.0.0.1/32 table local proto kernel | Loopback0
		10.0.1.0/24 proto bgp | 10.1.0.1 Ethernet1 | fe80::1 Ethernet2
		local 10.0.0.2/32 table red proto kernel | Loopback1
		10.2.0.0/24 table red proto kernel | Vlan10
		10.3.0.0/24 table red proto kernel | Vlan20
		10.4.0.0/24 table red proto static | 10.1.0.1 Ethernet1
		10.5.0.0/24 table red proto ospf | Ethernet3
		0.0.0.0/0 table blue proto bgp | vtep 10.0.0.9
		unreachable 0.0.0.0/0 table red
		fd00::/64 proto kernel | Vlan30
		unreachable ::/0 table blue`)
	showtest.Want(t, showtest.Links(sw), `
		Ethernet3 plain master red
		Loopback0 loopback
		Loopback1 loopback master red
		Vlan10 plain master red
		blue vrf table blue
		red vrf table red`)
}

const (
	upward    = `{"interface":"Ethernet1","nexthopAddr":"10.1.0.1"}`
	forwarded = "10.0.0.0/24 proto bgp | 10.1.0.1 Ethernet1"
	unloaded  = "10.0.0.0/24 proto bgp not-in-chip | 10.1.0.1 Ethernet1"
	failed    = `,"hardwareProgrammed":false`
)

// table has one route, with more keys that each start with a comma. Of a key that stands twice, the last counts.
func table(keys string, vias ...string) string {
	const form = "{\"routes\":{\n" + `"10.0.0.0/24":{"routeType":"eBGP","routeAction":"forward"%s,"vias":[%s]}}}`
	return fmt.Sprintf(form, keys, strings.Join(vias, ","))
}

func with(key, object string) string { return "{" + key + "," + object[1:] }

var routeReadings = []struct{ name, file, want string }{
	{"no VRFs", table("", upward), forwarded},
	{"IS-IS", table(`,"routeType":"ISISLevel1"`, upward), "10.0.0.0/24 proto isis | 10.1.0.1 Ethernet1"},
	{"dropped", table(`,"routeAction":"drop"`), "blackhole 10.0.0.0/24 proto bgp"},
	{"Null0", table("", `{"interface":"Null0"}`), "blackhole 10.0.0.0/24 proto bgp"},
	{"an aggregate", table(`,"routeType":"bgpAggregate"`), "blackhole 10.0.0.0/24 proto bgp"},
	{"labels", table("", with(`"labelStack":[16]`, upward)), forwarded + " encap"},
	{"a tunnel's interface", table("", `{"interface":"Tunnel1"}`), "10.0.0.0/24 proto bgp | Tunnel1 encap"},

	{"not in hardware", table(failed, upward), unloaded},
	{"a black hole not in hardware", table(failed + `,"routeAction":"drop"`),
		"blackhole 10.0.0.0/24 proto bgp not-in-chip"},
	{"some route not in hardware", with(`"allRoutesProgrammedHardware":false`, table("", upward)), unloaded},
	{"a subnet needs no hardware", table(failed+`,"routeType":"connected"`, `{"interface":"Vlan1"}`),
		"10.0.0.0/24 proto kernel | Vlan1"},
	{"management needs no hardware", table(failed, `{"interface":"Management1"}`),
		"10.0.0.0/24 proto bgp | Management1"},

	{"disabled", with(`"routingDisabled":true`, table("", upward)),
		forwarded + " ? is in a VRF whose routing is disabled"},
	{"a route's key", table(`,"x":1`, upward), forwarded + ` ? has the unknown key "x"`},
	{"a via's key", table("", with(`"x":1`, upward)), forwarded + ` ? has the unknown key "x"`},
	{"a VNI without a VTEP", table("", with(`"vni":1`, upward)), forwarded + ` ? has the unknown key "vni"`},
	{"a VTEP's key", table("", `{"vtepAddr":"10.0.0.9","x":1}`),
		`10.0.0.0/24 proto bgp | vtep 10.0.0.9 ? has the unknown key "x"`},
	{"a type", table(`,"routeType":"x"`, upward), `10.0.0.0/24 | 10.1.0.1 Ethernet1 ? has the unknown type "x"`},
	{"an action", table(`,"routeAction":"x"`, upward), forwarded + ` ? has the unknown action "x"`},
	{"a gateway", table("", `{"interface":"Vlan1","nexthopAddr":"x"}`),
		`10.0.0.0/24 proto bgp | Vlan1 ? has the unknown address "x"`},
	{"a VTEP", table("", `{"vtepAddr":"x"}`), `10.0.0.0/24 proto bgp ? has the unknown address "x"`},
	{"a tunnel", table("", upward, `{"tunnelDescriptor":{},"vias":[]}`),
		forwarded + " ? leads into a tunnel or a next-hop group"},
	{"no interface", table("", upward, `{"nexthopAddr":"10.2.0.1"}`),
		forwarded + " ? has a next hop without an interface"},
	{"no via", table(""), "10.0.0.0/24 proto bgp ? has no next hop"},
	{"half a black hole", table("", upward, `{"interface":"Null0"}`),
		forwarded + " ? has both next hops and a black hole"},
}

func TestRoutes(t *testing.T) {
	for _, reading := range routeReadings {
		t.Run(reading.name, func(t *testing.T) {
			showtest.Want(t, showtest.Routes(read(t, reading.file)), reading.want)
		})
	}
}

func TestRouteRefusals(t *testing.T) {
	wantRefusals(t, asRoutes, []refusal{
		{`{"vrfs":{` + "\n" + `"red":{}}}`, 2, `has no "routes" of its own`},
		{`{"vrfs":{"red":{"routes":{},"vrfs":{}}}}`, 1, `has no "routes" of its own`},
		{`{"vrfs":{},"routes":{}}`, 1, "a table outside its VRFs"},
		{`{"vrfs":{"red":{"routes":{},"x":1}}}`, 1, `unknown key "x"`},
		{`{"vrfs":{"main":{"routes":{}}}}`, 1, "cannot be told from the kernel's table"},
		{`{"routes":[]}`, 1, "not of the kind"},
		{strings.Replace(table("", upward), "/24", "", 1), 2, "is no prefix"},
		{table("", upward) + table(`,"routeAction":"drop"`), 3, "listed twice"},
		{"leaf1>show ip route bgp | json\n" + table("", upward), 1, "may not list all"},
	})
}
