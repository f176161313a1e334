package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/solver"
)

type searchCommand struct {
	*app
	opt                         boomgate.SearchOptions
	to                          destination
	from, proof, smtlib, dimacs string
}

func newSearch(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search -n N",
		Short: "Find a numbering with a given guarantee, or prove that there is none",
		Long: `Search puts an exact question about the numberings of a full mesh to a solver, and
answers found, impossible or unknown. It uses CaDiCaL, Z3 or cvc5 if one is installed,
and otherwise its own solver. Every table found is recounted and verified.

Exit status: 0 found, 1 impossible, 2 bad input or a failed solver, 3 unknown.`,
		Example: `  boomgate search -n 7 --goal pair --min 3 -o table.json
  boomgate search -n 8 --goal pair --proof none.proof
  boomgate search -n 13 --best --hold-node --time 1m
  boomgate search -n 8 --fail 0-1,2-5 --forbid 0-2-1 --goal pair --min 2
  boomgate search -n 13 --goal pair --dimacs n13.cnf`,
		Args: onlyFlags,
	}
	c := &searchCommand{app: a, opt: boomgate.SearchOptions{Solver: solver.Auto}}
	flags := cmd.Flags()
	specFlags(cmd, &c.opt.Spec)
	choiceFlag(cmd, &c.opt.Goal, "goal", "what is guaranteed (node, or pair with --best or --hold-node, unless given)", mesh.Node, mesh.Pair)
	least := flags.Int("min", 0, "guarantee `K` legal detours (the bound, unless the mesh is damaged)")
	flags.BoolVar(&c.opt.Best, "best", false, "find the highest guarantee, or an interval that holds it")
	flags.BoolVar(&c.opt.HoldNode, "hold-node", false, "also demand the node guarantee")
	choiceFlag(cmd, &c.opt.Solver, "solver", "the solver", solver.Auto, solver.Z3, solver.CVC5, solver.CaDiCaL, solver.Embedded)
	flags.DurationVar(&c.opt.Time, "time", 0, "answer unknown after this long, such as 30s (no limit unless given)")
	flags.StringVar(&c.proof, "proof", "", "write a refutation, for boomgate check, to this `FILE`")
	flags.BoolVar(&c.opt.NoLemma, "no-lemma", false, "use no counting argument, nor the facts that follow from one")
	flags.BoolVar(&c.opt.NoHeuristic, "no-heuristic", false, "do not try local search before the solver")
	inputFlag(cmd, &c.from, "from", "start from this `TABLE` or route list, and keep its failures")
	flags.Uint64Var(&c.opt.Seed, "seed", 1, "the seed of the local search")
	flags.StringVar(&c.smtlib, "smtlib", "", "do not solve; write the problem in SMT-LIB 2 to this `FILE`")
	flags.StringVar(&c.dimacs, "dimacs", "", "do not solve; write the problem in DIMACS to this `FILE`")
	saveFlags(cmd, &c.to)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.Changed("routers") && c.from == "" {
			return errors.New("give the number of routers, such as -n 7")
		}
		if flags.Changed("min") {
			c.opt.Min = least
		}
		if err := cmp.Or(c.to.prepare(a), a.willWrite(c.proof, c.smtlib, c.dimacs), a.spare(c.to.opt.PortMap)); err != nil {
			return err
		}
		if c.smtlib != "" || c.dimacs != "" {
			return c.writeFormulas(cmd.Context())
		}
		return c.search(cmd.Context())
	}
	return cmd
}

func (c *searchCommand) writeFormulas(ctx context.Context) (err error) {
	if c.from != "" || c.proof != "" || c.to.path != "" {
		return errors.New("--smtlib and --dimacs write the problem without solving it: leave out --from, --proof and -o")
	}
	written := struct {
		Question solver.Question `json:"question"`
		SMTLIB   string          `json:"smtlib,omitempty"`
		DIMACS   string          `json:"dimacs,omitempty"`
	}{SMTLIB: c.smtlib, DIMACS: c.dimacs}
	// DIMACS has the lower limit on size, so it is the one to fail first.
	if c.dimacs != "" {
		written.Question, err = boomgate.SaveFormula(ctx, c.dimacs, boomgate.DIMACS, c.opt)
	}
	if c.smtlib != "" && err == nil {
		written.Question, err = boomgate.SaveFormula(ctx, c.smtlib, boomgate.SMTLIB, c.opt)
	}
	if err != nil {
		return err
	}
	return c.answer(written, func(p *printer) {
		p.line("The problem: %v", written.Question)
		p.wrote("it in DIMACS", c.dimacs)
		p.wrote("it in SMT-LIB 2", c.smtlib)
	})
}

var searchExits = map[solver.Answer]exitCode{solver.Found: exitDone, solver.Impossible: exitRefuted, solver.Unknown: exitUndecided}

func (c *searchCommand) search(ctx context.Context) (err error) {
	if c.opt.Start, err = c.loadStart(ctx, c.from, c.to); err != nil {
		return err
	}
	bar := newProgress(-1, "searching")
	c.opt.Proof = c.proof != ""
	c.opt.Progress = bar.Describe
	s, err := boomgate.Search(ctx, c.opt)
	_ = bar.Finish()
	// The best so far is written after an interrupt too.
	ctx = context.WithoutCancel(ctx)
	if err == nil && s.Verification != nil {
		s.Assumptions = append(s.Assumptions, c.ofStart...)
		err = c.to.save(ctx, s.Verification)
	}
	if err == nil && s.Refuted {
		err = s.SaveRefutation(ctx, c.proof)
	}
	if err != nil {
		return err
	}
	return c.conclude(searchExits[s.Answer], s, func(p *printer) {
		c.summary(p, s)
		c.evidence(p, s)
		c.advice(p, s)
	})
}

func (c *searchCommand) summary(p *printer, s *boomgate.Searched) {
	p.headline(searchExits[s.Answer], string(s.Answer), s.Question.String())
	if b := s.Best; b != nil && b.Optimal {
		p.field("best", "%s per %s, proved optimal", words.Count(b.Lower, "detour"), s.Goal)
	} else if b != nil {
		p.field("best", "between %d and %d detours per %s; %d was reached", b.Lower, b.Upper, s.Goal, b.Lower)
	}
	decided := "decided by"
	if s.Best != nil {
		decided = "limit shown by"
	}
	switch s.DecidedBy {
	case solver.BySolver:
		p.field(decided, "the solver %s", s.Solver)
	case solver.ByCounting:
		p.field(decided, "a counting argument")
	case solver.ByHeuristic:
		p.field(decided, "local search, with no need of a solver")
	case solver.ByNeighbourhood:
		p.field(decided, "local search, and solving parts of its numbering again")
	default:
		p.field("solver", "%s", s.Solver)
		p.field("stopped", "%s", s.Why)
	}
}

func (c *searchCommand) evidence(p *printer, s *boomgate.Searched) {
	if len(s.Conflict) == 1 {
		p.heading("No numbering meets this demand:")
	} else if len(s.Conflict) > 1 {
		p.heading("No numbering meets these %d demands together:", len(s.Conflict))
	}
	for _, d := range s.Conflict {
		p.line("  %s", d.Explain())
	}
	if s.DecidedBy == solver.ByCounting {
		p.line("  (%s)", s.Why)
	}
	if s.Verification != nil {
		p.line("")
		p.verdict(s.Verification)
		c.to.report(p)
	}
	if s.Refuted {
		p.wrote("the checked refutation", c.proof)
	} else if c.proof != "" {
		p.line("Nothing was refuted, so no proof was written.")
	}
}

func (c *searchCommand) advice(p *printer, s *boomgate.Searched) {
	var next []string
	switch {
	case s.Answer == solver.Unknown:
		next = append(next, fmt.Sprintf("Allow more --time, try another --seed, or ask for less; `boomgate generate -n %d --goal pair` always gives a table.", c.opt.Routers))
	case s.Answer == solver.Impossible && s.Conflict[len(s.Conflict)-1].Guarantee() && !c.opt.Best:
		next = append(next, "--best, in place of a minimum, finds the highest guarantee that can be met.")
	case s.Answer == solver.Impossible:
		next = append(next, "Drop one of those demands, or mend what has failed.")
	}
	if len(s.Conflict) > 0 && !s.Refuted {
		next = append(next, "--proof FILE writes a refutation that `boomgate check` confirms.")
	}
	if s.Verification != nil && c.to.path == "" {
		next = append(next, "-o FILE writes the table.")
	}
	p.next(next...)
}
