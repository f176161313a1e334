package verify

import (
	"fmt"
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
			t.Errorf("%T: %s, %d paths lost at %d faults, of which %d are listed", routing, r.Verdict, r.Undelivered, r.FaultCount, len(r.Faults))
		}
	}
}

func TestAHopelessCountIsStoppedAndSaysSo(t *testing.T) {
	const routers = 4200
	r, err := Routing(t.Context(), unknownKind{emptyTables(t, routers)}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != Broken || r.Paths >= routers*(routers-1) || !strings.Contains(r.Reason, "of the first") || !strings.Contains(r.Covers, "lower bounds") {
		t.Errorf("%s: %s; covers %s", r.Verdict, r.Reason, r.Covers)
	}
}
