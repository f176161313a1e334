package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/testenv/ibsim"
	"github.com/boomgate/boomgate/route"
)

// window is a plan while it is carried out.
type window struct {
	*site
	part              part // that is drained, if any
	mayPauseMulticast bool

	start    *route.Forwarding
	before   health
	loopFree bool // at the start, as ibdmchk says
	previous *route.Forwarding
}

func (s *site) newWindow(dumps string) *window {
	start := s.tablesIn(dumps)
	return &window{
		site:     s,
		start:    start,
		before:   healthOf(start),
		loopFree: ibsim.Ibdmchk(s, start.WithGroupsOf(opensm.InUse(start))).IsLoopFree(),
		previous: start,
	}
}

// follow does what the steps in a plan's folder say, up to those for a failure.
func (w *window) follow(plan string) {
	steps, _, _ := strings.Cut(w.Read(plan+"/steps.txt"), "\nIf a cable fails\n")
	w.followLines(plan, steps)
	hasOwnFiles := strings.Contains(w.settings, "routing_engine file")
	if strings.Contains(steps, "steps.sh release") && !hasOwnFiles && w.manager.Engine() == "file" {
		w.Error("the site's own engine has not taken over")
	}
}

func (w *window) followLines(plan, steps string) {
	var settings string
	for line := range strings.Lines(steps) {
		command, isCommand := strings.CutPrefix(line, "       ")
		switch {
		case strings.HasPrefix(line, "   Restart OpenSM"):
			w.restart(w.settings + strings.ReplaceAll(settings, "/etc/opensm/boomgate", w.Folder+"/live"))
			w.judgeWhole("the restart")
		case strings.HasPrefix(line, "   Put the old opensm.conf back, and restart"):
			w.restart(w.settings)
			w.removeLiveFiles()
			w.judgeWhole("the second restart")
		case strings.HasPrefix(line, "   Then put the old opensm.conf back"):
			w.Save("opensm.conf", w.settings)
		case strings.HasPrefix(line, "4. Nothing needs"):
			w.work()
		case strings.HasPrefix(command, "sh ") && isCommand:
			w.run(plan, command)
		case isCommand:
			settings += command
		}
	}
}

func (s *site) removeLiveFiles() {
	if err := os.RemoveAll(filepath.Join(s.Folder, "live")); err != nil {
		s.Fatal(err)
	}
}

// variables lead the script to the test's folder and to its own OpenSM, which it waits for some seconds.
func (w *window) variables(reload string, seconds int) []string {
	return []string{
		"BOOMGATE_LIVE=" + w.Folder + "/live",
		"BOOMGATE_RELOAD=" + reload,
		fmt.Sprintf("BOOMGATE_COMMAND_LINE=%s -o args= %d", testenv.Program(w, "ps"), w.manager.PID()),
		"BOOMGATE_SETTLE=0.05",
		fmt.Sprint("BOOMGATE_PATIENCE=", seconds),
	}
}

// run runs a command of the steps. The switches are dumped whenever it has OpenSM sweep.
func (w *window) run(plan, command string) {
	hook := fmt.Sprintf("cd '%s'\n%smkdir -p seen\nmv dumps seen/$(ls seen | wc -l)\nkill -HUP %d\n",
		w.Folder, w.dumpCommands(), w.manager.PID())
	sweeps := w.manager.Sweeps()
	output, err := w.Shell(plan, command, w.variables("sh -e "+w.Save("reload.sh", hook), 30)...)
	// A drain leaves out the hosts of its switch, so it may start from a loop that needs them, and return to it.
	findsOldLoop := w.before.hasLoop[amongHosts] && strings.Contains(output, "the routes are as before")
	if err != nil && !findsOldLoop {
		w.Fatalf("%s%v\n%s", command, err, output)
	}

	seen, _ := os.ReadDir(filepath.Join(w.Folder, "seen"))
	if len(seen) > w.judged {
		w.manager.AwaitSweeps(sweeps + 1)
	}
	for ; w.judged < len(seen); w.judged++ {
		w.judge(fmt.Sprintf("state %d, in %s", w.judged, command), w.tablesIn(fmt.Sprint("seen/", w.judged)))
	}
	w.judgeWhole("the end of " + command)
}

func (w *window) judgeWhole(when string) { w.judge(when, w.tablesIn(w.dump())) }

// judge holds a dump, and any mix of it with the one before, to what held at the start.
func (w *window) judge(when string, tables *route.Forwarding) {
	w.Helper()
	now := w.judgeAlone(when, tables)
	if loop := healthOf(w.previous, tables).newLoop(w.before); loop != "" {
		w.Errorf("on the way to %s: %s", when, loop)
	}
	if now.losesMulticast(w.before, tables.Fabric()) && !w.mayPauseMulticast {
		w.Errorf("at %s: multicast is lost", when)
	}
	w.previous = tables
}

func (w *window) judgeAlone(when string, tables *route.Forwarding) health {
	w.Helper()
	now := healthOf(tables)
	if harm := now.newLoop(w.before) + now.newLoss(w.before, tables.Fabric()); harm != "" {
		w.Errorf("at %s: %s", when, harm)
	}
	// ibdmchk stops at a group that is cut in parts, so such a state is judged without multicast.
	judged := tables.WithGroupsOf(opensm.InUse(tables))
	if now.losesMulticast(w.before, tables.Fabric()) {
		judged = tables.Unicast()
	}
	if report := ibsim.Ibdmchk(w, judged); w.loopFree && !report.IsLoopFree() {
		w.Errorf("at %s, ibdmchk says:\n%s", when, report)
	}
	return now
}

// work switches the drained part off and on again.
func (w *window) work() {
	if healthOf(w.previous).losesMulticast(w.before, w.previous.Fabric()) {
		w.Error("the last state loses multicast")
	}

	w.switchOff(w.part)
	without := w.tablesIn(w.dump())
	now := w.judgeAlone("the time without "+w.part.name, without)
	if now.losesMulticast(w.before, without.Fabric()) {
		w.Errorf("multicast needs %s", w.part.name)
	}

	w.switchOn(w.part)
	if len(without.Fabric().Hosts()) < len(w.start.Fabric().Hosts()) {
		// Simulated hosts do not join their groups again by themselves. A new OpenSM reads them from its file.
		w.restart(w.Read("opensm.conf"))
	}
	w.judgeWhole("the return of " + w.part.name)
}
