package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/mesh"
)

func newSurvey(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "survey N…",
		Short: "Tabulate the best weakest pair of full meshes, and whether it is optimal",
		Long: `Survey runs "generate" for each size, or range of sizes, and prints a Markdown table of
the weakest pair: under sRINR, under bRINR with its per-node guarantee, and with --goal pair.
The last is optimal when it reaches the ceiling, above which a counting argument leaves nothing.`,
		Example: `  boomgate survey 4-12 16 32`,
		Args:    needPaths("the sizes, such as 4-12 16"),
	}
	seed := cmd.Flags().Uint64("seed", 1, "the seed of every search")
	effort := cmd.Flags().Int("effort", 1, "search `K` times as long")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sizes, err := parseSizes(args)
		if err != nil {
			return err
		}
		bar := newProgress(int64(len(sizes)), "surveying")
		rows := make([]*boomgate.Surveyed, len(sizes))
		for i := 0; i < len(sizes) && err == nil; i++ {
			rows[i], err = boomgate.Survey(cmd.Context(), sizes[i], *seed, *effort)
			bar.Set(int64(i + 1))
		}
		_ = bar.Finish()
		if err != nil {
			return err
		}
		return a.answer(map[string]any{"sizes": rows}, func(p *printer) { p.survey(rows) })
	}
	return cmd
}

func parseSizes(args []string) (sizes []int, err error) {
	for _, item := range strings.FieldsFunc(strings.Join(args, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || first > last {
			return nil, fmt.Errorf("%q is neither a number of routers nor a range such as 4-12", item)
		}
		if err := cmp.Or(mesh.CheckSize(first), mesh.CheckSize(last)); err != nil {
			return nil, err
		}
		for n := first; n <= last; n++ {
			sizes = append(sizes, n)
		}
	}
	if len(sizes) == 0 {
		return nil, errors.New("name the sizes, such as 4-12 16")
	}
	return sizes, nil
}

func (p *printer) survey(rows []*boomgate.Surveyed) {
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
