package iproute

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// showRoutes leaves out the usual: the type unicast, the main table and the metric 0.
func showRoutes(sw *switchfile.Switch) string {
	var lines []string
	for _, route := range sw.Routes {
		action := sw.Actions[route.Action]
		line := sw.Prefixes.All[route.Prefix].String() + " " + fieldsSet(action.Traits)
		line = strings.Replace(line, " Type=unicast", "", 1)
		if route.Table != switchfile.MainTable {
			line += " table=" + sw.Tables[route.Table]
		}
		if route.Metric != 0 {
			line += fmt.Sprint(" metric=", route.Metric)
		}
		for _, hop := range action.Hops {
			line += " (" + fieldsSet(hop) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestFormsOfRoutesReadAlike(t *testing.T) {
	wantAlike(t, showRoutes, "route.txt", "route.json", "route-details.txt", "route-details.json",
		"route-oneline.txt", "route-colour.txt", "route-pretty.json")

	sw := readFiles(t, sample(t, "route.txt"))
	if strings.Contains(showRoutes(sw), "Unknown") {
		t.Errorf("not all is known in\n%s", showRoutes(sw))
	}
	if want := strings.Count(sample(t, "route-oneline.txt"), "\n"); len(sw.Routes) != want {
		t.Errorf("there are %d routes, and not %d", len(sw.Routes), want)
	}
	if !sw.RouteFiles[0].IsKernel {
		t.Error("the routes are not the kernel's")
	}
}

func TestRoutes(t *testing.T) {
	testReadings(t, readRouteText, readRouteJSON, showRoutes, []reading{
		{"10.0.0.0/8 via 10.1.0.1 dev a table 7 proto 186 src 10.1.0.0 metric 20 onlink",
			`{"dst":"10.0.0.0/8","gateway":"10.1.0.1","dev":"a","table":"7","protocol":"186","prefsrc":"10.1.0.0",
			"metric":20,"flags":["onlink"]}`,
			"10.0.0.0/8 Protocol=bgp Source=10.1.0.0 table=7 metric=20 (Dev=a Gateway=10.1.0.1 IsOnLink)"},
		{"10.0.0.1 dev a vrf red proto boot", `{"dst":"10.0.0.1","dev":"a","vrf":"red","protocol":"boot"}`,
			"10.0.0.1/32 table=red (Dev=a)"},
		{"2 10.0.0.1 dev a table 255 proto 2", `{"type":"2","dst":"10.0.0.1","dev":"a","table":255,"protocol":2}`,
			"10.0.0.1/32 Type=local Protocol=kernel table=local (Dev=a)"},
		{"throw\u00a010.0.0.0/8", "", "10.0.0.0/8 Type=throw"},
		{"throw 10.0.0.0/8", `{"type":"throw","dst":"10.0.0.0/8"}`, "10.0.0.0/8 Type=throw"},
		{"10.0.0.0/8 dev dead congctl lock dead realm dead mtu 9 features lock ecn 0x5 linkdown", "",
			"10.0.0.0/8 (Dev=dead IsLinkDown)"},
		{"", `{"dst":"10.0.0.0/8","dev":"a","metrics":{"mtu":9}}`, "10.0.0.0/8 (Dev=a)"},
		{"10.0.0.0/8 dsfield AF11 dev a", `{"dst":"10.0.0.0/8","tos":"AF11","dev":"a"}`, "10.0.0.0/8 HasTOS (Dev=a)"},
		{"10.0.0.0/8 nhid 7", `{"dst":"10.0.0.0/8","nhid":7}`, "10.0.0.0/8 Object=7"},
		{"10.0.0.0/8 nhid 7 dev a", `{"dst":"10.0.0.0/8","nhid":7,"dev":"a"}`, "10.0.0.0/8 (Dev=a)"},
		{"blackhole 10.0.0.0/8 nhid 7", `{"type":"blackhole","dst":"10.0.0.0/8","nhid":7}`,
			"10.0.0.0/8 Type=blackhole"},
		{"root@leaf0:~# ip route\n10.0.0.0/8 dev a\nroot@leaf0:~#", "", "10.0.0.0/8 (Dev=a)"},
	})
}

func TestFlagsOfRoutes(t *testing.T) {
	const failing = "\n\tnexthop dev a rt_offload_failed\n\tnexthop dev b offload odd"
	const failed = ` Chip=2 Unknown=has the unknown word "odd" (Dev=a) (Dev=b)`
	testReadings(t, readRouteText, readRouteJSON, showRoutes, []reading{
		{"10.0.0.1 dev a rt_trap", `{"dst":"10.0.0.1","dev":"a","flags":["rt_trap"]}`, "10.0.0.1/32 Chip=1 (Dev=a)"},
		{"10.0.0.1 rt_offload_failed\n\tnexthop dev a offload",
			`{"dst":"10.0.0.1","flags":["rt_offload_failed"],"nexthops":[{"dev":"a","flags":["offload"]}]}`,
			"10.0.0.1/32 Chip=2 (Dev=a)"},
		{"10.0.0.1\n\tnexthop dev a dead linkdown\n\tnexthop dev b",
			`{"dst":"10.0.0.1","nexthops":[{"dev":"a","flags":["dead","linkdown"]},{"dev":"b","flags":[]}]}`,
			"10.0.0.1/32 (Dev=a IsDead IsLinkDown) (Dev=b)"},
		{"10.0.0.1 dead\n\tnexthop dev a\n10.0.0.2\n\tnexthop dev a", "",
			"10.0.0.1/32 (Dev=a IsDead)\n10.0.0.2/32 (Dev=a)"},
		// The second route's lines are remembered from the first, and the third must not inherit from either.
		{"10.0.0.1" + failing + "\n10.0.0.2" + failing + "\n10.0.0.3\n\tnexthop dev c", "",
			"10.0.0.1/32" + failed + "\n10.0.0.2/32" + failed + "\n10.0.0.3/32 (Dev=c)"},
	})
}

func TestFamilyOfDefault(t *testing.T) {
	testReadings(t, readRouteText, readRouteJSON, showRoutes, []reading{
		{"default dev a", `{"dst":"default","dev":"a"}`, "0.0.0.0/0 (Dev=a)"},
		{"default dev a pref medium", `{"dst":"default","dev":"a","pref":"medium"}`, "::/0 (Dev=a)"},
		{"default via fe80::1 dev a", `{"dst":"default","gateway":"fe80::1","dev":"a"}`,
			"::/0 (Dev=a Gateway=fe80::1)"},
		{"default via inet6 fe80::1 dev a", `{"dst":"default","via":{"family":"inet6","host":"fe80::1"},"dev":"a"}`,
			"0.0.0.0/0 (Dev=a Gateway=fe80::1)"},
		{"default from fc00::/8 dev a", `{"dst":"default","from":"fc00::/8","dev":"a"}`, "::/0 From=fc00::/8 (Dev=a)"},
		{"default dev a src fc00::1", `{"dst":"default","dev":"a","prefsrc":"fc00::1"}`, "::/0 Source=fc00::1 (Dev=a)"},
		{"default\n\tnexthop dev a weight 1 pref medium", "", "::/0 (Dev=a)"},
		{"unreachable default dev lo  table unspec  metric -1  error -101", "",
			"::/0 Type=unreachable table=unspec metric=4294967295 (Dev=lo)"},
	})
}

func TestEncapsulations(t *testing.T) {
	const wrapped = "10.0.0.1/32 (Dev=a IsEncapsulated)"
	testReadings(t, readRouteText, readRouteJSON, showRoutes, []reading{
		{"10.0.0.1  encap ip id 5 src 0.0.0.0 dst 10.9.9.9 ttl 0 tos 4 dev a",
			`{"dst":"10.0.0.1","encap":"ip","id":5,"src":"0.0.0.0","dst":"10.9.9.9","ttl":0,"tos":4,"dev":"a"}`,
			wrapped},
		{"10.0.0.1  encap ip id 5 tos 0x10 dev a",
			`{"dst":"10.0.0.1","encap":{"encap_type":"ip","dst":"10.9.9.9","tos":0},"tos":"0x10","dev":"a"}`,
			"10.0.0.1/32 HasTOS (Dev=a IsEncapsulated)"},
		{"10.0.0.1  encap mpls  100/200 ttl 4 dev a", `{"dst":"10.0.0.1","encap":"mpls","dst":"100","dev":"a"}`,
			wrapped},
		{"10.0.0.1  encap seg6 mode encap segs 2 [ fc00::1 fc00::2 ] hmac 1F dev a",
			`{"dst":"10.0.0.1","encap":"seg6","mode":"encap","segs":["fc00::1"],"dev":"a"}`, wrapped},
		{"10.0.0.1  encap seg6local action End.DT4 table 7 dev a",
			`{"dst":"10.0.0.1","encap":"seg6local","action":"End.DT4","table":"7","dev":"a"}`, wrapped},
		{"10.0.0.1  encap ioam6 freq 1/1 mode inline trace prealloc type 0x8 ns 1 size 4 dev a",
			`{"dst":"10.0.0.1","encap":"ioam6","trace":null,"type":"8","dev":"a"}`, wrapped},
		{"10.0.0.1  encap bpf xmit p.o:[x]  14 dev a", "", wrapped},
		{"10.0.0.1  encap ila  1:2:3:4  csum-mode no-action dev a", "", wrapped},
		{"10.0.0.1 as to 10.0.0.2 dev a", `{"dst":"10.0.0.1","to":"10.0.0.2","dev":"a"}`, wrapped},
		{"blackhole 10.0.0.1  encap ip id 5 table 7", "", "10.0.0.1/32 Type=blackhole table=7"},
	})
}

func TestRowsThatAreNoRoutes(t *testing.T) {
	testReadings(t, readRouteText, readRouteJSON, showRoutes, []reading{
		{"10.0.0.1 via 10.1.0.1 dev a\n    cache expires 5sec mtu 1400",
			`{"dst":"10.0.0.1","dev":"a","cache":[],"expires":5}`, ""},
		{"100 as to 200 via inet 10.1.0.1 dev a proto ldp", `{"dst":"100","to":"200","dev":"a"}`, ""},
		{"unicast 100 via link 02:00:00:00:00:01 dev a\n101\n\tnexthop as to 7 via inet 10.1.0.1 dev a",
			`{"dst":"100","via":{"family":"link","host":"02:00:00:00:00:01"},"dev":"a"}`, ""},
		{"multicast 239.1.1.1/32 from 10.0.0.1/32 table default iif a",
			`{"type":"multicast","dst":"239.1.1.1/32","from":"10.0.0.1/32","table":"default","iif":"a"}`,
			"239.1.1.1/32 Type=multicast From=10.0.0.1/32 table=default"},
	})
}

func TestUnknownRoutes(t *testing.T) {
	showUnknown := func(sw *switchfile.Switch) string { return sw.Actions[sw.Routes[0].Action].Unknown }
	route := func(members string) string { return `{"dst":"10.0.0.1",` + members + `}` }
	const key = `has the unknown key "odd"`
	testReadings(t, readRouteText, readRouteJSON, showUnknown, []reading{
		{"10.0.0.1 dev a odd", "", `has the unknown word "odd"`},
		{"10.0.0.1  encap ip id 5 odd src 0.0.0.0 dev a", "", `has the unknown word "odd"`},
		{"10.0.0.1 nhid 5 dev a\n\tnh_info id 5 dev a odd", "", `has the unknown word "odd"`},
		{"", route(`"dev":"a","odd":1`), key},
		{"", route(`"nexthops":[{"dev":"a","odd":1,"flags":[]}]`), key},
		{"", route(`"dev":"a","metrics":[{"odd":1}]`), key},
		{"", route(`"via":{"host":"fe80::1","odd":1},"dev":"a"`), key},
		{"", route(`"encap":"ip","odd":1,"dev":"a"`), key},
		{"", route(`"encap":{"encap_type":"ip","odd":1},"dev":"a"`), key},
		{"", route(`"nhid":5,"nh_info":{"id":5,"dev":"a","odd":1}`), key},
		{"", route(`"dev":"a","flags":["odd"]`), `has the unknown flag "odd"`},
		{"", route(`"dst":"10.0.0.2","dev":"a"`), `has "dst" twice`},
		{"10.0.0.1 dev a dev b", route(`"dev":"a","dev":"b"`), `has "dev" twice`},
		{"10.0.0.1  encap odd dev a", route(`"encap":"odd","dev":"a"`), `has the unknown encapsulation "odd"`},
		{"10.0.0.1 dev a unresolved", route(`"dev":"a","flags":["unresolved"]`), "is marked unresolved"},
		{"10.0.0.1 from 0/80 dev a", route(`"src":"0/80","dev":"a"`), `is for the sources "0/80", which are no prefix`},
		{"10.0.0.1\n\tnexthop dev a table 7", route(`"nexthops":[{"dev":"a","table":"7"}]`),
			`has "table", which is not understood there`},
		{"10.0.0.1 via link 02:00:00:00:00:01 dev a", route(`"via":{"family":"link"},"dev":"a"`),
			`has the unknown family of gateway "link"`},
		{"10.0.0.1 via 10.1.0.1 via inet6 fe80::1 dev a", "", "has two gateways in one next hop"},
		{"10.0.0.1 dev a uid 0", route(`"dev":"a","uid":0`), "has \"uid\", as only the answers of `ip route get` do"},
		{"10.0.0.1 dev a\n    cache <redirected>", route(`"dev":"a","cache":["redirected"]`), "is a cached redirect"},
		{"10.0.0.1 nhid 5 dead", route(`"nhid":5,"flags":["dead"]`), "marks a next hop that it does not list"},
		{"default via 10.1.0.1 dev a pref low", "", "is a default route with signs of both IPv4 and IPv6"},
	})
}

func TestRefusedRoutes(t *testing.T) {
	const first = "10.0.0.0/8\n\tnexthop dev a\n\tnexthop dev a\n"
	testRefusals(t, readRouteText, []refusal{
		{first + "10.0.0.1 dev sw", "4: the last line has no ending"},
		{first + "10.0.0.1 nhid 7 metric 2", "4: the route has no next hop"},
		{first + "10.0.0.1 proto bgp\n" + first, "4: the route has no next hop"},
		{first + "10\n", "4: the route has no next hop"},
		{first + "10.0.0.1 via 10.1.0.1\n", "4: the next hop has no dev"},
		{first + "\tnexthop via 10.1.0.1\n", "4: the next hop has no dev"},
		{first + "\tnexthop  encap ip id 5\n" + first, "4: the next hop has no dev"},
		{"\tnexthop dev a\n", "1: the line belongs to no route"},
		{"10.0.0.1 dev\n", "1: dev has no value"},
		{"10.0.0.1 dev a mtu lock\n", "1: mtu has no value"},
		{"10.0.0.1 encap\n", "1: encap has no value"},
		{"10.0.0.1 via x dev a\n", `1: the next hop "x" is no address`},
		{"10.0.0.1 dev a src x\n", `1: the source "x" is no address`},
		{"10.0.0.1 dev a metric 4294967296\n", `1: the metric "4294967296" is no number`},
		{"10.0.0.1 nhid x\n", `1: the nhid "x" is no number`},
		{"10.0.0.0/33 dev a\n", `1: "10.0.0.0/33" is no prefix`},
		{"nat 10.0.0.1 via 10.1.0.1\n", `1: routes of the type "nat" are not known`},
		{"10.0.0.1 dev \xff\n", `1: "`},
	})
	testRefusals(t, readRouteJSON, []refusal{
		{"[\n" + `{"dst":"10.0.0.1","dev":"a"`, "2: the JSON is cut off"},
		{`[7]`, "1: an item is not an object"},
		{`[{"dev":"a"}]`, `1: "" is no prefix`},
		{`[{"dst":"10.0.0.1"}]`, "1: the route has no next hop"},
		{`[{"dst":"10.0.0.1","nexthops":[]}]`, "1: the route has no next hop"},
		{`[{"dst":"10.0.0.1","nexthops":[{"weight":1}]}]`, "1: the next hop has no dev"},
		{`[{"dst":"10.0.0.1","nexthops":[{"dev":"a","flags":[]}]},{"dst":"10.0.0.2","nexthops":0}]`,
			"1: the next hops are not as ip writes them"},
		{`[{"dst":"10.0.0.1","dev":{}}]`, `1: the value of "dev" is not of the kind`},
		{`[{"dst":"10.0.0.1","dev":"a","flags":"dead"}]`, `1: the value of "flags" is not of the kind`},
		{`[{"dst":"10.0.0.1","dev":"a","via":"fe80::1"}]`, `1: the value of "via" is not of the kind`},
		{`[{"type":"xresolve","dst":"10.0.0.1"}]`, `1: routes of the type "xresolve" are not known`},
	})
}

// A remembered item must not lend its route to one that only differs in the tunnel's end.
func TestOnlyOwnDestinationIsTakenOut(t *testing.T) {
	const item = `{"encap":{"encap_type":"ip","dst":"10.9.9.%d"},"dst":"10.0.0.1","dev":"a"}`
	const want = "10.0.0.1/32 (Dev=a IsEncapsulated)"
	testReadings(t, nil, readRouteJSON, showRoutes, []reading{
		{"", fmt.Sprintf(item+","+item, 1, 2), want + "\n" + want},
	})
}
