package ethernet

import (
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// link is what ip link says of an interface.
type link struct{ master, kind string }

var (
	linkLine   = regexp.MustCompile(`^\d+: ([^\s@]+)(?:@\S+)?: <(\S*)>(?:.* master (\S+))?`)
	bondName   = regexp.MustCompile(`(?i)^(?:bond|team|portchannel|port-channel|peerlink|po\d|lag|ae\d)`)
	tunnelName = regexp.MustCompile(`(?i)^(?:vxlan|vni|vx-|vtep|geneve|(?:tun|gre|gretap|sit|ipip|ip6tnl|ip6gre|wg)-?\d*[1-9]|tun0|wg0)`)
	// Switches call their management port so.
	managementName = regexp.MustCompile(`(?i)^(?:eth0|ma\d|mgmt|management|docker\d|usb\d)`)
)

func isTunnel(name string) bool { return tunnelName.MatchString(name) }

func (d *device) addLink(name string, l link) {
	d.links[name] = l
	if isTunnel(name) || l.kind == "vxlan" || l.kind == "geneve" {
		d.tunnel = name
	}
}

func (d *device) readLinks(name string, r io.Reader) error {
	lines := textio.NewLines(name, r)
	for lines.Next() {
		if m := linkLine.FindStringSubmatch(textio.Printable(lines.Text())); m != nil {
			l := link{master: m[3]}
			if strings.Contains(m[2], "MASTER") && !strings.Contains(m[2], "NOARP") {
				l.kind = "bond" // a VRF is a master too, and has no ARP
			}
			d.addLink(m[1], l)
		}
	}
	return lines.Err()
}

func (d *device) readJSONLinks(file *textio.Source) error {
	type jsonLink struct {
		Name   string   `json:"ifname"`
		Master string   `json:"master"`
		Flags  []string `json:"flags"`
		Info   struct {
			Kind string `json:"info_kind"`
		} `json:"linkinfo"`
	}
	return eachItem(file, nil, func(item *jsonLink) error {
		l := link{master: textio.Printable(item.Master), kind: item.Info.Kind}
		if l.kind == "" && slices.Contains(item.Flags, "MASTER") && !slices.Contains(item.Flags, "NOARP") {
			l.kind = "bond"
		}
		d.addLink(textio.Printable(item.Name), l)
		return nil
	})
}

func (d *device) isBond(name string) bool {
	kind := d.links[name].kind
	return kind == "bond" || kind == "team" || bondName.MatchString(name)
}

// split parts an interface such as swp1.100 into its port and its VLAN.
func (d *device) split(dev string) (port, vlan string) {
	if _, isPort := d.heard[dev]; isPort {
		return dev, ""
	}
	if at := strings.LastIndexByte(dev, '.'); at > 0 {
		return dev[:at], dev[at:]
	}
	return dev, ""
}

// portsOf lists the ports behind an interface: its own, or the members of its bond.
func (d *device) portsOf(dev string) []string {
	port, _ := d.split(dev)
	var members []string
	for _, name := range slices.Sorted(maps.Keys(d.links)) {
		if l := d.links[name]; l.master == port && d.isBond(port) {
			members = append(members, name)
		}
	}
	if members == nil {
		return []string{port}
	}
	return members
}

// foreignTable names what other than the main table takes the packets that come by a port, on a VLAN or on none.
func (d *device) foreignTable(port, vlan string) string {
	if l := d.links[port]; l.master != "" && d.isBond(l.master) {
		port = l.master
	}
	return cmp.Or(d.table[port+vlan], d.links[port+vlan].master)
}

func (d *device) isManagement(dev string) bool {
	_, isCabled := d.cables[dev]
	return managementName.MatchString(d.table[dev]) || managementName.MatchString(dev) && !isCabled
}
