package ethernet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// gap is a place where the files do not say what becomes of packets.
type gap struct {
	kind  gapKind
	where string
}

// gapKind is a place in gapWords. Gaps are reported in this order.
type gapKind int

const (
	uncaptured gapKind = iota
	noNeighbour
	unknownBond
	wrongGateway
	unknownEntrance
	bridgedHop
	downLink
	notInChip
	unsureRoute
	unsureRule
	unseenRules
	unseenTable
	samePrefix
	numberedVRF
	tunnel
	unknownEnd
	tunnelToCable
	tunnelRelay
	unownedPrefix
	unroutedSubnet
	shutInSubnet
	bridgedSubnet
	bridgedWait
	doubtfulSubnet
	doubtfulLookup
	noModel
	pastModel
	newPath
	weakBond
	gapKinds
)

const addLinks = "Add the output of `ip -d -j address` to that switch's folder."

// gapWords has the words of a route.Caveat for each kind.
var gapWords = [gapKinds]struct{ missing, supply string }{
	uncaptured: {
		missing: "traffic meets a switch that has no capture",
		supply:  withSubnets("Add a folder for that switch, named as LLDP names it, or keep other traffic with %s."),
	},
	noNeighbour: {
		missing: "a next hop is on a port with no known neighbour",
		supply:  "Run LLDP on both ends of that cable, or give a topology in place of the LLDP files.",
	},
	unknownBond: {missing: "traffic crosses a bond whose members are unknown", supply: addLinks},
	wrongGateway: {
		missing: "the switch at the end of a cable does not have the route's gateway",
		supply:  "Mend the route, or capture both switches again with their links.",
	},
	unknownEntrance: {missing: "it is not known which interface routes what comes by a port", supply: addLinks},
	bridgedHop: {
		missing: "a next hop is bridged, and not straight to a switch that is known to have its gateway",
		supply:  "Capture the addresses of the switches on that bridge. A gateway behind a further switch is not followed.",
	},
	downLink: {
		missing: "a next hop is on a port whose link is down",
		supply:  "Capture again once the routes have settled.",
	},
	notInChip: {
		missing: "traffic takes a route that the switching chip may not have",
		supply:  "Find out why that route is not offloaded, and capture again.",
	},
	unsureRoute: {
		missing: "a route cannot be followed",
		supply: "For routes that name only an nhid, add the output of `ip nexthop`, " +
			"or set net.ipv4.nexthop_compat_mode=1 and capture again.",
	},
	unsureRule: {
		missing: "a rule cannot be followed",
		supply:  withSubnets("Keep traffic that does not come to that switch with %s."),
	},
	unseenRules: {
		missing: "another routing table has a route for the traffic, and the rules that may lead there are not shown",
		supply:  "Add the output of `ip rule` and `ip -6 rule` to that switch's folder.",
	},
	unseenTable: {
		missing: "traffic is looked up in another routing table, whose routes are not shown",
		supply:  "Capture that switch's routes with `ip route show table all`.",
	},
	samePrefix: {
		missing: "traffic comes to what seems another subnet with the same prefix",
		supply:  "Give that interface another prefix. If it is in a VRF, add each switch's links, which name those.",
	},
	numberedVRF: {
		missing: "a VRF is known only by the number of its table, which does not say whose subnets belong together",
		supply:  addLinks,
	},
	tunnel: {
		missing: "traffic may enter a tunnel that is not followed",
		supply: withSubnets("Add each switch's links, or name the tunnels' ends with %s; " +
			"that can also keep the subnets which use none."),
	},
	unknownEnd: {
		missing: "a tunnel ends at an address that no captured switch shows",
		supply:  withSubnets("Capture that switch with all its tables, or name the other ends with %s."),
	},
	tunnelToCable: {
		missing: "a VRF routes both through tunnels and over cables, and traffic between the two is not followed",
		supply:  withSubnets("Ask about the tunnels alone, by naming their ends with %s."),
	},
	tunnelRelay: {
		missing: "a switch may pass packets out of a tunnel or into one on their way, and those could close a cycle",
		supply:  withSubnets("If that traffic is not lossless, name the other tunnel ends with %s."),
	},
	unownedPrefix: {
		missing: "a prefix is routed that no captured switch has, and may hold servers",
		supply:  withSubnets("Capture the switch that has it, whole; or say with %s where the servers are."),
	},
	unroutedSubnet: {
		missing: "an interface has an address whose subnet is in none of the captured routes",
		supply:  withSubnets("Capture the routes of every table and of IPv6, or keep other subnets with %s."),
	},
	shutInSubnet: {
		missing: "a subnet lies in another routing table than the rest, and no route shows where its traffic goes",
		supply:  withSubnets("If it runs through tunnels, name their ends with %s; that can also keep other subnets."),
	},
	bridgedSubnet: {
		missing: "a subnet may reach a switch that does not route it, and such bridging is not followed",
		supply: withSubnets("If the cable does not carry it, show that with `ip -d -j address` and `bridge -j vlan`. " +
			"Otherwise keep other subnets with %s, or move a switch that only bridges out of the capture."),
	},
	bridgedWait: {
		missing: "bridged traffic could close a cycle",
		supply:  "If the cable does not carry it, show that with `ip -d -j address` and `bridge -j vlan`.",
	},
	doubtfulSubnet: {
		missing: "the verdict depends on whether a subnet has servers",
		supply:  withSubnets("Say with %s where the servers are. A subnet that is named exactly has some."),
	},
	doubtfulLookup: {
		missing: "a switch may treat packets in several ways, of which one may lose them or close a cycle",
		supply:  "If lossless packets never take that way, capture the rules, or delete it from the files.",
	},
	noModel:   {missing: "no model of how routes settle fits the capture", supply: chooseModel},
	pastModel: {missing: "after these failures the model does not say where packets go", supply: chooseModel},
	weakBond: {
		missing: "a bond may go down with one of its members, and traffic would then need other paths",
		supply: fmt.Sprintf("No file shows how many members a port channel needs. "+
			"Name the whole bond after %s to see that case.", option.Fail),
	},
	newPath: {
		missing: "after these failures a switch needs a new path, and the capture does not show which it would learn",
		supply:  chooseModel,
	},
}

var chooseModel = fmt.Sprintf("Choose the model with %s; for up-down, %s names the top switches.",
	option.Settle, option.Roots)

func withSubnets(format string) string { return fmt.Sprintf(format, option.Subnets) }

// gapSet has the places of each kind of gap, in the order in which they were met.
type gapSet map[gapKind]*places

type places struct {
	list    []string
	isKnown map[string]bool
}

// mostPlaces bounds those of one kind.
const mostPlaces = 1 << 12

func gapsOf(gaps ...gap) gapSet {
	s := gapSet{}
	s.note(gaps...)
	return s
}

func (s gapSet) note(gaps ...gap) {
	for _, g := range gaps {
		if s[g.kind] == nil {
			s[g.kind] = &places{isKnown: map[string]bool{}}
		}
		if p := s[g.kind]; len(p.list) < mostPlaces && !p.isKnown[g.where] {
			p.list = append(p.list, g.where)
			p.isKnown[g.where] = true
		}
	}
}

func (s gapSet) add(other gapSet) {
	for kind, p := range other {
		for _, where := range p.list {
			s.note(gap{kind: kind, where: where})
		}
	}
}

// caveats withhold a proof alone. Packets are not followed past a gap, so a fault that is found is a true one.
func (s gapSet) caveats() []route.Caveat {
	var caveats []route.Caveat
	for kind, words := range gapWords {
		if p := s[gapKind(kind)]; p != nil {
			caveats = append(caveats, route.Caveat{
				Proof:      true,
				OmitsPaths: true,
				Assumed:    "traffic is followed only as far as the captures reach",
				Missing:    words.missing + " (" + listSome(p.list) + ")",
				Supply:     words.supply,
			})
		}
	}
	return slices.Clip(caveats)
}

func listSome(places []string) string {
	const shown = 4
	if len(places) > shown {
		return fmt.Sprintf("%s; and %d more", strings.Join(places[:shown], "; "), len(places)-shown)
	}
	return strings.Join(places, "; ")
}
