package leantest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// source makes a design and verifies it. It gives nil if what it has drawn is no design.
type source func(t *testing.T, r *rand.Rand) *boomgate.Verification

// fixedSources need no chance. There is one of each kind of design, and of each method.
var fixedSources = map[string]source{
	"fat tree":        loaded(boomgate.ReadOptions{Routing: "updown", Hosts: 2}, "", "fattree:3,2"),
	"hashed":          loaded(boomgate.ReadOptions{Routing: "ecmp"}, "", "fattree:3,2"),
	"hashed deadlock": loaded(boomgate.ReadOptions{Routing: "ecmp"}, "", "mesh:2x3"),
	"torus":           loaded(boomgate.ReadOptions{Routing: "dor"}, "", "torus:3x4"),
	"torus deadlock":  loaded(boomgate.ReadOptions{Routing: "dor", Lanes: 1}, "", "ring:5"),
	"bubbles":         loaded(boomgate.ReadOptions{Routing: "dor", Lanes: 1}, route.Bubble, "ring:5"),
	"turn model":      loaded(boomgate.ReadOptions{Routing: "odd-even"}, "", "mesh:3x3"),
	"escape":          loaded(boomgate.ReadOptions{Routing: "duato"}, route.Wormhole, "mesh:3x3"),
	"drain":           loaded(boomgate.ReadOptions{Routing: "duato"}, route.CutThrough, "mesh:3x3"),
	"valiant":         loaded(boomgate.ReadOptions{Routing: "val"}, "", "fullmesh:4"),
	"failed cable":    loaded(boomgate.ReadOptions{Routing: "dor", Fail: []string{"sw-0-0-sw-0-1"}}, "", "mesh:2x3"),
	"cyclic table":    loaded(boomgate.ReadOptions{}, "", "testdata/cyclic.csv"),
	"knot":            loaded(boomgate.ReadOptions{}, "", networks+"mesh3x3.edges", networks+"mesh3x3-free.csv"),
	"replies":         loaded(boomgate.ReadOptions{Routing: "dor"}, "", "mesh:3x3", networks+"replies-apart.csv"),
	"shared replies":  loaded(boomgate.ReadOptions{Routing: "dor"}, "", "mesh:3x3", networks+"replies-shared.csv"),
	"messages":        loaded(boomgate.ReadOptions{Routing: "dor"}, "", "mesh:2x2", "examples/coherence-apart.csv"),
	"shared messages": loaded(boomgate.ReadOptions{Routing: "dor"}, "", "mesh:2x2", "examples/coherence.csv"),
	"several ports":   loaded(boomgate.ReadOptions{Routing: "shortest"}, "", networks+"dma.dot", networks+"dma.csv"),
	"infiniband":      loaded(boomgate.ReadOptions{}, "", "testdata/infiniband/ring5-lash"),
	"routing loop":    loaded(boomgate.ReadOptions{}, "", "testdata/infiniband/triangle-loop"),
	"groups":          loaded(boomgate.ReadOptions{}, "", "testdata/infiniband/triangle-multicast"),
	"ethernet":        loaded(boomgate.ReadOptions{}, "", "testdata/ethernet/clos4x2-two-down"),
}

var randomSources = map[string]source{
	"table":      randomTable,
	"route list": randomRouteList,
	"plan":       randomPlan,
	"routing":    randomRouting,
	"protocol":   randomProtocol,
}

const networks = "testdata/networks/"

// loaded takes the names of built-in networks, and paths within the module.
func loaded(opt boomgate.ReadOptions, flow route.FlowControl, names ...string) source {
	return func(t *testing.T, _ *rand.Rand) *boomgate.Verification {
		var paths []string
		for _, name := range names {
			if strings.Contains(name, "/") {
				name = testenv.Path(name)
			}
			paths = append(paths, name)
		}
		design, err := boomgate.Load(t.Context(), paths, opt)
		if err != nil {
			t.Fatal(err)
		}
		return verified(t, design, flow)
	}
}

func verified(t testing.TB, design *boomgate.Design, flow route.FlowControl) *boomgate.Verification {
	t.Helper()
	v, err := boomgate.Verify(t.Context(), design, verify.Options{FlowControl: flow, Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func saveBundle(t testing.TB, v *boomgate.Verification) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "true.bundle")
	if err := v.SaveBundle(t.Context(), path, boomgate.BundleOptions{}); err != nil {
		t.Fatal(err)
	}
	return path
}

// bundleFrom draws until it has a design with a verdict.
func bundleFrom(t *testing.T, r *rand.Rand, draw source) string {
	t.Helper()
	for range 100 {
		if v := draw(t, r); v != nil && v.HasEvidence() {
			return string(testenv.Must(os.ReadFile(saveBundle(t, v))))
		}
	}
	t.Fatal("no design has a verdict")
	return ""
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomTable is a numbered full mesh, perhaps damaged, and perhaps with a plan.
func randomTable(t *testing.T, r *rand.Rand) *boomgate.Verification {
	spec := mesh.Spec{Routers: 3 + r.IntN(7)}
	routers := r.Perm(spec.Routers)
	if r.IntN(3) == 0 {
		spec.FailedCables = []mesh.Cable{{A: routers[0], B: routers[1]}}
	}
	if r.IntN(3) == 0 {
		spec.FailedRouters = routers[2:3]
	}
	hardware := &route.Hardware{Buffer: 128, Packet: 1 + r.IntN(4), LinkLatency: 10, Leased: r.IntN(2) == 0}
	g, err := boomgate.Generate(t.Context(), boomgate.GenerateOptions{Spec: spec, OFC: oneOf(r, nil, hardware)})
	if err != nil || !g.HasEvidence() {
		return nil
	}
	return verified(t, g.Design(), "")
}

// randomRouteList is a full mesh without a numbering. It may have a cycle, and a pair may have no route.
func randomRouteList(t *testing.T, r *rand.Rand) *boomgate.Verification {
	n := 3 + r.IntN(7)
	chance := r.Float64() * 3 / float64(n)
	text := "src,dst,via\n"
	for pair := range n * n {
		src, dst := pair/n, pair%n
		if src == dst {
			continue
		}
		text += fmt.Sprintf("%d,%d,", src, dst)
		for via := range n {
			if via != src && via != dst && r.Float64() < chance*chance {
				text += fmt.Sprint(" ", via)
			}
		}
		text += "\n"
	}
	opt := boomgate.ReadOptions{Fail: oneOf(r, nil, nil, []string{"0-1"}, []string{"2"})}
	design, err := boomgate.Load(t.Context(), []string{testenv.File(t, "routes.csv", text)}, opt)
	if err != nil {
		t.Fatal(err)
	}
	return verified(t, design, "")
}

// randomPlan is a network of several full meshes under OFC.
func randomPlan(t *testing.T, r *rand.Rand) *boomgate.Verification {
	opt := boomgate.ReadOptions{Routing: "brinr", OFC: oneOf(r, "static", "leased"), Packet: 1 + r.IntN(4)}
	return loaded(opt, "", oneOf(r, "hyperx:2x3", "hyperx:3x3", "hyperx:4x2", "dragonfly:3,1"))(t, r)
}

// randomProtocol is a chain of messages, with random classes, send queues, sinks and lengths, on a tiny network.
func randomProtocol(t *testing.T, r *rand.Rand) *boomgate.Verification {
	text := "message,src,dst,class,causes,queue,sink,flits,multicast\n"
	names := []string{"read", "snoop", "answer", "done"}[:2+r.IntN(3)]
	for i, name := range names {
		causes := strings.Join(names[i+1:min(i+2+r.IntN(2), len(names))], " ")
		dst := oneOf(r, "*", "*1", "sender")
		if i == 0 {
			dst = oneOf(r, "*", "*0")
		}
		cells := []string{
			name, "*", dst, oneOf(r, "request", "forward", "response", "data"), causes,
			oneOf(r, "", "", "", "common"), oneOf(r, "", "", "", "yes"), oneOf(r, "", "1", "1", "3"), "",
		}
		if dst == "*" && r.IntN(8) == 0 {
			cells[len(cells)-1] = "yes"
		}
		text += strings.Join(cells, ",") + "\n"
	}

	network := oneOf(r, []string{"mesh:3", "dor"}, []string{"mesh:2x2", "dor"}, []string{"mesh:2x2", "duato"},
		[]string{testenv.File(t, "ports.dot", severalPorts), "shortest"})
	paths := []string{network[0], testenv.File(t, "protocol.csv", text)}
	design, err := boomgate.Load(t.Context(), paths, boomgate.ReadOptions{Routing: network[1]})
	if err != nil {
		return nil
	}
	return verified(t, design, oneOf(r, "", route.CutThrough, route.Wormhole))
}

const severalPorts = `graph {
  h0 [type=host]; h1 [type=host]; h2 [type=host]
  a -- b; h0 -- a; h0 -- b; h1 -- a; h2 -- b
}`
