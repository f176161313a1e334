package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/testenv"
)

// These tests have something happen to a real OpenSM beside the steps of a plan.

// The routers of fatTreeSite are its four leaves, and then its three spines.
const (
	lastLeaf    = 3
	firstSpine  = 4
	secondSpine = 5
)

var allHosts = []int{0, 1, 2, 3, 4, 5, 6, 7}

func fatTreeSite(t *testing.T) *site { return fatTreeSiteWith(t, [][]int{allHosts}) }

func fatTreeSiteWith(t *testing.T, groups [][]int) *site {
	t.Parallel()
	s := &site{random: rand.New(rand.NewPCG(1, 1)), shape: "fattree:4,3"}
	s.Network = testenv.Must(topology.Build(s.shape, topology.Options{Hosts: 2})).Fabric
	s.ManagerIn = -1
	for r := range s.Network.Routers() {
		s.GUIDs = append(s.GUIDs, 0x0002c90300a00000+uint64(r))
	}
	s.start(t, "ftree", groups)
	return s
}

// cablePart is the first cable of a switch.
func (s *site) cablePart(r fabric.RouterID) part {
	c, _ := s.Network.Out(r)
	return s.partOf(c)
}

func (s *site) must(arguments string) string {
	s.Helper()
	code, output := s.boomgate(arguments)
	if code != 0 {
		s.Fatalf("boomgate %s exits %d:\n%s", arguments, code, output)
	}
	return output
}

// drainUntil makes a plan, and follows its steps up to a line that starts with some text.
func (s *site) drainUntil(p part, plan, end string) *window {
	dumps := s.dump()
	w := s.newWindow(dumps)
	w.mayPauseMulticast = strings.Contains(s.must("change "+dumps+" --drain "+p.name+" -o "+plan), "is interrupted")
	steps, _, _ := strings.Cut(s.Read(plan+"/steps.txt"), "\n"+end)
	w.followLines(plan, steps)
	return w
}

func (w *window) runImpatiently(plan, command string) (string, error) {
	return w.Shell(plan, "sh steps.sh "+command, w.variables(fmt.Sprint("kill -HUP ", w.manager.PID()), 1)...)
}

func (w *window) wantRefusal(plan, command, message string) {
	w.Helper()
	output, err := w.runImpatiently(plan, command)
	if err == nil || !strings.Contains(output, message) {
		w.Errorf("%s: want a refusal with %q, and got %v\n%s", command, message, err, output)
	}
}

func TestAfterACableFailsAbortHasTheSitesEngineRoute(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "window", "4.")
	s.switchOff(s.cablePart(secondSpine))
	if code, _ := s.boomgate("verify " + s.dump()); code != int(exitRefuted) {
		t.Error("the file engine has routed around the cable")
	}
	w.wantRefusal("window", "back", "missing cable")

	sweeps := s.manager.Sweeps()
	if output, err := w.runImpatiently("window", "abort"); err != nil {
		t.Fatal(output)
	}
	s.manager.AwaitSweeps(sweeps + 1)
	s.must("verify " + s.dump())
}

func TestASecondDrainIsUndoneBeforeTheFirst(t *testing.T) {
	s := fatTreeSite(t)
	first := s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	second := s.drainUntil(s.switchPart(secondSpine), "second", "4.")
	s.must("verify --fail spine-0,spine-1 " + s.dump())
	first.wantRefusal("first", "back", "another plan is in force")

	for _, step := range []struct {
		*window
		plan string
	}{{window: second, plan: "second"}, {window: first, plan: "first"}} {
		step.previous = s.tablesIn(s.dump())
		step.followLines(step.plan, commandLines("back", "release", "confirm"))
	}
	if engine := s.manager.Engine(); engine != "ftree" {
		t.Errorf("%s has routed last", engine)
	}
}

func TestTheStepsStopWhereTheSubnetIsNotAsPlanned(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(secondSpine), "window", "2.")
	w.wantRefusal("window", "begin", "has begun already")
	w.wantRefusal("window", "forward", "is not in state 1")
	w.wantRefusal("window", "release", `run "back" first`)

	// This plan knows nothing of the tree, which lies on the spine that it drains.
	s.removeLiveFiles()
	dumps := s.dump()
	s.must(fmt.Sprintf("change %s/ibnetdiscover.txt %[1]s/dump_fts.txt %[1]s/opensm.conf --drain spine-0 -o blind", dumps))
	w.wantRefusal("blind", "begin", "the plan does not hold for the subnet as it is")

	s.switchOff(s.cablePart(secondSpine))
	w.wantRefusal("blind", "begin", "do not have the tables that the plan starts from")
}

func TestARackIsAddedUnderTheFileEngine(t *testing.T) {
	s := fatTreeSite(t)
	rack := s.switchPart(lastLeaf)
	s.switchOff(rack)
	s.must("route " + s.dump() + "/ibnetdiscover.txt -o tables.lfts")
	s.settings += "routing_engine file,no_fallback\nlfts_file tables.lfts\nuse_ucast_cache FALSE\n"
	s.restart(s.settings)
	s.switchOn(rack)
	s.restart(s.settings) // the rack's hosts join the group

	dumps := s.dump()
	if code, output := s.boomgate("verify " + dumps); code != int(exitRefuted) {
		t.Fatal(output)
	}
	s.must("route " + dumps + "/ibnetdiscover.txt tables.lfts --repair -o new.lfts")
	s.must("change " + dumps + " --to new.lfts -o window")
	w := s.newWindow(dumps)
	w.follow("window")
	w.wantRefusal("window", "back", "does not return")
	s.must("verify --switch-lids " + s.dump())
}

// The plan's matrix lacks the rack's switch, so the dumps do not show that its hosts have joined the group.
func TestARackIsAddedWhileAPlanIsInForce(t *testing.T) {
	s := fatTreeSite(t)
	rack := s.switchPart(lastLeaf)
	s.switchOff(rack)
	s.restart(s.settings) // or ftree's tables would keep the rack's LIDs
	s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	s.switchOn(rack)
	s.restart(s.Read("opensm.conf"))

	dumps := s.dump()
	s.must("route " + dumps + " --repair --fail spine-0 -o new.lfts --lid-matrix unused.matrix")
	s.must("change " + dumps + " --to new.lfts -o second")
	s.followRepair(dumps, "second")
	s.wantWholeWithout(s.switchPart(firstSpine))
}

func TestAStateWhoseTreesAreStillCutIsNotConfirmed(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "window", "3.")
	skipsLast := fmt.Sprintf("cmp -s trees-3.matrix ../live/*.matrix || kill -HUP %d", s.manager.PID())
	for range 2 {
		output, err := s.Shell("window", "sh steps.sh forward", w.variables("sh "+s.Save("skip.sh", skipsLast), 3)...)
		if err == nil || !strings.Contains(output, "the multicast trees are still cut") {
			t.Errorf("%v\n%s", err, output)
		}
	}

	// The dumps now show no group, so a new plan must take every host for a member.
	dumps := s.dump()
	s.must("change " + dumps + " --drain spine-0 -o again")
	if !strings.Contains(s.Read("again/evidence.json"), `"any_members":true`) {
		t.Error("the plan trusts the multicast tables")
	}
	s.followRepair(dumps, "again")
	s.wantWholeWithout(s.switchPart(firstSpine))
}
