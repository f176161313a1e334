package ethernet

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/option"
)

// This file lists the subnets whose traffic is checked. servers.go says which of them may hold servers.

// subnetKey tells subnets apart. Two VRFs may each have one with the same prefix.
type subnetKey struct {
	prefix netip.Prefix
	vrf    string
}

// subnet is a prefix with the switches that it is attached to, or the address at which they end tunnels.
type subnet struct {
	subnetKey
	owners      []*owner
	isTunnelEnd bool
	// sendsOnlyTo, if set, is the subnet whose traffic to itself this one sends. It gets none.
	sendsOnlyTo *subnet
	// doubt, if set, names it and says why it may have no servers.
	doubt string

	// The rest is set only if its traffic is checked.
	number   int
	terminal fabric.Outlet
	senders  []*senders // those that some of its addresses are among
}

// owner is a switch that has a subnet.
type owner struct {
	subnet *subnet
	device *device
	devs   []string
	reach  reach

	// The rest is set only if the subnet's traffic is checked.
	number    int
	outlet    fabric.Outlet
	entrances []int32 // by which the subnet's packets come
}

// isIn reports whether the owner is not among those marked as out. A nil list marks none.
func (o *owner) isIn(isOut []bool) bool { return isOut == nil || !isOut[o.number] }

func (o *owner) delivery() exit { return exit{ways: []way{{port: o.outlet.Port, to: arrived}}} }

func (s *subnet) name() string {
	if s.sendsOnlyTo != nil {
		return s.sendsOnlyTo.name() + "(within)"
	}
	if s.vrf == "" {
		return s.prefix.String()
	}
	return s.prefix.String() + "%" + s.vrf
}

// where names it in a message.
func (s *subnet) where() string {
	return fmt.Sprintf("%s, at %s", s.name(), s.owners[0].device.place(s.owners[0].devs[0]))
}

// ownerAt is nil for a switch that is none.
func (s *subnet) ownerAt(d *device) *owner {
	compare := func(o *owner, id fabric.RouterID) int { return cmp.Compare(o.device.id, id) }
	if at, isOwner := slices.BinarySearchFunc(s.owners, d.id, compare); isOwner {
		return s.owners[at]
	}
	return nil
}

// attach is called for the switches in their order.
func (s *subnet) attach(d *device, dev string) {
	o := s.ownerAt(d)
	if o == nil {
		o = &owner{subnet: s, device: d}
		s.owners = append(s.owners, o)
	}
	if !slices.Contains(o.devs, dev) {
		o.devs = append(o.devs, dev)
	}
}

// isNumber reports whether a VRF is known only by its table, which may be that of another VRF on the next switch.
func isNumber(vrf string) bool {
	_, err := strconv.Atoi(vrf)
	return err == nil
}

func compareKeys(a, b subnetKey) int {
	return cmp.Or(a.prefix.Compare(b.prefix), cmp.Compare(a.vrf, b.vrf))
}

// isWanted reports whether servers in a prefix would be checked.
func (c *Capture) isWanted(p netip.Prefix) bool {
	isAround := func(outer netip.Prefix) bool { return fib.Contains(outer, p) }
	return isRoutable(p) && (len(c.opt.Subnets) == 0 || slices.ContainsFunc(c.opt.Subnets, isAround))
}

func (c *Capture) findSubnets() error {
	attached := c.subnetsOf(func(d *device) []attachment { return d.attachments })
	c.findOverlay()
	evidence := c.gatherEvidence(attached)

	var unchecked, shutIn []*subnet
	for _, s := range attached {
		evidence.dropFalseOwners(s)
		switch use := evidence.useOf(s); {
		case use == withoutServers || c.isHostOfLast(s):
		case !c.isWanted(s.prefix):
			if use == forServers && s.doubt == "" {
				unchecked = append(unchecked, s)
			}
		case use == outsideFabric:
			c.outside = append(c.outside, s.name())
		case use == inClosedVRF:
			shutIn = append(shutIn, s)
		default:
			c.subnets = append(c.subnets, s)
		}
	}
	c.accountForClosedVRFs(shutIn, evidence)
	c.findUnroutedSubnets(evidence)
	c.overlay.subnets = slices.DeleteFunc(attached, func(s *subnet) bool { return !c.overlay.carries(s) })

	c.addInnerSenders()
	if err := c.addTunnelEnds(shutIn); err != nil {
		return err
	}
	c.numberSubnets()
	c.findLeaves(unchecked)
	return c.checkSubnets()
}

// isHostOfLast reports whether s is only a host route on the interfaces of the servers' subnet before it.
func (c *Capture) isHostOfLast(s *subnet) bool {
	if len(c.subnets) == 0 || !s.prefix.IsSingleIP() {
		return false
	}
	last := c.subnets[len(c.subnets)-1]
	isElsewhere := func(o *owner) bool {
		same := last.ownerAt(o.device)
		return same == nil || slices.ContainsFunc(o.devs, func(dev string) bool { return !slices.Contains(same.devs, dev) })
	}
	return fib.Contains(last.prefix, s.prefix) && !slices.ContainsFunc(s.owners, isElsewhere)
}

func (c *Capture) numberSubnets() {
	slices.SortStableFunc(c.subnets, func(a, b *subnet) int { return compareKeys(a.subnetKey, b.subnetKey) })
	for i, s := range c.subnets {
		s.number = i
		for _, o := range s.owners {
			o.number = len(c.owners)
			c.owners = append(c.owners, o)
			for _, dev := range o.devs {
				o.entrances = append(o.entrances, c.entranceOf(o.device, dev))
			}
			if isNumber(s.vrf) {
				c.lacks.note(gap{kind: numberedVRF, where: s.where()})
			}
			if o.reach.bridgedAway != "" {
				c.lacks.note(gap{kind: bridgedSubnet, where: s.name() + ", at " + o.reach.bridgedAway})
			}
		}
	}
}

// findLeaves takes the switches of the checked subnets, and those of unchecked ones that are not cabled to the former.
func (c *Capture) findLeaves(unchecked []*subnet) {
	hasChecked := make([]bool, len(c.devices))
	for _, o := range c.owners {
		hasChecked[o.device.id] = hasChecked[o.device.id] || o.subnet.doubt == ""
	}
	hasUnchecked := make([]bool, len(c.devices))
	for _, s := range unchecked {
		for _, o := range s.owners {
			hasUnchecked[o.device.id] = true
		}
	}

	for i, d := range c.devices {
		isAboveLeaf := false
		for _, far := range d.cables {
			isAboveLeaf = isAboveLeaf || hasChecked[far.device.id]
		}
		if hasChecked[i] || hasUnchecked[i] && !isAboveLeaf {
			c.leaves = append(c.leaves, d.id)
		}
	}
}

func (c *Capture) checkedPrefixes() boundaries {
	var prefixes []netip.Prefix
	for _, s := range c.subnets {
		prefixes = append(prefixes, s.prefix)
	}
	return boundariesOf(prefixes)
}

func (c *Capture) checkSubnets() error {
	if len(c.subnets) > maxSubnets {
		return fmt.Errorf("the switches have more than the limit of %d servers' subnets; keep some with %s",
			maxSubnets, option.Subnets)
	}
	// A gap says better what is missing.
	if len(c.subnets) < 2 && len(c.lacks) == 0 {
		return errors.New(withSubnets("the switches have fewer than two servers' subnets, so nothing would be " +
			"checked; if their traffic runs through tunnels, add their links, or name the tunnels' ends with %s"))
	}
	return nil
}
