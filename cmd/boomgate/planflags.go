package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/routing/ofc"
	"github.com/boomgate/boomgate/sim"
)

// planFlags are the flags of the commands that make routes, which store an OFC plan with them.
type planFlags struct {
	ofc.Hardware
	wanted bool
	bare   bool // --ofc had no value, so the next word may be meant as one
}

var ofcKinds = []string{string(sim.Static), string(sim.Dynamic), string(sim.Leased)}

func addPlanFlags(cmd *cobra.Command) *planFlags {
	f, flags := new(planFlags), cmd.Flags()
	flags.Var(f, "ofc", "store a plan for opportunistic flow control: credits lent on demand with --ofc=leased, or else reserved")
	flags.Lookup("ofc").NoOptDefVal = "reserved"
	flags.IntVar(&f.Buffer, "buffer", files.DefaultBuffer, "for --ofc: flits of buffer behind each channel")
	flags.IntVar(&f.Packet, "packet", files.DefaultPacket, "for --ofc: flits in the longest packet")
	flags.IntVar(&f.LinkLatency, "link-latency", files.DefaultLinkLatency, "for --ofc: cycles between routers")
	return f
}

func (*planFlags) String() string { return "" }
func (*planFlags) Type() string   { return "kind" }

func (f *planFlags) Set(text string) (err error) {
	text = strings.ToLower(text)
	f.Leased = text == string(sim.Leased)
	f.bare = text == "reserved"
	f.wanted = text != string(sim.Off)
	if f.wanted && !f.bare && !slices.Contains(ofcKinds, text) {
		if f.wanted, err = strconv.ParseBool(text); err != nil {
			return errors.New("the choices are " + strings.Join(ofcKinds, ", "))
		}
	}
	return nil
}

// resolve gives the hardware, or nil for no plan. It takes the word after "--ofc" out of the arguments.
func (f *planFlags) resolve(cmd *cobra.Command, args []string) (*ofc.Hardware, []string, error) {
	if i := slices.IndexFunc(args, func(word string) bool { return slices.Contains(ofcKinds, word) }); i >= 0 && f.bare {
		f.Leased = args[i] == string(sim.Leased)
		args = slices.Delete(args, i, i+1)
	}
	switch changed := cmd.Flags().Changed; {
	case f.wanted:
		return &f.Hardware, args, nil
	case changed("buffer") || changed("packet") || changed("link-latency"):
		return nil, nil, errors.New("--buffer, --packet and --link-latency describe the hardware of an OFC plan: add --ofc")
	}
	return nil, args, nil
}
