package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/internal/encoding"
	"github.com/boomgate/boomgate/internal/safefile"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/solver"
)

type searchCommand struct {
	*app
	opt        boomgate.SearchOptions
	mesh       meshFlags
	least      int
	refutation string
	smtlib     string
	dimacs     string
}

func newSearch(a *app) *cobra.Command {
	c := &searchCommand{app: a, opt: boomgate.SearchOptions{Solver: enum.AutoSolver}}
	cmd := &cobra.Command{
		Use:   "search -n N",
		Short: "Find a numbering with a given guarantee, or prove that there is none",
		Long: `Search puts an exact question about the numberings of a full mesh to a solver, and
answers found, impossible or unknown. It uses CaDiCaL, Z3 or cvc5 if one is installed,
and otherwise its own solver. Every table found is recounted and verified.

Exit status: 0 found, 1 impossible, 2 bad input or a failed solver, 3 unknown.`,
		Example: `  boomgate search -n 7 --goal pair --min 3 -o table.json --certificate proof.json
  boomgate search -n 8 --goal pair --proof none.proof
  boomgate search -n 13 --best --hold-node --time 1m
  boomgate search -n 8 --fail 0-1,2-5 --forbid 0-2-1 --goal pair --min 2
  boomgate search -n 13 --goal pair --dimacs n13.cnf`,
		Args: onlyFlags,
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.mesh.add(cmd)
	goalFlag(cmd, &c.opt.Goal, "what is guaranteed (node, or pair with --best or --hold-node, unless given)")
	flags.IntVar(&c.least, "min", 0, "guarantee `K` legal detours (the bound, unless the mesh is damaged)")
	flags.BoolVar(&c.opt.Best, "best", false, "find the highest guarantee, or an interval that holds it")
	flags.BoolVar(&c.opt.HoldNode, "hold-node", false, "also demand the node guarantee")

	choiceFlag(cmd, &c.opt.Solver, "solver", "the solver",
		enum.AutoSolver, enum.Z3, enum.CVC5, enum.CaDiCaL, enum.Embedded)
	timeFlag(cmd, &c.opt.Time, "answer unknown after this long, such as 30s (no limit unless given)")
	seedFlag(cmd, &c.opt.Seed, "the seed of the local search")
	flags.BoolVar(&c.opt.NoLemma, "no-lemma", false, "use no counting argument, nor the facts that follow from one")
	flags.BoolVar(&c.opt.NoHeuristic, "no-heuristic", false, "do not try local search before the solver")

	flags.StringVar(&c.refutation, "proof", "", "write a refutation, for boomgate check, to this `FILE`")
	flags.StringVar(&c.smtlib, "smtlib", "", "do not solve; write the problem in SMT-LIB 2 to this `FILE`")
	flags.StringVar(&c.dimacs, "dimacs", "", "do not solve; write the problem in DIMACS to this `FILE`")
	return cmd
}

func (c *searchCommand) run(cmd *cobra.Command, _ []string) error {
	if err := c.resolve(cmd); err != nil {
		return err
	}
	if c.smtlib != "" || c.dimacs != "" {
		return c.writeFormulas(cmd.Context())
	}
	return c.search(cmd.Context())
}

// resolve completes the options, and checks the files to write.
func (c *searchCommand) resolve(cmd *cobra.Command) error {
	spec, err := c.mesh.spec()
	if err != nil {
		return err
	}
	if !c.mesh.hasSize(cmd) {
		return errors.New("give the number of routers, such as -n 7")
	}

	c.opt.Spec = spec
	c.opt.Proof = c.refutation != ""
	c.opt.Certificate = c.mesh.evidence.wantsCertificate()
	if cmd.Flags().Changed("min") {
		c.opt.Min = &c.least
	}

	if err := c.willWrite(c.refutation, c.smtlib, c.dimacs); err != nil {
		return err
	}
	return c.mesh.prepare(c.app)
}

// writtenFormulas is the answer of search when it solves nothing.
type writtenFormulas struct {
	Question solver.Question `json:"question"`
	SMTLIB   string          `json:"smtlib,omitempty"`
	DIMACS   string          `json:"dimacs,omitempty"`
}

func (c *searchCommand) writeFormulas(ctx context.Context) error {
	const unsolved = "--smtlib and --dimacs write the problem without solving it: leave out "
	if c.mesh.from != "" || c.opt.Proof || c.mesh.to.path != "" {
		return errors.New(unsolved + "--from, --proof and -o")
	}
	if c.opt.Certificate {
		return errors.New(unsolved + "--certificate")
	}
	if c.mesh.evidence.bundle != "" {
		return errors.New(unsolved + "--bundle")
	}

	question, err := c.opt.Question()
	if err != nil {
		return err
	}
	if c.opt.Best {
		return errors.New("a formula asks for one guarantee: give a minimum in place of the best")
	}
	// DIMACS has the lower limit on size, so it is the one to fail first.
	if err := c.saveDIMACS(ctx, question); err != nil {
		return err
	}
	if err := c.saveSMTLIB(ctx, question); err != nil {
		return err
	}

	written := writtenFormulas{Question: question, SMTLIB: c.smtlib, DIMACS: c.dimacs}
	return c.answer(written, func(p *printer) {
		p.line("The problem: %v", written.Question)
		p.wrote("it in DIMACS", c.dimacs)
		p.wrote("it in SMT-LIB 2", c.smtlib)
	})
}

var searchExits = map[solver.Answer]exitCode{
	solver.Found:      exitDone,
	solver.Impossible: exitRefuted,
	solver.Unknown:    exitUndecided,
}

func (c *searchCommand) search(ctx context.Context) error {
	start, err := c.mesh.loadStart(ctx, c.app)
	if err != nil {
		return err
	}
	c.opt.Start = start

	bar := newProgress(unknownTotal, "searching")
	c.opt.Progress = bar.describe
	s, err := boomgate.Search(ctx, c.opt)
	bar.finish()
	if err != nil {
		return err
	}

	if s.Verification == nil {
		c.mesh.evidence.excuseBundle(c.app, noTable)
	} else if err := c.mesh.save(ctx, s.Verification); err != nil {
		return err
	}
	if s.Refuted {
		if err := s.SaveRefutation(context.WithoutCancel(ctx), c.refutation); err != nil {
			return err
		}
	}

	return c.conclude(searchExits[s.Answer], s, func(p *printer) {
		p.searchSummary(s)
		p.conflict(s)
		c.printFindings(p, s)
		p.next(c.advice(s)...)
	})
}

func (p *printer) searchSummary(s *boomgate.Searched) {
	p.headline(searchExits[s.Answer], string(s.Answer), s.Question.String())

	decided := "decided by"
	if best := s.Best; best != nil {
		decided = "limit shown by"
		if best.Optimal {
			p.field("best", "%s per %s, proved optimal", words.Count(best.Lower, "detour"), s.Goal)
		} else {
			p.field("best", "between %d and %d detours per %s; %d was reached", best.Lower, best.Upper, s.Goal, best.Lower)
		}
	}

	switch s.DecidedBy {
	case enum.BySolver:
		p.field(decided, "the solver %s", s.Solver)
	case enum.ByCounting:
		p.field(decided, "a counting argument")
	case enum.ByHeuristic:
		p.field(decided, "local search, with no need of a solver")
	case enum.ByNeighbourhood:
		p.field(decided, "local search, and solving parts of its numbering again")
	default:
		p.field("solver", "%s", s.Solver)
		p.field("stopped", "%s", s.Why)
	}
}

// conflict prints the demands that cannot be met, if there are any.
func (p *printer) conflict(s *boomgate.Searched) {
	if len(s.Conflict) == 1 {
		p.heading("No numbering meets this demand:")
	} else if len(s.Conflict) > 1 {
		p.heading("No numbering meets these %d demands together:", len(s.Conflict))
	}
	for _, demand := range s.Conflict {
		p.line("  %s", demand.Explain())
	}
	if s.DecidedBy == enum.ByCounting {
		p.line("  (%s)", s.Why)
	}
}

// printFindings prints the table's verdict, and what was written of it and of a refutation.
func (c *searchCommand) printFindings(p *printer, s *boomgate.Searched) {
	if s.Verification != nil {
		p.line("")
		p.verdict(s.Verification)
		c.mesh.report(p)
	} else if c.opt.Certificate {
		p.line("No table was found, so no certificate was written.")
	}

	if s.Refuted {
		p.wrote("the checked refutation", c.refutation)
	} else if c.opt.Proof {
		p.line("Nothing was refuted, so no proof was written.")
	}
}

func (c *searchCommand) advice(s *boomgate.Searched) []string {
	var next []string
	switch s.Answer {
	case solver.Unknown:
		next = append(next, fmt.Sprintf("Allow more --time, try another --seed, or ask for less; "+
			"`boomgate generate -n %d --goal pair` always gives a table.", c.opt.Routers))
	case solver.Impossible:
		asksTooMuch := s.Conflict[len(s.Conflict)-1].Guarantee() && !c.opt.Best
		if asksTooMuch {
			next = append(next, "--best, in place of a minimum, finds the highest guarantee that can be met.")
		} else {
			next = append(next, "Drop one of those demands, or mend what has failed.")
		}
	}

	if len(s.Conflict) > 0 && !s.Refuted {
		next = append(next, "--proof FILE writes a refutation that `boomgate check` confirms.")
	}
	if s.Verification != nil && c.mesh.to.path == "" {
		next = append(next, "-o FILE writes the table.")
	}
	return next
}

func (c *searchCommand) saveDIMACS(ctx context.Context, q solver.Question) error {
	if c.dimacs == "" {
		return nil
	}
	formula, err := encoding.NewCNF(ctx, q, encoding.Options{NoLemma: c.opt.NoLemma})
	if err != nil {
		return err
	}
	return safefile.Write(ctx, c.dimacs, formula.WriteDIMACS)
}

func (c *searchCommand) saveSMTLIB(ctx context.Context, q solver.Question) error {
	if c.smtlib == "" {
		return nil
	}
	script, err := encoding.NewSMT(q, encoding.Options{NoLemma: c.opt.NoLemma})
	if err != nil {
		return err
	}
	return safefile.Write(ctx, c.smtlib, script.WriteScript)
}
