package option

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestATextReadsWellInGoAndAsFlags(t *testing.T) {
	for _, c := range []struct {
		named         fmt.Stringer
		inGo, asFlags string
	}{
		{named: Routing, inGo: "‹ReadOptions.Routing›", asFlags: "--routing"},
		{named: Lanes.Is(1), inGo: "‹ReadOptions.Lanes=1›", asFlags: "--lanes 1"},
		{named: UnicastOnly, inGo: "‹ReadOptions.UnicastOnly›", asFlags: "--multicast=false"},
		{named: Route, inGo: "‹Route›", asFlags: "`boomgate route`"},
		{
			named:   Route.With(RouteRepair),
			inGo:    "‹Route with ReadOptions.Routing=Repair›",
			asFlags: "`boomgate route --repair`",
		},
		{
			named:   Save.With(Format.Is("opensm")),
			inGo:    "‹Verification.Save with ExportOptions.Format=opensm›",
			asFlags: "`boomgate export --format opensm`",
		},
	} {
		if got := c.named.String(); got != c.inGo {
			t.Errorf("got %q, want %q", got, c.inGo)
		}
		want := "try " + c.asFlags + "."
		if got := AsFlags("try " + c.inGo + "."); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAUsersNamesAreNotRewritten(t *testing.T) {
	names := []string{"ReadOptions.Routing", "Route", "options.csv", "‹spine›", "‹Route", "›‹", "‹Route with me›"}
	for _, name := range names {
		want := name + " needs --lanes"
		if got := AsFlags(name + " needs " + Lanes.String()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoStringOfTheLibraryHoldsAFlag(t *testing.T) {
	const module = "../.."
	flag := regexp.MustCompile(`(^|[^\w-])--[a-z][a-z-]*`)
	// These are arguments that the library and its tests give to programs that they start.
	ofOtherPrograms := regexp.MustCompile(`^"--(no-binary|lang=smt2|dump_files_dir|boomgate-script-worker)"$`)

	positions := token.NewFileSet()
	read := 0
	err := filepath.WalkDir(module, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := filepath.ToSlash(path)
		if name == module+"/cmd" || entry.Name() == "testdata" {
			return fs.SkipDir
		}
		isSource := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if !isSource || name == module+"/internal/option/flags.go" {
			return nil
		}

		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		read++
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.BasicLit)
			if ok && flag.MatchString(literal.Value) && !ofOtherPrograms.MatchString(literal.Value) {
				t.Errorf("%v: name an option of this package in %s", positions.Position(literal.Pos()), literal.Value)
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("%d files were read: %v", read, err)
	}
}
