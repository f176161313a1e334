// Boomgate-check confirms a bundle, a certificate or a refutation, as "boomgate check"
// does. It holds the readers and the checkers, and no search, verifier or simulator.
//
// It exits with 0 if the evidence holds, 1 if it does not, and 2 for bad input.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	_ "github.com/boomgate/boomgate/cmd/internal/quiet"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

const usage = "usage: boomgate-check [--json] CERTIFICATE PATH…, or boomgate-check [--json] REFUTATION, " +
	"or boomgate-check [--json] BUNDLE [PATH…]"

const (
	exitHolds = iota
	exitDoesNotHold
	exitBadInput
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		fmt.Println(usage)
		return 0
	}
	asJSON := slices.Contains(args, "--json")
	paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--json" })

	found, err := check(paths)
	if err != nil {
		fmt.Fprintln(os.Stderr, "boomgate-check:", printable(err.Error()))
		if asJSON {
			printJSON(map[string]string{"error": err.Error()})
		}
		return exitBadInput
	}

	if asJSON {
		printJSON(found)
	} else {
		printWords(found)
	}
	if !found.Holds {
		return exitDoesNotHold
	}
	return exitHolds
}

// check takes the file of evidence, and then those of the design.
func check(paths []string) (*audit.Finding, error) {
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "--") }
	if len(paths) == 0 || slices.ContainsFunc(paths, isFlag) {
		return nil, errors.New(usage)
	}
	loader := assemble.Loader{Reader: files.Reader{Seed: files.DefaultSeed}}
	return audit.Check(context.Background(), paths[0], paths[1:], loader)
}

func printWords(found *audit.Finding) {
	answer, reason := found.Headline()
	fmt.Printf("%s: %s\n", answer, printable(reason))
	for _, field := range found.Fields() {
		fmt.Printf("  %-14s %s\n", field.Label, printable(field.Text))
	}
	for _, path := range found.PassedOver {
		fmt.Println("  passed over   ", printable(path))
	}
}

// printable is a line for a person: it names flags in place of Go options, and cannot steer the terminal.
func printable(text string) string { return textio.Printable(option.AsFlags(text)) }

func printJSON(value any) {
	text, _ := json.Marshal(value)
	fmt.Println(option.AsFlags(string(text)))
}
