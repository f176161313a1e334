package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
)

// designFlags adds all the flags that make a design of files or a built-in name.
func designFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	routingFlags(cmd, opt)
	hostsFlag(cmd, &opt.Hosts, hostsUsage)
	addedPlanFlags(cmd, opt)
	readFlags(cmd, opt)
}

func plannedFlag(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	cmd.Flags().StringVar(&opt.Planned, "planned", "",
		"compare the network with the topology in this `FILE`, and exit 1 if a part is missing or miswired")
}

// routingFlags adds the flags that route a network, or what is left of it.
func routingFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	routingFlag(cmd, &opt.Routing, "route a network that has no routes")
	lanesFlag(cmd, &opt.Lanes)
	failFlag(cmd, &opt.Fail, failUsage)
}

// readFlags adds the flags that say whose traffic counts, and how dumps and captures are read.
func readFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	namesFlag(cmd, &opt.LeaveOut, "leave-out",
		"hosts that send and receive nothing: a `LIST` of their names or their routers', in which * matches any text")
	namesFlag(cmd, &opt.Roots, "roots",
		"the top `SWITCHES` of --adaptive-routing or --settle up-down (default: those furthest from the hosts)")
	ethernetFlags(cmd, opt)
	infiniBandFlags(cmd, opt)
}

func ethernetFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	namesFlag(cmd, &opt.Subnets, "subnets",
		"Ethernet: keep the servers' subnets, or name the tunnel ends, within this `LIST` of prefixes")
	choiceFlag(cmd, &opt.Settle, "settle",
		"Ethernet: compute the routes anew, by this model (default after a failure: any that fits)",
		"shortest", "up-down")
}

func infiniBandFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	flags := cmd.Flags()
	flags.BoolVar(&opt.SwitchLIDs, "switch-lids", false,
		"InfiniBand: also cover traffic to and from the switches' own LIDs and aggregation nodes")
	choiceFlag(cmd, &opt.AdaptiveRouting, "adaptive-routing",
		"InfiniBand: say that adaptive routing is off, or cover every port that its rule allows",
		"off", "up-down", "min-hop")
	flags.BoolVar(&opt.IgnoreAbsent, "ignore-absent", false,
		"InfiniBand: take ports that the tables name and the topology lacks to be gone")

	optionalIntFlag(cmd, &opt.LMC, "lmc", "InfiniBand: the hosts' LMC is `N`, where the topology does not state it")
	optionalIntFlag(cmd, &opt.SL, "sl", "InfiniBand: paths that no file gives an SL use SL `N`")
	flags.IntSliceVar(&opt.SLToVL, "sl-to-vl", nil,
		"InfiniBand: every port maps SL 0, 1, … to these `LANES`; a short list repeats")

	optionalIntFlag(cmd, &opt.MulticastSL, "multicast-sl", "InfiniBand: multicast uses SL `N`")
	flags.BoolFunc("multicast",
		"InfiniBand: demand multicast tables, which count whenever they are given; =false leaves them out",
		func(text string) error {
			wanted, err := strconv.ParseBool(text)
			opt.Multicast = wanted
			opt.UnicastOnly = !wanted
			return err
		})
}
