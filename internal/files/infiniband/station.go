package infiniband

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// Limits of InfiniBand itself.
const (
	maxLID  = 0xbfff
	maxPort = 254
	maxLMC  = 7
	// permissiveLID is what some ports have until the subnet manager gives them one.
	permissiveLID = 0xffff
)

// unstated stands for a number that a file does not give.
const unstated = -1

type guid uint64

func (g guid) String() string { return fmt.Sprintf("0x%016x", uint64(g)) }

type nodeType string

const (
	switchNode  nodeType = "switch"
	adapterNode nodeType = "host port"
	routerNode  nodeType = "router port"
)

// station is what owns LIDs: a switch, or one port of an adapter or a router.
type station struct {
	typ      nodeType
	id       guid // a switch's node GUID, and otherwise the port GUID
	nodeGUID guid // 0 if unstated
	portGUID guid // 0 if unstated
	name     string
	lid, lmc int
	ports    int           // of a switch; 0 if unstated
	cables   []plug        // by own port
	rates    []fabric.Rate // of a switch, by own port
	line     int           // where it first appears
	manages  bool          // a subnet manager runs on it
}

func (s *station) String() string { return fmt.Sprintf("%s %q (%v)", s.typ, s.name, s.id) }

// plug is one end of a cable. The zero value is no cable.
type plug struct {
	at   *station
	port int
}

func (p plug) String() string {
	if p.at == nil {
		return "nothing"
	}
	return fmt.Sprintf("port %d of %v", p.port, p.at)
}

// isSwitch reports whether there is a cable, and a switch at this end of it.
func (p plug) isSwitch() bool { return p.at != nil && p.at.typ == switchNode }

// far is the other end of the cable in a port.
func (s *station) far(port int) plug {
	if port < len(s.cables) {
		return s.cables[port]
	}
	return plug{}
}

// uplink is the far end of a host port's one cable.
func (s *station) uplink() plug { return s.cables[len(s.cables)-1] }

// guidOfPort is the GUID by which tables name the station.
func (s *station) guidOfPort() guid { return cmp.Or(s.portGUID, s.id) }

// title is the station's name, or else its GUID.
func (s *station) title() string {
	if s.name == "" {
		return s.id.String()
	}
	return s.name
}

func (s *station) lacksLMC() bool { return s.lmc == unstated }

// mayOwn reports whether lid could be a further one of a port whose LMC is not stated.
func (s *station) mayOwn(lid int) bool {
	// A port's first LID is a multiple of the number that it owns.
	highestLMC := min(maxLMC, bits.TrailingZeros(uint(s.lid)))
	return s.lacksLMC() && lid > s.lid && s.lmcToOwn(lid) <= highestLMC
}

// lmcToOwn is the least LMC under which lid would lie in one block with the station's own.
func (s *station) lmcToOwn(lid int) int { return bits.Len(uint(lid ^ s.lid)) }

// printable keeps a name, which any host can choose, from steering a terminal.
func printable(name []byte) string {
	const longest = 256 // bytes; a real description has at most 64
	name = name[:min(len(name), longest)]
	return textio.Printable(string(bytes.TrimSpace(name)))
}

// absorb adds what other knows of the same station. If the two differ, it says how instead.
func (s *station) absorb(other *station) (clash string) {
	switch {
	case s.typ != other.typ:
		return fmt.Sprintf("is a %s", other.typ)
	case s.lid != other.lid:
		return fmt.Sprintf("has LID %d, but LID %d", s.lid, other.lid)
	case s.lmc != other.lmc && min(s.lmc, other.lmc) != unstated:
		return fmt.Sprintf("has LMC %d, but LMC %d", s.lmc, other.lmc)
	case s.nodeGUID != other.nodeGUID && min(s.nodeGUID, other.nodeGUID) != 0:
		return fmt.Sprintf("is on node %v, but on node %v", s.nodeGUID, other.nodeGUID)
	}
	s.manages = s.manages || other.manages
	s.lmc = max(s.lmc, other.lmc)
	s.ports = max(s.ports, other.ports)
	s.nodeGUID = cmp.Or(s.nodeGUID, other.nodeGUID)
	s.portGUID = cmp.Or(s.portGUID, other.portGUID)
	return ""
}
