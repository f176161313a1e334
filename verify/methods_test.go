package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestEachArgumentIsUsedOnlyWhereItHolds(t *testing.T) {
	leases, err := route.Hardware{Packet: 1, Buffer: 4, LinkLatency: 1}.LeasedPlan()
	if err != nil {
		t.Fatal(err)
	}
	planned, err := meshWithDetours(t, 3, 3).WithPlan(leases)
	if err != nil {
		t.Fatal(err)
	}
	lossy := clockwiseTables(t, 4)
	lossy.SetPort(0, lossy.Fabric().Hosts()[0].Address, fabric.NoPort)
	for _, c := range []struct {
		name    string
		routing route.Routing
		flow    route.FlowControl
		method  check.Method
		reason  string // if there is no verdict
	}{
		{name: "tables with a ring", routing: clockwiseTables(t, 3), flow: route.Bubble, method: proofs.Bubble},
		{
			name:    "tables with a ring and no rule",
			routing: clockwiseTables(t, 3),
			flow:    route.CutThrough,
			method:  proofs.Cycle,
		},
		{name: "tables that need no ring", routing: clockwiseTables(t, 2), flow: route.Bubble, method: check.Order},
		{name: "tables with a ring and a loss", routing: lossy, flow: route.Bubble, method: proofs.Lost},
		{name: "a full mesh with a ring", routing: meshWithDetours(t, 3, 3), flow: route.Bubble, method: proofs.Bubble},
		{name: "a full mesh that needs none", routing: meshWithDetours(t, 3, 2), flow: route.Bubble, method: check.Order},
		{
			name:    "a large full mesh with a ring",
			routing: meshWithDetours(t, 129, 3),
			flow:    route.Bubble,
			reason:  "up to 128 routers",
		},
		{name: "a ring beside OFC", routing: planned, flow: route.Bubble, reason: "beside multicast or OFC"},
		{
			name:    "a ring beside multicast",
			routing: withGroups(clockwiseTables(t, 3)),
			flow:    route.Bubble,
			reason:  "beside multicast",
		},
		{
			name:    "multicast without a cycle",
			routing: greeting{Routing: clockwise(t, 2)},
			flow:    route.CutThrough,
			method:  check.Order,
		},
		{
			name:    "copies are no choice",
			routing: greeting{Routing: withLanes(clockwise(t, 3), 2)},
			flow:    route.CutThrough,
			method:  proofs.Cycle,
		},
		{
			name:    "an escape beside multicast",
			routing: greeting{Routing: adaptiveMesh(t, 2, true)},
			flow:    route.CutThrough,
			reason:  "multicast beside adaptive routing",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := mustVerify(t, c.routing, c.flow)
			if r.Method != c.method || (r.Verdict == Undecided) != (c.method == "") || !strings.Contains(r.Reason, c.reason) {
				t.Errorf("%s by %q: %s", r.Verdict, r.Method, r.Reason)
			}
			if (len(r.Cycle) > 0 || r.Tangles > 0) && r.Verdict == DeadlockFree {
				t.Errorf("a proof shows the cycle %v, of %d tangles", r.Cycle, r.Tangles)
			}
			quick, err := Routing(t.Context(), c.routing, Options{VerdictOnly: true, FlowControl: c.flow})
			if err != nil || quick.Verdict != r.Verdict {
				t.Errorf("%s, but for the verdict alone %+v, %v", r.Verdict, quick, err)
			}
		})
	}
}

// secondQueue gives each host another queue. What comes from router 0 may enter either, and all else only the second.
type secondQueue struct{ *route.Design }

func (secondQueue) Lanes() int { return 2 }

func (r secondQueue) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	buf = r.Design.Next(buf, at, from, h)
	last := buf[len(buf)-1]
	if last.Channel != fabric.NoChannel {
		return buf
	}
	buf[len(buf)-1].Lane = 1
	if r.Fabric().Channels()[from.Channel].From == 0 {
		buf = append(buf, last)
	}
	return buf
}

// A note from a may pick b's second queue while its tail still lies in a→b. There it can wait behind
// an ask from c, whose effects need a→b. That the first queue was free is then of no help.
func TestAWormThatHasEnteredAQueueHasNoOtherOption(t *testing.T) {
	const (
		edges    = "a b\nb c\n"
		hops     = "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n"
		messages = "message,src,dst,class,causes\nask,c,b,one,forward\nforward,b,a,one,note\nnote,a,b,one,\n"
	)
	routing := secondQueue{Design: readFiles(t, edges, hops, messages)}
	if r := mustVerify(t, routing, route.CutThrough); r.Method != proofs.Drain {
		t.Errorf("a short note chooses again, and is safe: %s", r.Reason)
	}
	r := mustVerify(t, routing, route.Wormhole)
	if r.Verdict == DeadlockFree || !slices.Contains(r.Advice, safeUnderCutThrough) {
		t.Errorf("a long note is %s: %s; the advice is %q", r.Verdict, r.Reason, r.Advice)
	}
}

// Packets for the third router may go back and forth between the other two.
// The minimal routing has cycles too, but no packet circles.
func TestAVerdictSaysWhenPacketsMayCircle(t *testing.T) {
	wandering := newRelation(t, 3, 1, allLinked, func(at, dst int, _ route.Hop) []move {
		if dst == 2 {
			return []move{{to: dst}, {to: 1 - at}}
		}
		return []move{{to: dst}}
	})
	for routing, circles := range map[*relation]bool{wandering: true, adaptiveMesh(t, 2, true): false} {
		r := mustVerify(t, routing, route.CutThrough)
		if r.Verdict != DeadlockFree || strings.Contains(strings.Join(r.Advice, " "), "livelock") != circles {
			t.Errorf("%s, with the advice %q", r.Verdict, r.Advice)
		}
	}
}
