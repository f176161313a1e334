package verify

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// hashedLanes is a lane map that depends on everything that it may.
type hashedLanes struct{ seed, lanes, levels, dropOneIn uint64 }

func (m hashedLanes) hash(a, b, c, d uint64) uint64 {
	return rand.NewPCG(m.seed, a<<48|b<<32|c<<16|d).Uint64()
}

func (m hashedLanes) Lanes() int { return int(m.lanes) }

func (m hashedLanes) Level(src fabric.TerminalID, dst fabric.Address) route.Level {
	return route.Level(15 - m.hash(999, 0, uint64(src), uint64(dst))%m.levels)
}

func (m hashedLanes) Lane(at fabric.RouterID, in, out fabric.Port, level route.Level) (fabric.Lane, bool) {
	h := m.hash(uint64(at), uint64(in), uint64(out), uint64(level))
	return fabric.Lane(h % m.lanes), (h>>20)%m.dropOneIn != 0
}

// randomSubnet is connected, and has parallel cables and routers without hosts.
func randomSubnet(t *testing.T, rng *rand.Rand) *fabric.Fabric {
	routers := make([]fabric.Router, 1+rng.IntN(11))
	var channels []fabric.Channel
	var terminals []fabric.Terminal
	port := func(r int) fabric.Port {
		routers[r].Ports++
		return routers[r].Ports
	}
	cable := func(a, b int) {
		from := fabric.RouterID(a)
		to := fabric.RouterID(b)
		out := port(a)
		in := port(b)
		channels = append(channels, fabric.Channel{From: from, To: to, FromPort: out, ToPort: in}, fabric.Channel{
			From:     to,
			To:       from,
			FromPort: in,
			ToPort:   out,
		})
	}
	lmc := uint8(rng.IntN(5) / 3 * (1 + rng.IntN(2)))
	for r := range routers {
		routers[r].Name, routers[r].GUID = fmt.Sprint("s", r), uint64(r+1)
		cable(r, (r+1)%len(routers))
		if rng.IntN(4) == 0 {
			cable(r, rng.IntN(len(routers)))
		}
		terminals = append(terminals, fabric.Terminal{
			Name:     routers[r].Name,
			Router:   fabric.RouterID(r),
			Internal: true,
			GUID:     uint64(r + 1),
		})
		for range rng.IntN(3) {
			terminals = append(terminals, fabric.Terminal{
				Name:   fmt.Sprint("h", len(terminals)),
				Router: fabric.RouterID(r),
				Port:   port(r),
				LMC:    lmc,
				GUID:   uint64(100 + len(terminals)),
			})
		}
	}
	f, err := fabric.New(routers, channels, terminals)
	if err != nil {
		t.Fatal(err)
	}
	return f.WithLIDs()
}

// randomForwarding routes along random shortest paths, then may add lanes, groups and damage.
func randomForwarding(t *testing.T, rng *rand.Rand) (tables *route.Forwarding, groups groupPorts) {
	f := randomSubnet(t, rng)
	tables = route.NewForwarding(f)
	tables.Internal = rng.IntN(3) == 0
	var served []fabric.Address
	for _, terminal := range f.Terminals()[len(f.Hosts()):] {
		if rng.IntN(6) == 0 {
			served = append(served, terminal.Address)
		}
	}
	tables = tables.WithServed(served...)
	damage := max(0, rng.IntN(12)-8)
	for a := range fabric.Address(f.Addresses()) {
		if f.Owner(a) == fabric.NoTerminal {
			continue
		}
		dest := f.Terminals()[f.Owner(a)]
		tables.SetPort(dest.Router, a, dest.Port)
		hops := hopsFrom(f, dest.Router)
		for _, i := range rng.Perm(len(f.Channels())) {
			if c := f.Channels()[i]; hops[c.To] < hops[c.From] {
				tables.SetPort(c.From, a, c.FromPort)
			}
		}
		for r, router := range f.Routers() {
			if rng.IntN(30) < damage {
				tables.SetPort(fabric.RouterID(r), a, fabric.Port(rng.IntN(int(router.Ports)+3)-1))
			}
		}
		if rng.IntN(40) == 0 {
			tables.Omit(a)
		}
	}
	if rng.IntN(2) == 0 {
		tables.LaneMap = hashedLanes{
			seed:      rng.Uint64(),
			lanes:     1 + rng.Uint64N(4),
			levels:    1 + rng.Uint64N(3),
			dropOneIn: oneOf[uint64](rng, 60, 1<<40, 1<<40),
		}
	}
	if rng.IntN(4) == 0 {
		groups = groupPorts{}
		for _, c := range f.Channels() {
			if rng.IntN(3) > 0 {
				groups[c.From] = append(groups[c.From], c.FromPort)
				tables.SetGroup(c.From, testGroup, groups[c.From])
			}
		}
	}
	return tables, groups
}

const testGroup = 0xc000

// groupPorts has, for each router, the ports that get a copy of testGroup.
type groupPorts map[fabric.RouterID][]fabric.Port

type hopSet map[route.Hop]bool

// pairWalk is the oracle: it walks every path by itself, straight from the tables.
type pairWalk struct {
	tables             *route.Forwarding
	paths, undelivered int64
	loads              []int64
	edges              map[[2]route.Hop]bool
	lost               map[string]int64 // by kind, address and, but for a loop, router
}

func walkPairs(tables *route.Forwarding, groups groupPorts) *pairWalk {
	f := tables.Fabric()
	w := &pairWalk{
		tables: tables,
		loads:  make([]int64, len(f.Channels())),
		edges:  map[[2]route.Hop]bool{},
		lost:   map[string]int64{},
	}
	for src, source := range f.Terminals() {
		sendsToAll := !source.Internal || tables.Internal
		isServed := slices.Contains(tables.Served(), source.Address)
		for a := range fabric.Address(f.Addresses()) {
			if !tables.Receives(a) || int(f.Owner(a)) == src {
				continue
			}
			if sendsToAll || isServed && !f.Terminals()[f.Owner(a)].Internal {
				w.walk(fabric.TerminalID(src), a)
			}
		}
		if sendsToAll {
			w.flood(groups, source.Router, source.Port, nil, hopSet{})
		}
	}
	return w
}

func (w *pairWalk) lanes() route.LaneMap {
	return cmp.Or[route.LaneMap](w.tables.LaneMap, hashedLanes{lanes: 1, levels: 1, dropOneIn: 1 << 40})
}

func (w *pairWalk) walk(src fabric.TerminalID, a fabric.Address) {
	f := w.tables.Fabric()
	at, in := f.Terminals()[src].Router, f.Terminals()[src].Port
	var path []route.Hop
	var fault string
	for fault == "" {
		out := w.tables.Port(at, a)
		channel, terminal := f.AtPort(at, out)
		lane, kept := w.lanes().Lane(at, in, out, w.lanes().Level(src, a))
		switch hop := route.Over(channel, lane); {
		case out == fabric.NoPort:
			fault = "black-hole"
		case channel == fabric.NoChannel && terminal == fabric.NoTerminal:
			fault = "dead-port"
		case !kept:
			fault = "dropped-lane"
		case terminal == f.Owner(a):
			w.paths++
			for _, hop := range path {
				w.loads[hop.Channel]++
			}
			return
		case channel == fabric.NoChannel:
			fault = "wrong-host"
		case len(path) > 3*len(f.Routers()):
			fault = "forwarding-loop"
		default:
			if len(path) > 0 {
				w.edges[[2]route.Hop{path[len(path)-1], hop}] = true
			}
			path = append(path, hop)
			at = f.Channels()[channel].To
			in = f.Channels()[channel].ToPort
		}
	}
	w.paths++
	w.undelivered++
	w.lost[lossKey(fault, a, f.Routers()[at].Name)]++
}

func lossKey(kind string, a fabric.Address, router string) string {
	if kind == "forwarding-loop" {
		router = ""
	}
	return fmt.Sprint(kind, a, " ", router)
}

func (w *pairWalk) flood(groups groupPorts, at fabric.RouterID, in fabric.Port, held *route.Hop, seen hopSet) {
	f := w.tables.Fabric()
	for _, out := range groups[at] {
		channel, _ := f.AtPort(at, out)
		lane, kept := w.lanes().Lane(at, in, out, 0)
		hop := route.Over(channel, lane)
		if out == in || !kept {
			continue
		}
		if held != nil {
			w.edges[[2]route.Hop{*held, hop}] = true
		}
		if !seen[hop] {
			seen[hop] = true
			w.flood(groups, f.Channels()[channel].To, f.Channels()[channel].ToPort, &hop, seen)
		}
	}
}

// cycles gives the length of a shortest cycle and the number of tangles, from all distances.
func (w *pairWalk) cycles() (girth, tangles int) {
	next := map[route.Hop][]route.Hop{}
	for e := range w.edges {
		next[e[0]] = append(next[e[0]], e[1])
	}
	distance := map[[2]route.Hop]int{}
	for from := range next {
		for d, front := 1, next[from]; len(front) > 0; d++ {
			var beyond []route.Hop
			for _, to := range front {
				if distance[[2]route.Hop{from, to}] == 0 {
					distance[[2]route.Hop{from, to}] = d
					beyond = append(beyond, next[to]...)
				}
			}
			front = beyond
		}
	}
	var leaders []route.Hop
	for v := range next {
		if d := distance[[2]route.Hop{v, v}]; d > 0 {
			girth = min(d, cmp.Or(girth, d))
			sameTangle := func(u route.Hop) bool {
				return distance[[2]route.Hop{u, v}] > 0 && distance[[2]route.Hop{v, u}] > 0
			}
			if !slices.ContainsFunc(leaders, sameTangle) {
				leaders = append(leaders, v)
			}
		}
	}
	return girth, len(leaders)
}

func figuresOf(r *Result) string {
	return fmt.Sprint(r.Verdict, r.Paths, r.Undelivered, r.Dependencies, r.Lanes, len(r.Cycle), r.Tangles, *r.LinkLoads)
}

func TestForwardingAgreesWithTheGeneralVerifierAndWithAWalkOfEveryPair(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(700) {
		tables, groups := randomForwarding(t, rand.New(rand.NewPCG(seed, 5)))
		r, err := Routing(t.Context(), tables, Options{Certificate: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Paths == 0 {
			if r.Verdict == DeadlockFree {
				t.Fatalf("seed %d: a proof over no paths", seed)
			}
			continue
		}
		general := newVerifier(route.DesignOf(tables), Options{})
		if err := general.decidePlain(t.Context()); err != nil || figuresOf(general.Result) != figuresOf(r) {
			t.Fatalf("seed %d: got %s; the general verifier has %s, %v", seed, figuresOf(r), figuresOf(general.Result), err)
		}
		if err := check.Routing(t.Context(), r.Certificate, tables); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		w := walkPairs(tables, groups)
		girth, tangles := w.cycles()
		got := fmt.Sprint(r.Paths, r.Undelivered, r.Dependencies, len(r.Cycle), r.Tangles, r.ChannelPaths)
		if want := fmt.Sprint(w.paths, w.undelivered, len(w.edges), girth, tangles, w.loads); got != want {
			t.Fatalf("seed %d: got %s, want %s", seed, got, want)
		}
		lost := map[string]int64{}
		for _, fault := range r.Faults {
			lost[lossKey(fault.Kind, fault.LID, fault.Router)] += fault.Paths
			seen[fault.Kind]++
		}
		if !maps.Equal(lost, w.lost) {
			t.Fatalf("seed %d: the faults are %v, want %v", seed, lost, w.lost)
		}
		if len(r.Cycle) > 0 {
			confirmCycleAndFixes(t, seed, r, tables, groups)
		}
		seen[string(r.Verdict)]++
	}
	const verdicts, kindsOfLoss = 3, 5
	if len(seen) != verdicts+kindsOfLoss || slices.Min(slices.Collect(maps.Values(seen))) < 30 {
		t.Errorf("the cases are too much alike: %v", seen)
	}
}

// confirmCycleAndFixes has the checker replay the cycle, also that of broken
// tables, and then deletes the entries that are said to make all cycles.
func confirmCycleAndFixes(t *testing.T, seed uint64, r *Result, tables *route.Forwarding, groups groupPorts) {
	cycle := &check.Certificate{Method: proofs.Cycle, Subject: r.Certificate.Subject}
	for _, step := range r.Cycle {
		cycle.Packets = append(cycle.Packets, step.Packet)
	}
	if err := check.Routing(t.Context(), cycle, tables); err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if r.FixCount != len(r.Fixes) {
		t.Fatalf("seed %d: %d fixes of %d are listed", seed, len(r.Fixes), r.FixCount)
	}
	for _, fix := range r.Fixes {
		at := fabric.RouterID(fix.GUID - 1)
		if i := slices.Index(groups[at], *fix.Port); fix.LID == testGroup && i >= 0 {
			groups[at] = slices.Delete(groups[at], i, i+1)
		} else if tables.Port(at, fix.LID) == *fix.Port {
			tables.SetPort(at, fix.LID, fabric.NoPort)
		} else {
			t.Fatalf("seed %d: %+v is no entry, or is listed twice", seed, fix)
		}
	}
	if girth, _ := walkPairs(tables, groups).cycles(); girth > 0 {
		t.Fatalf("seed %d: a cycle of %d is left without the %d entries", seed, girth, len(r.Fixes))
	}
}

func TestForwardingListsTheWorstOfVeryManyFaults(t *testing.T) {
	const routers = 100
	f, err := fabric.FullMesh(routers, 1)
	if err != nil {
		t.Fatal(err)
	}
	// The tables are empty, but that all send the last address to router 0.
	tables, last := route.NewForwarding(f), fabric.Address(routers)
	for r := range fabric.RouterID(routers - 1) {
		tables.SetPort(r+1, last, 0)
	}
	r, err := Routing(t.Context(), tables, Options{})
	if err != nil {
		t.Fatal(err)
	}
	worstIsFirst := r.Faults[0].Paths == routers-1 && r.Faults[0].Router == "0"
	if r.FaultCount != (routers-1)*(routers-1)+1 || len(r.Faults) != maxListed || !worstIsFirst {
		t.Errorf("%d faults, %d listed, the first %+v", r.FaultCount, len(r.Faults), r.Faults[0])
	}
}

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
