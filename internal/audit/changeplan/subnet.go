package changeplan

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/route"
)

// Traffic says whose unicast counts in a subnet. Multicast always does.
type Traffic string

// Each has the traffic of the one before it.
const (
	// OfHosts is that among the hosts, and between them and the subnet manager.
	OfHosts Traffic = "hosts"
	// WithSwitches adds that between the hosts and every switch and aggregation node.
	WithSwitches Traffic = "switches"
	// OfAll adds that among the switches and aggregation nodes.
	OfAll Traffic = "all"
)

// Subnet is an InfiniBand subnet as a plan finds it.
type Subnet struct {
	*assemble.Design
	// Present has the unicast tables in the switches, as from Plain.
	Present *route.Forwarding
	// PresentTrees has their multicast tables, and Groups the members of those.
	PresentTrees *route.Forwarding
	Groups       opensm.Groups
	// ShowsGroups says that those tables have a member.
	ShowsGroups bool
	// AnyMembers says that Groups has more than they show, as from WithAnyMembers.
	AnyMembers bool
}

// SubnetOf is nil unless the design is the forwarding tables of a subnet.
func SubnetOf(design *assemble.Design) *Subnet {
	if design.Site() == nil || design.Tables() == nil {
		return nil
	}
	s := &Subnet{Design: design, PresentTrees: design.Trees(design.Network())}
	s.Groups = opensm.GroupsOf(s.PresentTrees)
	s.ShowsGroups = len(s.Groups) > 0
	s.Present = s.Plain(design.Tables())
	return s
}

// Covers words some traffic of the subnet.
func (s *Subnet) Covers(traffic Traffic) string {
	unicast := "unicast among the hosts and between them and the subnet manager"
	switch traffic {
	case OfAll:
		unicast = "unicast among all hosts and switches"
	case WithSwitches:
		unicast = "unicast among the hosts and between them and the switches"
	}
	if s.IsUnicastOnly() {
		return unicast
	}
	return "multicast, and " + unicast
}

// WithAnyMembers is the subnet once every host has joined each group, and one that the tables do not show.
func (s *Subnet) WithAnyMembers() *Subnet {
	widened := *s
	widened.Groups = s.Groups.WithAllHosts(s.Network())
	widened.AnyMembers = true
	return &widened
}

// Plain is a copy of the ports of some tables, as the file engine loads them. It gives every path SL 0,
// so only what is safe on one lane is safe. That is also safe for connections that keep another SL.
func (s *Subnet) Plain(tables *route.Forwarding) *route.Forwarding {
	f := s.Network()
	plain := route.NewForwarding(f)
	plain.Internal = s.Tables().Internal
	for r := range fabric.RouterID(len(f.Routers())) {
		for a := range fabric.Address(f.Addresses()) {
			port := tables.Port(r, a)
			if f.Owner(a) != fabric.NoTerminal && !f.IsDead(r) && port <= f.Routers()[r].Ports {
				plain.SetPort(r, a, port)
			}
		}
	}
	return plain
}

// Under is plain tables with some traffic.
func (s *Subnet) Under(traffic Traffic, tables *route.Forwarding) *route.Forwarding {
	served := slices.Clone(s.Site().Managers)
	if traffic != OfHosts {
		for _, t := range tables.Fabric().Terminals() {
			served = append(served, t.Address)
		}
	}
	under := tables.WithServed(served...)
	under.Internal = tables.Internal || traffic == OfAll
	return under
}

// Differing lists the addresses for which two sets of plain tables have different entries.
func Differing(a, b *route.Forwarding) []fabric.Address {
	f := a.Fabric()
	var addresses []fabric.Address
	for address := range fabric.Address(f.Addresses()) {
		for r := range fabric.RouterID(len(f.Routers())) {
			if a.Port(r, address) != b.Port(r, address) {
				addresses = append(addresses, address)
				break
			}
		}
	}
	return addresses
}
