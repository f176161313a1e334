package ethernet

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file follows a frame within one switch, through VLANs, bridges and bonds:
// down from an interface to the ports, and up from a port to the interfaces that may route it.

// A frame has the tag of a VLAN, or one of these.
const (
	untagged   = 0
	unknownTag = -1
)

// maxLayers is more than the kernel stacks, and ends a circle of masters in a damaged file.
const maxLayers = 16

// wire is a working port, and the tag of the frames on it.
type wire struct {
	port      string
	tag       int
	isStandby bool
}

// underside is where the frames of an interface may leave its switch.
type underside struct {
	wires   []wire
	tunnels []string
	// unseen is an interface on the way of which it is not shown what lies below. It may be "".
	unseen    string
	isBridged bool
	// hasBlocked says that a bridge on the way has a port in reserve.
	hasBlocked bool
	// minLinks is how many members a bond on the way needs. With hidesMinLinks it may need them all.
	minLinks      int
	hidesMinLinks bool
}

// below keeps its answers, as a thousand routes may name one VLAN. So it is not for concurrent use.
func (d *device) below(dev string) underside {
	under, isKnown := d.undersides[dev]
	if !isKnown {
		w := descent{device: d, seen: map[string]bool{}}
		w.descend(dev, wire{})
		under = w.underside
		d.undersides[dev] = under
	}
	return under
}

type descent struct {
	*device
	underside
	seen map[string]bool
}

func (w *descent) descend(dev string, frame wire) {
	link := w.link(dev)
	if link.IsDown || w.seen[dev] {
		return
	}
	w.seen[dev] = true

	switch link.Kind {
	case switchfile.VLAN:
		frame.tag = tagAfter(frame.tag, link.VLAN)
		w.descendToParent(dev, link, frame)
	case switchfile.Alias:
		w.descendToParent(dev, link, frame)
	case switchfile.Bond:
		w.descendBond(dev, link, frame)
	case switchfile.Bridge:
		w.descendBridge(dev, link, frame)
	case switchfile.Tunnel:
		w.tunnels = append(w.tunnels, dev)
	case switchfile.Foreign:
		w.unseen = dev
	case switchfile.Plain:
		frame.port = dev
		w.wires = append(w.wires, frame)
		if link.Master == "" && !w.isKnownPort(dev) || w.members[dev] != nil {
			w.unseen = dev
		}
	}
}

// tagAfter is that of a frame which a VLAN has tagged. Two tags are not told apart.
func tagAfter(tag, vlan int) int {
	if tag != untagged || vlan == 0 {
		return unknownTag
	}
	return vlan
}

func (w *descent) descendToParent(dev string, link switchfile.Link, frame wire) {
	if link.Parent == "" {
		w.unseen = dev
		return
	}
	w.descend(link.Parent, frame)
}

func (w *descent) descendBond(dev string, bond switchfile.Link, frame wire) {
	if w.members[dev] == nil {
		w.unseen = dev
	}
	w.minLinks = max(w.minLinks, bond.MinLinks)
	w.hidesMinLinks = w.hidesMinLinks || bond.HidesMinLinks
	for _, member := range w.members[dev] {
		frame.isStandby = w.Links[member].IsStandby
		w.descend(member, frame)
	}
}

func (w *descent) descendBridge(dev string, bridge switchfile.Link, frame wire) {
	w.isBridged = true
	for _, name := range w.members[dev] {
		member := w.Links[name]
		if member.IsBlocked {
			w.hasBlocked = w.hasBlocked || !member.IsDown
			continue
		}
		leaving := frame
		isCarried := true
		if bridge.MayFilter {
			leaving.tag, isCarried = tagLeaving(member.Carries, frame.tag)
		}
		if isCarried {
			w.descend(name, leaving)
		}
	}
}

// tagLeaving is the tag with which a member of a bridge that keeps VLANs apart sends a frame of one.
func tagLeaving(carries *switchfile.PortVLANs, vlan int) (tag int, isCarried bool) {
	switch {
	case carries == nil || vlan <= untagged:
		return unknownTag, true
	case slices.Contains(carries.Untagged, vlan):
		return untagged, true
	}
	return vlan, slices.Contains(carries.Tagged, vlan)
}

// vlanEntering is the inverse of tagLeaving.
func vlanEntering(carries *switchfile.PortVLANs, tag int) (vlan int, isCarried bool) {
	switch {
	case carries == nil || tag == unknownTag:
		return unknownTag, true
	case tag == untagged:
		return carries.Native, carries.Native != 0
	}
	return tag, slices.Contains(carries.Tagged, tag) || slices.Contains(carries.Untagged, tag)
}

// overside is what may take a frame that comes by a port.
type overside struct {
	// devs may route it. The plainest comes first.
	devs []string
	// onward has where a bridge may pass it on to, if it meets one.
	onward underside
	// unseen is a master of which it is not shown what it does. It may be "".
	unseen string
}

func (d *device) above(port string, tag int) overside {
	w := ascent{device: d}
	w.ascend(port, tag, 0)
	return w.overside
}

type ascent struct {
	*device
	overside
}

func (w *ascent) ascend(dev string, tag, depth int) {
	link := w.link(dev)
	if link.IsDown || depth > maxLayers || w.ascendToVLAN(dev, tag, depth) {
		return
	}

	master := w.link(link.Master)
	switch {
	case link.Master == "" || master.Kind == switchfile.VRF || link.Master == w.vrfOf(dev):
		w.take(dev, link, tag)
	case master.Kind == switchfile.Bond:
		w.ascend(link.Master, tag, depth+1)
	case master.Kind != switchfile.Bridge:
		w.unseen = link.Master
	case !link.IsBlocked:
		w.enterBridge(dev, link, tag, depth)
	}
}

// ascendToVLAN reports whether a VLAN on an interface is sure to take the frame.
func (w *ascent) ascendToVLAN(dev string, tag, depth int) (isTaken bool) {
	for _, name := range w.stacked[dev] {
		vlan := w.link(name)
		isPossible := tag == unknownTag || vlan.VLAN == tag || vlan.VLAN == 0
		if vlan.Kind == switchfile.VLAN && tag != untagged && isPossible {
			w.ascend(name, untagged, depth+1)
			isTaken = isTaken || vlan.VLAN == tag
		}
	}
	return isTaken
}

// take ends at an interface without a master that passes frames on.
func (w *ascent) take(dev string, link switchfile.Link, tag int) {
	switch {
	case tag <= untagged || link.Kind == switchfile.Bridge && link.MayFilter:
		w.devs = append(w.devs, dev)
		for _, name := range w.stacked[dev] {
			if w.link(name).Kind == switchfile.Alias {
				w.devs = append(w.devs, name)
			}
		}
	case !w.isListed(dev):
		w.devs = append(w.devs, dev+"."+strconv.Itoa(tag))
	}
}

func (w *ascent) enterBridge(dev string, member switchfile.Link, tag, depth int) {
	if w.Links[member.Master].MayFilter {
		var isCarried bool
		tag, isCarried = vlanEntering(member.Carries, tag)
		if !isCarried {
			return
		}
	}

	onward := descent{device: w.device, underside: w.onward, seen: map[string]bool{dev: true}}
	onward.descend(member.Master, wire{tag: tag})
	w.onward = onward.underside
	w.unseen = cmp.Or(w.unseen, onward.unseen)
	w.ascend(member.Master, tag, depth+1)
}

// goesOn reports whether a bridge has anywhere to pass frames on to.
func (u underside) goesOn() bool { return u.wires != nil || u.tunnels != nil }
