package verify

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// offering gives packets one hop of its own as they leave router 1.
type offering struct {
	route.Routing
	hop route.Hop
}

func (r offering) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if at == 1 {
		return append(buf, r.hop)
	}
	return r.Routing.Next(buf, at, from, h)
}

// opening has a plan, and opens one illegal detour to the packets that the host of router 1 sends.
type opening struct {
	route.Routing
	detour [2]route.Hop
}

func (r opening) Describe() route.Traits { return route.Traits{Plan: r.Plan(), Opened: r.Opened} }

func (opening) Plan() *route.Plan {
	return &route.Plan{
		Packet:      1,
		Buffer:      4,
		FlowControl: route.CutThrough,
		Lease: route.Lease{
			Cap:    2,
			Window: 2,
			Idle:   2,
		},
	}
}

func (r opening) Opened(buf [][2]route.Hop, _ fabric.RouterID, from route.Hop, _ route.Header) [][2]route.Hop {
	if from == route.AtTerminal(1) {
		return append(buf, r.detour)
	}
	return buf
}

type misaddressing struct{ route.Routing }

func (misaddressing) Headers(buf []route.Header, src, _ fabric.TerminalID) []route.Header {
	return append(buf, route.Header{Dest: src})
}

func TestAnImpossibleRoutingOrQuestionGetsNoVerdict(t *testing.T) {
	const noHop, noDetour = `which router "1" does not have`, `which does not start at router "1"`
	ring := clockwise(t, 3) // channel r leaves router r
	for _, c := range []struct {
		name    string
		routing route.Routing
		opt     Options
		want    string
	}{
		{
			name:    "a guarantee without a table",
			routing: ring,
			opt:     Options{Require: mesh.Pair},
			want:    "only of a full-mesh table",
		},
		{name: "an unknown flow control", routing: ring, opt: Options{FlowControl: "magic"}, want: `not "magic"`},
		{
			name:    "a certificate without its work",
			routing: ring,
			opt:     Options{VerdictOnly: true, Certificate: true},
			want:    "needs more",
		},
		{name: "no lanes", routing: withLanes(ring, 0), want: "1 to 64 lanes, not 0"},
		{name: "too many lanes", routing: withLanes(ring, 65), want: "1 to 64 lanes, not 65"},
		{
			name:    "another host's header",
			routing: misaddressing{Routing: ring},
			want:    "for terminal 0 the header of terminal 1",
		},
		{name: "an earlier router's channel", routing: offering{Routing: ring, hop: route.Over(0, 0)}, want: noHop},
		{name: "a later router's channel", routing: offering{Routing: ring, hop: route.Over(2, 0)}, want: noHop},
		{name: "a lane past the last", routing: offering{Routing: ring, hop: route.Over(1, 1)}, want: noHop},
		{name: "another router's host", routing: offering{Routing: ring, hop: route.AtTerminal(0)}, want: noHop},
		{name: "a host past the last", routing: offering{Routing: ring, hop: route.AtTerminal(3)}, want: noHop},
		{
			name:    "a detour from elsewhere",
			routing: opening{Routing: ring, detour: [2]route.Hop{route.Over(2, 0), route.Over(0, 0)}},
			want:    noDetour,
		},
		{
			name:    "a detour with a gap",
			routing: opening{Routing: ring, detour: [2]route.Hop{route.Over(1, 0), route.Over(0, 0)}},
			want:    noDetour,
		},
		{
			name:    "a detour that ends in a host",
			routing: opening{Routing: ring, detour: [2]route.Hop{route.Over(1, 0), route.AtTerminal(2)}},
			want:    noDetour,
		},
	} {
		r, err := Routing(t.Context(), c.routing, c.opt)
		if r != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %+v, %v; want an error with %q", c.name, r, err, c.want)
		}
	}
	if r := mustVerify(t, withLanes(clockwise(t, 2), fabric.MaxLanes), ""); r.Verdict != DeadlockFree {
		t.Errorf("with as many lanes as there can be: %s", r.Reason)
	}
}

// wantAllOrNothing interrupts a job at each point at which it asks. It must then fail, or else give its whole answer.
func wantAllOrNothing[T any](t *testing.T, job func(context.Context) (T, error)) {
	t.Helper()
	whole, err := job(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for asked := 0; ; asked++ {
		ctx := &testenv.Countdown{Context: t.Context(), Left: asked}
		got, err := job(ctx)
		if !errors.Is(err, context.Canceled) && (err != nil || !reflect.DeepEqual(got, whole)) {
			t.Fatalf("interrupted at question %d: got %+v, %v; want %+v", asked+1, got, err, whole)
		} else if ctx.Left >= 0 {
			return
		}
	}
}

// A search that is cut short has seen no fault, which must not pass for a proof.
func TestAnInterruptedVerificationGivesNoOtherAnswer(t *testing.T) {
	for name, routing := range map[string]route.Routing{
		"order":      clockwise(t, 2),
		"cycle":      clockwise(t, 3),
		"lost":       droppingAll(t),
		"escape":     adaptiveMesh(t, 2, true),
		"knot":       adaptiveMesh(t, 2, false),
		"worms":      northLast(t, 3),
		"hash":       hashed{Routing: adaptiveMesh(t, 2, false)},
		"multipath":  named(t, "mesh:2x2", "ecmp", 0),
		"tables":     clockwiseTables(t, 3),
		"groups":     withGroups(clockwiseTables(t, 2)),
		"full mesh":  meshWithDetours(t, 3, 2),
		"mesh cycle": meshWithDetours(t, 3, 3),
		"plan":       opening{Routing: clockwise(t, 3), detour: [2]route.Hop{route.Over(1, 0), route.Over(2, 0)}},
		"protocol":   readFiles(t, "a b\n", "router,destination,next\na,b,b\nb,a,a\n", "src,dst,class,reply\n*,*,one,same\n"),
	} {
		for _, flow := range []route.FlowControl{"", route.CutThrough, route.Bubble} {
			t.Run(name+" "+string(flow), func(t *testing.T) {
				for _, opt := range []Options{{FlowControl: flow}, {FlowControl: flow, Certificate: true}} {
					wantAllOrNothing(t, func(ctx context.Context) (any, error) {
						r, err := Routing(ctx, routing, opt)
						if err != nil {
							return nil, err
						}
						return []any{r.Verdict, r.Method, r.Paths, r.Dependencies, r.Cycle, r.Certificate}, nil
					})
				}
			})
		}
	}
}

// The verdict alone comes without the packets that a certificate needs.
func TestThereIsNoCertificateUnlessItIsAskedFor(t *testing.T) {
	for _, opt := range []Options{{}, {VerdictOnly: true}} {
		if r, err := Routing(t.Context(), clockwise(t, 3), opt); err != nil || r.Certificate != nil {
			t.Errorf("under %+v: %+v, %v", opt, r, err)
		}
	}
}
