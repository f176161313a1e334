package frr

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// choose finds the candidate that forwards, or nil. It marks the choice where the others cast doubt on it.
func choose(all []candidate) *candidate {
	chosen := pick(all)
	for i := range all {
		// What is not understood might be what says that a candidate forwards.
		if all[i].unknown != "" {
			chosen = cmp.Or(chosen, &all[i])
			chosen.doubt(all[i].unknown)
		}
	}
	if chosen == nil || chosen.isLocal() || chosen.prefix.Addr().IsLinkLocalUnicast() {
		return chosen
	}

	for i := range all {
		if other := &all[i]; other != chosen && rivals(other, chosen) {
			chosen.doubt("has a rival for its prefix, which the kernel may prefer")
		}
	}
	return chosen
}

func pick(all []candidate) *candidate {
	var selected, installed *candidate
	for i := range all {
		c := &all[i]
		if c.isLocal() {
			return c
		}
		if c.isSelected {
			selected = cmp.Or(selected, c)
		}
		if c.isInKernel() && (installed == nil || c.kernelMetric() < installed.kernelMetric()) {
			installed = c
		}
	}
	if selected != nil && selected.isInstalled {
		return selected
	}

	chosen := cmp.Or(installed, selected)
	// Unless only the kernel has a route, zebra is about to change it, or has failed to.
	if selected != nil || installed != nil && !installed.isFromKernel() {
		chosen.chip = switchfile.NotInChip
	}
	return chosen
}

// rivals reports whether the kernel may use other, though zebra has chosen another.
func rivals(other, chosen *candidate) bool {
	if other.isSelected && chosen.isSelected {
		return true
	}
	// Cumulus Linux puts a virtual router's address on a twin of the VLAN, which leads to the same servers.
	isTwin := other.isOfInterface() && chosen.isOfInterface() &&
		strings.TrimSuffix(other.dev(), "-v0") == strings.TrimSuffix(chosen.dev(), "-v0")
	return other.isInKernel() && other.kernelMetric() <= chosen.kernelMetric() && !isTwin
}

// forwardingHops are those in the FIB. For a route that has none there, they are those that zebra asks for.
// isComplete says that the FIB has all of the latter.
func (c *candidate) forwardingHops() (hops []nextHop, isComplete bool) {
	type way struct {
		dev     string
		gateway netip.Addr
	}
	var usable []nextHop
	inFIB := map[way]bool{}
	for _, hop := range c.hops {
		if !hop.isUsable() {
			continue
		}
		usable = append(usable, hop)
		if hop.isInFIB {
			hops = append(hops, hop)
			inFIB[way{hop.Dev, hop.Gateway}] = true
		}
	}
	if len(hops) == 0 {
		return usable, false
	}
	// The text of most releases shows a duplicate only by its missing star.
	isMissing := func(hop nextHop) bool { return !inFIB[way{hop.Dev, hop.Gateway}] }
	return hops, !slices.ContainsFunc(usable, isMissing)
}

// route is what a chosen candidate does.
func (c *candidate) route() *show.Route {
	route := &show.Route{Prefix: c.prefix, Table: c.table.name, Metric: c.kernelMetric()}
	route.Type = switchfile.Unicast
	route.Protocol = ipProtocols[c.protocol]
	route.From = c.from
	route.Chip = c.chip

	hops, isComplete := c.forwardingHops()
	if !isComplete && !c.isFromKernel() {
		route.Chip = switchfile.NotInChip
	}
	for _, hop := range hops {
		route.Source = cmp.Or(route.Source, hop.source)
		if hop.drop != "" {
			route.Type = hop.drop
		} else if hop.Dev != "" {
			route.Hops = append(route.Hops, hop.Hop)
		}
	}
	route.Unknown = cmp.Or(c.unknown, c.faultIn(hops))

	if c.isLocal() {
		route.Type = switchfile.Local
		route.Metric = 0
		if !c.table.isVRF {
			route.Table = "local"
		}
	}
	return route
}

// faultIn says why the forwarding hops do not show what the route does, or is "".
func (c *candidate) faultIn(hops []nextHop) string {
	isInactive := func(hop nextHop) bool { return hop.isInactive }
	// zebra prints "unknown" for an interface that it cannot find.
	lacksDev := func(hop nextHop) bool { return hop.drop == "" && (hop.Dev == "" || hop.Dev == "unknown") }
	differsFromFirst := func(hop nextHop) bool { return (hop.drop == "") != (hops[0].drop == "") }
	switch {
	case c.protocol == kernel && slices.ContainsFunc(c.hops, isInactive):
		return "has a next hop that FRR calls inactive, but that the kernel may use"
	case len(hops) == 0:
		return "has no active next hop"
	case slices.ContainsFunc(hops, lacksDev):
		return "has a next hop without an interface"
	case slices.ContainsFunc(hops, differsFromFirst):
		return "has both next hops and a black hole"
	}
	return ""
}
