package routefile

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func sample(t testing.TB, kind string) string {
	version := "v1"
	if kind == "rules" {
		version = "v2"
	}
	text, err := os.ReadFile(testenv.Path("testdata", "formats", "routes-"+kind+"-"+version+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSamplesOpenAndAreWrittenAlike(t *testing.T) {
	for _, kind := range []string{"tables", "meshes"} {
		routing, err := Read("sample", strings.NewReader(sample(t, kind)))
		if err != nil {
			t.Fatal(err)
		}
		if r, err := verify.Routing(t.Context(), routing, verify.Options{}); err != nil || !r.Holds() {
			t.Errorf("%s: %+v, %v", kind, r, err)
		}
		var again bytes.Buffer
		if err := Write(&again, routing); err != nil || again.String() != sample(t, kind) {
			t.Errorf("%s came back as %s, %v", kind, &again, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct{ kind, old, new, want string }{
		{"tables", `"version": 1`, `"version": 5`, "boomgate-routes version 5 is newer"},
		{"tables", `"lanes"`, `"lane"`, `unknown key "lane"`},
		{"tables", `"address"`, `"adress"`, `unknown field "adress"`},
		{"tables", "[0,2,1,2,0]", "[0,2,9,2,0]", "sample:9: a link is"},
		{"tables", "[0,2,1,2,0]", "[0,7,1,2,0]", "in the order"},
		{"tables", "[-1,1,", "[1,", "5 entries, where 6 are needed"},
		{"tables", "]]}", "]", "cut off"},
		{"meshes", "[2,3]", "[3,2]", "no place in that shape"},
		{"meshes", `"ranks": [`, `"ranks": [1,`, "where 18 are needed"},
	} {
		_, err := Read("sample", strings.NewReader(strings.Replace(sample(t, c.kind), c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: %v, want %q", c.new, c.old, err, c.want)
		}
	}
}

func TestAwkwardNamesStayText(t *testing.T) {
	f, err := fabric.FullMesh(7, 1)
	if err != nil {
		t.Fatal(err)
	}
	routers := slices.Clone(f.Routers())
	for r, name := range []string{"=1+1", `a" [x\`, "twin", "Twin", "rack #1: top", "router0", "local"} {
		routers[r].Name = name
	}
	if f, err = fabric.New(routers, slices.Clone(f.Channels()), f.Terminals()); err != nil {
		t.Fatal(err)
	}
	var dot bytes.Buffer
	if err := WriteDOT(&dot, f); err != nil {
		t.Fatal(err)
	}
	back, err := netfile.ReadDOT("dot", &dot)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, r := range back.Routers() {
		names = append(names, r.Name)
	}
	got := strings.Join(names, "|")
	if got != "router0_|router1|router2|router3|rack #1: top|router0|router6" ||
		!slices.Equal(back.Channels(), f.Channels()) {
		t.Errorf("%s with %v", got, back.Channels())
	}
}

// laneOfPort keeps the packets that enter by one port on lane 1.
type laneOfPort fabric.Port

func (laneOfPort) Lanes() int                                          { return 2 }
func (laneOfPort) Level(fabric.TerminalID, fabric.Address) route.Level { return 0 }
func (l laneOfPort) Lane(_ fabric.RouterID, in, _ fabric.Port, _ route.Level) (fabric.Lane, bool) {
	if in == fabric.Port(l) {
		return 1, true
	}
	return 0, true
}

func TestNextHopsKeepLanesThatDependOnTheHost(t *testing.T) {
	f, err := fabric.FullMesh(2, 2)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := balance.UpDown(t.Context(), f, 0, balance.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tables.LaneMap = laneOfPort(f.Terminals()[1].Port)
	var text, dot bytes.Buffer
	if err := cmp.Or(WriteNextHops(&text, route.DesignOf(tables)), WriteDOT(&dot, f)); err != nil {
		t.Fatal(err)
	}
	network, err := netfile.ReadDOT("f", &dot)
	if err != nil {
		t.Fatal(err)
	}
	file := netfile.File{
		Head: text.Bytes(),
		Read: func(read func(string, io.Reader) error) error { return read("f", &text) },
	}
	back, err := netfile.ReadNextHops([]netfile.File{file}, network)
	if err != nil {
		t.Fatal(err)
	}
	for src := range fabric.TerminalID(2) {
		hops := back.Next(nil, 0, route.AtTerminal(src), route.Header{Dest: 2})
		if len(hops) != 1 || hops[0].Lane != fabric.Lane(src) {
			t.Errorf("host %d gets %v", src, hops)
		}
	}
}

func TestDamagedRulesAreRefusedByLine(t *testing.T) {
	for _, edit := range [][3]string{
		{`"hashed": false,`, ``, `"hashed"`},
		{`"hashed"`, `"hash"`, `"hash"`},
		{`"lane_count": 2`, `"lane_count": 1`, "the lanes are 0 to 0"},
		{`[0,0,0,0]]`, `[0,0,0]]`, "an entry for each of the 4 terminals"},
		{`[0,0,0,0]]`, `[0,0,0,1]]`, "a tag set"},
		{`[1,-1,-1,4]`, `[1,-1,-1,5]`, "one of these does not exist"},
		{`[1,-1,-1,4]`, `[0,2,-1,4]`, "the one for any input comes last"},
		{`{"0":3}`, `{"0":1,"0":3}`, "stands twice"},
		{`{"0":3}`, `{"0":4}`, "the rules of tag 0 do not exist"},
	} {
		_, err := Read("f", strings.NewReader(strings.Replace(sample(t, "rules"), edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("%v: %v", edit, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "tables"))
	f.Add(sample(f, "meshes"))
	f.Add(sample(f, "rules"))
	f.Fuzz(func(t *testing.T, text string) {
		if routing, err := Read("fuzz", strings.NewReader(text)); err == nil {
			if _, err := verify.Routing(t.Context(), routing, verify.Options{}); err != nil {
				t.Error(err)
			}
		}
	})
}
