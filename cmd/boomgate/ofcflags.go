package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

var ofcKinds = []sim.OFC{sim.Off, sim.Static, sim.Dynamic, sim.Leased}

// reserved is what --ofc means without a kind. Static and dynamic OFC share one
// plan of reserved credits. Where the two differ, this word stands for dynamic.
const reserved = "reserved"

// ofcChoice is a kind of opportunistic flow control.
type ofcChoice struct{ choice[sim.OFC] }

func (ofcChoice) Type() string { return "kind" }

func (c ofcChoice) Set(text string) error {
	if strings.EqualFold(text, reserved) {
		text = string(sim.Dynamic)
	}
	return c.choice.Set(text)
}

func ofcFlag(cmd *cobra.Command, kind *sim.OFC, usage string) {
	value := ofcChoice{choice[sim.OFC]{value: kind, options: ofcKinds}}
	cmd.Flags().Var(value, "ofc", usage+": "+joined(ofcKinds)+"; --ofc alone is dynamic")
	completeWith(cmd, "ofc", ofcKinds)
}

// completeBareOFC gives a kind to each --ofc that has none. The flag parser
// knows flags whose value may be left out, but would then misread "--ofc leased".
func completeBareOFC(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		isLast := i+1 == len(args)
		if arg == "--ofc" && (isLast || !isMeantAsKind(args[i+1])) {
			args[i] = "--ofc=" + reserved
		}
	}
	return args
}

// isMeantAsKind reports whether the word after --ofc belongs to it. A word that
// can be nothing else does, so that a mistyped kind is refused as one.
func isMeantAsKind(word string) bool {
	if slices.Contains(ofcKinds, sim.OFC(strings.ToLower(word))) {
		return true
	}
	isFlag := strings.HasPrefix(word, "-")
	isBuiltInNetwork := strings.Contains(word, ":")
	_, err := os.Stat(word)
	isFile := err == nil
	return !isFlag && !isBuiltInNetwork && !isFile
}

// addedPlanFlags adds the flags that give an OFC plan to a routing as it is read.
func addedPlanFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {
	inFileOr := func(fallback int) string { return fmt.Sprintf("(default: as in the file's plan, or %d)", fallback) }

	ofcFlag(cmd, (*sim.OFC)(&opt.OFC), "add a plan for opportunistic flow control")
	bufferFlag(cmd, &opt.Buffer, "for --ofc: flits of buffer behind each lane "+inFileOr(files.DefaultBuffer))
	packetFlag(cmd, &opt.Packet, "for --ofc: flits in the longest packet "+inFileOr(files.DefaultPacket))
	linkLatencyFlag(cmd, &opt.LinkLatency,
		fmt.Sprintf("for --ofc: cycles between routers (default %d)", files.DefaultLinkLatency))
}

// newPlanFlags are the flags of the commands that make routes, which store an OFC plan with them.
type newPlanFlags struct {
	kind  sim.OFC
	sizes route.Hardware
}

func (f *newPlanFlags) add(cmd *cobra.Command) {
	f.kind = sim.Off
	f.sizes = route.Hardware{
		Buffer:      files.DefaultBuffer,
		Packet:      files.DefaultPacket,
		LinkLatency: files.DefaultLinkLatency,
	}
	ofcFlag(cmd, &f.kind, "store a plan for opportunistic flow control, whose credits are reserved unless leased")
	bufferFlag(cmd, &f.sizes.Buffer, "for --ofc: flits of buffer behind each channel")
	packetFlag(cmd, &f.sizes.Packet, "for --ofc: flits in the longest packet")
	linkLatencyFlag(cmd, &f.sizes.LinkLatency, "for --ofc: cycles between routers")
}

// hardware is what the plan is for, or nil if no plan is wanted.
func (f *newPlanFlags) hardware(cmd *cobra.Command) (*route.Hardware, error) {
	if f.kind != sim.Off {
		f.sizes.Leased = f.kind == sim.Leased
		return &f.sizes, nil
	}
	if slices.ContainsFunc([]string{"buffer", "packet", "link-latency"}, cmd.Flags().Changed) {
		return nil, errors.New("--buffer, --packet and --link-latency describe the hardware of an OFC plan: add --ofc")
	}
	return nil, nil
}
