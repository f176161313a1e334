// Package verify decides whether a routing delivers every packet and cannot
// deadlock. Each verdict but Undecided comes with a certificate, which package
// check confirms without any of the code here.
package verify

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Verdict is the verifier's answer.
type Verdict string

const (
	// DeadlockFree: every path arrives, and no packets can block each other for ever.
	DeadlockFree Verdict = "deadlock-free"
	// Deadlock: every path arrives, but some packets can block each other.
	Deadlock Verdict = "deadlock"
	// Broken: some paths do not arrive. There may be a cycle as well.
	Broken Verdict = "broken"
	// Undecided: neither a proof nor a refutation was found.
	Undecided Verdict = "undecided"
)

// Options says what is asked beyond the verdict.
type Options struct {
	// Require demands that a full-mesh table meets the bound for this goal.
	Require mesh.Goal
	// Worth asks for a full-mesh table's Worth, which takes longer than its proof.
	Worth bool
	// Certificate asks for the evidence, tied to the routing by a digest.
	Certificate bool
	// VerdictOnly saves the time that it takes to find a cycle, or what to change.
	VerdictOnly bool
	// FlowControl matters to OFC, and to a graph with cycles. Left empty, it is that
	// of the OFC plan, or else a proof must hold for both wormhole and cut-through.
	FlowControl route.FlowControl
	// Classes asks, of a design with route.Messages, for few classes that its messages are proved on.
	Classes bool
}

// Result is a verdict with its reasons.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Reason says in a sentence why the verdict holds, and Covers for what traffic.
	Reason      string   `json:"reason"`
	Covers      string   `json:"covers"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Unsettled says that a gap in the files is why the verdict is Undecided.
	Unsettled bool `json:"-"`
	// Advice says what to try or to supply next.
	Advice []string `json:"advice,omitempty"`

	Routers      int   `json:"routers"`
	Channels     int   `json:"channels"`
	Lanes        int   `json:"lanes"` // that packets use
	Dependencies int64 `json:"dependencies"`
	// Paths counts each source with each header that it may send.
	Paths       int64 `json:"paths"`
	Undelivered int64 `json:"undelivered"`

	// Cycle lists buffers of which each waits for the next, and the last for the first.
	Cycle         []Step `json:"cycle"`
	CycleShortest bool   `json:"cycle_shortest,omitempty"`
	// Tangles counts the separate groups of channels that hold cycles.
	Tangles int `json:"tangles,omitempty"`
	// Knot lists full buffers that block each other although packets have a choice.
	Knot []Step `json:"knot,omitempty"`
	// Rings lists the buffers that must keep the bubble rule, each before the one that it feeds.
	Rings [][]RingBuffer `json:"rings,omitempty"`
	// Classes is set if it was asked for, and some assignment is proved.
	Classes *Classes `json:"suggested_classes,omitempty"`
	// Method is the argument behind any verdict but Undecided.
	Method check.Method `json:"method,omitempty"`
	// Faults groups the undelivered paths by their cause, the worst first. At
	// most MaxListed are given, of FaultCount.
	Faults     []Fault `json:"faults,omitempty"`
	FaultCount int     `json:"fault_count,omitempty"`
	// Fixes are table entries without which there would be no cycle. At most
	// MaxListed are given, of FixCount.
	Fixes    []Entry `json:"fixes,omitempty"`
	FixCount int     `json:"fix_count,omitempty"`

	// MaxExpectedLoad is, under a route.Multipath, the most paths on a channel if every hash spreads them evenly.
	MaxExpectedLoad float64 `json:"max_expected_load,omitempty"`

	// Plan is set if the routing has an OFC plan.
	Plan *PlanFigures `json:"ofc,omitempty"`

	*MeshFigures // of a full-mesh table
	*LinkLoads   // of a routing that leaves packets no choice

	// Certificate is set if it was asked for and the verdict is not Undecided.
	Certificate *check.Certificate `json:"-"`

	drawing drawing
}

// MaxListed bounds the lists of faults and entries in a Result.
const MaxListed = 1000

// Holds reports whether the routing is proved and meets what was required.
func (r *Result) Holds() bool {
	return r.Verdict == DeadlockFree && (r.MeshFigures == nil || r.Shortfall == "")
}

// Step is a buffer in a cycle or a knot, with a packet that can wait there.
type Step struct {
	// From and To are the routers that the channel joins. For a terminal's
	// receive queue both are its router, and ToName names the terminal.
	From     fabric.RouterID `json:"from"`
	To       fabric.RouterID `json:"to"`
	FromName string          `json:"from_name"`
	ToName   string          `json:"to_name"`
	GUID     GUID            `json:"guid,omitempty"` // of From
	Port     fabric.Port     `json:"port"`           // of From
	Lane     fabric.Lane     `json:"lane"`
	// PortName, and the Prefix of the route that takes the packet there, are set in Ethernet.
	PortName string `json:"port_name,omitempty"`
	Prefix   string `json:"prefix,omitempty"`

	Source      string `json:"source"`
	Destination string `json:"destination"`
	// Message and Class are the protocol's names for the packet. In a queue, Sends names what it has to cause, and to whom.
	Message string `json:"message,omitempty"`
	Class   string `json:"class,omitempty"`
	Sends   string `json:"sends,omitempty"`
	// Worm numbers the long packets of a deadlock from 1. The steps of one stand together, the tail first.
	Worm int `json:"worm,omitempty"`
	// Route names the routers that the packet passes, up to the one that it waits to enter.
	Route []string `json:"route"`
	// Packet is the same in numbers, for tools that replay it.
	Packet check.Packet `json:"-"`
}

// GUID identifies an InfiniBand switch. In JSON it is a string of hex digits.
type GUID uint64

func (g GUID) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

// MarshalText keeps all 64 bits, which a JSON number would not in most readers.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// Entry is what one router does with packets for one destination.
type Entry struct {
	Router      string         `json:"router"`
	GUID        GUID           `json:"guid,omitempty"`
	Destination string         `json:"destination"`
	LID         fabric.Address `json:"lid,omitempty"`  // in InfiniBand
	Port        *fabric.Port   `json:"port,omitempty"` // where it sends them, if anywhere
	// PortName, and the Prefix of the route, are set in Ethernet.
	PortName string `json:"port_name,omitempty"`
	Prefix   string `json:"prefix,omitempty"`
}

// FaultKind says how packets are lost.
type FaultKind string

// The ways to lose a packet.
const (
	BlackHole      FaultKind = "black-hole" // no entry
	ForwardingLoop FaultKind = "forwarding-loop"
	DeadPort       FaultKind = "dead-port" // no cable
	WrongHost      FaultKind = "wrong-host"
	DroppedLane    FaultKind = "dropped-lane" // the lane map discards the packet
	SmallBuffer    FaultKind = "small-buffer" // too small for the OFC plan
)

// Fault is an entry that loses packets.
type Fault struct {
	Kind FaultKind `json:"kind"`
	Entry
	Paths  int64  `json:"paths"`
	Source string `json:"source"` // of one of them
	Detail string `json:"detail,omitempty"`
}

// LinkLoads counts the delivered paths that cross each channel. The highest and the mean are for one flit of width.
type LinkLoads struct {
	MaxLinkLoad  int64   `json:"max_link_load"`
	MeanLinkLoad float64 `json:"mean_link_load"`
	MeanHops     float64 `json:"mean_hops"`
	ChannelPaths []int64 `json:"-"` // by fabric.ChannelID
}

func newLinkLoads(f *fabric.Fabric, channelPaths []int64, delivered int64) *LinkLoads {
	loads := &LinkLoads{ChannelPaths: channelPaths}
	var hops int64
	var flits int64
	for c, paths := range channelPaths {
		width := int64(f.Channels()[c].Flits())
		hops, flits = hops+paths, flits+width
		loads.MaxLinkLoad = max(loads.MaxLinkLoad, (paths+width-1)/width)
	}
	if hops > 0 {
		loads.MeanLinkLoad = float64(hops) / float64(flits)
		loads.MeanHops = float64(hops) / float64(delivered)
	}
	return loads
}
