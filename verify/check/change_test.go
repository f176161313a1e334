package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// changeOffer is a change of routes in letters, and what the checker must say to it.
type changeOffer struct {
	name     string
	first    design
	stages   []stageOffer
	paused   int
	rejected string
}

type stageOffer struct {
	routes design
	order  string
}

func checkChanges(t *testing.T, offers []changeOffer) {
	t.Helper()
	for _, o := range offers {
		t.Run(o.name, func(t *testing.T) {
			first := o.first.build(t)
			change := &changeplan.Evidence{Paused: o.paused}
			for i, stage := range o.stages {
				order := buffersOf(t, first, stage.order)
				change.Stages = append(change.Stages, changeplan.Stage{File: fmt.Sprint("stage-", i+1), Order: order})
			}
			load := func(i int) (*route.Design, error) { return route.DesignOf(o.stages[i].routes.build(t)), nil }
			wantOutcome(t, change.Holds(t.Context(), route.DesignOf(first), load), numbered(t, first, o.rejected))
		})
	}
}

// tables are forwarding tables on three routers that are all joined. They send every packet straight to its
// destination, but for the entries that are listed: "aC:b" has router a send packets for C to b,
// "aC:A" hands them to A, and "aC:" drops them.
type tables string

func (entries tables) build(t testing.TB) route.Routing {
	t.Helper()
	const routers = 3
	f, err := fabric.FullMesh(routers, 1)
	if err != nil {
		t.Fatal(err)
	}
	r := route.NewForwarding(f)
	for _, host := range f.Hosts() {
		for at := range fabric.RouterID(routers) {
			r.SetPort(at, host.Address, fabric.Port(host.Router))
		}
		r.SetPort(host.Router, host.Address, host.Port)
	}
	for entry := range strings.FieldsSeq(string(entries)) {
		port := fabric.NoPort
		if next := entry[3:]; next >= "a" {
			port = fabric.Port(next[0] - 'a')
		} else if next != "" {
			port = f.Hosts()[hostOf(next)].Port
		}
		r.SetPort(fabric.RouterID(entry[0]-'a'), f.Hosts()[hostOf(entry[1:])].Address, port)
	}
	return r
}

const (
	direct tables = ""
	// Each of these is safe alone. Together they make the triangle.
	twoDetours tables = "aC:b bA:c"
	oneDetour  tables = "cB:a"
)

func TestEachStepOfAChangeKeepsAnOrder(t *testing.T) {
	checkChanges(t, []changeOffer{
		{
			name:   "detours are added",
			first:  direct,
			stages: []stageOffer{{routes: twoDetours, order: "ab bc ca ..."}},
		},
		{
			name:     "the new routes go backwards",
			first:    direct,
			stages:   []stageOffer{{routes: twoDetours, order: "bc ab ca ..."}},
			rejected: "a packet for terminal 2 in buffer {ab} goes backwards in the order, as stage-1 is loaded",
		},
		{
			name:     "the old routes go backwards",
			first:    twoDetours,
			stages:   []stageOffer{{routes: direct, order: "bc ab ca ..."}},
			rejected: "a packet for terminal 2 in buffer {ab} goes backwards in the order, as stage-1 is loaded",
		},
		{
			name:     "the two make a cycle together",
			first:    twoDetours,
			stages:   []stageOffer{{routes: oneDetour, order: "ab bc ca ..."}},
			rejected: "a packet for terminal 1 in buffer {ca} goes backwards in the order, as stage-1 is loaded",
		},
		{
			name:     "a packet circles between an old entry and a new one",
			first:    tables("aC:b"),
			stages:   []stageOffer{{routes: tables("bC:a"), order: "ab ba bc ac ..."}},
			rejected: "a packet for terminal 2 in buffer {ba} goes backwards in the order, as stage-1 is loaded",
		},
		{
			name:  "a stage between them keeps them apart",
			first: twoDetours,
			stages: []stageOffer{
				{routes: direct, order: "ab bc ca ..."},
				{routes: oneDetour, order: "ca ab ..."},
			},
		},
		{
			name:  "the second stage meets the first",
			first: direct,
			stages: []stageOffer{
				{routes: twoDetours, order: "ab bc ca ..."},
				{routes: oneDetour, order: "bc ca ab ..."},
			},
			rejected: "a packet for terminal 2 in buffer {ab} goes backwards in the order, as stage-2 is loaded",
		},
		{
			name:     "a packet stays in its buffer",
			first:    ways("A>B: ab ab B"),
			stages:   []stageOffer{{routes: ways("A>B: ab ab B"), order: "ab"}},
			rejected: "a packet for terminal 1 in buffer {ab} goes backwards in the order, as stage-1 is loaded",
		},
		{
			name:     "a buffer is left out",
			first:    direct,
			stages:   []stageOffer{{routes: direct, order: "ab ac ba bc ca"}},
			rejected: "the order leaves out buffer {cb}, as stage-1 is loaded",
		},
		{
			name:     "no stages",
			first:    direct,
			rejected: "there are no stages",
		},
	})
}

func TestTheLastStageDeliversAndPausesAreCounted(t *testing.T) {
	checkChanges(t, []changeOffer{
		{
			name:  "an entry is missing for a while",
			first: direct,
			stages: []stageOffer{
				{routes: tables("aC:"), order: "..."},
				{routes: direct, order: "..."},
			},
			paused: 1,
		},
		{
			name:     "an entry is missing at the end",
			first:    direct,
			stages:   []stageOffer{{routes: tables("aC:"), order: "..."}},
			paused:   1,
			rejected: "the last stage does not deliver everything",
		},
		{
			name:  "an entry is missing all along",
			first: tables("aC:"),
			stages: []stageOffer{
				{routes: tables("aC:"), order: "..."},
				{routes: tables("aC:"), order: "..."},
			},
			paused:   1,
			rejected: "the last stage does not deliver everything",
		},
		{
			name:     "an entry leads to another host at the end",
			first:    direct,
			stages:   []stageOffer{{routes: tables("aC:A"), order: "..."}},
			paused:   1,
			rejected: "the last stage does not deliver everything",
		},
		{
			name:     "the destination's own router drops at the end",
			first:    direct,
			stages:   []stageOffer{{routes: tables("cC:"), order: "..."}},
			paused:   1,
			rejected: "the last stage does not deliver everything",
		},
		{
			name:   "only the first routes lose, and twice for one address",
			first:  tables("aC: bC:"),
			stages: []stageOffer{{routes: direct, order: "..."}},
			paused: 1,
		},
		{
			name:  "two stages pause an address each",
			first: tables("aC:"),
			stages: []stageOffer{
				{routes: tables("aB:A"), order: "..."},
				{routes: direct, order: "..."},
			},
			paused: 2,
		},
		{
			name:     "a pause is kept quiet",
			first:    tables("aC:"),
			stages:   []stageOffer{{routes: direct, order: "..."}},
			rejected: "the stages pause 1 addresses, and not 0",
		},
		{
			name:     "a pause is made up",
			first:    direct,
			stages:   []stageOffer{{routes: direct, order: "..."}},
			paused:   1,
			rejected: "the stages pause 0 addresses, and not 1",
		},
		{
			name:   "the new routes drop only packets that the old ones have sent",
			first:  line.withSpare("ac"),
			stages: []stageOffer{{routes: ways("A>C: ac C").withSpare("ab bc"), order: "ab bc ac"}},
			paused: 1,
		},
	})
}

func TestAChangeIsJudgedForOneNetworkAndItsTraffic(t *testing.T) {
	copied := line.and("A>*: ab bd")
	checkChanges(t, []changeOffer{
		{
			name:     "another network",
			first:    line,
			stages:   []stageOffer{{routes: line.withSpare("ca"), order: "ab bc"}},
			rejected: "the two routings are for different networks, as stage-1 is loaded",
		},
		{
			name:     "no traffic",
			first:    sketch{spare: "ab"},
			stages:   []stageOffer{{routes: sketch{spare: "ab"}, order: "ab"}},
			rejected: nothingToProve + ", as stage-1 is loaded",
		},
		{
			name:     "only multicast",
			first:    ways("A>*: ab B"),
			stages:   []stageOffer{{routes: ways("A>*: ab B"), order: "ab"}},
			rejected: nothingToProve + ", as stage-1 is loaded",
		},
		{
			name:   "a copy that goes nowhere is no pause",
			first:  copied,
			stages: []stageOffer{{routes: copied, order: "ab bc bd"}},
		},
		{
			name:     "a copy goes backwards",
			first:    copied,
			stages:   []stageOffer{{routes: copied, order: "bd ab bc"}},
			rejected: "a packet for terminal -1 in buffer {ab} goes backwards in the order, as stage-1 is loaded",
		},
	})
}

func TestAStageThatCannotBeLoadedIsAnError(t *testing.T) {
	unreadable := errors.New("unreadable")
	change := &changeplan.Evidence{Stages: []changeplan.Stage{{File: "stage-1"}}}
	load := func(int) (*route.Design, error) { return nil, unreadable }
	err := change.Holds(t.Context(), route.DesignOf(direct.build(t)), load)
	if !errors.Is(err, unreadable) || errors.Is(err, check.ErrRejected) {
		t.Errorf("got %v", err)
	}
}

func written(t testing.TB, change *changeplan.Evidence) string {
	t.Helper()
	var file bytes.Buffer
	if err := change.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// FuzzChange lets a file pick its stages by name. The verifier must agree with every change that holds.
func FuzzChange(f *testing.F) {
	var names []string
	routings := map[string]route.Routing{}
	for _, entries := range []tables{direct, twoDetours, oneDetour, "aC:b", "bC:a", "aC:", "aB:A", "aC:b bC:a"} {
		names = append(names, string(entries))
		routings[string(entries)] = entries.build(f)
	}
	order := buffersOf(f, routings[""], "ab bc ca ...")
	for first := range names {
		for _, name := range names {
			stages := []changeplan.Stage{{File: name, Order: order}, {File: string(direct), Order: order}}
			f.Add(uint8(first), written(f, &changeplan.Evidence{Reading: []byte("{}"), Stages: stages}))
			f.Add(uint8(first), written(f, &changeplan.Evidence{Reading: []byte("{}"), Stages: stages[:1], Paused: 1}))
		}
	}
	f.Fuzz(func(t *testing.T, first uint8, file string) {
		change, err := changeplan.Read("f", strings.NewReader(file))
		if err != nil {
			return
		}
		steps := []route.Routing{routings[names[int(first)%len(names)]]}
		err = change.Holds(t.Context(), route.DesignOf(steps[0]), func(i int) (*route.Design, error) {
			r, known := routings[change.Stages[i].File]
			if !known {
				return nil, check.ErrRejected
			}
			steps = append(steps, r)
			return route.DesignOf(r), nil
		})
		if err == nil {
			wantSafeSteps(t, steps, change.Paused)
		} else if !errors.Is(err, check.ErrRejected) {
			t.Errorf("neither held nor rejected: %v", err)
		}
	})
}

func wantSafeSteps(t *testing.T, steps []route.Routing, paused int) {
	t.Helper()
	unreached := map[fabric.Address]bool{}
	for i := 1; i < len(steps); i++ {
		mixed, err := verify.Mix(t.Context(), route.DesignOf(steps[i-1]), route.DesignOf(steps[i]))
		if err != nil || mixed.Verdict != verify.DeadlockFree {
			t.Fatalf("the change holds, but step %d is %+v, %v", i, mixed, err)
		}
		for _, address := range mixed.Unreached {
			unreached[address] = true
		}
	}
	if len(unreached) != paused {
		t.Errorf("the change holds with %d addresses paused, but the verifier finds %v", paused, unreached)
	}
	last, err := verify.Routing(t.Context(), steps[len(steps)-1], withEvidence)
	if err != nil || last.Verdict != verify.DeadlockFree {
		t.Errorf("the change holds, but its last stage is %+v, %v", last, err)
	}
}
