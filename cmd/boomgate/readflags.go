package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
)

// designFlags adds the flags that make a design of files or a built-in name.
func designFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	routingFlags(cmd, opt)
	hostsFlag(cmd, &opt.Hosts)
	ofcFlags(cmd, opt)
	readFlags(cmd, opt)
}

// ofcFlags adds the flags that give a routing an OFC plan.
func ofcFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	choiceFlag(cmd, &opt.OFC, "ofc", "add a plan for opportunistic flow control", ofcKinds...)
	cmd.Flags().Var(countFlag{&opt.Buffer}, "buffer", fmt.Sprintf("for --ofc: flits of buffer behind each lane (default: as in the file's plan, or %d)", files.DefaultBuffer))
	cmd.Flags().Var(countFlag{&opt.Packet}, "packet", fmt.Sprintf("for --ofc: flits in the longest packet (default: as in the file's plan, or %d)", files.DefaultPacket))
	cmd.Flags().Var(countFlag{&opt.LinkLatency}, "link-latency", fmt.Sprintf("for --ofc: cycles between routers (default %d)", files.DefaultLinkLatency))
}

func routingFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	routingFlag(cmd, &opt.Routing, "routing", "route a network that has no routes")
	lanesFlag(cmd, &opt.Lanes)
	failFlag(cmd, &opt.Fail)
}

func failFlag(cmd *cobra.Command, words *[]string) {
	listFlagOf(cmd, words, "fail", "what has failed, as a `LIST` of cables (A-B or A@PORT), directions (A->B) and routers, by names, GUIDs or numbers")
}

// listFlagOf adds a flag that takes a list, and may be repeated.
func listFlagOf(cmd *cobra.Command, list *[]string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		items, err := listItems(text)
		*list = append(*list, items...)
		return err
	})
}

// routingChoice takes the name of a routing, or the path of a script.
type routingChoice struct{ choice[string] }

func routingFlag(cmd *cobra.Command, value *string, name, usage string) {
	names := boomgate.RoutingNames()
	cmd.Flags().Var(routingChoice{choice[string]{value: value, options: names}}, name, usage+": "+strings.Join(names, ", ")+", or a script FILE.star")
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveDefault))
}

func (c routingChoice) Set(text string) error {
	if files.IsScript(text) {
		*c.value = text
	} else if err := c.choice.Set(text); err != nil {
		return fmt.Errorf("%w; a script's name ends in .star", err)
	}
	return nil
}

func lanesFlag(cmd *cobra.Command, lanes *int) {
	cmd.Flags().Var(countFlag{lanes}, "lanes", "allow at most `K` lanes (default: the fewest on which the routing is usually safe)")
}

// hostsFlag adds -c and --hosts, which may also be called --terminals.
func hostsFlag(cmd *cobra.Command, hosts *int) {
	cmd.Flags().VarP(countFlag{hosts}, "hosts", "c", "put `C` hosts on each router or leaf of a built-in topology or a full mesh (default 1)")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "terminals" {
			return "hosts"
		}
		return pflag.NormalizedName(name)
	})
}

// countFlag takes a number from 1, so that 0 can stand for its absence.
type countFlag struct{ value *int }

func (f countFlag) String() string { return strconv.Itoa(*f.value) }
func (countFlag) Type() string     { return "int" }

func (f countFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 0, 32)
	*f.value = int(n)
	if err == nil && n < 1 {
		return errors.New("it takes 1 or more")
	}
	return err
}

// inputFlag adds a flag that names one file to read. A second would be dropped, and so is refused.
func inputFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if *path != "" && *path != text {
			return fmt.Errorf("it takes one file, and has %s already", *path)
		}
		*path = text
		return nil
	})
}

// readFlags adds the flags that say whose traffic counts, and how dumps and captures are read.
func readFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	flags := cmd.Flags()
	listFlagOf(cmd, &opt.LeaveOut, "leave-out", "hosts that send and receive nothing: a `LIST` of their names or their routers', in which * matches any text")
	listFlagOf(cmd, &opt.Subnets, "subnets", "Ethernet: keep the servers' subnets that lie within this `LIST` of prefixes")
	choiceFlag(cmd, &opt.Settle, "settle", "Ethernet: compute the routes anew, by this model (default after a failure: shortest)", "shortest", "up-down")
	flags.BoolVar(&opt.SwitchLIDs, "switch-lids", false, "InfiniBand: also cover traffic to and from the switches' own LIDs and aggregation nodes")
	choiceFlag(cmd, &opt.AdaptiveRouting, "adaptive-routing", "InfiniBand: say that adaptive routing is off, or cover every port that its rule allows", "off", "up-down", "min-hop")
	listFlagOf(cmd, &opt.Roots, "roots", "the top `SWITCHES` of --adaptive-routing or --settle up-down (default: those furthest from the hosts)")
	flags.BoolFunc("multicast", "InfiniBand: demand multicast tables, which count whenever they are given; =false leaves them out",
		func(text string) error {
			wanted, err := strconv.ParseBool(text)
			opt.Multicast = wanted
			opt.UnicastOnly = !wanted
			return err
		})
	optionalInt(cmd, &opt.LMC, "lmc", "InfiniBand: the hosts' LMC is `N`, where the topology does not state it")
	optionalInt(cmd, &opt.SL, "sl", "InfiniBand: paths that no file gives an SL use SL `N`")
	optionalInt(cmd, &opt.MulticastSL, "multicast-sl", "InfiniBand: multicast uses SL `N`")
	flags.IntSliceVar(&opt.SLToVL, "sl-to-vl", nil, "InfiniBand: every port maps SL 0, 1, … to these `LANES`; a short list repeats")
	flags.BoolVar(&opt.IgnoreAbsent, "ignore-absent", false, "InfiniBand: take ports that the tables name and the topology lacks to be gone")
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
