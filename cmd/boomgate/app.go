package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/routing/balance"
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
	// answered is set once the result is printed, so that no second JSON object follows it.
	answered bool
	// outputs are the files that the command is to write.
	outputs []string
	// postscript follows an answer in words. Beside one in JSON, it goes to standard error.
	postscript string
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

	addCommands(root, "Generate route tables:", newGenerate(a), newSearch(a), newSurvey(a), newRoute(a), newExport(a))
	addCommands(root, "Prove and check:", newVerify(a), newCheck(a), newModelCheck(a), newReport(a))
	addCommands(root, "Run a fabric:", newFailures(a), newChange(a), newCompare(a))
	addCommands(root, "Simulate:", newSim(a), newSweep(a), newTrace(a), newStudy(a))
	return root
}

// addCommands adds commands under a heading of the help.
func addCommands(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}

// run carries out one command line, and prints its error if it has one.
func run(ctx context.Context, args []string) exitCode {
	a := new(app)
	root := newRoot(a)
	root.SetArgs(completeBareOFC(args))

	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitDone
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}

	code, message := describeError(err)
	fmt.Fprintln(os.Stderr, "boomgate:", printable(message))
	// A usage error can come before --json has been parsed.
	wantsJSON := a.json || slices.Contains(args, "--json")
	if wantsJSON && !a.answered {
		_ = printJSON(map[string]string{"error": message})
	}
	return code
}

func describeError(err error) (exitCode, string) {
	message := strings.TrimSpace(err.Error())
	switch {
	case errors.Is(err, context.Canceled):
		return exitUndecided, "interrupted"
	case errors.Is(err, balance.ErrNoRoutes):
		return exitUndecided, message
	}
	return exitBadInput, message
}

// version is what the go command recorded: a tag, a pseudo-version, or "(devel)".
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" {
		return "(devel)"
	}
	return info.Main.Version
}
