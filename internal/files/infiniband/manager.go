package infiniband

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
)

// This file finds where the subnet manager runs. Hosts ask it for paths and groups, so their traffic with it counts.

func isManagerRow(line []byte) bool { return startsWith(line, "sminfo: sm lid") }

// readManagerInfo reads the output of sminfo: "sminfo: sm lid 1 sm guid 0x2c90300a00000, activity count …".
func (d *directory) readManagerInfo(name string, r io.Reader) error {
	lines := newLines(name, r)
	for lines.Next() {
		if !isManagerRow(lines.Bytes()) {
			continue
		}
		s := scan{rest: lines.Bytes()}
		s.need("sminfo: sm lid")
		lid := s.decimal()
		s.need("sm guid")
		id := s.guid()
		s.need(",")
		if s.failed {
			return unexpected(lines, "the LID and the GUID of a subnet manager")
		}

		manager := d.byPort[id]
		if manager == nil {
			return d.notInTopology(lines, "the subnet manager's port", id)
		}
		// The LID is 0 if sminfo has asked by a directed route.
		if lid != 0 && lid != manager.lid {
			return lines.Errorf("%v has LID %d here, but LID %d in %s; the files contradict each other",
				manager, lid, manager.lid, d.file)
		}
		manager.manages = true
	}
	return lines.Err()
}

// findManagers notes the ports that any file names as a manager's.
func (j *joiner) findManagers() {
	// opensm.conf may name the port to bind to.
	bound, err := strconv.ParseUint(j.settings.all.Text("guid"), 0, 64)
	if port := j.byPort[guid(bound)]; err == nil && port != nil {
		port.manages = true
	}

	for _, s := range slices.Concat(j.hosts, j.switches) {
		if s.manages && s.lid != 0 {
			j.Site.Managers = append(j.Site.Managers, fabric.Address(s.lid))
		}
	}
}

// noteManagerLevels makes a gap of path SLs that leave out the traffic with a manager in a switch.
func (j *joiner) noteManagerLevels(m *laneMap) {
	if j.opt.SL != nil || j.opt.SwitchLIDs {
		return
	}
	hasRow := func(src fabric.TerminalID, dst fabric.Address) bool {
		return m.levels[src] != nil && m.levels[src][dst] != 0
	}

	for _, lid := range j.Tables.Served() {
		manager := j.Fabric.Owner(lid)
		for id, host := range j.Fabric.Hosts() {
			if hasRow(fabric.TerminalID(id), lid) && hasRow(manager, host.Address) {
				continue
			}
			j.lack(Gap{
				Proof:   true,
				Loop:    true,
				Missing: fmt.Sprintf("%s lacks SLs between the hosts and the subnet manager's LID %d", j.levels.file, lid),
				Assumed: "traffic with the subnet manager uses SL 0",
				Supply:  fmt.Sprintf("Add those rows, or give their SL with %s.", option.SL.Is("N")),
			})
			return
		}
	}
}
