// Package fabric is the one model of a network: routers, the one-way channels
// between their ports, and the terminals that send and receive.
//
// Start at [Fabric], and at [New], which builds one from its parts. [FullMesh] builds the commonest.
// Methods such as [Fabric.WithTechnology] and [Fabric.Damaged] derive one fabric from another.
package fabric

import (
	"math"
	"slices"
	"strings"
)

// Routers, channels and terminals are numbered densely from 0.
type (
	RouterID   int32
	ChannelID  int32
	TerminalID int32
)

// Port is a router's own number for one of its connectors.
type Port uint16

// Lane is a virtual channel: a buffer of its own behind a channel.
type Lane uint8

// Address is what a forwarding table is indexed by; in InfiniBand, a LID.
type Address int32

// Values that stand for the absence of a channel, a terminal or a port.
const (
	NoChannel  ChannelID  = -1
	NoTerminal TerminalID = -1
	NoPort     Port       = math.MaxUint16
)

// MaxLanes is the most lanes that a channel may have. A set of lanes fits the bits of a uint64.
const MaxLanes = 64

// Router is a switch. Names need not be unique.
type Router struct {
	Name  string
	GUID  uint64 // a second, unique name; 0 if it has none
	Ports Port   // the highest port number; New raises it to the highest in use
}

// ShortName is the host name within a switch's description, as sw1 in "MF0;sw1:MQM8700/U1". Other names stay whole.
func (r Router) ShortName() string {
	_, rest, _ := strings.Cut(r.Name, ";")
	host, _, hasModel := strings.Cut(rest, ":")
	if strings.HasPrefix(r.Name, "MF") && hasModel && host != "" {
		return host
	}
	return r.Name
}

// Channel is one direction of a cable between two routers.
type Channel struct {
	From, To         RouterID
	FromPort, ToPort Port
	Latency          int32  // cycles; 0 when the topology states none
	Width            uint8  // flits a cycle; 0 when the topology states none
	Weight           uint32 // what it adds to the length of a path, up to MaxWeight; 0 when the topology states none
}

// Flits is how many flits c carries in a cycle.
func (c Channel) Flits() int { return max(1, int(c.Width)) }

// IsWide reports whether some channel carries more than one flit a cycle.
func (f *Fabric) IsWide() bool {
	return slices.ContainsFunc(f.Channels(), func(c Channel) bool { return c.Width > 1 })
}

// Terminal is a port of a host, cabled to Port of Router.
type Terminal struct {
	Name     string
	Host     string // the name of a host that has several ports, which all bear it; "" for a host with one
	Way      Way
	Router   RouterID
	Port     Port
	Internal bool    // no host: the router's own endpoint (port 0 in InfiniBand), or one that is set aside
	Address  Address // the first of the 2^LMC addresses that it owns
	LMC      uint8   // InfiniBand's LID mask control
	GUID     uint64  // of the port; 0 if it has none
	NodeGUID uint64  // of the adapter, which may have several ports
	NodePort Port    // the port's number on the adapter
	Latency  int32   // cycles on its link, each way; 0 when the topology states none
}

// Addresses is how many consecutive addresses t owns.
func (t Terminal) Addresses() int { return 1 << t.LMC }

// Fabric is a checked network. It never changes once made; the slices that its
// methods return are shared and must not be written to.
type Fabric struct {
	routers   []Router
	channels  []Channel
	terminals []Terminal
	hosts     int // how many of the terminals are not internal

	// New derives these from the parts above.
	firstOut  []ChannelID    // by router, with one more at the end
	firstPort []int          // by router: where its plugs start
	plugs     []plug         // by plugIndex
	attached  [][]TerminalID // by router
	owners    []TerminalID   // by address
	ports     *hostPorts     // nil if all hosts are plain

	stated
}

// stated is what the With methods say of a network beyond its wiring. A fabric that is derived from another copies it.
type stated struct {
	technology  Technology
	hasLIDs     bool
	grid        Grid
	portNames   [][]string
	bonds       []Bond
	rates       [][]Rate
	switches    int
	weightFault error
	gridFault   error
}

// plug is what a port holds: the channel that leaves by it, a terminal, or neither.
type plug struct {
	out      ChannelID
	terminal TerminalID
}

func (p plug) isEmpty() bool { return p.out == NoChannel && p.terminal == NoTerminal }

func (f *Fabric) plugIndex(r RouterID, p Port) int { return f.firstPort[r] + int(p) }

// Routers lists the routers by RouterID.
func (f *Fabric) Routers() []Router { return f.routers }

// Channels lists the channels by ChannelID.
func (f *Fabric) Channels() []Channel { return f.channels }

// Terminals lists the terminals by TerminalID: hosts, then internal ones.
func (f *Fabric) Terminals() []Terminal { return f.terminals }

// Hosts is the leading part of Terminals that is not internal.
func (f *Fabric) Hosts() []Terminal { return f.terminals[:f.hosts] }

// Out gives the channels that leave r: those from first up to, not including, end.
func (f *Fabric) Out(r RouterID) (first, end ChannelID) { return f.firstOut[r], f.firstOut[r+1] }

// Attached lists the terminals of r, internal ones included.
func (f *Fabric) Attached(r RouterID) []TerminalID { return f.attached[r] }

// AtPort tells what a port leads to: a channel, a terminal, or neither.
func (f *Fabric) AtPort(r RouterID, p Port) (ChannelID, TerminalID) {
	if p > f.routers[r].Ports {
		return NoChannel, NoTerminal
	}
	at := f.plugs[f.plugIndex(r, p)]
	return at.out, at.terminal
}

// Reverse is the other direction of c's cable, or NoChannel if it has none.
func (f *Fabric) Reverse(c ChannelID) ChannelID {
	back, _ := f.AtPort(f.channels[c].To, f.channels[c].ToPort)
	return back
}

// Addresses is one more than the highest address in use.
func (f *Fabric) Addresses() int { return len(f.owners) }

// Owner is the terminal that has address a, or NoTerminal.
func (f *Fabric) Owner(a Address) TerminalID {
	if a < 0 || int(a) >= len(f.owners) {
		return NoTerminal
	}
	return f.owners[a]
}
