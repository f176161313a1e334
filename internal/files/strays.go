package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// This file accounts for what is not read, or not understood: none of it may be skipped on the way to a proof.

// stray is a file that lies with those of the design, and is not read.
type stray struct {
	input
	// isBelow is set in a folder that was passed over. That may hold anything, so only sure signs count there.
	isBelow bool
}

// noteGaps adds to the scope whatever may say more of the design than has been understood.
func (r *reading) noteGaps() {
	for _, family := range r.families {
		if family.noteGaps != nil {
			family.noteGaps(r)
		}
	}
	if !r.IsEmpty() {
		r.noteStrays()
	}
	for _, in := range r.inputs {
		if in.Notes != nil || in.Gaps != nil {
			r.Scope = r.Scope.With(notesOn(in.Source))
		}
	}
}

// notesOn is what the parser of a file has set aside, or has missed in the model.
func notesOn(source *textio.Source) route.Scope {
	var scope route.Scope
	for _, gap := range source.Gaps {
		scope.Caveats = append(scope.Caveats, route.Caveat{
			Proof:    true,
			OfRoutes: gap.OfRoutes,
			Assumed:  gap.Assumed,
			Missing:  gap.Missing,
			Supply:   gap.Supply,
		})
	}
	for _, note := range source.Notes {
		scope.Caveats = append(scope.Caveats, route.Caveat{Assumed: note, OfFiles: true})
	}
	return scope
}

// noteStrays looks at the files that were passed over, and one level into the folders.
func (r *reading) noteStrays() {
	finder := sync.OnceValue(func() *netfile.HostFinder { return netfile.NewHostFinder(r.Network()) })
	for _, path := range r.PassedOver {
		if isHidden(path) {
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			r.noteStray(path, false, finder)
		}
		for _, entry := range entries {
			r.noteStray(filepath.Join(path, entry.Name()), true, finder)
		}
	}
}

func (r *reading) noteStray(path string, isBelow bool, finder func() *netfile.HostFinder) {
	source := peekStray(path)
	if source == nil || bundle.Is(source.Head) || isBelow && r.wasNamed(path) {
		return
	}
	file := stray{input: input{Source: source}, isBelow: isBelow}

	for _, family := range r.families {
		if family.gapInStray == nil {
			continue
		}
		if gap := family.gapInStray(r, file); gap != nil {
			r.note(*gap)
			return
		}
	}
	if r.holdsNoTraffic(file.input) {
		return
	}

	findTraffic := finder().TableIn
	if isBelow {
		findTraffic = finder().RepliesIn
	}
	if line := findTraffic(source.Head); line > 0 {
		r.note(unreadTrafficGap(path, line))
	}
}

// peekStray is nil for what is hidden, or no file.
func peekStray(path string) *textio.Source {
	if isHidden(path) || !isRegularFile(path) {
		return nil
	}
	source, _ := textio.Peek(path)
	return source
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (r *reading) wasNamed(path string) bool {
	info, _ := os.Stat(path)
	for _, in := range r.inputs {
		if !in.named {
			continue
		}
		other, _ := os.Stat(in.Name)
		if os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// programEndings are those of source code, which is no table.
var programEndings = []string{"star", "sh", "bash", "py", "pl", "tcl", "go", "c", "cc", "cpp", "h", "v", "sv"}

// holdsNoTraffic reports whether a file is surely of a kind that has no traffic in it, or is our own output.
func (r *reading) holdsNoTraffic(in input) bool {
	isSlurmTopology := bytes.Contains(in.Head, []byte("SwitchName="))
	isProgram := slices.Contains(programEndings, ending(in.Name)) || bytes.HasPrefix(in.Head, []byte("#!"))
	isReport := bytes.Contains(in.Head, []byte(`<meta name="generator" content="boomgate`))
	isOurJSON := strings.HasPrefix(textio.FormatOf(in.Head), "boomgate-")
	if isSlurmTopology || isProgram || isReport || isOurJSON {
		return true
	}
	return slices.ContainsFunc(r.families, func(m *member) bool {
		return m.holdsNoTraffic != nil && m.holdsNoTraffic(in)
	})
}

func unreadTrafficGap(path string, line int) route.Caveat {
	return route.Caveat{
		Proof:   true,
		Assumed: "files that are passed over say nothing of the traffic or the routes",
		Missing: fmt.Sprintf("%s:%d may list traffic between the hosts, and is not read", path, line),
		Supply: "If " + path + " lists traffic, give it the header src,dst,class,reply and name it. " +
			"Otherwise move it away, or name the design's files in place of their folder.",
	}
}

// unnamedGap withholds a proof that would rest on a file which merely lies in a folder.
func unnamedGap(path, does, assumed string) route.Caveat {
	return route.Caveat{
		Proof:    true,
		OfRoutes: true,
		Assumed:  assumed,
		Missing:  path + " " + does + ", and is not named",
		Supply:   "Name that file after the folder, or move it away.",
	}
}
