package show

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// VRFTable is the table of a VRF, for [switchfile.Entry]. It is "" for the default VRF, and else the VRF's name.
func VRFTable(vrf string) (string, error) {
	if vrf == "default" {
		return "", nil
	}
	switch switchfile.TableName(vrf) {
	case "main", "local", "default":
		return "", fmt.Errorf("the VRF %q cannot be told from the kernel's table of that name", vrf)
	}
	return textio.Printable(vrf), nil
}

// AddVRF notes a VRF whose routes are in the table of its name.
func AddVRF(sw *switchfile.Switch, vrf string) {
	link := sw.Links[vrf]
	link.Kind = switchfile.VRF
	link.Table = vrf
	sw.Links[vrf] = link
}

// JoinVRF puts an interface in a VRF, unless it is known to belong to something.
func JoinVRF(sw *switchfile.Switch, dev, vrf string) {
	link := sw.Links[dev]
	if dev == vrf || link.Master != "" {
		return
	}
	link.Master = vrf
	sw.Links[dev] = link
}

// MarkLoopback notes that an interface leads nowhere, unless its kind is known.
func MarkLoopback(sw *switchfile.Switch, dev string) {
	link := sw.Links[dev]
	if link.Kind == switchfile.Plain {
		link.Kind = switchfile.Loopback
		sw.Links[dev] = link
	}
}
