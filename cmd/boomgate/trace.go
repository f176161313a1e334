package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/words"
)

type traceCommand struct {
	*app
	synthetic mpi.Synthetic
	output    string
}

func newTrace(a *app) *cobra.Command {
	c := &traceCommand{app: a, output: safefile.Stdout}
	cmd := &cobra.Command{
		Use:   "trace WORKLOAD --ranks N [-o FILE]",
		Short: "Write a synthetic application as a GOAL trace",
		Long: `Trace writes the messages of a synthetic application in LogGOPSim's GOAL text
format. "sim --trace" replays such a file; "sim --workload" needs none.

  all-to-all  every rank to every other, as in an FFT cut into slabs
  fft         all-to-all within the rows of a 2D grid, then within its columns
  halo        the six faces of each box in a periodic 3D grid
  multigrid   a V-cycle of halo exchanges on ever fewer ranks
  cg          conjugate gradient: row sums, a transposition and two dot products`,
		Example: `  boomgate trace halo --ranks 64 --iterations 10 -o halo.goal
  boomgate trace fft --ranks 64 | boomgate sim -n 8 -c 8 --routing brinr --trace -`,
		Args:      cobra.MatchAll(needArgs("the synthetic workload"), cobra.ExactArgs(1)),
		ValidArgs: asStrings(mpi.Patterns()),
		RunE:      c.run,
	}
	syntheticFlags(cmd, &c.synthetic, "ranks of the synthetic application")
	outputFlag(cmd, &c.output, "the `FILE` to write")
	return cmd
}

func (c *traceCommand) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if !cmd.Flags().Changed("ranks") || c.output == "" {
		return errors.New("give the number of ranks with --ranks, and a file or - with -o")
	}
	if err := c.willWrite(c.output); err != nil {
		return err
	}

	c.synthetic.Pattern = mpi.Pattern(strings.ToLower(args[0]))
	t, err := untilInterrupt(ctx, func() (*mpi.Program, error) { return mpi.Generate(c.synthetic) })
	if err != nil {
		return err
	}
	if err := writeTrace(ctx, c.output, t); err != nil {
		return err
	}

	messages, bytes := t.Messages()
	answer := map[string]any{
		"workload":  c.synthetic.Pattern,
		"synthetic": true,
		"ranks":     t.Ranks(),
		"messages":  messages,
		"bytes":     bytes,
	}
	return c.answer(answer, func(p *printer) {
		p.line("%v: %s, %s in all", t, words.Count(messages, "message"), words.Count(bytes, "byte"))
		p.wrote("the trace", c.output)
	})
}

func writeTrace(ctx context.Context, path string, t *mpi.Program) error {
	write := func() error {
		return safefile.Write(ctx, path, func(w io.Writer) error { return mpi.Write(w, t) })
	}
	if path != safefile.Stdout {
		return write()
	}

	// A pipe that nobody reads blocks for ever, and has no draft to remove.
	_, err := untilInterrupt(ctx, func() (struct{}, error) { return struct{}{}, write() })
	return err
}
