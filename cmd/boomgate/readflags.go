package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
)

// readFlags adds the flags that say how files are read.
func readFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	flags := cmd.Flags()
	flags.BoolVar(&opt.SwitchLIDs, "switch-lids", false, "InfiniBand: also cover traffic to and from the switches' own LIDs")
	flags.BoolVar(&opt.Multicast, "multicast", false, "InfiniBand: also cover the multicast tables")
	optionalInt(cmd, &opt.LMC, "lmc", "InfiniBand: the hosts' LMC is `N`, where the topology does not state it")
	optionalInt(cmd, &opt.SL, "sl", "InfiniBand: paths that no file gives an SL use SL `N`")
	optionalInt(cmd, &opt.MulticastSL, "multicast-sl", "InfiniBand: multicast uses SL `N`")
	flags.IntSliceVar(&opt.SLToVL, "sl-to-vl", nil, "InfiniBand: every port maps SL 0, 1, … to these `LANES`; a short list repeats")
	flags.BoolVar(&opt.IgnoreAbsent, "ignore-absent", false, "InfiniBand: ports that the tables name and the topology lacks are gone")
}

// optionalInt adds a flag for which 0 is not the same as leaving it out.
func optionalInt(cmd *cobra.Command, value **int, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("not a whole number")
		}
		*value = &n
		return nil
	})
}
