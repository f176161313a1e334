package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate/internal/suggest"
)

// needArgs is the Args of a command that cannot run without any.
func needArgs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s (see `%s --help`)", what, cmd.CommandPath())
		}
		return nil
	}
}

// onlyFlags is the Args of a command that takes nothing else.
func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%q belongs to no flag: the size goes after -n, and lists take commas (see `%s --help`)",
		args[0], cmd.CommandPath())
}

// explainFlagError rewords an error of the flag parser, and points to the help.
func explainFlagError(cmd *cobra.Command, err error) error {
	hint := ""
	if typed, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: "); isUnknown {
		hint = flagHint(cmd, typed)
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		flag, _, _ := strings.Cut(err.Error(), ": strconv.")
		err = fmt.Errorf("%s: %s", flag, numberProblem(number))
	}
	return fmt.Errorf("%w%s (see `%s --help`)", err, hint, cmd.CommandPath())
}

// meantFlags says what is meant by flags that are gone, or that only some commands take.
var meantFlags = map[string]string{
	"--terminals":   "--hosts",
	"--fail-router": "--fail",
	"--algorithm":   "--routing",
	"--proof":       "--certificate",
}

// flagHint suggests a flag of cmd in place of one that it lacks.
func flagHint(cmd *cobra.Command, typed string) string {
	var known []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	if meant := meantFlags[typed]; slices.Contains(known, meant) {
		typed = meant
	}
	return suggest.Hint(typed, known)
}

func numberProblem(err *strconv.NumError) string {
	switch {
	case errors.Is(err, strconv.ErrRange):
		return "it is too large"
	case err.Func == "ParseFloat":
		return "must be a number, such as 0.3"
	case err.Func == "ParseUint":
		return "must be an integer from 0"
	case err.Func == "ParseBool":
		return "must be true or false"
	}
	return "must be an integer"
}
