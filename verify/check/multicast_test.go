package check_test

import (
	"context"
	"errors"
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestAcyclicFindsEveryCycleWithoutAnOrder(t *testing.T) {
	const hasCycle = "with all the traffic that the files show, the buffers have a cycle"
	twoThirds := ways("A>C: ab bc C", "B>A: bc ca A")
	for _, c := range []struct {
		name     string
		design   design
		rejected string
	}{
		{name: "a line", design: line},
		{name: "ways that part and meet again", design: ways("A>E: ab bc cd de E", "A>E: ab bd de")},
		{name: "two packets with the same turn", design: line.and("A>C#1: ab bc C")},
		{name: "a group that follows the packets", design: twoThirds.and("A>*: ab B|bc C")},
		{name: "a group on a lane of its own", design: twoThirds.and("C>*: ca1 A|ab1 B")},
		{name: "a group that closes the packets' cycle", design: twoThirds.and("C>*: ca A|ab B"), rejected: hasCycle},
		{name: "a cycle of groups", design: groups, rejected: hasCycle},
		{name: "a cycle of packets", design: triangle, rejected: hasCycle},
		{name: "a cycle with a way out", design: escapable, rejected: hasCycle},
		{name: "a cycle of two buffers", design: turningBack, rejected: hasCycle},
		{name: "replies", design: oneAsks},
		{name: "a chain of messages", design: relayed},
		{name: "replies in a cycle", design: bothAsk, rejected: hasCycle},
		{name: "a cycle through a send queue", design: readsAndWrites("queue", "", ""), rejected: hasCycle},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantOutcome(t, check.Acyclic(t.Context(), c.design.build(t)), c.rejected)
		})
	}
}

func TestAnInterruptedSearchForACycleConfirmsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := check.Acyclic(ctx, triangle.build(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAGapAboutGroupsOverturnsOnlyACycleThatNeedsThem(t *testing.T) {
	unknownLevel := route.Caveat{Missing: "the level of the groups is not known", Loop: true, OfGroups: true}
	both := triangle.and("C>*: ca A|ab B", "A>*#1: ab B|bd", "B>A#1: bd da A", "D>B: da ab B").withCaveats(unknownLevel)
	for _, c := range []struct {
		name       string
		offer      offer
		overturned bool
	}{
		{name: "packets alone", offer: offer{method: proofs.Cycle, packets: trianglePackets}},
		{
			name:       "a group among the packets",
			offer:      offer{method: proofs.Cycle, packets: []string{"A>C: ab", "B>A: bc", "C>*: ca"}},
			overturned: true,
		},
		{
			name: "a group in the second cycle",
			offer: offer{
				method:  proofs.Overlap,
				packets: trianglePackets,
				others:  []string{"A>*#1: ab", "B>A#1: bd", "D>B: da"},
			},
			overturned: true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := both.build(t)
			err := check.Routing(t.Context(), c.offer.certificate(t, r), r)
			if !c.overturned {
				wantOutcome(t, err, "")
			} else if err == nil || err.Error() != "the evidence does not hold for these files alone: "+unknownLevel.Missing {
				t.Errorf("got %v", err)
			}
			if gaps := route.DesignOf(r).Scope.Caveats; gaps[0] != unknownLevel {
				t.Errorf("the check has changed the routing's gaps to %v", gaps)
			}
		})
	}
}
