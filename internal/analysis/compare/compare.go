// Package compare says whether the switches of a network hold what some files say, as after loading a stage.
// Start with [Files].
package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// mostListed bounds Result.Differences.
const mostListed = 1000

// Result lists what the switches have otherwise than the files.
type Result struct {
	Same bool `json:"same"`
	// Undecided says why that is not known, though nothing differs.
	Undecided string `json:"undecided,omitempty"`
	// Count counts the differences, of which Differences words the first.
	Count       int      `json:"count"`
	Differences []string `json:"differences"`
	// Compared says what each file was compared with.
	Compared []string `json:"compared"`
	// Notes name what could not be compared.
	Notes      []string     `json:"notes,omitempty"`
	Files      []files.File `json:"files"`
	PassedOver []string     `json:"passed_over,omitempty"`
}

// comparison is a Result while it is being found.
type comparison struct {
	Result
	loader assemble.Loader
	dumped *assemble.Design
	// mayBeCut says that the multicast trees reach fewer switches than a matrix would let them.
	// knowsMembers says that earlier tables tell whether they should.
	mayBeCut, knowsMembers bool
}

// Files compares the dumps of a network with each of some files:
// forwarding tables, a LID matrix, earlier multicast tables, or one topology.
func Files(ctx context.Context, loader assemble.Loader, dumps, with []string) (*Result, error) {
	c := &comparison{Result: Result{Differences: []string{}}}
	isTopology := func(path string) bool {
		// Tables for OpenSM cannot be read without their subnet, so a failure says nothing yet.
		alone, err := loader.Load(ctx, []string{path})
		return err == nil && alone.Routes == nil
	}
	if i := slices.IndexFunc(with, isTopology); i >= 0 {
		loader.Planned = with[i]
		loader.Compared = c.noteCabling
		with = slices.Delete(slices.Clone(with), i, i+1)
	}

	// The files may be for a switch that is off.
	loader.IgnoreAbsent = true
	c.loader = loader
	var err error
	c.dumped, err = loader.Load(ctx, dumps)
	if err != nil {
		return nil, err
	}
	c.Files = c.dumped.Files
	c.PassedOver = c.dumped.PassedOver

	if c.Count > 0 && len(with) > 0 {
		c.Notes = append(c.Notes, "the cables differ, so nothing else is compared")
		with = nil
	}
	for _, path := range with {
		if err := c.compareWith(ctx, path); err != nil {
			return nil, err
		}
	}
	if c.Count == 0 && c.mayBeCut && !c.knowsMembers {
		c.Undecided = "no multicast tree reaches all switches with hosts, so the trees may still be cut; " +
			"compare with earlier multicast tables too"
	}
	c.Same = c.Count == 0 && c.Undecided == ""
	return &c.Result, nil
}

// noteCabling passes over hosts that are missing, since they come and go.
func (c *comparison) noteCabling(cabling *files.Cabling) {
	for _, difference := range cabling.Differences {
		if difference.ChangesRoutes() {
			c.differ("%s: %s", difference.Kind, difference.Text)
		}
	}
	c.Compared = append(c.Compared, "the cables with "+cabling.File)
}

func (c *comparison) compareWith(ctx context.Context, path string) error {
	source, err := textio.Peek(path)
	if err != nil {
		return err
	}
	if opensm.IsMatrix(source.Head) {
		return c.compareTrees(source)
	}
	if infiniband.Recognize(source.Name, source.Head) == infiniband.MulticastTables {
		return c.compareMembers(ctx, path)
	}
	return c.compareTables(ctx, path)
}

func (c *comparison) differ(format string, args ...any) {
	c.Count++
	if c.Count <= mostListed {
		c.Differences = append(c.Differences, fmt.Sprintf(format, args...))
	}
}

func (c *comparison) compareTables(ctx context.Context, path string) error {
	held := c.dumped.Tables()
	if held == nil {
		return fmt.Errorf("%s is compared with forwarding tables, and the dumps have none", path)
	}
	other, err := c.dumped.Replacement(ctx, []string{path})
	if err != nil {
		return err
	}
	meant := other.Tables()
	if meant == nil {
		return fmt.Errorf("%s has no tables with one port for each destination", path)
	}

	f := held.Fabric()
	for a := range fabric.Address(f.Addresses()) {
		if f.Owner(a) == fabric.NoTerminal {
			continue
		}
		destination := f.Terminals()[f.Owner(a)].Name
		if f.HasLIDs() {
			destination += fmt.Sprintf(" (LID %d)", a)
		}
		if site := c.dumped.Site(); site != nil && slices.Contains(site.Untold, a) {
			c.Notes = append(c.Notes, "the dumps lack the entries for "+destination+", so those are not compared")
			continue
		}
		for r, router := range f.Routers() {
			has := entryOf(held, fabric.RouterID(r), a)
			if wanted := entryOf(meant, fabric.RouterID(r), a); has != wanted {
				c.differ("%s has %v for %s, and %s has %v", router.Name, has, destination, path, wanted)
			}
		}
	}
	c.Compared = append(c.Compared, "the unicast entries with "+path)
	return nil
}

// entry is what a table says of one address.
type entry struct {
	port fabric.Port
	lane fabric.Lane
}

func entryOf(tables *route.Forwarding, r fabric.RouterID, a fabric.Address) entry {
	return entry{port: tables.Port(r, a), lane: tables.Lane(r, a)}
}

func (e entry) String() string {
	switch {
	case e.port == fabric.NoPort:
		return "no entry"
	case e.lane > 0:
		return fmt.Sprintf("port %d, lane %d", e.port, e.lane)
	}
	return fmt.Sprintf("port %d", e.port)
}
