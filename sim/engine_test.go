package sim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// randomConfig is a small network under any routing and flow control, often
// with buffers and loads that block it hard.
func randomConfig(t testing.TB, seed uint64) Config {
	r := rand.New(rand.NewPCG(seed, 0))
	c := Defaults()
	c.Seed = seed
	c.Warmup = 50
	c.Cycles = 250
	c.Routers, c.Terminals, c.LinkLatency = 3+r.IntN(5), 1+r.IntN(6), 1+r.IntN(4)
	c.Packet, c.Load = pick(r, 1, 1, 2, 3, 5), pick(r, 0.2, 0.6, 1, 1)
	c.Buffer = pick(r, 1, 2, 3, 6, 16)
	c.Traffic = pick(r, Uniform, Uniform, NextRouter, Permutation, "hotspot:0.3")
	if r.IntN(4) == 0 {
		c.Classes = []Class{{Traffic: Uniform, Load: 0.3, Packet: pick(r, 1, 4)}}
	}
	c.FlowControl = pick(r, route.Wormhole, route.CutThrough)
	if c.FlowControl == route.CutThrough {
		c.Buffer += c.LongestPacket() - 1
	}
	switch r.IntN(11) {
	case 0, 1:
		c.Scheme = pick(r, Minimal, Valiant, UGAL, TERA)
	case 2:
		c.Scheme, c.Detour = Unsafe, pick(r, Adaptive, Always)
	case 3:
		c.Routing, c.Detour = teraRelation(t, c.Routers, c.Terminals, r.IntN(2) == 0), pick(r, Adaptive, Always)
	case 4:
		c.Routing, c.Detour = damagedTable(t, r, c.Routers), pick(r, Adaptive, Always, Paced)
	case 5:
		c.OFC, c.Detour, c.FlowControl = pick(r, Static, Dynamic), pick(r, Adaptive, Always), ""
		c.Routing, c.Buffer = tightPlan(t, r, damagedTable(t, r, c.Routers), c.LongestPacket())
	case 6:
		c.OFC, c.Detour, c.FlowControl, c.Buffer = Leased, pick(r, Adaptive, Always), "", 2*c.LongestPacket()+r.IntN(6)
		c.Routing = withPlan(t, pick(r, damagedTable(t, r, c.Routers), cyclicTable(t, r, c.Routers)), c)
	case 7:
		c.Routing = routed(t, pick(r, "mesh:3x4", "torus:3x3", "ring:6"), c.Terminals, "balanced", pick(r, 1, 1, 2), 0)
	default:
		c.onLargerNetwork(t, r)
	}
	return c
}

func (c *Config) onLargerNetwork(t testing.TB, r *rand.Rand) {
	network := pick(r, "hyperx:4x3", "hyperx:3x3x3", "dragonfly:4,1", "dragonfly:3,2")
	routing := pick(r, "brinr", "brinr", "brinr", "rinr", "unsafe", "two-lane", "ugal", "val")
	lanes, failed := pick(r, 0, 6), 0
	if routing == "brinr" {
		failed = r.IntN(3)
	}
	c.Routing = routed(t, network, c.Terminals, routing, lanes, failed)
	if c.Routing == nil {
		c.Routing = routed(t, network, c.Terminals, routing, lanes, 0)
	}
	c.Detour = pick(r, Adaptive, Always)
	if c.Routing.Fabric().Grid().Grouped {
		c.GlobalLatency, c.Traffic = r.IntN(8), pick(r, c.Traffic, NextGroup)
	}
	switch {
	case strings.HasSuffix(routing, "rinr") && r.IntN(4) > 0:
		c.OFC, c.FlowControl, c.Buffer = pick(r, Leased, Leased, Static, Dynamic), "", 2*c.LongestPacket()+r.IntN(6)
		if c.OFC != Leased {
			c.Buffer += 4*c.LinkLatency + 4 + 8*c.LongestPacket()
		}
		*c = planned(t, *c)
	case r.IntN(2) == 0:
		c.SharedBuffer, c.Buffer = true, c.Routing.Lanes()*(len(c.Classes)+1)*c.LongestPacket()+r.IntN(12)
	}
}

// cyclicTable allows half of all detours, whatever cycles they close.
func cyclicTable(t testing.TB, r *rand.Rand, n int) *route.Table {
	return must(route.FromDetours(n, nil, func(a, b int) bool { return true }, func(buf []int, src, dst int) []int {
		for via := range n {
			if via != src && via != dst && r.IntN(2) == 0 {
				buf = append(buf, via)
			}
		}
		return buf
	}))(t)
}

// mayDeadlock asks the verifier.
func (c *Config) mayDeadlock(t testing.TB) bool {
	routing := must(c.Design())(t)
	flow := must(newSetup(c))(t).flowControl()
	v := must(verify.Routing(t.Context(), routing, verify.Options{FlowControl: flow}))(t)
	// The escape argument takes a buffer to hold one packet at a time, and ours hold several.
	return len(v.Cycle) > 0 || v.Verdict != verify.Broken && !strings.Contains(v.Reason, "graph has no cycle") && (v.Verdict != verify.DeadlockFree || flow == route.Wormhole)
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// damagedTable is a random numbering that may lack a cable or a router.
func damagedTable(t testing.TB, r *rand.Rand, n int) *route.Table {
	ranks := must(numbering.Build(t.Context(), numbering.Random, n, r.Uint64()))(t).Ranks()
	var failed []int
	switch r.IntN(3) {
	case 0:
		ranks[1], ranks[n] = mesh.Absent, mesh.Absent
	case 1:
		failed = []int{1}
		for other := range n {
			ranks[n+other], ranks[other*n+1] = mesh.Absent, mesh.Absent
		}
	}
	return must(route.FromNumbering(must(mesh.NewNumbering(n, ranks))(t), failed))(t)
}

// tightPlan opens every illegal detour, and leaves each buffer the least CRL that is safe.
func tightPlan(t testing.TB, r *rand.Rand, table *route.Table, packet int) (*route.Table, int) {
	n := table.Routers()
	plan := &route.Plan{Packet: packet, Buffer: 2 * packet, FlowControl: route.CutThrough}
	for via := range n {
		for dst := range n {
			size := packet
			for src := range n {
				if src != dst && table.Linked(src, via) && table.Linked(via, dst) && !table.Legal(src, via, dst) {
					credits := packet + r.IntN(3)
					size += credits
					plan.Reservations = append(plan.Reservations, route.Reservation{
						Src:     uint16(src),
						Via:     uint16(via),
						Dst:     uint16(dst),
						Credits: uint16(credits),
					})
				}
			}
			if table.Linked(via, dst) {
				plan.Buffers = append(plan.Buffers, route.ChannelBuffer{From: uint16(via), To: uint16(dst), Flits: uint16(size)})
			}
		}
	}
	return must(table.WithPlan(plan))(t), plan.Buffer
}

func (e *engine) steps(t testing.TB, n int) {
	for range n {
		if err := e.step(); err != nil {
			t.Fatal(err)
		}
	}
}

// drain lets the sources finish their packets and make no more, and runs until
// nothing has left the network for a long while.
func (e *engine) drain(t testing.TB) {
	e.horizon, e.batchedInjection = 0, false
	for left := int64(-1); left != e.delivered+e.dropped; {
		left = e.delivered + e.dropped
		e.steps(t, 300)
	}
}

// ledger checks every delivered flit against the one before it in its packet.
type ledger struct {
	t    *testing.T
	e    *engine
	left map[[2]int32]int // by source and creation: flits still to come
	last map[linkID]cycle
}

func (l *ledger) see(f *flit) {
	packet := [2]int32{f.source, f.created}
	left, begun := l.left[packet]
	if !begun {
		left = int(l.e.classes[l.e.sources[f.source].class].packet)
	}
	link := f.lane >> l.e.laneBits
	switch {
	case int(f.left) != left-1 || begun == (f.marks&head != 0):
		l.t.Fatalf("flit %+v came with %d of its packet to come", *f, left)
	case link != l.e.wayOut(f.dst):
		l.t.Fatalf("flit %+v came to the wrong terminal", *f)
	case l.last[link] == l.e.now:
		l.t.Fatalf("terminal %d took two flits in cycle %d", f.dst, l.e.now)
	case l.e.classLane(f.lane) != int32(l.e.sources[f.source].class)*l.e.classLanes:
		l.t.Fatalf("flit %+v left the lanes of its class", *f)
	}
	l.left[packet], l.last[link] = left-1, l.e.now
}

// The oracle for deadlock is to stop the traffic: a network that then does not
// empty is deadlocked, and no other is.
func TestFlitsAndCreditsAreConservedAndDeadlocksAreReal(t *testing.T) {
	deadlocks, illegalPackets := 0, int64(0)
	for seed := range uint64(1000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := randomConfig(t, seed)
			c.noFastPaths = c.Packet > 2 // the ledger needs every flit
			e := must(newEngine(t.Context(), &c))(t)
			home := slices.Clone(e.lanes)
			fresh := must(newEngine(t.Context(), &c))(t)
			book := &ledger{t, e, map[[2]int32]int{}, map[linkID]cycle{}}
			e.trace = book.see
			var first *Deadlock
			for range 150 {
				e.checkCredits(t, c)
				e.steps(t, 2)
				if first == nil {
					first = e.findDeadlock()
				}
			}
			e.drain(t)
			e.checkBuffers(t, c)
			illegalPackets += e.fresh.illegal
			last := e.findDeadlock()
			if stuck := e.inFlight() > 0; stuck != (last != nil) || first != nil && !stuck {
				t.Fatalf("%d flits are left, but the deadlocks found are %+v and then %+v", e.inFlight(), first, last)
			}
			if last != nil {
				deadlocks++
				if !c.mayDeadlock(t) {
					t.Fatalf("a safe routing deadlocked: %+v", last)
				}
				return
			}
			for packet, left := range book.left {
				if left != 0 {
					t.Fatalf("packet %v lacks %d flits", packet, left)
				}
			}
			if !slices.EqualFunc(home, e.lanes, func(a, b lane) bool { return a.credits == b.credits && b.freeAt < held }) ||
				e.ofc != nil && !(e.ofc.idle() && (c.OFC == Leased || slices.Equal(e.ofc.held, fresh.ofc.held))) ||
				slices.ContainsFunc(e.links[:e.channels], func(l link) bool { return l.used != 0 }) {
				t.Fatal("the network is empty, but not all credits are home")
			}
			if e.dropped > 0 && (c.PlainTable() == nil || c.PlainTable().Linked(0, 1)) {
				t.Fatalf("%d flits were dropped in a whole mesh", e.dropped)
			}
		})
	}
	if deadlocks < 20 || illegalPackets < 1000 {
		t.Errorf("only %d runs deadlocked and %d packets took illegal detours, which tests little", deadlocks, illegalPackets)
	}
}

// checkCredits holds loans to their cap, and a shared buffer to its size.
func (e *engine) checkCredits(t *testing.T, c Config) {
	for link := range e.channels {
		held := 0
		for id := link << e.laneBits; id < link<<e.laneBits+e.allLanes; id++ {
			held += int(e.buffers[id].count)
			if e.lanes[id].credits < 0 || c.OFC == Leased && int(e.ofc.lent(id)) > c.Plan().Lease.Cap || c.SharedBuffer && held > c.Buffer {
				t.Fatalf("lane %d has %d credits, and its channel holds %d flits", id, e.lanes[id].credits, held)
			}
		}
	}
}

func (e *engine) checkBuffers(t *testing.T, c Config) {
	for in, b := range e.buffers {
		size, link := c.Buffer, linkID(in)>>e.laneBits
		if e.ofc != nil && link < e.channels {
			size = c.Plan().BufferOf(int(e.channel(link).From), int(e.channel(link).To))
		}
		if int(b.peak) > size {
			t.Fatalf("lane %d held %d flits in a buffer of %d", in, b.peak, size)
		}
	}
}

func TestFastPathsChangeNothing(t *testing.T) {
	trains, deadlocks := 0, 0
	for seed := range uint64(1000) {
		c := randomConfig(t, seed)
		if r := rand.New(rand.NewPCG(seed, 1)); seed%2 == 0 {
			c.onTables(t, r)
		}
		c.Detail = seed%3 > 0
		fast := must(newEngine(t.Context(), &c))(t)
		got := must(fast.run(t.Context(), nil))(t)
		c.noFastPaths = true
		if !reflect.DeepEqual(got, mustRun(t, c)) {
			t.Fatalf("seed %d:\nfast  %+v\nplain %+v", seed, got, mustRun(t, c))
		}
		if fast.wholePackets != nil {
			trains++
			if got.Deadlocked {
				deadlocks++
			}
		}
	}
	if trains < 200 || deadlocks < 10 {
		t.Errorf("only %d runs had trains, and %d of them deadlocked", trains, deadlocks)
	}
}

// onTables gives c forwarding tables, which may deadlock, loop or lose packets, on links of any latency.
func (c *Config) onTables(t testing.TB, r *rand.Rand) {
	f := must(topology.Build(pick(r, "mesh:3x4", "torus:4x3", "ring:7", "fattree:4,2"), topology.Options{Hosts: 1 + r.IntN(3)}))(t).Fabric
	channels, hosts := slices.Clone(f.Channels()), slices.Clone(f.Hosts())
	for range pick(r, 0, 0, 8) {
		channels[r.IntN(len(channels))].Latency, hosts[r.IntN(len(hosts))].Latency = r.Int32N(9), r.Int32N(4)
	}
	f = must(fabric.New(slices.Clone(f.Routers()), channels, hosts))(t)
	tables := route.NewForwarding(f)
	for _, host := range f.Hosts() {
		tables.SetPort(host.Router, host.Address, host.Port)
		for queue := []fabric.RouterID{host.Router}; len(queue) > 0; queue = queue[1:] {
			for _, id := range r.Perm(len(channels)) {
				if way := f.Channels()[id]; way.To == queue[0] && tables.Port(way.From, host.Address) == fabric.NoPort {
					tables.SetPort(way.From, host.Address, way.FromPort)
					queue = append(queue, way.From)
				}
			}
		}
	}
	if r.IntN(10) == 0 {
		tables.SetPort(1, 1+fabric.Address(r.IntN(len(hosts))), fabric.Port(r.IntN(6)))
	}
	*c = Config{
		Routing:     tables,
		Seed:        c.Seed,
		Traffic:     pick(r, Uniform, Permutation, "hotspot:0.3"),
		Load:        pick(r, 0.1, 0.3, 0.6, 1),
		LinkLatency: c.LinkLatency,
		Packet:      pick(r, 1, 2, 3, 4, 5, 9, 16),
		FlowControl: pick(r, route.CutThrough, route.CutThrough, route.CutThrough, route.Wormhole),
		Warmup:      r.IntN(200),
		Cycles:      200 + r.IntN(300),
	}
	c.Buffer = c.Packet + r.IntN(3*c.Packet)
}

func TestSeedDecidesTheRun(t *testing.T) {
	c := meshConfig(UGAL, 4)
	first, again := mustRun(t, c), mustRun(t, c)
	c.Seed++
	if other := mustRun(t, c); !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, other) {
		t.Errorf("seed 1 gave %+v and %+v, seed 2 %+v", first, again, other)
	}
}

func TestMemoryStaysBoundedPastSaturation(t *testing.T) {
	c := meshConfig(Minimal, 8)
	c.Traffic = NextRouter
	c.Load = 1
	c.Cycles = 1 << 20
	e := must(newEngine(t.Context(), &c))(t)
	e.steps(t, 2000)
	if allocations := testing.AllocsPerRun(1, func() { e.steps(t, 5000) }); allocations > 0 {
		t.Errorf("a saturated network still made %v allocations", allocations)
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, meshConfig(UGAL, 4)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	table := schemeTable(t, numbering.RINR, 4)
	planned := withPlan(t, table, Config{Buffer: 128, Packet: 1, LinkLatency: 10})
	for want, edit := range map[string]func(*Config){
		"exactly one":        func(c *Config) { c.Routing = table },
		"unknown scheme":     func(c *Config) { c.Scheme = "ecmp" },
		"2 to 2048 routers":  func(c *Config) { c.Routers = 1 << 30 },
		"terminals, not 0":   func(c *Config) { c.Terminals = 0 },
		"from 0 to 1, not 2": func(c *Config) { c.Load = 2 },
		"flits of a packet":  func(c *Config) { c.Classes = []Class{{}} },
		"link latency":       func(c *Config) { c.LinkLatency = 0 },
		"for 4 routers": func(c *Config) {
			c.Scheme = ""
			c.Routing = table
			c.Routers = 5
		},
		"whole packet":  func(c *Config) { c.FlowControl, c.Packet = route.CutThrough, 65 },
		"no such table": func(c *Config) { c.OFC = Static },
		"needs a plan": func(c *Config) {
			c.Scheme = ""
			c.Routing = table
			c.OFC = Static
		},
		"needs cut-through": func(c *Config) {
			c.Scheme = ""
			c.Routing = planned
			c.OFC = Dynamic
			c.FlowControl = route.Wormhole
		},
		"too small for the": func(c *Config) {
			c.Scheme = ""
			c.Routing = planned
			c.OFC = Dynamic
		},
		"unknown traffic": func(c *Config) { c.Traffic = "hurricane" },
		"power of two":    func(c *Config) { c.Traffic, c.Terminals = BitReversal, 3 },
		"square number":   func(c *Config) { c.Traffic, c.Terminals = Transpose, 3 },
		"hot spot is":     func(c *Config) { c.Traffic = "hotspot:0.5:16" },
		"no terminal 16":  func(c *Config) { c.Matrix = &Matrix{Flows: []Flow{{0, 16, 1}}} },
	} {
		c := meshConfig(UGAL, 4)
		edit(&c)
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
