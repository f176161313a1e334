package eos

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// switchports is a made-up bridge. EOS has none by name, but bridges between all ports that are not routed.
const switchports = "switchports"

type interfaceDocument struct {
	Interfaces show.Members[iface] `json:"interfaces"`
	Others     show.Others         `json:",embed"`
}

// iface leaves out the keys of counters, optics and the like, of which each release has more.
type iface struct {
	Hardware string `json:"hardware"`
	Model    string `json:"forwardingModel"`
	Status   string `json:"lineProtocolStatus"`
	Loopback string `json:"loopbackMode"`

	Membership    string                  `json:"interfaceMembership"`
	ActiveMembers map[string]show.Ignored `json:"memberInterfaces"`
	MayFallBack   bool                    `json:"fallbackEnabled"`

	TunnelSource string          `json:"srcIpAddr"`
	IPv4         []ipv4Addresses `json:"interfaceAddress"`
	IPv6         ipv6Addresses   `json:"interfaceAddressIp6"`
}

var (
	kinds = map[string]switchfile.LinkKind{
		"ethernet": switchfile.Plain, "loopback": switchfile.Loopback, "portChannel": switchfile.Bond,
		"vlan": switchfile.VLAN, "subinterface": switchfile.VLAN,
		"vxlan": switchfile.Tunnel, "tunnel": switchfile.Tunnel,
	}
	knownModels = show.Set("routed", "bridged", "dataLink")
	downStates  = show.Set("down", "lowerLayerDown", "notPresent", "dormant", "testing")
)

func readInterfaces(sw *switchfile.Switch, file *textio.Source) error {
	return show.EachDocument(file, func(top *interfaceDocument) error {
		if err := top.Others.Refuse(nil); err != nil {
			return err
		}
		if top.Interfaces == nil {
			return errors.New(`the output has no "interfaces"`)
		}
		channels, err := findChannels(top.Interfaces)
		if err != nil {
			return err
		}
		return top.Interfaces.Each(func(name string, listed *iface) error {
			link, err := listed.convert(name)
			if err != nil {
				return err
			}
			if err := channels.place(name, listed, &link); err != nil {
				return err
			}
			addLink(sw, textio.Printable(name), link)
			return nil
		})
	})
}

func addLink(sw *switchfile.Switch, name string, link switchfile.Link) {
	// Only the routes and the list of VRFs show an interface's VRF.
	link.Master = cmp.Or(link.Master, sw.Links[name].Master)
	sw.Links[name] = link
	if link.Master == switchports || link.Parent == switchports {
		sw.Links[switchports] = switchfile.Link{Kind: switchfile.Bridge, MayFilter: true}
	}
}

func (i *iface) convert(name string) (link switchfile.Link, err error) {
	if name == "" || i.Hardware == "" || i.Model == "" || i.Status == "" {
		return link, fmt.Errorf(`%.60q lacks "hardware", "forwardingModel" or "lineProtocolStatus"`, name)
	}
	link.Kind = i.kind()
	link.HidesMinLinks = link.Kind == switchfile.Bond
	link.IsDown = downStates[i.Status]
	if i.Model == "bridged" || i.Hardware == "vxlan" {
		link.Master = switchports
	}
	link.Addresses, err = i.addresses()
	if err != nil {
		return link, err
	}
	return link, i.addLowerLayer(name, &link)
}

// kind is Foreign unless all that bears on forwarding is known.
func (i *iface) kind() switchfile.LinkKind {
	kind, isKnown := kinds[i.Hardware]
	isLoopedBack := i.Loopback != "" && i.Loopback != "loopbackNone"
	hasKnownState := i.Status == "up" || downStates[i.Status]
	if !isKnown || !knownModels[i.Model] || isLoopedBack || !hasKnownState {
		return switchfile.Foreign
	}
	return kind
}

// addLowerLayer says what a VLAN or a tunnel lies on.
func (i *iface) addLowerLayer(name string, link *switchfile.Link) (err error) {
	const highestVLAN = 4094
	switch i.Hardware {
	case "vlan":
		link.Parent = switchports
		link.VLAN, err = textio.Int("the number of a VLAN", strings.TrimPrefix(name, "Vlan"), 1, highestVLAN)
	case "subinterface":
		// The number after the dot need not be the tag, which is not shown.
		parent, _, hasParent := strings.Cut(name, ".")
		if !hasParent || parent == "" {
			return fmt.Errorf("the sub-interface %.60q does not name its parent", name)
		}
		link.Parent = textio.Printable(parent)
	case "vxlan":
		source, isValid := parseAddress(i.TunnelSource)
		if !isValid {
			return fmt.Errorf("%.60q is no address", i.TunnelSource)
		}
		link.Local = source
	}
	return err
}
