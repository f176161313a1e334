package ethernet

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/option"
)

// This file sorts the packets between subnets into flows.

// forwarding is what every switch does with every flow: as captured, or under a model.
type forwarding struct {
	*Capture
	exits exitList
	// flows are by the subnet that they are for. The tag of a header is a place among those.
	flows [][]*flow
	// isOut, if set, marks the owners that take no part in the traffic.
	isOut []bool
}

// flow is packets for one subnet that every switch treats alike. Longer prefixes and rules may make several.
type flow struct {
	choices []choice // by entrance
	senders []*senders
	// isOptional marks packets from another VRF, which are sent only if they have a way.
	isOptional bool
}

// choice is a place in the exits, and one in the switch's routes or else fib.NoPlace.
type choice struct{ exit, route int32 }

// senders are the subnets, or parts of them, whose packets no switch tells apart by their source.
type senders struct {
	senderKey
	subnets []*subnet
}

type senderKey struct {
	// from is the longest prefix around their addresses that a rule or a route selects sources by.
	from        netip.Prefix
	vrf         string
	isTunnelEnd bool
	sendsOnlyTo *subnet
}

// sendTo knows that servers send to servers, and tunnels end at switches.
func (k senderKey) sendTo(s *subnet) bool {
	if k.sendsOnlyTo != nil || s.sendsOnlyTo != nil {
		return k.sendsOnlyTo == s
	}
	return k.isTunnelEnd == s.isTunnelEnd && k.from.Addr().BitLen() == s.prefix.Addr().BitLen()
}

// sorter makes the flows of the captured routes.
type sorter struct {
	*forwarding
	looker   *looker
	isSubnet map[subnetKey]bool
	recorded int // the choices of all flows so far
}

var errTooManyFlows = fmt.Errorf("the subnets are routed in more ways than the limit of %d for each, or of %d for all "+
	"times the switches; keep some with %s", maxFlows, maxChoices, option.Subnets)

func (c *Capture) lookUpFlows(ctx context.Context) (*forwarding, error) {
	f := &forwarding{Capture: c, flows: make([][]*flow, len(c.subnets))}
	s := &sorter{forwarding: f, looker: newLooker(f), isSubnet: map[subnetKey]bool{}}
	fromRules, toRules, ofSubnets := s.findBoundaries()
	s.groupSenders(boundariesOf(fromRules), boundariesOf(fromRules, ofSubnets))

	destinations := boundariesOf(toRules, ofSubnets, c.prefixes.All)
	regions := make([][]netip.Prefix, len(c.subnets))
	count := 0
	for i, to := range c.subnets {
		regions[i] = s.regionsOfServers(to, destinations)
		count += len(regions[i])
	}
	if count*s.countSources()*len(c.entrances) > maxLookups {
		return nil, fmt.Errorf("the rules and routes tell more kinds of packet apart than the limit of %d "+
			"for all switches together; keep some subnets with %s", maxLookups, option.Subnets)
	}

	for i, to := range c.subnets {
		for _, region := range regions[i] {
			if err := s.addFlows(to, region); err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

// findBoundaries lists the prefixes that rules select by, and those at which the addresses of a subnet's servers end.
func (s *sorter) findBoundaries() (from, to, ofSubnets []netip.Prefix) {
	for _, d := range s.devices {
		sources, destinations := d.fib.Boundaries()
		from = append(from, sources...)
		to = append(to, destinations...)
	}
	for _, checked := range s.subnets {
		s.isSubnet[checked.subnetKey] = true
		ofSubnets = append(ofSubnets, checked.prefix)
	}
	for address := range maps.Keys(s.addresses) {
		ofSubnets = append(ofSubnets, prefixOfOne(address))
	}
	return from, to, ofSubnets
}

// regionsOfServers leaves out the subnets within a subnet, and the switches' own addresses.
// If another switch has taken the only address that a server could have, that counts.
func (s *sorter) regionsOfServers(of *subnet, cuts boundaries) []netip.Prefix {
	isApart := func(p netip.Prefix, counts func(ownAddress) bool) bool {
		isOwn := p.IsSingleIP() && slices.ContainsFunc(s.addresses[p.Addr()], counts)
		return isOwn || s.isSubnet[subnetKey{prefix: p, vrf: of.vrf}]
	}
	ofAnySwitch := func(own ownAddress) bool { return own.vrf == of.vrf }
	ofOwner := func(own ownAddress) bool { return of.ownerAt(own.device) != nil }

	regions := cuts.regions(of.prefix, func(p netip.Prefix) bool { return isApart(p, ofAnySwitch) })
	if regions == nil {
		return cuts.regions(of.prefix, func(p netip.Prefix) bool { return isApart(p, ofOwner) })
	}
	return regions
}

func (s *sorter) groupSenders(selected, cuts boundaries) {
	byKey := map[senderKey]*senders{}
	for _, from := range s.subnets {
		for _, region := range s.regionsOfServers(from, cuts) {
			key := senderKey{from: selected.around(region), vrf: from.vrf, isTunnelEnd: from.isTunnelEnd}
			key.sendsOnlyTo = from.sendsOnlyTo
			if byKey[key] == nil {
				byKey[key] = &senders{senderKey: key}
				s.senders = append(s.senders, byKey[key])
			}
			if group := byKey[key]; !slices.Contains(from.senders, group) {
				group.subnets = append(group.subnets, from)
				from.senders = append(from.senders, group)
			}
		}
	}
	// Those of one source stand together, and share their lookups.
	slices.SortStableFunc(s.senders, func(a, b *senders) int { return a.from.Compare(b.from) })
}

func (s *sorter) countSources() int {
	isSame := func(a, b *senders) bool { return a.from == b.from }
	return len(slices.CompactFunc(slices.Clone(s.senders), isSame))
}

// addFlows looks up the packets of all senders for one region of a subnet.
func (s *sorter) addFlows(to *subnet, region netip.Prefix) error {
	packet := fib.Packet{To: fib.Locate(s.prefixes, region)}
	var choices []choice
	for _, group := range s.senders {
		isAlone := len(group.subnets) == 1 && group.subnets[0] == to
		if !group.sendTo(to) || isAlone || group.vrf != to.vrf && s.hasSubnetAround(group.vrf, region) {
			continue
		}
		if choices == nil || group.from != packet.From {
			packet.From = group.from
			choices = s.looker.choose(packet, to)
		}
		if err := s.record(to, group, choices); err != nil {
			return err
		}
	}
	return nil
}

// hasSubnetAround reports whether a VRF has a subnet of its own for some addresses.
func (s *sorter) hasSubnetAround(vrf string, region netip.Prefix) bool {
	for bits := region.Bits(); bits > 0; bits-- {
		if s.isSubnet[subnetKey{prefix: netip.PrefixFrom(region.Addr(), bits).Masked(), vrf: vrf}] {
			return true
		}
	}
	return false
}

// record adds a flow to those of a subnet, unless it has one that does the same.
func (s *sorter) record(to *subnet, group *senders, choices []choice) error {
	isOptional := group.vrf != to.vrf || isNumber(to.vrf)
	haveSameExit := func(a, b choice) bool { return a.exit == b.exit }
	for _, known := range s.flows[to.number] {
		if known.isOptional == isOptional && slices.EqualFunc(known.choices, choices, haveSameExit) {
			s.merge(known, to, group, choices)
			return nil
		}
	}

	s.recorded += len(choices)
	if s.recorded > maxChoices || len(s.flows[to.number]) == maxFlows {
		return errTooManyFlows
	}
	added := &flow{choices: choices, senders: []*senders{group}, isOptional: isOptional}
	s.flows[to.number] = append(s.flows[to.number], added)
	return nil
}

// merge keeps any route that a protocol would not mend after a failure, so that no model is taken to fit.
func (s *sorter) merge(known *flow, to *subnet, group *senders, choices []choice) {
	if !slices.Contains(known.senders, group) {
		known.senders = append(known.senders, group)
	}
	for i, other := range choices {
		if other != known.choices[i] && s.entrances[i].device.whyNotLearned(other.route, to) != "" {
			known.choices[i] = other
		}
	}
}
