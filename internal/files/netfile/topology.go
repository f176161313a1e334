package netfile

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// Topology is a network, with the names that its file gives to ports.
type Topology struct {
	*fabric.Fabric
	// Unplaced says why the file's coordinates cannot be used. Only some routings need them.
	Unplaced error
	// named holds the number that each such port was given, or NoPort for a name that stands twice.
	named map[fabric.RouterID]map[string]fabric.Port
	// OneWay lists the hosts whose links carry one direction only.
	OneWay []OneWayHost
	// aliases gives the names of nodes that the file also has IDs for.
	aliases map[string]string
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
