package route_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

// twoPhases offers channel 1 on the lane that a packet came on, then channel 0 on lane 0, and then delivery.
type twoPhases struct{ network *fabric.Fabric }

func (r twoPhases) Fabric() *fabric.Fabric { return r.network }
func (twoPhases) Lanes() int               { return 2 }

func (r twoPhases) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, r.network, src, dst)
}

func (twoPhases) Next(buf []route.Hop, _ fabric.RouterID, from route.Hop, _ route.Header) []route.Hop {
	return append(buf, route.Over(1, from.Lane), route.Over(0, 0), route.AtTerminal(0))
}

func phasedDesign() *route.Design {
	return route.DesignOf(twoPhases{network: testenv.Must(fabric.FullMesh(3, 1))})
}

func TestSpreadOffersEveryLaneOfARun(t *testing.T) {
	wide := testenv.Must(route.Spread(phasedDesign(), 5))
	if phases := route.Phases(wide); !slices.Equal(phases, []fabric.Lane{0, 0, 0, 1, 1}) {
		t.Errorf("the phases are %v", phases)
	}

	earlier := route.Over(5, 1)
	hops := wide.Next([]route.Hop{earlier}, 0, route.Over(2, 4), route.Header{Dest: 1})
	want := []route.Hop{
		earlier,
		route.Over(1, 3), route.Over(1, 4),
		route.Over(0, 0), route.Over(0, 1), route.Over(0, 2),
		route.AtTerminal(0),
	}
	if !slices.Equal(hops, want) {
		t.Errorf("the hops are %v", hops)
	}
}

func TestSpreadMakesNoFurtherCopiesOrLoans(t *testing.T) {
	d := phasedDesign()
	d.Hashing = route.Hashed
	d.Plan = &route.Plan{Packet: 1, Buffer: 8}
	d.Opened = func(buf [][2]route.Hop, _ fabric.RouterID, from route.Hop, _ route.Header) [][2]route.Hop {
		return append(buf, [2]route.Hop{route.Over(0, 0), route.Over(3, from.Lane)})
	}
	wide := testenv.Must(route.Spread(d, 4))
	if err := wide.Check(); err != nil || !wide.IsHashed() || wide.Plan != d.Plan {
		t.Errorf("traits are lost: %v", err)
	}

	from := route.Over(2, 3)
	copies := wide.Next(nil, 0, from, route.Header{Dest: fabric.NoTerminal})
	if !slices.Equal(copies, []route.Hop{route.Over(1, 2), route.Over(0, 0), route.AtTerminal(0)}) {
		t.Errorf("the copies are %v", copies)
	}
	detours := wide.Opened(nil, 0, from, route.Header{Dest: 1})
	if !slices.Equal(detours, [][2]route.Hop{{route.Over(0, 0), route.Over(3, 2)}}) {
		t.Errorf("the detours are %v", detours)
	}
	detours = route.Unspread(wide).Opened(nil, 0, route.Over(2, 1), route.Header{Dest: 1})
	if !slices.Equal(detours, [][2]route.Hop{{route.Over(0, 0), route.Over(3, 1)}}) {
		t.Errorf("the detours on two lanes again are %v", detours)
	}
}

func TestSpreadCanBeUndoneAndRepeated(t *testing.T) {
	d := phasedDesign()
	if same := testenv.Must(route.Spread(d, 2)); same != d || route.Unspread(d) != d || route.Phases(d) != nil {
		t.Error("a design without further lanes is changed")
	}
	wide := testenv.Must(route.Spread(d, 3))
	wider := testenv.Must(route.Spread(wide, 4))
	if phases := route.Phases(wider); !slices.Equal(phases, []fabric.Lane{0, 0, 1, 1}) {
		t.Errorf("the phases are %v", phases)
	}
	if narrow := route.Unspread(wider); narrow.Routing != d.Routing {
		t.Errorf("the routing is now a %T", narrow.Routing)
	}
}

func TestSpreadRefusesTooFewLanesAndTooMany(t *testing.T) {
	for lanes, want := range map[int]string{1: "needs 2 lanes", fabric.MaxLanes + 1: "1 to 64 lanes"} {
		if _, err := route.Spread(phasedDesign(), lanes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d lanes: %v", lanes, err)
		}
	}
}

func TestTheLaneOfAnAddressIsAServiceLevel(t *testing.T) {
	f := testenv.Must(fabric.FullMesh(2, 1))
	tables := route.NewForwarding(f)
	tables.LaneMap = slices.Repeat(route.AddressLanes{16}, f.Addresses())
	if err := route.DesignOf(tables).Check(); err == nil || !strings.Contains(err.Error(), "at most 16") {
		t.Error(err)
	}
}
