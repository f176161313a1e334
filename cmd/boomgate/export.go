package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/verify"
)

func init() { commands = append(commands, newExport) }

func newExport(a *app) *cobra.Command {
	var to destination
	cmd := &cobra.Command{
		Use:     "export TABLE",
		Short:   "Verify a table, and write it in another format",
		Example: `  boomgate export table.json --format csv -o routes.csv`,
		Args:    needPaths("the table to export"),
	}
	saveFlags(cmd, &to)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := to.prepare(a); err != nil {
			return err
		}
		if to.path == "" {
			return errors.New("name the file to write with -o, or the format with --format")
		}
		design, err := load(cmd.Context(), paths, boomgate.ReadOptions{})
		if err != nil {
			return err
		}
		v, err := boomgate.Verify(cmd.Context(), design, verify.Options{})
		if err != nil {
			return err
		}
		if !v.Holds() {
			return a.answerVerdict(v, func(p *printer) { p.line("Nothing was written.") })
		}
		if err := to.save(cmd.Context(), v); err != nil {
			return err
		}
		return a.answer(v, func(p *printer) { p.wrote("the proved table", to.path) })
	}
	return cmd
}
