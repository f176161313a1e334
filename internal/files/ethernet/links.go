package ethernet

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// This file reads the output of ip link, and says what kind of thing an interface is. As in ip, "dev" is the
// name of any interface, and a port is one that a cable can be plugged into.

// link is what ip link says of an interface.
type link struct{ master, kind string }

// Without ip link, only its name tells what an interface is.
var (
	bondName   = textio.LazyRegexp(`(?i)^(?:bond|team|portchannel|port-channel|peerlink|po\d|lag|ae\d)`)
	tunnelName = textio.LazyRegexp(
		`(?i)^(?:vxlan|vni|vx-|vtep|geneve|(?:tun|gre|gretap|sit|ipip|ip6tnl|ip6gre|wg)-?\d*[1-9]|tun0|wg0)`)
	managementName = textio.LazyRegexp(`(?i)^(?:eth0|ma\d|mgmt|management|docker\d|usb\d)`)
	loopbackName   = textio.LazyRegexp(`(?i)^(?:lo\d*$|lo[:.]|loopback|dummy)`)
)

// linkLine has the name, the flags and any master.
var linkLine = textio.LazyRegexp(`^\d+: ([^\s@]+)(?:@\S+)?: <(\S*)>(?:.* master (\S+))?`)

func (d *device) readLinks(name string, r io.Reader) error {
	lines := textio.NewLines(name, r)
	for lines.Next() {
		match := linkLine().FindStringSubmatch(textio.Printable(lines.Text()))
		if match == nil {
			continue
		}
		dev := match[1]
		flags := match[2]
		master := match[3]
		hasFlag := func(flag string) bool { return strings.Contains(flags, flag) }
		d.addLink(dev, link{master: master, kind: kindByFlags(hasFlag)})
	}
	return lines.Err()
}

type jsonLink struct {
	Name   string   `json:"ifname"`
	Master string   `json:"master"`
	Flags  []string `json:"flags"`
	Info   struct {
		Kind string `json:"info_kind"`
	} `json:"linkinfo"`
}

func (d *device) readJSONLinks(file *textio.Source) error {
	return eachItem(file, nil, func(item *jsonLink) error {
		hasFlag := func(flag string) bool { return slices.Contains(item.Flags, flag) }
		kind := cmp.Or(item.Info.Kind, kindByFlags(hasFlag))
		d.addLink(textio.Printable(item.Name), link{master: textio.Printable(item.Master), kind: kind})
		return nil
	})
}

// kindByFlags tells only a bond. A VRF is a master too, and has no ARP.
func kindByFlags(hasFlag func(string) bool) string {
	if hasFlag("MASTER") && !hasFlag("NOARP") {
		return "bond"
	}
	return ""
}

func (d *device) addLink(dev string, l link) {
	d.links[dev] = l
	if isTunnel(dev) || l.kind == "vxlan" || l.kind == "geneve" {
		d.tunnel = dev
	}
}

func isTunnel(dev string) bool { return tunnelName().MatchString(dev) }

func (d *device) isBond(dev string) bool {
	kind := d.links[dev].kind
	return kind == "bond" || kind == "team" || bondName().MatchString(dev)
}

func (d *device) isManagement(dev string) bool {
	if managementName().MatchString(d.foreignTables[dev]) {
		return true
	}
	return managementName().MatchString(dev) && !d.isCabled(dev)
}

// isInForeignTable leaves out the table of management, which has no lossless traffic.
func (d *device) isInForeignTable(dev string) bool {
	return d.foreignTables[dev] != "" && !d.isManagement(dev)
}

// leadsToSwitch reports whether an interface is cabled to a switch of the capture.
func (d *device) leadsToSwitch(dev string) bool {
	return slices.ContainsFunc(d.portsOf(dev), d.isCabled)
}

// splitVLAN parts an interface such as swp1.100 into swp1 and .100.
func (d *device) splitVLAN(dev string) (port, vlan string) {
	_, isPort := d.neighbours[dev]
	dot := strings.LastIndexByte(dev, '.')
	if isPort || dot <= 0 {
		return dev, ""
	}
	return dev[:dot], dev[dot:]
}

// portsOf lists the ports behind an interface: its own, or the members of its bond.
func (d *device) portsOf(dev string) []string {
	port, _ := d.splitVLAN(dev)
	var members []string
	for _, name := range slices.Sorted(maps.Keys(d.links)) {
		if d.links[name].master == port && d.isBond(port) {
			members = append(members, name)
		}
	}
	if members == nil {
		return []string{port}
	}
	return members
}

// tableOfArrivals names the table or the bridge that takes the packets which
// come by a port, on a VLAN or on none. It is "" for the main table.
func (d *device) tableOfArrivals(port, vlan string) string {
	dev := port + vlan
	if master := d.links[port].master; master != "" && d.isBond(master) {
		dev = master + vlan
	}
	return cmp.Or(d.foreignTables[dev], d.links[dev].master)
}
