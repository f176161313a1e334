package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/textio"
)

// gatherer turns paths into inputs. It looks at each file once, however often it is named.
type gatherer struct {
	*reading
	places map[string]int // in the inputs, by absolute path
}

// gather finds the inputs among the paths and in their folders, and builds a built-in topology that they name.
func (r *reading) gather(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no files were given")
	}
	r.paths = paths
	g := gatherer{reading: r, places: map[string]int{}}
	for _, path := range paths {
		if err := g.addPath(path); err != nil {
			return err
		}
	}
	return nil
}

func (g gatherer) addPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return g.addFolder(path)
	case err != nil && isTopologyName(path):
		return g.buildTopology(path)
	}
	return g.addFile(path, true)
}

// addFolder adds the files of a folder. The folders in it are read only if a family claims them.
func (g gatherer) addFolder(folder string) error {
	isClaimed, err := g.offerFolder(folder)
	if err != nil || isClaimed {
		return err
	}

	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := g.addEntry(filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (g gatherer) addEntry(path string) error {
	if isCandidate(path) {
		// A file that cannot be read might have changed the verdict, so it is an error here too.
		return g.addFile(path, false)
	}
	isClaimed, err := g.offerFolder(path)
	if !isClaimed {
		g.passOver(path)
	}
	return err
}

func (g gatherer) addFile(path string, named bool) error {
	if i, isKnown := g.places[absolute(path)]; isKnown {
		g.inputs[i].named = g.inputs[i].named || named
		return nil
	}
	source, err := textio.Peek(path)
	if err != nil {
		return err
	}
	g.add(path, input{Source: source, named: named})
	return nil
}

// add does nothing if the path is known.
func (g gatherer) add(path string, in input) {
	key := absolute(path)
	if _, isKnown := g.places[key]; !isKnown {
		g.places[key] = len(g.inputs)
		g.inputs = append(g.inputs, in)
	}
}

// offerFolder reports whether a family has taken the folder as a whole.
func (g gatherer) offerFolder(folder string) (bool, error) {
	name := filepath.Base(folder)
	if isHidden(folder) && name != "." && name != ".." {
		return false, nil
	}

	for _, family := range g.families {
		if family.claimFolder == nil {
			continue
		}
		files, passedOver, err := family.claimFolder(folder)
		if err != nil {
			return false, err
		}
		if len(files) == 0 {
			continue
		}
		for _, in := range files {
			g.add(in.Name, in)
		}
		g.passOver(passedOver...)
		return true, nil
	}
	return false, nil
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return full
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// isCandidate reports whether an entry of a folder is to be opened: it is not hidden, and not known to be
// anything but a regular file.
func isCandidate(path string) bool {
	if isHidden(path) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// ending is that of a file's name, in lower case and without .gz.
func ending(path string) string {
	extension := filepath.Ext(strings.TrimSuffix(path, ".gz"))
	return strings.ToLower(strings.TrimPrefix(extension, "."))
}

// isTopologyName also takes a misspelt one, so that the refusal can list the right ones.
func isTopologyName(name string) bool {
	looksLikeOne := strings.Contains(name, ":") && !strings.ContainsAny(name, `/\.`)
	return topology.Known(name) || looksLikeOne
}

func (r *reading) buildTopology(name string) error {
	if err := r.refuseSecond(name); err != nil {
		return err
	}
	built, err := topology.Build(name, topology.Options{Hosts: r.Options.Hosts, Seed: r.seed})
	if err != nil {
		return err
	}

	r.builtIn = name
	r.network = built.Fabric
	if built.Dimensions != nil || built.GroupSize > 0 {
		r.Shape = &multimesh.Shape{Dimensions: built.Dimensions, GroupSize: built.GroupSize}
	}
	return nil
}
