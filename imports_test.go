package boomgate_test

import (
	"go/build"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/boomgate/boomgate"

// layers are the module's folders, from the top. A package belongs to the layer
// with the longest folder that holds it, and imports only from there and below.
// docs/architecture.md has the same table.
var layers = [][]string{
	{"cmd"},
	{"."},
	{"internal/analysis", "internal/report"},
	{"internal/load"},
	{"sim", "verify"},
	{"solver", "numbering", "internal/routing"},
	{"internal/audit"},
	{"internal/assemble"},
	{"internal/files"},
	{"verify/check"},
	{"internal/encoding", "internal/meshgraph", "internal/transition", "internal/multimesh", "internal/routing/topology"},
	{"route", "fabric", "mesh", "cdg", "internal/geometry", "internal/narrowed", "internal/routelist"},
	{"internal"},
}

func layerOf(pkg string) int {
	for {
		if i := slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, pkg) }); i >= 0 {
			return i
		}
		pkg = path.Dir(pkg)
		if pkg == "." {
			return -1
		}
	}
}

// imports lists, for each package of the module, those of the module that it imports.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if pkg, err := build.ImportDir(dir, 0); err == nil {
			name := filepath.ToSlash(dir)
			all[name] = nil
			for _, imported := range pkg.Imports {
				if rest, ours := strings.CutPrefix(imported, module); ours {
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

func TestImportsRunDownTheLayers(t *testing.T) {
	for pkg, imported := range imports(t) {
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, other := range imported {
			// The verifier and the simulator judge what the searches find, and each other.
			judgesItself := strings.HasPrefix(pkg, "verify") && layerOf(other) < layerOf("internal/audit") && !strings.HasPrefix(other, "verify")
			if layerOf(other) < layerOf(pkg) || judgesItself {
				t.Errorf("%s imports %s", pkg, other)
			}
		}
	}
}
