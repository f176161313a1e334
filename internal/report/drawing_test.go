package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func TestEveryRouterHasAPlaceOfItsOwn(t *testing.T) {
	for _, c := range []struct {
		network      string
		tiered, grid bool
		groups       int
	}{
		{network: "fattree3:3,2", tiered: true},
		{network: "torus:4x3x2", grid: true},
		{network: "hyperx:5x6", groups: 5},
		{network: "dragonfly:4,2", groups: 9},
		{network: "slimfly:5"},
		{network: "ring:30"},
	} {
		f := build(c.network)
		d := drawFabric(f, &verify.Result{})
		if d.tiered != c.tiered || d.isGrid() != c.grid || len(d.Groups) != c.groups {
			t.Errorf("%s: tiered %v, grid %v, %d groups", c.network, d.tiered, d.isGrid(), len(d.Groups))
		}
		if got := strings.Count(d.Cables, "M"); got != len(f.Channels())/2 || d.Failed != "" {
			t.Errorf("%s: %d cables are drawn, and %q as failed", c.network, got, d.Failed)
		}

		taken := map[point]bool{}
		for r, p := range d.points {
			onCanvas := p.x > 0 && p.x < canvasWidth && p.y > 0 && p.y < d.Height
			if taken[p] || !onCanvas {
				t.Errorf("%s: router %d is at %v", c.network, r, p)
			}
			taken[p] = true
		}
	}
}

func TestAFailedCableIsFoundFromTheShape(t *testing.T) {
	for _, c := range []struct {
		network, failed string
		want            cable
	}{
		{network: "mesh:4x4", failed: "5-6", want: cable{a: 5, b: 6}},
		{network: "torus:4x4", failed: "0-3", want: cable{a: 0, b: 3}},
		{network: "hyperx:5x5", failed: "0-2", want: cable{a: 0, b: 2}},
		{network: "dragonfly:4,2", failed: "0-4", want: cable{a: 4, b: 0}},
	} {
		f := build(c.network)
		damaged := testenv.Must(f.Damaged(testenv.Must(topology.FindDamage(f, c.failed))))
		if got := latticeOf(damaged).missingCables(); !slices.Equal(got, []cable{c.want}) {
			t.Errorf("%s without %s seems to lack %v", c.network, c.failed, got)
		}
	}
}

func TestADenseNetworkIsSampled(t *testing.T) {
	d := drawFabric(build("fullmesh:200"), &verify.Result{})
	drawn := strings.Count(d.Cables, "M")
	if drawn < mostCables*9/10 || drawn > mostCables*11/10 || !strings.Contains(d.Note, "19,900 cables") {
		t.Errorf("%d cables are drawn, with the note %q", drawn, d.Note)
	}
}
