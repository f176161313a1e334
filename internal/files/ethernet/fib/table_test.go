package fib_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

func TestOneTable(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "no route",
			files: files("10.0.2.0/24 dev a"),
			want:  "no route",
		},
		{
			name:  "the longest prefix",
			files: files("default dev a; 10.0.0.0/16 dev b metric 9; 10.0.1.0/25 dev c"),
			want:  "b",
		},
		{
			name:  "the lowest metric",
			files: files("10.0.1.0/24 dev a metric 9; 10.0.1.0/24 dev b metric 2"),
			want:  "b",
		},
		{
			name:  "the first of equals in IPv4",
			files: files("10.0.1.0/24 dev a; 10.0.1.0/24 dev b"),
			want:  "a",
		},
		{
			name:   "any of equals in IPv6",
			files:  files("fd01::/64 dev a metric 1; fd01::/64 dev b metric 1; fd01::/64 dev c metric 2"),
			isIPv6: true,
			want:   "a | b",
			doubt:  "two routes with one prefix",
		},
		{
			name:  "a route that drops",
			files: files("default dev a; prohibit 10.0.1.0/24"),
			want:  "prohibit",
		},
		{
			name:  "throw skips shorter prefixes",
			files: files("default dev a; throw 10.0.1.0/24"),
			want:  "no route",
		},
		{
			name:  "a route for one TOS",
			files: files("10.0.1.0/24 dev a; 10.0.1.0/24 tos 0x10 dev b metric 9"),
			want:  "a | b",
			doubt: "a route for one TOS",
		},
		{
			name:  "only a route for one TOS",
			files: files("default dev a; 10.0.1.0/24 tos 0x10 dev b"),
			want:  "a | b",
			doubt: "a route for one TOS",
		},
		{
			name:  "a route that is not understood, whatever its metric",
			files: files("10.0.1.0/24 dev a; 10.0.1.0/24 dev b metric 9"),
			edit:  func(sw *switchfile.Switch) { sw.Actions[1].Unknown = "is odd" },
			want:  "a route is odd",
		},
	})
}

func TestDeadHops(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name: "a dead route leaves it to the next metric",
			files: files(
				"10.0.1.0/24 dev a dead linkdown; 10.0.1.0/24 dev b metric 1; 10.0.1.0/24 dev c metric 2",
			),
			want: "b",
		},
		{
			name:  "or to a shorter prefix",
			files: files("default dev b; 10.0.1.0/24 dev a dead linkdown"),
			want:  "b",
		},
		{
			name:  "linkdown alone does not",
			files: files("default dev b; 10.0.1.0/24 dev a linkdown"),
			want:  "a",
		},
		{
			name:  "one live hop is enough",
			files: files("default dev c; 10.0.1.0/24 metric 1; \tnexthop dev a dead; \tnexthop dev b"),
			want:  "a+b",
		},
		{
			name:   "a dead equal is no rival",
			files:  files("fd01::/64 dev a metric 1; fd01::/64 dev b metric 1 dead"),
			isIPv6: true,
			want:   "a",
		},
		{
			name: "behind a dead route, IPv6 may prefer a higher metric",
			files: files(
				"fd01::/64 dev a metric 1 dead; fd01::/64 dev b metric 2; fd01::/64 dev c metric 3 pref high",
			),
			isIPv6: true,
			want:   "b | c",
			doubt:  "several routes behind a dead one",
		},
		{
			name:   "but not beside one",
			files:  files("fd01::/64 dev a metric 1 dead; fd01::/64 dev b metric 1; fd01::/64 dev c metric 3"),
			isIPv6: true,
			want:   "b",
		},
	})
}

func TestRoutesForSomeSources(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name: "the longest source wins",
			files: files(
				"fd01::/64 dev a; fd01::/64 from fd00::/16 dev b; fd01::/64 from fd00::/48 dev c metric 9",
			),
			isIPv6: true,
			want:   "c",
		},
		{
			name:   "other sources",
			files:  files("::/0 dev a; fd01::/64 from fd02::/64 dev b"),
			isIPv6: true,
			want:   "a",
		},
		{
			name:   "the route for any source may be passed over",
			files:  files("::/0 dev a; fd01::/64 from fd02::/64 dev b; fd01::/64 dev c"),
			isIPv6: true,
			want:   "a | c",
			doubt:  "a route for other sources",
		},
		{
			name:   "a longer prefix may hide them",
			files:  files("::/0 dev a; fd01::/64 from fd00::/64 dev b; fd01::/80 dev c"),
			isIPv6: true,
			want:   "a | b",
			doubt:  "a route for some sources around",
		},
		{
			name:   "but not from another table",
			files:  files("fd01::/64 from fd00::/64 dev b; fd01::/80 dev c table default"),
			isIPv6: true,
			want:   "b",
		},
		{
			name:   "nor a default route",
			files:  files("::/0 from fd00::/64 dev b; fd01::/80 dev c"),
			isIPv6: true,
			want:   "b",
		},
	})
}

func fromDaemon(sw *switchfile.Switch) { sw.RouteFiles[0].IsKernel = false }

func TestSeveralFiles(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "the kernel's metrics rank across files",
			files: files("10.0.1.0/24 dev a metric 2", "10.0.1.0/24 dev b metric 1"),
			want:  "b",
		},
		{
			name:  "its order does not",
			files: files("10.0.1.0/24 dev a", "10.0.1.0/24 dev b"),
			want:  "a | b",
			doubt: "routes for one prefix in two files",
		},
		{
			name:  "nor do a daemon's metrics",
			files: files("10.0.1.0/24 dev a metric 2", "10.0.1.0/24 dev b metric 1"),
			edit:  fromDaemon,
			want:  "a | b",
			doubt: "routes for one prefix in two files",
		},
		{
			name:  "nor does a daemon's order",
			files: files("10.0.1.0/24 dev a; 10.0.1.0/24 dev b"),
			edit:  fromDaemon,
			want:  "a | b",
			doubt: "two routes with one prefix",
		},
	})
}

func TestChipMarks(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "in the chip",
			files: files("10.0.1.0/24 via 10.9.0.1 dev a rt_offload"),
			want:  "a",
		},
		{
			name:  "refused",
			files: files("default dev b; 10.0.1.0/24 via 10.9.0.1 dev a rt_offload_failed"),
			want:  "not in chip",
		},
		{
			name:  "a refused throw",
			files: files("throw 10.0.1.0/24 rt_offload_failed"),
			want:  "not in chip",
		},
		{
			name:  "unmarked among marked ones",
			files: files("default via 10.9.0.1 dev b rt_offload; 10.0.1.0/24 via 10.9.0.1 dev a"),
			want:  "not in chip",
		},
		{
			name:  "an attached route needs no mark",
			files: files("default via 10.9.0.1 dev b rt_offload; 10.0.1.0/24 dev a"),
			want:  "a",
		},
		{
			name:  "and its mark says nothing",
			files: files("10.9.0.0/24 dev b rt_trap; 10.0.1.0/24 via 10.9.0.1 dev a"),
			want:  "a",
		},
		{
			name:  "nor do those of another family",
			files: files("::/0 via fe80::1 dev b rt_offload; 10.0.1.0/24 via 10.9.0.1 dev a"),
			want:  "a",
		},
		{
			name:  "or table",
			files: files("default via 10.9.0.1 dev b table default rt_offload; 10.0.1.0/24 via 10.9.0.1 dev a"),
			want:  "a",
		},
	})
}

func TestObjects(t *testing.T) {
	const objects = "id 1 via 10.9.0.1 dev a scope link; id 2 via 10.9.1.1 dev b scope link; id 3 group 1/2; " +
		"id 4 blackhole; id 5 group 1/9; id 6 group 1/3"
	checkLookups(t, []lookupCase{
		{
			name:  "one hop",
			files: files("10.0.1.0/24 nhid 1", objects),
			want:  "a",
		},
		{
			name:  "a group",
			files: files("10.0.1.0/24 nhid 3", objects),
			want:  "a+b",
		},
		{
			name:  "a black hole",
			files: files("10.0.1.0/24 nhid 4", objects),
			want:  "blackhole",
		},
		{
			name:  "no file",
			files: files("10.0.1.0/24 nhid 3"),
			want:  "a route has the nhid 3, whose next hops are not shown",
		},
		{
			name:  "a missing member",
			files: files("10.0.1.0/24 nhid 5", objects),
			want:  "a route has the nhid 9, whose next hops are not shown",
		},
		{
			name:  "a nested group",
			files: files("10.0.1.0/24 nhid 6", objects),
			want:  "a route has the nhid 3, whose next hops are not shown",
		},
		{
			name:  "a member that is not understood",
			files: files("10.0.1.0/24 nhid 3", objects),
			edit:  oddObject(2),
			want:  "a route has the nhid 2, which is odd",
		},
		{
			name:  "a group that is not understood",
			files: files("10.0.1.0/24 nhid 3", objects),
			edit:  oddObject(3),
			want:  "a route has the nhid 3, which is odd",
		},
	})
}

func oddObject(number uint32) func(*switchfile.Switch) {
	return func(sw *switchfile.Switch) {
		object := sw.Objects[number]
		object.Unknown = "is odd"
		sw.Objects[number] = object
	}
}
