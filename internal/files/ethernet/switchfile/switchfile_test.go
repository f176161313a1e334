package switchfile_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

func TestRoutesShareOnlyEqualActions(t *testing.T) {
	sw := switchfile.New("leaf0", &switchfile.Prefixes{})
	writer := sw.StartRoutes(switchfile.RouteFile{Name: "route.txt"})
	live := writer.Number(switchfile.Hop{Dev: "swp1"})
	dead := writer.Number(switchfile.Hop{Dev: "swp1", IsDead: true})
	prefix := netip.MustParsePrefix("10.0.0.0/8")
	for _, entry := range []switchfile.Entry{
		{Prefix: prefix, Hops: []switchfile.HopNumber{live}},
		{Prefix: prefix, Hops: []switchfile.HopNumber{live}, Table: "255", Metric: 20},
		{Prefix: prefix, Hops: []switchfile.HopNumber{dead}, Table: "red"},
		{Prefix: prefix, Hops: []switchfile.HopNumber{live}, Table: "254", Traits: switchfile.Traits{HasTOS: true}},
	} {
		if err := writer.Add(&entry); err != nil {
			t.Fatal(err)
		}
	}

	red, isKnown := sw.FindTable("red")
	want := []switchfile.Route{{}, {Table: switchfile.LocalTable, Metric: 20}, {Action: 1, Table: red}, {Action: 2}}
	if !isKnown || !slices.Equal(sw.Routes, want) {
		t.Errorf("the routes are %+v, and not %+v", sw.Routes, want)
	}
}

func TestParsePrefix(t *testing.T) {
	for text, want := range map[string]string{"10.1.2.3/8": "10.0.0.0/8", "::1": "::1/128", "10/8": "", "x": ""} {
		prefix, err := switchfile.ParsePrefix(text)
		if (err != nil) != (want == "") || err == nil && prefix.String() != want {
			t.Errorf("%s gives %v and %v, and not %q", text, prefix, err, want)
		}
	}
}

func TestEachItem(t *testing.T) {
	type item struct{ N int }
	for text, want := range map[string]string{
		`[{"N":1},{"N":2}] [] {"N":3}`: "[1 2 3] <nil>",
		"[{\"N\":1},\n{\"N\"":          ":2: the JSON is cut off",
		"[\n\n{\"N\":\"x\"}]":          ":3: the value at /0/N is not of the kind",
		"[\n{N}]":                      ":2: not valid JSON",
	} {
		file, err := textio.Peek(testenv.FileIn(t, t.TempDir(), "items.json", text))
		if err != nil {
			t.Fatal(err)
		}
		var numbers []int
		err = switchfile.EachItem(file, nil, func(i *item) error {
			numbers = append(numbers, i.N)
			return nil
		})
		if got := fmt.Sprint(numbers, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, and not %s", text, got, want)
		}
	}
}
