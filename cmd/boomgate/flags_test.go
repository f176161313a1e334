package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// probes are texts on which two grammars of one flag would differ.
var probes = []string{
	"", "0", "1", "-1", "7", "0x10", "0.5", "99999999999", "true", "30s", "2/4", "1,2",
	"0-1", "0-1,3", "0-1-2", "0@1", "0->1", "sw-3", `"open`, "file.json", "mine.star",
	"off", "static", "dynamic", "leased", "Leased", "reserved", "bubble", "wormhole", "node", "pair",
	"json", "csv", "memh", "readmemh", "opensm", "brinr", "balanced", "up-down", "min-hop", "halo",
}

func (s several[T]) unwrap() pflag.Value { return s.Value }
func (r remembered) unwrap() pflag.Value { return r.Value }

// itemValue is the value that reads one item of a flag, under any list that a sweep makes of it.
func itemValue(value pflag.Value) pflag.Value {
	wrapper, isWrapped := value.(interface{ unwrap() pflag.Value })
	if !isWrapped {
		return value
	}
	return itemValue(wrapper.unwrap())
}

// grammarOf describes how a flag is spelt, and which texts it takes. newFlag makes it anew for each.
func grammarOf(newFlag func() *pflag.Flag) string {
	var takes []string
	for _, text := range probes {
		if itemValue(newFlag().Value).Set(text) == nil {
			takes = append(takes, text)
		}
	}
	flag := newFlag()
	value := itemValue(flag.Value)
	return fmt.Sprintf("%T %s, short %q, bare %q, takes %q", value, value.Type(), flag.Shorthand, flag.NoOptDefVal, takes)
}

// twoGrammars names the flags that differ between two commands of a program.
func twoGrammars(newProgram func() *cobra.Command) []string {
	type use struct{ command, grammar string }
	firstUse := map[string]use{}
	var complaints []string

	// A flag may remember what it was given, so each probe has a program of its own.
	var programs [][]*cobra.Command
	for range len(probes) + 1 {
		programs = append(programs, allCommands(newProgram()))
	}
	for i, cmd := range programs[0] {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			unused := programs
			grammar := grammarOf(func() *pflag.Flag {
				fresh := unused[0][i].Flags().Lookup(flag.Name)
				unused = unused[1:]
				return fresh
			})

			earlier, seen := firstUse[flag.Name]
			if !seen {
				firstUse[flag.Name] = use{command: cmd.CommandPath(), grammar: grammar}
			} else if earlier.grammar != grammar {
				complaints = append(complaints, fmt.Sprintf("--%s\nin %s: %s\nin %s: %s",
					flag.Name, earlier.command, earlier.grammar, cmd.CommandPath(), grammar))
			}
		})
	}
	return complaints
}

func TestEachFlagHasOneGrammar(t *testing.T) {
	for _, complaint := range twoGrammars(func() *cobra.Command { return newRoot(new(app)) }) {
		t.Error(complaint)
	}
}

func TestASecondGrammarWouldBeFound(t *testing.T) {
	complaints := twoGrammars(func() *cobra.Command {
		stray := &cobra.Command{Use: "stray"}
		stray.Flags().Int("buffer", 0, "")
		inputFlag(stray, new(string), "fail", "")
		root := newRoot(new(app))
		root.AddCommand(stray)
		return root
	})
	for _, flag := range []string{"--buffer\n", "--fail\n"} {
		isAbout := func(complaint string) bool { return strings.HasPrefix(complaint, flag) }
		if !slices.ContainsFunc(complaints, isAbout) {
			t.Errorf("%q is not among %q", flag, complaints)
		}
	}
}

func TestABareOFCIsToldFromOneWithAKind(t *testing.T) {
	for typed, want := range map[string]string{
		"--ofc":               "--ofc=reserved",
		"--ofc --buffer 8":    "--ofc=reserved --buffer 8",
		"--ofc hyperx:4x4":    "--ofc=reserved hyperx:4x4",
		"--ofc testdata":      "--ofc=reserved testdata",
		"--ofc leased ring:4": "--ofc leased ring:4",
		"--ofc off,dynamic":   "--ofc off,dynamic",
		"--ofc leesed":        "--ofc leesed",
		"-- --ofc":            "-- --ofc",
	} {
		if got := strings.Join(completeBareOFC(strings.Fields(typed)), " "); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}
