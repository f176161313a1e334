package eos

import (
	"fmt"
	"net/netip"
	"slices"
)

type ipv4Addresses struct {
	Primary            ipv4Address   `json:"primaryIp"`
	Virtual            ipv4Address   `json:"virtualIp"`
	Secondaries        []ipv4Address `json:"secondaryIpsOrderedList"`
	VirtualSecondaries []ipv4Address `json:"virtualSecondaryIpsOrderedList"`
}

type ipv4Address struct {
	Address string `json:"address"`
	Length  int    `json:"maskLen"`
}

type ipv6Addresses struct {
	LinkLocal ipv6Address   `json:"linkLocalIp6"`
	Global    []ipv6Address `json:"globalUnicastIp6s"`
}

type ipv6Address struct {
	Address string       `json:"address"`
	Subnet  netip.Prefix `json:"subnet"`
}

// addresses include the virtual ones, which several switches share.
func (i *iface) addresses() (all []netip.Prefix, err error) {
	add := func(text string, length int) {
		address, isValid := parseAddress(text)
		prefix := netip.PrefixFrom(address, length)
		switch {
		case prefix.IsValid():
			all = append(all, prefix)
		case !isValid || address.IsValid():
			err = fmt.Errorf("%.60q is no address with a valid length", text)
		}
	}
	for _, set := range i.IPv4 {
		firsts := []ipv4Address{set.Primary, set.Virtual}
		for _, a := range slices.Concat(firsts, set.Secondaries, set.VirtualSecondaries) {
			add(a.Address, a.Length)
		}
	}
	for _, a := range append(slices.Clip(i.IPv6.Global), i.IPv6.LinkLocal) {
		add(a.Address, a.Subnet.Bits())
	}
	return all, err
}
