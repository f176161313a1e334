package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

func TestMulticastIsProvedOnlyWhereWholePacketsAreForwarded(t *testing.T) {
	for _, c := range []struct {
		technology fabric.Technology
		flow       route.FlowControl
		want       Verdict
	}{
		{technology: fabric.Custom, flow: route.CutThrough, want: DeadlockFree},
		{technology: fabric.Custom, flow: route.Bubble, want: DeadlockFree},
		{technology: fabric.Custom, flow: route.Wormhole, want: Undecided},
		{technology: fabric.Custom, want: Undecided},
		{technology: fabric.InfiniBand, want: DeadlockFree},
		{technology: fabric.Ethernet, want: DeadlockFree},
		{technology: fabric.InfiniBand, flow: route.Wormhole, want: Undecided},
	} {
		r := mustVerify(t, greeting{Routing: builtOf(c.technology, clockwise(t, 2))}, c.flow)
		withdrawn := c.want == Undecided
		advisesCutThrough := slices.Contains(r.Advice, safeUnderCutThrough)
		if r.Verdict != c.want || (r.Certificate == nil) != withdrawn || advisesCutThrough != withdrawn {
			t.Errorf("%q switches under %q: %s: %s; the advice is %q", c.technology, c.flow, r.Verdict, r.Reason, r.Advice)
		}
	}
	if r := mustVerify(t, greeting{Routing: clockwise(t, 3)}, route.Wormhole); r.Verdict != Deadlock {
		t.Errorf("a cycle is %s under wormhole: %s", r.Verdict, r.Reason)
	}
}

// The triangle's unicast takes two turns of a circle on lane 0, and its multicast tree the third.
func TestMulticastOfUnknownLevelMayTakeAnyLane(t *testing.T) {
	for _, c := range []struct {
		name string
		opt  files.Options
		want Verdict
	}{
		{name: "on the lane of unicast", opt: files.Options{MulticastSL: new(0)}, want: Deadlock},
		{name: "on the other lane", opt: files.Options{MulticastSL: new(1)}, want: DeadlockFree},
		{name: "unknown", want: Undecided},
		{name: "unknown, and unicast is on the other lane", opt: files.Options{SL: new(1)}, want: Undecided},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.opt.SLToVL = []int{0, 1}
			if c.opt.SL == nil {
				c.opt.SL = new(0)
			}
			r := mustVerify(t, readDesign(t, c.opt, subnetDumps("triangle-multicast")), "")
			if r.Verdict != c.want || r.Unsettled != strings.Contains(r.Reason, "which SL multicast uses") {
				t.Errorf("%s: %s", r.Verdict, r.Reason)
			}
		})
	}
}

func TestAProofForEveryLevelOfMulticastStands(t *testing.T) {
	opt := files.Options{SL: new(0), SLToVL: []int{0, 1}}
	tables := route.ForwardingOf(readDesign(t, opt, subnetDumps("triangle-multicast")))
	// Sent directly, the second host's packets for the first no longer take a turn.
	tables.SetPort(1, tables.Fabric().Hosts()[0].Address, 3)
	if r := mustVerify(t, tables, ""); r.Verdict != DeadlockFree || r.Lanes != 2 {
		t.Errorf("%s on %d lanes: %s", r.Verdict, r.Lanes, r.Reason)
	}
}

// echoing adds a group whose copies go back and forth between
// the first two routers, which is the shortest of all cycles.
type echoing struct{ withScope }

func (r echoing) Describe() route.Traits {
	return route.Traits{Scope: r.scope, Groups: greeting{}.Groups}
}

func (r echoing) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if h.Dest != fabric.NoTerminal {
		return r.Routing.Next(buf, at, from, h)
	}
	other, _ := r.Fabric().AtPort(at, fabric.Port(1-at))
	return append(buf, route.Over(other, 0))
}

func TestAGapAboutGroupsWithdrawsOnlyACycleThatNeedsThem(t *testing.T) {
	scope := route.Scope{Caveats: []route.Caveat{{
		Missing:  "the level of the groups is not known",
		Loop:     true,
		OfGroups: true,
	}}}
	joined := func(a, b int) bool { return true }
	circling := newRelation(t, 3, 1, joined, func(at, _ int, _ route.Hop) []move { return []move{{to: (at + 1) % 3}} })
	direct := newRelation(t, 3, 1, joined, func(_, dst int, _ route.Hop) []move { return []move{{to: dst}} })
	for _, c := range []struct {
		name    string
		routing route.Routing
		want    Verdict
	}{
		{name: "a cycle of unicast", routing: withScope{Routing: circling, scope: scope}, want: Deadlock},
		{
			name:    "that cycle, and a shorter one of a group",
			routing: echoing{withScope{Routing: circling, scope: scope}},
			want:    Deadlock,
		},
		{name: "only that of the group", routing: echoing{withScope{Routing: direct, scope: scope}}, want: Undecided},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := mustVerify(t, c.routing, route.CutThrough)
			if r.Verdict != c.want || c.want == Deadlock && (r.Method != proofs.Cycle || len(r.Cycle) != 3) {
				t.Errorf("%s, with a cycle of %d: %s", r.Verdict, len(r.Cycle), r.Reason)
			}
			quick, err := Routing(t.Context(), c.routing, Options{VerdictOnly: true, FlowControl: route.CutThrough})
			if err != nil || quick.Verdict != c.want {
				t.Errorf("for the verdict alone: %+v, %v", quick, err)
			}
		})
	}
}
