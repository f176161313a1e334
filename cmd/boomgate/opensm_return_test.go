package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv/ibsim"
)

// These tests are about the return from a plan to whatever routed before it, on a real OpenSM.

func TestAGroupThatFormsMeanwhileDoesNotMoveAtOnce(t *testing.T) {
	for name, c := range map[string]struct{ before, added [][]int }{
		"the first group":    {added: [][]int{allHosts}},
		"beside a small one": {before: [][]int{{0, 2}}, added: [][]int{allHosts}},
		"beside a broadcast": {before: [][]int{allHosts}, added: [][]int{{2, 4}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := fatTreeSiteWith(t, c.before)
			w := s.drainUntil(s.switchPart(firstSpine), "window", "4.")
			s.Save("groups", ibsim.GroupFile(slices.Concat(c.before, c.added)))
			s.restart(s.Read("opensm.conf"))
			w.run("window", "sh steps.sh back")
			w.wantRefusal("window", "release", "the multicast groups have changed")

			// The second try finds the matrix that the first has left.
			if output, err := s.Shell("window", "sh steps.sh cut-and-release", w.variables("false", 1)...); err == nil {
				t.Fatal(output)
			}
			w.mayPauseMulticast = true
			w.run("window", "sh steps.sh cut-and-release")
			w.run("window", "sh steps.sh confirm")
			if engine := s.manager.Engine(); engine != "ftree" {
				t.Errorf("%s has routed last", engine)
			}
		})
	}
}

func TestASiteOnFilesOfItsOwnReturnsToThem(t *testing.T) {
	s := fatTreeSite(t)
	s.must("route " + s.dump() + " -o tables.lfts --lid-matrix trees.matrix")

	s.restart(s.settings, "-R", "file,no_fallback", "-U", "tables.lfts")
	dumps := s.dump()
	s.must("change " + dumps + " --drain spine-1 -o unaware")
	s.newWindow(dumps).wantRefusal("unaware", "begin", "OpenSM runs with -R, -U or -M")

	s.settings += "routing_engine file\nlfts_file tables.lfts\nlid_matrix_dump_file trees.matrix\n"
	s.restart(s.settings)
	w := s.drainUntil(s.switchPart(secondSpine), "window", "If a cable fails")
	if engine := w.manager.Engine(); engine != "file" {
		t.Errorf("%s has routed last", engine)
	}
	w.wantRefusal("window", "abort", "no engine to fall back on")
}

func TestASecondPlanOnFilesOfTheSitesOwnCannotAbort(t *testing.T) {
	s := fatTreeSite(t)
	s.must("route " + s.dump() + " -o tables.lfts")
	s.settings += "routing_engine file,no_fallback\nlfts_file tables.lfts\n"
	s.restart(s.settings)
	s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	w := s.drainUntil(s.switchPart(secondSpine), "second", "4.")
	w.wantRefusal("second", "abort", "no engine to fall back on")
	if strings.Contains(s.Read("second/steps.txt"), "abort") {
		t.Error("the steps offer to abort")
	}
}

func TestAPlanMadeWhileASwitchIsOffReturnsToTheEarlierOne(t *testing.T) {
	s := fatTreeSite(t)
	off := s.switchPart(firstSpine)
	first := s.drainUntil(off, "first", "4.")
	s.switchOff(off)

	dumps := s.dump()
	s.must("change " + dumps + " --drain spine-1 --ignore-absent -o second")
	second := s.newWindow(dumps)
	second.mayPauseMulticast = true
	second.followLines("second", commandLines("begin", "forward", "back", "release"))

	s.switchOn(off)
	first.followLines("first", commandLines("back", "release", "confirm"))
}

func TestAPlanReturnsOnceTheGroupsAreGone(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "window", "4.")
	// Simulated hosts leave only by a restart, which clears no entries. So the cut does that first.
	s.Save("live/boomgate-plan.matrix", s.Read("window/trees-2.matrix"))
	s.manager.Sweep()
	s.Save("groups", ibsim.GroupFile(nil))
	s.Save("live/boomgate-plan.matrix", s.Read("window/trees-3.matrix"))
	s.restart(s.Read("opensm.conf"))

	w.run("window", "sh steps.sh back")
	w.wantRefusal("window", "release", "the multicast groups have changed")
}

// commandLines are some commands as steps.txt has them.
func commandLines(commands ...string) string {
	var lines string
	for _, command := range commands {
		lines += "       sh steps.sh " + command + "\n"
	}
	return lines
}

func TestAPlanThatKnowsNothingOfAnEarlierOneDoesNotBegin(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	dumps := s.dump()
	withoutSettings := fmt.Sprintf("%s/ibnetdiscover.txt %[1]s/dump_fts.txt %[1]s/multicast.txt", dumps)
	s.must("change " + withoutSettings + " --drain spine-1 -o unset")
	w.wantRefusal("unset", "begin", "another plan may be in force")

	s.Save(dumps+"/opensm.conf", s.settings)
	s.must("change " + dumps + " --drain spine-1 -o stale")
	w.wantRefusal("stale", "begin", "another plan may be in force")
}

func TestFilesThatAPlanLeftBehindAreNotLoadedAgain(t *testing.T) {
	s := fatTreeSite(t)
	s.drainUntil(s.switchPart(firstSpine), "abandoned", "4.")
	s.restart(s.settings)

	dumps := s.dump()
	w := s.newWindow(dumps)
	s.must("change " + dumps + " --drain spine-1 -o window")
	w.wantRefusal("window", "begin", "If OpenSM runs without them, remove them")
	s.removeLiveFiles()
	w.part = s.switchPart(secondSpine)
	w.follow("window")
}

func TestFilesOfAnEarlierPlanThatTheSwitchesLackAreNotPutBack(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	s.Save("live/boomgate-plan.lfts", s.Read("first/present.lfts"))

	s.must("change " + s.dump() + " --drain spine-1 -o second")
	w.run("second", "sh steps.sh begin")
	w.wantRefusal("second", "release", "what routed before is not known")
}

func TestAPlanThatHasOnlyBegunGivesWayToAnotherOnceAborted(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "first", "2.")
	w.run("first", "sh steps.sh abort")
	s.drainUntil(s.switchPart(secondSpine), "second", "4.")
	s.must("verify --fail spine-1 " + s.dump())
}

func TestAnInterruptedBeginKeepsTheFilesOfTheEarlierPlan(t *testing.T) {
	s := fatTreeSite(t)
	w := s.drainUntil(s.switchPart(firstSpine), "first", "4.")
	earlierTables := s.Read("live/boomgate-plan.lfts")
	s.must("change " + s.dump() + " --drain spine-1 -o second")
	w.run("second", "sh steps.sh begin")

	// As if it had stopped between the two files. The comment sets the earlier matrix apart from its own.
	earlierMatrix := "# earlier\n" + s.Read("second/earlier.matrix")
	s.Save("second/earlier.matrix", earlierMatrix)
	s.Save("live/boomgate-plan.matrix", earlierMatrix)
	w.run("second", "sh steps.sh begin")
	if s.Read("second/earlier.lfts") != earlierTables {
		t.Error("the plan has taken its own tables for those of the earlier one")
	}
}

func TestAScriptOfAnotherPlanDoesNotBegin(t *testing.T) {
	s := fatTreeSite(t)
	dumps := s.dump()
	s.must("change " + dumps + " --drain spine-0 -o window")
	s.must("change " + dumps + " --drain spine-1 -o other")
	s.Save("window/steps.sh", s.Read("other/steps.sh"))
	s.newWindow(dumps).wantRefusal("window", "begin", "is of another plan")
}
