package numbering

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/mesh"
)

func generate(t testing.TB, spec mesh.Spec, opt Options) *mesh.Numbering {
	t.Helper()
	n, err := Generate(t.Context(), spec, opt)
	if err != nil {
		t.Fatalf("%+v: %v", spec, err)
	}
	checkFits(t, spec, n)
	return n
}

// checkFits holds n to the spec by the definitions alone.
func checkFits(t testing.TB, spec mesh.Spec, n *mesh.Numbering) {
	t.Helper()
	links := spec.Links()
	for channel, rank := range n.Ranks() {
		if links[channel] != (rank != mesh.Absent) {
			t.Fatalf("%+v: channel %d has the rank %d", spec, channel, rank)
		}
	}
	for i, d := range slices.Concat(spec.Allow, spec.Forbid) {
		if n.Legal(d.Src, d.Via, d.Dst) != (i < len(spec.Allow)) {
			t.Fatalf("%+v: the demand on %v is broken", spec, d)
		}
	}
	for _, pair := range cutPairs(spec) {
		if plainCount(n, pair[0], pair[1]) == 0 {
			t.Fatalf("%+v: the pair %v has no route", spec, pair)
		}
	}
}

func cutPairs(spec mesh.Spec) (pairs [][2]int) {
	links, working := spec.Links(), spec.Working()
	for _, src := range working {
		for _, dst := range working {
			if src != dst && !links[src*spec.Routers+dst] {
				pairs = append(pairs, [2]int{src, dst})
			}
		}
	}
	return pairs
}

func whole(routers int) mesh.Spec { return mesh.Spec{Routers: routers} }

// The construction's own test covers the larger sizes one by one.
func TestBRINRMeetsTheNodeBound(t *testing.T) {
	weakestPair := map[int]int{
		2: 0, 3: 0, 4: 1, 5: 1, 6: 2, 7: 3, 8: 2, 9: 4, 10: 4, 11: 3, 14: 4, 16: 7, 17: 5, 32: 12, 35: 13, 64: 29,
	}
	for routers, want := range weakestPair {
		counts := Count(build(t, BRINR, routers))
		if counts.MinPerNode() < float64(mesh.Bound(routers)) || counts.MinPerPair() < want {
			t.Errorf("N=%d: weakest node %v and pair %d, want %d and %d",
				routers, counts.MinPerNode(), counts.MinPerPair(), mesh.Bound(routers), want)
		}
	}
}

func TestPairGoal(t *testing.T) {
	for routers, want := range map[int]int{8: 3, 12: 6, 15: 8, 16: 8, 32: 17, 64: 36} {
		n := generate(t, whole(routers), Options{Goal: mesh.Pair, Seed: 1, Enough: want})
		if got := Count(n).MinPerPair(); got < want {
			t.Errorf("N=%d: weakest pair %d, want %d", routers, got, want)
		}
	}
}

func TestPairGoalStartsNoLowerThanSRINR(t *testing.T) {
	for routers := 2; routers <= 70; routers++ {
		n := generate(t, whole(routers), Options{Goal: mesh.Pair, Time: time.Nanosecond})
		got := Count(n).MinPerPair()
		least := Count(build(t, enum.SRINR, routers)).MinPerPair()
		if got < max(least, (routers-2)/2) {
			t.Errorf("N=%d: weakest pair %d, and %d under sRINR", routers, got, least)
		}
	}
}

// The sums pin the bytes down across machines. They change when the search does.
func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range []struct {
		spec mesh.Spec
		opt  Options
		sum  uint32
	}{
		{whole(11), Options{Seed: 1}, 0x430af1da},
		{whole(65), Options{Seed: 1}, 0x317db889},
		{whole(12), Options{Goal: mesh.Pair, Seed: 2}, 0xe451c526},
		{mesh.Spec{Routers: 8, FailedCables: []mesh.Cable{{A: 1, B: 5}}}, Options{Seed: 3}, 0x6b100207},
		{whole(9), Options{Scheme: enum.RandomRanks, Seed: 4}, 0x6af89f59},
	} {
		for _, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			bytes, err := binary.Append(nil, binary.LittleEndian, generate(t, c.spec, c.opt).Ranks())
			if sum := crc32.ChecksumIEEE(bytes); err != nil || sum != c.sum {
				t.Errorf("N=%d on %d cores: sum %#x, want %#x (%v)", c.spec.Routers, cores, sum, c.sum, err)
			}
		}
	}
}

func TestInterruptKeepsTheBestSoFar(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	const seen = 16
	n, err := Generate(ctx, whole(32), Options{Goal: mesh.Pair, Time: time.Hour, Progress: func(p Progress) {
		if p.WeakestPair >= seen {
			interrupt()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if got := Count(n).MinPerPair(); got < seen {
		t.Errorf("weakest pair %d, though %d had been reported", got, seen)
	}
	if _, err := Build(ctx, BRINR, 32, 1); err != context.Canceled {
		t.Errorf("a cancelled Build returned %v", err)
	}
}

func TestFromIsNeverLost(t *testing.T) {
	from := generate(t, whole(24), Options{Goal: mesh.Pair, Enough: 13})
	again := generate(t, whole(24), Options{Goal: mesh.Pair, From: from, Time: time.Nanosecond})
	if !slices.Equal(again.Ranks(), from.Ranks()) {
		t.Error("with no time to search, the start did not come back")
	}
	// A start must be fitted to new failures, and may lack channels that now work.
	damaged := generate(t, mesh.Spec{Routers: 24, FailedCables: []mesh.Cable{{A: 3, B: 4}}, FailedRouters: []int{9}},
		Options{Goal: mesh.Pair, From: from, Enough: 11})
	generate(t, whole(24), Options{Goal: mesh.Pair, From: damaged, Enough: 12})
}

func TestATenthOfTheCablesFail(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, routers := range []int{8, 16, 33} {
		spec := whole(routers)
		for range routers * (routers - 1) / 20 {
			ends := rng.Perm(routers)
			spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: ends[0], B: ends[1]})
		}
		for _, scheme := range []Scheme{enum.RINR, enum.SRINR, enum.RandomRanks} {
			generate(t, spec, Options{Scheme: scheme})
		}
		if got := Count(generate(t, spec, Options{Enough: routers / 4})).MinPerPair(); got < routers/4 {
			t.Errorf("N=%d: weakest pair %d", routers, got)
		}
	}
}

func TestAFewDemandsCostNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	spec := mesh.Spec{Routers: 54, FailedRouters: []int{53}} // 53 routers leave no slack
	for range 20 {
		r := rng.Perm(53)
		spec.Allow = append(spec.Allow, mesh.Detour{Src: r[0], Via: r[1], Dst: r[2]})
		spec.Forbid = append(spec.Forbid, mesh.Detour{Src: r[3], Via: r[4], Dst: r[5]})
	}
	got := Count(generate(t, spec, Options{Seed: 1}))
	want := Count(build(t, BRINR, 53))
	if got.MinPerNode() != want.MinPerNode() || got.MinPerPair() != want.MinPerPair() {
		t.Errorf("weakest node %v and pair %d, want %v and %d",
			got.MinPerNode(), got.MinPerPair(), want.MinPerNode(), want.MinPerPair())
	}
}

func TestBadOptions(t *testing.T) {
	for want, opt := range map[string]Options{
		"unknown scheme": {Scheme: "best"},
		"unknown goal":   {Goal: "both"},
		"fixed rule":     {Scheme: enum.RINR, Goal: mesh.Pair},
		"has 4 routers":  {From: build(t, enum.RINR, 4)},
		"effort":         {Effort: -1},
		"time":           {Time: -1},
		"enough":         {Enough: -1},
	} {
		if _, err := Generate(t.Context(), whole(5), opt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := Build(t.Context(), BRINR, limits.MeshRouters+1, 1); err == nil {
		t.Error("too many routers were taken")
	}
}

func BenchmarkBRINR(b *testing.B) {
	for _, routers := range []int{8, 32, 128, 512, 1024, 1025, 2048} {
		b.Run(fmt.Sprint(routers), func(b *testing.B) {
			for b.Loop() {
				build(b, BRINR, routers)
			}
		})
	}
}

func BenchmarkPairGoal(b *testing.B) {
	for _, c := range [][2]int{{16, 8}, {32, 18}, {64, 37}, {128, 68}} {
		b.Run(fmt.Sprintf("%d/reach=%d", c[0], c[1]), func(b *testing.B) {
			for b.Loop() {
				n := generate(b, whole(c[0]), Options{Goal: mesh.Pair, Seed: 1, Enough: c[1]})
				if got := Count(n).MinPerPair(); got < c[1] {
					b.Fatalf("reached only %d", got)
				}
			}
		})
	}
}
