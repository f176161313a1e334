package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

// unknownKind hides forwarding tables from their fast path.
type unknownKind struct{ route.Routing }

func emptyTables(t *testing.T, routers int) *route.Forwarding {
	t.Helper()
	built, err := topology.Build(fmt.Sprint("ring:", routers), topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return route.NewForwarding(built.Fabric)
}

func TestManyFaultsAreAllCounted(t *testing.T) {
	const routers, pairs = 200, 200 * 199
	tables := emptyTables(t, routers)
	for _, routing := range []route.Routing{tables, unknownKind{tables}} {
		r, err := Routing(t.Context(), routing, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != Broken || r.Undelivered != pairs || r.FaultCount != pairs || len(r.Faults) != maxListed {
			t.Errorf("%T: %s, %d paths lost at %d faults, of which %d are listed",
				routing, r.Verdict, r.Undelivered, r.FaultCount, len(r.Faults))
		}
	}
}

func TestAHopelessCountIsStoppedAndSaysSo(t *testing.T) {
	const routers = 4200
	r, err := Routing(t.Context(), unknownKind{emptyTables(t, routers)}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	saysSo := strings.Contains(r.Reason, "of the first") && strings.Contains(r.Covers, "lower bounds")
	if r.Verdict != Broken || r.Paths >= routers*(routers-1) || !saysSo {
		t.Errorf("%s: %s; covers %s", r.Verdict, r.Reason, r.Covers)
	}
}

func TestLostTrafficIsGroupedByEntry(t *testing.T) {
	// A line of five: nothing for 4 at router 2, a loop for 0 between 3 and 4, and 1 takes what is for 3.
	routing := newRelation(t, 5, 1, linkedInALine, func(at, dst int, _ route.Hop) []move {
		if moves, planted := map[[2]int][]move{{2, 4}: nil, {3, 0}: {{4, 0}}, {1, 3}: {{1, 0}}}[[2]int{at, dst}]; planted {
			return moves
		}
		return []move{{at + min(max(dst-at, -1), 1), 0}}
	})
	r := mustVerify(t, routing, "")
	want := []Fault{
		{Kind: "black-hole", Entry: Entry{Router: "2", Destination: "4"}, Paths: 3, Source: "0"},
		{Kind: "wrong-host", Entry: Entry{Router: "1", Destination: "3"}, Paths: 2, Source: "0"},
		{Kind: "forwarding-loop", Entry: Entry{Router: "4", Destination: "0"}, Paths: 2, Source: "3"},
	}
	if r.Verdict != Broken || r.Paths != 20 || r.Undelivered != 7 || !slices.Equal(r.Faults, want) {
		t.Errorf("%s, %d of %d undelivered: %+v", r.Verdict, r.Undelivered, r.Paths, r.Faults)
	}
}
