package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/sim"
)

// goal spells out blocks that have | between ranks and ; between lines.
func goal(blocks string) string {
	ranks := strings.Split(blocks, "|")
	text := fmt.Sprintf("num_ranks %d\n", len(ranks))
	for rank, block := range ranks {
		text += fmt.Sprintf("rank %d {\n%s\n}\n", rank, strings.ReplaceAll(block, ";", "\n"))
	}
	return text
}

func mustRead(t testing.TB, text string) *Trace {
	t.Helper()
	trace, err := Read("t.goal", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// onIdealNetwork replays a trace where a message takes a cycle for each flit, and meets no other.
func onIdealNetwork(t *Trace, m Machine) (completion int64, err error) {
	type arrival struct {
		at int64
		id int
	}
	var underWay []arrival
	var delivered []int
	w := t.Replay(m, 1)
	if err := w.Start(t.ranks); err != nil {
		return 0, err
	}
	for now := int64(0); ; {
		wake, err := w.Step(now, delivered, func(m sim.Message) { underWay = append(underWay, arrival{now + m.Flits, m.ID}) })
		if err != nil || wake == sim.Never && len(underWay) == 0 {
			return now, err
		}
		slices.SortStableFunc(underWay, func(a, b arrival) int { return cmp.Compare(a.at, b.at) })
		now = wake
		if len(underWay) > 0 && (wake == sim.Never || underWay[0].at < wake) {
			now = underWay[0].at
		}
		for delivered = nil; len(underWay) > 0 && underWay[0].at == now; underWay = underWay[1:] {
			delivered = append(delivered, underWay[0].id)
		}
	}
}

var byteAFlit = Machine{FlitBytes: 1, CycleNanos: 1, EagerBytes: 100, Placement: Packed}

func TestCompletionTimes(t *testing.T) {
	for _, c := range []struct {
		name, blocks string
		want         int64
	}{
		{"one cpu runs one calc at a time", "calc 10; calc 20", 30},
		{"two cpus", "calc 10; calc 20 cpu 1", 20},
		{"requires", "a: calc 10; b: calc 20 cpu 1; b requires a", 30},
		{"irequires", "a: calc 10; b: calc 50; c: calc 100 cpu 1; b requires a; c irequires b", 110},
		{"a send waits for its cpu", "calc 10; send 5b to 1 | recv 5b from 0", 15},
		{"but not for another", "calc 10; send 5b to 1 cpu 1 | recv 5b from 0", 10},
		{"an eager send is done at once", "a: send 100b to 1; b: calc 500; b requires a | a: calc 300; b: recv 100b from 0; b requires a", 500},
		{"a longer one once it is received", "a: send 101b to 1; b: calc 500; b requires a | a: calc 300; b: recv 101b from 0; b requires a", 800},
		{"an empty message is one flit", "send 0b to 1 | recv 0b from 0", 1},
		{"to itself", "send 7b to 0; recv 7b from 0", 7},
		{"never received", "send 7b to 1 | ", 7},
		{"tags choose", "send 5b to 1 tag 1; send 50b to 1 tag 2 | a: recv 50b from 0 tag 2; b: calc 100; b requires a; recv 5b from 0 tag 1", 150},
		{"none overtakes", "send 50b to 1; send 5b to 1 | a: recv 50b from 0; b: calc 100; b requires a; recv 5b from 0", 150},
		{"any source takes the first", "send 50b to 2 | send 5b to 2 | a: recv 9b from -1; b: calc 100; b requires a; recv 9b from -1", 105},
		{"any tag", "send 5b to 1 tag 9 | recv 5b from 0 tag -1", 5},
		{"any tag, as 32 bits", "send 5b to 1 tag 9 | recv 5b from 0 tag 4294967295", 5},
	} {
		if got, err := onIdealNetwork(mustRead(t, goal(c.blocks)), byteAFlit); err != nil || got != c.want {
			t.Errorf("%s: completed in %d, %v; want %d", c.name, got, err, c.want)
		}
	}
}

func TestNeverFinishes(t *testing.T) {
	for blocks, want := range map[string]string{
		"recv 1b from 1 tag 3 | send 1b to 0 tag 4":                                     `t.goal:3: the trace can never finish: rank 0 waits in "recv 1b from 1 tag 3", but no send is left`,
		"recv 1b from 1 | a: recv 1b from 2; b: send 1b to 0; b requires a | calc 5":    `t.goal:6: the trace can never finish: rank 1 waits in "recv 1b from 2 tag 0"`,
		"send 200b to 1 | calc 1":                                                       "above the eager limit, and no receive is left",
		"a: send 200b to 0; b: recv 200b from -1; b requires a":                         "the last for the first:\n  rank 0, line 3: send 200b to 0 tag 0\n  rank 0, line 4: recv 200b from -1 tag 0",
		"recv 1b from 1; recv 1b from 1 | send 1b to 0":                                 "t.goal:4: ",
		"a: recv 1b from -1; b: send 1b to 1; b requires a | recv 1b from 0; calc 1000": `rank 0 waits in "recv 1b from -1 tag 0"`,
	} {
		if _, err := onIdealNetwork(mustRead(t, goal(blocks)), byteAFlit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", blocks, err, want)
		}
	}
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
			o.peer, o.tag = rapid.Int32Range(low, 2).Draw(t, "peer"), rapid.Int64Range(int64(low), 1).Draw(t, "tag")
			trace.ops.Add(o)
		}
		fits := func(s, r operation) bool {
			return s.kind == send && r.kind == recv && s.peer == r.rank && (r.peer == s.rank || r.peer < 0) && (r.tag == s.tag || r.tag < 0)
		}
		m := newMatcher(trace)
		var waiting []opID
		for id, o := range trace.ops.All() {
			match := map[kind]func(opID) (opID, bool){send: m.arrive, recv: m.post}[o.kind]
			got, found := match(id)
			at := slices.IndexFunc(waiting, func(w opID) bool { return fits(o, *trace.ops.At(w)) || fits(*trace.ops.At(w), o) })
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

func TestSimulatedTimeIsTheZeroLoadLatency(t *testing.T) {
	trace := mustRead(t, goal("a: calc 1000000000000; b: send 320b to 1; b requires a | recv 320b from 0"))
	// A message of L flits over h links of latency W takes 4 + h(W+1) + L−1 cycles.
	for placement, want := range map[Placement]int64{Packed: 4 + 9, Spread: 4 + 11 + 9} {
		c, m := sim.Defaults(), DefaultMachine()
		m.Placement, m.CycleNanos = placement, 0.5
		c.Scheme, c.Routers, c.Terminals, c.Workload = sim.Minimal, 2, 2, trace.Replay(m, 1)
		if r, err := sim.Run(t.Context(), c); err != nil || r.Completion != 2e12+want {
			t.Errorf("%s: got %+v, %v; want %d cycles after the calc", placement, r, err, want)
		}
	}
}

func TestReplayRefuses(t *testing.T) {
	for want, w := range map[string]sim.Workload{
		"3 ranks, and the network only 2": mustRead(t, goal("calc 1||")).Replay(byteAFlit, 1),
		"more than the limit":             mustRead(t, goal("send 1000000000000b to 0")).Replay(byteAFlit, 1),
		"a flit has":                      mustRead(t, goal("send 1b to 0")).Replay(Machine{}, 1),
	} {
		if err := w.Start(2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
