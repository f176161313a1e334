package ofc_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// upDown is the RINR table of a mesh that may lack some cables.
func upDown(routers int, failed ...mesh.Cable) *route.Table {
	whole, err := numbering.Build(context.Background(), enum.RINR, routers, 0)
	if err != nil {
		log.Fatal(err)
	}
	ranks := whole.Ranks()
	for _, c := range failed {
		ranks[c.A*routers+c.B] = mesh.Absent
		ranks[c.B*routers+c.A] = mesh.Absent
	}
	damaged, err := mesh.NewNumbering(routers, ranks)
	if err != nil {
		log.Fatal(err)
	}
	table, err := route.FromNumbering(damaged, nil)
	if err != nil {
		log.Fatal(err)
	}
	return table
}

func TestTheIllegalDetoursOfThreeRoutersShareTheSpareCredits(t *testing.T) {
	plan, err := ofc.Plan(t.Context(), upDown(3), route.Hardware{Buffer: 64, Packet: 1, LinkLatency: 10})
	if err != nil {
		t.Fatal(err)
	}
	want := []route.Reservation{{Src: 2, Via: 0, Dst: 1, Credits: 12}, {Src: 1, Via: 0, Dst: 2, Credits: 12}}
	if !slices.Equal(plan.Reservations, want) {
		t.Errorf("got %+v", plan.Reservations)
	}
}

func TestPlansAreProvedAndKeepOrdinaryCredits(t *testing.T) {
	for _, table := range []*route.Table{upDown(2), upDown(9), upDown(9, mesh.Cable{A: 0, B: 4}), upDown(70)} {
		for _, sizes := range [][3]int{{2, 1, 1}, {53, 1, 10}, {128, 3, 10}, {512, 16, 50}, {limits.Buffer, 1000, 5000}} {
			h := route.Hardware{Buffer: sizes[0], Packet: sizes[1], LinkLatency: sizes[2]}
			plan, err := ofc.Plan(t.Context(), table, h)
			if err != nil {
				t.Fatal(err)
			}
			planned, err := table.WithPlan(plan)
			if err != nil {
				t.Fatal(err)
			}
			r, err := verify.Table(t.Context(), planned, verify.Options{})
			if err != nil {
				t.Fatal(err)
			}
			opens := table.Routers() > 2 && h.Buffer >= h.Ordinary()+h.Packet
			keepsOrdinaryCredits := r.Holds() && r.Plan.MinCRL >= min(h.Ordinary(), h.Buffer)
			if !keepsOrdinaryCredits || r.Plan.Detours != len(plan.Reservations) || opens != (r.Plan.Detours > 0) {
				t.Errorf("%d routers, %+v: %s, %+v", table.Routers(), h, r.Reason, r.Plan)
			}
		}
	}
}

func TestScarceCreditsGoToTheWeakestPair(t *testing.T) {
	h := route.Hardware{Packet: 1, LinkLatency: 10}
	h.Buffer = h.Ordinary() + 1
	plan, err := ofc.Plan(t.Context(), upDown(8), h)
	if err != nil {
		t.Fatal(err)
	}
	// Under up*/down*, 7→6 has no legal detour, and every other pair into 6 has one.
	granted := 0
	for _, r := range plan.Reservations {
		if r.Src == 7 && r.Dst == 6 {
			granted++
		}
	}
	if granted != 6 {
		t.Errorf("7→6 got %d of the 6 credits into router 6: %v", granted, plan.Reservations)
	}
}

func TestBufferMustHoldTwoPackets(t *testing.T) {
	_, err := ofc.Plan(t.Context(), upDown(4), route.Hardware{Buffer: 7, Packet: 4, LinkLatency: 1})
	if err == nil || !strings.Contains(err.Error(), "too small") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, routers := range []int{256, 2048} {
		b.Run(fmt.Sprint(routers), func(b *testing.B) {
			table := upDown(routers)
			for b.Loop() {
				plan, err := ofc.Plan(b.Context(), table, route.Hardware{Buffer: 512, Packet: 1, LinkLatency: 10})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(plan.Reservations)), "detours")
			}
		})
	}
}
