package boomgate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func ExampleRoute() {
	routes, err := boomgate.Route(context.Background(), []string{"hyperx:4x4"}, boomgate.RouteOptions{Fail: []string{"sw-0-0-sw-0-1"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(routes.Verdict, "on", routes.Lanes, "lane, where Valiant needs", routes.UsualLanes)
	// Output: deadlock-free on 1 lane, where Valiant needs 2
}

// reverify saves routes in the formats of the file names, and verifies those files.
func reverify(t *testing.T, routes *boomgate.Routes, names ...string) *boomgate.Verification {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		if err := routes.Save(t.Context(), filepath.Join(folder, name), boomgate.ExportOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	d, err := boomgate.Load(t.Context(), []string{folder}, boomgate.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestRoutesSurviveTheirFiles(t *testing.T) {
	for _, c := range []struct {
		source       string
		opt          boomgate.RouteOptions
		lanes, usual int
		noNextHops   bool
	}{
		{source: "fullmesh:7", lanes: 1, usual: 2},
		{
			source: "hyperx:4x5",
			opt:    boomgate.RouteOptions{Reading: boomgate.ReadOptions{Hosts: 2}, FailRandom: 4},
			lanes:  1,
			usual:  2,
		},
		{source: "flatfly:3,4", lanes: 1, usual: 2},
		{source: "hyperx:2x3", opt: boomgate.RouteOptions{Fail: []string{"0-3"}}, lanes: 1},
		{source: "dragonfly:4,1", lanes: 2, usual: 4},
		{source: "dragonfly:4,2", opt: boomgate.RouteOptions{Reading: boomgate.ReadOptions{Lanes: 3}}, lanes: 3, usual: 6},
		{source: "dragonfly:4,1", opt: boomgate.RouteOptions{Fail: []string{"0-4"}}, lanes: 3, usual: 6, noNextHops: true},
		{source: "dragonfly:3,1", opt: boomgate.RouteOptions{Reading: boomgate.ReadOptions{Lanes: 1}}, lanes: 1},
		{source: "ring:7", opt: boomgate.RouteOptions{Reading: boomgate.ReadOptions{Lanes: 4}}, lanes: 2},
		{
			source: "torus:2x5",
			opt:    boomgate.RouteOptions{Reading: boomgate.ReadOptions{Routing: "updown"}, Root: "sw-1-3"},
			lanes:  1,
		},
		{source: "megafly:2,2", opt: boomgate.RouteOptions{FailRandom: 2}, lanes: 1},
		{source: "slimfly:3", lanes: 1},
		{source: testenv.Path("testdata", "infiniband", "ring6-updn"), lanes: 1},
		{
			source:     testenv.Path("testdata", "infiniband", "ring4-lmc2-minhop"),
			opt:        boomgate.RouteOptions{Reading: boomgate.ReadOptions{UnicastOnly: true}},
			lanes:      1,
			noNextHops: true,
		},
	} {
		t.Run(filepath.Base(c.source), func(t *testing.T) {
			routes, err := boomgate.Route(t.Context(), []string{c.source}, c.opt)
			if err != nil {
				t.Fatal(err)
			}
			if !routes.Holds() || routes.Lanes != c.lanes || routes.UsualLanes != c.usual {
				t.Fatalf("%s on %d lanes, usually %d; want %d and %d",
					routes.Verdict, routes.Lanes, routes.UsualLanes, c.lanes, c.usual)
			}
			copies := []*boomgate.Verification{reverify(t, routes, "routes.json")}
			if !c.noNextHops {
				copies = append(copies, reverify(t, routes, "hops.csv", "network.dot"))
			} else if routes.Export(io.Discard, boomgate.ExportOptions{Format: files.CSV}) == nil {
				t.Error("next hops were written that cannot state the routes")
			}
			for _, v := range copies {
				if !v.Holds() || v.Paths != routes.Paths || v.Dependencies != routes.Dependencies || v.Lanes != routes.Lanes {
					t.Errorf("%v: %s, %d paths, %d dependencies; want %d and %d",
						v.Files, v.Verdict, v.Paths, v.Dependencies, routes.Paths, routes.Dependencies)
				}
			}
		})
	}
}

func TestDisconnectedRoutesAreNotWritten(t *testing.T) {
	routes, err := boomgate.Route(t.Context(), []string{"ring:6"}, boomgate.RouteOptions{Fail: []string{"0-1", "2-3"}})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(routes.Verdict, routes.Parts, routes.Undelivered)
	if got != "broken[[sw-0 sw-3 sw-4 sw-5] [sw-1 sw-2]] 16" {
		t.Error(got)
	}
	if err := routes.Export(io.Discard, boomgate.ExportOptions{}); !errors.Is(err, boomgate.ErrNotProved) {
		t.Errorf("export gave %v", err)
	}
}
