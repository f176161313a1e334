package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a heading of a command's help, and the names of the flags under it.
type flagGroup struct{ title, names string }

// simGroups serves sim and sweep, of which each lacks some of these flags.
var simGroups = []flagGroup{
	{title: "Network and routing", names: "routers hosts table routing lanes detour fail leave-out"},
	{title: "Routers and links", names: "buffer shared-buffer one-packet flow-control ofc link-latency global-latency"},
	{title: "Traffic", names: "traffic matrix class load packet provoke"},
	{title: "Traces and synthetic applications", names: "trace workload ranks message-bytes iterations compute-ns flit-bytes cycle-ns eager-bytes placement"},
	{title: "Measuring", names: "warmup cycles seed seeds saturation precision channels"},
	{title: "Results and plots", names: "output format fresh plot x y"},
	{title: "Sharing the work", names: "jobs shard"},
	{title: "InfiniBand dumps and Ethernet captures", names: "switch-lids multicast multicast-sl lmc sl sl-to-vl ignore-absent adaptive-routing subnets settle roots"},
}

func init() { cobra.AddTemplateFunc("simFlagUsages", simFlagUsages) }

// groupSimFlags has the help of cmd list its flags under headings. Its subcommands keep the plain list.
func groupSimFlags(cmd *cobra.Command) {
	plain := cmd.UsageTemplate()
	for _, sub := range cmd.Commands() {
		sub.SetUsageTemplate(plain)
	}
	cmd.SetUsageTemplate(strings.Replace(plain, "Flags:\n{{.LocalFlags.FlagUsages", "{{simFlagUsages .LocalFlags", 1))
}

func simFlagUsages(flags *pflag.FlagSet) string {
	var sections []string
	listed := map[string]bool{}
	section := func(title string, names []string) {
		set := &pflag.FlagSet{}
		for _, name := range names {
			if flag := flags.Lookup(name); flag != nil && !listed[name] {
				listed[name] = true
				set.AddFlag(flag)
			}
		}
		if set.HasAvailableFlags() {
			sections = append(sections, title+":\n"+set.FlagUsages())
		}
	}
	for _, group := range simGroups {
		section(group.title, strings.Fields(group.names))
	}
	var all []string
	flags.VisitAll(func(f *pflag.Flag) { all = append(all, f.Name) })
	section("Other flags", all)
	return strings.Join(sections, "\n")
}
