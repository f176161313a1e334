package routefile

import (
	"bufio"
	"fmt"
	"math"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// This file has the form of a routes file for routes within full meshes: their shape, and a rank for each channel.

var meshKeys = []string{"meshes", "ranks", "ofc"}

// fitsMeshForm reports whether the shape and the ranks say all about the routes.
func fitsMeshForm(m *multimesh.Routing) bool { return m.Ranks() != nil || m.Shape().DetourLanes }

func meshForm(m *multimesh.Routing) form {
	version := firstVersion
	if m.Plan() != nil || m.Shape().DetourLanes {
		version = withRules
	}
	return form{version: version, write: func(out *bufio.Writer) { writeMeshes(out, m) }}
}

func writeMeshes(out *bufio.Writer, m *multimesh.Routing) {
	fmt.Fprintf(out, ",\n \"meshes\": %s", appendJSON(nil, m.Shape()))
	if ranks := m.Ranks(); ranks != nil {
		fmt.Fprintf(out, ",\n \"ranks\": %s", appendJSON(nil, ranks))
	}
	if m.Plan() != nil {
		WritePlan(out, m.Plan())
	}
}

func readMeshes(file *textio.Object, f *fabric.Fabric) (*route.Design, error) {
	meshes, err := readShapeAndRanks(file, f)
	if err != nil {
		return nil, err
	}
	stated, hasPlan := file.Get("ofc")
	if !hasPlan {
		return route.DesignOf(meshes), nil
	}

	plan, err := ReadPlan(stated)
	if err != nil {
		return nil, err
	}
	planned, err := meshes.WithPlan(plan)
	if err != nil {
		return nil, stated.Errorf("%w", err)
	}
	return route.DesignOf(planned), nil
}

func readShapeAndRanks(file *textio.Object, f *fabric.Fabric) (*multimesh.Routing, error) {
	var shape multimesh.Shape
	stated, _ := file.Get("meshes")
	if err := decodeStrictly(stated, &shape); err != nil {
		return nil, err
	}
	f = withGridOf(f, shape)

	var meshes *multimesh.Routing
	var err error
	if _, hasRanks := file.Get("ranks"); !hasRanks && shape.DetourLanes {
		unnumbered := func(multimesh.Submesh) (*mesh.Numbering, error) { return nil, nil }
		meshes, err = multimesh.New(f, shape, unnumbered)
	} else {
		var ranks []int32
		ranks, err = readRanks(file, f)
		if err != nil {
			return nil, err
		}
		meshes, err = multimesh.FromRanks(f, shape, ranks)
	}
	if err != nil {
		return nil, stated.Errorf("%w", err)
	}
	return meshes, nil
}

// withGridOf is f unchanged if the shape fits no grid. Package route then refuses the shape, in better words.
func withGridOf(f *fabric.Fabric, shape multimesh.Shape) *fabric.Fabric {
	grid := fabric.Grid{Dimensions: shape.Dimensions}
	if shape.GroupSize > 0 {
		groups := len(f.Routers()) / shape.GroupSize
		grid = fabric.Grid{Dimensions: []int{groups, shape.GroupSize}, Grouped: true}
	}
	placed, err := f.WithGrid(grid)
	if err != nil {
		return f
	}
	return placed
}

func readRanks(file *textio.Object, f *fabric.Fabric) ([]int32, error) {
	list, err := file.Field("ranks")
	if err != nil {
		return nil, err
	}
	ranks := make([]int32, len(f.Channels()))
	err = numbers(list, "rank", len(ranks), -1, math.MaxInt32, func(c, rank int) { ranks[c] = int32(rank) })
	return ranks, err
}
