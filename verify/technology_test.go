package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
)

var boughtSwitches = []fabric.Technology{fabric.InfiniBand, fabric.Ethernet}

func builtOf(technology fabric.Technology, r *relation) *relation {
	r.fabric = r.fabric.WithTechnology(technology)
	return r
}

func readDesign(t *testing.T, opt files.Options, paths ...string) route.Routing {
	t.Helper()
	contents, err := assemble.Loader{Reader: files.Reader{Options: opt}}.Load(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	return contents.Routes
}

func subnetDumps(name string) string { return testenv.Path("testdata", "infiniband", name) }

func TestSwitchesThatAreBoughtKeepNoBubbleRule(t *testing.T) {
	for _, technology := range boughtSwitches {
		ring := builtOf(technology, clockwise(t, 3))
		r, err := Routing(t.Context(), ring, Options{FlowControl: route.Bubble})
		if r != nil || err == nil || !strings.HasPrefix(err.Error(), string(technology)+" switches keep no bubble rule") {
			t.Errorf("%s: got %+v, %v", technology, r, err)
		}
		if r := mustVerify(t, ring, route.CutThrough); r.Verdict != Deadlock {
			t.Errorf("%s, without the rule: %s", technology, r.Verdict)
		}
	}
}

func TestClassesKeepRepliesApartOnlyWhereTheyHaveLanes(t *testing.T) {
	networks := func(name string) string { return testenv.Path("testdata", "networks", name) }
	apart := networks("replies-apart.csv")
	chip := readDesign(t, files.Options{}, networks("ring.dot"), networks("ring-dateline.csv"), apart)
	if r := mustVerify(t, chip, ""); r.Verdict != DeadlockFree {
		t.Errorf("a chip is %s: %s", r.Verdict, r.Reason)
	}
	for _, inputs := range []string{subnetDumps("ring6-updn"), testenv.Path("testdata", "ethernet", "clos4x2-healthy")} {
		if r := mustVerify(t, readDesign(t, files.Options{}, inputs), ""); r.Verdict != DeadlockFree {
			t.Errorf("%s is %s without replies: %s", inputs, r.Verdict, r.Reason)
		}
		r := mustVerify(t, readDesign(t, files.Options{}, inputs, apart), "")
		saysWhy := slices.ContainsFunc(r.Assumptions, func(clause string) bool {
			return strings.Contains(clause, "count as one")
		})
		if r.Verdict != Deadlock || !saysWhy {
			t.Errorf("%s is %s, and assumes %q", inputs, r.Verdict, r.Assumptions)
		}
	}
}
