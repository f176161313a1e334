package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// habits are the chances of what a random routing does, beside one hop that brings a packet nearer.
type habits struct {
	sends  float64 // of a pair having traffic
	nearer float64 // of each further hop that does too
	astray float64 // of each hop that does not, even at the destination's router
	faulty float64 // of a packet being dropped, or handed to another host
	// escape is the chance of a hop along the ring, with a dateline, on two lanes that no other hop takes.
	escape    float64
	tags      int
	readsPort bool // the hops depend on the input
}

// randomRouting works its hops out from a seed whenever it is asked.
type randomRouting struct {
	habits
	fabric         *fabric.Fabric
	lanes          int // beside those of the escape
	seed           uint64
	distances      [][]uint16 // by destination
	hashed, steady bool
}

// randomNetwork is a one-way ring with chords.
func randomNetwork(t testing.TB, rng *rand.Rand, routers, hosts int) *fabric.Fabric {
	t.Helper()
	chords := map[[2]int]bool{}
	for range rng.IntN(2 * routers) {
		chords[[2]int{rng.IntN(routers), rng.IntN(routers)}] = true
	}
	f, err := fabric.PartialMesh(routers, hosts, func(a, b int) bool { return b == (a+1)%routers || chords[[2]int{a, b}] })
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func newRandomRouting(rng *rand.Rand, f *fabric.Fabric, h habits) *randomRouting {
	r := &randomRouting{habits: h, fabric: f, lanes: 1 + rng.IntN(2), seed: rng.Uint64()}
	if h.escape > 0 {
		r.lanes = 1
	}
	for dst := range fabric.RouterID(len(f.Routers())) {
		r.distances = append(r.distances, slices.Clone(geometry.Distances(f)(dst)))
	}
	return r
}

func randomHabits(rng *rand.Rand) habits {
	return habits{
		sends:     oneOf(rng, 1, 1, 0.5),
		nearer:    oneOf(rng, 0, 0.3, 1),
		astray:    oneOf(rng, 0, 0, 0.05, 0.2),
		faulty:    oneOf(rng, 0, 0, 0, 0.02),
		escape:    oneOf(rng, 0, 0, 0, 0.95, 1),
		tags:      oneOf(rng, 1, 1, 2),
		readsPort: rng.IntN(2) == 0,
	}
}

func (r *randomRouting) Fabric() *fabric.Fabric { return r.fabric }
func (r *randomRouting) Lanes() int             { return r.lanes + 2*oneIf(r.escape > 0) }

func (r *randomRouting) Describe() route.Traits {
	var traits route.Traits
	switch {
	case r.steady && r.hashed:
		traits.Hashing = route.SteadilyHashed
	case r.hashed:
		traits.Hashing = route.Hashed
	}
	return traits
}

// dice gives the same throws for the same keys.
func (r *randomRouting) dice(keys ...int32) *rand.Rand {
	var mixed uint64
	for _, key := range keys {
		mixed = (mixed + uint64(key) + 2) * 0x9e3779b97f4a7c15
	}
	return rand.New(rand.NewPCG(r.seed, mixed))
}

func (r *randomRouting) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if src > 0 && r.dice(int32(src), int32(dst)).Float64() >= r.sends {
		return buf
	}
	for tag := range int32(r.tags) {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return buf
}

func (r *randomRouting) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if !r.readsPort {
		from = route.Hop{}
	}
	rng := r.dice(int32(at), int32(h.Dest), h.Tag, int32(from.Channel), int32(from.Terminal), int32(from.Lane))
	if rng.Float64() < r.faulty {
		return buf
	}
	if rng.Float64() < r.faulty && r.fabric.Attached(at)[0] != h.Dest {
		buf = append(buf, route.AtTerminal(r.fabric.Attached(at)[0]))
	}
	goal := r.fabric.Terminals()[h.Dest].Router
	distance := r.distances[goal]
	progress := distance[at] == 0
	if progress {
		buf = append(buf, route.AtTerminal(h.Dest))
	} else if rng.Float64() < r.escape {
		onward, _ := r.fabric.AtPort(at, fabric.Port((int(at)+1)%len(distance)))
		buf = append(buf, route.Over(onward, fabric.Lane(r.lanes+oneIf(at < goal))))
	}
	first, end := r.fabric.Out(at)
	for _, i := range rng.Perm(int(end-first) * r.lanes) {
		hop := route.Over(first+fabric.ChannelID(i/r.lanes), fabric.Lane(i%r.lanes))
		nearer := distance[hop.Router(r.fabric)] < distance[at]
		chance := rng.Float64()
		offered := chance < r.astray
		if nearer {
			offered = !progress || chance < r.nearer
		}
		if offered {
			buf = append(buf, hop)
			progress = progress || nearer
		}
	}
	return buf
}

// expectedMethods lists the arguments that can settle a routing. The empty one stands for no verdict.
func expectedMethods(a *atlas, flow route.FlowControl) []check.Method {
	chooses := a.branches() && !route.DesignOf(a.routing).IsHashed()
	switch {
	case len(a.failing()) > 0:
		return []check.Method{proofs.Lost}
	case a.hasOrder():
		return []check.Method{check.Order}
	case flow == route.Bubble:
		return expectedUnderBubbleRule(a, chooses)
	case !chooses:
		return []check.Method{proofs.Cycle}
	case flow == route.CutThrough && a.drains():
		return []check.Method{proofs.Drain}
	case flow == route.CutThrough:
		return []check.Method{proofs.Knot, ""}
	case a.hasEscapes():
		return []check.Method{proofs.Escape}
	case flow == "" && !a.drains():
		return []check.Method{proofs.Knot, proofs.Worms, ""}
	}
	return []check.Method{proofs.Knot, proofs.Worms, proofs.Exhaustion, ""}
}

func expectedUnderBubbleRule(a *atlas, chooses bool) []check.Method {
	switch {
	case !chooses:
		return []check.Method{proofs.Bubble, proofs.Overlap, ""}
	case a.drains():
		return []check.Method{proofs.Bubble, proofs.Drain}
	}
	return []check.Method{proofs.Bubble, proofs.BubbleDrain, proofs.Overlap, ""}
}

var everyFlow = []route.FlowControl{"", route.Wormhole, route.CutThrough, route.Bubble}

// outcomes counts the methods that random routings come out with.
type outcomes map[check.Method]int

// judge has the checker confirm the verdict, and the atlas the method.
func (seen outcomes) judge(t *testing.T, seed uint64, a *atlas, flow route.FlowControl) *Result {
	t.Helper()
	r := mustVerify(t, a.routing, flow)
	if want := expectedMethods(a, flow); !slices.Contains(want, r.Method) || (r.Method == "") != (r.Verdict == Undecided) {
		t.Fatalf("seed %d, %q: %s by %q, want one of %q: %s", seed, flow, r.Verdict, r.Method, want, r.Reason)
	}
	if r.Dependencies != a.dependencies() {
		t.Fatalf("seed %d: %d dependencies, want %d", seed, r.Dependencies, a.dependencies())
	}
	if f := a.routing.Fabric(); r.Routers != len(f.Routers()) || r.Channels != len(f.Channels()) {
		t.Fatalf("seed %d: %d routers and %d channels are reported", seed, r.Routers, r.Channels)
	}
	if r.Method == proofs.Knot && len(r.Cycle) > len(r.Knot) {
		t.Fatalf("seed %d: a cycle of %d buffers in a knot of %d", seed, len(r.Cycle), len(r.Knot))
	}
	// Rings are not always found, but these networks are small enough for the other searches.
	if r.Verdict != Undecided || flow != route.Bubble {
		seen[r.Method]++
	}
	return r
}

func (seen outcomes) wantEach(t *testing.T, methods ...check.Method) {
	t.Helper()
	for _, method := range methods {
		if seen[method] < 3 {
			t.Errorf("too few came out as %s: %v", method, seen)
		}
	}
}

func TestRandomRoutingsAgreeWithTheDefinitions(t *testing.T) {
	seen := outcomes{}
	for seed := range uint64(900) {
		rng := rand.New(rand.NewPCG(seed, 21))
		routing := newRandomRouting(rng, randomNetwork(t, rng, 3+rng.IntN(3), oneOf(rng, 1, 1, 2)), randomHabits(rng))
		routing.hashed = rng.IntN(4) == 0
		routing.steady = routing.hashed && rng.IntN(2) == 0
		a := newAtlas(routing)
		r := seen.judge(t, seed, a, everyFlow[seed%4])
		if r.Paths != int64(len(a.sources)) || r.Undelivered != a.undelivered() {
			t.Fatalf("seed %d: %d of %d paths are lost, want %d of %d",
				seed, r.Undelivered, r.Paths, a.undelivered(), len(a.sources))
		}
		wantEachFaultOnce(t, seed, r)
		quick, err := Routing(t.Context(), routing, Options{VerdictOnly: true, FlowControl: everyFlow[seed%4]})
		if err != nil || quick.Verdict != r.Verdict {
			t.Fatalf("seed %d: %s, but for the verdict alone %+v, %v", seed, r.Verdict, quick, err)
		}
	}
	seen.wantEach(t, proofs.Lost, check.Order, proofs.Cycle, proofs.Drain, proofs.Escape, proofs.Knot, proofs.Worms,
		proofs.Bubble, proofs.BubbleDrain, proofs.Overlap)
	if seen[""] > 0 {
		t.Errorf("%d were left undecided", seen[""])
	}
}

func wantEachFaultOnce(t *testing.T, seed uint64, r *Result) {
	t.Helper()
	var paths int64
	listed := map[Fault]bool{}
	for _, fault := range r.Faults {
		paths += fault.Paths
		listed[Fault{Kind: fault.Kind, Entry: fault.Entry}] = true
	}
	if paths != r.Undelivered || len(listed) != r.FaultCount {
		t.Fatalf("seed %d: %d paths are lost at %d faults, listed as %+v", seed, r.Undelivered, r.FaultCount, r.Faults)
	}
}

// Sets of headers have a word for each 64, and the waits are folded on the way once 16 headers have shown a cycle.
func TestRoutingsWithManyHeadersAgreeWithTheDefinitions(t *testing.T) {
	seen := outcomes{}
	for seed := range uint64(120) {
		rng := rand.New(rand.NewPCG(seed, 22))
		h := habits{
			sends:  1,
			nearer: 1,
			astray: oneOf(rng, 0, 0.002, 0.01),
			escape: oneOf(rng, 0, 0.99, 1),
			tags:   5 + rng.IntN(40),
		}
		routing := newRandomRouting(rng, randomNetwork(t, rng, 3+rng.IntN(3), 1), h)
		seen.judge(t, seed, newAtlas(routing), everyFlow[seed%4])
	}
	seen.wantEach(t, check.Order, proofs.Drain, proofs.Escape, proofs.Knot)
	if seen[""] > 0 {
		t.Errorf("%d were left undecided", seen[""])
	}
}

// randomHops routes between three routers that are all joined:
// directly, and by chance on a second lane or by the third router.
func randomHops(rng *rand.Rand) string {
	var file strings.Builder
	file.WriteString("router,destination,next\n")
	chance := oneOf(rng, 0, 0.3, 0.6)
	for _, routers := range []string{"abc", "acb", "bac", "bca", "cab", "cba"} {
		at := routers[:1]
		dst := routers[1:2]
		third := routers[2:]
		next := []string{dst + ":0"}
		for _, more := range []string{dst + ":1", third + ":1"} {
			if rng.Float64() < chance {
				next = append(next, more)
			}
		}
		if rng.IntN(60) > 0 {
			fmt.Fprintf(&file, "%s,%s,%s\n", at, dst, strings.Join(next, " "))
		}
	}
	return file.String()
}

// randomTraffic is two chains of messages among the hosts a, b and c, or some requests with replies.
func randomTraffic(rng *rand.Rand) string {
	class := func() string { return oneOf(rng, "low", "low", "high") }
	other := func(host int) int { return (host + 1 + rng.IntN(2)) % 3 }
	var file strings.Builder
	if rng.IntN(2) == 0 {
		file.WriteString("src,dst,class,reply\n")
		for src := range 3 {
			fmt.Fprintf(&file, "%c,%c,low,%s\n", 'a'+src, 'a'+other(src), class())
		}
		return file.String()
	}
	file.WriteString("message,src,dst,class,causes\n")
	for chain := range 2 {
		src := rng.IntN(3)
		for step, causes := range []string{fmt.Sprintf("m%d1", chain), fmt.Sprintf("m%d2", chain), ""} {
			dst := other(src)
			fmt.Fprintf(&file, "m%d%d,%c,%c,%s,%s\n", chain, step, 'a'+src, 'a'+dst, class(), causes)
			src = dst
		}
	}
	return file.String()
}

func TestRandomProtocolsAgreeWithTheDefinitions(t *testing.T) {
	seen := outcomes{}
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 23))
		a := newAtlas(readFiles(t, "a b\nb c\nc a\n", randomHops(rng), randomTraffic(rng)))
		for _, flow := range everyFlow {
			wantEachFaultOnce(t, seed, seen.judge(t, seed, a, flow))
		}
	}
	seen.wantEach(t, proofs.Lost, check.Order, proofs.Cycle, proofs.Drain, proofs.Escape, proofs.Knot, proofs.Overlap)
}
