package infiniband

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/words"
)

// This file holds the tables against the topology on who owns each LID. Some topologies state no LMC,
// and the tables may be older or newer, so they may route LIDs whose owner is not known.

// portGUIDMark is what OpenSM's file engine looks for in a note.
const portGUIDMark = " portguid 0x"

// ownerIn finds the port GUID in the text after a row's port, or returns 0.
func ownerIn(note []byte) guid {
	s := scan{rest: note}
	if _, atGUID, found := bytes.Cut(note, []byte(portGUIDMark)); found {
		s.rest = atGUID
	} else if !s.seek("portguid 0x") {
		return 0
	}
	return s.guid()
}

// checkOwner holds the note after a row's port against the topology, and
// learns from it an LMC that the topology does not state.
func (t *tables) checkOwner(lines *textio.Lines, file string, lid int, note []byte) error {
	note = note[:min(len(note), longestLoadedLine)]
	if !t.rememberNote(lid, note) {
		return nil
	}
	id := ownerIn(note)
	if id == 0 {
		return nil
	}

	named := t.byPort[id]
	owner := t.owners[lid]
	switch {
	case owner != nil && owner == named:
		return nil
	case owner == nil && named == nil:
		if t.absent == "" {
			t.absent = fmt.Sprintf("%s routes LID %d to port %v, which %s does not have", file, lid, id, t.file)
		}
		return nil
	case owner == nil && named.mayOwn(lid):
		t.shownLMC[named] = max(t.shownLMC[named], named.lmcToOwn(lid))
		return nil
	}
	return t.wrongOwner(lines, lid, id)
}

// wrongOwner complains of a note that gives a LID to a port that does not own it.
func (t *tables) wrongOwner(lines *textio.Lines, lid int, id guid) error {
	if owner := t.owners[lid]; owner != nil {
		return lines.Errorf("LID %d belongs to port %v here, but to %v in %s; the files contradict each other",
			lid, id, owner, t.file)
	}
	named := t.byPort[id]
	return lines.Errorf("%v owns LID %d here, but not in %s, where it has LID %d; the files contradict each other",
		named, lid, t.file, named.lid)
}

// rememberNote reports whether a note on a LID is new. Every switch's table repeats the same ones.
func (t *tables) rememberNote(lid int, note []byte) bool {
	if missing := lid + 1 - len(t.notes); missing > 0 {
		t.notes = append(t.notes, make([][]byte, missing)...)
	}
	if bytes.Equal(note, t.notes[lid]) {
		return false
	}
	t.notes[lid] = append(t.notes[lid][:0], note...)
	return true
}

// unowned lists the LIDs that have a route and no owner.
func (t *tables) unowned() []int {
	var lids []int
	for lid, routed := range t.routed {
		if routed && lid > 0 && t.owners[lid] == nil {
			lids = append(lids, lid)
		}
	}
	return lids
}

// allNamed reports whether the tables name an owner for each of the LIDs.
func (t *tables) allNamed(lids []int) bool {
	isUnnamed := func(lid int) bool { return lid >= len(t.notes) || ownerIn(t.notes[lid]) == 0 }
	return !slices.ContainsFunc(lids, isUnnamed)
}

// noteOwners weighs the routed LIDs that no port owns. More LIDs only add paths,
// so they can spoil a proof, but cannot mend a loop.
func (j *joiner) noteOwners() {
	unowned := j.unicast.unowned()
	switch {
	case j.unicast.absent != "" && !j.opt.IgnoreAbsent:
		j.lack(absentPortsGap(j.unicast.absent))
	case len(unowned) > 0:
		j.noteUnowned(unowned)
	case !j.statesLMC():
		j.noteShownLMC()
	}
}

func absentPortsGap(missing string) Gap {
	return Gap{
		Proof:   true,
		Missing: missing,
		Assumed: "ports that the topology lacks are gone",
		Supply: fmt.Sprintf("Take the topology and the tables again at one time, or give %s if such ports are gone.",
			option.IgnoreAbsent),
	}
}

// noteUnowned blames the likeliest cause of such LIDs: ports without a LID, ports that have left, or an unknown LMC.
func (j *joiner) noteUnowned(unowned []int) {
	count := words.Count(len(unowned), "LID")
	routed := fmt.Sprintf("the tables route %s without a known owner, such as LID %d", count, unowned[0])
	areOfAbsentPorts := j.unicast.absent != "" && j.unicast.allNamed(unowned)

	switch {
	case j.idle > 0 && !j.opt.IgnoreAbsent:
		j.lack(Gap{
			Proof:   true,
			Missing: fmt.Sprintf("%s has %s without a LID, and %s", j.file, words.Count(j.idle, "host port"), routed),
			Assumed: "those LIDs belong to no port",
			Supply: fmt.Sprintf("Take the topology again once the subnet manager has run, "+
				"or give %s if such ports are gone.", option.IgnoreAbsent),
		})
	case j.statesLMC() && !j.opt.IgnoreAbsent:
		missing := fmt.Sprintf("the tables route %s that no port in %s owns, such as LID %d", count, j.file, unowned[0])
		j.lack(absentPortsGap(missing))
	case j.statesLMC() || areOfAbsentPorts:
		j.assume("nothing is sent to routed LIDs that no port owns (%d, such as LID %d)", len(unowned), unowned[0])
	default:
		j.lack(Gap{
			Proof:   true,
			Missing: fmt.Sprintf("%s states no LMC, and %s", j.file, routed),
			Assumed: "the LMC is 0",
			Supply:  supplyLMC(j.fittingLMC(unowned)),
		})
	}
}

// noteShownLMC is for a topology without an LMC, where every routed LID has found an owner.
func (j *joiner) noteShownLMC() {
	lmc := j.lmcOf(j.hosts[0])
	differs := func(s *station) bool { return j.lmcOf(s) != lmc }
	if !slices.ContainsFunc(j.hosts, differs) {
		j.assume("the LMC is %d: %s does not state it, but then every routed LID has an owner", lmc, j.file)
		return
	}
	j.lack(Gap{
		Proof:   true,
		Missing: j.file + " states no LMC, and the tables route more LIDs for some host ports than for others",
		Assumed: "each port owns only the LIDs that the tables give it",
		Supply:  supplyLMC(0),
	})
}

// supplyLMC says how to state the LMC, and suggests the fitting one unless that is 0.
func supplyLMC(fitting int) string {
	how := fmt.Sprintf("Add the output of plain ibnetdiscover, which states the LMC, or give %s", option.LMC.Is("N"))
	if fitting == 0 {
		return how + "."
	}
	return fmt.Sprintf("%s; these tables fit %s.", how, option.LMC.Is(fitting))
}

// fittingLMC is the least LMC under which hosts would own all of the LIDs, or 0.
func (j *joiner) fittingLMC(unowned []int) int {
	lmc := 0
	for _, lid := range unowned {
		// A port's first LID has the lowest lmc bits clear.
		for j.owners[lid>>lmc<<lmc] == nil {
			lmc++
			if lmc > maxLMC {
				return 0
			}
		}
	}
	isMisaligned := func(s *station) bool { return s.lid%(1<<lmc) != 0 }
	if slices.ContainsFunc(j.hosts, isMisaligned) {
		return 0
	}
	return lmc
}
