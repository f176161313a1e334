package sim

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

func TestMatrixWeightsAndChannelLoads(t *testing.T) {
	c := meshConfig(Minimal, 3)
	c.Terminals = 1
	c.Load = 0.8
	c.Cycles = 40000
	c.Detail = true
	c.Matrix = &Matrix{Flows: []Flow{{0, 1, 3}, {0, 2, 1}, {2, 0, 2}}}
	r := mustRun(t, c)
	for i, want := range []float64{0.6, 0.2, 0, 0, 0.4, 0} {
		// By Little's law, a channel has its load times the round trip in use.
		if got := r.Channels[i]; !near(got.Load, want, 0.03) || !near(got.Lanes[0].InUse, 22*want, 0.06) {
			t.Errorf("%+v, want a load of %v", got, want)
		}
	}
	if r.WorstSource != "2" || !near(r.AcceptedMin, 0.4, 0.03) || !near(r.ChannelLoadMean, 0.2, 0.03) {
		t.Errorf("%+v", r)
	}
}

var matrixFiles = []string{
	"src,dst,weight\n0,1,2\n1,2,0.5\n",
	"\ufeffMy traffic\r\nWeight;DST;Src\r\n2;1;0\r\n\r\n0,5;2;1",
	"0 2 0\n0 0 0.5\n0 0 0\n",
	"# measured\nbytes a second\n,0,1,2\n0,0,2,0\n1,0,0,5e-1\n2,0,0,0\n",
}

func TestReadMatrix(t *testing.T) {
	for _, text := range matrixFiles {
		m := must(ReadMatrix("m", strings.NewReader(text)))(t)
		if !reflect.DeepEqual(m.Flows, []Flow{{0, 1, 2}, {1, 2, 0.5}}) || m.Routers {
			t.Errorf("%q: %+v", text, m)
		}
	}
	for text, want := range map[string]string{
		"":                            "m",
		"src,dst\n":                   "no traffic",
		"src,dst,weight\n0,1,-1\n":    "m:2: a weight",
		"src,dst,wieght\n0,1,1\n":     "unknown column",
		"src,dst\n0,1\n0,16\n":        "m:3: there is no terminal 16",
		"src_router,dst_router\n0,4":  "m:2: there is no router 4",
		"0 1 1\n1 0\n":                "m:2: row 2 has 2 weights",
		"0 1 1\n1 0 1\n":              "found 2 rows of 3",
		"0 1 1\n1 0 1\n1 1 0\n":       "16 terminals on 4 routers",
		"src;dst;weight\n0;1;1,500\n": "decimal point",
		"src,dst,weight\n0,1,1\n1,2,": "m:3: a weight",
	} {
		c := meshConfig(Minimal, 4)
		m, err := ReadMatrix("m", strings.NewReader(text))
		c.Matrix = m
		if err == nil {
			_, err = Run(t.Context(), c)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func TestSampleMatrixStillOpens(t *testing.T) {
	m := must(textio.ParseFile(testenv.Path("testdata", "formats", "traffic-matrix.csv"), ReadMatrix))(t)
	if !m.Routers || len(m.Flows) != 4 || m.Flows[1] != (Flow{0, 2, 1}) {
		t.Errorf("%+v", m)
	}
}

func FuzzReadMatrix(f *testing.F) {
	for _, text := range matrixFiles {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ReadMatrix("m", bytes.NewReader(data))
		if err != nil {
			return
		}
		c := meshConfig(Minimal, 3)
		c.Matrix = m
		c.Warmup = 0
		c.Cycles = 20
		if r, err := Run(t.Context(), c); err == nil && (r.Dropped > 0 || !(r.Accepted <= 1)) {
			t.Errorf("%+v", r)
		}
	})
}
