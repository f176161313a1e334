package format

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/format/internal/infiniband"
	"github.com/boomgate/boomgate/format/internal/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file accounts for what is not read, or not understood: none of it may be skipped on the way to a proof.

// notesOn is what the reader of a file has set aside, or has missed in the model.
func notesOn(source *textio.Source) (scope route.Scope) {
	for _, gap := range source.Gaps {
		scope.Caveats = append(scope.Caveats,
			route.Caveat{Proof: true, Missing: gap.Missing, Assumed: gap.Assumed, Supply: gap.Supply, OfRoutes: gap.OfRoutes})
	}
	for _, note := range source.Notes {
		scope.Caveats = append(scope.Caveats, route.Caveat{Assumed: note, OfFiles: true})
	}
	return scope
}

// noteStrays makes a gap of each file that was passed over, and may say more of the design than was read.
func (c *reading) noteStrays() {
	if c.isEmpty() {
		return
	}
	finder := sync.OnceValue(func() *netfile.HostFinder { return netfile.NewHostFinder(c.Network()) })
	for _, path := range c.PassedOver {
		entries, err := os.ReadDir(path)
		if err != nil {
			c.noteStray(path, finder)
		}
		for i := 0; i < len(entries) && !isHidden(path); i++ {
			c.noteStrayBelow(filepath.Join(path, entries[i].Name()), finder)
		}
	}
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// peekStray is nil for what is hidden, or no file.
func peekStray(path string) *textio.Source {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || isHidden(path) {
		return nil
	}
	source, _ := textio.Peek(path)
	return source
}

func (c *reading) noteStray(path string, finder func() *netfile.HostFinder) {
	source := peekStray(path)
	switch {
	case source == nil:
	case ending(path) == "star" && c.isAnynet && c.Routing == nil && c.scriptPath == "" && c.Options.Routing == "":
		c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{Proof: true, OfRoutes: true, Assumed: "the script is not the routing",
			Missing: path + " is a routing, and is not named", Supply: "Name that script after the folder, or move it away."})
	case c.countsGroups() && !isInfiniBand(input{Source: source}) && resemblesGroups(source):
		c.noteUnreadGroups(path)
	case !isUnderstood(input{Source: source}):
		c.noteHostTable(source, finder())
	}
}

// noteStrayBelow looks into a folder that is not read. That may hold anything, so only sure signs count.
func (c *reading) noteStrayBelow(path string, finder func() *netfile.HostFinder) {
	source := peekStray(path)
	if source == nil || c.wasRead(path) {
		return
	}
	in := input{Source: source}
	hasTrees := slices.ContainsFunc(c.dumps, func(dump input) bool { return kindOfDump(dump) == infiniband.MulticastTables })
	switch {
	case netfile.HasReplies(in.Head):
		c.noteHostTable(source, finder())
	case c.countsGroups() && !hasTrees && groupRow().Match(in.Head):
		c.noteUnreadGroups(path)
	}
}

func (c *reading) countsGroups() bool { return c.isSubnet && !c.UnicastOnly && !c.SkipsGroups }

// groupRow is that of a multicast table, however it has been mangled.
var groupRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\W*0x[c-f][0-9a-f]{3}\W+(?:0x|x\b|[0-9a-f]{4})`)
})

func resemblesGroups(source *textio.Source) bool {
	return groupRow().Match(source.Head) || strings.Contains(strings.ToLower(filepath.Base(source.Name)), "mcfdbs")
}

func (c *reading) noteUnreadGroups(path string) {
	c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{Proof: true, Assumed: "there are no other multicast groups",
		Missing: path + " may hold multicast tables, and is not read", Supply: "Name that file too, or move it away."})
}

func (c *reading) wasRead(path string) bool {
	info, _ := os.Stat(path)
	for _, in := range c.inputs {
		if other, _ := os.Stat(in.Name); in.named && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

func (c *reading) noteHostTable(source *textio.Source, finder *netfile.HostFinder) {
	line := finder.TableIn(source.Head)
	if line == 0 {
		return
	}
	c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
		Proof:   true,
		Assumed: "files that are passed over say nothing of the traffic or the routes",
		Missing: fmt.Sprintf("%s:%d names hosts of this network, and is not read", source.Name, line),
		Supply: "If " + source.Name + " lists traffic, give it the header src,dst,class,reply and name it. " +
			"Otherwise move it away, or name the design's files in place of their folder.",
	})
}

// isUnderstood reports whether a file is surely of a kind that has no traffic in it, or is our own output.
func isUnderstood(in input) bool {
	kind := networkKindOf(in)
	isTopology := kind != nil && kind.topology != nil && kind != edgeListKind
	isOurs := ownMark().Match(in.Head) || netfile.IsDOT(in.Head)
	return isTopology || isOurs || isInfiniBand(in) || isImagePart(in) || ending(in.Name) == "star"
}

var ownMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bboomgate-(?:table|routes|certificate|refutation|sweep|failures|change|image|lookup)\b`)
})
