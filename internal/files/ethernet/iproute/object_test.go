package iproute

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

func showObjects(sw *switchfile.Switch) string {
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(sw.Objects)) {
		lines = append(lines, fmt.Sprint(id, " ", fieldsSet(sw.Objects[id])))
	}
	return strings.Join(lines, "\n")
}

func TestFormsOfObjectsReadAlike(t *testing.T) {
	wantAlike(t, showObjects, "nexthop.txt", "nexthop.json")
	wantAlike(t, showObjects, "route-details.txt", "route-details.json")

	alone := readFiles(t, sample(t, "nexthop.txt"))
	withRoutes := readFiles(t, sample(t, "nexthop.txt"), sample(t, "route-details.json"))
	if !reflect.DeepEqual(alone.Objects, withRoutes.Objects) {
		t.Errorf("the routes' details change the objects to\n%s", showObjects(withRoutes))
	}
}

func TestObjects(t *testing.T) {
	testReadings(t, readObjectText, readObjectJSON, showObjects, []reading{
		{"id 1 via fe80::1 dev a scope link proto zebra dead onlink offload linkdown",
			`{"id":1,"gateway":"fe80::1","dev":"a","flags":["dead","onlink","offload","linkdown"]}`,
			"1 Dev=a Gateway=fe80::1 IsOnLink IsDead IsLinkDown"},
		{"id 1 blackhole", `{"id":1,"blackhole":null}`, "1 IsBlackhole"},
		{"id 1 group 2,5/3 type resilient buckets 8 hw_stats off used off\n  stats:\n    id 2 packets 0",
			`{"id":1,"group":[{"id":2,"weight":5},{"id":3}],"type":"resilient","resilient_args":{"buckets":8}}`,
			"1 Members=[2 3]"},
		{"id 1  encap ip id 7 dst 10.9.9.9 \n\tvxlan_opts 5 dev a", `{"id":1,"encap":"ip","id":7,"dev":"a"}`,
			"1 Dev=a IsEncapsulated"},
		{"id 1 via 10.0.0.1 fdbhw_stats off", `{"id":1,"gateway":"10.0.0.1","fdb":null}`,
			"1 Gateway=10.0.0.1 Unknown=is for a bridge's table (fdb)"},
		{"id 1 dev a odd", "", `1 Dev=a Unknown=has the unknown word "odd"`},
		{"", `{"id":1,"group":[{"id":2,"odd":1}]}`, `1 Members=[2] Unknown=has the unknown key "odd"`},
		{"id 1 group 2 type odd", `{"id":1,"group":[{"id":2}],"type":"odd"}`,
			`1 Members=[2] Unknown=has the unknown type "odd"`},
		{"id 1 group 2 dev a", "", "1 Dev=a Members=[2] Unknown=is more than one of a hop, a black hole and a group"},
		{"id 1 dev a rt_offload_failed", "", "1 Dev=a Unknown=could not be loaded into the chip"},
		{"id 1 dev a\nid 1 dev b\nid 1 dev b", "", "1 Dev=b Unknown=is listed twice, and not alike"},
	})
}

func TestRefusedObjects(t *testing.T) {
	testRefusals(t, readObjectText, []refusal{
		{"id 1 dev a\nid 2 group 1/2", "2: the last line has no ending"},
		{"id 1 via 10.0.0.1\n", "1: the next hop has no dev"},
		{"dev a\n", "1: the next hop has no id"},
		{"id x dev a\n", `1: the id "x" is no number`},
		{"id 1 group 2/\n", `1: the member "" is no number`},
		{"id 1 group 2,\n", `1: the weight "" is no number`},
	})
	testRefusals(t, readObjectJSON, []refusal{
		{`[{"id":1,"group":[]}]`, `1: the member "" is no number`},
		{`[{"id":1,"group":[2]}]`, "1: an item is not an object"},
	})
}
