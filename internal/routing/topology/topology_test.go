package topology_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
)

func TestADragonflyKnowsItsGroups(t *testing.T) {
	built, err := topology.Build("dragonfly:8,4", topology.Options{Hosts: 4})
	if err != nil {
		t.Fatal(err)
	}
	routers := len(built.Fabric.Routers())
	hosts := len(built.Fabric.Hosts())
	if routers != 264 || built.GroupSize != 8 || hosts != 1056 {
		t.Errorf("%d routers in groups of %d, with %d hosts", routers, built.GroupSize, hosts)
	}
}

func build(t *testing.T, name string) *fabric.Fabric {
	t.Helper()
	built, err := topology.Build(name, topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return built.Fabric
}

// diameter is −1 if f is disconnected.
func diameter(f *fabric.Fabric) (longest int) {
	for start := range fabric.RouterID(len(f.Routers())) {
		hops := map[fabric.RouterID]int{start: 0}
		for todo := []fabric.RouterID{start}; len(todo) > 0; todo = todo[1:] {
			first, end := f.Out(todo[0])
			for _, c := range f.Channels()[first:end] {
				if _, seen := hops[c.To]; !seen {
					hops[c.To] = hops[c.From] + 1
					todo = append(todo, c.To)
					longest = max(longest, hops[c.To])
				}
			}
		}
		if len(hops) < len(f.Routers()) {
			return -1
		}
	}
	return longest
}

func TestShapes(t *testing.T) {
	for name, want := range map[string][4]int{ // routers, cables, hosts, diameter
		"fullmesh:6":              {6, 15, 6, 1},
		"HyperX:3x4":              {12, 30, 12, 2},
		"flattened-butterfly:4,3": {16, 48, 16, 2},
		"dragonfly:4,2":           {36, 90, 36, 3},
		"megafly:2,2":             {20, 30, 10, 4},
		"ring:7":                  {7, 7, 7, 3},
		"ring:2":                  {2, 2, 2, 1},
		"torus:4x1x5":             {20, 40, 20, 4},
		"mesh:3x4":                {12, 17, 12, 5},
		"hypercube:4":             {16, 32, 16, 4},
		"fattree:4,2":             {6, 8, 4, 2},
		"fattree3:3,2":            {16, 24, 6, 4},
		"slimfly:3":               {18, 45, 18, 2},
		"slimfly:4":               {32, 96, 32, 2},
		"slimfly:5":               {50, 175, 50, 2},
		"slimfly:7":               {98, 539, 98, 2},
		"slimfly:8":               {128, 768, 128, 2},
		"slimfly:9":               {162, 1053, 162, 2},
		"slimfly:11":              {242, 2057, 242, 2},
	} {
		f := build(t, name)
		if got := [4]int{len(f.Routers()), len(f.Channels()) / 2, len(f.Hosts()), diameter(f)}; got != want {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

func TestBadNames(t *testing.T) {
	for name, want := range map[string]string{
		"hyprx:4x4":                            `did you mean "hyperx"`,
		"torus":                                "write torus:",
		"dragonfly:4":                          "write dragonfly:A,H",
		"ring:0":                               "whole numbers",
		"ring:1":                               "two hosts",
		"slimfly:6":                            "prime power",
		"hypercube:40":                         "16 dimensions",
		"hyperx:60000x60000x60000x60000x60000": "limit",
		"fullmesh:5000":                        "limit",
		"dragonfly:65536,65536":                "limit",
		"random:9,1":                           "no connected",
		"flatfly:4,1":                          "at least 2",
	} {
		if _, err := topology.Build(name, topology.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
	}
}

func TestFindDamage(t *testing.T) {
	f := build(t, "torus:2x3")
	channel := func(from, to fabric.RouterID) fabric.ChannelID {
		return fabric.ChannelID(slices.IndexFunc(f.Channels(), func(c fabric.Channel) bool {
			return c.From == from && c.To == to
		}))
	}
	for word, want := range map[string]fabric.Damage{
		"sw-0-0-sw-0-1": f.Cable(channel(0, 1)),
		"1-0":           f.Cable(channel(1, 0)),
		"sw-1-2:3":      f.Cable(channel(5, 3)),
		"sw-0-0@2":      f.Cable(channel(0, 3)),
		"0->1":          f.Direction(channel(0, 1)),
		"0@2→3":         f.Direction(channel(0, 3)),
		"sw-1-1":        {Routers: []fabric.RouterID{4}},
	} {
		got, err := topology.FindDamage(f, word)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %v; want %v", word, got, err, want)
		}
	}
}

func TestFindDamageRefuses(t *testing.T) {
	f := build(t, "torus:2x3")
	for word, want := range map[string]string{"0-3": "2 cables fit", "0-4": "no cable", "sw-0-0@1": "no cable"} {
		_, err := topology.FindDamage(f, word)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", word, err, want)
		}
	}
}

func TestEveryCableHasAWord(t *testing.T) {
	f := build(t, "torus:2x3") // which has parallel cables
	for c := range fabric.ChannelID(len(f.Channels())) {
		word := topology.Word(f, f.Cable(c))
		found, err := topology.FindDamage(f, word)
		if err != nil || !reflect.DeepEqual(found, f.Cable(c)) {
			t.Errorf("channel %d is called %s, which names %v, %v", c, word, found, err)
		}
	}
}

func TestRandomFailuresLeaveOnePart(t *testing.T) {
	f := build(t, "random:20,4")
	spare := len(f.Channels())/2 - 19
	for seed := range uint64(10) {
		failed, err := topology.RandomCables(f, spare, seed)
		if err != nil {
			t.Fatal(err)
		}
		again, _ := topology.RandomCables(f, spare, seed)
		tree, err := f.Damaged(f.Cable(failed...))
		if err != nil || len(tree.Channels()) != 2*19 || diameter(tree) < 0 || !slices.Equal(failed, again) {
			t.Fatalf("seed %d leaves no spanning tree, or not the same one twice: %v", seed, err)
		}
	}
	if _, err := topology.RandomCables(f, spare+1, 0); err == nil {
		t.Error("more cables failed than the network can spare")
	}
}

func FuzzBuild(f *testing.F) {
	for _, kind := range topology.Kinds() {
		f.Add(kind.Name + ":3,2")
		f.Add(kind.Name + ":4")
	}
	f.Fuzz(func(t *testing.T, name string) {
		built, err := topology.Build(name, topology.Options{})
		if err == nil && len(built.Fabric.Routers()) < 40 && diameter(built.Fabric) < 0 {
			t.Errorf("%q is disconnected", name)
		}
	})
}
