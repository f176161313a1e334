package sweepplan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/catalog"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/sim"
)

func TestListsCombineIntoCases(t *testing.T) {
	plan := testenv.Must(New(t.Context(), Options{
		Base:     sim.Defaults(),
		Routings: []string{"brinr", "ugal"},
		Routers:  []int{4, 5},
		OFC:      []sim.OFC{sim.Dynamic},
		Buffers:  []int{64, 128},
		Loads:    []float64{0.5, 0.1},
	}))
	var got []string
	for _, c := range plan.Cases {
		got = append(got, fmt.Sprintf("%s %d %s %d", c.Routing, c.Config.Routers, c.Config.OFC, c.Config.Buffer))
	}
	// UGAL cannot take OFC, and so runs without.
	want := []string{
		"brinr 4 dynamic 64", "brinr 4 dynamic 128", "ugal 4 off 64", "ugal 4 off 128",
		"brinr 5 dynamic 64", "brinr 5 dynamic 128", "ugal 5 off 64", "ugal 5 off 128",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(plan.Loads, []float64{0.1, 0.5}) {
		t.Errorf("the loads are %v, want them sorted", plan.Loads)
	}
	if !slices.Equal(plan.Seeds, []uint64{sim.Defaults().Seed}) {
		t.Errorf("the seeds are %v, want that of the base", plan.Seeds)
	}
}

func TestRefusals(t *testing.T) {
	table := testenv.Must(catalog.OnPlainMesh(t.Context(), "brinr", 4, 1, 1))
	ugal := []string{"ugal"}
	many := make([]int, 1000)
	byMessage := map[string]Options{
		"a sweep needs a routing": {},
		"unknown routing":         {Routings: []string{"nosuch"}},
		"more than the limit":     {Routings: ugal, Packets: many, Buffers: many, Cycles: many},
		"mine is for 4 routers":   {Designs: []NamedDesign{{Name: "mine", Design: table}}, Routers: []int{5}},
		"OFC":                     {Routings: ugal, OFC: []sim.OFC{sim.Dynamic}},
		"no fit":                  {Routings: ugal, Fit: func(*sim.Config) error { return errors.New("no fit") }},
	}
	for want, opt := range byMessage {
		opt.Base = sim.Defaults()
		opt.Base.Routers = 4
		_, err := New(t.Context(), opt)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
