package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/files/infiniband"
	"github.com/boomgate/boomgate/internal/files/netfile"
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
	c.noteUnnamedImage()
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
	case ending(path) == "star" && c.isAnynet && c.Design == nil && c.scriptPath == "" && c.Options.Routing == "":
		c.noteUnnamed(path, "is a routing", "the script is not the routing")
	case c.countsGroups() && !isInfiniBand(input{Source: source}) && resemblesGroups(source):
		c.noteUnreadGroups(path)
	case !isUnderstood(input{Source: source}):
		c.noteHostTable(path, finder().TableIn(source.Head))
	}
}

// noteStrayBelow looks into a folder that is not read. That may hold anything, so only sure signs count.
func (c *reading) noteStrayBelow(path string, finder func() *netfile.HostFinder) {
	source := peekStray(path)
	switch {
	case source == nil || c.wasRead(path):
	case c.countsGroups() && groupRow().Match(source.Head) && c.firstDump(infiniband.MulticastTables) == "":
		c.noteUnreadGroups(path)
	case !isUnderstood(input{Source: source}):
		c.noteHostTable(path, finder().RepliesIn(source.Head))
	}
}

func (c *reading) countsGroups() bool { return c.isSubnet && !c.UnicastOnly }

// groupRow is that of a multicast table, however it has been mangled.
var groupRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\W*0x[c-f][0-9a-f]{3}\W+(?:0x|x\b|[0-9a-f]{4})`)
})

func resemblesGroups(source *textio.Source) bool {
	return groupRow().Match(source.Head) || strings.Contains(strings.ToLower(filepath.Base(source.Name)), "mcfdbs")
}

func (c *reading) noteUnreadGroups(path string) {
	c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
		Proof:   true,
		Assumed: "there are no other multicast groups",
		Missing: path + " may hold multicast tables, and is not read",
		Supply:  "Name that file too, or move it away.",
	})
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

// noteHostTable does nothing if the line is 0.
func (c *reading) noteHostTable(path string, line int) {
	if line == 0 {
		return
	}
	c.Scope.Caveats = append(c.Scope.Caveats, route.Caveat{
		Proof:   true,
		Assumed: "files that are passed over say nothing of the traffic or the routes",
		Missing: fmt.Sprintf("%s:%d may list traffic between the hosts, and is not read", path, line),
		Supply: "If " + path + " lists traffic, give it the header src,dst,class,reply and name it. " +
			"Otherwise move it away, or name the design's files in place of their folder.",
	})
}

// sourceEndings are those of programs, which are no tables.
var sourceEndings = []string{"star", "sh", "bash", "py", "pl", "tcl", "go", "c", "cc", "cpp", "h", "v", "sv"}

// isUnderstood reports whether a file is surely of a kind that has no traffic in it, or is our own output.
func isUnderstood(in input) bool {
	kind := networkKindOf(in)
	isSlurms := bytes.Contains(in.Head, []byte("SwitchName="))
	isTopology := isSlurms || kind != nil && kind.topology != nil && kind != edgeListKind
	isSource := slices.Contains(sourceEndings, ending(in.Name)) || bytes.HasPrefix(in.Head, []byte("#!"))
	isReport := bytes.Contains(in.Head, []byte(`<meta name="generator" content="boomgate`))
	isOurs := isReport || strings.HasPrefix(textio.FormatOf(in.Head), "boomgate-") || netfile.IsDOT(in.Head)
	return isTopology || isSource || isOurs || isInfiniBand(in) || isImagePart(in)
}

// noteUnnamedPaths keeps a few paths from taking the place of BookSim's routes between all hosts.
func (c *reading) noteUnnamedPaths(path string) {
	if c.isAnynet && c.Design.Scope.Only != "" {
		c.noteUnnamed(path, "lists the paths of only some pairs", "the other pairs send nothing")
	}
}

// noteUnnamedImage keeps an old image from taking the place of the routes that lie beside it.
func (c *reading) noteUnnamedImage() {
	isNamed := func(in input) bool { return in.named && (isImagePart(in) || isTable(in) || routesFamily.claims(in)) }
	if c.meantName != "" && c.Image.Differences != nil && !slices.ContainsFunc(c.inputs, isNamed) {
		c.noteUnnamed(c.meantName, "has other routes than the image beside it", "the image is the design")
	}
}

// noteUnnamed withholds a proof that would rest on a file which merely lies in a folder.
func (c *reading) noteUnnamed(path, does, assumed string) {
	c.Scope.Caveats = append(c.Scope.Caveats, unnamedGap(path, does, assumed))
}

func unnamedGap(path, does, assumed string) route.Caveat {
	return route.Caveat{
		Proof:    true,
		OfRoutes: true,
		Assumed:  assumed,
		Missing:  path + " " + does + ", and is not named",
		Supply:   "Name that file after the folder, or move it away.",
	}
}
