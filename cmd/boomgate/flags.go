package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/mesh"
)

func flagNames(cmd *cobra.Command) (names []string) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return names
}

// choice is a flag that takes one of a few words, in any letter case.
type choice[S ~string] struct {
	value   *S
	options []S
}

// choiceFlag adds such a flag, with completion. Its default is what value holds.
func choiceFlag[S ~string](cmd *cobra.Command, value *S, name, usage string, options ...S) {
	c := choice[S]{value: value, options: options}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.words(), ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp))
}

func (c choice[S]) words() (words []string) {
	for _, option := range c.options {
		words = append(words, string(option))
	}
	return words
}

func (c choice[S]) String() string { return string(*c.value) }
func (c choice[S]) Type() string   { return "name" }

func (c choice[S]) Set(text string) error {
	word := S(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(c.options, word) {
		return fmt.Errorf("the choices are %s%s", strings.Join(c.words(), ", "), suggest.Hint(text, c.options))
	}
	*c.value = word
	return nil
}

// routerTuples is a flag that takes a list such as 0-1,2-5, and may be repeated.
type routerTuples struct {
	shape string // such as "A-B"
	add   func(routers []int)
}

func (t routerTuples) String() string { return "" }
func (t routerTuples) Type() string   { return t.shape + ",…" }

func (t routerTuples) Set(text string) error {
	items, err := listItems(text)
	for _, item := range items {
		parts := strings.Split(item, "-")
		routers := make([]int, len(parts))
		for i, part := range parts {
			var err error
			routers[i], err = strconv.Atoi(strings.TrimSpace(part))
			if err != nil || len(parts) != strings.Count(t.shape, "-")+1 {
				return fmt.Errorf("%q is not of the form %s, with router numbers", item, t.shape)
			}
		}
		t.add(routers)
	}
	return err
}

// listItems cuts a flag's text at commas and line ends, as when it comes from a file. Quotes keep a name whole.
func listItems(text string) (items []string, err error) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, "\r", "\n")))
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = true
	lines, err := reader.ReadAll()
	for _, item := range slices.Concat(lines...) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items, err
}

// specFlags adds the flags that describe a full mesh and the demands on it.
func specFlags(cmd *cobra.Command, spec *mesh.Spec) {
	detours := func(list *[]mesh.Detour) routerTuples {
		return routerTuples{shape: "S-M-D", add: func(r []int) {
			*list = append(*list, mesh.Detour{
				Src: r[0],
				Via: r[1],
				Dst: r[2],
			})
		}}
	}
	flags := cmd.Flags()
	flags.IntVarP(&spec.Routers, "routers", "n", 0, fmt.Sprintf("routers in the full mesh, at most %d", mesh.MaxRouters))
	flags.Var(routerTuples{shape: "A-B", add: func(r []int) { spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: r[0], B: r[1]}) }},
		"fail", "failed cables")
	flags.Var(routerTuples{shape: "R", add: func(r []int) { spec.FailedRouters = append(spec.FailedRouters, r[0]) }}, "fail-router", "failed routers")
	flags.Var(detours(&spec.Allow), "allow", "detours that must be legal")
	flags.Var(detours(&spec.Forbid), "forbid", "detours that must be illegal")
}

// needPaths is the Args of a command that reads files.
func needPaths(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s (see `%s --help`)", what, cmd.CommandPath())
		}
		return nil
	}
}

// onlyFlags is the Args of a command that takes nothing else.
func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%q belongs to no flag: the size goes after -n, and lists take commas (see `%s --help`)", args[0], cmd.CommandPath())
	}
	return nil
}
