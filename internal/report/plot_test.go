package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/sweep"
)

// curve saturates above load 0.5.
func curve(routing string, buffer int, loads ...float64) sweep.Curve {
	c := sweep.Curve{Setting: sweep.Setting{
		Routing:     routing,
		OFC:         sim.Off,
		Detour:      enum.Adaptive,
		Traffic:     "uniform",
		Routers:     8,
		Terminals:   8,
		Packet:      1,
		Buffer:      buffer,
		LinkLatency: 10,
		Cycles:      100,
	}}
	for _, load := range loads {
		p := sweep.Point{
			Load:    load,
			Seeds:   2,
			Figures: sweep.Figures{Latency: 10 + 10*load, Accepted: min(load, 0.5)},
			CI:      &sweep.Figures{Latency: 3},
		}
		if load > 0.5 {
			p.Saturated = 2
		}
		c.Points = append(c.Points, p)
	}
	return c
}

func TestPlotChoosesItsAxes(t *testing.T) {
	for _, c := range []struct {
		curves []sweep.Curve
		view   View
		want   string
	}{
		{
			curves: []sweep.Curve{curve("min", 64, 0.2, 0.5, 1)},
			want:   "offered load: min [{0.2 12 3} {0.5 15 3}] soars",
		},
		{
			curves: []sweep.Curve{curve("min", 64, 1), curve("min", 8, 1)},
			want:   "buffer: min [{8 0.5 0} {64 0.5 0}]",
		},
		{
			curves: []sweep.Curve{curve("min", 64, 0.2), curve("val", 64, 0.2)},
			want:   "bars: min [{0 0.2 0}] val [{0 0.2 0}]",
		},
		{
			curves: []sweep.Curve{curve("min", 64, 0.2, 1)},
			view:   View{X: "buffer", Y: []string{"latency"}},
			want:   "buffer: min, load 0.2 [{64 12 3}] min, load 1 []",
		},
	} {
		f, err := Plot(c.curves, c.view)
		if err != nil {
			t.Fatal(err)
		}
		got, _, _ := strings.Cut(f.Panels[0].X.Label, " (")
		if f.Panels[0].Bars {
			got = "bars"
		}
		got += ":"
		for _, s := range f.Panels[0].Series {
			got += fmt.Sprint(" ", s.Name, " ", s.Points)
			if s.Soars {
				got += " soars"
			}
		}
		if got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestEveryViewDrawsAndNamesStayText(t *testing.T) {
	const name = `<script>x="1.234" & co</script>`
	curves := []sweep.Curve{curve(name, 8, 0, 0.2, 1), curve(name, 64, 1), curve("val", 64, 1)}
	for _, x := range XNames() {
		f, err := Plot(curves, View{X: x, Y: []string{"latency", "accepted", "deadlock_cycle"}})
		if err != nil {
			t.Fatal(err)
		}
		var svg bytes.Buffer
		err = f.WriteSVG(&svg)
		if err != nil || strings.Contains(svg.String(), "NaN") || !strings.Contains(svg.String(), "sans-serif") {
			t.Fatalf("against %s: %v\n%s", x, err, &svg)
		}
		if !slices.ContainsFunc(textsOf(t, &svg), func(text string) bool { return strings.HasPrefix(text, name) }) {
			t.Errorf("against %s, the name is not in the text", x)
		}
	}
}

func textsOf(t *testing.T, svg io.Reader) (texts []string) {
	for decoder := xml.NewDecoder(svg); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestEveryFigureHasALabel(t *testing.T) {
	for _, name := range sweep.FigureNames() {
		if figureLabels[name] == "" {
			t.Errorf("%s has none", name)
		}
	}
}
