package audit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// plan is a folder of stages, and the evidence about them.
type plan struct {
	changeplan.Evidence
	folder string
}

// planFor writes the stages into files with that ending. A step that has no order gets that of its stage alone.
func planFor(t *testing.T, paths []string, ending string, stages ...string) *plan {
	t.Helper()
	design := read(t, paths, files.Options{})
	p := &plan{folder: t.TempDir()}
	p.Reading = recalled(t, design)
	before := design.Routes
	for i, text := range stages {
		name := fmt.Sprintf("stage-%02d.%s", i+1, ending)
		stage, err := design.Replacement(t.Context(), []string{testenv.FileIn(t, p.folder, name, text)})
		if err != nil {
			t.Fatal(err)
		}
		order := orderOf(t, before, stage.Routes)
		if order == nil {
			order = orderOf(t, stage.Routes, stage.Routes)
		}
		p.Stages = append(p.Stages, changeplan.Stage{File: name, Order: order})
		before = stage.Routes
	}
	return p
}

func orderOf(t *testing.T, before, after route.Routing) []route.Buffer {
	t.Helper()
	mixed, err := verify.Mix(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	}
	return mixed.Order
}

func (p *plan) save(t *testing.T) string {
	return testenv.FileIn(t, p.folder, "evidence.json", textOf(t, p.Write))
}

// replace puts other routes into the file of a stage.
func (p *plan) replace(t *testing.T, stage int, text string) {
	testenv.FileIn(t, p.folder, p.Stages[stage].File, text)
}

func (p *plan) rename(t *testing.T, stage int, name string) {
	t.Helper()
	if err := os.Rename(filepath.Join(p.folder, p.Stages[stage].File), filepath.Join(p.folder, name)); err != nil {
		t.Fatal(err)
	}
}

// wantPlanRejected asks both ways in: from the files, and from a design that has been read.
func wantPlanRejected(t *testing.T, p *plan, paths []string, reason string) {
	t.Helper()
	evidence := p.save(t)
	wantRejected(t, checked(t, evidence, paths), reason)
	err := audit.ChangePlan(t.Context(), evidence, read(t, paths, files.Options{}))
	if !errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), reason) {
		t.Errorf("Plan: got %v, want %q", err, reason)
	}
}

func TestAPlanHoldsIfEachStepIsSafe(t *testing.T) {
	paths := triangle(t, testenv.OneDetour)
	evidence := planFor(t, paths, "csv", testenv.Direct, testenv.TwoDetours).save(t)
	f := checked(t, evidence, paths)
	wantShown(t, f, "deadlock-free")
	if f.Evidence != "plan" || len(f.Files) != len(paths)+2 || !slices.Contains(f.Assumptions, proofs.StagesDrain) {
		t.Errorf("got %+v", f)
	}
	if err := audit.ChangePlan(t.Context(), evidence, read(t, paths, files.Options{})); err != nil {
		t.Error(err)
	}
}

func TestAPlanIsRejectedIfAnyStepIsUnsafe(t *testing.T) {
	for _, c := range []struct {
		name, first string
		stages      []string
		reason      string
	}{
		{
			name:   "the only step",
			first:  testenv.OneDetour,
			stages: []string{testenv.TwoDetours},
			reason: "order, as stage-01.csv is loaded",
		},
		{
			name:   "the first step",
			first:  testenv.OneDetour,
			stages: []string{testenv.TwoDetours, testenv.Direct},
			reason: "order, as stage-01.csv is loaded",
		},
		{
			name:   "the last step",
			first:  testenv.Direct,
			stages: []string{testenv.OneDetour, testenv.TwoDetours},
			reason: "order, as stage-02.csv is loaded",
		},
		{
			name:   "a loss at the end",
			first:  testenv.Direct,
			stages: []string{testenv.Lossy},
			reason: "does not deliver everything",
		},
		{
			name:   "a pause not owned up to",
			first:  testenv.Direct,
			stages: []string{testenv.Lossy, testenv.Direct},
			reason: "pause 1 addresses, and not 0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			paths := triangle(t, c.first)
			wantPlanRejected(t, planFor(t, paths, "csv", c.stages...), paths, c.reason)
		})
	}
}

func TestAScriptIsNoStage(t *testing.T) {
	const straight = "def route(at, dst, packet):\n    return [hop(dst)]\n"
	paths := triangle(t, testenv.Direct)
	wantPlanRejected(t, planFor(t, paths, "star", straight), paths, "computes its routes")
}

func TestAPlanWithoutStagesShowsNothing(t *testing.T) {
	paths := triangle(t, testenv.Direct)
	p := planFor(t, paths, "csv")
	p.Stages = []changeplan.Stage{}
	wantPlanRejected(t, p, paths, "there are no stages")
}

func TestAPlanIsNotConfirmedIfAnyFileHasAGap(t *testing.T) {
	t.Run("the first routes", func(t *testing.T) {
		p := planFor(t, triangle(t, testenv.OneDetour), "csv", testenv.Direct, testenv.TwoDetours)
		wantPlanRejected(t, p, triangle(t, testenv.OneDetour+testenv.StrayRow), overturnedByAGap)
	})
	stages := []string{testenv.Direct, testenv.TwoDetours}
	for i, text := range stages {
		t.Run(fmt.Sprint("stage ", i+1), func(t *testing.T) {
			paths := triangle(t, testenv.OneDetour)
			p := planFor(t, paths, "csv", stages...)
			p.replace(t, i, text+testenv.StrayRow)
			wantPlanRejected(t, p, paths, overturnedByAGap)
		})
	}
}

// An operator loads stage-* as the shell lists them, so the evidence must speak of those very files, in that order.
func TestTheStagesAreTheFilesThatAShellWouldList(t *testing.T) {
	for _, c := range []struct {
		name   string
		spoil  func(t *testing.T, p *plan)
		reason string
	}{
		{
			name:   "the last is missing",
			spoil:  func(t *testing.T, p *plan) { p.rename(t, 1, "aside.csv") },
			reason: `lacks the stage "stage-02.csv"`,
		},
		{
			name:   "the first is missing",
			spoil:  func(t *testing.T, p *plan) { p.rename(t, 0, "aside.csv") },
			reason: "stage-02.csv would be loaded as stage 1",
		},
		{
			name:   "one is left from another plan",
			spoil:  func(t *testing.T, p *plan) { testenv.FileIn(t, p.folder, "stage-03.csv", testenv.Clockwise) },
			reason: "stage-03.csv would be loaded as stage 3",
		},
		{
			name:   "the evidence has another order",
			spoil:  func(_ *testing.T, p *plan) { slices.Reverse(p.Stages) },
			reason: "stage-01.csv would be loaded as stage 1",
		},
		{
			name: "the numbers differ in width, and some locales sort them otherwise",
			spoil: func(t *testing.T, p *plan) {
				p.rename(t, 1, "stage-1.csv")
				p.Stages[1].File = "stage-1.csv"
			},
			reason: "stage-1.csv would be loaded as stage 2",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			paths := triangle(t, testenv.OneDetour)
			p := planFor(t, paths, "csv", testenv.Direct, testenv.TwoDetours)
			c.spoil(t, p)
			wantPlanRejected(t, p, paths, c.reason)
		})
	}
}

// Each of these tables has one of the two turns that close a circle with the multicast tree.
const oneTurn, otherTurn = "123 212 231", "123 312 221"

// subnetThatKeepsItsTree runs the file engine with a LID matrix.
func subnetThatKeepsItsTree(t *testing.T, tables string) []string {
	settings := testenv.File(t, "opensm.conf", "routing_engine file\nlid_matrix_dump_file trees.matrix\n")
	return append(subnetWithTree(t, tables), settings)
}

// Without a matrix the engine moves this tree to the first switch, and packets can circle meanwhile.
func TestStagesWithoutAProcedureMustBeSafeUnderTheFileEngine(t *testing.T) {
	paths := subnetWithTree(t, directTables)
	p := planFor(t, paths, "lfts", tablesText(directTables))
	wantRejected(t, checked(t, p.save(t), paths), "as OpenSM's file engine loads stage-01.lfts")
}

func TestStagesWithoutAProcedureMustKeepTheRoutesToSwitches(t *testing.T) {
	paths := subnet(t, directTables)
	withOwnLID := strings.Replace(tablesText(directTables), "0x0004", "0x0001 000\n0x0004", 1)
	paths[1] = testenv.File(t, "opensm-lfts.dump", withOwnLID)
	p := planFor(t, paths, "lfts", tablesText(directTables))
	wantRejected(t, checked(t, p.save(t), paths), "loses routes to LID 1")
}

func TestThePlansOwnOrderMustCoverTheGroupsThatItWasMadeWith(t *testing.T) {
	paths := subnetThatKeepsItsTree(t, directTables)
	p := planFor(t, paths, "lfts", tablesText(directTables))
	wantShown(t, checked(t, p.save(t), paths), "deadlock-free")
	// Direct packets keep any order, so only the tree can go against this one.
	slices.Reverse(p.Stages[0].Order)
	wantRejected(t, checked(t, p.save(t), paths), "goes backwards in the order")
}

func TestAPlanMadeWithoutMulticastMustBeSafeWithItToo(t *testing.T) {
	for _, c := range []struct {
		name, first string
		stages      []string
		safe        bool
	}{
		{name: "one turn at a time", first: oneTurn, stages: []string{directTables, otherTurn}, safe: true},
		{name: "both in the only step", first: oneTurn, stages: []string{otherTurn}},
		{name: "both in the first step", first: oneTurn, stages: []string{otherTurn, directTables}},
		{name: "both in the last step", first: directTables, stages: []string{oneTurn, otherTurn}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stages []string
			for _, tables := range c.stages {
				stages = append(stages, tablesText(tables))
			}
			evidence := planFor(t, subnet(t, c.first), "lfts", stages...).save(t)
			wantShown(t, checked(t, evidence, subnet(t, c.first)), "deadlock-free")
			f := checked(t, evidence, subnetThatKeepsItsTree(t, c.first))
			if !c.safe {
				wantRejected(t, f, "the buffers have a cycle")
			} else if !f.Holds || !strings.Contains(f.Reason, "1 multicast group") {
				t.Errorf("got %+v", f)
			}
		})
	}
}

func TestMulticastDoesNotExcuseAPlanThatFailsWithoutIt(t *testing.T) {
	p := planFor(t, subnet(t, directTables), "lfts", tablesText(directTables))
	p.Paused = 1
	wantRejected(t, checked(t, p.save(t), subnetWithTree(t, directTables)), "pause 0 addresses, and not 1")
}

func TestAPlanThatCannotBeReadIsAnError(t *testing.T) {
	paths := triangle(t, testenv.OneDetour)
	for stage := range 2 {
		p := planFor(t, paths, "csv", testenv.Direct, testenv.TwoDetours)
		p.replace(t, stage, testenv.Direct+"z,a,,a\n")
		wantRefused(t, p.save(t), paths, files.Options{}, p.Stages[stage].File)
	}

	wantRefused(t, planFor(t, paths, "csv", testenv.Direct).save(t), nil, files.Options{}, "is a plan: name the files")

	incomplete := testenv.File(t, "evidence.json", `{"format": "boomgate-change", "version": 1}`)
	wantRefused(t, incomplete, paths, files.Options{}, "reading")
	err := audit.ChangePlan(t.Context(), incomplete, read(t, paths, files.Options{}))
	if err == nil || errors.Is(err, check.ErrRejected) {
		t.Errorf("Plan: got %v", err)
	}
}
