package change

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// upperDetour has its only detour on lane 1.
const upperDetour = testenv.HopsHeader + "a,b,,b\na,c,,b:1\nb,a,,a\nb,c,,c\nc,a,,a\nc,b,,b\n"

func hops(t *testing.T, text string) string { return testenv.File(t, "hops.csv", text) }

func routingOf(t *testing.T, text string) route.Routing {
	t.Helper()
	design, err := assemble.Loader{}.Load(t.Context(), []string{testenv.Triangle(t), hops(t, text)})
	if err != nil {
		t.Fatal(err)
	}
	return design.Routes
}

func judgedFiles(t *testing.T, paths []string, opt Options) *Result {
	t.Helper()
	r, err := Judge(t.Context(), assemble.Loader{}, paths, opt)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func replacing(t *testing.T, network, before, after string) *Result {
	t.Helper()
	return judgedFiles(t, []string{network, before}, Options{To: []string{after}})
}

func wantVerdict(t *testing.T, r *Result, verdict verify.Verdict, reason string) {
	t.Helper()
	if r.Verdict != verdict || !strings.Contains(r.Reason, reason) {
		t.Errorf("got %s: %s\nwant %s: %s", r.Verdict, r.Reason, verdict, reason)
	}
	// Only a change that is safe at once is a plan by itself.
	if (r.Stages == 1) != (verdict == verify.DeadlockFree) {
		t.Errorf("%s has %d stages", r.Verdict, r.Stages)
	}
}

func TestAChangeIsSafeOnlyIfBothEndsAndTheirMixAre(t *testing.T) {
	const (
		anyOrder = "the entries may change in any order"
		notAlone = "the new routes are not proved even alone"
	)
	withChoice := strings.NewReplacer("b,c,,c", "b,c,,c c:1").Replace
	for _, c := range []struct {
		name, before, after string
		want                verify.Verdict
		reason              string
	}{
		{
			name:   "a detour more",
			before: testenv.Direct,
			after:  testenv.OneDetour,
			want:   verify.DeadlockFree,
			reason: anyOrder,
		},
		{
			name:   "a loss is mended",
			before: testenv.Lossy,
			after:  testenv.Direct,
			want:   verify.DeadlockFree,
			reason: anyOrder,
		},
		{
			name:   "a cycle of both",
			before: testenv.OneDetour,
			after:  testenv.TwoDetours,
			want:   verify.Deadlock,
			reason: "entries are mixed, 3 channels",
		},
		{
			name:   "a cycle with a way out",
			before: withChoice(testenv.OneDetour),
			after:  withChoice(testenv.TwoDetours),
			want:   verify.Undecided,
			reason: "may or may not escape",
		},
		{name: "a new cycle", before: testenv.Direct, after: testenv.Clockwise, want: verify.Deadlock, reason: notAlone},
		{name: "a new loss", before: testenv.Direct, after: testenv.Lossy, want: verify.Broken, reason: notAlone},
		{
			name:   "an old cycle",
			before: testenv.Clockwise,
			after:  testenv.Direct,
			want:   verify.Deadlock,
			reason: "can deadlock already",
		},
		{
			name:   "a gap in the old routes",
			before: testenv.Direct + testenv.StrayRow,
			after:  testenv.OneDetour,
			want:   verify.Undecided,
			reason: "was found, but",
		},
		{
			name:   "a gap in the new routes",
			before: testenv.Direct,
			after:  testenv.OneDetour + testenv.StrayRow,
			want:   verify.Undecided,
			reason: "was found, but",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantVerdict(t, replacing(t, testenv.Triangle(t), hops(t, c.before), hops(t, c.after)), c.want, c.reason)
		})
	}
}

func TestAGapThatCouldFakeACycleLeavesItUndecided(t *testing.T) {
	ofLanes := route.Caveat{Missing: "the lanes are not known", Loop: true}
	ofGroups := route.Caveat{Missing: "the level of the groups is not known", Loop: true, OfGroups: true}
	for _, c := range []struct {
		name, before string
		gap          route.Caveat
		want         verify.Verdict
		reason       string
	}{
		{
			name:   "a cycle of the mix",
			before: testenv.OneDetour,
			gap:    ofLanes,
			want:   verify.Undecided,
			reason: "mixed there may be a credit loop",
		},
		{
			name:   "an old cycle",
			before: testenv.Clockwise,
			gap:    ofLanes,
			want:   verify.Undecided,
			reason: "the old routes are not proved",
		},
		{name: "no cycle", before: testenv.Direct, gap: ofLanes, want: verify.DeadlockFree},
		{name: "a cycle that needs no group", before: testenv.OneDetour, gap: ofGroups, want: verify.Deadlock},
	} {
		t.Run(c.name, func(t *testing.T) {
			mix := mixing(routingOf(t, c.before), routingOf(t, testenv.TwoDetours))
			mix.Before = mix.Before.WithScope(route.Scope{Caveats: []route.Caveat{c.gap}})
			r := new(Result)
			if err := r.judge(t.Context(), mix, Options{}); err != nil {
				t.Fatal(err)
			}
			wantVerdict(t, r, c.want, c.reason)
		})
	}
}

// Once a has its new entry, its packets come to y, which may not have one yet.
func TestAPacketThatMeetsAMissingEntryBreaksTheChange(t *testing.T) {
	const (
		diamond = "graph { a [terminals=1]; b [terminals=1]; x [terminals=0]; y [terminals=0]; " +
			"a -- x; x -- b; a -- y; y -- b }"
		byX = "router,destination,next\na,b,x\nx,b,b\nb,a,x\nx,a,a\n"
		byY = "router,destination,next\na,b,y\ny,b,b\nb,a,y\ny,a,a\n"
	)
	r := replacing(t, testenv.File(t, "diamond.dot", diamond), hops(t, byX), hops(t, byY))
	wantVerdict(t, r, verify.Broken, "packets for 2 addresses can meet a missing entry")
	if r.Before != verify.DeadlockFree || r.After != verify.DeadlockFree {
		t.Errorf("alone, the old routes are %s and the new ones %s", r.Before, r.After)
	}
}

// Alone, the script never sees a packet on lane 1. In the mix, what it does with one decides the verdict.
func TestEachRoutingIsAskedAboutThePacketsOfTheOther(t *testing.T) {
	for _, c := range []struct {
		name, onLaneOne string
		want            verify.Verdict
	}{
		{name: "it delivers them", onLaneOne: "[hop(dst)]", want: verify.DeadlockFree},
		{name: "it sends them back", onLaneOne: "[hop(packet.came_from)]", want: verify.Deadlock},
		{name: "it drops them", onLaneOne: "[]", want: verify.Broken},
	} {
		text := "def route(at, dst, packet):\n    return " + c.onLaneOne + " if packet.lane == 1 else [hop(dst)]\n"
		script := testenv.File(t, "direct.star", text)
		t.Run(c.name+", as the old routing", func(t *testing.T) {
			wantVerdict(t, replacing(t, testenv.Triangle(t), script, hops(t, upperDetour)), c.want, "")
		})
		t.Run(c.name+", as the new routing", func(t *testing.T) {
			wantVerdict(t, replacing(t, testenv.Triangle(t), hops(t, upperDetour), script), c.want, "")
		})
	}
}

func TestAQuestionThatCannotBeJudgedIsRefused(t *testing.T) {
	design := []string{testenv.Triangle(t), hops(t, testenv.Direct)}
	to := []string{hops(t, testenv.OneDetour)}
	flows := testenv.File(t, "flows.csv", "src,dst,class,reply\na,b,one,no\n")
	for _, c := range []struct {
		name    string
		paths   []string
		opt     Options
		message string
	}{
		{name: "no goal", paths: design, message: "give either"},
		{name: "two goals", paths: design, opt: Options{To: to, Drain: []string{"a-b"}}, message: "give either"},
		{name: "a negative effort", paths: design, opt: Options{To: to, Effort: -1}, message: "the effort of planning"},
		{
			name:    "too much effort",
			paths:   design,
			opt:     Options{To: to, Effort: MostEffort + 1},
			message: "the effort of planning",
		},
		{name: "no old routes", paths: design[:1], opt: Options{To: to}, message: "starts from the present routes"},
		{
			name:    "only some flows",
			paths:   append(slices.Clip(design), flows),
			opt:     Options{To: to},
			message: "for all traffic",
		},
		{
			name:    "no such cable",
			paths:   design,
			opt:     Options{Drain: []string{"a-z"}},
			message: option.ChangeDrain.String() + ": ",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Judge(t.Context(), assemble.Loader{}, c.paths, c.opt)
			if err == nil || !strings.Contains(err.Error(), c.message) {
				t.Errorf("got %v, want %q", err, c.message)
			}
		})
	}
}

func TestTheMostEffortIsAllowed(t *testing.T) {
	opt := Options{To: []string{hops(t, testenv.TwoDetours)}, Effort: MostEffort}
	r := judgedFiles(t, []string{testenv.Triangle(t), hops(t, testenv.OneDetour)}, opt)
	if r.Stages == 0 {
		t.Errorf("there is no plan; the advice is %q", r.Advice)
	}
}

func TestStagesArePlannedOnlyBetweenTables(t *testing.T) {
	// A row for one input makes the routes more than a table.
	const byInput = "a,b,1,b\n"
	for _, texts := range [][2]string{
		{testenv.OneDetour + byInput, testenv.TwoDetours},
		{testenv.OneDetour, testenv.TwoDetours + byInput},
	} {
		r := replacing(t, testenv.Triangle(t), hops(t, texts[0]), hops(t, texts[1]))
		advice := strings.Join(r.Advice, " ")
		if r.Verdict != verify.Deadlock || r.Stages != 0 || !strings.Contains(advice, "only between tables") {
			t.Errorf("%s with %d stages; the advice is %q", r.Verdict, r.Stages, r.Advice)
		}
	}
}

func TestAPlanAssumesThatPacketsLeaveBetweenItsStages(t *testing.T) {
	for stages, before := range map[int]string{1: testenv.Direct, 2: testenv.OneDetour} {
		r := replacing(t, testenv.Triangle(t), hops(t, before), hops(t, testenv.TwoDetours))
		if r.Stages != stages || slices.Contains(r.Assumptions, proofs.StagesDrain) != (stages > 1) {
			t.Errorf("a plan of %d stages assumes %q", r.Stages, r.Assumptions)
		}
	}
}

func TestASwitchWithHostsIsDrainedUnderSwitchLIDsToo(t *testing.T) {
	reader := assemble.Loader{Reader: files.Reader{Options: files.Options{SwitchLIDs: true}}}
	subnet := []string{testenv.Path("testdata", "infiniband", "ring6-updn")}
	for _, part := range []string{"sw-0-sw-1", "sw-0"} {
		r, err := Judge(t.Context(), reader, subnet, Options{Drain: []string{part}})
		if err != nil || r.Stages == 0 || r.Paused > 0 {
			t.Errorf("%s: %+v, %v", part, r, err)
		}
	}
}

func TestASavedPlanPassesTheChecker(t *testing.T) {
	old := []string{testenv.Path("testdata", "infiniband", "ring6-updn")}
	r := judgedFiles(t, old, Options{Drain: []string{"sw-0-sw-1"}})
	folder := filepath.Join(t.TempDir(), "plan")
	if err := r.Save(t.Context(), folder); err != nil {
		t.Fatal(err)
	}
	f, err := audit.Check(t.Context(), filepath.Join(folder, EvidenceName), old, assemble.Loader{})
	if err != nil || !f.Holds {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestNothingIsSavedUnlessItReadsBackAsProved(t *testing.T) {
	unsafe := replacing(t, testenv.Triangle(t), hops(t, testenv.Direct), hops(t, testenv.Clockwise))
	spoilt := replacing(t, testenv.Triangle(t), hops(t, testenv.Direct), hops(t, testenv.OneDetour))
	slices.Reverse(spoilt.evidence.Stages[0].Order)
	for message, r := range map[string]*Result{"there is no proved plan": unsafe, "did not read back": spoilt} {
		folder := t.TempDir()
		if err := r.Save(t.Context(), folder); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%s, but it has written %v", message, left)
		}
	}
}

func TestAPlanIsNotSavedAmongTheFilesOfAnother(t *testing.T) {
	r := replacing(t, testenv.Triangle(t), hops(t, testenv.Direct), hops(t, testenv.OneDetour))
	for name, refused := range map[string]bool{"stage-07.json": true, EvidenceName: true, "notes.txt": false} {
		err := r.Save(t.Context(), filepath.Dir(testenv.File(t, name, "")))
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), name+" is there already") {
			t.Errorf("beside %s: %v", name, err)
		}
	}
}

func TestACableThatTrafficCannotLeaveIsNotDrained(t *testing.T) {
	const byB = "router,destination,next\na,*,b\nb,a,a\nb,c,c\nc,*,b\n"
	line := testenv.File(t, "line.edges", "a b\nb c\n")
	r := judgedFiles(t, []string{line, hops(t, byB)}, Options{Drain: []string{"a-b"}})
	wantVerdict(t, r, verify.Broken, "not proved even alone")
}

func TestTheHostsOfADrainedRouterAreLeftOutOfTheVerdict(t *testing.T) {
	r := judgedFiles(t, []string{testenv.Triangle(t), hops(t, testenv.Direct)}, Options{Drain: []string{"a"}})
	wantVerdict(t, r, verify.DeadlockFree, "for the hosts that are not left out only")
}

func TestEachStageNamesWhatItFollows(t *testing.T) {
	r := replacing(t, testenv.Triangle(t), hops(t, testenv.OneDetour), hops(t, testenv.TwoDetours))
	for i, before := range []string{"the routes that the plan was made for", r.Plan[0].File} {
		if first := r.conditionsOf(i).Clauses[0]; !strings.HasSuffix(first, "only after "+before) {
			t.Errorf("stage %d says that %s", i+1, first)
		}
	}
	if r.Changed != 3 {
		t.Errorf("%d entries change, want one for each of the three detours", r.Changed)
	}
}
