package frrtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/verify"
)

func TestWhatIfsHoldUnderRealFailures(t *testing.T) {
	t.Parallel()
	for name, s := range studies() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, s.shape)
			healthy := l.capture()
			s.checkHealthy(t, healthy)
			s.checkSingleCables(t, healthy[kernel])

			counts := map[string]int{}
			for _, f := range s.failures(name) {
				l.fail(f)
				outcome := s.checkFailure(t, f, healthy, l.capture())
				counts[outcome]++
			}
			for _, line := range slices.Sorted(maps.Keys(counts)) {
				t.Logf("%s: %3d × %s", name, counts[line], line)
			}
		})
	}
}

func (s study) checkHealthy(t *testing.T, healthy captures) {
	actual := judgeAllForms(t, nil, healthy)
	if actual.verdict != verify.DeadlockFree && actual.verdict != verify.Deadlock {
		t.Errorf("the healthy fabric is %v", actual)
	}
	s.checkTrueModel(t, healthy[kernel], nil, actual)
}

// checkFailure gives the verdicts on the kernel's captures, as a line of the table.
func (s study) checkFailure(t *testing.T, f failure, healthy, damaged captures) string {
	actual := judgeAllForms(t, f, damaged)
	if actual.verdict == verify.Undecided {
		t.Errorf("%v: the real capture is complete, and yet %v", f, actual)
	}
	s.checkTrueModel(t, healthy[kernel], f, actual)

	whatIfs := map[form]judgement{}
	for from, folder := range healthy {
		whatIfs[from] = judge(t, folder, files.Options{Fail: f})
		s.checkWhatIf(t, fmt.Sprint(f, " from ", from), whatIfs[from], actual)
	}
	said := fmt.Sprint(whatIfs[kernel].verdict, " ", whatIfs[kernel].faultModel())
	return fmt.Sprintf("what-if %s, real %s", strings.TrimSpace(said), actual.verdict)
}

// judgeAllForms gives the judgement of the kernel's view, with which FRR's must agree.
func judgeAllForms(t *testing.T, f failure, folders captures) judgement {
	want := judge(t, folders[kernel], files.Options{})
	for _, other := range frrForms {
		if difference := judge(t, folders[other], files.Options{}).differenceFrom(want); difference != "" {
			t.Errorf("%v: %s is not the kernel's view:%s", f, other, difference)
		}
	}
	return want
}

// checkSingleCables keeps the test from passing on answers that are undecided throughout.
func (s study) checkSingleCables(t *testing.T, healthy string) {
	for _, c := range s.shape.cables {
		whatIf := judge(t, healthy, files.Options{Fail: failure{c.String()}})
		if s.trueModel != "" && !whatIf.isProof() && (s.shape.announcesLoopbacks || !s.needsLoopbacks) {
			t.Errorf("%v: one cable is not proved harmless: %v", c, whatIf)
		}
		if s.fitsNoModel && whatIf.verdict != verify.Undecided {
			t.Errorf("%v: no model fits, and yet the what-if is %v", c, whatIf)
		}
	}
}

func (s study) checkWhatIf(t *testing.T, label string, whatIf, actual judgement) {
	model := whatIf.faultModel()
	if s.fitsNoModel && (whatIf.isProof() || model != "") {
		t.Errorf("%s: no model fits, and yet the what-if is %v", label, whatIf)
	}
	// A proof may cover further hops, which a shared AS number keeps FRR from taking.
	isCovered := actual.isProof() && len(without(actual.hops, whatIf.hops)) == 0
	if whatIf.isProof() && !isCovered {
		t.Errorf("%s: the proof of the what-if does not cover FRR's routes:%s", label, whatIf.differenceFrom(actual))
	}
	// A fault that names no model, such as a leaf without cables, is claimed for any protocol.
	isClaimed := model == "" || model == s.trueModel
	if whatIf.isFault() && isClaimed && !actual.isFault() {
		t.Errorf("%s: the what-if is %v, and FRR is %v", label, whatIf, actual)
	}
}

func (s study) checkTrueModel(t *testing.T, healthy string, f failure, actual judgement) {
	if !s.isExact {
		return
	}
	modelled := judge(t, healthy, files.Options{Fail: f, Settle: s.trueModel})
	if difference := modelled.differenceFrom(actual); difference != "" {
		t.Errorf("%v: the model %s is not FRR:%s", f, s.trueModel, difference)
	}
}
