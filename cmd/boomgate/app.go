package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/suggest"
)

// exitCode is also an error, which a command returns after printing its answer.
type exitCode int

const (
	exitDone exitCode = iota
	exitRefuted
	exitBadInput
	exitUndecided
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// app is what all commands share.
type app struct {
	json bool
	// dataOnStdout is set once standard output is taken by a file; words then go to standard error.
	dataOnStdout bool
	answered     bool
	outputs      []string
	// ofStart says what was set aside in the table of --from.
	ofStart []string
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "boomgate",
		Short: "Generate route tables, prove deadlock freedom, check hardware configurations",
		Long: `boomgate generates route tables, proves that they cannot deadlock, and checks the
configurations that hardware runs.

Exit status: 0 done or proved, 1 refuted, 2 bad input or usage, 3 undecided.`,
		Example: `  boomgate generate -n 32 --stress -o table.json
  boomgate verify table.json --certificate proof.json
  boomgate verify /var/log/opensm-dumps`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object, and nothing else, on standard output")
	root.SetFlagErrorFunc(explainFlagError)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{title: "Generate route tables:", commands: []*cobra.Command{newGenerate(a), newSearch(a), newSurvey(a), newRoute(a), newExport(a)}},
		{title: "Prove and check:", commands: []*cobra.Command{newVerify(a), newCheck(a), newModelCheck(a), newReport(a)}},
		{title: "Run a fabric:", commands: []*cobra.Command{newFailures(a), newChange(a)}},
		{title: "Simulate:", commands: []*cobra.Command{newSim(a), newSweep(a), newTrace(a), newStudy(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

func run(ctx context.Context, args []string) exitCode {
	a := new(app)
	root := newRoot(a)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return code
	}
	code := exitBadInput
	message := strings.TrimSpace(err.Error())
	if errors.Is(err, context.Canceled) {
		code, message = exitUndecided, "interrupted"
	} else if errors.Is(err, balance.ErrNoRoutes) {
		code = exitUndecided
	}
	fmt.Fprintln(os.Stderr, "boomgate:", printable(message))
	// A usage error can come before --json has been parsed.
	if (a.json || slices.Contains(args, "--json")) && !a.answered {
		_ = printJSON(map[string]string{"error": message})
	}
	return code
}

func explainFlagError(cmd *cobra.Command, err error) error {
	hint := ""
	if typed, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		hint = suggest.Hint(typed, flagNames(cmd))
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		flag, _, _ := strings.Cut(err.Error(), ": strconv.")
		wanted := map[string]string{"ParseFloat": "a number, such as 0.3", "ParseUint": "an integer from 0", "ParseBool": "true or false"}[number.Func]
		err = fmt.Errorf("%s: must be %s", flag, cmp.Or(wanted, "an integer"))
		if errors.Is(number, strconv.ErrRange) {
			err = fmt.Errorf("%s: it is too large", flag)
		}
	}
	return fmt.Errorf("%w%s (see `%s --help`)", err, hint, cmd.CommandPath())
}

// version is what the go command recorded: a tag, a pseudo-version, or "(devel)".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
