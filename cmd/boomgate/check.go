package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/verify/check"
)

func newCheck(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check EVIDENCE [PATH…]",
		Short: "Re-check a certificate or a refutation",
		Long: `Check replays saved evidence with a small checker that shares no code with the
searches or the graph algorithms. A certificate from "verify" needs the files that it was
made for. A refutation from "search" stands alone.

Exit status: 0 if the evidence holds, whatever it shows, and 1 if it does not.`,
		Example: `  boomgate check proof.json table.json
  boomgate check no-such-numbering.proof`,
		Args: needPaths("the certificate or refutation to check"),
		RunE: func(cmd *cobra.Command, args []string) error {
			checked, err := untilInterrupt(cmd.Context(), func() (*boomgate.Checked, error) {
				return boomgate.Check(cmd.Context(), args[0], args[1:])
			})
			if err != nil {
				return err
			}
			code, answer := exitDone, "The "+checked.Evidence+" holds"
			if !checked.Holds {
				code, answer = exitRefuted, "The "+checked.Evidence+" does not hold"
			} else if checked.Verdict != "" {
				answer += ", and shows " + string(checked.Verdict)
			}
			reason := strings.TrimPrefix(checked.Reason, check.ErrRejected.Error()+": ")
			return a.conclude(code, checked, func(p *printer) {
				p.headline(code, answer, reason)
				p.assumptions(checked.Assumptions)
			})
		},
	}
}
