package switchfile

import (
	"net/netip"

	"github.com/boomgate/boomgate/internal/textio"
)

// Link is an interface. As in ip, "dev" is the name of any interface, and a port is one that takes a cable.
type Link struct {
	Kind LinkKind
	// Master is the bond, bridge or VRF that it belongs to.
	Master string
	// Parent is the interface that a VLAN or an Alias lies on.
	Parent string

	// IsDown says that it carries nothing: it is turned off, has no carrier, or its bond has found it dead.
	IsDown bool
	// IsStandby says that its bond keeps it in reserve.
	IsStandby bool
	// IsBlocked says that its bridge does not forward on it, as under spanning tree.
	IsBlocked bool

	// VLAN is the tag of a VLAN. It is 0 if that is not shown.
	VLAN int
	// MayFilter says that a bridge keeps VLANs apart, or that the file does not show whether it does.
	MayFilter bool
	// Carries, if set, has the VLANs of a member of such a bridge.
	Carries *PortVLANs
	// MinLinks is how many members a bond needs to stay up.
	MinLinks int
	// HidesMinLinks says that a daemon decides that, as for a team or a port channel, and that no file shows it.
	HidesMinLinks bool
	// Table is that of a VRF, as [TableName] gives it. It is "" if that is not shown.
	Table string

	// Local and Remote, if valid, are the ends of a tunnel. VNI, unless 0, is the network that it carries.
	Local, Remote netip.Addr
	VNI           int

	// Addresses are those that the file shows, each with the length of its subnet.
	Addresses []netip.Prefix
}

// PortVLANs are those that a member of a bridge carries.
type PortVLANs struct {
	// Tagged leave with their tag, and Untagged without.
	Tagged, Untagged []int
	// Native, unless 0, is the VLAN of the frames that come without a tag.
	Native int
}

// LinkKind is what an interface does with a frame.
type LinkKind uint8

// The kinds.
const (
	// Plain is a port, or an interface of which the file shows nothing more.
	Plain LinkKind = iota
	// Loopback leads nowhere, as lo or a dummy.
	Loopback
	// Bond is also a team or a port channel.
	Bond
	Bridge
	VLAN
	// Alias gives its parent another hardware address, as a macvlan does.
	Alias
	VRF
	Tunnel
	// Foreign is a kind that the file names, and that is not known here.
	Foreign
)

var bondName = textio.LazyRegexp(`(?i)^(?:bond|team|portchannel|port-channel|peerlink|po\d|lag|ae\d)`)

// IsBondName reports whether a name is one that systems give to bonds. It serves where no file gives the kind.
func IsBondName(dev string) bool { return bondName().MatchString(dev) }
