package load

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func TestNamedRoutingsAndPlansAreComputed(t *testing.T) {
	d, err := Design(t.Context(), []string{"fullmesh:6"}, files.Options{Routing: "brinr", OFC: "static", Buffer: 64})
	if err != nil {
		t.Fatal(err)
	}
	if d.Algorithm != "brinr" {
		t.Errorf("the algorithm is %q", d.Algorithm)
	}
	if plan := d.Routes.Plan; plan == nil || plan.Buffer != 64 || len(plan.Reservations) == 0 {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestATopologyAloneIsRefused(t *testing.T) {
	_, err := Design(t.Context(), []string{"ring:4"}, files.Options{})
	if err == nil || !strings.Contains(err.Error(), "a topology without routes") {
		t.Errorf("got %v", err)
	}
}

func TestBalancedTablesFitTheMulticastTrees(t *testing.T) {
	dump := func(name string) string { return testenv.Path("testdata", "infiniband", "triangle-multicast", name) }
	paths := []string{dump("ibnetdiscover.txt"), dump("opensm.mcfdbs")}
	d, err := Design(t.Context(), paths, files.Options{Routing: "balanced"})
	if err != nil {
		t.Fatal(err)
	}
	result, err := verify.Routing(t.Context(), d.Routes, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !d.Routes.HasGroups() || !result.Holds() {
		t.Errorf("with the trees, the tables are %s: %s", result.Verdict, result.Reason)
	}
}
