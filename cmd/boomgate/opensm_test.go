package main

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/ibsim"
	"github.com/boomgate/boomgate/route"
)

var (
	sites     = flag.Int("sites", 10, "how many random subnets TestOpenSMFollowsOurSteps works on")
	firstSite = flag.Int("first-site", 0, "the seed of the first of them")
)

// On each subnet an operator drains a part, or moves to fresh tables, and follows the plan's steps there and back.
// Then they load repaired tables as the manual says. The switches are read back all along.
func TestOpenSMFollowsOurSteps(t *testing.T) {
	var mutex sync.Mutex
	outcomes := map[string]int{}
	t.Run("sites", func(t *testing.T) {
		for seed := *firstSite; seed < *firstSite+*sites; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				s := randomSite(t, uint64(seed))
				kind, _, _ := strings.Cut(s.shape, ":")
				note := func(outcome string) {
					mutex.Lock()
					defer mutex.Unlock()
					outcomes[kind+": "+outcome]++
				}

				outcome := s.changeAndReturn()
				note(outcome)
				s.repairAndLoad()
				if outcome == loopsAlready {
					note("after a repair, " + s.changeAndReturn())
				}
			})
		}
	})

	planned := 0
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		t.Logf("%4d %s", outcomes[outcome], outcome)
		if strings.Contains(outcome, "a plan") {
			planned += outcomes[outcome]
		}
	}
	if planned < len(outcomes)/3 && !t.Skipped() {
		t.Errorf("only %d subnets got a plan", planned)
	}
}

const loopsAlready = "none, as the present tables have a loop"

// changeAndReturn says what came of it.
func (s *site) changeAndReturn() string {
	dumps := s.dump()
	w := s.newWindow(dumps)
	w.part = s.randomPart()
	job, arguments := "drain", "--drain "+w.part.name
	if s.random.IntN(5) == 0 {
		w.part = part{}
		job, arguments = "new tables", "--to new.lfts"
		if code, _ := s.boomgate("route " + dumps + " -o new.lfts"); code != 0 {
			s.boomgate("route " + dumps + " -o new.lfts --lid-matrix new.matrix")
		}
	}

	code, output := s.boomgate("change " + dumps + " " + arguments + " -o window")
	s.Logf("%s under %s: change %s\n%s", s.shape, s.manager.Engine(), arguments, output)
	hasLoop := strings.Contains(output, "the old routes are deadlock,")
	if code != 0 && !hasLoop && job == "drain" && s.staysAFatTree(w.part) {
		s.Fatal("a drain on a fat tree of two levels has no plan")
	}
	if code != 0 && strings.Contains(output, "--pause-multicast") {
		job += " under --pause-multicast"
		code, output = s.boomgate("change " + dumps + " " + arguments + " --pause-multicast -o window")
		s.Log(output)
	}

	switch {
	case code != 0 && hasLoop:
		return loopsAlready
	case code == int(exitBadInput):
		s.Fatalf("change exits %d", code)
	case code != 0:
		return job + ": none was found"
	}

	w.mayPauseMulticast = strings.Contains(output, "is interrupted")
	w.follow("window")
	if w.mayPauseMulticast {
		return job + ": a plan that moves the multicast trees"
	}
	return job + ": a plan"
}

// staysAFatTree reports whether the network has two levels, and any two leaves share a spine even without a part.
func (s *site) staysAFatTree(without part) bool {
	rest := testenv.Must(s.Network.Damaged(without.damage))
	distancesTo := geometry.Distances(rest)
	for _, to := range rest.Hosts() {
		hops := distancesTo(to.Router)
		if slices.ContainsFunc(rest.Hosts(), func(from fabric.Terminal) bool { return hops[from.Router] > 2 }) {
			return false
		}
	}
	return strings.HasPrefix(s.shape, "fattree:")
}

// repairAndLoad loads the tables by themselves, so OpenSM builds the trees that it likes.
func (s *site) repairAndLoad() {
	dumps := s.dump()
	before := healthOf(s.tablesIn(dumps))
	job := []string{"--repair", ""}[s.random.IntN(2)]
	settings := "routing_engine file,no_fallback\nlfts_file loaded.lfts\n"
	code, output := s.boomgate("route " + dumps + " " + job + " -o loaded.lfts")
	needsMatrix := code != 0 && strings.Contains(output, "--lid-matrix")
	if needsMatrix {
		s.Log("route needs --lid-matrix")
		settings += "lid_matrix_dump_file loaded.matrix\n"
		code, output = s.boomgate("route " + dumps + " " + job + " -o loaded.lfts --lid-matrix loaded.matrix")
	}
	if code != 0 {
		s.Fatalf("route %s exits %d:\n%s", job, code, output)
	}

	s.settings += settings
	s.restart(s.settings)
	after := s.dump()
	if code, output := s.boomgate("compare " + after + " --with loaded.lfts"); code != 0 {
		s.Fatal(output)
	}
	tables := s.tablesIn(after)
	now := healthOf(tables)
	report := ibsim.Ibdmchk(s, tables.WithGroupsOf(opensm.InUse(tables)))
	isUnchanged := strings.Contains(output, "changed        0 of")
	if now.hasLoop[amongHosts] || now.hasLoop[amongSwitches] && !isUnchanged || !report.IsLoopFree() {
		s.Errorf("the tables of route %s have a loop: %v\n%s", job, now.hasLoop, output)
	}
	if loss := now.newLoss(before, tables.Fabric()); loss != "" || now.losesMulticast(before, tables.Fabric()) {
		s.Errorf("the tables of route %s lose traffic: %s\n%s", job, loss, output)
	}

	f := tables.Fabric()
	matrix := opensm.DefaultMatrix(f)
	if needsMatrix {
		matrix = matrix.OneTree()
	}
	foreseen := matrix.Trees(f, opensm.GroupsOf(tables))
	got := groupEntries(opensm.InUse(tables))
	if want := groupEntries(foreseen.Tables); got != want {
		s.Errorf("OpenSM has built the trees\n%s\nand our model of it\n%s", got, want)
	}
}

func groupEntries(tables *route.Forwarding) string {
	var text string
	tables.EachGroup(func(r fabric.RouterID, group fabric.Address, ports []fabric.Port) {
		text += fmt.Sprintln(r, group, ports)
	})
	return text
}
