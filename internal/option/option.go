// Package option lets the library's errors, advice and assumptions name the
// options that would help, in words that suit a Go program and a command alike.
//
// The library formats a [Name] or a [Job] into its text, which then reads
//
//	compute the routes with ‹ReadOptions.Lanes=1›
//
// and a command passes all that it prints through [AsFlags]:
//
//	compute the routes with --lanes 1
//
// The angled quotes tell an option from a router or a file of the same name.
// A new option needs a constant here, and a row in flags.go.
package option

import (
	"fmt"
	"strings"
)

// Name is an option, as a Go program spells it.
type Name string

// The options of reading a design.
const (
	Routing         Name = "ReadOptions.Routing"
	Lanes           Name = "ReadOptions.Lanes"
	Hosts           Name = "ReadOptions.Hosts"
	Fail            Name = "ReadOptions.Fail"
	LeaveOut        Name = "ReadOptions.LeaveOut"
	OFC             Name = "ReadOptions.OFC"
	Buffer          Name = "ReadOptions.Buffer"
	Packet          Name = "ReadOptions.Packet"
	LinkLatency     Name = "ReadOptions.LinkLatency"
	Subnets         Name = "ReadOptions.Subnets"
	Settle          Name = "ReadOptions.Settle"
	SwitchLIDs      Name = "ReadOptions.SwitchLIDs"
	Multicast       Name = "ReadOptions.Multicast"
	UnicastOnly     Name = "ReadOptions.UnicastOnly"
	LMC             Name = "ReadOptions.LMC"
	SL              Name = "ReadOptions.SL"
	MulticastSL     Name = "ReadOptions.MulticastSL"
	SLToVL          Name = "ReadOptions.SLToVL"
	IgnoreAbsent    Name = "ReadOptions.IgnoreAbsent"
	AdaptiveRouting Name = "ReadOptions.AdaptiveRouting"
	Roots           Name = "ReadOptions.Roots"
	Planned         Name = "ReadOptions.Planned"
)

// The options of the jobs.
const (
	RouteOneTree Name = "RouteOptions.OneMulticastTree"
	RouteRepair  Name = "ReadOptions.Routing=Repair"
	RouteLeased  Name = "route.Hardware.Leased"

	Format  Name = "ExportOptions.Format"
	PortMap Name = "ExportOptions.PortMap"

	FlowControl Name = "verify.Options.FlowControl"
	Certificate Name = "verify.Options.Certificate"

	SimOFC     Name = "sim.Config.OFC"
	SimClasses Name = "sim.Config.Classes"
	SimDetail  Name = "sim.Config.Detail"

	ChangeTo             Name = "change.Options.To"
	ChangeDrain          Name = "change.Options.Drain"
	ChangeDirect         Name = "change.Options.Direct"
	ChangePauseMulticast Name = "change.Options.PauseMulticast"
	ChangeEffort         Name = "change.Options.Effort"
)

// Plural stands for the word "options", which to the user of a command is "flags".
const Plural Name = "options"

// Job is something that a Go program calls, and that has a command.
type Job string

// The jobs that the library's texts send a user to.
const (
	Generate    Job = "Generate"
	Route       Job = "Route"
	Verify      Job = "Verify"
	Save        Job = "Verification.Save"
	LoadAndSave Job = "Load, Verify and Save"
	ReadTrace   Job = "trace.Read"
	WholeResult Job = "verify.Result"
	LoadHelp    Job = "go doc boomgate.Load"
	Provoke     Job = "The command boomgate sim, when told to provoke,"
)

const (
	openQuote  = "‹"
	closeQuote = "›"
	with       = " with "
)

// String is the option as it stands in a sentence.
func (n Name) String() string { return openQuote + string(n) + closeQuote }

// Is is the option set to a value, which is one of the program's own words or a number.
func (n Name) Is(value any) Name { return Name(fmt.Sprintf("%s=%v", string(n), value)) }

// String is the job as it stands in a sentence.
func (j Job) String() string { return openQuote + string(j) + closeQuote }

// With is the job run with an option.
func (j Job) With(n Name) Job { return j + with + Job(n) }

// List joins options with commas.
func List(names []Name) string {
	var words []string
	for _, name := range names {
		words = append(words, name.String())
	}
	return strings.Join(words, ", ")
}
