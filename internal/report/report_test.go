package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func build(name string) *fabric.Fabric {
	return testenv.Must(topology.Build(name, topology.Options{Seed: 1})).Fabric
}

// clockwise is a ring of four routers, on which every packet goes the same way round. That deadlocks.
// The names of its routers and hosts start with prefix.
func clockwise(prefix string) *route.Forwarding {
	ring := build("ring:4")
	routers := slices.Clone(ring.Routers())
	hosts := slices.Clone(ring.Terminals())
	for i := range routers {
		routers[i].Name = fmt.Sprint(prefix, "r", i)
		hosts[i].Name = fmt.Sprint(prefix, "h", i)
	}
	f := testenv.Must(fabric.New(routers, slices.Clone(ring.Channels()), hosts))

	tables := route.NewForwarding(f)
	for _, to := range f.Hosts() {
		for _, c := range f.Channels() {
			if c.To == (c.From+1)%4 {
				tables.SetPort(c.From, to.Address, c.FromPort)
			}
		}
		tables.SetPort(to.Router, to.Address, to.Port)
	}
	return tables
}

func pageOf(t *testing.T, r route.Routing) Page {
	t.Helper()
	result := testenv.Must(verify.Routing(t.Context(), r, verify.Options{Worth: true}))
	return Page{Result: result, Routing: route.DesignOf(r)}
}

func htmlOf(t *testing.T, page Page) string {
	t.Helper()
	var html strings.Builder
	if err := Write(&html, page); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func checkCounts(t *testing.T, html string, counts map[string]int) {
	t.Helper()
	for text, want := range counts {
		if got := strings.Count(html, text); got != want {
			t.Errorf("%q stands %d times on the page, want %d", text, got, want)
		}
	}
}

func TestNamesFromFilesStayText(t *testing.T) {
	const markup = `<mark x="1">&`
	page := pageOf(t, clockwise(markup))
	page.Files = []File{{Path: markup + "path", Kind: markup + "kind"}}
	page.Recheck = []string{markup + "command"}
	page.Curves = []Curves{{Name: markup + "sweep", SVG: []byte(markup)}}
	page.Version = markup + "version"

	html := htmlOf(t, page)
	checkCounts(t, html, map[string]int{"<mark ": 0, `x="1">`: 0})
	for _, name := range []string{"r0", "h2", "path", "kind", "command", "sweep", "version"} {
		if !strings.Contains(html, "&lt;mark x=&#34;1&#34;&gt;&amp;"+name) {
			t.Errorf("%s is not on the page as text", name)
		}
	}
}

func TestACycleIsDrawn(t *testing.T) {
	page := pageOf(t, clockwise(""))
	checkCounts(t, htmlOf(t, page), map[string]int{
		"<h1>deadlock</h1>":      1,
		`<path class="arrow"`:    4,
		`class="involved" r="6"`: 4,
		`<table id="steps">`:     1,
	})

	d := illustrate(page).Network
	for i, step := range page.Result.Cycle {
		from, to := d.Dots[step.From], d.Dots[step.To]
		starts := strings.HasPrefix(d.Arrows[i], fmt.Sprintf("M%g %gQ", from.X, from.Y))
		ends := strings.HasSuffix(d.Arrows[i], fmt.Sprintf(" %g %g", to.X, to.Y))
		if !starts || !ends || from.Text != step.FromName || d.Numbers[i].Text != fmt.Sprint(i+1) {
			t.Errorf("step %d, from %v to %v, is drawn as %s", i+1, from, to, d.Arrows[i])
		}
	}
}

func TestAProofShowsLoadsAndNoCycle(t *testing.T) {
	tables := testenv.Must(balance.UpDown(t.Context(), build("fattree:4,2"), -1, balance.Options{}))
	page := pageOf(t, tables)
	checkCounts(t, htmlOf(t, page), map[string]int{
		"<h1>deadlock-free</h1>": 1,
		`<path class="arrow"`:    0,
		`id="loads"`:             1,
		"Busiest from":           1,
	})

	busiest := illustrate(page).Busiest
	if len(busiest) != mostBusiest || busiest[0].Load != number(page.Result.MaxLinkLoad) {
		t.Errorf("the busiest channels are %v, and the highest load is %d", busiest, page.Result.MaxLinkLoad)
	}
}

func TestAFullMeshShowsItsPairs(t *testing.T) {
	table := testenv.Must(route.FromNumbering(testenv.Must(numbering.Build(t.Context(), numbering.BRINR, 6, 1)), nil))
	page := pageOf(t, table)
	checkCounts(t, htmlOf(t, page), map[string]int{`id="pairs"`: 1, `id="loads"`: 1, "Busiest from": 0})

	pairs := illustrate(page).Pairs
	if len(pairs.Cells) != 6*5 || pairs.Low != float64(page.Result.MinPerPair) {
		t.Errorf("%d pairs have at least %v detours, want %d", len(pairs.Cells), pairs.Low, page.Result.MinPerPair)
	}
}

func TestAPageOfCurvesHasNoVerdict(t *testing.T) {
	html := htmlOf(t, Page{Curves: []Curves{{Name: "loads.json", SVG: []byte("<svg/>")}}})
	checkCounts(t, html, map[string]int{"holds no verdict": 1, `<img class="curves"`: 1, `class="network"`: 0})
}

func TestNumbers(t *testing.T) {
	for value, want := range map[any]string{
		0:        "0",
		1234567:  "1,234,567",
		-123:     "-123",
		100.0:    "100",
		1234.567: "1,234.57",
	} {
		if got := number(value); got != want {
			t.Errorf("%v is written %s, want %s", value, got, want)
		}
	}
}
