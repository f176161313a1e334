package narrowed_test

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/narrowed"
	"github.com/boomgate/boomgate/route"
)

// directOnly is a mesh of three routers in which every detour is illegal.
func directOnly(t *testing.T) *route.Table {
	noDetours := func(buf []int, _, _ int) []int { return buf }
	table, err := route.FromDetours(3, nil, func(_, _ int) bool { return true }, noDetours)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func narrow(whole *route.Design) *route.Design {
	untagged := func(h route.Header) route.Header { return route.Header{Dest: h.Dest} }
	return whole.WithRouting(&narrowed.Routing{Routing: whole.Routing, Whole: whole, InWhole: untagged})
}

func TestOnlyTheRoutingItselfShowsWhatIsBeneath(t *testing.T) {
	design := narrow(route.DesignOf(directOnly(t)))
	if narrowed.Of(design) == nil {
		t.Error("the routing was not found")
	}
	if narrowed.Of(design.WithRouting(struct{ route.Routing }{design.Routing})) != nil {
		t.Error("a wrapper was seen through")
	}
	design.Hashing = route.Hashed
	if narrowed.Of(design) != nil {
		t.Error("hashing was passed over")
	}
}

func TestReplannedOpensTheDetoursOfTheNewPlan(t *testing.T) {
	table := directOnly(t)
	plan := &route.Plan{
		Packet:      1,
		Buffer:      16,
		FlowControl: route.CutThrough,
		Lease:       route.Lease{Cap: 8, Window: 4, Idle: 64},
	}
	whole, err := route.DesignOf(table).WithPlan(plan)
	if err != nil {
		t.Fatal(err)
	}

	before := narrow(route.DesignOf(table))
	after := narrowed.Of(before).Replanned(before, whole)
	opened := func(d *route.Design) [][2]route.Hop {
		return d.Opened(nil, 0, route.AtTerminal(0), route.Header{Dest: fabric.TerminalID(2), Tag: 7})
	}
	if before.Opened != nil || len(opened(after)) != 1 || !slices.Equal(opened(after), opened(whole)) {
		t.Errorf("the plan before is %v, and the new one opens %v", before.Plan, opened(after))
	}
	if narrowed.Of(after).Whole != whole {
		t.Error("the planned design is not the one beneath")
	}
}
