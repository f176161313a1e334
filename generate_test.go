package boomgate

import (
	"context"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

func ExampleGenerate() {
	g, err := Generate(context.Background(), GenerateOptions{Spec: mesh.Spec{Routers: 64}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Verdict, g.Bound, g.Meets(mesh.Node), g.Meets(mesh.Pair))
	// Output: deadlock-free 41 true false
}

func TestGenerateProvesTheBestSoFarWhenInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	opt := GenerateOptions{Spec: mesh.Spec{Routers: 24}, Stress: true}
	opt.Goal, opt.Time = mesh.Pair, time.Hour
	opt.Progress = func(p numbering.Progress) {
		if p.WeakestPair >= 12 {
			interrupt()
		}
	}
	g, err := Generate(ctx, opt)
	if err != nil {
		t.Fatal(err)
	}
	if !g.Interrupted || !g.Holds() || g.MinPerPair < 12 || g.Stress != nil {
		t.Errorf("got %+v with a weakest pair of %d", g, g.MinPerPair)
	}
}

func TestGenerateDoesNotTrustTheSearch(t *testing.T) {
	rinr, err := numbering.Build(t.Context(), enum.RINR, 4, 0)
	if err != nil {
		t.Fatal(err)
	}
	for name, spec := range map[string]mesh.Spec{
		"a failed cable":     {Routers: 4, FailedCables: []mesh.Cable{{A: 0, B: 1}}},
		"an allowed detour":  {Routers: 4, Allow: []mesh.Detour{{Src: 1, Via: 0, Dst: 2}}},
		"a forbidden detour": {Routers: 4, Forbid: []mesh.Detour{{Src: 0, Via: 1, Dst: 2}}},
	} {
		if err := new(Generated).prove(t.Context(), rinr, GenerateOptions{Spec: spec}); err == nil {
			t.Errorf("a numbering that ignores %s was accepted", name)
		}
	}
}

func BenchmarkGenerateAndVerify(b *testing.B) {
	for _, routers := range []int{32, 1024, 2048} {
		b.Run(fmt.Sprint(routers), func(b *testing.B) {
			for b.Loop() {
				if g, err := Generate(b.Context(), GenerateOptions{Spec: mesh.Spec{Routers: routers}}); err != nil || !g.Holds() {
					b.Fatal(g, err)
				}
			}
		})
	}
}
