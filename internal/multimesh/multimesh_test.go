package multimesh_test

import (
	"errors"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/route"
)

// oneMesh is a HyperX of one dimension, in which no detour is legal.
func oneMesh(t *testing.T) *multimesh.Routing {
	t.Helper()
	f, err := fabric.FullMesh(3, 1)
	if err != nil {
		t.Fatal(err)
	}
	meshes, err := multimesh.FromRanks(f, multimesh.Shape{Dimensions: []int{3}}, make([]int32, len(f.Channels())))
	if err != nil {
		t.Fatal(err)
	}
	return meshes
}

func somePlan() *route.Plan {
	reserved := []route.Reservation{{Src: 0, Via: 1, Dst: 2, Credits: 1}}
	return &route.Plan{Packet: 1, Buffer: 8, FlowControl: route.CutThrough, Reservations: reserved}
}

// Package route asks for methods by their names, so no compiler would see one go missing.
func TestPackageRouteKnowsTheMeshes(t *testing.T) {
	design := route.DesignOf(oneMesh(t))
	planned, err := design.WithPlan(somePlan())
	if err != nil {
		t.Fatal(err)
	}
	table := route.TableOf(planned)
	if multimesh.Of(planned) == nil || table == nil || table.Plan() == nil {
		t.Error("under a plan the meshes are lost, or their table is")
	}

	design.Plan = somePlan()
	if design.Check() == nil {
		t.Error("a design may have another plan than its meshes")
	}
}

func TestThereIsNoFastPathForMoreThanTheMeshes(t *testing.T) {
	type wrapper struct{ *multimesh.Routing }
	type designWrapper struct{ *route.Design }
	meshes := oneMesh(t)
	noGroups := func(buf []route.Header, _ fabric.TerminalID) []route.Header { return buf }

	for name, r := range map[string]route.Routing{
		"a wrapper":               wrapper{meshes},
		"a wrapper of the design": designWrapper{route.DesignOf(meshes)},
		"messages":                &route.Design{Routing: meshes, Traits: route.Traits{Messages: &route.Messages{}}},
		"groups":                  &route.Design{Routing: meshes, Traits: route.Traits{Groups: noGroups}},
		"another plan":            &route.Design{Routing: meshes, Traits: route.Traits{Plan: somePlan()}},
	} {
		_, err := route.DesignOf(r).WithPlan(somePlan())
		if multimesh.Of(r) != nil || route.TableOf(r) != nil || !errors.Is(err, route.ErrNoMeshes) {
			t.Errorf("%s: it passes for the meshes alone", name)
		}
	}
}
