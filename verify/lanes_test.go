package verify

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

func TestTheLaneOfEachEntryCounts(t *testing.T) {
	for _, c := range []struct {
		name   string
		laneOf func(at, dst int) fabric.Lane
		want   Verdict
	}{
		{name: "all on the upper lane", laneOf: func(_, _ int) fabric.Lane { return 1 }, want: Deadlock},
		{
			name:   "a dateline",
			laneOf: func(at, dst int) fabric.Lane { return fabric.Lane(oneIf(at < dst)) },
			want:   DeadlockFree,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			tables := clockwiseTables(t, 4)
			for dst, host := range tables.Fabric().Hosts() {
				for at := range 4 {
					tables.SetLane(fabric.RouterID(at), host.Address, c.laneOf(at, dst))
				}
			}
			if r := mustVerify(t, tables, ""); r.Verdict != c.want {
				t.Errorf("%s: %s", r.Verdict, r.Reason)
			}
		})
	}
}

// Packets may make their last hop on a second lane. A proof by that choice would assume that blocked packets choose again.
func TestRingsAloneArePreferredToAProofByChoice(t *testing.T) {
	ring := withLanes(clockwise(t, 3), 2)
	ring.next = func(at, _ int, from route.Hop) []move {
		moves := []move{{to: (at + 1) % 3}}
		if from.Channel != fabric.NoChannel {
			moves = append(moves, move{to: (at + 1) % 3, lane: 1})
		}
		return moves
	}
	if r := mustVerify(t, ring, route.Bubble); r.Method != proofs.Bubble {
		t.Errorf("%s by %q", r.Verdict, r.Method)
	}
}
