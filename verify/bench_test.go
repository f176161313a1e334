package verify

import (
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

// BenchmarkAcyclicity256 proves the same bRINR graph acyclic, by us and by gonum.
// Building either graph is left out of the time.
func BenchmarkAcyclicity256(b *testing.B) {
	ranks, err := numbering.Build(b.Context(), numbering.BRINR, 256, 1)
	if err != nil {
		b.Fatal(err)
	}
	m := drawnMesh{n: 256, ranks: ranks.Ranks()}
	theirs := m.gonumGraph()
	start := time.Now()
	if _, err := topo.Sort(theirs); err != nil {
		b.Fatal(err)
	}
	baseline := time.Since(start)
	ours := meshgraph.New(m.table(b))
	for b.Loop() {
		if _, acyclic, _ := cdg.Sort(b.Context(), ours); !acyclic {
			b.Fatal("a cycle")
		}
	}
	b.ReportMetric(baseline.Seconds(), "gonum-s")
	b.ReportMetric(float64(baseline)*float64(b.N)/float64(b.Elapsed()), "times-gonum")
}

// BenchmarkCycle256 refutes a table with one detour that closes cycles.
func BenchmarkCycle256(b *testing.B) {
	m := drawMesh(rand.New(rand.NewPCG(1, 1)), 256, 0, 0)
	m.ranks[0*256+1], m.ranks[1*256+2] = 256*256, 0
	m.extra[mesh.Detour{Src: 0, Via: 1, Dst: 2}] = true
	table := m.table(b)
	for b.Loop() {
		if r, _ := Table(b.Context(), table, Options{}); !r.CycleShortest {
			b.Fatal("no shortest cycle")
		}
	}
}

func BenchmarkClassicsOnMesh64x64(b *testing.B) {
	for _, name := range []string{"duato", "odd-even"} {
		b.Run(name, func(b *testing.B) {
			built, _ := topology.Build("mesh:64x64", topology.Options{})
			routing, err := catalog.Build(b.Context(), name, catalog.Request{Fabric: built.Fabric})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if r, err := Routing(b.Context(), routing, Options{}); err != nil || !r.Holds() {
					b.Fatal(r, err)
				}
			}
		})
	}
}

func BenchmarkEscapeMesh16x16(b *testing.B) {
	routing := adaptiveMesh(b, 16, true)
	for b.Loop() {
		if r, _ := Routing(b.Context(), routing, Options{}); r.Verdict != DeadlockFree {
			b.Fatal(r.Reason)
		}
	}
}

// BenchmarkUndecidedShare reports the per cent of small random routings that each argument settles.
func BenchmarkUndecidedShare(b *testing.B) {
	for _, flow := range []route.FlowControl{"", route.Wormhole, route.CutThrough} {
		b.Run("flow="+string(flow), func(b *testing.B) {
			const count = 5000
			shares := map[string]float64{"undecided": 0}
			for seed := range uint64(count) {
				r, err := Routing(b.Context(), smallRandom(b, seed), Options{FlowControl: flow})
				if err != nil {
					b.Fatal(err)
				}
				outcome := string(r.Method)
				if r.Verdict == Undecided {
					outcome = "undecided"
				}
				shares[outcome] += 100.0 / count
			}
			for method, share := range shares {
				b.ReportMetric(share, "%"+method)
			}
		})
	}
}

func BenchmarkWormsOnMesh12x12(b *testing.B) {
	routing := northLast(b, 12)
	for b.Loop() {
		if r, _ := Routing(b.Context(), routing, Options{}); r.Verdict != Deadlock {
			b.Fatal(r.Reason)
		}
	}
}
