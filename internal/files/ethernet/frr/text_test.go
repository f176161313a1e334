package frr_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/frr"
	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
)

const legend = "Codes: K - kernel route, C - connected, L - local, S - static,\n"

// reading is a file, with its routes and then its links.
type reading struct{ name, file, want string }

func (r reading) check(t *testing.T, file string) {
	t.Run(r.name, func(t *testing.T) {
		sw, err := showtest.Read(t, frr.Formats(), file)
		if err != nil {
			t.Fatal(err)
		}
		showtest.Want(t, append(showtest.Routes(sw), showtest.Links(sw)...), r.want)
	})
}

type refusal struct {
	file  string
	line  int
	cause string
}

func (r refusal) check(t *testing.T, format int) {
	t.Run(r.cause, func(t *testing.T) {
		_, err := readAs(t, format, r.file)
		showtest.WantRefusal(t, err, r.line, r.cause)
	})
}

var textReadings = []reading{
	{"hops that do not forward", `
B>* 10.0.0.0/24 [20/0] via 10.1.0.1, swp1, weight 1, backup 0,1, 01w2d03h
  *                    via 10.2.0.1, swp2 inactive, weight 1, 01w2d03h
                       via 10.3.0.1 (recursive), weight 1, 01w2d03h
                         via 10.1.0.1, swp1 onlink, weight 1, 01w2d03h
                       via 10.4.0.1, swp4 (dup), weight 1, 01w2d03h
  b                    via 10.5.0.1, swp5, weight 1
  b*                   via 10.6.0.1, swp6, weight 1`,
		"10.0.0.0/24 proto bgp | 10.1.0.1 swp1"},
	{"what a hop may say", `
O[2]>* 10.0.0.0/24 [110/20] (17) via fe80::1, swp1 onlink linkdown, rmapsrc 10.0.0.9, SR-TE color 5, 1d02h03m
I>* 10.0.1.0/24 [115/20] via 10.1.0.1, swp1, label implicit-null, weight 1, 00:00:01
I>* 10.0.2.0/24 [115/20] via 10.1.0.1, swp1, label implicit-null/16, weight 1, 00:00:01
I>* 10.0.3.0/24 [115/20] via 10.1.0.1, swp1, label IPv4 Explicit Null, weight 1, 00:00:01
B>* 10.0.4.0/24 [20/0] via fe80::1, swp1, seg6 fc00::1,fc00::2, weight 1, 00:00:01
R>* fd00::/64 from fd01::/64 [120/2] via fe80::1, swp1, 00:00:01
K>* fd02::/64 [0/1] unreachable, 00:00:01`, `
		10.0.0.0/24 proto ospf src 10.0.0.9 | fe80::1 swp1 onlink linkdown
		10.0.1.0/24 proto isis | 10.1.0.1 swp1
		10.0.2.0/24 proto isis | 10.1.0.1 swp1 encap
		10.0.3.0/24 proto isis | 10.1.0.1 swp1 encap
		10.0.4.0/24 proto bgp | fe80::1 swp1 encap
		fd00::/64 from fd01::/64 proto ripng | fe80::1 swp1
		blackhole fd02::/64`},
	{"the chip", `
B>q 10.0.0.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
  q                    via 10.2.0.1, swp2, 00:00:01
B>r 10.0.1.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B>o 10.0.2.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B>d 10.0.3.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B>  10.0.4.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B>t 10.0.5.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B>* 10.0.6.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
                       via 10.2.0.1, swp2, 00:00:01
B r 10.0.7.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01`, `
		10.0.0.0/24 proto bgp not-in-chip | 10.1.0.1 swp1 | 10.2.0.1 swp2
		10.0.1.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		10.0.2.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		10.0.3.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		10.0.4.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		10.0.5.0/24 proto bgp in-chip | 10.1.0.1 swp1
		10.0.6.0/24 proto bgp not-in-chip | 10.1.0.1 swp1`},
	{"installed but not selected", `
S>q 10.0.0.0/24 [1/0] via 10.2.0.1, swp2, 00:00:01
B * 10.0.0.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
B * 10.0.1.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01
K * 10.0.2.0/24 [255/8192] unreachable (ICMP unreachable), 00:00:01`, `
		10.0.0.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		10.0.1.0/24 proto bgp not-in-chip | 10.1.0.1 swp1
		unreachable 10.0.2.0/24`},
	{"own addresses", `
L * 10.0.0.1/32 is directly connected, lo, 00:00:01
C>* 10.0.0.1/32 is directly connected, lo, 00:00:01
L>* 10.1.0.1/32 is directly connected, swp1, 00:00:01
C>* 10.2.0.1/32 is directly connected, Loopback0, 00:00:01
C>* 10.3.0.0/24 is directly connected, Loopback0, 00:00:01
C * 10.4.0.0/24 is directly connected, vlan4-v0, 00:00:01
C>* 10.4.0.0/24 is directly connected, vlan4, 00:00:01
C>* fc00::/64 is directly connected, lo, 00:00:01`, `
		local 10.0.0.1/32 table local proto kernel | lo
		local 10.1.0.1/32 table local proto kernel | swp1
		local 10.2.0.1/32 table local proto kernel | Loopback0
		10.3.0.0/24 proto kernel | Loopback0
		10.4.0.0/24 proto kernel | vlan4
		fc00::/64 proto kernel | lo
		Loopback0 loopback
		lo loopback`},
	{"VRFs and tables", `
IPv4 unicast VRF red:
C>* 10.0.0.1/32 is directly connected, red, 00:00:01
B>* 10.0.1.0/24 [20/0] via 10.1.0.1, swp1 (vrf default), 00:00:01
B>* 10.0.2.0/24 [20/0] via 10.1.0.1, swp1(vrf default), 00:00:01
IPv4 unicast table 7:
S>* 10.0.1.0/24 [1/0] via 10.1.0.1, swp1, 00:00:01
VRF red table 1001:
C * fe80::/64 is directly connected, swp3, 00:00:01
C>* fe80::/64 is directly connected, swp2, 00:00:01
` + legend + `S>* fd00::/64 [1/0] via fe80::1, swp1, 00:00:01`, `
		local 10.0.0.1/32 table red proto kernel | red
		10.0.1.0/24 table red proto bgp | 10.1.0.1 swp1
		10.0.2.0/24 table red proto bgp | 10.1.0.1 swp1
		10.0.1.0/24 table 7 proto static | 10.1.0.1 swp1
		fe80::/64 table red proto kernel | swp2
		fd00::/64 proto static | fe80::1 swp1
		red vrf table red
		swp2 plain master red
		swp3 plain master red`},
	{"SONiC's rendering", `
B>*0.0.0.0/0 [20/0] via 10.0.0.1, PortChannel1, 04w0d11h
  *                 via 10.0.0.5, PortChannel2, onlink, src 10.1.0.32 04w0d11h
  *                 via 10.0.0.9, inactive 04w0d11h
S 0.0.0.0/0 [200/0] via 10.3.0.1, eth0, 03:35:18
B> 10.1.0.0/24 [200/0] via 10.9.0.1, (recursive) 00:00:01
  *                    via 10.0.0.1, PortChannel1,(vrf Vrf1, PortChannel1, 00:00:01
S>*10.2.0.0/24 [1/0] (blackhole) 00:00:01
B>qfc00::/64 [20/0] via fc01::1, PortChannel1, 00:00:01
B>dead::/16 [20/0] via fc01::1, PortChannel1, 00:00:01`, `
		0.0.0.0/0 proto bgp src 10.1.0.32 | 10.0.0.1 PortChannel1 | 10.0.0.5 PortChannel2 onlink
		10.1.0.0/24 proto bgp | 10.0.0.1 PortChannel1
		blackhole 10.2.0.0/24 proto static
		fc00::/64 proto bgp not-in-chip | fc01::1 PortChannel1
		dead::/16 proto bgp not-in-chip | fc01::1 PortChannel1`},
	{"a terminal, and commands that overlap", `
admin@sonic:~$ sudo vtysh -c 'show ip route vrf all' -c "show ipv6 route"
:
C>* 10.0.0.0/24 is directly connected, swp1
Hello, this is FRRouting (version 8.4.4).
leaf1# sh ip ro
C>* 10.0.0.0/24 is directly connected, swp1
leaf1#`,
		"10.0.0.0/24 proto kernel | swp1"},
	{"what is not known", `
Z>* 10.0.0.0/24 [1/0] via 10.1.0.1, swp1
S>! 10.0.1.0/24 [1/0] via 10.1.0.1, swp1
S>* 10.0.2.0/24 [1/0] via 10.1.0.1, swp1, sideways
S>* 10.0.3.0/24 [1/0] via 10.1.0, swp1
S>* 10.0.4.0/24 [1/0] via 10.1.0.1, swp1 inactive
S>* 10.0.5.0/24 [1/0] via 10.1.0.1, weight 1
S>* 10.0.6.0/24 [1/0] via 10.1.0.1, unknown
S>* 10.0.7.0/24 [1/0] via 10.1.0.1, swp1
  *                   unreachable (blackhole)
K   10.0.8.0/24 [0/0] via 10.1.0.1, swp1 inactive
S   10.0.9.0/24 [1/0] via 10.1.0.1, swp1, sideways`, `
		10.0.0.0/24 | 10.1.0.1 swp1 ? has the unknown code "Z"
		10.0.1.0/24 proto static not-in-chip | 10.1.0.1 swp1 ? has the unknown flag "!"
		10.0.2.0/24 proto static | 10.1.0.1 swp1 ? has the unknown word "sideways"
		10.0.3.0/24 proto static | swp1 ? has the unknown address "10.1.0"
		10.0.4.0/24 proto static not-in-chip ? has no active next hop
		10.0.5.0/24 proto static ? has a next hop without an interface
		10.0.6.0/24 proto static | 10.1.0.1 unknown ? has a next hop without an interface
		blackhole 10.0.7.0/24 proto static | 10.1.0.1 swp1 ? has both next hops and a black hole
		10.0.8.0/24 ? has a next hop that FRR calls inactive, but that the kernel may use
		10.0.9.0/24 proto static not-in-chip | 10.1.0.1 swp1 ? has the unknown word "sideways"`},
	{"rivals", `
C * 10.0.0.0/24 is directly connected, swp2
C>* 10.0.0.0/24 is directly connected, swp1
B>* 10.0.1.0/24 [20/0] via 10.1.0.1, swp1
K   10.0.1.0/24 [0/5] via 10.2.0.1, swp2 inactive
B>* 10.0.2.0/24 [20/0] via 10.1.0.1, swp1
K>* 10.0.2.0/24 [210/0] via 10.2.0.1, swp2
C>* fd00::/64 is directly connected, swp1
K * fd00::/64 [0/100] via fe80::1, swp2`, `
		10.0.0.0/24 proto kernel | swp1 ? has a rival for its prefix, which the kernel may prefer
		10.0.1.0/24 proto bgp | 10.1.0.1 swp1 ? has a rival for its prefix, which the kernel may prefer
		10.0.2.0/24 proto bgp | 10.1.0.1 swp1 ? has a rival for its prefix, which the kernel may prefer
		fd00::/64 proto kernel | swp1 ? has a rival for its prefix, which the kernel may prefer`},
}

func TestText(t *testing.T) {
	for _, reading := range textReadings {
		reading.check(t, reading.file+"\n")
		reading.check(t, strings.ReplaceAll(legend+reading.file+"\n", "\n", "\r\n"))
	}
}

func TestTextRefusals(t *testing.T) {
	const route = "B>* 10.0.0.0/24 [20/0] via 10.1.0.1, swp1, 00:00:01\n"
	for _, refusal := range []refusal{
		{legend, 1, "no route follows"},
		{route + "VRF red:\n", 2, "no route follows"},
		{route + "  * via 10.2.0.1, swp", 2, "cut off within a line"},
		{route + " --More-- \n", 2, "is no line of FRR's"},
		{route + "% Unknown command: show ipv6 route\n", 2, "is no line of FRR's"},
		{legend + "  * via 10.2.0.1, swp2\n", 2, "no route above it"},
		{"leaf1# show ip route bgp\n" + route, 1, `has "bgp", so it may not list all`},
		{"admin@sonic:~$ show ip route | head\n" + route, 1, "may not list all"},
		{legend + "asic0:\n" + route, 2, `"asic0" shows a SONiC machine with several ASICs`},
		{route + "C>*8.0.0.0/32 is directly connected, Loopback4096, 00:00:01\n", 2, `"Loopback4096" shows`},
		{strings.Replace(route, "swp1", "Ethernet-BP0", 1), 1, `"Ethernet-BP0" shows`},
		{strings.Replace(route, "swp1", "Ethernet-IB0", 1), 1, `"Ethernet-IB0" shows`},
		{"B> 0.0.0.0/0 [200/0]   via 10.1.0.1, recursive via iBGP 04w0d12h\n", 1, "several ASICs"},
		{"IPv4 multicast VRF default:\n" + route, 1, `of the kind "multicast"`},
		{"VRF default table 4294967296:\n" + route, 1, "no number of a table"},
		{"VRF main:\n" + route, 1, "cannot be told from the kernel's table"},
		{"VRF red table 7:\n" + route + "VRF red table 8:\n", 3, "several tables"},
		{"VRF red:\n" + route + "S>* ::/0 [1/0] via fe80::1, swp1\n", 3, "under one heading"},
		{strings.Replace(route, "/24", "/33", 1), 1, "is no prefix"},
		{"S>* ::/0 from nowhere [1/0] via fe80::1, swp1\n", 1, `"nowhere" is no prefix`},
		{strings.Replace(route, "20/0", "20", 1), 1, "no distance and metric"},
		{route + legend + strings.Replace(route, "swp1", "swp2", 1), 3, "listed twice"},
	} {
		refusal.check(t, asText)
	}
}

// A cut between two lines cannot be seen, but any other must be.
func TestTextCutWithinALineIsRefused(t *testing.T) {
	const whole = "B>* 10.0.0.0/24 [20/0] via 10.1.0.1, swp12, weight 1, 00:00:01\n" +
		"  * via 10.2.0.1, swp23, weight 1, 01w2d03h\n"
	for end := 1; end < len(whole); end++ {
		isBetweenLines := whole[end] == '\n' || strings.HasSuffix(strings.TrimRight(whole[:end], " "), "\n")
		_, err := readAs(t, asText, whole[:end])
		if isBetweenLines != (err == nil) {
			t.Errorf("%q gives %v", whole[:end], err)
		}
	}
}
