package ethernet

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// folders is the text of a capture's files, by path.
type folders map[string]string

// topologyFile is the one file that belongs to no switch.
const topologyFile = "plan.dot"

// healthyClos has two leaves with servers on swp1, and two spines. It has no gap, and cannot deadlock.
// The routes of leaf1 are JSON and the others are text, so that a case picks its parser by the leaf that it changes.
func healthyClos() folders {
	const spineRoutes = `172.16.0.0/24 via inet6 fe80::10 dev swp1 proto bgp metric 20
172.16.1.0/24 via inet6 fe80::11 dev swp2 proto bgp metric 20
2001:db8::/64 via fe80::10 dev swp1 proto bgp metric 20 pref medium
2001:db8:1::/64 via fe80::11 dev swp2 proto bgp metric 20 pref medium
`
	return folders{
		"leaf0/route.txt": `172.16.0.0/24 dev swp1 proto kernel scope link src 172.16.0.1
172.16.1.0/24 proto bgp metric 20
	nexthop via inet6 fe80::20 dev swp2 weight 1
	nexthop via inet6 fe80::21 dev swp3 weight 1
2001:db8::/64 dev swp1 proto kernel metric 256 pref medium
2001:db8:1::/64 proto bgp metric 20 pref medium
	nexthop via fe80::20 dev swp2 weight 1
	nexthop via fe80::21 dev swp3 weight 1
`,
		"leaf1/route.json": `[
{"dst":"172.16.0.0/24","protocol":"bgp","metric":20,"flags":[],"nexthops":[
	{"via":{"family":"inet6","host":"fe80::20"},"dev":"swp2","weight":1,"flags":[]},
	{"via":{"family":"inet6","host":"fe80::21"},"dev":"swp3","weight":1,"flags":[]}]},
{"dst":"172.16.1.0/24","dev":"swp1","protocol":"kernel","scope":"link","prefsrc":"172.16.1.1","flags":[]},
{"dst":"2001:db8::/64","protocol":"bgp","metric":20,"flags":[],"pref":"medium","nexthops":[
	{"gateway":"fe80::20","dev":"swp2","weight":1,"flags":[]},
	{"gateway":"fe80::21","dev":"swp3","weight":1,"flags":[]}]},
{"dst":"2001:db8:1::/64","dev":"swp1","protocol":"kernel","metric":256,"flags":[],"pref":"medium"}
]
`,
		"spine0/route.txt": spineRoutes,
		"spine1/route.txt": spineRoutes,
		"leaf0/lldp.json":  lldpOf(heardOn("swp2", "spine0", "swp1"), heardOn("swp3", "spine1", "swp1")),
		"leaf1/lldp.json":  lldpOf(heardOn("swp2", "spine0", "swp2"), heardOn("swp3", "spine1", "swp2")),
		"spine0/lldp.json": lldpOf(heardOn("swp1", "leaf0", "swp2"), heardOn("swp2", "leaf1", "swp2")),
		"spine1/lldp.json": lldpOf(heardOn("swp1", "leaf0", "swp3"), heardOn("swp2", "leaf1", "swp3")),
	}
}

func heardOn(port, farSwitch, farPort string) string {
	const layout = `{%q:{"chassis":{%q:{"id":{"type":"mac","value":"02:00:00:00:00:01"}}},` +
		`"port":{"id":{"type":"ifname","value":%q}}}}`
	return fmt.Sprintf(layout, port, farSwitch, farPort)
}

func lldpOf(interfaces ...string) string {
	return `{"lldp":{"interface":[` + strings.Join(interfaces, ",") + "]}}\n"
}

// edit changes the files of a capture.
type edit func(*testing.T, folders)

// add puts lines at the end of a file, which it makes if need be. In JSON, one list may follow another.
func add(path string, lines ...string) edit {
	return func(_ *testing.T, f folders) { f[path] += strings.Join(lines, "\n") + "\n" }
}

// replace changes every occurrence of a text, which must be there.
func replace(path, old, replacement string) edit {
	return func(t *testing.T, f folders) {
		if !strings.Contains(f[path], old) {
			t.Fatalf("%q is not in %s", old, path)
		}
		f[path] = strings.ReplaceAll(f[path], old, replacement)
	}
}

// remove takes away a file, or the folder of a switch.
func remove(path string) edit {
	return func(_ *testing.T, f folders) {
		maps.DeleteFunc(f, func(name, _ string) bool { return strings.HasPrefix(name, path) })
	}
}

// hear gives a switch one more neighbour.
func hear(name, port, farSwitch, farPort string) edit {
	return replace(name+"/lldp.json", `"interface":[`, `"interface":[`+heardOn(port, farSwitch, farPort)+",")
}

// together makes one edit of several, and passes over those that are nil.
func together(edits ...edit) edit {
	return func(t *testing.T, f folders) {
		for _, apply := range edits {
			if apply != nil {
				apply(t, f)
			}
		}
	}
}

// readClos reads the healthy Clos after some edits.
func readClos(t *testing.T, opt Options, edits ...edit) *Capture {
	t.Helper()
	return readFolders(t, healthyClos(), opt, edits...)
}

func readFolders(t *testing.T, texts folders, opt Options, edits ...edit) *Capture {
	t.Helper()
	together(edits...)(t, texts)
	capture, err := tryFolders(t, t.TempDir(), texts, opt)
	if err != nil {
		t.Fatal(err)
	}
	return capture
}

// tryFolders writes the files below a root.
func tryFolders(t *testing.T, root string, texts folders, opt Options) (*Capture, error) {
	t.Helper()
	if text, has := texts[topologyFile]; has {
		topology, err := netfile.ReadDOT(topologyFile, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		opt.Topology = topology
		opt.TopologyName = topologyFile
		delete(texts, topologyFile)
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		source := saved(t, filepath.Join(root, path), texts[path])
		format := Recognize(source.Head)
		if format == nil {
			return nil, fmt.Errorf("%s is of no known kind", path)
		}
		files = append(files, File{Source: source, Format: format})
	}
	return Read(t.Context(), files, opt)
}

// saved writes a file, as a Source cannot be made of text in memory.
func saved(t testing.TB, path, text string) *textio.Source {
	t.Helper()
	testenv.FileIn(t, filepath.Dir(path), filepath.Base(path), text)
	return &textio.Source{Name: path, Head: []byte(text)}
}

// gapsIn asks the routing and not the capture, since that is where the verifier looks.
func gapsIn(r route.Routing) []route.Caveat {
	caveats := slices.Clone(route.DesignOf(r).Scope.Caveats)
	return slices.DeleteFunc(caveats, func(c route.Caveat) bool { return c.Missing == "" })
}

func wantVerdict(t *testing.T, r route.Routing, want verify.Verdict) {
	t.Helper()
	result, err := verify.Routing(t.Context(), r, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != want {
		t.Errorf("the verdict is %s, want %s", result.Verdict, want)
	}
}

func wantProofWithoutGaps(t *testing.T, r route.Routing) {
	t.Helper()
	if gaps := gapsIn(r); len(gaps) > 0 {
		t.Fatalf("want no gap, got %q", gaps)
	}
	wantVerdict(t, r, verify.DeadlockFree)
}
