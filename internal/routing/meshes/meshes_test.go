package meshes_test

import (
	"context"
	"errors"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routing/meshes"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func routesOf(name string, failures int, seed uint64) (*multimesh.Routing, error) {
	built, err := topology.Build(name, topology.Options{})
	if err != nil {
		return nil, err
	}
	failed, err := topology.RandomCables(built.Fabric, failures, seed)
	if err != nil {
		return nil, err
	}
	f, err := built.Fabric.Damaged(built.Fabric.Cable(failed...))
	if err != nil {
		return nil, err
	}
	return meshes.Number(context.Background(), f, multimesh.Shape{
		Dimensions:    built.Dimensions,
		GroupSize:     built.GroupSize,
		GlobalDetours: seed%2 == 1,
	}, numbering.Options{Seed: seed})
}

func TestADragonflyNeedsHalfTheUsualLanes(t *testing.T) {
	r, err := routesOf("dragonfly:4,2", 0, 2)
	if err != nil || r.Lanes() != 2 || r.UsualLanes() != 4 {
		t.Errorf("got %+v, %v", r, err)
	}
}

// The proof must be an order of the channels, which needs no escape argument.
func TestDamagedNetworksHaveNoCycle(t *testing.T) {
	for _, name := range []string{"hyperx:5x4", "hyperx:3x1x4x2", "dragonfly:5,1", "dragonfly:1,4", "dragonfly:4,2"} {
		routed := 0
		for seed := range uint64(6) {
			r, err := routesOf(name, int(seed/2), seed)
			if errors.Is(err, meshes.ErrTooDamaged) {
				continue
			}
			if err != nil {
				t.Fatal(err)
			}
			result, err := verify.Routing(t.Context(), r, verify.Options{Certificate: true})
			routed++
			if err != nil || !result.Holds() || result.Certificate.Method != "order" || result.Lanes > r.Lanes() {
				t.Errorf("%s, seed %d: %+v, %v", name, seed, result, err)
			}
		}
		if routed < 2 {
			t.Errorf("%s was routed only %d times", name, routed)
		}
	}
}

func TestEverySourceHasTheBoundInEachDimension(t *testing.T) {
	const size = 8
	r, err := routesOf("hyperx:8x8", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	for src := range size * size {
		var detours [2]int
		for other := range size {
			for dimension, dst := range []int{other*size + src%size, src/size*size + other} {
				header := route.Header{Dest: fabric.TerminalID(dst)}
				hops := r.Next(nil, fabric.RouterID(src), route.AtTerminal(fabric.TerminalID(src)), header)
				detours[dimension] += len(hops) - 1
			}
		}
		if least := mesh.Bound(size) * (size - 1); min(detours[0], detours[1]) < least {
			t.Errorf("router %d has %v detours, want %d in each dimension", src, detours, least)
		}
	}
}

func TestShapeMustFitTheFabric(t *testing.T) {
	built, _ := topology.Build("hyperx:3x4", topology.Options{})
	misfits := []multimesh.Shape{
		{},
		{Dimensions: []int{4, 3}},
		{Dimensions: []int{3, 0}},
		{Dimensions: []int{3}},
		{GroupSize: 5},
		{GroupSize: 4},
		{GroupSize: -1},
	}
	for _, shape := range misfits {
		if _, err := meshes.Number(t.Context(), built.Fabric, shape, numbering.Options{}); err == nil {
			t.Errorf("%+v was taken", shape)
		}
	}
}
