package boomgate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

func verified(t *testing.T, opt boomgate.ReadOptions, paths ...string) *boomgate.Verification {
	t.Helper()
	d, err := boomgate.Load(t.Context(), paths, opt)
	if err != nil {
		t.Fatal(err)
	}
	v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

type wrapped struct{ route.Routing }

func TestAGapStaysWithTheRoutingAndWithTheDesign(t *testing.T) {
	const folder = "testdata/infiniband/ring4-lmc2-minhop/"
	paths := []string{folder + "opensm-subnet.lst", folder + "opensm.fdbs"}
	d := verified(t, boomgate.ReadOptions{}, paths...).Design()
	if r, err := verify.Routing(t.Context(), d.Routing, verify.Options{}); err != nil || r.Verdict != verify.Undecided {
		t.Errorf("the routing alone: %+v, %v", r, err)
	}
	trusting := verified(t, boomgate.ReadOptions{LMC: new(0), IgnoreAbsent: true}, paths...)
	err := check.Routing(t.Context(), trusting.Certificate, d.Routing)
	if !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), "LMC") {
		t.Errorf("a proof that assumed the LMC: %v", err)
	}
	d.Routing = wrapped{d.Routing}
	if v, err := boomgate.Verify(t.Context(), d, verify.Options{}); err != nil || v.Verdict != verify.Undecided {
		t.Errorf("the design with its routing wrapped: %+v, %v", v, err)
	}
}

func TestAVerificationCannotBeEditedIntoSavingUnprovedRoutes(t *testing.T) {
	cyclic := verified(t, boomgate.ReadOptions{}, "testdata/cyclic.csv")
	cyclic.Verdict = verify.DeadlockFree

	tables := verified(t, boomgate.ReadOptions{}, "testdata/infiniband/ring6-updn")
	route.ForwardingOf(tables.Design().Routing).SetPort(0, tables.Design().Fabric().Hosts()[5].Address, fabric.NoPort)

	narrowed := verified(t, boomgate.ReadOptions{}, "testdata/infiniband/ring6-updn")
	route.ForwardingOf(narrowed.Design().Routing).Omit(narrowed.Design().Fabric().Hosts()[5].Address)

	planned := verified(t, boomgate.ReadOptions{}, "testdata/formats/table-v1.json")
	route.TableOf(planned.Design().Routing).Plan().Buffer = 1

	rewired := verified(t, boomgate.ReadOptions{Routing: "brinr"}, "hyperx:3x3")
	rewired.Design().Fabric().Channels()[0].To++

	design := verified(t, boomgate.ReadOptions{}, "testdata/infiniband/ring6-updn").Design()
	route.ForwardingOf(design.Routing).Omit(design.Fabric().Hosts()[5].Address)
	partial, err := boomgate.Verify(t.Context(), design, verify.Options{})
	if err != nil || !strings.Contains(partial.Covers, "left out") {
		t.Fatalf("%+v, %v", partial, err)
	}
	edited := map[string]*boomgate.Verification{
		"network": rewired,
		"omitted": partial,
		"verdict": cyclic,
		"entry":   tables,
		"traffic": narrowed,
		"plan":    planned,
		"nothing": {},
	}
	for name, v := range edited {
		if err := v.Export(io.Discard, boomgate.ExportOptions{}); !errors.Is(err, boomgate.ErrNotProved) {
			t.Errorf("%s edited: %v", name, err)
		}
	}

	var before, after bytes.Buffer
	table := verified(t, boomgate.ReadOptions{}, "testdata/formats/route-list-v1.csv")
	asList := boomgate.ExportOptions{Format: files.CSV}
	err = table.Export(&before, asList)
	*route.TableOf(table.Design().Routing) = *route.TableOf(cyclic.Design().Routing)
	if err := errors.Join(err, table.Export(&after, asList)); err != nil || before.String() != after.String() {
		t.Errorf("another table was written, or %v", err)
	}
}

func TestWhatADesignSharesDoesNotReachItsExport(t *testing.T) {
	other := verified(t, boomgate.ReadOptions{Routing: "rinr"}, "fullmesh:5")
	generated, err := boomgate.Generate(t.Context(), boomgate.GenerateOptions{Spec: mesh.Spec{Routers: 5}})
	if err != nil {
		t.Fatal(err)
	}
	proved := []*boomgate.Verification{
		generated.Verification,
		verified(t, boomgate.ReadOptions{Routing: "brinr"}, "fullmesh:5"),
	}
	for _, v := range proved {
		var before, after bytes.Buffer
		asImage := boomgate.ExportOptions{Format: files.Memh}
		err := v.Export(&before, asImage)
		table := route.TableOf(v.Design().Routing)
		*table.Numbering() = *route.TableOf(other.Design().Routing).Numbering()
		*table = *route.TableOf(other.Design().Routing)
		if err := errors.Join(err, v.Export(&after, asImage)); err != nil || before.String() != after.String() {
			t.Errorf("another table was written, or %v", err)
		}
	}
}

func TestTheRoutingThatACallerSetsIsJudged(t *testing.T) {
	cyclic := verified(t, boomgate.ReadOptions{}, "testdata/cyclic.csv").Design().Routing
	replaced := verified(t, boomgate.ReadOptions{}, "testdata/formats/route-list-v1.csv").Design()
	replaced.Routing = cyclic
	for _, d := range []*boomgate.Design{replaced, boomgate.DesignOf(cyclic)} {
		if v, err := boomgate.Verify(t.Context(), d, verify.Options{}); err != nil || v.Verdict != verify.Deadlock {
			t.Errorf("%+v, %v", v, err)
		}
	}
}

func TestCheckRepeatsEveryAssumption(t *testing.T) {
	inputs := []string{
		"formats/table-v1.json",
		"flipped.memh",
		"infiniband/ring5-lash",
		"infiniband/mesh3x3-broken-tables",
		"networks/square.anynet",
		"networks/mesh3x3.edges networks/mesh3x3-escape.csv",
		"networks/mesh3x3.edges networks/mesh3x3-free.csv",
		"networks/ring.dot networks/ring-dateline.csv networks/replies-apart.csv",
	}
	for _, line := range inputs {
		paths := strings.Fields("testdata/" + strings.ReplaceAll(line, " ", " testdata/"))
		v := verified(t, boomgate.ReadOptions{}, paths...)
		var file strings.Builder
		if err := v.Certificate.Write(&file); err != nil {
			t.Fatal(err)
		}
		checked, err := boomgate.Check(t.Context(), testenv.File(t, "proof.json", file.String()), paths)
		if err != nil || !checked.Holds || !slices.Equal(checked.Assumptions, v.Assumptions) {
			t.Errorf("%s assumes %q; check gives %+v, %v", line, v.Assumptions, checked, err)
		}
	}
}

func ExampleFileError() {
	_, err := boomgate.Load(context.Background(), []string{"ring:5", "testdata/networks/ring-shortest.csv"}, boomgate.ReadOptions{})
	if fault, ok := errors.AsType[*boomgate.FileError](err); ok {
		fmt.Println(fault.File, fault.Line)
	}
	// Output: testdata/networks/ring-shortest.csv 2
}
