package verify_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/routing/meshes"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// unhurried hides the fast paths of a routing, and keeps its plan.
type unhurried struct{ *route.Design }

func numberedMeshes(t *testing.T, name string, failed int, seed uint64) *multimesh.Routing {
	built, err := topology.Build(name, topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cables, _ := topology.RandomCables(built.Fabric, failed, seed)
	f, _ := built.Fabric.Damaged(built.Fabric.Cable(cables...))
	r, err := meshes.Number(t.Context(), f, multimesh.Shape{
		Dimensions:    built.Dimensions,
		GroupSize:     built.GroupSize,
		GlobalDetours: seed%2 == 0,
	}, numbering.Options{Seed: seed})
	if errors.Is(err, meshes.ErrTooDamaged) {
		return numberedMeshes(t, name, failed-1, seed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func certified(t *testing.T, r route.Routing) *verify.Result {
	t.Helper()
	result, err := verify.Routing(t.Context(), r, verify.Options{Certificate: true})
	if err == nil && result.Certificate != nil {
		err = check.Routing(t.Context(), result.Certificate, r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// resealed offers the checker the argument of a certificate for another routing.
func resealed(t *testing.T, c check.Certificate, r route.Routing) error {
	if err := c.SealRouting(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	return check.Routing(t.Context(), &c, r)
}

func TestLeasesAreProvedExactlyWhenTheyLeaveAPacketUnderCutThrough(t *testing.T) {
	seen := map[verify.Verdict]int{}
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 11))
		networks := []string{"fullmesh:6", "hyperx:4x3", "hyperx:3x3x3", "dragonfly:4,1"}
		bare := numberedMeshes(t, networks[r.IntN(4)], r.IntN(3), seed)
		packet := 1 + r.IntN(3)
		plan := route.Plan{
			Packet:      packet,
			Buffer:      4 * packet,
			FlowControl: route.CutThrough,
			Lease: route.Lease{
				Cap:    packet,
				Window: 9,
				Idle:   9,
			},
		}
		sound, _ := bare.WithPlan(&plan)
		proof := *certified(t, unhurried{route.DesignOf(sound)}).Certificate

		want, c := verify.DeadlockFree, bare.Fabric().Channels()[r.IntN(20)]
		plan.Lease.Cap += r.IntN(2*packet + 2)
		if r.IntN(4) == 0 {
			plan.FlowControl = route.Wormhole
			if packet > 1 {
				want = verify.Undecided
			}
		}
		smallest := plan.Buffer - r.IntN(2)
		plan.Buffers = []route.ChannelBuffer{{From: uint16(c.From), To: uint16(c.To), Flits: uint16(smallest)}}
		if smallest < plan.Lease.Cap+packet {
			want = verify.Broken
		}
		planned, err := bare.WithPlan(&plan)
		if err != nil {
			t.Fatal(err)
		}
		fast := certified(t, planned)
		plain := certified(t, unhurried{route.DesignOf(planned)})
		if fast.Verdict != want || plain.Verdict != want {
			t.Errorf("seed %d: %s, and by the plain path %s, want %s for %+v", seed, fast.Verdict, plain.Verdict, want, plan)
		}
		if route.TableOf(planned) == nil && (resealed(t, proof, planned) == nil) != (want == verify.DeadlockFree) {
			t.Errorf("seed %d: the checker is wrong about %+v", seed, plan)
		}
		lossHolds := resealed(t, check.Certificate{Method: proofs.Lost}, unhurried{route.DesignOf(planned)}) == nil
		if lossHolds != (want == verify.Broken) {
			t.Errorf("seed %d: the checker is wrong about the buffers of %+v", seed, plan)
		}
		seen[want]++
	}
	if min(seen[verify.DeadlockFree], seen[verify.Broken], seen[verify.Undecided]) < 5 {
		t.Errorf("the plans are too alike: %v", seen)
	}
}

func TestReservationsInAHyperXMustLeaveAPacket(t *testing.T) {
	planned, err := ofc.Planned(t.Context(), route.DesignOf(numberedMeshes(t, "hyperx:4x3", 0, 1)), route.Hardware{
		Buffer:      80,
		Packet:      2,
		LinkLatency: 10,
	})
	if err != nil {
		t.Fatal(err)
	}
	proof, plan := certified(t, planned), *planned.Plan
	plan.Buffer -= proof.Plan.MinCRL - plan.Packet
	for _, want := range []verify.Verdict{verify.DeadlockFree, verify.Broken} {
		tight, _ := planned.WithPlan(&plan)
		got := certified(t, tight)
		proofHolds := resealed(t, *proof.Certificate, tight) == nil
		if got.Verdict != want || got.Plan.Detours == 0 || proofHolds != (want == verify.DeadlockFree) {
			t.Errorf("with buffers of %d the verdict is %s, or the checker disagrees; want %s", plan.Buffer, got.Verdict, want)
		}
		plan.Buffer--
	}
}

// turningBack opens one more detour to packets in transit: back over the cable that they came by, and forth again.
type turningBack struct{ *route.Design }

func (r turningBack) Describe() route.Traits { return route.Traits{Plan: r.Plan, Opened: r.Opened} }

func (r turningBack) Opened(buf [][2]route.Hop, at fabric.RouterID, from route.Hop, h route.Header) [][2]route.Hop {
	if from.Channel != fabric.NoChannel {
		buf = append(buf, [2]route.Hop{route.Over(r.Fabric().Reverse(from.Channel), 0), from})
	}
	return r.Design.Opened(buf, at, from, h)
}

func TestAnIllegalDetourThatClosesACycleIsNotProved(t *testing.T) {
	plan, _ := route.Hardware{Packet: 1, Buffer: 8, LinkLatency: 1}.LeasedPlan()
	sound, _ := numberedMeshes(t, "hyperx:3x4", 0, 1).WithPlan(plan)
	proof := certified(t, sound)
	bare := certified(t, numberedMeshes(t, "hyperx:3x4", 0, 1))
	if proof.Verdict != verify.DeadlockFree || check.Routing(t.Context(), bare.Certificate, sound) == nil {
		t.Fatalf("the verdict is %s, or a proof without leases passes for one with them", proof.Verdict)
	}
	if r := certified(t, turningBack{route.DesignOf(sound)}); r.Verdict != verify.Undecided {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
	if err := resealed(t, *proof.Certificate, turningBack{route.DesignOf(sound)}); !errors.Is(err, check.ErrRejected) {
		t.Errorf("the checker says %v", err)
	}
}
