package ethernet

import (
	"bytes"
	"errors"
	json "github.com/go-json-experiment/json/v1"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

// The files in testdata are the output of iproute2 6.1, in network namespaces.

func textOfFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// capturedFile is one of a virtual switch that ran FRR and lldpd.
func capturedFile(t testing.TB, name string) string {
	return textOfFile(t, testenv.Path("testdata", "ethernet", "clos4x2-healthy", "leaf0", name))
}

// parser reads texts through one file, as a folder for each would slow the fuzzer down.
type parser struct{ path string }

func newParser(t testing.TB) parser { return parser{path: filepath.Join(t.TempDir(), "input")} }

// parse gives nil for a text that is refused, and demands that the error names the file.
func (p parser) parse(t testing.TB, kind Kind, text string) *Capture {
	t.Helper()
	d := &device{foreignTables: map[string]string{}, links: map[string]link{}}
	capture := &Capture{devices: []*device{d}, numbers: map[netip.Prefix]int32{}}
	err := capture.readFile(d, File{Source: saved(t, p.path, text), Kind: kind})
	if err == nil {
		return capture
	}
	if fault, ok := errors.AsType[*textio.Error](err); !ok || fault.File != p.path {
		t.Fatalf("the error does not name the file: %v", err)
	}
	return nil
}

func (p parser) mustParse(t testing.TB, kind Kind, text string) *Capture {
	t.Helper()
	capture := p.parse(t, kind, text)
	if capture == nil {
		t.Fatalf("this is refused as %s:\n%s", kind, text)
	}
	return capture
}

// seed adds a text that the parser must accept, as one that is refused would test nothing.
func (p parser) seed(f *testing.F, kind Kind, text string) {
	f.Helper()
	p.mustParse(f, kind, text)
	f.Add(text)
}

type object = map[string]any

func marshalled(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantPrintable(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if name != textio.Printable(name) {
			t.Errorf("the name %q could steer a terminal", name)
		}
	}
}

// mainRoute is a row with all that its numbers stand for.
type mainRoute struct {
	prefix netip.Prefix
	metric uint32
	group
}

// mainTable lists the routes of a capture's one switch. It demands what the later steps rely on.
func mainTable(t *testing.T, capture *Capture) (routes []mainRoute) {
	t.Helper()
	d := capture.devices[0]
	for _, r := range d.rows {
		route := mainRoute{prefix: capture.prefixes[r.prefix], metric: r.metric, group: d.groups[r.group]}
		if !route.prefix.IsValid() || route.prefix != route.prefix.Masked() {
			t.Errorf("%v is no prefix", route.prefix)
		}
		if len(route.hops) == 0 && route.discards == "" && route.unsure == "" {
			t.Errorf("the route for %v does nothing", route.prefix)
		}
		for _, hop := range route.hops {
			wantPrintable(t, hop.dev)
			if hop.dev == "" || hop.dead {
				t.Errorf("the route for %v keeps the next hop %+v", route.prefix, hop)
			}
		}
		routes = append(routes, route)
	}
	return routes
}

func (r mainRoute) asJSON() object {
	route := object{"dst": r.prefix.String(), "metric": r.metric, "type": r.discards}
	if r.unsure != "" {
		route["nhid"] = 1
	}
	if strings.Contains(r.unsure, "TOS") {
		route["tos"] = "0x10"
	}
	var hops []object
	for _, h := range r.hops {
		hop := object{"dev": h.dev}
		if h.isV6 {
			hop["gateway"] = h.gateway.String()
		} else if h.gateway.IsValid() {
			hop["via"] = object{"host": h.gateway.String()}
		}
		if h.linkDown {
			hop["flags"] = []string{"linkdown"}
		}
		if h.encapsulated {
			hop["encap"] = "mpls"
		}
		hops = append(hops, hop)
	}
	if hops != nil {
		route["nexthops"] = hops
	}
	return route
}

func wantSameRoutes(t *testing.T, how string, got, want []mainRoute) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s the routes are\n%+v, and not\n%+v", how, got, want)
	}
}

// FuzzRoutesAsText holds the parser against that of JSON, and the usual layout against that of ip -oneline.
func FuzzRoutesAsText(f *testing.F) {
	p := newParser(f)
	p.seed(f, Routes, textOfFile(f, "testdata/route.txt"))
	p.seed(f, Routes, healthyClos()["leaf0/route.txt"])
	p.seed(f, Routes, "root@leaf0:~# ip route\n\x1b[35m10.0.0.0/8\x1b[0m nhid 7\nunreachable default metric 8192\n")
	f.Fuzz(func(t *testing.T, text string) {
		capture := p.parse(t, Routes, text)
		if capture == nil {
			return
		}
		routes := mainTable(t, capture)
		list := []object{}
		for _, route := range routes {
			list = append(list, route.asJSON())
		}
		wantSameRoutes(t, "as JSON", mainTable(t, p.mustParse(t, JSONRoutes, marshalled(t, list))), routes)

		// A joined line could vanish behind a comment, or lose the ending that shows it whole.
		hasComment := strings.Contains(text, "#") || strings.Contains(text, "//")
		if utf8.ValidString(text) && !hasComment && strings.HasSuffix(text, "\n") {
			oneLine := strings.ReplaceAll(text, "\n\tnexthop", "\\\tnexthop")
			wantSameRoutes(t, "on one line", mainTable(t, p.mustParse(t, Routes, oneLine)), routes)
		}
	})
}

// FuzzRoutesAsJSON holds the quick way against the careful one: only a compact list of next hops is abridged.
func FuzzRoutesAsJSON(f *testing.F) {
	p := newParser(f)
	p.seed(f, JSONRoutes, textOfFile(f, "testdata/route.json"))
	p.seed(f, JSONRoutes, capturedFile(f, "route.json"))
	p.seed(f, JSONRoutes, healthyClos()["leaf1/route.json"])
	f.Fuzz(func(t *testing.T, text string) {
		capture := p.parse(t, JSONRoutes, text)
		if capture == nil {
			return
		}
		routes := mainTable(t, capture)
		var compact, indented bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil || json.Indent(&indented, []byte(text), "", " ") != nil {
			return // such as several lists in a row
		}
		wantSameRoutes(t, "when compact", mainTable(t, p.mustParse(t, JSONRoutes, compact.String())), routes)
		wantSameRoutes(t, "when indented", mainTable(t, p.mustParse(t, JSONRoutes, indented.String())), routes)
	})
}

// asJSON0 writes neighbours as lldpctl -f json0 does.
func asJSON0(t *testing.T, heard map[string][]neighbour) string {
	value := func(text string) []object { return []object{{"value": text}} }
	interfaces := []object{}
	for _, port := range slices.Sorted(maps.Keys(heard)) {
		for _, n := range heard[port] {
			interfaces = append(interfaces, object{
				"name":    port,
				"chassis": []object{{"id": value("02:00:00:00:00:01"), "name": value(n.name)}},
				"port":    []object{{"id": value(n.ports[0]), "descr": value(n.ports[1])}},
			})
		}
	}
	return marshalled(t, object{"lldp": []object{{"interface": interfaces}}})
}

// FuzzLLDP demands that every neighbour can be told from the others on its port, and reads the same as json0.
func FuzzLLDP(f *testing.F) {
	p := newParser(f)
	p.seed(f, Neighbours, capturedFile(f, "lldp.json"))
	p.seed(f, Neighbours, lldpOf(heardOn("swp1", "spine0", "swp1"), heardOn("swp1", "spine1", "swp1")))
	p.seed(f, Neighbours, `{"lldp":{"interface":`+heardOn("swp1", "spine0", "swp1")+`}}`)
	p.seed(f, Neighbours, `{"lldp":[{"interface":[{"name":"swp1",`+
		`"chassis":[{"id":[{"type":"mac","value":"02:00:00:00:00:01"}]}],`+
		`"port":[{"id":[{"type":"local","value":"Eth1/1"}],"descr":[{"value":"Ethernet0"}]}]}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		capture := p.parse(t, Neighbours, text)
		if capture == nil {
			return
		}
		heard := capture.devices[0].neighbours
		for port, neighbours := range heard {
			if port == "" || len(neighbours) == 0 {
				t.Errorf("the port %q hears %+v", port, neighbours)
			}
			seen := map[string]bool{}
			for _, n := range neighbours {
				wantPrintable(t, port, n.name, n.ports[0], n.ports[1])
				if n.name == "" || seen[n.name] {
					t.Errorf("the port %q hears a neighbour without a name of its own: %+v", port, neighbours)
				}
				seen[n.name] = true
			}
		}
		if again := p.mustParse(t, Neighbours, asJSON0(t, heard)).devices[0].neighbours; !reflect.DeepEqual(again, heard) {
			t.Errorf("as json0 the neighbours are\n%+v, and not\n%+v", again, heard)
		}
	})
}

// FuzzLinks reads each input with both parsers. No tunnel may go unnoticed, and the links must read the same as JSON.
func FuzzLinks(f *testing.F) {
	p := newParser(f)
	p.seed(f, Links, textOfFile(f, "testdata/link.txt"))
	p.seed(f, JSONLinks, textOfFile(f, "testdata/link.json"))
	p.seed(f, Links, "3: swp2: <SLAVE,UP> master lag1\n9: lag1: <MASTER,UP> master red\n10: red: <NOARP,MASTER,UP>\n")
	p.seed(f, JSONLinks, `[{},{"ifname":"uplink","flags":["MASTER"]},`+
		`{"ifname":"overlay","linkinfo":{"info_kind":"geneve"}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{Links, JSONLinks} {
			capture := p.parse(t, kind, text)
			if capture == nil {
				continue
			}
			d := capture.devices[0]
			list := []object{}
			for name, l := range d.links {
				wantPrintable(t, name, l.master)
				tunnels := isTunnel(name) || l.kind == "vxlan" || l.kind == "geneve"
				if tunnels && d.tunnel == "" && name != "" {
					t.Errorf("the tunnel %q is not noted", name)
				}
				list = append(list, object{"ifname": name, "master": l.master, "linkinfo": object{"info_kind": l.kind}})
			}
			if again := p.mustParse(t, JSONLinks, marshalled(t, list)).devices[0].links; !maps.Equal(again, d.links) {
				t.Errorf("as JSON the links are\n%+v, and not\n%+v", again, d.links)
			}
		}
	})
}
