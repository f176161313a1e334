package trace

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// fits reports whether s is a send that the receive r may take.
func fits(s, r operation) bool {
	if s.kind != send || r.kind != recv || s.peer != r.rank {
		return false
	}
	return (r.peer == s.rank || r.peer == wildcard) && (r.tag == s.tag || r.tag == wildcard)
}

// The oracle is MPI's two queues, searched from the front.
func TestMatcherAgreesWithPlainLists(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trace := &Trace{ranks: 3}
		for range rapid.IntRange(1, 40).Draw(t, "operations") {
			o := operation{kind: send, rank: rapid.Int32Range(0, 2).Draw(t, "rank")}
			low := int32(0)
			if rapid.Bool().Draw(t, "receives") {
				o.kind, low = recv, wildcard
			}
			o.peer = rapid.Int32Range(low, 2).Draw(t, "peer")
			o.tag = rapid.Int64Range(int64(low), 1).Draw(t, "tag")
			trace.ops.Add(o)
		}
		m := newMatcher(trace)
		var waiting []opID
		for id, o := range trace.ops.All() {
			match := m.arrive
			if o.kind == recv {
				match = m.post
			}
			got, found := match(id)
			at := slices.IndexFunc(waiting, func(w opID) bool {
				other := *trace.ops.At(w)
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
		_, err := onIdealNetwork(mustRead(t, goal("send 1b to 1 tag 4294967297 | recv 1b from 0 tag "+tag)), byteAFlit)
		if (err == nil) != matches {
			t.Errorf("a receive with tag %s: %v", tag, err)
		}
	}
}

func TestTakenMessagesLeaveEveryQueue(t *testing.T) {
	m := newMatcher(mustRead(t, goal("send 1b to 0 tag 1; recv 1b from -1 tag -1")))
	m.arrive(0)
	if _, found := m.post(1); !found || m.unexpected.keys() != 0 {
		t.Errorf("found %v, and %d queues are left", found, m.unexpected.keys())
	}
}
