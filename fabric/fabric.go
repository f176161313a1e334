// Package fabric is the one model of a network: routers, the one-way channels
// between their ports, and the terminals that send and receive.
package fabric

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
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

// Limits on a fabric.
const (
	MaxRouters            = 1 << 16
	MaxChannels           = 1 << 22
	MaxTerminals          = 1 << 17
	MaxLanes              = 16
	MaxWidth              = 64
	MaxDimensions         = 16
	MaxAddress    Address = 1 << 18
)

// Router is a switch. Names need not be unique.
type Router struct {
	Name  string
	GUID  uint64 // 0 outside InfiniBand
	Ports Port   // the highest port number; New raises it to the highest in use
}

// Channel is one direction of a cable between two routers.
type Channel struct {
	From, To         RouterID
	FromPort, ToPort Port
	Latency          int32 // cycles; 0 when the topology states none
	Width            uint8 // flits a cycle; 0 when the topology states none
}

// Flits is how many flits c carries in a cycle.
func (c Channel) Flits() int { return max(1, int(c.Width)) }

// IsWide reports whether some channel carries more than one flit a cycle.
func (f *Fabric) IsWide() bool {
	return slices.ContainsFunc(f.Channels(), func(c Channel) bool { return c.Width > 1 })
}

// Terminal is a port that sends and receives, cabled to Port of Router.
type Terminal struct {
	Name     string
	Router   RouterID
	Port     Port
	Internal bool    // no host: the router's own endpoint (port 0 in InfiniBand), or one that is set aside
	Address  Address // the first of the 2^LMC addresses that it owns
	LMC      uint8
	GUID     uint64 // of the port; 0 outside InfiniBand
	NodeGUID uint64 // of the adapter, which may have several ports
	NodePort Port   // the port's number on the adapter
	Latency  int32  // cycles on its link, each way; 0 when the topology states none
}

// Addresses is how many consecutive addresses t owns.
func (t Terminal) Addresses() int { return 1 << t.LMC }

// Fabric is a checked network. It never changes once made; the slices that its
// methods return are shared and must not be written to.
type Fabric struct {
	routers    []Router
	channels   []Channel
	terminals  []Terminal
	hosts      int
	firstOut   []ChannelID
	firstPort  []int
	plugs      []plug // by firstPort[router]+port
	attached   [][]TerminalID
	owners     []TerminalID // by address
	grid       Grid
	labels     *Labels
	technology Technology
	hasLIDs    bool
}

type plug struct {
	out      ChannelID
	terminal TerminalID
}

// New checks a network and takes over the three slices. It sorts the channels
// by router and port, and moves internal terminals behind the hosts; otherwise
// IDs are positions in the slices. If no terminal has an address they are
// numbered from 1.
func New(routers []Router, channels []Channel, terminals []Terminal) (*Fabric, error) {
	if err := CheckSize(len(routers), len(channels), len(terminals)); err != nil {
		return nil, err
	}
	f := &Fabric{routers: routers, channels: channels, terminals: make([]Terminal, 0, len(terminals))}
	for _, internal := range []bool{false, true} {
		f.hosts = len(f.terminals)
		for _, t := range terminals {
			if t.Internal == internal {
				f.terminals = append(f.terminals, t)
			}
		}
	}
	byPort := func(a, b Channel) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.FromPort, b.FromPort))
	}
	if !slices.IsSortedFunc(channels, byPort) {
		slices.SortStableFunc(channels, byPort)
	}
	for _, step := range []func() error{f.countPorts, f.plugIn, f.assignAddresses} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// CheckSize refuses counts past the limits, so that a caller can ask before it
// takes the memory.
func CheckSize(routers, channels, terminals int) error {
	switch {
	case routers < 1:
		return errors.New("the network has no routers")
	case routers > MaxRouters:
		return fmt.Errorf("%d routers are more than the limit of %d", routers, MaxRouters)
	case channels > MaxChannels:
		return fmt.Errorf("%d channels are more than the limit of %d", channels, MaxChannels)
	case terminals > MaxTerminals:
		return fmt.Errorf("%d terminals are more than the limit of %d", terminals, MaxTerminals)
	}
	return nil
}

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
	at := f.plugs[f.firstPort[r]+int(p)]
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

// FullMesh joins every two of the routers by a cable. Routers and terminals are
// named by their numbers, and terminal t sits on router t/terminalsEach. Port b
// of a router leads to router b, and the terminals follow from port routers on.
func FullMesh(routers, terminalsEach int) (*Fabric, error) {
	return PartialMesh(routers, terminalsEach, func(a, b int) bool { return true })
}

// PartialMesh is FullMesh with only the channels a→b for which linked holds.
func PartialMesh(routers, terminalsEach int, linked func(a, b int) bool) (*Fabric, error) {
	if routers > MaxRouters || terminalsEach < 0 || terminalsEach >= int(NoPort)-routers {
		return nil, fmt.Errorf("no mesh has %d routers with %d terminals each", routers, terminalsEach)
	}
	if err := CheckSize(routers, routers*(routers-1), routers*terminalsEach); err != nil {
		return nil, err
	}
	named := make([]Router, routers)
	channels := make([]Channel, 0, routers*(routers-1))
	terminals := make([]Terminal, 0, routers*terminalsEach)
	for a := range routers {
		named[a].Name = strconv.Itoa(a)
		for b := range routers {
			if a != b && linked(a, b) {
				channels = append(channels, Channel{From: RouterID(a), To: RouterID(b), FromPort: Port(b), ToPort: Port(a)})
			}
		}
		for i := range terminalsEach {
			terminals = append(terminals, Terminal{
				Name:   strconv.Itoa(len(terminals)),
				Router: RouterID(a),
				Port:   Port(routers + i),
			})
		}
	}
	return New(named, channels, terminals)
}
