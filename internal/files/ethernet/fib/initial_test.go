package fib_test

import "testing"

func TestBeforeAnyRuleIsAdded(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "the local table comes first",
			files: files("local 10.0.1.0/24 dev lo table local; 10.0.1.0/24 dev a", initial4),
			want:  "local",
		},
		{
			name:  "a longer main route may win",
			files: files("10.0.0.0/16 dev b table local; 10.0.1.0/24 dev a", initial4),
			want:  "a | b",
			doubt: "a local route around",
		},
		{
			name:  "also if the rules are not shown",
			files: files("10.0.0.0/16 dev b table local; 10.0.1.0/24 dev a"),
			want:  "a | b",
			doubt: "a local route around",
		},
		{
			name: "also behind a dead local route",
			files: files(
				"10.0.0.0/16 dev b table local; 10.0.1.0/24 dev c table local dead; 10.0.0.0/23 dev a",
				initial4,
			),
			want:  "a | b",
			doubt: "a local route around",
		},
		{
			name:  "but not after a rule",
			files: files("10.0.0.0/16 dev b table local; 10.0.1.0/24 dev a", rules4("5: from all nop")),
			want:  "b",
		},
		{
			name:   "nor in IPv6",
			files:  files("fd01::/16 dev b table local; fd01::/64 dev a", initial4, initial6),
			isIPv6: true,
			want:   "b",
		},
		{
			name:  "throw in the local table",
			files: files("throw 10.0.1.0/24 table local; 10.0.1.0/24 dev a", initial4),
			want:  "a route in the local table passes packets on",
		},
		{
			name:  "a drop may leave it to the table called default",
			files: files("blackhole 10.0.1.0/24; default dev a table default", initial4),
			want:  "a | blackhole",
			doubt: "a route in the table called default",
		},
		{
			name:  "but not after a rule either",
			files: files("blackhole 10.0.1.0/24; default dev a table default", rules4("5: from all nop")),
			want:  "blackhole",
		},
		{
			name:  "IPv4 may follow a deleted rule",
			files: files("10.0.1.0/24 dev a", firstRule+lastRule),
			want:  "a | no route",
			doubt: "a deleted rule",
		},
		{
			name:   "and so may IPv6",
			files:  files("fd01::/64 dev a", initial4, firstRule),
			isIPv6: true,
			want:   "a | no route",
			doubt:  "a deleted rule",
		},
		{
			name:   "but not a replaced one",
			files:  files("fd01::/64 dev a", initial4, firstRule+"5: from all nop"),
			isIPv6: true,
			want:   "no route",
		},
	})
}
