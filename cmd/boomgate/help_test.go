package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEverySimFlagHasOneGroup(t *testing.T) {
	var grouped, offered []string
	for _, group := range simGroups {
		grouped = append(grouped, strings.Fields(group.names)...)
	}
	for _, name := range []string{"sim", "sweep"} {
		cmd, _, err := newRoot(new(app)).Find([]string{name})
		if err != nil {
			t.Fatal(err)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { offered = append(offered, f.Name) })
	}
	slices.Sort(grouped)
	slices.Sort(offered)
	offered = slices.Compact(offered)
	if !slices.Equal(grouped, offered) {
		t.Errorf("the groups have\n%v\nand the commands\n%v", grouped, offered)
	}
}
