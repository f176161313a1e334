package frr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/frr"
)

const (
	forwards = `"protocol":"bgp","selected":true,"installed":true,"table":254`
	upward   = `"ip":"10.1.0.1","interfaceName":"swp1","active":true,"fib":true`
	read     = "10.0.0.0/24 proto bgp | 10.1.0.1 swp1"
	unloaded = "10.0.0.0/24 proto bgp not-in-chip | 10.1.0.1 swp1"
	loaded   = "10.0.0.0/24 proto bgp in-chip | 10.1.0.1 swp1"
	inRed    = "10.0.0.0/24 table red proto bgp | 10.1.0.1 swp1\nred vrf table red\nswp1 plain master red"
)

// document has one route, with these keys and these hops. Of a key that stands twice, the last counts.
func document(keys string, hops ...string) string {
	return fmt.Sprintf("{\n\"10.0.0.0/24\":[{%s,\"nexthops\":[{%s}]}]}\n", keys, strings.Join(hops, "},{"))
}

var plain = document(forwards, upward)

var jsonReadings = []reading{
	{"documents and prompts", "leaf1# show ip route json\n{}" + plain + "$ show ipv6 route json\n{}\nleaf1#", read},
	{"VRFs as keys", `{"blue":{},"red":` + plain + `}`, inRed},
	{"VRFs and tables as keys", `{"default":{"7":` + document(forwards+`,"table":7`, upward) + `}}`,
		"10.0.0.0/24 table 7 proto bgp | 10.1.0.1 swp1"},
	{"a VRF by name", document(forwards+`,"vrfId":5,"vrfName":"red","table":1001`, upward), inRed},
	{"a VRF by number", document(forwards+`,"vrfId":5,"table":1001`, upward+`,"vrf":"blue"`),
		"10.0.0.0/24 table 1001 proto bgp | 10.1.0.1 swp1\n1001 vrf table 1001"},
	{"a renamed default VRF", document(forwards+`,"vrfId":0,"vrfName":"global"`, upward), read},
	{"a source as the key", document(forwards+`,"prefix":"fd00::/64 from fd01::/64"`, upward+`,"source":"fd02::1"`),
		"fd00::/64 from fd01::/64 proto bgp src fd02::1 | 10.1.0.1 swp1"},
	{"release 7.0", document(`"protocol":"bgp","selected":true`, upward), read},
	{"a hop that is shared with an installed route", document(`"protocol":"bgp","table":254`, upward), ""},

	{"offloaded", document(forwards+`,"offloaded":true`, upward), loaded},
	{"trapped", document(forwards+`,"trapped":true`, upward), loaded},
	{"not offloaded", document(forwards+`,"offloaded":false`, upward), unloaded},
	{"queued", document(forwards+`,"offloaded":true,"queued":true`, upward), unloaded},
	{"failed", document(forwards+`,"failed":true`, upward), unloaded},
	{"removed", document(forwards+`,"kernelRemoved":true`, upward), unloaded},
	{"out of sync", document(forwards+`,"nexthopGroupId":4,"internalFlags":1032`, upward), unloaded},
	{"the same bit in 7.2", document(forwards+`,"internalFlags":1032`, upward), read},
	{"not installed", document(forwards+`,"installed":false`, upward), unloaded},
	{"a hop outside the FIB", document(forwards, upward, `"interfaceName":"swp2","active":true`), unloaded},

	{"hops that do not forward", document(forwards+`,"backupNexthops":[{"interfaceName":"swp5","fib":true}]`,
		`"ip":"10.9.0.1","active":true,"recursive":true,"fib":true`, upward+`,"resolver":true,"backupIndex":[0]`,
		`"interfaceName":"swp2","fib":true`, `"interfaceName":"swp3","active":true,"duplicate":true`), read},
	{"flags", document(forwards, upward+`,"onLink":true,"linkDown":true,"labels":[3]`), read + " onlink linkdown"},
	{"labels", document(forwards, upward+`,"labels":[3,16]`), read + " encap"},
	{"segments", document(forwards, upward+`,"seg6":{"segs":"fc00::1"}`), read + " encap"},
	{"a local segment", document(forwards, upward+`,"seg6local":{"action":"End"}`), read + " encap"},
	{"prohibit in 8", document(forwards, `"fib":true,"active":true,"unreachable":true,"admin-prohibited":true`),
		"prohibit 10.0.0.0/24 proto bgp"},
	{"prohibit in 10", document(forwards, `"fib":true,"active":true,"unreachable":true,"adminProhibited":true`),
		"prohibit 10.0.0.0/24 proto bgp"},

	{"a route's key", document(forwards+`,"y":1,"x":1,"asPath":""`, upward), read + ` ? has the unknown key "x"`},
	{"a hop's key", document(forwards, upward+`,"vni":1`), read + ` ? has the unknown key "vni"`},
	{"a protocol", document(forwards+`,"protocol":"x"`, upward),
		`10.0.0.0/24 | 10.1.0.1 swp1 ? has the unknown protocol "x"`},
	{"hidden hops", document(forwards+`,"internalNextHopNum":2`, upward), read + " ? lists 1 next hops, but counts 2"},
}

func TestJSON(t *testing.T) {
	for _, reading := range jsonReadings {
		reading.check(t, reading.file)
	}
}

func TestJSONRefusals(t *testing.T) {
	const twoTables = `{"10.0.0.0/24":[{"table":7,"nexthops":[]},{"table":8,"nexthops":[]}]}`
	for _, refusal := range []refusal{
		{"leaf1# show ip route json\n", 0, "holds no JSON object"},
		{"leaf1# show ip route 10.0.0.0/24 json\n" + plain, 1, "may not list all"},
		{plain + "% Unknown command\n", 3, "not valid JSON"},
		{`{"asic0":` + plain + "}", 1, "several ASICs"},
		{"{\n" + `"10.0.0.0/24":[]}`, 2, "has no list of routes"},
		{`{"10.0.0.0/24":{}}`, 1, "has no list of routes"},
		{`{"warning":"no such VRF"}`, 1, "not of the kind"},
		{`{"a":{"b":{"c":{"d":{}}}}}`, 1, "not of the kind"},
		{document(forwards+`,"selected":"yes"`, upward), 2, "not of the kind"},
		{`{"10.0.0.0/24":[{"protocol":"bgp"}]}`, 1, `without "brief"`},
		{twoTables, 1, "different prefixes or tables"},
		{document(forwards+`,"prefix":"10.0.0.0"`, upward), 2, "is no prefix"},
		{document(`"vrfId":5`, upward), 2, "neither the name nor the table"},
		{document(`"vrfName":"local"`, upward), 2, "cannot be told from the kernel's table"},
		{plain + document(forwards, upward+`,"ip":"10.1.0.2"`), 4, "listed twice"},
	} {
		refusal.check(t, asJSON)
	}
}

func TestJSONCutAnywhereIsRefused(t *testing.T) {
	for end := 1; end < len(strings.TrimSpace(plain)); end++ {
		_, err := readAs(t, asJSON, plain[:end])
		if err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("%q gives %v", plain[:end], err)
		}
	}
}

func TestOutputWithoutRoutesIsEmpty(t *testing.T) {
	for text, want := range map[string]bool{
		"{}\n{\n}\n":                         true,
		`{"blue":{} ,"default":{},"red":{}}`: true,
		`{"default":{"10.0.0.0/8":[]}}`:      false,
	} {
		if got := frr.IsEmpty([]byte(text)); got != want {
			t.Errorf("IsEmpty(%q) is %t", text, got)
		}
	}
}
