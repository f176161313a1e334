package change

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func TestTheVerdictIsGivenBeforeAnyStageIsPlanned(t *testing.T) {
	pair := unrelated(t, "random:16,4", 1)
	var shown []Result
	r := judged(t, pair[0], pair[1], Options{Judged: func(r *Result) { shown = append(shown, *r) }})
	if len(shown) != 1 || r.Stages < 2 {
		t.Fatalf("the verdict was shown %d times, and the plan has %d stages", len(shown), r.Stages)
	}
	if early := shown[0]; early.Verdict != verify.Deadlock || early.Reason != r.Reason || early.Stages != 0 {
		t.Errorf("shown with %d stages as %s: %s", early.Stages, early.Verdict, early.Reason)
	}
}

func TestWhoeverHasSeenTheVerdictMayStopThePlanning(t *testing.T) {
	pair := unrelated(t, "random:16,4", 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := new(Result)
	err := r.judge(ctx, mixing(pair[0], pair[1]), Options{Judged: func(*Result) { cancel() }})
	if !errors.Is(err, context.Canceled) || r.Verdict != verify.Deadlock || r.Stages != 0 {
		t.Errorf("%s with %d stages: %v", r.Verdict, r.Stages, err)
	}
}

func TestAVerdictThatRulesOutEveryPlanIsShownToo(t *testing.T) {
	var shown verify.Verdict
	opt := Options{To: []string{hops(t, testenv.Lossy)}, Judged: func(r *Result) { shown = r.Verdict }}
	judgedFiles(t, []string{testenv.Triangle(t), hops(t, testenv.Direct)}, opt)
	if shown != verify.Broken {
		t.Errorf("shown as %q", shown)
	}
}

// withHighAddresses makes a small network count as a large one, since the limits go by the size of its tables.
func withHighAddresses(t *testing.T, pair [2]*route.Forwarding) (moved [2]*route.Forwarding) {
	const offset = 48_000
	old := pair[0].Fabric()
	hosts := slices.Clone(old.Terminals())
	for i := range hosts {
		hosts[i].Address += offset
	}
	f, err := fabric.New(slices.Clone(old.Routers()), slices.Clone(old.Channels()), hosts)
	if err != nil {
		t.Fatal(err)
	}
	for i, tables := range pair {
		moved[i] = route.NewForwarding(f)
		for at := range fabric.RouterID(len(f.Routers())) {
			for _, host := range hosts {
				moved[i].SetPort(at, host.Address, tables.Port(at, host.Address-offset))
			}
		}
	}
	return moved
}

func gaveUp(r *Result) bool {
	return r.Stages == 0 && len(r.Advice) == 1 && strings.HasPrefix(r.Advice[0], "Planning has stopped at its limit")
}

func TestPlanningStopsAtItsLimitUnlessMoreEffortIsAllowed(t *testing.T) {
	pair := withHighAddresses(t, unrelated(t, "random:32,6", 1))
	_, mostStages := limitsFor(pair[0].Fabric(), 1)
	if r := judged(t, pair[0], pair[1], Options{}); !gaveUp(r) || r.Verdict != verify.Deadlock {
		t.Errorf("%s with %d stages, where %d are allowed; the advice is %q", r.Verdict, r.Stages, mostStages, r.Advice)
	}
	if r := judged(t, pair[0], pair[1], Options{Effort: 10}); int64(r.Stages) <= mostStages {
		t.Errorf("with more effort there are %d stages; the advice is %q", r.Stages, r.Advice)
	}
}

func TestStagesThatAreNotSafeMakeNoPlan(t *testing.T) {
	pair := unrelated(t, "random:16,4", 1)
	for name, stages := range map[string][]*route.Design{
		"the first step": {route.DesignOf(pair[1])},
		"a later step":   {route.DesignOf(pair[0]), route.DesignOf(pair[1])},
	} {
		r := new(Result)
		err := r.prove(t.Context(), route.DesignOf(pair[0]), stages, nil)
		if err != nil || r.Stages != 0 || len(r.Advice) == 0 {
			t.Errorf("%s is unsafe, and there are %d stages: %v", name, r.Stages, err)
		}
	}
}

// The verifier takes a loss for a pause, so it is the checker that sees that this one never ends.
func TestAPlanThatTheCheckerRejectsIsAnError(t *testing.T) {
	tables := unrelated(t, "random:16,4", 1)[0]
	holed := tables.On(tables.Fabric())
	holed.SetPort(3, 1, fabric.NoPort)
	r := new(Result)
	err := r.prove(t.Context(), route.DesignOf(tables), []*route.Design{route.DesignOf(holed)}, nil)
	if err == nil || !strings.Contains(err.Error(), "the checker does not confirm") || r.Stages != 0 {
		t.Errorf("%d stages: %v", r.Stages, err)
	}
}
