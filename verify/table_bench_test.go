package verify

import (
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/internal/meshgraph"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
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
