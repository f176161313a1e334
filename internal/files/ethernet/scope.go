package ethernet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// gap is a place past which the files do not say what becomes of packets.
type gap struct {
	kind  gapKind
	where string
}

// gapKind has the words of a route.Caveat.
type gapKind struct{ missing, supply string }

var (
	uncaptured = gapKind{
		missing: "traffic meets a switch that has no capture",
		supply:  withSubnets("Add a folder for that switch, named as LLDP names it, or keep other traffic with %s."),
	}
	noNeighbour = gapKind{
		missing: "a next hop is on a port with no known neighbour",
		supply:  "Run LLDP on both ends of that cable, or give a topology in place of the LLDP files.",
	}
	unknownBond = gapKind{
		missing: "traffic crosses a bond whose members are unknown",
		supply:  "Add the output of `ip -d -j link` to that switch's folder.",
	}
	tunnel = gapKind{
		missing: "traffic may enter a tunnel",
		supply:  withSubnets("Tunnels are not followed; keep the subnets that use none with %s."),
	}
	otherTable = gapKind{
		missing: "a port belongs to another routing table",
		supply:  withSubnets("Only the main table is followed; keep its subnets with %s."),
	}
	downLink = gapKind{
		missing: "a next hop is on a port whose link is down",
		supply:  "Capture again once the routes have settled.",
	}
	unsureRoute = gapKind{
		missing: "a route cannot be followed",
		supply:  "For routes that name only an nhid, set net.ipv4.nexthop_compat_mode=1 and capture again.",
	}
	unownedPrefix = gapKind{
		missing: "a prefix is routed that no captured switch has, and may hold servers",
		supply:  withSubnets("Capture the switch that has it, whole; or say with %s where the servers are."),
	}
	layerTwo = gapKind{
		missing: "a subnet lies on a port to a switch that does not route it, and bridging is not followed",
		supply: withSubnets("Keep other subnets with %s; or move a switch that only bridges out of the capture, " +
			"so that its servers count as attached."),
	}
	unclearSubnet = gapKind{
		missing: "a small subnet has a gateway in it, which may be a server or a router",
		supply:  withSubnets("Say with %s where the servers are."),
	}
)

// gapKinds are in the order in which they are reported. One that is not listed here would be lost.
var gapKinds = []gapKind{
	uncaptured, noNeighbour, unknownBond, tunnel, otherTable,
	downLink, unsureRoute, unownedPrefix, layerTwo, unclearSubnet,
}

func withSubnets(format string) string { return fmt.Sprintf(format, option.Subnets) }

func foreignTableGap(where, table string) gap {
	return gap{kind: otherTable, where: where + ", in " + table}
}

// mostPlaces bounds the list of each kind of gap, which is searched for each new place.
const mostPlaces = 1 << 10

func (c *Capture) noteGap(g gap) {
	places := c.gaps[g.kind]
	if len(places) < mostPlaces && !slices.Contains(places, g.where) {
		c.gaps[g.kind] = append(places, g.where)
	}
}

// describeScope words what a verdict covers, and what it takes on trust.
func (c *Capture) describeScope() {
	s := &c.Scope
	s.Loop = "PFC deadlock"
	s.IfBroken = []string{withSubnets("If a subnet that is named here has no servers, keep the others with %s.")}
	s.IfDeadlock = []string{fmt.Sprintf("Paths that go down and up again can close such a cycle. "+
		"Mend a cable, or forbid those paths; %s shows what that would lose.", option.Settle.Is(UpDown))}

	s.Covers = "traffic among " + words.Count(len(c.subnets), "servers' subnet")
	if len(c.opt.Subnets) > 0 {
		within := " within " + strings.Trim(fmt.Sprint(c.opt.Subnets), "[]")
		s.Only = "the subnets" + within
		s.Covers += within
	}
	s.Covers += ", by every next hop that a hash may pick; not the switches' own addresses, or traffic from outside"

	s.Assume("all lossless traffic shares one priority")
	for _, kind := range gapKinds {
		if places := c.gaps[kind]; places != nil {
			s.Caveats = append(s.Caveats, route.Caveat{
				Proof:   true,
				Assumed: "traffic is followed only as far as the captures reach",
				Missing: kind.missing + " (" + listSome(places) + ")",
				Supply:  kind.supply,
			})
		}
	}
	c.describeAssumptions()
}

func (c *Capture) describeAssumptions() {
	s := &c.Scope
	mayHideTables := func(d *device) bool { return !d.showsEveryTable && len(d.links) == 0 }
	if slices.ContainsFunc(c.devices, mayHideTables) {
		s.Assume("no port belongs to another routing table; `ip route show table all` would show that")
	}
	if c.managed != nil {
		s.Assume("these subnets are on management ports, and have no lossless traffic: %s", listSome(c.managed))
	}
	if c.unused != nil {
		s.Assume("these small subnets, to which no other switch has a route, have no servers: %s", listSome(c.unused))
	}
	if len(c.Fabric.Routers()) > len(c.devices) {
		s.Assume("a subnet on several switches sends through any of them, and each delivers to it directly")
	}
	if c.UsedTopology {
		s.Assume("switches without LLDP are cabled as %s says", c.opt.TopologyName)
	}
}

func listSome(places []string) string {
	const shown = 4
	if len(places) > shown {
		return fmt.Sprintf("%s; and %d more", strings.Join(places[:shown], "; "), len(places)-shown)
	}
	return strings.Join(places, "; ")
}
