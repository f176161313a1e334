package check_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const anotherRouting = "the certificate was made for another routing"

var trianglePackets = []string{"A>C: ab", "B>A: bc", "C>B: ca"}

// honest has evidence by every method, each about a sketch.
var honest = []offer{
	{design: line, method: check.Order, order: "ab bc"},
	{design: escapable, method: proofs.Drain, order: "ab bc ca ab1 ..."},
	{design: escapable, method: proofs.Escape, order: "ab bc ca ab1 ..."},
	{design: triangle, method: proofs.Bubble, order: "ab bc ca", rings: []string{"ab bc ca"}},
	{design: triangle, method: proofs.BubbleDrain, order: "ab bc ca", rings: []string{"ab bc ca"}},
	{design: escapable, method: proofs.Exhaustion},
	{design: triangle, method: proofs.Cycle, packets: trianglePackets},
	{design: triangle, method: proofs.Knot, packets: trianglePackets},
	{design: turningBack, method: proofs.Worms, packets: []string{"A>C: ab ba; holds 2"}},
	{
		design:  twoCycles,
		method:  proofs.Overlap,
		packets: trianglePackets,
		others:  []string{"A>D: ab", "B>A#1: bd", "D>B: da"},
	},
	{design: ways("A>C: ab"), method: proofs.Lost, packets: []string{"A>C: ab"}},
}

func TestAGapOverturnsTheVerdictsThatItCouldChange(t *testing.T) {
	assumed := route.Caveat{Assumed: "the cables are as listed"}
	for _, c := range []struct {
		gap       route.Caveat
		overturns string
	}{
		{gap: route.Caveat{Missing: "a table is cut off", Proof: true}, overturns: "deadlock-free"},
		{gap: route.Caveat{Missing: "the lanes are not known", Loop: true}, overturns: "deadlock"},
		{gap: assumed},
	} {
		for _, o := range honest {
			r := o.design.(sketch).withCaveats(assumed, c.gap).build(t)
			err := check.Routing(t.Context(), o.certificate(t, r), r)
			want := "the evidence does not hold for these files alone: " + c.gap.Missing
			if o.method.Verdict() != c.overturns && err != nil {
				t.Errorf("%s, where %s: %v", o.method, c.gap, err)
			} else if o.method.Verdict() == c.overturns && (!errors.Is(err, check.ErrRejected) || err.Error() != want) {
				t.Errorf("%s: got %v, want %s", o.method, err, want)
			}
		}
	}
}

func TestOnlyAGapInAProofOverturnsAChange(t *testing.T) {
	change := new(changeplan.Evidence)
	ofLoops := route.Caveat{Missing: "the lanes are not known", Loop: true}
	wantOutcome(t, change.Within(route.Scope{Caveats: []route.Caveat{ofLoops}}), "")

	ofProofs := route.Caveat{Missing: "a table is cut off", Proof: true}
	err := change.Within(route.Scope{Caveats: []route.Caveat{ofLoops, ofProofs}})
	if !errors.Is(err, check.ErrRejected) || !strings.HasSuffix(err.Error(), ofProofs.Missing) {
		t.Errorf("got %v", err)
	}
}

func TestADesignThatContradictsItselfHasNoProof(t *testing.T) {
	design := route.DesignOf(line.build(t))
	proof := offer{method: check.Order, order: "ab bc"}.certificate(t, design)
	design.Messages = new(route.Messages)
	wantOutcome(t, check.Routing(t.Context(), proof, design), "the design has Messages without Causes")
}

func TestAnUnknownMethodShowsNothing(t *testing.T) {
	checkOffers(t, []offer{
		{name: "none", design: line, order: "ab bc", rejected: `there is no method ""`},
		{name: "a new one", design: line, method: "intuition", order: "ab bc", rejected: `there is no method "intuition"`},
	})
}

func TestACertificateIsTiedToItsRouting(t *testing.T) {
	spacious := line.withSpare("ac")
	for _, c := range []struct {
		name            string
		sealed, offered design
	}{
		{name: "another hop", sealed: spacious, offered: line.and("A>C: ac C")},
		{name: "another sender", sealed: line, offered: line.and("B>C: bc C")},
		{name: "another cable", sealed: line.withSpare("ba"), offered: line.withSpare("cb")},
		{name: "a hash", sealed: line, offered: line.withHash()},
		{name: "a plan", sealed: line, offered: line.withPlan(leasing(5))},
		{name: "other buffers", sealed: line.withPlan(leasing(5)), offered: line.withPlan(leasing(6))},
		{name: "other credits", sealed: line.withPlan(reserving(9, 1)), offered: line.withPlan(reserving(9, 2))},
		{name: "another entry", sealed: direct, offered: oneDetour},
		{name: "another reply", sealed: oneAsks, offered: unanswered},
		{
			name:    "another last message",
			sealed:  relayed,
			offered: protocol{traffic: relayed.traffic, hops: unanswered.hops},
		},
		{name: "another table with rings", sealed: climbing, offered: circling},
	} {
		t.Run(c.name, func(t *testing.T) {
			proof := offer{method: proofs.Bubble, order: "..."}.certificate(t, c.sealed.build(t))
			wantOutcome(t, check.Routing(t.Context(), proof, c.offered.build(t)), anotherRouting)
		})
	}
}

// A walk that is cut short has seen no fault, which must not pass for a proof.
func TestAnInterruptedCheckConfirmsNothing(t *testing.T) {
	certificate := func(o offer, floor *check.Floor) func(context.Context) error {
		r := o.design.build(t)
		c := o.certificate(t, r)
		c.Floor = floor
		return func(ctx context.Context) error { return check.Routing(ctx, c, r) }
	}
	weighted := &check.Floor{Weights: []int64{1, 1}}
	before, after := twoDetours.build(t), direct.build(t)
	change := &changeplan.Evidence{Stages: []changeplan.Stage{{Order: buffersOf(t, before, "ab bc ca ...")}}}
	for name, confirm := range map[string]func(context.Context) error{
		"order":      certificate(offer{design: relayed, method: check.Order, order: "ab B bc C cb ba A"}, nil),
		"exhaustion": certificate(offer{design: escapable, method: proofs.Exhaustion}, nil),
		"table":      certificate(offer{design: climbing, method: check.Order, order: "1 5 6 2 7 3"}, nil),
		"floor":      certificate(offer{design: line, method: check.Order, order: "ab bc"}, weighted),
		"change": func(ctx context.Context) error {
			load := func(int) (*route.Design, error) { return route.DesignOf(after), nil }
			return change.Holds(ctx, route.DesignOf(before), load)
		},
	} {
		for asked := 0; ; asked++ {
			ctx := &testenv.Countdown{Context: t.Context(), Left: asked}
			err := confirm(ctx)
			if ctx.Left >= 0 {
				if err != nil || asked == 0 {
					t.Errorf("%s, which asks %d times whether to stop: %v", name, asked, err)
				}
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%s, interrupted at question %d: %v", name, asked+1, err)
			}
		}
	}
}

// The checker lets one host stand for its router only where nothing but the destination decides the way.
func TestEveryHostOfARouterIsFollowedWhereTheirWaysDiffer(t *testing.T) {
	f, err := fabric.FullMesh(2, 2)
	if err != nil {
		t.Fatal(err)
	}
	sound := func() *route.Forwarding {
		r := route.NewForwarding(f)
		for _, host := range f.Hosts() {
			r.SetPort(host.Router, host.Address, host.Port)
			r.SetPort(1-host.Router, host.Address, fabric.Port(host.Router))
		}
		return r
	}
	second := f.Hosts()[1]
	mapped, unlisted := sound(), sound()
	mapped.LaneMap = droppingFrom(second.Port)
	unlisted.SetPort(1, f.Hosts()[0].Address, fabric.NoPort)
	for _, c := range []struct {
		name     string
		routing  route.Routing
		rejected string
	}{
		{name: "sound tables", routing: sound()},
		{name: "the second router lacks an entry", routing: unlisted, rejected: "a packet for terminal 0 does not arrive"},
		{
			name:     "a lane map drops from a second host",
			routing:  mapped,
			rejected: "a packet for terminal 0 does not arrive",
		},
		{
			name:     "a wrapper does",
			routing:  unrecognised{Routing: mapped},
			rejected: "a packet for terminal 0 does not arrive",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			proof := offer{method: check.Order, order: "..."}.certificate(t, c.routing)
			wantOutcome(t, check.Routing(t.Context(), proof, c.routing), c.rejected)
		})
	}
}

// droppingFrom is a lane map for two routers. It drops what comes in by one port and leaves by a cable.
type droppingFrom fabric.Port

func (droppingFrom) Lanes() int                                          { return 1 }
func (droppingFrom) Level(fabric.TerminalID, fabric.Address) route.Level { return 0 }

func (port droppingFrom) Lane(_ fabric.RouterID, in, out fabric.Port, _ route.Level) (fabric.Lane, bool) {
	const cablePorts = 2
	return 0, in != fabric.Port(port) || out >= cablePorts
}
