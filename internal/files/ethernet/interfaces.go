package ethernet

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file says what kind of thing an interface is. Where no file does, its name has to.

var (
	portName   = textio.LazyRegexp(`(?i)^(?:swp?\d|ethernet|eth?\d|etp\d|en[opsx]|[gx]e-?\d|et-)`)
	tunnelName = textio.LazyRegexp(
		`(?i)^(?:vxlan|vni|vx-|vtep|geneve|(?:tun|gre|gretap|sit|ipip|ip6tnl|ip6gre|wg)-?\d*[1-9]|tun0|wg0)`)
	loopbackName   = textio.LazyRegexp(`(?i)^(?:lo\d*$|lo[:.]|loopback|dummy\d*$)`)
	managementName = textio.LazyRegexp(`(?i)^(?:eth0(?:$|\.)|ma\d|mgmt|management|docker\d|usb\d)`)
	// internalName is that of a network within the switch's own box.
	internalName = textio.LazyRegexp(`^(?:docker|usb)\d`)
)

// link is what the files say of an interface, or else its name.
func (d *device) link(dev string) switchfile.Link {
	if link, isKnown := d.knownLinks[dev]; isKnown {
		return link
	}
	link := d.Links[dev]
	if link.Kind != switchfile.Plain || d.Neighbours[dev] != nil {
		return link
	}

	dot := strings.LastIndexByte(dev, '.')
	switch {
	case loopbackName().MatchString(dev):
		link.Kind = switchfile.Loopback
	case dot > 0:
		link.Kind = switchfile.VLAN
		link.Parent = dev[:dot]
		link.VLAN, _ = strconv.Atoi(dev[dot+1:])
	case switchfile.IsBondName(dev):
		link.Kind = switchfile.Bond
	case tunnelName().MatchString(dev):
		link.Kind = switchfile.Tunnel
	}
	return link
}

// indexLinks must follow any change of the neighbours, since they show which interfaces are ports.
func (d *device) indexLinks() {
	d.interfaces = slices.AppendSeq(slices.Collect(maps.Keys(d.Links)), maps.Keys(d.uses))
	slices.Sort(d.interfaces)
	d.interfaces = slices.Compact(d.interfaces)

	d.knownLinks = map[string]switchfile.Link{"": {}}
	d.members = map[string][]string{}
	d.stacked = map[string][]string{}
	d.undersides = map[string]underside{}
	for _, dev := range d.interfaces {
		link := d.link(dev)
		d.knownLinks[dev] = link
		if link.Master != "" {
			d.members[link.Master] = append(d.members[link.Master], dev)
		}
		if link.Parent != "" {
			d.stacked[link.Parent] = append(d.stacked[link.Parent], dev)
		}
	}
}

func (d *device) isListed(dev string) bool {
	_, isListed := d.Links[dev]
	return isListed
}

// listsOnlySome reports whether the links leave out an interface that the routes or the neighbours name.
func (d *device) listsOnlySome() bool {
	isLeftOut := func(dev string) bool { return dev != fib.Own && dev != "" && !d.isListed(dev) }
	ports := slices.Collect(maps.Keys(d.Neighbours))
	return slices.ContainsFunc(d.interfaces, isLeftOut) || slices.ContainsFunc(ports, isLeftOut)
}

// isKnownPort is false for what may as well be a VLAN or a bridge.
func (d *device) isKnownPort(dev string) bool {
	return d.Neighbours[dev] != nil || portName().MatchString(dev) || managementName().MatchString(dev)
}

// leadsNowhere reports whether an interface has no port below it, and only holds addresses of the switch.
func (d *device) leadsNowhere(dev string) bool {
	return d.link(dev).Kind == switchfile.Loopback || d.isVRF(dev)
}

// isVRF holds for the interface of a VRF itself. A route that leads there has the packet looked up again.
func (d *device) isVRF(dev string) bool {
	return d.link(dev).Kind == switchfile.VRF || dev != "" && dev == d.vrfOf(dev)
}

// seemsForManagement goes by the name of the interface or of its VRF, and so may be wrong.
func (d *device) seemsForManagement(dev string) bool {
	if managementName().MatchString(d.vrfOf(dev)) {
		return true
	}
	master := d.Links[d.Links[dev].Master].Kind
	isMember := master == switchfile.Bridge || master == switchfile.Bond
	return managementName().MatchString(dev) && !d.isCabled(dev) && !isMember
}
