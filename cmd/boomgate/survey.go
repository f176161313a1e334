package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/limits"
)

type surveyCommand struct {
	*app
	seed   uint64
	effort int
}

func newSurvey(a *app) *cobra.Command {
	c := &surveyCommand{app: a, effort: 1}
	cmd := &cobra.Command{
		Use:   "survey N…",
		Short: "Tabulate the best weakest pair of full meshes, and whether it is optimal",
		Long: `Survey runs "generate" for each size, or range of sizes, and prints a Markdown table of
the weakest pair: under sRINR, under bRINR with its per-node guarantee, and with --goal pair.
The last is optimal when it reaches the ceiling, above which a counting argument leaves nothing.`,
		Example: `  boomgate survey 4-12 16 32`,
		Args:    needArgs("the sizes, such as 4-12 16"),
		RunE:    c.run,
	}
	seedFlag(cmd, &c.seed, "the seed of every search")
	effortFlag(cmd, &c.effort, "search `K` times as long")
	return cmd
}

func (c *surveyCommand) run(cmd *cobra.Command, args []string) error {
	sizes, err := parseSizes(args)
	if err != nil {
		return err
	}
	rows, err := c.survey(cmd.Context(), sizes)
	if err != nil {
		return err
	}
	return c.answer(map[string]any{"sizes": rows}, func(p *printer) { p.survey(rows) })
}

func (c *surveyCommand) survey(ctx context.Context, sizes []int) ([]*surveyRow, error) {
	bar := newProgress(int64(len(sizes)), "surveying")
	defer bar.finish()

	var rows []*surveyRow
	for _, routers := range sizes {
		row, err := surveySize(ctx, routers, c.seed, c.effort)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
		bar.set(int64(len(rows)))
	}
	return rows, nil
}

// parseSizes reads numbers of routers and ranges of them, between commas or spaces.
func parseSizes(args []string) ([]int, error) {
	var sizes []int
	for item := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args, " "), ",", " ")) {
		smallest, largest, err := parseSizeRange(item)
		if err != nil {
			return nil, err
		}
		for routers := smallest; routers <= largest; routers++ {
			sizes = append(sizes, routers)
		}
	}
	if len(sizes) == 0 {
		return nil, errors.New("name the sizes, such as 4-12 16")
	}
	return sizes, nil
}

func parseSizeRange(item string) (smallest, largest int, err error) {
	ends := routerNumbers(item, "-")
	if len(ends) == 0 || len(ends) > 2 || !slices.IsSorted(ends) {
		return 0, 0, fmt.Errorf("%q is neither a number of routers nor a range such as 4-12", item)
	}
	for _, routers := range ends {
		if err := limits.CheckMesh(routers); err != nil {
			return 0, 0, err
		}
	}
	return ends[0], ends[len(ends)-1], nil
}

func (p *printer) survey(rows []*surveyRow) {
	p.line("| N | Bound | sRINR | bRINR | Best found | Ceiling | Proved optimal |")
	p.line("| ---: | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, r := range rows {
		optimal := "no"
		if r.Optimal {
			optimal = "yes"
		}
		p.line("| %d | %d | %d | %d | %d | %d | %s |", r.Routers, r.Bound, r.SRINR, r.BRINR, r.Best, r.Ceiling, optimal)
	}
}
