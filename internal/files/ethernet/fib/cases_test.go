package fib_test

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/iproute"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

// Files are written as ip prints them, with "; " between lines.
const (
	// everyTable makes a file of routes that of `ip route show table all`.
	everyTable = "local 127.0.0.1 dev lo table local proto kernel scope host; "

	firstRule = "0: from all lookup local; "
	mainRule  = "32766: from all lookup main"
	lastRule  = "32767: from all lookup default"
	initial4  = firstRule + mainRule + "; " + lastRule
	initial6  = firstRule + mainRule
)

func rules4(added string) string { return firstRule + added + "; " + mainRule + "; " + lastRule }
func rules6(added string) string { return firstRule + added + "; " + mainRule }

// lookupCase is a packet from 10.0.0.0/24 to 10.0.1.0/24, or from fd00::/64 to fd01::/64, that comes by swp0.
type lookupCase struct {
	name  string
	files []string
	// edit, if set, makes what no file of ip does.
	edit   func(*switchfile.Switch)
	isIPv6 bool
	in     string
	// want has the outcomes in any order, with " | " between them. A route that forwards is its interfaces.
	want string
	// doubt is the start of the reason for several outcomes.
	doubt string
}

func files(texts ...string) []string { return texts }

func read(t *testing.T, texts ...string) *switchfile.Switch {
	t.Helper()
	sw := switchfile.New("leaf0", &switchfile.Prefixes{})
	formats := iproute.Formats()
	for _, text := range texts {
		file := testenv.Must(textio.Peek(testenv.File(t, "file", strings.ReplaceAll(text, "; ", "\n")+"\n")))
		found := slices.IndexFunc(formats, func(f switchfile.Format) bool { return f.Matches(file.Head) })
		if found < 0 {
			t.Fatalf("%q is of no format", text)
		}
		if err := formats[found].Read(sw, file); err != nil {
			t.Fatal(err)
		}
	}
	return sw
}

func checkLookups(t *testing.T, cases []lookupCase) {
	var answer fib.Answer // shared, as it is meant to be
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			sw := read(t, c.files...)
			if c.edit != nil {
				c.edit(sw)
			}
			table := fib.New(sw)
			want := slices.Sorted(strings.SplitSeq(c.want, " | "))
			in := cmp.Or(c.in, "swp0")
			for _, name := range []string{in, table.Entrance(in)} {
				table.Lookup(&answer, c.packet(sw, name))
				if got := describe(sw, &answer); !slices.Equal(got, want) {
					t.Errorf("by %q: got %q, want %q", name, got, want)
				}
				if len(want) > 1 && (c.doubt == "" || !strings.HasPrefix(answer.Doubt, c.doubt)) {
					t.Errorf("by %q: the doubt is %q, want %q", name, answer.Doubt, c.doubt)
				}
			}
		})
	}
}

func (c *lookupCase) packet(sw *switchfile.Switch, in string) *fib.Packet {
	from, to := "10.0.0.0/24", "10.0.1.0/24"
	if c.isIPv6 {
		from, to = "fd00::/64", "fd01::/64"
	}
	return &fib.Packet{From: netip.MustParsePrefix(from), To: fib.Locate(sw.Prefixes, netip.MustParsePrefix(to)), In: in}
}

func describe(sw *switchfile.Switch, answer *fib.Answer) []string {
	var all []string
	for _, o := range answer.Outcomes {
		all = append(all, describeOutcome(sw, o))
	}
	slices.Sort(all)
	return all
}

func describeOutcome(sw *switchfile.Switch, o fib.Outcome) string {
	if o.Kind != fib.Routed {
		words := map[fib.Kind]string{
			fib.NoRoute: "no route", fib.DroppedByRule: "dropped by", fib.UnknownRoute: "a route", fib.UnknownRule: "unknown:",
			fib.NotInChip: "not in chip", fib.UnseenRules: "unseen rules for", fib.UnseenTable: "unseen table",
		}
		return strings.TrimSpace(fmt.Sprint(words[o.Kind], " ", o.Note))
	}

	action := &sw.Actions[sw.Routes[o.Route].Action]
	if action.Type != switchfile.Unicast {
		return string(action.Type)
	}
	var devs []string
	for _, hop := range action.Hops {
		devs = append(devs, hop.Dev)
	}
	return strings.Join(devs, "+")
}
