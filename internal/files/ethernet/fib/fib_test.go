package fib_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

func TestBoundaries(t *testing.T) {
	routes := "fd01::/64 from fd00::/64 dev a; local 10.0.3.0/24 dev lo table local; " +
		"local 10.0.4.1 dev a table local; local 127.0.0.0/8 dev lo table local"
	from, to := fib.New(read(t, routes, rules4("5: from 10.0.0.0/25 to 10.0.1.0/26 nop"))).Boundaries()
	if got, want := fmt.Sprint(from, to), "[10.0.0.0/25 fd00::/64 10.0.3.0/24] [10.0.1.0/26]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsShown(t *testing.T) {
	four, six := netip.MustParsePrefix("10.0.0.0/24"), netip.MustParsePrefix("fd00::/64")
	for _, c := range []struct {
		files []string
		want  [3]bool // every table, and the rules of IPv4 and of IPv6
	}{
		{files("default dev a"), [3]bool{false, false, false}},
		{files(everyTable, initial4), [3]bool{true, true, false}},
		{files(everyTable, initial6), [3]bool{true, false, false}},
		{files("default dev a", initial4+"; "+initial6), [3]bool{false, true, true}},
	} {
		table := fib.New(read(t, c.files...))
		if got := [3]bool{table.ShowsEveryTable(), table.ShowsRules(four), table.ShowsRules(six)}; got != c.want {
			t.Errorf("%q: got %v, want %v", c.files, got, c.want)
		}
	}
}

func TestRoutesFor(t *testing.T) {
	sw := read(t, "default dev a metric 3; default dev b table 7; default dev c metric 1; 10.0.0.0/8 dev d")
	table := fib.New(sw)
	var metrics []uint32
	for place := range table.RoutesFor(0, switchfile.MainTable) {
		metrics = append(metrics, sw.Routes[place].Metric)
	}
	if !slices.Equal(metrics, []uint32{1, 3}) {
		t.Errorf("got the metrics %v", metrics)
	}
	for range table.RoutesFor(0, switchfile.MainTable) {
		break // it panics if it goes on
	}
}

func TestEntrancesAndVRFs(t *testing.T) {
	sw := read(t, routesOfVRF+"; 10.0.2.0/24 dev swp2 table 20 proto kernel", rules4("5: from all iif swp3 nop"))
	inRed("10")(sw)
	table := fib.New(sw)

	var entrances []string
	for _, dev := range []string{"swp0", "swp1", "swp2", "swp3", "swp4", fib.Own} {
		entrances = append(entrances, table.Entrance(dev))
	}
	if want := []string{"table 10", "table 10", "table 20", "swp3", "", fib.Own}; !slices.Equal(entrances, want) {
		t.Errorf("got the entrances %q, want %q", entrances, want)
	}
	if named := table.NamedByRules(); !slices.Equal(named, []string{"swp3"}) {
		t.Errorf("the rules name %q", named)
	}

	ten, _ := sw.FindTable("10")
	red := table.VRFOfTable(ten)
	if red.Name != "red" || red.Entrance() != entrances[0] || table.VRFOf("swp1") != red || table.VRFOf("swp4") != nil {
		t.Errorf("table 10 is that of %+v", red)
	}
}
