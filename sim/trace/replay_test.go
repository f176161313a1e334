package trace

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/sim"
)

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
	if err := w.Start(t.program().Ranks()); err != nil {
		return 0, err
	}
	for now := int64(0); ; {
		wake, err := w.Step(now, delivered, func(m sim.Message) {
			underWay = append(underWay, arrival{at: now + m.Flits, id: m.ID})
		})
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

var byteAFlit = Machine{FlitBytes: 1, CycleNanos: 1, EagerBytes: 100, Placement: enum.Packed}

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
		{
			"an eager send is done at once",
			"a: send 100b to 1; b: calc 500; b requires a | a: calc 300; b: recv 100b from 0; b requires a",
			500,
		},
		{
			"a longer one once it is received",
			"a: send 101b to 1; b: calc 500; b requires a | a: calc 300; b: recv 101b from 0; b requires a",
			800,
		},
		{"an empty message is one flit", "send 0b to 1 | recv 0b from 0", 1},
		{"to itself", "send 7b to 0; recv 7b from 0", 7},
		{"never received", "send 7b to 1 | ", 7},
		{
			"tags choose",
			"send 5b to 1 tag 1; send 50b to 1 tag 2 |" +
				" a: recv 50b from 0 tag 2; b: calc 100; b requires a; recv 5b from 0 tag 1",
			150,
		},
		{
			"none overtakes",
			"send 50b to 1; send 5b to 1 | a: recv 50b from 0; b: calc 100; b requires a; recv 5b from 0",
			150,
		},
		{
			"any source takes the first",
			"send 50b to 2 | send 5b to 2 | a: recv 9b from -1; b: calc 100; b requires a; recv 9b from -1",
			105,
		},
		{"any tag", "send 5b to 1 tag 9 | recv 5b from 0 tag -1", 5},
		{"any tag, as 32 bits", "send 5b to 1 tag 9 | recv 5b from 0 tag 4294967295", 5},
	} {
		if got, err := onIdealNetwork(mustRead(t, testenv.GOAL(c.blocks)), byteAFlit); err != nil || got != c.want {
			t.Errorf("%s: completed in %d, %v; want %d", c.name, got, err, c.want)
		}
	}
}

func TestNeverFinishes(t *testing.T) {
	for _, c := range []struct{ blocks, want string }{
		{
			blocks: "recv 1b from 1 tag 3 | send 1b to 0 tag 4",
			want:   `t.goal:3: the trace can never finish: rank 0 waits in "recv 1b from 1 tag 3", but no send is left`,
		},
		{
			blocks: "recv 1b from 1 | a: recv 1b from 2; b: send 1b to 0; b requires a | calc 5",
			want:   `t.goal:6: the trace can never finish: rank 1 waits in "recv 1b from 2 tag 0"`,
		},
		{
			blocks: "send 200b to 1 | calc 1",
			want:   "above the eager limit, and no receive is left",
		},
		{
			blocks: "a: send 200b to 0; b: recv 200b from -1; b requires a",
			want: "the last for the first:" +
				"\n  rank 0, line 3: send 200b to 0 tag 0\n  rank 0, line 4: recv 200b from -1 tag 0",
		},
		{
			blocks: "recv 1b from 1; recv 1b from 1 | send 1b to 0",
			want:   "t.goal:4: ",
		},
		{
			blocks: "a: recv 1b from -1; b: send 1b to 1; b requires a | recv 1b from 0; calc 1000",
			want:   `rank 0 waits in "recv 1b from -1 tag 0"`,
		},
	} {
		_, err := onIdealNetwork(mustRead(t, testenv.GOAL(c.blocks)), byteAFlit)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s:\n got %v\nwant %s", c.blocks, err, c.want)
		}
	}
}

func TestSimulatedTimeIsTheZeroLoadLatency(t *testing.T) {
	trace := mustRead(t, testenv.GOAL("a: calc 1000000000000; b: send 320b to 1; b requires a | recv 320b from 0"))
	// A message of L flits over h links of latency W takes 4 + h(W+1) + L−1 cycles.
	for placement, want := range map[Placement]int64{enum.Packed: 4 + 9, enum.Spread: 4 + 11 + 9} {
		c, m := sim.Defaults(), DefaultMachine()
		m.Placement, m.CycleNanos = placement, 0.5
		c.Scheme = sim.Minimal
		c.Routers = 2
		c.Terminals = 2
		c.Workload = trace.Replay(m, 1)
		if r, err := sim.Run(t.Context(), c); err != nil || r.Completion != 2e12+want {
			t.Errorf("%s: got %+v, %v; want %d cycles after the calc", placement, r, err, want)
		}
	}
}

func TestReplayRefuses(t *testing.T) {
	for want, w := range map[string]sim.Workload{
		"3 ranks, and the network only 2": mustRead(t, testenv.GOAL("calc 1||")).Replay(byteAFlit, 1),
		"more than the limit":             mustRead(t, testenv.GOAL("send 1000000000000b to 0")).Replay(byteAFlit, 1),
		"a flit has":                      mustRead(t, testenv.GOAL("send 1b to 0")).Replay(Machine{}, 1),
	} {
		if err := w.Start(2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPlacements(t *testing.T) {
	for placement, want := range map[Placement][]int{enum.Packed: {0, 1, 2}, enum.Spread: {0, 3, 6}} {
		if got := (Machine{Placement: placement}).place(3, 9, 1); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", placement, got, want)
		}
	}
	drawn := Machine{Placement: enum.RandomPlacement}.place(5, 5, 1)
	if got := slices.Sorted(slices.Values(drawn)); !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
		t.Errorf("random: %v does not give each rank a terminal of its own", drawn)
	}
}

func mustGenerate(t *testing.T, s mpi.Synthetic) *Trace {
	t.Helper()
	program, err := mpi.Generate(s)
	if err != nil {
		t.Fatal(err)
	}
	return (*Trace)(program)
}

// With no eager sends, a trace finishes only if every message is received.
func TestEveryPatternFinishesAtEverySize(t *testing.T) {
	m := byteAFlit
	m.EagerBytes = 0
	for _, pattern := range mpi.Patterns() {
		for _, ranks := range []int{2, 3, 4, 5, 6, 7, 9, 12, 16, 18, 27, 30, 35, 45} {
			s := mpi.Synthetic{Pattern: pattern, Ranks: ranks, Bytes: 64, Iterations: 2, Compute: 1000}
			trace := mustGenerate(t, s)
			direct, err := onIdealNetwork(trace, m)
			if err != nil || direct < 2*(1000+64) {
				t.Fatalf("%v: %d cycles, %v", trace, direct, err)
			}
			var text strings.Builder
			if err := mpi.Write(&text, trace.program()); err != nil {
				t.Fatal(err)
			}
			again := mustRead(t, text.String())
			reread, err := onIdealNetwork(again, m)
			if err != nil || reread != direct || !strings.Contains(again.String(), "synthetic") {
				t.Errorf("%v takes %d cycles, and as %v %d, %v", trace, direct, again, reread, err)
			}
		}
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(testenv.GOAL("a: calc 5 cpu 1; b: send 64b to 1 tag 4000000000 cpu 2; b irequires a | recv 64b from -1 tag -1"))
	f.Add(testenv.GOAL("a: recv 1b from 1; b: send 200b to 1; b requires a | send 200b to 0 tag 1; recv 1b from -1"))
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := Read("t.goal", strings.NewReader(text))
		if err != nil {
			return
		}
		// Any outcome will do but a panic or a hang.
		_, _ = onIdealNetwork(trace, byteAFlit)
	})
}
