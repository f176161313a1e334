package check_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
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
	change := &check.Change{Stages: []check.Stage{{Order: buffersOf(t, before, "ab bc ca ...")}}}
	for name, confirm := range map[string]func(context.Context) error{
		"order":      certificate(offer{design: relayed, method: check.Order, order: "ab B bc C cb ba A"}, nil),
		"exhaustion": certificate(offer{design: escapable, method: proofs.Exhaustion}, nil),
		"table":      certificate(offer{design: climbing, method: check.Order, order: "1 5 6 2 7 3"}, nil),
		"floor":      certificate(offer{design: line, method: check.Order, order: "ab bc"}, weighted),
		"change": func(ctx context.Context) error {
			return change.Holds(ctx, route.DesignOf(before), func(int) (*route.Design, error) { return route.DesignOf(after), nil })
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

func TestACertificateIsReadAsItWasWritten(t *testing.T) {
	for _, c := range []struct {
		certificate check.Certificate
		version     int
	}{
		{
			certificate: check.Certificate{
				Method:  check.Order,
				Ranks:   "r",
				Reading: []byte("{}"),
				Order:   []route.Buffer{1, 0},
			},
			version: 1,
		},
		{certificate: check.Certificate{Method: proofs.Cycle, Packets: []check.Packet{{Dest: 1, Tag: 2}}}, version: 1},
		{
			certificate: check.Certificate{Method: proofs.Cycle, Packets: []check.Packet{{Then: []check.Caused{{Dest: 1}}}}},
			version:     2,
		},
		{certificate: check.Certificate{Method: proofs.Knot, Moves: []int{1, 0}}, version: 2},
		{certificate: check.Certificate{Method: check.Order, Floor: &check.Floor{Load: 3}}, version: 2},
		{certificate: check.Certificate{Method: proofs.Bubble, Rings: [][]route.Buffer{{0, 1}}}, version: 2},
		{certificate: check.Certificate{Method: proofs.Overlap, Others: []check.Packet{{Source: 1}}}, version: 2},
	} {
		var file bytes.Buffer
		if err := c.certificate.Write(&file); err != nil {
			t.Fatal(err)
		}
		text := file.String()
		if !strings.Contains(text, fmt.Sprintf(`"version":%d,`, c.version)) {
			t.Errorf("want version %d: %s", c.version, text)
		}
		if got, err := check.Read("f", &file); err != nil || !reflect.DeepEqual(*got, c.certificate) {
			t.Errorf("got %+v, %v from %s", got, err, text)
		}
	}
}

func TestAFileStatesTheVerdictOfItsMethod(t *testing.T) {
	read := func(fields string) error {
		_, err := check.Read("f", strings.NewReader(`{"format": "boomgate-certificate", "version": 1, `+fields+`}`))
		return err
	}
	for _, c := range []struct{ method, verdict, rejected string }{
		{method: "order", verdict: "deadlock-free"},
		{method: "Lost", verdict: "BROKEN"},
		{
			method:   "knot",
			verdict:  "deadlock-free",
			rejected: `the method "knot" does not show the verdict "deadlock-free"`,
		},
		{
			method:   "intuition",
			verdict:  "deadlock-free",
			rejected: `the method "intuition" does not show the verdict "deadlock-free"`,
		},
		{method: "intuition", rejected: `the method "intuition" does not show the verdict ""`},
	} {
		wantOutcome(t, read(fmt.Sprintf(`"subject": "", "method": %q, "verdict": %q`, c.method, c.verdict)), c.rejected)
	}
	for _, malformed := range []string{`"method": "lost", "verdict": "broken"`, `"subject": "", "method": "lost"`, `"subject"`} {
		if err := read(malformed); err == nil || errors.Is(err, check.ErrRejected) {
			t.Errorf("%s: got %v, want an error in the file", malformed, err)
		}
	}
}

// A proof that kept one of these quiet would be taken to hold for hardware that it does not cover.
func TestAnArgumentStatesWhatItAssumes(t *testing.T) {
	phrases := []string{
		"chooses again", "one packet at a time", "flow control is cut-through", "room for two", "of one size",
		"a hash may give", "receive queue", "longer than 2 flits", "at most 3 are on loan", "no copy of a multicast",
	}
	for _, c := range []struct {
		design design
		method check.Method
		want   []string
	}{
		{design: line, method: check.Order},
		{design: line, method: proofs.Drain, want: []string{"chooses again", "flow control is cut-through"}},
		{design: line, method: proofs.Escape, want: []string{"chooses again", "one packet at a time"}},
		{design: line, method: proofs.Exhaustion, want: []string{"chooses again", "one packet at a time", "of one size"}},
		{design: line, method: proofs.Bubble, want: []string{"flow control is cut-through", "room for two"}},
		{
			design: line,
			method: proofs.BubbleDrain,
			want:   []string{"chooses again", "flow control is cut-through", "room for two"},
		},
		{design: line.withHash(), method: proofs.Cycle, want: []string{"a hash may give"}},
		{
			design: line.and("A>*: ab B"),
			method: check.Order,
			want:   []string{"flow control is cut-through", "no copy of a multicast"},
		},
		{design: groups, method: proofs.Cycle},
		{design: oneAsks, method: check.Order, want: []string{"receive queue"}},
		{design: relayed, method: check.Order, want: []string{"receive queue"}},
		{
			design: line.withPlan(reserving(9, 1)),
			method: check.Order,
			want:   []string{"flow control is cut-through", "longer than 2 flits"},
		},
		{
			design: line.withPlan(leasing(5)),
			method: check.Order,
			want:   []string{"flow control is cut-through", "longer than 2 flits", "at most 3 are on loan"},
		},
	} {
		stated := strings.Join(c.method.Assumptions(route.DesignOf(c.design.build(t))), "; ")
		for _, phrase := range phrases {
			if want := slices.Contains(c.want, phrase); strings.Contains(stated, phrase) != want {
				t.Errorf("%s assumes %q; want %q in that: %v", c.method, stated, phrase, want)
			}
		}
		if want := slices.Contains(c.want, "one packet at a time"); c.method.OnePacket() != want {
			t.Errorf("%s: want OnePacket %v", c.method, want)
		}
	}
}
