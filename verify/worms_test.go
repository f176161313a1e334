package verify

import (
	"errors"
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

// randomAdaptive is a one-way ring with further channels at random. A packet has one hop that comes nearer, and
// by chance others, which may depend on its lane and lead anywhere.
func randomAdaptive(t testing.TB, rng *rand.Rand, routers, lanes, chords int) *relation {
	linked := map[[2]int]bool{}
	for a := range routers {
		linked[[2]int{a, (a + 1) % routers}] = true
	}
	for range chords {
		linked[[2]int{rng.IntN(routers), rng.IntN(routers)}] = true
	}
	moves := map[[3]int][]move{}
	isLinked := func(a, b int) bool { return linked[[2]int{a, b}] }
	r := newRelation(t, routers, lanes, isLinked, func(at, dst int, from route.Hop) []move {
		return moves[[3]int{at, dst, int(from.Lane)}]
	})
	nearer := rng.Float64()
	astray := rng.Float64() / 2
	byLane := rng.IntN(2)

	draw := func(at int, distance []uint16) (list []move) {
		progress := false
		for _, k := range rng.Perm(routers * lanes) {
			m := move{to: k / lanes, lane: k % lanes}
			if m.to == at || !isLinked(at, m.to) {
				continue
			}
			closer := distance[m.to] < distance[at]
			chance := astray
			if closer {
				chance = nearer
			}
			if closer && !progress || rng.Float64() < chance {
				list = append(list, m)
				progress = progress || closer
			}
		}
		return list
	}

	for dst := range routers {
		distance := geometry.Distances(r.fabric)(fabric.RouterID(dst))
		for i := range routers * lanes {
			at, lane := i/lanes, i%lanes
			moves[[3]int{at, dst, lane}] = moves[[3]int{at, dst, 0}]
			if lane > 0 && byLane == 0 {
				continue
			}
			moves[[3]int{at, dst, lane}] = draw(at, distance)
		}
	}
	return r
}

// needsExhaustion seeds a tiny routing that only exhaustion proves, as one in 25,000 is.
const needsExhaustion = 11877

func TestAGapWithdrawsAProofByExhaustion(t *testing.T) {
	rng := rand.New(rand.NewPCG(needsExhaustion, 7))
	routing := randomAdaptive(t, rng, 3+rng.IntN(2), 1, 2+rng.IntN(4))
	if r := mustVerify(t, routing, route.Wormhole); r.Method != proofs.Exhaustion {
		t.Fatalf("without the gap: %s by %s", r.Verdict, r.Method)
	}

	const missing = "a table is cut off"
	gap := route.Caveat{Assumed: "the tables are whole", Missing: missing}
	design := route.DesignOf(routing).WithScope(route.Scope{Caveats: []route.Caveat{gap}})
	if r := mustVerify(t, design, route.Wormhole); r.Verdict != Undecided || !strings.Contains(r.Reason, missing) {
		t.Errorf("the verifier says %s: %s", r.Verdict, r.Reason)
	}
	err := check.Exhaust(t.Context(), design)
	if !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), missing) {
		t.Errorf("the checker says %v", err)
	}
}

func TestWormsAgreeWithStateSearch(t *testing.T) {
	const each = 5
	seeds := []uint64{needsExhaustion}
	for seed := range uint64(2000) {
		seeds = append(seeds, seed)
	}
	seen := map[check.Method]int{}
	for _, seed := range seeds {
		rng := rand.New(rand.NewPCG(seed, 7))
		routing := randomAdaptive(t, rng, 3+rng.IntN(2), 1, 2+rng.IntN(4))
		r := mustVerify(t, routing, route.Wormhole)
		if r.Verdict == Undecided {
			t.Fatalf("seed %d: %s", seed, r.Reason)
		} else if seen[r.Method] == each || r.Channels > 5+min(int(seed/1000), 1) && r.Method != proofs.Exhaustion {
			continue
		}
		seen[r.Method]++
		if deadlocks := canDeadlock(routing, 3); deadlocks != (r.Verdict == Deadlock) {
			t.Fatalf("seed %d: %s by %s, but the state search says deadlock: %v", seed, r.Verdict, r.Method, deadlocks)
		}
	}
	if min(seen[proofs.Worms], seen[proofs.Escape], seen[proofs.Knot]) < each || seen[proofs.Exhaustion] == 0 {
		t.Errorf("too few of some kind: %v", seen)
	}
}

// The verifier asks a SAT solver and the checker tries every placing, so on larger networks each is the other's oracle.
func TestExhaustionAgreesWithEveryOtherArgument(t *testing.T) {
	tooLarge := check.Exhaust(t.Context(), route.DesignOf(adaptiveMesh(t, 9, true)))
	for seed := range uint64(150) {
		routing := smallRandom(t, seed)
		r := mustVerify(t, routing, route.Wormhole)
		err := check.Exhaust(t.Context(), route.DesignOf(routing))
		disagrees := (err == nil) != (r.Verdict == DeadlockFree)
		if r.Verdict == Undecided || disagrees && r.Method != proofs.Cycle && !errors.Is(err, tooLarge) {
			t.Fatalf("seed %d: %s by %s, and by exhaustion %v", seed, r.Verdict, r.Method, err)
		}
	}
}

func smallRandom(t testing.TB, seed uint64) *relation {
	rng := rand.New(rand.NewPCG(seed, 9))
	routers := 3 + rng.IntN(5)
	return randomAdaptive(t, rng, routers, 1+rng.IntN(2), routers+rng.IntN(2*routers))
}

// northLast has a second lane northwards that any packet may take, which is Duato's example of an indirect dependency.
func northLast(t testing.TB, side int) *relation {
	r := adaptiveMesh(t, side, true)
	r.next = func(at, dst int, _ route.Hop) (moves []move) {
		dx, dy := dst%side-at%side, dst/side-at/side
		if dx != 0 {
			moves = append(moves, move{to: at + min(max(dx, -1), 1), lane: 0})
		}
		if dy < 0 || dy > 0 && dx == 0 {
			moves = append(moves, move{to: at + side*min(max(dy, -1), 1), lane: 0})
		}
		if dy > 0 {
			moves = append(moves, move{to: at + side, lane: 1})
		}
		return moves
	}
	return r
}

func TestWormsAreFoundInALargeMeshAndForgeriesFail(t *testing.T) {
	routing := northLast(t, 12)
	if r := mustVerify(t, routing, route.CutThrough); r.Method != proofs.Drain {
		t.Fatalf("cut-through: %s", r.Reason)
	}
	r := mustVerify(t, routing, "")
	if r.Method != proofs.Worms || len(r.Knot) > 16 || r.Knot[0].Worm != 1 {
		t.Fatalf("%s", r.Reason)
	}
	long := slices.IndexFunc(r.Certificate.Packets, func(p check.Packet) bool { return p.Holds > 1 })
	for name, forge := range map[string]func(*check.Certificate){
		"a shorter worm": func(c *check.Certificate) {
			c.Packets[long].Holds--
			c.Moves = nil
		},
		"called a knot":     func(c *check.Certificate) { c.Method = proofs.Knot },
		"a move too few":    func(c *check.Certificate) { c.Moves = c.Moves[:len(c.Moves)-1] },
		"a move too many":   func(c *check.Certificate) { c.Moves = append(c.Moves, 0) },
		"no such packet":    func(c *check.Certificate) { c.Moves = append(c.Moves, 99) },
		"a worm less":       func(c *check.Certificate) { c.Packets, c.Moves = c.Packets[1:], nil },
		"one worm twice":    func(c *check.Certificate) { c.Packets, c.Moves = append(c.Packets, c.Packets[0]), nil },
		"called exhaustion": func(c *check.Certificate) { c.Method = proofs.Exhaustion },
	} {
		forged := *r.Certificate
		forged.Packets = slices.Clone(forged.Packets)
		forged.Moves = slices.Clone(forged.Moves)
		forge(&forged)
		if err := check.Routing(t.Context(), &forged, routing); !errors.Is(err, check.ErrRejected) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// In these routings, the first worms that the search finds to block each other cannot get into place.
func TestTheSearchGoesOnPastWormsThatCannotGetIntoPlace(t *testing.T) {
	for _, seed := range []uint64{434, 523, 2928, 3296} {
		if r := mustVerify(t, smallRandom(t, seed), route.Wormhole); r.Method != proofs.Worms {
			t.Errorf("seed %d: %s: %s", seed, r.Verdict, r.Reason)
		}
	}
}

// padded gives the packets for the first host further tags, which change nothing but the numbers of all later headers.
type padded struct {
	*relation
	tags int32
}

func (r padded) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	for tag := int32(1); dst == 0 && tag <= r.tags; tag++ {
		buf = append(buf, route.Header{Dest: dst, Tag: tag})
	}
	return r.relation.Headers(buf, src, dst)
}

func TestTheVerdictIsTheSameWhereTheHeadersJustFillAWord(t *testing.T) {
	for seed := range uint64(40) {
		routing := smallRandom(t, seed)
		want := mustVerify(t, routing, route.Wormhole)
		for _, headers := range []int{63, 64, 65, 66} {
			tags := int32(headers - len(routing.fabric.Hosts()))
			if got := mustVerify(t, padded{relation: routing, tags: tags}, route.Wormhole); got.Verdict != want.Verdict {
				t.Errorf("seed %d: %s, but with %d headers %s", seed, want.Verdict, headers, got.Verdict)
			}
		}
	}
}
