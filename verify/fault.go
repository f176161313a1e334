package verify

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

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
	// Tables says, in a Mixed verdict, which a packet must meet there: "old" or "new".
	Tables string `json:"tables,omitempty"`
}

// entryOf names the entry of router at for the terminal dest.
func entryOf(f *fabric.Fabric, at fabric.RouterID, dest fabric.TerminalID) Entry {
	router := f.Routers()[at]
	return Entry{Router: router.Name, GUID: GUID(router.GUID), Destination: terminalName(f, dest)}
}

// Fault is an entry that loses packets.
type Fault struct {
	// Kind says how they are lost:
	//
	//	black-hole       there is no entry
	//	dead-port        the port has no cable
	//	dropped-lane     the lane map discards the packet
	//	wrong-host       the port leads to another terminal
	//	forwarding-loop  the packet circles
	//	small-buffer     a buffer is too small for the OFC plan
	Kind string `json:"kind"`
	Entry
	Paths  int64  `json:"paths"`
	Source string `json:"source"` // of one of them
	Detail string `json:"detail,omitempty"`
}

// faultKind is the Kind of a Fault, as a number for the hot loops.
type faultKind int32

const (
	blackHole faultKind = iota
	deadPort
	droppedLane
	wrongHost
	forwardingLoop
	smallBuffer
	faultKindCount
)

var faultKindNames = [faultKindCount]string{
	blackHole:      "black-hole",
	deadPort:       "dead-port",
	droppedLane:    "dropped-lane",
	wrongHost:      "wrong-host",
	forwardingLoop: "forwarding-loop",
	smallBuffer:    "small-buffer",
}

func (k faultKind) String() string { return faultKindNames[k] }

// maxUnsortedFaults is how long a list of faults may grow before it is cut back to the worst maxListed.
// It is several times that, so that the list is seldom sorted.
const maxUnsortedFaults = 8 * maxListed

// firstInOrder sorts a list, and keeps its first maxListed. Most of a long list comes
// after all that was kept the last time, and is dropped without being sorted.
func firstInOrder[T any](list []T, compare func(a, b T) int) []T {
	if len(list) > maxListed {
		last := slices.MaxFunc(list[:maxListed], compare)
		list = slices.DeleteFunc(list, func(item T) bool { return compare(item, last) > 0 })
	}
	slices.SortFunc(list, compare)
	return list[:min(len(list), maxListed)]
}
