package ethernet_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/verify"
)

// bgpLab is a fabric whose switches run BGP, with any AS numbers.
type bgpLab struct {
	cables  [][2]int
	numbers []int       // by switch
	allowed map[int]int // by switch: how often it takes its own number in a path
	subnets map[netip.Prefix][]int
	// loopbacks are announced too.
	loopbacks map[netip.Prefix][]int
}

// settle runs the protocol over the cables that have not failed.
func (b bgpLab) settle(failed [][2]int) *lab {
	l := newLab(len(b.numbers))
	for _, cable := range b.cables {
		if !slices.Contains(failed, cable) {
			l.join(cable[0], cable[1])
		}
	}
	for prefix, owners := range b.subnets {
		b.spread(l, prefix, owners, true)
	}
	for prefix, owners := range b.loopbacks {
		b.spread(l, prefix, owners, false)
	}
	return l
}

// bestPaths are a switch's equal ones. It announces the AS path of the first.
type bestPaths struct {
	next       []int
	asPath     []int
	isInternal bool
}

// spread runs in rounds, which are enough for any path.
func (b bgpLab) spread(l *lab, prefix netip.Prefix, owners []int, isAttached bool) {
	best := map[int]bestPaths{}
	for range 2 * len(b.numbers) {
		chosen := map[int]bestPaths{}
		for s := range b.numbers {
			if slices.Contains(owners, s) {
				chosen[s] = bestPaths{}
			} else if paths := b.choose(s, l.neighbours[s], best); paths.next != nil {
				chosen[s] = paths
			}
		}
		best = chosen
	}

	for s, paths := range best {
		if paths.next != nil || isAttached {
			route := labRoute{prefix: prefix, metric: 20, next: paths.next, attached: paths.next == nil}
			l.routes[s] = append(l.routes[s], route)
		}
	}
}

// choose prefers the shorter AS path, and then one from another AS.
func (b bgpLab) choose(s int, neighbours []int, announced map[int]bestPaths) bestPaths {
	rank := func(p bestPaths) int {
		if p.isInternal {
			return 2*len(p.asPath) + 1
		}
		return 2 * len(p.asPath)
	}
	var best bestPaths
	for _, n := range neighbours {
		theirs, hasPath := announced[n]
		offer := bestPaths{next: []int{n}, asPath: theirs.asPath, isInternal: b.numbers[n] == b.numbers[s]}
		if !offer.isInternal {
			offer.asPath = append([]int{b.numbers[n]}, theirs.asPath...)
		}
		own := len(slices.DeleteFunc(slices.Clone(offer.asPath), func(number int) bool { return number != b.numbers[s] }))

		switch {
		case !hasPath || own > b.allowed[s] || offer.isInternal && theirs.isInternal:
		case best.next == nil || rank(offer) < rank(best):
			best = offer
		case rank(offer) == rank(best):
			best.next = append(best.next, n)
		}
	}
	return best
}

// randomBGPLab has two or three levels, perhaps some cables across them, and some switches that share a number.
func randomBGPLab(random *rand.Rand) bgpLab {
	sizes := []int{2 + random.IntN(3), 2 + random.IntN(3), random.IntN(3)}
	var levels []int
	for level, size := range sizes {
		levels = append(levels, slices.Repeat([]int{level}, size)...)
	}

	b := bgpLab{subnets: map[netip.Prefix][]int{}, loopbacks: map[netip.Prefix][]int{}}
	hasLoopbacks := random.IntN(2) == 0
	b.allowed = map[int]int{}
	shares := []bool{random.IntN(5) == 0, random.IntN(2) == 0, random.IntN(2) == 0}
	for s, level := range levels {
		b.numbers = append(b.numbers, s)
		if shares[level] && random.IntN(4) > 0 {
			b.numbers[s] = 100 + 10*level + random.IntN(4)/3
		}
		if level == 0 && shares[level] {
			b.allowed[s] = 1
		}
		if level == 0 {
			b.subnets[netip.MustParsePrefix(fmt.Sprintf("10.0.%d.0/30", s))] = []int{s}
		}
		if hasLoopbacks {
			b.loopbacks[netip.MustParsePrefix(fmt.Sprintf("10.9.0.%d/32", s))] = []int{s}
		}
		for other := range s {
			isAbove := level == levels[other]+1
			if isAbove && random.IntN(5) > 0 || level == levels[other] && random.IntN(8) == 0 {
				b.cables = append(b.cables, [2]int{other, s})
			}
		}
	}
	return b
}

func (b bgpLab) randomFailure(random *rand.Rand) (cables [][2]int, words []string) {
	for _, i := range random.Perm(len(b.cables))[:min(len(b.cables), 1+random.IntN(3))] {
		cables = append(cables, b.cables[i])
		words = append(words, fmt.Sprintf("s%d-s%d", b.cables[i][0], b.cables[i][1]))
	}
	return cables, words
}

func TestNoFailureIsProvedThatBGPDoesNotSurvive(t *testing.T) {
	const failuresOfEach = 4
	counts := map[[2]verify.Verdict]int{} // ours, and that of BGP's routes
	for seed := range *captures / 2 {
		random := rand.New(rand.NewPCG(seed, 1))
		b := randomBGPLab(random)
		healthy := b.settle(nil)
		hasNoRoutes := func(routes []labRoute) bool { return routes == nil }
		if healthy.verdict(b.subnets) != verify.DeadlockFree || slices.ContainsFunc(healthy.routes, hasNoRoutes) {
			continue
		}

		folder := healthy.save(t, false)
		for range failuresOfEach {
			cables, words := b.randomFailure(random)
			loader := assemble.Loader{Reader: files.Reader{Options: files.Options{Fail: words}}}
			d, err := loader.Load(t.Context(), []string{folder})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			r, err := verify.Routing(t.Context(), d.Routes, verify.Options{})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}

			real := b.settle(cables).verdict(b.subnets)
			counts[[2]verify.Verdict{r.Verdict, real}]++
			if r.Verdict == verify.DeadlockFree && real != verify.DeadlockFree {
				t.Errorf("seed %d: %v is proved, and BGP's routes are %s with the AS numbers %v", seed, words, real, b.numbers)
			}
		}
	}

	t.Log(counts)
	proved := counts[[2]verify.Verdict{verify.DeadlockFree, verify.DeadlockFree}]
	if unproved := counts[[2]verify.Verdict{verify.Undecided, verify.DeadlockFree}]; proved < 2*unproved || proved == 0 {
		t.Errorf("too few of the harmless failures are proved: %v", counts)
	}
}
