package iproute

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// This file gives what ip prints of an interface its meaning.

// printedLink is an interface as ip link or ip address prints it. What the file does not show is empty.
type printedLink struct {
	name, parent, master string
	// flags is nil if they are not shown.
	flags       []string
	state       string
	isProtoDown bool
	// hardware is what follows "link/".
	hardware  string
	addresses []netip.Prefix

	// These are shown under -details: what it is, and what it is to its master.
	kind, memberKind       string
	details, memberDetails map[string]string
}

var linkKinds = map[string]switchfile.LinkKind{
	"bond": switchfile.Bond, "team": switchfile.Bond, "bridge": switchfile.Bridge, "vlan": switchfile.VLAN,
	"macvlan": switchfile.Alias, "macvtap": switchfile.Alias, "ipvlan": switchfile.Alias, "ipvtap": switchfile.Alias,
	"vrf": switchfile.VRF, "dummy": switchfile.Loopback,
	// The front ports of SONiC and Cumulus Linux are of the kind tun.
	"veth": switchfile.Plain, "tun": switchfile.Plain, "tap": switchfile.Plain, "dsa": switchfile.Plain,
	"netdevsim": switchfile.Plain,
}

var tunnelKinds = setOf("vxlan geneve gre gretap ip6gre ip6gretap erspan ip6erspan ipip sit ip6tnl vti vti6 " +
	"wireguard bareudp xfrm gtp amt l2tpeth ovpn ovpn-dco")

func kindOf(printed string) switchfile.LinkKind {
	if tunnelKinds[printed] {
		return switchfile.Tunnel
	}
	if kind, isKnown := linkKinds[printed]; isKnown {
		return kind
	}
	return switchfile.Foreign
}

func (p *printedLink) hasFlag(flag string) bool { return slices.Contains(p.flags, flag) }

func (p *printedLink) isDown() bool {
	switch p.state {
	case "DOWN", "LOWERLAYERDOWN", "NOTPRESENT":
		return true
	}
	isOff := p.flags != nil && !p.hasFlag("UP")
	isDeadInBond := p.memberKind == "bond" && p.memberDetails["mii_status"] == "DOWN"
	return isOff || p.hasFlag("NO-CARRIER") || p.isProtoDown || isDeadInBond
}

func (p *printedLink) isStandby() bool {
	return p.memberKind == "bond" && p.memberDetails["state"] == "BACKUP"
}

func (p *printedLink) isBlocked() bool {
	// bridge link prints its own state where ip prints that of the link.
	switch p.state {
	case "disabled", "listening", "learning", "blocking":
		return true
	}
	state := p.memberDetails["state"]
	return p.memberKind == "bridge" && state != "" && state != "forwarding"
}

// described is the link as far as its kind and details tell.
func (p *printedLink) described() (link switchfile.Link, err error) {
	link.Kind = kindOf(p.kind)
	switch link.Kind {
	case switchfile.Bond:
		link.HidesMinLinks = p.kind == "team"
		link.MinLinks, err = p.number("min_links", 1<<30)
	case switchfile.Bridge:
		filtering := p.details["vlan_filtering"]
		link.MayFilter = filtering != "0" && filtering != "false"
	case switchfile.VLAN:
		link.Parent = p.parent
		link.VLAN, err = p.number("id", maxVLAN)
	case switchfile.Alias:
		link.Parent = p.parent
	case switchfile.VRF:
		link.Table, err = tableOf(p.details)
	case switchfile.Tunnel:
		err = p.describeTunnel(&link)
	}

	liesOnNothing := p.parent == "" && (link.Kind == switchfile.VLAN || link.Kind == switchfile.Alias)
	if liesOnNothing {
		return switchfile.Link{Kind: switchfile.Foreign}, err
	}
	return link, err
}

// number is 0 for a detail that is not shown.
func (p *printedLink) number(key string, highest uint32) (int, error) {
	text, isShown := p.details[key]
	if !isShown {
		return 0, nil
	}
	number, err := parseNumber(key, text)
	if number > highest {
		return 0, fmt.Errorf("the %s %d is more than %d", key, number, highest)
	}
	return int(number), err
}

func tableOf(details map[string]string) (string, error) {
	if details["table"] == "" {
		return "", nil
	}
	name, err := nameOf(details["table"])
	return switchfile.TableName(name), err
}

func (p *printedLink) describeTunnel(link *switchfile.Link) (err error) {
	const maxVNI = 1<<24 - 1
	link.Local, err = p.tunnelEnd("local")
	if err != nil {
		return err
	}
	link.Remote, err = p.tunnelEnd("remote")
	if err == nil && (p.kind == "vxlan" || p.kind == "geneve") {
		link.VNI, err = p.number("id", maxVNI)
	}
	return err
}

// tunnelEnd is invalid unless the end is one machine.
func (p *printedLink) tunnelEnd(key string) (netip.Addr, error) {
	text := p.details[key]
	if text == "" {
		text = p.details[key+"6"]
	}
	if text == "" || text == "any" {
		return netip.Addr{}, nil
	}
	address, err := parseAddress(key+" end", text)
	if address.IsUnspecified() || address.IsMulticast() {
		return netip.Addr{}, err
	}
	return address, err
}

// addAddress takes the length that ip prints, which under "peer" is that of the peer's subnet.
func (p *printedLink) addAddress(local, peer, length string) error {
	address, err := parseAddress("address", local)
	if err != nil {
		return err
	}
	prefix := netip.PrefixFrom(address, address.BitLen())
	if length == "" {
		p.addresses = append(p.addresses, prefix)
		return nil
	}

	if peer == "" {
		peer = local
	}
	subnet, err := netip.ParsePrefix(peer + "/" + length)
	if err != nil {
		return fmt.Errorf("%.60q is no address with the length of its subnet", peer+"/"+length)
	}
	if subnet.Contains(address) {
		prefix = netip.PrefixFrom(address, subnet.Bits())
	}
	p.addresses = append(p.addresses, prefix)
	return nil
}
