package failures_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/failures"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func analysis(t testing.TB, network string, reading boomgate.ReadOptions, opt failures.Options) *failures.Analysis {
	t.Helper()
	a, err := failures.Load(t.Context(), []string{network}, reading, opt)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func run(t testing.TB, network string, reading boomgate.ReadOptions, opt failures.Options) *failures.Results {
	t.Helper()
	r, err := analysis(t, network, reading, opt).Run(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var ecmp = boomgate.ReadOptions{Routing: "ecmp"}

func TestTheKnownAnswerOfASmallFatTree(t *testing.T) {
	one := run(t, "fattree:4,2", ecmp, failures.Options{})
	if one.Cases != 8 || one.Verdict != verify.DeadlockFree || one.Busiest.Load != 3 || one.Intact.Load != 1.5 {
		t.Errorf("%+v", one)
	}

	two := run(t, "fattree:4,2", ecmp, failures.Options{Cables: 2})
	if two.Cases != 28 || two.Counts[verify.Deadlock] != 12 || two.Counts[verify.Broken] != 4 {
		t.Errorf("%+v", two.Counts)
	}

	// Three failures deadlock or cut a leaf off only where two of them do.
	three := run(t, "fattree:4,2", ecmp, failures.Options{Cables: 3})
	isPair := func(c failures.Case) bool { return len(c.Failed) == 2 }
	if three.Cases != 56 || !slices.ContainsFunc(three.Smallest, isPair) {
		t.Errorf("%+v", three.Smallest)
	}
}

func load(t *testing.T, network string, reading boomgate.ReadOptions) *boomgate.Design {
	t.Helper()
	d, err := boomgate.Load(t.Context(), []string{network}, reading)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// countByVerify reads the design anew for each pair of a cable and a router, and has the checker confirm each verdict.
func countByVerify(t *testing.T, network, routing string) map[verify.Verdict]int {
	f := load(t, network, boomgate.ReadOptions{Routing: routing}).Routing.Fabric()
	counts := map[verify.Verdict]int{}
	for _, c := range f.Channels() {
		if c.From > c.To {
			continue
		}
		for router := range f.Routers() {
			failed := []string{fmt.Sprint(c.From, "@", c.FromPort), fmt.Sprint(router)}
			d := load(t, network, boomgate.ReadOptions{Routing: routing, Fail: failed})
			v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true})
			if err != nil {
				t.Fatal(network, err)
			}
			counts[v.Verdict]++
		}
	}
	return counts
}

func TestEveryCaseHasTheVerdictOfVerify(t *testing.T) {
	for _, c := range []struct{ network, routing string }{
		{network: "fattree:3,3", routing: "ecmp"},
		{network: "torus:3x3", routing: "shortest"},
		{network: "mesh:2x3", routing: "west-first"},
		{network: "fullmesh:5", routing: "brinr"},
		{network: "ring:4", routing: testenv.Path("examples", "dateline.star")},
		{network: testenv.Path("testdata", "infiniband", "ring6-updn")},
		{network: testenv.Path("testdata", "formats", "table-v1.json")},
	} {
		got := run(t, c.network, boomgate.ReadOptions{Routing: c.routing}, failures.Options{Cables: 1, Routers: 1}).Counts
		maps.DeleteFunc(got, func(_ verify.Verdict, count int) bool { return count == 0 })

		want := countByVerify(t, c.network, c.routing)
		if !maps.Equal(got, want) {
			t.Errorf("%s: %v, want %v", c.network, got, want)
		}
	}
}

func TestTheVerdictIsNoBetterThanThatOfTheIntactDesign(t *testing.T) {
	// Any failed cable makes a line of the ring, and so ends its deadlock.
	r := run(t, "ring:5", boomgate.ReadOptions{Routing: "shortest"}, failures.Options{})
	if r.Counts[verify.DeadlockFree] != r.Cases || r.Verdict != verify.Deadlock {
		t.Errorf("the verdict is %s, of the cases %v", r.Verdict, r.Counts)
	}
}

// runInterrupted stops a shard after its first batch, writes it to a file, and goes on from that.
func runInterrupted(t *testing.T, network string, opt failures.Options) *failures.Results {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	part, err := analysis(t, network, ecmp, opt).Run(ctx, nil, func(*failures.Results) error {
		interrupt()
		return nil
	})
	if !errors.Is(err, context.Canceled) || part.Verdict == verify.DeadlockFree {
		t.Fatalf("%v: %+v", err, part)
	}

	var file bytes.Buffer
	if err := part.Write(&file); err != nil {
		t.Fatal(err)
	}
	earlier, err := failures.Read("f", &file)
	if err != nil {
		t.Fatal(err)
	}

	finished, err := analysis(t, network, ecmp, opt).Run(t.Context(), earlier, nil)
	if err != nil {
		t.Fatal(err)
	}
	return finished
}

func TestShardsAndInterruptsChangeNothing(t *testing.T) {
	const network = "fattree:5,3"
	for _, most := range []int{0, 70} {
		opt := failures.Options{Cables: 2, MaxCases: most, Seed: 7}
		whole := run(t, network, ecmp, opt)
		if whole.Sampled != (most > 0) || whole.Sampled && whole.Verdict == verify.DeadlockFree {
			t.Errorf("of at most %d cases: %+v", most, whole)
		}

		shard := func(number int) *failures.Results {
			share := opt
			share.Shard = number
			share.Shards = 3
			share.Workers = 1
			return runInterrupted(t, network, share)
		}
		merged := shard(3)
		for _, part := range []*failures.Results{shard(2), shard(1)} {
			if err := merged.Merge(part); err != nil {
				t.Fatal(err)
			}
			if merged.Merge(part) == nil {
				t.Fatal("a shard merges twice")
			}
		}

		merged.Shards = whole.Shards
		if !reflect.DeepEqual(merged, whole) {
			t.Errorf("merged %+v\nwhole %+v", merged, whole)
		}
	}
}

func TestResultsOfAnotherRoutingNeitherMergeNorResume(t *testing.T) {
	const network = "fattree:4,2"
	first := failures.Options{Shard: 1, Shards: 2}
	second := failures.Options{Shard: 2, Shards: 2}
	other := run(t, network, boomgate.ReadOptions{Routing: "shortest"}, second)

	if err := run(t, network, ecmp, first).Merge(other); !errors.Is(err, failures.ErrOtherAnalysis) {
		t.Errorf("merging gives %v", err)
	}
	_, err := analysis(t, network, ecmp, second).Run(t.Context(), other, nil)
	if !errors.Is(err, failures.ErrOtherAnalysis) {
		t.Errorf("resuming gives %v", err)
	}
}

func BenchmarkSingleFailuresOf2048Hosts(b *testing.B) {
	reading := boomgate.ReadOptions{Routing: "ecmp", Hosts: 16}
	for b.Loop() {
		r := run(b, "fattree3:8,16", reading, failures.Options{Shard: 1, Shards: 16})
		if r.Counts[verify.DeadlockFree] != 256 {
			b.Fatal(r.Counts)
		}
	}
}

// The cases share what is known of the capture's models, so this is one for the race detector too.
func TestRoutesOfACaptureSettleAnewInEachCase(t *testing.T) {
	capture := testenv.Path("testdata", "ethernet", "clos4x2-healthy")
	r := run(t, capture, boomgate.ReadOptions{}, failures.Options{Cables: 2, Workers: 4})
	want := map[verify.Verdict]int{verify.DeadlockFree: 12, verify.Deadlock: 12, verify.Broken: 4}
	for verdict, count := range want {
		if r.Counts[verdict] != count {
			t.Errorf("got %v, want %v", r.Counts, want)
		}
	}
}
