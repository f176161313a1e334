package files

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/testenv"
)

// routed is a named routing of a network, ready to be written.
func routed(t *testing.T, routing, network string) *Output {
	t.Helper()
	c := read(t, network)
	routes, err := catalog.Build(t.Context(), routing, catalog.Request{Fabric: c.Network(), Shape: c.Shape})
	if err != nil {
		t.Fatal(err)
	}
	return &Output{Routes: routes}
}

func written(t *testing.T, c *Output, format string) string {
	t.Helper()
	var text bytes.Buffer
	if err := c.Write(&text, WriteOptions{Format: Format(format)}); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return text.String()
}

// readsBack reports whether the text would pass as the draft of c.
func readsBack(t *testing.T, c *Output, format, text string) bool {
	t.Helper()
	d, err := c.draft(WriteOptions{Format: Format(format)})
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return d.confirm(testenv.File(t, "draft", text)) == nil
}

func TestOnlyTheProvedRoutesReadBack(t *testing.T) {
	subnet := sample("infiniband", "ring6-updn", "ibnetdiscover.txt")
	routeFormats := []string{"json", "csv", "memh", "sv", "c"}
	for _, tc := range []struct {
		network, proved, other string
		formats                []string
	}{
		{"mesh:3x3", "dor", "updown", routeFormats},
		{"mesh:3x3", "west-first", "odd-even", routeFormats},
		{"fullmesh:6", "brinr", "rinr", routeFormats},
		{subnet, "updown", "shortest", []string{"opensm", "json", "csv"}},
	} {
		proved := routed(t, tc.proved, tc.network)
		other := routed(t, tc.other, tc.network)
		for _, format := range tc.formats {
			text := written(t, proved, format)
			if !readsBack(t, proved, format, text) {
				t.Errorf("%s as %s does not read back", tc.proved, format)
			}
			if readsBack(t, proved, format, text[:len(text)/3]) {
				t.Errorf("a third of %s as %s reads back", tc.proved, format)
			}
			if readsBack(t, proved, format, written(t, other, format)) {
				t.Errorf("%s as %s reads back as %s", tc.other, format, tc.proved)
			}
		}
	}
}

func TestOnlyTheProvedNetworkReadsBack(t *testing.T) {
	mesh := routed(t, "dor", "mesh:3x3")
	torus := routed(t, "dor", "torus:3x3")
	if readsBack(t, mesh, "dot", written(t, torus, "dot")) {
		t.Error("a torus reads back as a mesh")
	}
}

func TestRowsThatNoPacketNeedsAreWrittenToo(t *testing.T) {
	network := testenv.File(t, "net.dot", "graph { a [terminals=1]; b [terminals=1]; a -- b; a -- spare -- b }")
	const usual = "router,destination,next\na,*,b\nb,*,a\n"
	without := &Output{Routes: read(t, network, testenv.File(t, "hops.csv", usual)).Routes}
	with := &Output{Routes: read(t, network, testenv.File(t, "hops.csv", usual+"spare,b,b\n")).Routes}
	for _, format := range []string{"json", "csv", "memh", "sv", "c"} {
		if readsBack(t, with, format, written(t, without, format)) {
			t.Errorf("%s may lose the row of the spare router", format)
		}
	}
}

func TestAConditionStaysAComment(t *testing.T) {
	c := routed(t, "dor", "mesh:2x2")
	c.Conditions.Clauses = []string{"a name\nmodule evil; */ \u2028, =1+1 \\", strings.Repeat("long ", 500)}
	c.Conditions.Rings = []string{"a → b"}
	for format, start := range map[string]string{"csv": "# ", "memh": "// ", "sv": "// ", "c": "// "} {
		text := written(t, c, format)
		if !strings.Contains(text, "evil") || !strings.HasSuffix(text, start+"- a -> b.\n") {
			t.Errorf("%s lacks a condition", format)
		}
		for line := range strings.Lines(text) {
			isCondition := strings.Contains(line, "evil") || strings.Contains(line, "long long")
			if isCondition && (!strings.HasPrefix(line, start) || !strings.HasSuffix(line, ".\n") || len(line) > 1000) {
				t.Errorf("%s has the line %.80q", format, line)
			}
		}
	}
}

func TestAFolderOfImagesStatesItsConditions(t *testing.T) {
	c := routed(t, "dor", "mesh:2x2")
	c.Conditions.Clauses = []string{"the arbiters are fair"}
	folder := t.TempDir()
	if err := c.SaveImages(t.Context(), folder, WriteOptions{Format: "memh"}); err != nil {
		t.Fatal(err)
	}
	last, err := os.ReadFile(filepath.Join(folder, "router3.memh"))
	if err != nil || !bytes.Contains(last, []byte("// - the arbiters are fair.")) {
		t.Errorf("%v: %s", err, last)
	}
}

func TestConditionsOutliveAChangeOfFormat(t *testing.T) {
	c := routed(t, "dor", "mesh:2x2")
	c.Conditions.Clauses = []string{"the arbiters are fair", `"a" is idle`}
	for _, format := range []string{"json", "memh"} {
		again := read(t, testenv.File(t, "routes", written(t, c, format)))
		if !slices.Equal(again.Conditions.Clauses, c.Conditions.Clauses) {
			t.Errorf("%s gives the conditions %q", format, again.Conditions.Clauses)
		}
	}
}
