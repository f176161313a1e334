package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/load"
	"github.com/boomgate/boomgate/internal/testenv"
)

func read(t *testing.T, opt files.Options, paths ...string) *assemble.Design {
	t.Helper()
	d, err := load.Loader(opt).Load(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func written(t *testing.T, d *assemble.Design, format string) string {
	t.Helper()
	var text strings.Builder
	out := files.Output{Routes: d.Routes}
	if err := out.Write(&text, files.WriteOptions{Format: files.Format(format)}); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return text.String()
}

// folderOf makes a folder with these files, whose names may lead into folders of their own.
func folderOf(t *testing.T, texts map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range texts {
		testenv.FileIn(t, folder, name, text)
	}
	return folder
}

func sample(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Path(append([]string{"testdata"}, path...)...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantGap demands a gap in the proof that has this text, or no gap if that is "".
func wantGap(t *testing.T, what string, c *assemble.Design, want string) {
	t.Helper()
	var gaps []string
	for _, caveat := range c.Scope().Caveats {
		if caveat.Proof {
			gaps = append(gaps, caveat.Missing)
		}
	}
	if (want == "") != (gaps == nil) || !strings.Contains(strings.Join(gaps, "\n"), want) {
		t.Errorf("%s: got the gaps %q, want %q", what, gaps, want)
	}
}

type stray struct{ name, text, gap string }

func TestWhatLiesBesideANetwork(t *testing.T) {
	for _, s := range []stray{
		{"traffic.csv", "from,to,reply\na,b,same\n", "traffic.csv:2 may list traffic between the hosts"},
		{"traffic.yaml", "- {from: a, to: b, reply: same}\n", "traffic.yaml:1 may list traffic"},
		{"more/replies.csv", "src,dst,reply\na,b,same\n", "replies.csv:2 may list traffic"},
		{"pairs.csv", "src,dst,class\na,b,test\n", ""},
		{"pairs.csv", "src,dst,class\na,b,test\nb,a,test,same\n", "pairs.csv:3: the row has 4 fields"},
		{"others.csv", "src,dst,class\nsome,strangers,test\n", ""},
		{"other/replies.csv", "src,dst,reply\nsome,strangers,same\n", ""},
		{"marked.csv", "# beside a boomgate-routes file\nfrom,to,waits\na,b,yes\n", "marked.csv:3 may list traffic"},
		{"collect.sh", "for router in a b; do dump $router; done\n", ""},
		{"README", "Five routers in a ring, with a dateline.\n", ""},
		{".traffic.csv.swp", "from,to,reply\na,b,same\n", ""},
	} {
		c := read(t, files.Options{}, folderOf(t, map[string]string{
			"ring.dot": sample(t, "networks", "ring.dot"),
			"hops.csv": sample(t, "networks", "ring-dateline.csv"),
			s.name:     s.text,
		}))
		wantGap(t, s.name, c, s.gap)
		if c.Scope().Only != "" {
			t.Errorf("%s narrows the proof to %s", s.name, c.Scope().Only)
		}
	}
}

func TestWhatLiesBesideDumps(t *testing.T) {
	dump := func(name string) string { return sample(t, "infiniband", "triangle-multicast", name) }
	trees := dump("opensm.mcfdbs")
	for _, s := range []stray{
		{"old/opensm.mcfdbs", trees, "may hold multicast tables, and is not read"},
		{"pasted.txt", "> " + strings.ReplaceAll(trees, "\n", "\n> "), "pasted.txt may hold multicast tables"},
		{"opensm.mcfdbs", trees, ""},
		{"notes.txt", "Taken on node0000 after the upgrade.\nSupport response: pending\n", ""},
		{"topology.conf", "SwitchName=sw-0 Nodes=node0000,node0001\n", ""},
	} {
		folder := folderOf(t, map[string]string{
			"topology":    dump("ibnetdiscover.txt"),
			"opensm.fdbs": dump("opensm.fdbs"),
			s.name:        s.text,
		})
		wantGap(t, s.name, read(t, files.Options{}, folder), s.gap)
		wantGap(t, s.name+", without multicast", read(t, files.Options{UnicastOnly: true}, folder), "")
	}
}

func TestAScriptBesideAnAnynetFileIsAGap(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"net.anynet": sample(t, "networks", "square.anynet"),
		"mine.star":  "def route(at, dst, packet): return []\n",
	})
	wantGap(t, "unnamed", read(t, files.Options{}, folder), "mine.star is a routing, and is not named")
	wantGap(t, "under a named routing", read(t, files.Options{Routing: "updown"}, folder), "")
}

func TestStrayRoutesDoNotTakeThePlaceOfOthers(t *testing.T) {
	onePath := folderOf(t, map[string]string{
		"net.anynet": sample(t, "networks", "square.anynet"),
		"trace.csv":  "src,dst,path\n0,1,0 1\n",
	})
	wantGap(t, "a path", read(t, files.Options{}, onePath), "trace.csv lists the paths of only some pairs")
	wantGap(t, "a named path", read(t, files.Options{}, onePath, filepath.Join(onePath, "trace.csv")), "")

	proved := read(t, files.Options{Routing: "brinr"}, "fullmesh:5")
	other := read(t, files.Options{Routing: "rinr"}, "fullmesh:5")
	for image, gap := range map[*assemble.Design]string{proved: "", other: "has other routes than the image beside it"} {
		folder := folderOf(t, map[string]string{
			"table.json": written(t, proved, "json"),
			"old.memh":   written(t, image, "memh"),
		})
		wantGap(t, "an image", read(t, files.Options{}, folder), gap)
		flows := testenv.File(t, "flows.csv", "src,dst,class\n*,*,all\n")
		wantGap(t, "an image, with named flows", read(t, files.Options{}, folder, flows), gap)
	}
}

func TestWhatAFileHoldsAndWeDoNotKnowIsAGap(t *testing.T) {
	table := sample(t, "formats", "table-v2.json")
	withKey := func(key string) string { return strings.Replace(table, `"routers"`, `"`+key+`": 1, "routers"`, 1) }
	for _, s := range []stray{
		{"table.json", withKey("ofc_plan"), `has the key "ofc_plan"`},
		{"table.json", withKey("Author"), ""},
		{"image.memh", sample(t, "formats", "image-v2.memh") + "# checked\n", "starts with #, at which $readmemh would stop"},
		{"image.memh", sample(t, "formats", "image-v2.memh") + "// checked\n", ""},
	} {
		wantGap(t, s.name, read(t, files.Options{}, testenv.File(t, s.name, s.text)), s.gap)
	}
}
