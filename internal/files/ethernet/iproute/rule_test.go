package iproute

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

func showRules(sw *switchfile.Switch) string {
	var lists []string
	for _, list := range sw.RuleLists {
		var rules []string
		for _, rule := range list {
			rules = append(rules, fieldsSet(rule))
		}
		lists = append(lists, strings.Join(rules, ", "))
	}
	return strings.Join(lists, "\n")
}

func TestFormsOfRulesReadAlike(t *testing.T) {
	wantAlike(t, showRules, "rule.txt", "rule.json")

	got := showRules(readFiles(t, sample(t, "rule.txt")))
	if strings.Count(got, "\n") != 1 || strings.Count(got, "Unknown") != 1 {
		t.Errorf("there should be two lists, with only suppress_ifgroup unknown:\n%s", got)
	}
}

// jsonRule has the priority 0, and is for all sources.
func jsonRule(members string) string { return `{"priority":0,"src":"all",` + members + `}` }

func TestRules(t *testing.T) {
	testReadings(t, readRuleText, readRuleJSON, showRules, []reading{
		{"9:\tnot from 10.0.0.0/8 to 10.1.1.1 iif a oif b [detached] lookup 254",
			`{"priority":9,"not":null,"src":"10.0.0.0","srclen":8,"dst":"10.1.1.1","iif":"a","oif":"b",
			"oif_detached":null,"table":"254"}`,
			"Priority=9 From=10.0.0.0/8 To=10.1.1.1/32 In=a Out=b IsDetached IsInverted Table=main"},
		{"0: from all lookup [l3mdev-table]", jsonRule(`"l3mdev":null`), "ForVRF"},
		{"0: from all lookup [l3mdev-table] unreachable", jsonRule(`"l3mdev":null,"action":"unreachable"`),
			"ForVRF Action=3"},
		{"0: from all lookup 7 blackhole", jsonRule(`"table":"7","action":"6"`), "Action=3"},
		{"0: from all lookup 7 suppress_prefixlength 0 realms 1/2 proto zebra",
			jsonRule(`"table":"7","suppress_prefixlen":0,"flow_to":"2","protocol":"zebra"`), "Table=7 SuppressBelow=1"},
		{"0: from all goto 9", jsonRule(`"goto":9`), "Action=1 Target=9"},
		{"0: from all goto 9 [unresolved]", jsonRule(`"goto":9,"unresolved":null`), "Action=2"},
		{"0: from all uidrange 1-2 nop", jsonRule(`"uid_start":1,"uid_end":2,"nop":null`),
			"OtherCondition=uidrange Action=2"},
		{"0: from all lookup 7 dscp 0x1/0x3", jsonRule(`"table":"7","dscp":"1","dscp_mask":"0x3"`),
			"OtherCondition=dscp Table=7"},
		{"0: from all lookup 7 flowlabel 0x1", jsonRule(`"table":"7","flowlabel":"0x1"`),
			"OtherCondition=flowlabel Table=7"},
		{"1: from all lookup 7\n1: from all lookup 8\n0: from all lookup 9", "",
			"Priority=1 Table=7, Priority=1 Table=8\nTable=9"},
		{"", jsonRule(`"table":"7"`) + "," + jsonRule(`"table":"8"`) + "][" + jsonRule(`"table":"9"`),
			"Table=7, Table=8\nTable=9"},
	})
}

func TestEachFileStartsAListOfRules(t *testing.T) {
	if sw := readFiles(t, "0: from all lookup 7\n", "1: from all lookup 8\n"); len(sw.RuleLists) != 2 {
		t.Errorf("the lists are\n%s", showRules(sw))
	}
}

func TestUnknownRules(t *testing.T) {
	showUnknown := func(sw *switchfile.Switch) string { return sw.RuleLists[0][0].Unknown }
	testReadings(t, readRuleText, readRuleJSON, showUnknown, []reading{
		{"0: from all odd lookup 7", "", `has the unknown word "odd"`},
		{"", jsonRule(`"odd":1,"table":"7"`), `has the unknown key "odd"`},
		{"", jsonRule(`"table":"7","dstlen":8`), `has "dstlen", which is not understood there`},
		{"0: from all throw", jsonRule(`"action":"throw"`), `has the unknown action "throw"`},
		{"0: from all lookup 7 lookup 8", jsonRule(`"table":"7","table":"8"`), `has "table" twice`},
		{"0: from all lookup 7 suppress_ifgroup 3", jsonRule(`"table":"7","suppress_ifgroup":"3"`),
			"suppresses routes by the group of their interface"},
		{"0: from all lookup 7 map-to 10.0.0.1", jsonRule(`"masquerade":null`), "translates addresses"},
		{"0: from all goto none", jsonRule(`"goto":"none"`), "has a goto without a target"},
		{"0: from all to 0/8 nop", jsonRule(`"dst":"0","dstlen":8,"nop":null`),
			`is for the addresses "0/8", which are no prefix`},
		{"0: from all iif a", jsonRule(`"iif":"a"`), "has neither a table nor an action"},
		{"0: from all nop prohibit", jsonRule(`"l3mdev":null,"table":"7"`), "has more than one action"},
	})
}

func TestRefusedRules(t *testing.T) {
	testRefusals(t, readRuleText, []refusal{
		{"0: from all lookup local\n9: from all lookup 1", "2: the last line has no ending"},
		{"0: from all lookup\n", "1: lookup has no value"},
		{"from all lookup 7\n", "1: the line does not start with a priority"},
		{"x: from all lookup 7\n", `1: the priority "x" is no number`},
		{"0: from all goto x\n", `1: the target "x" is no number`},
		{"0: from all lookup 7 suppress_prefixlength x\n", `1: the suppress_prefixlength "x" is no number`},
	})
	testRefusals(t, readRuleJSON, []refusal{
		{`[{"src":"all","table":"7"}]`, "1: the rule has no priority"},
		{jsonRule(`"not":false`), `1: the value of "not" is not of the kind`},
		{jsonRule(`"iif":""`), "1: an interface has no name"},
	})
}
