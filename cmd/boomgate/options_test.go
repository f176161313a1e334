package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

// optionConstants reads the values of the constants of one type in package option.
func optionConstants(t *testing.T, typeName string) []string {
	file, err := parser.ParseFile(token.NewFileSet(), "../../internal/option/option.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || spec.Type == nil || len(spec.Values) == 0 || spec.Type.(*ast.Ident).Name != typeName {
			continue
		}
		value, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
		values = append(values, value)
	}
	if len(values) == 0 {
		t.Fatalf("no constant of type %s was found", typeName)
	}
	return values
}

// allCommands lists cmd and all below it.
func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

func TestEveryOptionHasAFlagThatExists(t *testing.T) {
	commands := allCommands(newRoot(new(app)))
	for _, name := range optionConstants(t, "Name") {
		if option.Name(name) == option.Plural {
			continue
		}
		spelling := option.AsFlags(option.Name(name).String())
		flag, _, _ := strings.Cut(strings.TrimPrefix(spelling, "--"), "=")
		takesIt := func(cmd *cobra.Command) bool { return cmd.Flags().Lookup(flag) != nil }
		if !slices.ContainsFunc(commands, takesIt) {
			t.Errorf("%s is spelt %s, which no command takes", name, spelling)
		}
	}
}

func TestEveryJobHasACommandThatExists(t *testing.T) {
	commandLine := regexp.MustCompile("^`?(?:boomgate )?([a-z]+)(?: …| --([a-z]+))?`?$")
	for _, job := range optionConstants(t, "Job") {
		spelling := option.AsFlags(option.Job(job).String())
		parts := commandLine.FindStringSubmatch(spelling)
		if parts == nil {
			t.Fatalf("%s is spelt %s, which is no command line", job, spelling)
		}
		cmd, _, err := newRoot(new(app)).Find(parts[1:2])
		if err != nil {
			t.Fatal(err)
		}
		cmd.InitDefaultHelpFlag()
		if flag := parts[2]; flag != "" && cmd.Flag(flag) == nil {
			t.Errorf("%s is spelt %s, and that command has no such flag", job, spelling)
		}
	}
}

func TestEveryPublicOptionIsAField(t *testing.T) {
	structs := map[string]reflect.Type{
		"ReadOptions.":    reflect.TypeFor[boomgate.ReadOptions](),
		"RouteOptions.":   reflect.TypeFor[boomgate.RouteOptions](),
		"ExportOptions.":  reflect.TypeFor[boomgate.ExportOptions](),
		"verify.Options.": reflect.TypeFor[verify.Options](),
		"sim.Config.":     reflect.TypeFor[sim.Config](),
	}
	for _, name := range optionConstants(t, "Name") {
		for prefix, options := range structs {
			rest, isOfThese := strings.CutPrefix(name, prefix)
			if !isOfThese {
				continue
			}
			field := strings.FieldsFunc(rest, func(r rune) bool { return r == '.' || r == '=' })[0]
			if _, exists := options.FieldByName(field); !exists {
				t.Errorf("package option names %s, and there is no such field", name)
			}
		}
	}
}

func TestALibraryErrorNamesTheOption(t *testing.T) {
	_, err := boomgate.Load(t.Context(), []string{"ring:4"}, boomgate.ReadOptions{Routing: "shortest", LMC: new(1)})
	if err == nil || !strings.HasSuffix(err.Error(), "only InfiniBand dumps take ‹ReadOptions.LMC›") {
		t.Errorf("got %v", err)
	}
}
