package sim

import (
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/route"
)

func forced(c Config) Config {
	c.Detour = enum.Always
	c.Load = 1
	return c
}

func TestUnsafeDeadlocksAndAProvedTableDoesNot(t *testing.T) {
	for _, packet := range []int{1, 4} {
		c := forced(meshConfig(enum.Unsafe, 8))
		c.Packet = packet
		c.Buffer = 128
		d := mustRun(t, c).Deadlock
		if d == nil {
			t.Fatalf("unsafe did not deadlock with packets of %d", packet)
		}
		for i, w := range d.Packets[:d.Ring] {
			next := (i + 1) % d.Ring
			if w.To != d.Packets[next].From || !slices.Equal(w.WaitsFor, []int{next}) || w.Flits != c.Buffer {
				t.Errorf("%+v does not wait for a full %+v", w, d.Packets[next])
			}
		}
		c.Scheme = ""
		c.Routing = withPlan(t, balancedTable(t, 8), c)
		for _, c.OFC = range []OFC{Off, Static, Dynamic} {
			if r := mustRun(t, c); r.Deadlocked || (r.IllegalShare > 0) != (c.OFC != Off) {
				t.Errorf("OFC %s, packets of %d: %+v", c.OFC, packet, r)
			}
		}
	}
}

func TestDeadlockIsFoundWhileOtherTrafficMoves(t *testing.T) {
	c := forced(meshConfig("", 5))
	c.Routing = must(route.FromDetours(5, nil, func(a, b int) bool { return true }, func(buf []int, src, dst int) []int {
		if src < 3 && dst == (src+2)%3 {
			return append(buf, (src+1)%3)
		}
		return buf
	}))(t)
	c.Matrix = &Matrix{Routers: true, Flows: []Flow{{0, 2, 1}, {1, 0, 1}, {2, 1, 1}, {3, 4, 1}}}
	e := must(newEngine(t.Context(), &c))(t)
	r := must(e.run(t.Context(), nil))(t)
	if r.Deadlock == nil || r.Deadlock.Ring != 3 || r.Deadlock.Formed <= r.Cycles-inspectEvery-1 {
		t.Fatalf("after %d cycles: %+v", r.Cycles, r.Deadlock)
	}
	e.steps(t, 100)
	if e.delivered != r.Delivered+100 {
		t.Errorf("the flow outside the ring delivered %d flits in 100 cycles", e.delivered-r.Delivered)
	}
	if later := e.findDeadlock(); later.Formed != r.Deadlock.Formed {
		t.Errorf("it formed in cycle %d, and when seen later in %d", r.Deadlock.Formed, later.Formed)
	}
}

func TestTERANeedsItsEscape(t *testing.T) {
	for _, escape := range []bool{true, false} {
		c := forced(meshConfig("", 9))
		c.Routing = teraRelation(t, 9, 9, escape)
		c.Buffer = 2
		c.LinkLatency = 1
		if r := mustRun(t, c); r.Deadlocked == escape {
			t.Errorf("with escape %v: %+v", escape, r)
		}
	}
}

func TestTERAOffersTheHopsOfItsRelation(t *testing.T) {
	for routers := 2; routers <= 18; routers++ {
		c := meshConfig(enum.TERA, routers)
		c.Terminals = 1
		fast := must(newEngine(t.Context(), &c))(t)
		c.Scheme = ""
		c.Routing = teraRelation(t, routers, 1, true)
		stated := must(newEngine(t.Context(), &c))(t)
		offers := func(e *engine) map[[3]string][]int32 {
			all := map[[3]string][]int32{}
			for in := range e.firstOut {
				from := "terminal"
				if in < e.firstIn && !e.exists(in) {
					continue
				}
				if in < e.firstIn {
					from = e.describe(in).From
				}
				for dst := range e.terminals() {
					var next []int32
					for _, out := range e.router.options(nil, in, &flit{dst: dst}) {
						next = append(next, e.links[out].to)
					}
					all[[3]string{from, e.routerName(e.links[in].to), e.terminalName(dst)}] = next
				}
			}
			return all
		}
		want := offers(stated)
		for state, got := range offers(fast) {
			if !slices.Equal(got, want[state]) {
				t.Fatalf("%d routers; from, at, to %v: the simulator offers %v, the relation %v", routers, state, got, want[state])
			}
		}
	}
}
