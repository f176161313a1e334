package numbering_test

import (
	"context"
	"fmt"
	"log"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

func ExampleBuild() {
	n, err := numbering.Build(context.Background(), numbering.BRINR, 128, 1)
	if err != nil {
		log.Fatal(err)
	}
	counts := numbering.Count(n)
	fmt.Println("bound:", mesh.Bound(128))
	fmt.Println("weakest node:", counts.MinPerNode())
	fmt.Println("weakest pair:", counts.MinPerPair())
	// Output:
	// bound: 84
	// weakest node: 84
	// weakest pair: 57
}

func ExampleGenerate() {
	spec := mesh.Spec{
		Routers:      9,
		FailedCables: []mesh.Cable{{A: 0, B: 1}},
		Forbid:       []mesh.Detour{{Src: 0, Via: 2, Dst: 1}},
	}
	n, err := numbering.Generate(context.Background(), spec, numbering.Options{Goal: mesh.Pair, Enough: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(n.Legal(0, 2, 1), numbering.Count(n).MinPerPair() >= 3)
	// Output: false true
}

func ExampleFeasible() {
	fmt.Println(numbering.Feasible(context.Background(), mesh.Spec{
		Routers:      4,
		FailedCables: []mesh.Cable{{A: 0, B: 1}, {A: 1, B: 3}},
		Allow:        []mesh.Detour{{Src: 2, Via: 3, Dst: 0}},
		Forbid:       []mesh.Detour{{Src: 0, Via: 2, Dst: 1}},
	}))
	// Output: no numbering meets these demands together: failed cables 0-1,1-3; forbidden detour 0-2-1
}
