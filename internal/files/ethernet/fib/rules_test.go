package fib_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// twoTables sends the packets of both families to a by the main table, and to b by table 7.
const twoTables = everyTable + "10.0.1.0/24 dev a; 10.0.0.0/16 dev b table 7; fd01::/64 dev a; fd01::/16 dev b table 7"

func TestConditions(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "none",
			files: files(twoTables, rules4("5: from all lookup 7")),
			want:  "b",
		},
		{
			name:  "its source",
			files: files(twoTables, rules4("5: from 10.0.0.0/23 lookup 7")),
			want:  "b",
		},
		{
			name:  "a longer source",
			files: files(twoTables, rules4("5: from 10.0.0.0/25 lookup 7")),
			want:  "a",
		},
		{
			name:  "its destination",
			files: files(twoTables, rules4("5: from all to 10.0.1.0/24 lookup 7")),
			want:  "b",
		},
		{
			name:  "another destination",
			files: files(twoTables, rules4("5: from all to 10.0.0.0/24 lookup 7")),
			want:  "a",
		},
		{
			name:  "its interface",
			files: files(twoTables, rules4("5: from all iif swp0 lookup 7")),
			want:  "b",
		},
		{
			name:  "another interface",
			files: files(twoTables, rules4("5: from all iif swp1 lookup 7")),
			want:  "a",
		},
		{
			name:  "a detached interface",
			files: files(twoTables, rules4("5: from all iif swp0 [detached] lookup 7")),
			want:  "a",
		},
		{
			name:  "all must be met",
			files: files(twoTables, rules4("5: from 10.0.0.0/24 iif swp1 lookup 7")),
			want:  "a",
		},
		{
			name:  "not all are met",
			files: files(twoTables, rules4("5: not from 10.0.0.0/24 iif swp1 lookup 7")),
			want:  "b",
		},
		{
			name:  "not, where all are met",
			files: files(twoTables, rules4("5: not from 10.0.0.0/24 lookup 7")),
			want:  "a",
		},
		{
			name:  "oif, for a forwarded packet",
			files: files(twoTables, rules4("5: from all oif a lookup 7")),
			want:  "a",
		},
		{
			name:  "oif, for the switch's own",
			files: files(twoTables, rules4("5: from all oif a lookup 7")),
			in:    "lo",
			want:  "a | b",
			doubt: "rule 5, which takes only some",
		},
		{
			name:  "a mark",
			files: files(twoTables, rules4("5: from all fwmark 0x1 lookup 7")),
			want:  "a | b",
			doubt: "rule 5, which takes only some",
		},
		{
			name:  "not a mark",
			files: files(twoTables, rules4("5: not from all fwmark 0x1 lookup 7")),
			want:  "a | b",
			doubt: "rule 5, which takes only some",
		},
		{
			name:  "a mark, from elsewhere",
			files: files(twoTables, rules4("5: from 10.0.2.0/24 fwmark 0x1 lookup 7")),
			want:  "a",
		},
		{
			name:  "a mark that leads to no route",
			files: files(twoTables, rules4("4: from all fwmark 0x2 lookup 8; 5: from all fwmark 0x1 lookup 7")),
			want:  "a | b",
			doubt: "rule 5, which takes only some",
		},
		{
			name:  "a rule that is not understood",
			files: files(twoTables, rules4("5: from 10.0.2.0/24 lookup 7")),
			edit:  func(sw *switchfile.Switch) { sw.RuleLists[0][1].Unknown = "is odd" },
			want:  "unknown: rule 5 is odd",
		},
	})
}

func TestActions(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "drop",
			files: files(twoTables, rules4("5: from all prohibit")),
			want:  "dropped by rule 5",
		},
		{
			name:  "nop",
			files: files(twoTables, rules4("5: from all nop")),
			want:  "a",
		},
		{
			name: "goto",
			files: files(
				twoTables,
				rules4("5: from all goto 7; 6: from all blackhole; 7: from all lookup 7; 7: from all prohibit"),
			),
			want: "b",
		},
		{
			name:  "goto no rule",
			files: files(twoTables, rules4("5: from all goto 7 [unresolved]; 6: from all blackhole")),
			want:  "dropped by rule 6",
		},
		{
			name:  "goto for some",
			files: files(twoTables, rules4("5: from all fwmark 0x1 goto 32766; 6: from all lookup 7")),
			want:  "a | b",
			doubt: "rule 5, which takes only some",
		},
		{
			name:  "an empty table",
			files: files(twoTables, rules4("5: from all lookup 8")),
			want:  "a",
		},
		{
			name:  "suppressed",
			files: files(twoTables, rules4("5: from all lookup 7 suppress_prefixlength 16")),
			want:  "a",
		},
		{
			name:  "just too long to be suppressed",
			files: files(twoTables, rules4("5: from all lookup 7 suppress_prefixlength 15")),
			want:  "b",
		},
		{
			name: "IPv4 suppresses no drop",
			files: files(
				everyTable+"10.0.1.0/24 dev a; blackhole default table 7",
				rules4("5: from all lookup 7 suppress_prefixlength 0"),
			),
			want: "blackhole",
		},
		{
			name: "IPv6 may",
			files: files(
				everyTable+"fd01::/64 dev a; blackhole ::/0 table 7",
				initial4,
				rules6("5: from all lookup 7 suppress_prefixlength 0"),
			),
			isIPv6: true,
			want:   "a | blackhole",
			doubt:  "a suppressed route",
		},
		{
			name: "throw",
			files: files(
				everyTable+"10.0.1.0/24 dev a; throw 10.0.1.0/24 table 7; default dev b table 7",
				rules4("5: from all lookup 7"),
			),
			want: "a",
		},
		{
			name:  "no rule for the main table",
			files: files(twoTables, firstRule+"5: from all nop; "+lastRule),
			want:  "no route",
		},
	})
}

func TestFamiliesOfRules(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "IPv4 by its last rule",
			files: files(twoTables, rules4("5: from all lookup 7"), initial6),
			want:  "b",
		},
		{
			name:   "and the other list is for IPv6",
			files:  files(twoTables, rules4("5: from all lookup 7"), initial6),
			isIPv6: true,
			want:   "a",
		},
		{
			name:   "IPv6 by its addresses",
			files:  files(twoTables, rules6("5: from fd00::/16 lookup 7"), initial6),
			isIPv6: true,
			want:   "b",
		},
		{
			name:  "and the other list is for IPv4",
			files: files(twoTables, rules6("5: from fd00::/16 lookup main"), rules6("5: from all lookup 7")),
			want:  "b",
		},
		{
			name:  "two unclear lists",
			files: files(twoTables, rules6("5: from all lookup 7"), initial6),
			want:  "a | b",
			doubt: "rules that may be for IPv4 or for IPv6",
		},
		{
			name:  "one unclear list",
			files: files("10.0.1.0/24 dev a", rules6("5: from all blackhole")),
			want:  "a | dropped by rule 5",
			doubt: "rules that",
		},
		{
			name:  "one unclear list twice",
			files: files(twoTables, initial6, initial6),
			want:  "unseen rules for 7",
		},
		{
			name:  "a third list",
			files: files(twoTables, initial4, rules6("5: from fd00::/16 nop"), rules6("5: from all lookup 7")),
			want:  "a | b",
			doubt: "rules that may be",
		},
		{
			name:   "IPv6 with the last rule of IPv4",
			files:  files("fd01::/64 dev a", initial4, rules4("5: from all blackhole")),
			isIPv6: true,
			want:   "a | dropped by rule 5",
			doubt:  "rules that",
		},
	})
}

func TestWhatIsNotShown(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "rules, beside a table with a route",
			files: files(twoTables),
			want:  "unseen rules for 7",
		},
		{
			name:   "the rules of the other family",
			files:  files(twoTables, initial4),
			isIPv6: true,
			want:   "unseen rules for 7",
		},
		{
			name:  "rules, beside a table without one",
			files: files(everyTable + "10.0.1.0/24 dev a; 10.0.2.0/24 dev b table 7"),
			want:  "a",
		},
		{
			name:  "a table that no shown rule leads to",
			files: files(twoTables, initial4),
			want:  "a",
		},
		{
			name:  "a table",
			files: files("10.0.1.0/24 dev a", rules4("5: from all lookup 7")),
			want:  "unseen table 7",
		},
		{
			name:  "a table for other packets",
			files: files("10.0.1.0/24 dev a", rules4("5: from 10.0.2.0/24 lookup 7")),
			want:  "a",
		},
		{
			name:  "IPv4 usually ends with the table called default",
			files: files("10.0.1.0/24 dev a table default"),
			want:  "a",
		},
		{
			name:   "IPv6 might",
			files:  files("fd01::/64 dev a table default"),
			isIPv6: true,
			want:   "a | no route",
			doubt:  "rules that are not shown",
		},
	})
}
