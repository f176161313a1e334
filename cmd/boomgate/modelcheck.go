package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/model"
)

func newModelCheck(a *app) *cobra.Command {
	hardware := boomgate.ModelHardware{FlowControl: route.CutThrough}
	opt := model.Options{Variant: model.Correct}
	protocol := "dynamic"
	cmd := &cobra.Command{
		Use:   "modelcheck",
		Short: "Explore every state of the OFC credit protocols on a small mesh",
		Long: `Modelcheck explores every state of opportunistic flow control on three or four
routers, flit by flit, for deadlock, overflow and lost credits. Under leases it follows every
message too, and looks for starvation. It prints a shortest trace to any fault.
The broken variants show that it finds them.

Exit status: 0 no fault in any state, 1 a fault, 2 bad usage, 3 too many states.`,
		Example: `  boomgate modelcheck --ofc static --packet 2 --crl 3
  boomgate modelcheck --variant early-return
  boomgate modelcheck --ofc leased --variant past-cap
  boomgate modelcheck --flow-control wormhole --packet 2 --crl 3
  boomgate modelcheck -n 4 --parts`,
		Args: onlyFlags,
	}
	flags := cmd.Flags()
	flags.IntVarP(&hardware.Routers, "routers", "n", 3, "routers: 3 or 4")
	flags.IntVar(&hardware.Packet, "packet", 1, "flits in a packet")
	flags.IntVar(&hardware.CRL, "crl", 0, "ordinary credits of each buffer (default: one packet)")
	flags.IntVar(&hardware.CRI, "cri", 0, "credits of each illegal detour; if leased, the cap on a buffer's loans (default: one packet)")
	flags.BoolVar(&opt.Parts, "parts", false, "on four routers, explore each pair of triangles with a common channel, and each ring, alone")
	flags.IntVar(&opt.MaxStates, "max-states", model.DefaultMaxStates, "give up past this many states in one part")
	choiceFlag(cmd, &protocol, "ofc", "the protocol", ofcKinds...)
	choiceFlag(cmd, &hardware.FlowControl, "flow-control", "how packets enter buffers", route.CutThrough, route.Wormhole)
	choiceFlag(cmd, &opt.Variant, "variant", "the protocol, or a broken one", model.Correct, model.NoReservation, model.EarlyReturn, model.NoReturn, model.PastCap)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hardware.CRL = cmp.Or(hardware.CRL, hardware.Packet)
		hardware.CRI = cmp.Or(hardware.CRI, hardware.Packet)
		opt.Dynamic = protocol == "dynamic"
		hardware.Leased = protocol == "leased"
		result, err := boomgate.ModelCheck(cmd.Context(), hardware, opt)
		if err != nil {
			return err
		}
		code, answer, reason := modelVerdict(result, opt.Parts && hardware.Routers > 3)
		return a.conclude(code, result, func(p *printer) {
			p.headline(code, answer, reason)
			p.field("protocol", "%s OFC (%s), %s", protocol, opt.Variant, hardware.FlowControl)
			p.field("mesh", "%d routers; packets of %s, %d CRL, %d CRI", hardware.Routers, words.Count(hardware.Packet, "flit"), hardware.CRL, hardware.CRI)
			p.field("explored", "%s in %s", words.Count(result.States, "state"), words.Count(result.Parts, "part"))
			if result.Trace != nil {
				p.heading("A shortest trace:")
			}
			for i, step := range result.Trace {
				p.line("%4d. %s", i+1, step)
			}
		})
	}
	return cmd
}

func modelVerdict(r *model.Result, inParts bool) (code exitCode, answer, reason string) {
	switch {
	case r.Fault != "":
		return exitRefuted, string(r.Fault), r.Detail
	case !r.Complete:
		return exitUndecided, "undecided", fmt.Sprintf("no fault in %d states, but there are more; raise --max-states, or on four routers try --parts", r.States)
	case inParts:
		return exitDone, "safe in parts", "no deadlock, overflow or lost credit in any part alone; the whole mesh was not explored"
	}
	return exitDone, "safe", "no deadlock, overflow or lost credit in any state"
}
