package ethernet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// gap is a place past which the files do not say what becomes of packets.
type gap struct {
	kind  gapKind
	where string
}

type gapKind struct{ missing, supply string }

var (
	uncaptured    = gapKind{missing: "traffic meets a switch that has no capture", supply: fmt.Sprintf("Add a folder for that switch, named as LLDP names it, or keep other traffic with %s.", option.Subnets)}
	noNeighbour   = gapKind{missing: "a next hop is on a port with no known neighbour", supply: "Run LLDP on both ends of that cable, or give a topology in place of the LLDP files."}
	unknownBond   = gapKind{missing: "traffic crosses a bond whose members are unknown", supply: "Add the output of `ip -d -j link` to that switch's folder."}
	tunnel        = gapKind{missing: "traffic may enter a tunnel", supply: fmt.Sprintf("Tunnels are not followed; keep the subnets that use none with %s.", option.Subnets)}
	otherTable    = gapKind{missing: "a port belongs to another routing table", supply: fmt.Sprintf("Only the main table is followed; keep its subnets with %s.", option.Subnets)}
	downLink      = gapKind{missing: "a next hop is on a port whose link is down", supply: "Capture again once the routes have settled."}
	unsureRoute   = gapKind{missing: "a route cannot be followed", supply: "For routes that name only an nhid, set net.ipv4.nexthop_compat_mode=1 and capture again."}
	stranger      = gapKind{missing: "a prefix is routed that no captured switch has, and may hold servers", supply: fmt.Sprintf("Capture the switch that has it, whole; or say with %s where the servers are.", option.Subnets)}
	layerTwo      = gapKind{missing: "a subnet lies on a port to a switch that does not route it, and bridging is not followed", supply: fmt.Sprintf("Keep other subnets with %s; or move a switch that only bridges out of the capture, so that its servers count as attached.", option.Subnets)}
	unclearSubnet = gapKind{missing: "a small subnet has a gateway in it, which may be a server or a router", supply: fmt.Sprintf("Say with %s where the servers are.", option.Subnets)}

	gapKinds = []gapKind{uncaptured, noNeighbour, unknownBond, tunnel, otherTable, downLink, unsureRoute, stranger, layerTwo, unclearSubnet}
)

func (c *Capture) meet(g gap) {
	const most = 1 << 10
	if known := c.gaps[g.kind]; len(known) < most && !slices.Contains(known, g.where) {
		c.gaps[g.kind] = append(known, g.where)
	}
}

// beyond is the switch that a port leads to, or none.
func (c *Capture) beyond(device int, port fabric.Port) (int, bool) {
	id, _ := c.Fabric.AtPort(fabric.RouterID(device), port)
	if id == fabric.NoChannel || int(c.Fabric.Channels()[id].To) >= len(c.devices) {
		return 0, false
	}
	return int(c.Fabric.Channels()[id].To), true
}

// followTraffic notes the gaps that packets between subnets can meet. Those packets are followed no further,
// so that a cycle or a loss that is found is a true one.
func (c *Capture) followTraffic() {
	senders := map[bool][]int{} // by whether they have IPv6 subnets
	for _, s := range c.subnets {
		for _, o := range s.owners {
			senders[s.prefix.Addr().Is6()] = append(senders[s.prefix.Addr().Is6()], o.device)
			if d := c.devices[o.device]; d.tunnel != "" {
				c.meet(gap{kind: tunnel, where: d.name + " " + d.tunnel})
			} else if table := d.table[o.port]; table != "" && !d.isManagement(o.port) {
				c.meet(gap{kind: otherTable, where: fmt.Sprintf("%s %s, in %s", d.name, o.port, table)})
			}
		}
	}
	for _, s := range c.subnets {
		for _, w := range s.ways {
			for i, d := range c.devices {
				if at := w.choices[i].exit; at != noRoute && d.exits[at].gaps != nil {
					c.follow(w, senders[s.prefix.Addr().Is6()])
					break
				}
			}
		}
	}
}

func (c *Capture) follow(w *way, senders []int) {
	seen := make([]bool, len(c.devices))
	w.void = make([]bool, len(c.devices))
	var visit func(int)
	visit = func(at int) {
		if seen[at] || w.choices[at].exit == noRoute {
			return
		}
		seen[at] = true
		e := c.devices[at].exits[w.choices[at].exit]
		void := e.loss == ""
		for _, port := range e.ports {
			next, isSwitch := c.beyond(at, port)
			if isSwitch {
				visit(next)
			}
			void = void && isSwitch && w.void[next]
		}
		for _, g := range e.gaps {
			c.meet(g)
		}
		w.void[at] = void
	}
	for _, at := range senders {
		visit(at)
	}
}

// findStrangers looks for servers whose traffic would be missed: in other tables, behind a switch
// that has no capture, or in the part of a file that is cut off.
func (c *Capture) findStrangers() {
	attached := make([]bool, len(c.prefixes))
	for _, d := range c.devices {
		c.eachAttachment(d, func(p netip.Prefix, _ nextHop) { attached[c.numbers[p]] = true })
		for _, own := range d.own {
			if number, known := c.numbers[own]; known {
				attached[number] = true
			}
		}
		for _, other := range d.others {
			if c.isWanted(other.prefix) && !d.isManagement(other.dev) && !d.leadsToSwitch(other.dev) {
				c.meet(gap{kind: otherTable, where: fmt.Sprintf("%s %s with %v, in %s", d.name, other.dev, other.prefix, d.table[other.dev])})
			}
		}
	}
	isStranger := make([]bool, len(c.prefixes))
	for i, p := range c.prefixes {
		at, _ := slices.BinarySearchFunc(c.subnets, p, func(s *subnet, p netip.Prefix) int { return s.prefix.Compare(p) })
		isStranger[i] = !attached[i] && c.isWanted(p) && (at == 0 || !contains(c.subnets[at-1].prefix, p))
	}
	for i, d := range c.devices {
		for _, r := range d.rows {
			if p := c.prefixes[r.prefix]; isStranger[r.prefix] {
				if g, ends := c.endOf(i, r); ends {
					c.meet(gap{kind: stranger, where: fmt.Sprintf("%v, behind %s", p, g)})
				}
			}
		}
	}
}

// endOf says where a route leaves the capture, or comes to a switch that knows nothing of its prefix.
func (c *Capture) endOf(device int, r row) (where string, ends bool) {
	d := c.devices[device]
	e := d.exits[r.group]
	for _, hop := range e.local {
		if !d.isManagement(hop.dev) {
			return d.unknownPort(hop.dev).where, true
		}
	}
	if e.gaps != nil {
		return e.gaps[0].where, true
	}
	for _, port := range e.ports {
		// A switch has no route to its own address.
		if next, _ := c.beyond(device, port); c.prefixes[r.prefix].IsSingleIP() {
			break
		} else if !c.knows(c.devices[next], r.prefix) {
			return c.devices[next].name, true
		}
	}
	return "", false
}

// knows reports whether a switch has a route, other than the default or a black hole, that overlaps a prefix.
func (c *Capture) knows(d *device, prefix int32) bool {
	if at, has := slices.BinarySearchFunc(d.rows, prefix, func(r row, prefix int32) int { return int(r.prefix - prefix) }); has && d.groups[d.rows[at].group].discards == "" {
		return true
	}
	has, asked := d.overlaps[prefix]
	if !asked {
		has = slices.ContainsFunc(d.rows, func(r row) bool {
			return c.prefixes[r.prefix].Bits() > 0 && d.groups[r.group].discards == "" && c.prefixes[r.prefix].Overlaps(c.prefixes[prefix])
		})
		d.overlaps[prefix] = has
	}
	return has
}

func (c *Capture) describe() {
	s := &c.Scope
	s.Loop = "PFC deadlock"
	s.Covers = "traffic among " + words.Count(len(c.subnets), "servers' subnet")
	if len(c.opt.Subnets) > 0 {
		s.Only = "the subnets within " + strings.Trim(fmt.Sprint(c.opt.Subnets), "[]")
		s.Covers += strings.TrimPrefix(s.Only, "the subnets")
	}
	s.Covers += ", by every next hop that a hash may pick; not the switches' own addresses, or traffic from outside"
	s.Assume("all lossless traffic shares one priority")
	for _, kind := range gapKinds {
		if places := c.gaps[kind]; places != nil {
			s.Caveats = append(s.Caveats, route.Caveat{
				Proof:   true,
				Assumed: "traffic is followed only as far as the captures reach",
				Missing: kind.missing + " (" + some(places) + ")",
				Supply:  kind.supply,
			})
		}
	}
	s.IfBroken = []string{fmt.Sprintf("If a subnet that is named here has no servers, keep the others with %s.", option.Subnets)}
	if slices.ContainsFunc(c.devices, func(d *device) bool { return !d.seesAll && len(d.links) == 0 }) {
		s.Assume("no port belongs to another routing table; `ip route show table all` would show that")
	}
	if c.managed != nil {
		s.Assume("these subnets are on management ports, and have no lossless traffic: %s", some(c.managed))
	}
	if c.unused != nil {
		s.Assume("these small subnets, to which no other switch has a route, have no servers: %s", some(c.unused))
	}
	if len(c.Fabric.Routers()) > len(c.devices) {
		s.Assume("a subnet on several switches sends through any of them, and each delivers to it directly")
	}
	if c.UsedPlan {
		s.Assume("switches without LLDP are cabled as %s says", c.opt.PlanName)
	}
	s.IfDeadlock = []string{fmt.Sprintf("Paths that go down and up again can close such a cycle. Mend a cable, or forbid those paths; %s shows what that would lose.", option.Settle.Is("up-down"))}
}

func some(places []string) string {
	const shown = 4
	if len(places) > shown {
		return fmt.Sprintf("%s; and %d more", strings.Join(places[:shown], "; "), len(places)-shown)
	}
	return strings.Join(places, "; ")
}
