// Package bundle reads, writes and judges a bundle: one file with a flat design and the evidence for its verdict.
// docs/formats/bundle.md has the format. The package imports no reader of users' files, and runs no script.
//
// Start with the types in this file, and then with [Read] and [Bundle.Judge]. Package flatten makes bundles.
package bundle

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const (
	format   = "boomgate-bundle"
	version  = 1
	maxBytes = 1 << 30
)

// Bundle is what a bundle's lines say. It has either a Mesh or a Network.
type Bundle struct {
	// No verdict depends on these.
	Inputs  []Input
	Reading string // the options under which the inputs were read, as JSON
	Covers  string
	Assumes []string

	Mesh     *Mesh
	Network  *Network
	Evidence Evidence
}

// Input is a file that the design was read from.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Mesh is a full mesh.
type Mesh struct {
	// Table holds any OFC plan too.
	Table *route.Table
	// Ports has a list for each router, by rising port. It is nil if port p leads to router p.
	Ports [][]Port
	// Detours is claimed as the least average of any working router.
	Detours int
}

// Port is one of a router in a full mesh.
type Port struct{ Number, Neighbour int }

// Network is any design but a full mesh. Ways, rules, headers and batches go by their places in its lists.
// An input or an output of a router is port×Lanes+lane.
type Network struct {
	Fabric       *fabric.Fabric
	Lanes        int
	Hashing      route.Hashing
	OnlyWormhole bool
	HasQueues    bool
	Plan         *route.Plan

	Ways    []Way
	Rules   []Rule
	Headers []Header // in the order of CompareHeaders
	Batches []Batch
	// Multicasts each have headers that are copies of one packet.
	Multicasts []Batch
}

// Way is the outputs of which a packet takes one, or a group all.
type Way struct {
	Outputs []uint32
	// Opens has the illegal detours of the plan: an output here, and one at the next router.
	Opens [][2]uint32
}

// Rule is a router's usual Way for a header, and the inputs that have another.
type Rule struct {
	Way        uint32
	Exceptions []Entry
}

// Entry gives an input its way, or a router its rule. The keys of a list rise.
type Entry struct{ Key, Value uint32 }

// Header is a kind of packet. That of a multicast group has fabric.NoTerminal as its Dest.
type Header struct {
	route.Header
	SendQueue   int
	Flits       int // or 0 for any
	MayOvertake bool
	// Senders may send it at any time.
	Senders []Run
	// Routes has rules that each hold from their router up to the next one listed.
	Routes []Entry
	// Causes has the batches that its host must send before it can take it.
	Causes []uint32
}

// Run is the terminals from First to Last.
type Run struct{ First, Last fabric.TerminalID }

// Batch is some headers that one terminal sends.
type Batch struct {
	Sender  fabric.TerminalID
	Headers []uint32
}

// Evidence is a check.Certificate whose packets name their headers by number.
type Evidence struct {
	Method check.Method
	Order  []route.Buffer
	Rings  [][]route.Buffer
	// Pair has the routers of a full mesh between which packets are lost.
	Pair            *[2]int
	Packets, Others []Packet
	Moves           []int
}

// Packet is one of a counterexample.
type Packet struct {
	Sent
	Holds int
	Path  []route.Buffer
	// Then has the packet as which the path goes on from each receive queue.
	Then    []Sent
	Sibling *Sibling
}

// Sent is a header at the terminal that sends it.
type Sent struct {
	Sender fabric.TerminalID
	Header uint32
}

// Sibling is another copy of a multicast packet.
type Sibling struct {
	Header uint32
	Path   []route.Buffer
}
