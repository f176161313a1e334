package verify_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/verify"
)

func BenchmarkClassicsOnMesh64x64(b *testing.B) {
	for _, name := range []string{"duato", "odd-even"} {
		b.Run(name, func(b *testing.B) {
			built, _ := topology.Build("mesh:64x64", topology.Options{})
			routing, err := catalog.Build(b.Context(), name, catalog.Request{Fabric: built.Fabric})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if r, err := verify.Routing(b.Context(), routing, verify.Options{}); err != nil || !r.Holds() {
					b.Fatal(r, err)
				}
			}
		})
	}
}
