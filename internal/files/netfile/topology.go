package netfile

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// Topology is a network, with the names that its file gives to ports.
type Topology struct {
	*fabric.Fabric
	// named holds the number that each such port was given, or NoPort for a name that stands twice.
	named map[fabric.RouterID]map[string]fabric.Port
	// Simulator is set for a file of the ns-3 simulators.
	Simulator *NS3Simulator
	// aliases gives the names of nodes that the file also has IDs for.
	aliases map[string]string

	// GUIDs has those that the file gives, by the name of a router or a terminal. A terminal's is that of its adapter.
	GUIDs map[string]uint64
	// StatesHosts is false if the file speaks of none, so that each router was given one.
	StatesHosts bool
	// stated has the ports whose numbers are the file's own, and drawn those whose hosts are nodes of the file.
	stated, drawn map[fabric.Outlet]bool
}

// StatesPort reports whether the file gives a port its number.
func (t *Topology) StatesPort(r fabric.RouterID, port fabric.Port) bool {
	return t.stated[fabric.Outlet{Router: r, Port: port}]
}

// NamesHost reports whether a host is a node of the file, and not just counted there.
func (t *Topology) NamesHost(host fabric.Terminal) bool {
	return t.drawn[fabric.Outlet{Router: host.Router, Port: host.Port}]
}

// NameOfPort is "" unless the file gives a port a name that no other of the router has.
func (t *Topology) NameOfPort(r fabric.RouterID, port fabric.Port) string {
	for name, number := range t.named[r] {
		if number == port {
			return textio.Printable(name)
		}
	}
	return ""
}

// Limits on a topology file. Verifying takes time for every pair of hosts.
const (
	maxHosts   = 1 << 15
	maxLinks   = 1 << 19
	maxLatency = 1 << 20
	maxDepth   = 256     // of subgraphs and elements
	maxValue   = 1 << 10 // bytes of an attribute that is used
	maxText    = 64 << 20
)
