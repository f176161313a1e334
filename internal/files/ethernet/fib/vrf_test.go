package fib_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

const (
	// routesOfVRF has swp0 in table 10, which leads to b. The main table leads to a.
	routesOfVRF   = everyTable + "10.0.1.0/24 dev a; 10.0.1.0/24 via 10.0.0.2 dev b table 10; " + attachedInVRF
	attachedInVRF = "10.0.0.0/24 dev swp0 table 10 proto kernel scope link"
	byVRF         = "1000: from all lookup [l3mdev-table]"
)

// inRed lists swp0 and swp1 as the members of a VRF. Its table may be "".
func inRed(table string) func(*switchfile.Switch) {
	return func(sw *switchfile.Switch) {
		sw.Links["red"] = switchfile.Link{Kind: switchfile.VRF, Table: table}
		sw.Links["swp0"] = switchfile.Link{Master: "red"}
		sw.Links["swp1"] = switchfile.Link{Master: "red"}
	}
}

func TestVRFsByLinks(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "a member",
			files: files(routesOfVRF, rules4(byVRF)),
			edit:  inRed("10"),
			in:    "swp1",
			want:  "b",
		},
		{
			name:  "no member",
			files: files(routesOfVRF, rules4(byVRF)),
			edit:  inRed("10"),
			in:    "swp2",
			want:  "a",
		},
		{
			name:  "the table of a member's routes",
			files: files(routesOfVRF, rules4(byVRF)),
			edit:  inRed(""),
			want:  "b",
		},
		{
			name:  "a table with its name",
			files: files(everyTable+"10.0.1.0/24 dev a; 10.0.1.0/24 dev b table red", rules4(byVRF)),
			edit:  inRed("10"),
			want:  "b",
		},
		{
			name:  "its table is not shown",
			files: files("10.0.1.0/24 dev a", rules4(byVRF)),
			edit:  inRed("10"),
			want:  "unseen table red",
		},
		{
			name:  "it falls through",
			files: files(everyTable+"10.0.1.0/24 dev a; 10.0.2.0/24 dev b table 10", rules4(byVRF)),
			edit:  inRed("10"),
			want:  "a",
		},
		{
			name:  "no rule leads to its table",
			files: files(routesOfVRF, initial4),
			edit:  inRed("10"),
			want:  "a",
		},
		{
			name:  "a rule for its name",
			files: files(routesOfVRF, rules4("5: from all iif red lookup 10")),
			edit:  inRed("10"),
			want:  "b",
		},
		{
			name:  "a rule for a member",
			files: files(routesOfVRF, rules4("5: from all iif swp0 lookup 10")),
			edit:  inRed("10"),
			want:  "a | b",
			doubt: "rule 5",
		},
		{
			name:  "a rule for another member",
			files: files(routesOfVRF, rules4("5: from all iif swp1 lookup 10")),
			edit:  inRed("10"),
			want:  "a",
		},
		{
			name:  "a rule for oif",
			files: files(routesOfVRF, rules4("5: from all oif red lookup 10")),
			edit:  inRed("10"),
			want:  "a | b",
			doubt: "rule 5",
		},
		{
			name:  "an inverted rule, outside it",
			files: files(routesOfVRF, rules4("5: not from all lookup [l3mdev-table]")),
			edit:  inRed("10"),
			in:    "swp2",
			want:  "a",
		},
	})
}

func TestVRFsByRoutes(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "a member",
			files: files(routesOfVRF, rules4(byVRF)),
			want:  "b",
		},
		{
			name:  "no member",
			files: files(routesOfVRF, rules4(byVRF)),
			in:    "swp2",
			want:  "a",
		},
		{
			name:  "without rules",
			files: files(routesOfVRF),
			want:  "b",
		},
		{
			name:  "without rules, it may fall through",
			files: files(everyTable + "10.0.1.0/24 dev a; " + attachedInVRF),
			want:  "a | dropped by the end of its VRF",
			doubt: "rules that are not shown",
		},
		{
			name:  "without rules, the local table may come first",
			files: files(routesOfVRF + "; local 10.0.1.0/24 dev lo table local"),
			want:  "b | local",
			doubt: "rules that are not shown",
		},
		{
			name:  "a copy of a route in the main table",
			files: files(routesOfVRF + "; 10.0.0.0/24 dev swp0 proto kernel"),
			want:  "unseen rules for 10",
		},
		{
			name:  "an interface that is listed without a master",
			files: files(routesOfVRF, rules4(byVRF)),
			edit:  func(sw *switchfile.Switch) { sw.Links["swp0"] = switchfile.Link{} },
			want:  "a",
		},
		{
			name: "a rule for what may be its own interface",
			files: files(
				routesOfVRF+"; 10.0.2.0/24 dev red table 10 proto kernel",
				rules4("5: from all iif red lookup 10"),
			),
			want:  "a | b",
			doubt: "rule 5",
		},
	})
}
