package sim

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

// firstTargets gives, for each terminal, the first terminal that it may send to.
func firstTargets(t *testing.T, c Config) (firsts []int32) {
	for _, targets := range must(newEngine(t.Context(), &c))(t).classes[0].targets {
		firsts = append(firsts, targets[0].first)
	}
	return firsts
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[Pattern][]int32{
		"Next_Router": {4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12, 0, 0, 0, 0},
		"shift:-5":    {12, 12, 12, 12, 0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8},
		Complement:    {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0},
		Transpose:     {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15},
		Shuffle:       {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15},
		BitReversal:   {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15},
	} {
		c := meshConfig(Minimal, 4)
		c.Traffic = pattern
		if !slices.Equal(firstTargets(t, c), want) {
			t.Errorf("%s: %v", pattern, firstTargets(t, c))
		}
	}
	for _, pattern := range []Pattern{Permutation, RouterPermutation} {
		c := meshConfig(Minimal, 12)
		c.Traffic, c.Terminals = pattern, 1
		to := firstTargets(t, c)
		if slices.IsSorted(to) || len(slices.Compact(slices.Sorted(slices.Values(to)))) != 12 {
			t.Errorf("%s: %v", pattern, to)
		}
	}
}

func TestPatternsFollowTheGrid(t *testing.T) {
	for _, want := range []struct {
		network string
		pattern Pattern
		to      []int32
	}{
		{"hyperx:2x3", Neighbor, []int32{4, 5, 3, 1, 2, 0}},
		{"torus:2x5", Tornado, []int32{2, 3, 4, 0, 1, 7, 8, 9, 5, 6}},
		{"dragonfly:2,1", NextGroup, []int32{2, 2, 4, 4, 0, 0}},
		{"megafly:2,1", "neighbour", []int32{3, 2, 5, 4, 1, 0}},
	} {
		c := Defaults()
		c.Routing = routed(t, want.network, 1, "updown", 0, 0)
		c.Traffic = want.pattern
		if !slices.Equal(firstTargets(t, c), want.to) {
			t.Errorf("%s on %s: %v", want.pattern, want.network, firstTargets(t, c))
		}
	}
}

// unnamed hides what a routing is, so that the simulator knows only its hops.
type unnamed struct{ route.Routing }

func TestAnyAdaptiveRoutingPrefersShortPathsUntilTheyAreCongested(t *testing.T) {
	c := Defaults()
	c.Routing = unnamed{routed(t, "hyperx:4x4", 4, "brinr", 0, 0)}
	c.Warmup = 500
	c.Cycles = 500
	c.Load = 0.9
	if mustRun(t, c).Accepted < 0.89 {
		t.Errorf("uniform traffic collapses to %.3f", mustRun(t, c).Accepted)
	}
	c.Traffic = Neighbor
	c.Load = 0.1
	if mustRun(t, c).Hops != 2 {
		t.Errorf("light traffic takes %.3f hops", mustRun(t, c).Hops)
	}
	c.Load = 1
	if mustRun(t, c).Accepted < 0.33 {
		t.Errorf("heavy traffic gets %.3f, where minimal paths give 0.25", mustRun(t, c).Accepted)
	}
}

func near(got, want, share float64) bool { return math.Abs(got-want) <= share*want }

func TestSourcesOfferTheirLoad(t *testing.T) {
	for load, cycles := range map[float64]int{0.0005: 400000, 0.02: 10000, 0.7: 1000} {
		c := meshConfig(Minimal, 8)
		c.Load, c.Cycles = load, cycles
		if r := mustRun(t, c); !near(r.Accepted, load, 0.03) || !near(r.Offered, load, 0.03) || r.Saturated {
			t.Errorf("load %v: %+v", load, r)
		}
	}
}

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

func TestHotSpotSaturatesItsTerminal(t *testing.T) {
	c := meshConfig(Minimal, 4)
	c.Traffic = "hotspot:0.2:5"
	c.Load = 1
	c.Cycles = 8000
	if r := mustRun(t, c); !r.Saturated || !near(r.Accepted, 1/(16*0.2+0.8), 0.04) {
		t.Errorf("%+v", r)
	}
}

func TestAClassIsNotBlockedByAnother(t *testing.T) {
	c := meshConfig(Minimal, 8)
	c.Traffic = "hotspot:1"
	c.Load = 1
	c.Cycles = 3000
	c.Classes = []Class{{Traffic: "shift:3", Load: 0.02, Packet: 2}}
	r := mustRun(t, c)
	if jammed, free := r.Classes[0], r.Classes[1]; jammed.Accepted > 1.0/64 || !near(free.Accepted, 0.02, 0.1) || free.Latency > 40 {
		t.Errorf("%+v", r.Classes)
	}
	if r.Lanes[0].Waiting < 5 || r.Lanes[1].Waiting > 0.1 {
		t.Errorf("%+v", r.Lanes)
	}
}

func TestOneStarvedRouterIsSaturation(t *testing.T) {
	c := meshConfig("", 16)
	c.Routing = schemeTable(t, numbering.RINR, 16)
	c.Traffic = Worst
	c.Load = 0.07
	if r := mustRun(t, c); !r.Saturated || !near(r.AcceptedMin, 1.0/16, 0.01) {
		t.Errorf("%+v", r)
	}
}

func TestLatencyBinsKeepTenBits(t *testing.T) {
	for _, latency := range []cycle{0, 1023, 1024, 1025, 5000, 1 << 20, forever} {
		if floor := cycle(binFloor(int(bin(latency)))); floor > latency || latency-floor > latency>>(exactBits-1) {
			t.Errorf("%d falls in a bin that starts at %d", latency, floor)
		}
	}
}

func TestAssignmentAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		n := 1 + r.IntN(6)
		cost := make([]int32, n*n)
		for i := range cost {
			cost[i] = r.Int32N(9) - 2
		}
		var least func(row, taken int) int32
		least = func(row, taken int) int32 {
			if row == n {
				return 0
			}
			best := int32(math.MaxInt16)
			for c := range n {
				if taken>>c&1 == 0 {
					best = min(best, cost[row*n+c]+least(row+1, taken|1<<c))
				}
			}
			return best
		}
		total, taken := int32(0), 0
		for row, c := range must(assign(t.Context(), cost, n))(t) {
			total, taken = total+cost[row*n+c], taken|1<<c
		}
		if total != least(0, 0) || taken != 1<<n-1 {
			t.Fatalf("%v: total %d over columns %b, but the least is %d", cost, total, taken, least(0, 0))
		}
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
		if m := must(ReadMatrix("m", strings.NewReader(text)))(t); !reflect.DeepEqual(m.Flows, []Flow{{0, 1, 2}, {1, 2, 0.5}}) || m.Routers {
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
