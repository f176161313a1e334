package boomgate_test

import (
	"go/build"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/boomgate/boomgate"

// plumbing knows nothing of networks, and anything may import it.
var plumbing = []string{"internal/textio", "internal/safefile", "internal/suggest", "internal/words"}

// mayImport holds the other packages of the module that each may import. One
// that ends in "/..." takes in those below it. docs/architecture.md explains.
var mayImport = map[string][]string{
	"mesh":                    {},
	"fabric/...":              {"fabric"},
	"cdg":                     {},
	"numbering/...":           {"mesh", "numbering/internal/..."},
	"solver/encoding":         {"mesh"},
	"solver":                  {"mesh", "numbering", "solver/encoding", "internal/sat"},
	"route":                   {"mesh", "fabric"},
	"route/...":               {"mesh", "fabric", "route", "cdg", "numbering"},
	"verify/check":            {"fabric", "route"},
	"verify/check/refutation": {"verify/check", "solver/encoding"},
	"verify/...":              {"mesh", "fabric", "route", "cdg", "verify/check"},
	"sim/...":                 {"mesh", "fabric", "route", "sim"},

	"internal/hardware":   {"mesh", "route", "cdg"},
	"internal/infiniband": {"fabric", "route"},
	"internal/netfile":    {"fabric", "route"},
	"internal/routefile":  {"fabric", "route", "route/meshes"},
	"internal/report":     {"fabric", "route", "verify"},
	"internal/chart":      {"sim/sweep"},
	"internal/sweepfile":  {"sim/sweep"},
	"internal/study":      {".", "mesh", "numbering", "route", "sim/...", "internal/chart", "internal/sweepfile"},
	"internal/...":        {},

	".":            {"..."},
	"cmd/boomgate": {"..."},
}

func covers(pattern, pkg string) bool {
	return pattern == pkg || strings.HasSuffix(pattern, "...") && strings.HasPrefix(pkg+"/", strings.TrimSuffix(pattern, "..."))
}

// imports lists, for each package of the module, those of the module that it imports.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		} else if dir != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if pkg, err := build.ImportDir(dir, 0); err == nil {
			name := filepath.ToSlash(dir)
			all[name] = nil
			for _, path := range pkg.Imports {
				if rest, ours := strings.CutPrefix(path, module); ours {
					all[name] = append(all[name], filepath.ToSlash(filepath.Clean("."+rest)))
				}
			}
		}
		return nil
	})
	if err != nil || len(all["verify"]) == 0 {
		t.Fatalf("the packages were not found: %v", err)
	}
	return all
}

func TestImportsRunOneWay(t *testing.T) {
	for pkg, imported := range imports(t) {
		allowed, ruled := mayImport[pkg]
		for pattern := range mayImport {
			if !ruled && covers(pattern, pkg) {
				allowed, ruled = mayImport[pattern], true
			}
		}
		if !ruled {
			t.Errorf("%s has no rule", pkg)
		}
		for _, other := range imported {
			if !slices.ContainsFunc(slices.Concat(allowed, plumbing), func(pattern string) bool { return covers(pattern, other) }) {
				t.Errorf("%s imports %s", pkg, other)
			}
		}
	}
}

func TestCheckersReachNoSearch(t *testing.T) {
	all, reached := imports(t), map[string]bool{}
	for todo := []string{"verify/check", "verify/check/refutation"}; len(todo) > 0; todo = todo[1:] {
		if !reached[todo[0]] {
			reached[todo[0]], todo = true, append(todo, all[todo[0]]...)
		}
	}
	for _, pkg := range plumbing {
		delete(reached, pkg)
	}
	want := []string{"fabric", "mesh", "route", "solver/encoding", "verify/check", "verify/check/refutation"}
	if got := slices.Sorted(maps.Keys(reached)); !slices.Equal(got, want) {
		t.Errorf("the checkers rest on %v", got)
	}
}
