package boomgate_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/boomgate/boomgate"

func page(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// layers are the folders in each row of the table in docs/architecture.md, from the top.
type layers [][]string

func readLayers(t *testing.T) layers {
	t.Helper()
	var all layers
	firstCell := regexp.MustCompile("(?m)^\\| `([^|]+)` \\|")
	for _, row := range firstCell.FindAllStringSubmatch(page(t, "docs/architecture.md"), -1) {
		all = append(all, strings.Split(row[1], "`, `"))
	}
	return all
}

// of is the row with the longest folder that holds a package, or −1.
func (l layers) of(pkg string) int {
	for {
		if i := slices.IndexFunc(l, func(folders []string) bool { return slices.Contains(folders, pkg) }); i >= 0 {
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
	t.Helper()
	all := map[string][]string{}
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if pkg, err := build.ImportDir(dir, 0); err == nil {
			all[filepath.ToSlash(dir)] = ours(pkg.Imports)
		}
		return nil
	})
	if err != nil || len(all["verify"]) == 0 {
		t.Fatalf("the packages were not found: %v", err)
	}
	return all
}

func ours(imported []string) []string {
	var folders []string
	for _, name := range imported {
		if rest, isOurs := strings.CutPrefix(name, module); isOurs {
			folders = append(folders, path.Clean("."+rest))
		}
	}
	return folders
}

func TestImportsRunDownTheLayers(t *testing.T) {
	layers := readLayers(t)
	for pkg, imported := range imports(t) {
		if layers.of(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, other := range imported {
			// The verifier judges what the searches find and the simulator runs, so it uses neither.
			isJudged := layers.of(other) < layers.of("internal/audit") && !strings.HasPrefix(other, "verify")
			if layers.of(other) < layers.of(pkg) || strings.HasPrefix(pkg, "verify") && isJudged {
				t.Errorf("%s imports %s", pkg, other)
			}
		}
	}
}

func TestTheArchitectureNamesOnlyPathsThatExist(t *testing.T) {
	paths := regexp.MustCompile("`((?:internal|cmd|route|verify|testdata)/[\\w./-]+)`")
	for _, match := range paths.FindAllStringSubmatch(page(t, "docs/architecture.md"), -1) {
		isYetToBeWritten := strings.Contains(match[1], "mine")
		if _, err := os.Stat(match[1]); err != nil && !isYetToBeWritten {
			t.Error(err)
		}
	}
}

func TestTheLibraryPageListsEveryPublicPackage(t *testing.T) {
	_, table, _ := strings.Cut(page(t, "docs/library.md"), "## The packages")
	for pkg := range imports(t) {
		isPublic := !strings.HasPrefix(pkg, "cmd/") && !slices.Contains(strings.Split(pkg, "/"), "internal")
		if isPublic && pkg != "." && !strings.Contains(table, "`"+pkg+"`") {
			t.Errorf("%s is public, and the page does not list it", pkg)
		}
	}
}

func TestTheLibraryPageShowsTestedCode(t *testing.T) {
	unindented := func(code string) string { return strings.ReplaceAll(code, "\t", "") }
	tested := unindented(page(t, "example_library_test.go"))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page(t, "docs/library.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(tested, unindented(block[1])) {
			t.Errorf("no Example has this code:\n%s", block[1])
		}
	}
}
