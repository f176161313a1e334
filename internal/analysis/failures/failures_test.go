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

func study(t testing.TB, network string, reading boomgate.ReadOptions, opt failures.Options) *failures.Study {
	s, err := boomgate.Failures(t.Context(), []string{network}, reading, opt)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, network string, reading boomgate.ReadOptions, opt failures.Options) *failures.Results {
	r, err := study(t, network, reading, opt).Run(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var ecmp = boomgate.ReadOptions{Routing: "ecmp"}

func TestTheKnownAnswerOfASmallFatTree(t *testing.T) {
	if r := run(t, "fattree:4,2", ecmp, failures.Options{}); r.Cases != 8 || r.Verdict != verify.DeadlockFree || r.Busiest.Load != 3 || r.Intact.Load != 1.5 {
		t.Errorf("%+v", r)
	}
	if r := run(t, "fattree:4,2", ecmp, failures.Options{Cables: 2}); r.Cases != 28 || r.Counts[verify.Deadlock] != 12 || r.Counts[verify.Broken] != 4 {
		t.Errorf("%+v", r.Counts)
	}
	// Three failures deadlock or cut a leaf off only where two of them do.
	if r := run(t, "fattree:4,2", ecmp, failures.Options{Cables: 3}); !slices.ContainsFunc(r.Smallest, func(c failures.Case) bool { return len(c.Failed) == 2 }) || r.Cases != 56 {
		t.Errorf("%+v", r.Smallest)
	}
}

// The oracle reads the design anew for each pair of a cable and a router, and has the checker confirm each verdict.
func TestEveryCaseHasTheVerdictOfVerify(t *testing.T) {
	for network, routing := range map[string]string{"fattree:3,3": "ecmp", "torus:3x3": "shortest", "mesh:2x3": "west-first", "fullmesh:5": "brinr",
		"ring:4": testenv.Path("examples", "dateline.star"), testenv.Path("testdata", "infiniband", "ring6-updn"): "", testenv.Path("testdata", "formats", "table-v1.json"): ""} {
		d, err := boomgate.Load(t.Context(), []string{network}, boomgate.ReadOptions{Routing: routing})
		if err != nil {
			t.Fatal(err)
		}
		f, want := d.Routing.Fabric(), map[verify.Verdict]int{}
		for _, c := range f.Channels() {
			for r := 0; c.From < c.To && r < len(f.Routers()); r++ {
				d, err := boomgate.Load(t.Context(), []string{network}, boomgate.ReadOptions{Routing: routing, Fail: []string{fmt.Sprint(c.From, "@", c.FromPort), fmt.Sprint(r)}})
				if err != nil {
					t.Fatal(err)
				}
				v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true})
				if err != nil {
					t.Fatal(network, err)
				}
				want[v.Verdict]++
			}
		}
		got := run(t, network, boomgate.ReadOptions{Routing: routing}, failures.Options{Cables: 1, Routers: 1}).Counts
		maps.DeleteFunc(got, func(_ verify.Verdict, count int) bool { return count == 0 })
		if !maps.Equal(got, want) {
			t.Errorf("%s: %v, want %v", network, got, want)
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

func TestShardsAndInterruptsChangeNothing(t *testing.T) {
	for _, most := range []int{0, 70} {
		opt := failures.Options{Cables: 2, MaxCases: most, Seed: 7}
		whole := run(t, "fattree:5,3", ecmp, opt)
		var merged *failures.Results
		for opt.Shards, opt.Shard, opt.Workers = 3, 3, 1; opt.Shard > 0; opt.Shard-- {
			ctx, interrupt := context.WithCancel(t.Context())
			part, err := study(t, "fattree:5,3", ecmp, opt).Run(ctx, nil, func(*failures.Results) error {
				interrupt()
				return nil
			})
			var file bytes.Buffer
			interrupt()
			if !errors.Is(err, context.Canceled) || part.Verdict == verify.DeadlockFree || part.Write(&file) != nil {
				t.Fatalf("%v: %+v", err, part)
			}
			part, err = failures.Read("f", &file)
			if err == nil {
				part, err = study(t, "fattree:5,3", ecmp, opt).Run(t.Context(), part, nil)
			}
			if err != nil {
				t.Fatal(err)
			} else if merged == nil {
				merged = part
			} else if merged.Merge(part) != nil || merged.Merge(part) == nil {
				t.Fatal("a shard must merge once")
			}
		}
		merged.Shards = whole.Shards
		if !reflect.DeepEqual(merged, whole) || whole.Sampled != (most > 0) || whole.Sampled && whole.Verdict == verify.DeadlockFree {
			t.Errorf("merged %+v\nwhole %+v", merged, whole)
		}
		if whole.Merge(run(t, "fattree:5,3", boomgate.ReadOptions{Routing: "shortest"}, opt)) == nil {
			t.Error("the results of another routing merge")
		}
	}
}

func BenchmarkSingleFailuresOf2048Hosts(b *testing.B) {
	for b.Loop() {
		if r := run(b, "fattree3:8,16", boomgate.ReadOptions{Routing: "ecmp", Hosts: 16}, failures.Options{Shard: 1, Shards: 16}); r.Counts[verify.DeadlockFree] != 256 {
			b.Fatal(r.Counts)
		}
	}
}
