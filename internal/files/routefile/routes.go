// Package routefile writes the routes of a network, and confirms each file by reading it back.
//
// Start at Read and Write, which handle boomgate's own routes file. That holds a network (network.go) and its
// routes in one of three forms (tableform.go, meshform.go, ruleform.go). The files for other programs are next
// hops (nexthops.go) with their topology (dot.go), and tables for OpenSM (opensm.go).
// meshtable.go writes the table file of one full mesh.
package routefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Format is the name that a routes file declares.
const Format = "boomgate-routes"

// The versions of a routes file. It is written in the lowest that holds it.
const (
	firstVersion = 1
	// withRules adds rules, OFC plans, lanes for detours and entries, grids, widths and the latencies of hosts' links.
	withRules = 2
	// withTechnology adds the network's technology.
	withTechnology = 3
	// withPorts adds the ports of a host and their directions, and the weights of links.
	withPorts = 4

	latestVersion = withPorts
)

// Read reads a routes file.
func Read(name string, r io.Reader) (*route.Design, error) {
	file, err := textio.ReadObject(name, r, Format, latestVersion)
	if err != nil {
		return nil, err
	}
	f, err := ReadFabric(file)
	if err != nil {
		return nil, err
	}

	keys, read := tableKeys, readTables
	if _, ok := file.Get("meshes"); ok {
		keys, read = meshKeys, readMeshes
	} else if _, ok := file.Get("rules"); ok {
		keys, read = ruleKeys, readRules
	}

	// A misspelt "lanes" would change the verdict, so no other keys are taken.
	known := slices.Concat(keys, FabricKeys, []string{"format", "version", "note"})
	if err := file.Only(known...); err != nil {
		return nil, err
	}
	return read(file, f)
}

// Write writes a routes file. The lines of the note are for people.
func Write(w io.Writer, design *route.Design, note ...string) error {
	routes, err := formOf(design)
	if err != nil {
		return err
	}

	f := design.Fabric()
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\"format\": %q, \"version\": %d", Format, max(routes.version, versionOfFabric(f)))
	if len(note) > 0 {
		writeList(out, "note", note, asJSON)
	}
	WriteFabric(out, f)
	routes.write(out)
	out.WriteString("}\n")
	return out.Flush()
}

// form is a way to write the routes of one design.
type form struct {
	version int // the lowest that has it
	write   func(*bufio.Writer)
}

// formOf picks a short form for forwarding tables and for routes within full meshes. All else is written as rules.
func formOf(design *route.Design) (form, error) {
	if err := refuseMessages(design); err != nil {
		return form{}, err
	}

	meshes := multimesh.Of(design)
	if meshes != nil && fitsMeshForm(meshes) {
		return meshForm(meshes), nil
	}
	tables := route.ForwardingOf(design)
	if tables != nil && fitsTableForm(tables) {
		return tableForm(tables), nil
	}
	return ruleForm(design)
}

// refuseMessages refuses a design that has more than the files here can state.
// Multicast is loaded from elsewhere, and is left out.
func refuseMessages(design *route.Design) error {
	if design.Messages != nil {
		return errors.New("the format has no place for requests and replies, or other messages that cause each other")
	}
	return nil
}

// Spellable refuses what rules cannot state.
// That includes a choice of flows, as the routes of the other pairs are not proved.
func Spellable(design *route.Design) error {
	if err := refuseMessages(design); err != nil {
		return err
	}

	_, statesSenders := design.Routing.(senderList)
	// Forwarding tables keep their entries for hosts that are left out, and other routings have none.
	hasUnprovedEntries := design.Scope.Only != "" && route.ForwardingOf(design) != nil
	isNarrowed := design.Scope.OmitsPairs() || hasUnprovedEntries
	if isNarrowed && !statesSenders {
		return fmt.Errorf("the format cannot state a choice of flows, and these routes are proved only for %s",
			design.Scope.Only)
	}
	return nil
}

// senderList is a rules.Table, or a hardware image, which takes its senders from one. Such a routing came with
// its list of who sends, so a file may omit the same pairs. The scope cannot tell this: it is the same
// when damage or a rewiring is laid over the table.
type senderList interface {
	Tags(src, dst fabric.TerminalID) []int32
}
