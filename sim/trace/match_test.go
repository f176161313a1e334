package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/internal/testenv"
)

// fits reports whether s is a send that the receive r may take.
func fits(s, r mpi.Operation) bool {
	if s.Kind != mpi.Send || r.Kind != mpi.Recv || s.Peer != r.Rank {
		return false
	}
	return (r.Peer == s.Rank || r.Peer == mpi.Wildcard) && (r.Tag == s.Tag || r.Tag == mpi.Wildcard)
}

// The oracle is MPI's two queues, searched from the front.
func TestMatcherAgreesWithPlainLists(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		blocks := make([]string, 3)
		var ids []mpi.OpID
		for id := range rapid.Int32Range(1, 40).Draw(t, "operations") {
			spelling, low := "send 1b to %d tag %d;", 0
			if rapid.Bool().Draw(t, "receives") {
				spelling, low = "recv 1b from %d tag %d;", mpi.Wildcard
			}
			rank := rapid.IntRange(0, 2).Draw(t, "rank")
			peer := rapid.IntRange(low, 2).Draw(t, "peer")
			tag := rapid.IntRange(low, 1).Draw(t, "tag")
			blocks[rank] += fmt.Sprintf(spelling, peer, tag)
			ids = append(ids, id)
		}
		program, err := mpi.Read("t.goal", strings.NewReader(testenv.GOAL(strings.Join(blocks, "|"))))
		if err != nil {
			t.Fatal(err)
		}

		m := newMatcher(program)
		var waiting []mpi.OpID
		for _, id := range rapid.Permutation(ids).Draw(t, "order") {
			o := *program.Op(id)
			match := m.arrive
			if o.Kind == mpi.Recv {
				match = m.post
			}
			got, found := match(id)
			at := slices.IndexFunc(waiting, func(w mpi.OpID) bool {
				other := *program.Op(w)
				return fits(o, other) || fits(other, o)
			})
			if found != (at >= 0) || found && got != waiting[at] {
				t.Fatalf("operation %d matched %d (%v); the lists say place %d of %v", id, got, found, at, waiting)
			}
			if found {
				waiting = slices.Delete(waiting, at, at+1)
			} else {
				waiting = append(waiting, id)
			}
		}
	})
}

func TestLongTagsMatchInAllTheirBits(t *testing.T) {
	for tag, matches := range map[string]bool{"4294967297": true, "1": false, "8589934591": false} {
		_, err := onIdealNetwork(mustRead(t, testenv.GOAL("send 1b to 1 tag 4294967297 | recv 1b from 0 tag "+tag)),
			byteAFlit)
		if (err == nil) != matches {
			t.Errorf("a receive with tag %s: %v", tag, err)
		}
	}
}

func TestTakenMessagesLeaveEveryQueue(t *testing.T) {
	m := newMatcher(mustRead(t, testenv.GOAL("send 1b to 0 tag 1; recv 1b from -1 tag -1")).program())
	m.arrive(0)
	if _, found := m.post(1); !found || m.unexpected.keys() != 0 {
		t.Errorf("found %v, and %d queues are left", found, m.unexpected.keys())
	}
}
