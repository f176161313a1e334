package iproute

import (
	"errors"
	"net/netip"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

var errNoDev = errors.New("the next hop has no dev: the file is cut off")

// families has those that a route shows signs of. ip prints "default" for both.
type families uint8

const (
	ipv4 families = 1 << iota
	ipv6
)

func familyOf(address netip.Addr) families {
	if address.Is4() {
		return ipv4
	}
	return ipv6
}

// remarks are what the fields of a hop say of the whole route.
type remarks struct {
	families families
	chip     switchfile.Chip
	doubt    doubt
}

func (r *remarks) join(other remarks) {
	r.families |= other.families
	r.markChip(other.chip)
	r.doubt.raise(string(other.doubt))
}

func (r *remarks) markChip(chip switchfile.Chip) {
	if r.chip != switchfile.NotInChip && chip != switchfile.Unmarked {
		r.chip = chip
	}
}

// printedHop is a next hop as ip prints it.
type printedHop struct {
	switchfile.Hop
	remarks
}

// set raises a doubt for any field that is not one of a hop.
func (h *printedHop) set(f field) (err error) {
	switch f.key {
	case "gateway", "via":
		return h.setGateway(f)
	case "dev":
		h.Dev, err = nameOf(f.value)
	case "encap", "to":
		h.IsEncapsulated = true
	case flagKey:
		h.setFlag(f.value)
	case "pref": // old releases print it after the last hop
		h.families |= ipv6
	case "flags", "flow", "weight":
	default:
		h.doubt.raiseFor(f)
	}
	return err
}

func (h *printedHop) setGateway(f field) error {
	gateway, err := parseAddress("next hop", f.value)
	if err != nil {
		return err
	}
	if h.HasGateway() {
		h.doubt.raise("has two gateways in one next hop")
		return nil
	}

	h.Gateway = gateway
	family := familyOf(gateway)
	if f.key == "via" {
		family ^= ipv4 | ipv6
	}
	h.families |= family
	return nil
}

func (h *printedHop) setFlag(flag string) {
	switch flag {
	case "dead":
		h.IsDead = true
	case "linkdown":
		h.IsLinkDown = true
	case "onlink":
		h.IsOnLink = true
	case "offload", "trap", "rt_offload", "rt_trap":
		h.markChip(switchfile.InChip)
	case "rt_offload_failed":
		h.markChip(switchfile.NotInChip)
	case "unresolved":
		h.doubt.raise("is marked unresolved")
	case "pervasive", "notify": // the kernel forwards alike without them
	default:
		h.doubt.raiseFor(unknown("flag", flag))
	}
}

// listedHop is one of several in a route. It holds all that its text says, so that it can stand for that text.
type listedHop struct {
	number switchfile.HopNumber
	remarks
}

func listHop(writer *switchfile.RouteWriter, fields []field) (listedHop, error) {
	var hop printedHop
	for _, f := range fields {
		if err := hop.set(f); err != nil {
			return listedHop{}, err
		}
	}
	if hop.Dev == "" {
		return listedHop{}, errNoDev
	}
	return listedHop{number: writer.Number(hop.Hop), remarks: hop.remarks}, nil
}
