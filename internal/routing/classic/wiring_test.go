package classic_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/routing/classic"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func fromDOT(t *testing.T, text string) *fabric.Fabric {
	t.Helper()
	return testenv.Must(netfile.ReadDOT("test.dot", strings.NewReader(text))).Fabric
}

// oneWayTorus has rings of four by three. Those of the first dimension lead up, but in the rows of leadsDown.
func oneWayTorus(t *testing.T, leadsDown ...int) *fabric.Fabric {
	var text strings.Builder
	for x := range 4 {
		for y := range 3 {
			next := (x + 1) % 4
			if slices.Contains(leadsDown, y) {
				next = (x + 3) % 4
			}
			fmt.Fprintf(&text, "r%d%d [coord=\"%d,%d\"]\n", x, y, x, y)
			fmt.Fprintf(&text, "r%d%d -> r%d%d\n", x, y, next, y)
			fmt.Fprintf(&text, "r%d%d -> r%d%d\n", x, y, x, (y+1)%3)
		}
	}
	return fromDOT(t, "digraph {\n"+text.String()+"}")
}

func verdict(t *testing.T, build classic.Builder, f *fabric.Fabric, lanes int) verify.Verdict {
	t.Helper()
	return testenv.Must(verify.Routing(t.Context(), testenv.Must(build(f, lanes)), verify.Options{})).Verdict
}

// routersOn names the routers that a walk comes to.
func routersOn(f *fabric.Fabric, walk []route.Hop) string {
	var names []string
	for _, hop := range walk {
		names = append(names, f.Routers()[hop.Router(f)].Name)
	}
	return strings.Join(names, " ")
}

func host(f *fabric.Fabric, name string) fabric.TerminalID {
	return fabric.TerminalID(slices.IndexFunc(f.Hosts(), func(h fabric.Terminal) bool { return h.Name == name }))
}

func TestYXTakesTheLastDimensionFirst(t *testing.T) {
	f := network(t, "mesh:2x2x2")
	r := testenv.Must(classic.ReverseOrder(f, 0))
	if way := routersOn(f, walks(t, r, route.AtTerminal(0), 7)[0]); way != "sw-0-0-1 sw-0-1-1 sw-1-1-1" {
		t.Errorf("the way is %s", way)
	}
}

// isWalkOf reports whether a packet with some header of r may go from src to dst over these channels.
func isWalkOf(r route.Routing, src, dst fabric.TerminalID, channels []fabric.ChannelID) bool {
	return slices.ContainsFunc(r.Headers(nil, src, dst), func(h route.Header) bool {
		from := route.AtTerminal(src)
		for _, c := range channels {
			hops := r.Next(nil, from.Router(r.Fabric()), from, h)
			i := slices.IndexFunc(hops, func(hop route.Hop) bool { return hop.Channel == c })
			if i < 0 {
				return false
			}
			from = hops[i]
		}
		return true
	})
}

// randomDimensionOrder goes the shorter way in each dimension in turn, and draws every tie and every parallel cable.
func randomDimensionOrder(f *fabric.Fabric, at, dst fabric.RouterID, random *rand.Rand) []fabric.ChannelID {
	coords := geometry.CoordsOf(f)
	distance := geometry.Distances(f)(dst)
	var walk []fabric.ChannelID
	for d := range coords.Shape {
		for coords.Of(at)[d] != coords.Of(dst)[d] {
			var nearer []fabric.ChannelID
			for c, end := f.Out(at); c < end; c++ {
				to := f.Channels()[c].To
				if along, _ := coords.Along(at, to); along == d && distance[to] < distance[at] {
					nearer = append(nearer, c)
				}
			}
			walk = append(walk, nearer[random.IntN(len(nearer))])
			at = f.Channels()[walk[len(walk)-1]].To
		}
	}
	return walk
}

func TestEveryRuleForTiesAndCablesIsCovered(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"torus:4x4x4", "torus:6x2x4", "torus:5x8", "ring:2"} {
		f := network(t, name)
		for _, build := range []classic.Builder{classic.DimensionOrder, classic.Duato} {
			r := testenv.Must(build(f, 0))
			for range 1000 {
				ends := random.Perm(len(f.Hosts()))
				walk := randomDimensionOrder(f, f.Hosts()[ends[0]].Router, f.Hosts()[ends[1]].Router, random)
				if !isWalkOf(r, fabric.TerminalID(ends[0]), fabric.TerminalID(ends[1]), walk) {
					t.Fatalf("%s: no header takes the channels %v", name, walk)
				}
			}
		}
	}
}

func TestATieIsNoChoice(t *testing.T) {
	f := network(t, "ring:4")
	r := testenv.Must(classic.DimensionOrder(f, 1))
	// Under tag 0 even routers go up and odd ones down.
	for src, wants := range [][]fabric.RouterID{{1, 3}, {0, 2}} {
		from := route.AtTerminal(fabric.TerminalID(src))
		var ways []fabric.RouterID
		for _, h := range r.Headers(nil, from.Terminal, from.Terminal+2) {
			for _, hop := range r.Next(nil, from.Router(f), from, h) {
				ways = append(ways, hop.Router(f))
			}
		}
		if !slices.Equal(ways, wants) {
			t.Errorf("from %d the tags lead to %v", src, ways)
		}
	}

	result := testenv.Must(verify.Routing(t.Context(), r, verify.Options{FlowControl: route.CutThrough}))
	if result.Verdict != verify.Deadlock {
		t.Errorf("on one lane it is %s", result.Verdict)
	}
}

func TestOnlyRingsOfFourOrMoreHaveTags(t *testing.T) {
	for name, want := range map[string]int{
		"hypercube:6": 1, "torus:2x2x2x2": 1, "torus:5x7": 1, "mesh:4x4": 1, "torus:2x4x3": 2, "torus:4x6": 4,
	} {
		f := network(t, name)
		r := testenv.Must(classic.DimensionOrder(f, 0))
		tags := 0
		for _, h := range route.DesignOf(r).Packets(t.Context()) {
			tags = max(tags, int(h.Tag)+1)
		}
		if tags != want {
			t.Errorf("%s has %d tags, not %d", name, tags, want)
		}
	}
}

func TestOneWayRingsAreFollowed(t *testing.T) {
	alike := oneWayTorus(t)
	alternating := oneWayTorus(t, 1)
	for _, build := range []classic.Builder{classic.DimensionOrder, classic.ReverseOrder} {
		for _, f := range []*fabric.Fabric{alike, alternating} {
			with := verdict(t, build, f, 0)
			without := verdict(t, build, f, 1)
			if with != verify.DeadlockFree || without != verify.Deadlock {
				t.Errorf("with datelines it is %s, and without them %s", with, without)
			}
		}
	}

	if got := verdict(t, classic.Duato, alike, 0); got != verify.DeadlockFree {
		t.Errorf("duato is %s", got)
	}
	if _, err := classic.Duato(alternating, 0); err == nil || !strings.Contains(err.Error(), "the same ways") {
		t.Errorf("duato on alternating rings: %v", err)
	}
}

func TestAProofCountsOnNoSecondCable(t *testing.T) {
	// The bubble rule protects one ring of cables. A packet that is tied to the other cable gains nothing by it.
	f := fromDOT(t, `graph {
		a [coord="0"]; b [coord="1"]; c [coord="2"]; d [coord="3"]; e [coord="4"]
		a -- b -- c -- d -- e -- a
		a -- b -- c -- d -- e -- a
	}`)
	r := testenv.Must(classic.DimensionOrder(f, 1))
	result := testenv.Must(verify.Routing(t.Context(), r, verify.Options{FlowControl: route.Bubble}))
	if result.Verdict != verify.Deadlock {
		t.Errorf("it is %s", result.Verdict)
	}
}

const square = `
	r0 [coord="0,0"]; r1 [coord="1,0"]; r2 [coord="0,1"]; r3 [coord="1,1"]
	dma [type=host]; cpu [type=host]; gpu [type=host]
`

func TestBridgesArePassed(t *testing.T) {
	f := fromDOT(t, "graph {"+square+`
		r0 -- r1 -- r3 -- r2 -- r0
		dma -- ni -- r3
		cpu -- l2 -- crossbar -- r0
		gpu -- l3 -- crossbar
	}`)
	r := testenv.Must(classic.DimensionOrder(f, 0))
	for ends, want := range map[[2]string]string{
		{"cpu", "dma"}: "crossbar r0 r1 r3 ni",
		{"dma", "gpu"}: "r3 r2 r0 crossbar l3",
		{"cpu", "gpu"}: "crossbar l3",
	} {
		all := walks(t, r, route.AtTerminal(host(f, ends[0])), host(f, ends[1]))
		if way := routersOn(f, all[0]); len(all) != 1 || way != want {
			t.Errorf("%v: %d ways, the first by %s", ends, len(all), way)
		}
	}

	for i, build := range []classic.Builder{
		classic.DimensionOrder, classic.ReverseOrder, classic.Duato,
		classic.WestFirst, classic.NorthLast, classic.NegativeFirst, classic.OddEven,
	} {
		if got := verdict(t, build, f, 0); got != verify.DeadlockFree {
			t.Errorf("routing %d is %s", i, got)
		}
	}
}

func TestABridgeMaySendIntoOneRouterAndReceiveFromAnother(t *testing.T) {
	f := fromDOT(t, "digraph {"+square+`
		r0 -> r1 -> r3 -> r2 -> r0 -> r2 -> r3 -> r1 -> r0
		r1 -> ni -> r2
		dma -> ni -> dma; cpu -> r0 -> cpu; gpu -> r3 -> gpu
	}`)
	r := testenv.Must(classic.DimensionOrder(f, 0))
	there := routersOn(f, walks(t, r, route.AtTerminal(host(f, "cpu")), host(f, "dma"))[0])
	back := routersOn(f, walks(t, r, route.AtTerminal(host(f, "dma")), host(f, "cpu"))[0])
	if there != "r1 ni" || back != "r2 r0" {
		t.Errorf("the ways are %s, and %s", there, back)
	}
}

func TestARouterThatIsMoreThanABridgeIsRefused(t *testing.T) {
	for _, cables := range []string{"r0 -- ni -- r3", "r0 -- ni -- other -- r3", "r0 -- ni -- other -- r0"} {
		f := fromDOT(t, "graph {"+square+"r0 -- r1 -- r3 -- r2 -- r0; dma -- ni; cpu -- r0; gpu -- r1;"+cables+"}")
		if _, err := classic.DimensionOrder(f, 0); err == nil || !strings.Contains(err.Error(), "only bridge") {
			t.Errorf("%s: %v", cables, err)
		}
	}
}

func TestABridgeThatIsCutOffLosesItsTraffic(t *testing.T) {
	f := fromDOT(t, "graph {"+square+"r0 -- r1 -- r3 -- r2 -- r0; dma -- ni; cpu -- r0; gpu -- r1 }")
	if got := verdict(t, classic.DimensionOrder, f, 0); got != verify.Broken {
		t.Errorf("it is %s", got)
	}
}
