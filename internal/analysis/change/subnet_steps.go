package change

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// This file words the steps by which an operator takes OpenSM through a plan.

// StepsName is that of the file of a plan that an operator reads.
const StepsName = "steps.txt"

// OpenSM loads two files from a folder, unless the operator names another. No site calls files of its own so.
const (
	liveFolder = "/etc/opensm/boomgate"
	liveTables = "boomgate-plan.lfts"
	liveMatrix = "boomgate-plan.matrix"
)

// Steps is what a plan for an InfiniBand subnet adds to its stages.
type Steps struct {
	// Covers is the traffic that is proved free of loops from the change to the file engine on.
	Covers      string   `json:"covers"`
	Assumptions []string `json:"assumptions"`
	// Settings are the lines that opensm.conf needs.
	Settings []string `json:"settings"`
	// States are the files to load, in their order.
	States []changeplan.State `json:"states"`
	// Lost counts the LIDs that some port reaches now, and cannot at some moment.
	Lost int `json:"lost"`
	// MulticastPauses says that some members get no multicast between two steps.
	MulticastPauses bool `json:"multicast_pauses"`
	// Returns says that the way back to the present tables is part of the plan.
	Returns bool `json:"returns"`
}

// describeProcedure fills in what a person needs to know of a proved procedure.
func (r *Result) describeProcedure(harm changeplan.Harm) {
	s := r.subnet
	r.OpenSM = &Steps{
		Covers:          s.Covers(s.traffic),
		Settings:        s.settings(),
		States:          r.evidence.OpenSM.States,
		Lost:            len(harm.Lost),
		MulticastPauses: harm.MulticastPauses,
		Returns:         r.Before != verify.Broken,
	}
	r.OpenSM.Assumptions = s.assumptions(r.OpenSM.Returns)

	settings := s.Site().Settings
	if settings.IsOn("use_ucast_cache") {
		r.notef("%v, under which OpenSM would load no stage; the steps turn it off, with a restart",
			settings["use_ucast_cache"])
	}
	if s.traffic == changeplan.OfHosts {
		r.notef("the traffic between hosts and switches has a credit loop already, so the stages are not proved for it")
	}
	var switches []string
	for _, lid := range harm.Lost {
		if int(s.Network().Owner(lid)) >= len(s.Network().Hosts()) {
			switches = append(switches, nameOfAddress(s.Network(), lid))
		}
	}
	if switches != nil {
		r.notef("traffic pauses for these switches too: %s", shortList(switches))
	}
}

func (s *subnetPlan) assumptions(returns bool) []string {
	all := []string{proofs.StagesDrain}
	switch {
	case s.IsUnicastOnly():
		all = append(all, fmt.Sprintf("nothing is sent to multicast groups, as %s says", option.UnicastOnly))
	case !s.Site().ListsGroups:
		all = append(all, "the switches have no multicast tree at the start; the first step looks for any")
	case !s.coversAnyGroup():
		all = append(all, changeplan.KeepsMembers)
	}
	if s.Site().Settings == nil {
		all = append(all, "OpenSM does not run its file engine now; the steps stop if it does, and ask for opensm.conf")
	}
	for _, lid := range s.Site().Untold {
		if s.Network().Owner(lid) != fabric.NoTerminal {
			all = append(all, fmt.Sprintf("nothing is sent to %s during the first step, as the dumps lack its entries",
				nameOfAddress(s.Network(), lid)))
		}
	}
	if (returns || s.restartsFirst()) && !s.hasOwnFiles() {
		all = append(all, "for the same cables and groups, the site's own engine gives the same tables and trees again")
	}
	return all
}

// isOnEarlierPlan reports whether OpenSM runs with the settings that the steps of a plan give it.
func (s *subnetPlan) isOnEarlierPlan() bool {
	settings := s.Site().Settings
	return settings.LoadsFiles() && filepath.Base(settings.Text("lid_matrix_dump_file")) == liveMatrix
}

// hasOwnFiles reports whether the site's engine is the file engine, with other files than those of a plan.
func (s *subnetPlan) hasOwnFiles() bool {
	return s.Site().Settings.LoadsFiles() && !s.isOnEarlierPlan()
}

// settings keeps the site's engines behind the file engine. They take over, without a restart, once the files are gone.
func (s *subnetPlan) settings() []string {
	engines := s.Site().Settings.Engines()
	switch {
	case engines == nil:
		engines = []string{"file", "YOUR_PRESENT_ENGINES"}
	case s.hasOwnFiles():
		engines = []string{"file", "no_fallback"}
	case engines[0] != "file":
		engines = slices.Insert(engines, 0, "file")
	}

	lines := []string{
		"routing_engine " + textio.Printable(strings.Join(engines, ",")),
		"lfts_file " + path.Join(liveFolder, liveTables),
		"lid_matrix_dump_file " + path.Join(liveFolder, liveMatrix),
		"use_ucast_cache FALSE",
	}
	if s.IsAdaptive() {
		lines = append(lines, "ar_sl_mask 0x0000")
	}
	return lines
}

var (
	//go:embed steps.txt.tmpl
	stepsText string
	//go:embed steps.sh.tmpl
	scriptText string
)

// stepFacts is what the two templates are filled in with. The script takes nothing that comes from a user's files.
type stepFacts struct {
	*Steps
	Live, LiveTables, LiveMatrix, Warning string
	// Last is the number of the last state.
	Last int
	// Cut names the matrices whose trees leave members out.
	Cut []string

	// Partial names those, and the ones that would leave out members that join later.
	Partial []string
	// HasFallback says that some engine takes over once the files are gone.
	HasFallback bool

	Drains, LeavesHostsOut, Adaptive, HasOwnFiles, HasSettings, RestartsFirst, FollowsAPlan bool
}

func (r *Result) stepFacts() stepFacts {
	s := r.subnet
	facts := stepFacts{
		Steps:          r.OpenSM,
		Live:           liveFolder,
		LiveTables:     liveTables,
		LiveMatrix:     liveMatrix,
		Warning:        r.Warning,
		Last:           len(r.OpenSM.States) - 1,
		HasFallback:    s.Site().Settings == nil || s.Site().Settings.NamesOtherEngine(),
		Drains:         sizeOf(s.drained) > 0,
		LeavesHostsOut: len(s.EvidenceOptions().LeaveOut) > 0,
		Adaptive:       s.IsAdaptive(),
		HasOwnFiles:    s.hasOwnFiles(),
		RestartsFirst:  s.restartsFirst(),
		FollowsAPlan:   s.isOnEarlierPlan(),
		HasSettings:    s.Site().Settings != nil,
	}
	for i, step := range slices.Concat(s.opening, s.closing) {
		if s.cuts(step) {
			facts.Cut = append(facts.Cut, matrixName(i))
		}
		if step.matrix.Trees(s.Network(), opensm.Broadcast(s.Network())).LeavesOut {
			facts.Partial = append(facts.Partial, matrixName(i))
		}
	}
	return facts
}

// writerOf fills in a template.
func (facts stepFacts) writerOf(text string) func(io.Writer) error {
	return func(w io.Writer) error { return template.Must(template.New("").Parse(text)).Execute(w, facts) }
}

// stepFiles lists what a plan for OpenSM has beside its stages and evidence, and ties the script to that evidence.
func (r *Result) stepFiles() ([]safefile.File, error) {
	facts := r.stepFacts()
	writeScript := facts.writerOf(scriptText)
	var script bytes.Buffer
	if err := writeScript(&script); err != nil {
		return nil, err
	}
	r.evidence.OpenSM.Script = changeplan.ScriptDigest(script.Bytes())

	all := []safefile.File{
		{Name: StepsName, Write: facts.writerOf(stepsText)},
		{Name: changeplan.ScriptName, Write: writeScript},
		{Name: presentName, Write: r.writePresent},
	}
	for i, step := range slices.Concat(r.subnet.opening, r.subnet.closing) {
		all = append(all, safefile.File{Name: matrixName(i), Write: step.matrix.Write})
	}
	return all, nil
}

func (r *Result) writePresent(w io.Writer) error {
	var conditions files.Conditions
	conditions.Add("these are the tables that a plan starts from, and are loaded only as its " + StepsName + " says")
	present := files.Output{Routes: route.DesignOf(r.subnet.first), Conditions: conditions}
	return present.Write(w, files.WriteOptions{Format: files.OpenSM})
}
