package kerneltest

import (
	"maps"
	"net/netip"
	"slices"
)

// family is an option of ip.
type family string

const (
	ipv4 family = "-4"
	ipv6 family = "-6"
)

func familyOf(address netip.Addr) family {
	if address.Is4() {
		return ipv4
	}
	return ipv6
}

// bitsBeforeIPv4 places an IPv4 address within an IPv6 one so that a /24 becomes a /64.
const bitsBeforeIPv4 = 40

// address is 10.0.subnet.host, or its counterpart.
func (f family) address(subnet, host int) netip.Addr {
	if f == ipv4 {
		return netip.AddrFrom4([4]byte{10, 0, byte(subnet), byte(host)})
	}
	return netip.AddrFrom16([16]byte{0: 0xfd, 5: 10, 7: byte(subnet), 8: byte(host)})
}

// prefix takes the length that it has in IPv4.
func (f family) prefix(subnet, host, bits int) netip.Prefix {
	address := f.address(subnet, host)
	switch {
	case bits == 32:
		bits = address.BitLen()
	case f == ipv6 && bits > 0:
		bits += bitsBeforeIPv4
	}
	return netip.PrefixFrom(address, bits).Masked()
}

// outsider lies in no prefix but the default.
func (f family) outsider() netip.Addr {
	if f == ipv4 {
		return netip.MustParseAddr("192.0.2.1")
	}
	return netip.MustParseAddr("2001:db8::1")
}

func alone(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

func lastOf(p netip.Prefix) netip.Addr {
	bytes := p.Addr().AsSlice()
	for bit := p.Bits(); bit < p.Addr().BitLen(); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	return last
}

// region is the addresses of a prefix that no longer one has.
type region struct {
	prefix netip.Prefix
	sample netip.Addr
}

// regions lists all that the plan's prefixes make. It does not ask the code under test for them.
func (p *plan) regions(f family) []region {
	boundaries := slices.SortedFunc(maps.Keys(p.boundaries), func(a, b netip.Prefix) int { return b.Bits() - a.Bits() })
	boundaries = append(boundaries, f.prefix(0, 0, 0))
	samples := []netip.Addr{f.outsider()}
	for _, boundary := range boundaries {
		samples = append(samples, boundary.Addr(), lastOf(boundary).Next())
	}
	slices.SortFunc(samples, netip.Addr.Compare)

	var regions []region
	isTaken := map[netip.Prefix]bool{}
	for _, sample := range samples {
		if !sample.IsGlobalUnicast() || familyOf(sample) != f {
			continue
		}
		longest := boundaries[slices.IndexFunc(boundaries, func(b netip.Prefix) bool { return b.Contains(sample) })]
		if !isTaken[longest] {
			isTaken[longest] = true
			regions = append(regions, region{prefix: longest, sample: sample})
		}
	}
	return regions
}

// senders leaves out the switches' own addresses, which the kernel refuses as sources.
func (p *plan) senders(f family) []region {
	return slices.DeleteFunc(p.regions(f), func(r region) bool { return p.isReserved[r.sample] })
}

// servers are the regions of a subnet.
func (p *plan) servers(s subnet) []region {
	return slices.DeleteFunc(p.senders(s.family), func(r region) bool { return !s.prefix().Contains(r.sample) })
}
