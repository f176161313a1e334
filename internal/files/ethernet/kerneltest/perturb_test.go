package kerneltest

import (
	"fmt"
	"net/netip"
	"slices"
)

// site is where a change is made: on a switch, and around a subnet.
type site struct {
	*plan
	node   *node
	subnet subnet
}

// perturb mostly makes few changes, so that all verdicts are common. It keeps to one site, so that they interact.
func (p *plan) perturb() {
	changes := []func(site){
		site.addMainRoute, site.addMainRoute, site.addRivals, site.addSelectiveRoute, site.addLocalPrefix,
		site.addToKernelsTable, site.demoteRoute, site.addPolicy, site.addPolicy, site.addPolicy,
		site.addRule, site.addRule, site.addJump, site.changeInitialRules, site.cutCable, site.addUnloadedRoute,
	}
	// With few kinds of change in one fabric, rare combinations of them come about.
	p.random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	changes = changes[:pick(p, 2, 3, 5, len(changes))]

	at := site{plan: p}
	for range pick(p, 0, 1, 1, 1, 2, 2, 2, 3, 4, 6, 10, 20) {
		if at.node == nil || p.oneIn(5) {
			at.node = pick(p, p.nodes...)
			at.subnet = pick(p, p.subnets...)
		}
		pick(p, changes...)(at)
	}
}

func (s site) change(format string, args ...any) {
	s.node.changes = append(s.node.changes, fmt.Sprintf(format, args...))
}

// prefixNear is that of a subnet, or one within or around it. Its length is one of those given.
func (s site) prefixNear(near subnet, lengths ...int) netip.Prefix {
	prefix := near.family.prefix(near.number, pick(s.plan, 77, 200), pick(s.plan, lengths...))
	s.boundaries[prefix] = true
	return prefix
}

func (s site) destination() netip.Prefix {
	return s.prefixNear(s.subnet, 0, 16, 23, subnetBits, subnetBits, subnetBits, subnetBits, 25, 26, 32)
}

func (s site) source() netip.Prefix {
	isOfOtherFamily := func(other subnet) bool { return other.family != s.subnet.family }
	near := pick(s.plan, slices.DeleteFunc(slices.Clone(s.subnets), isOfOtherFamily)...)
	return s.prefixNear(near, 16, 23, subnetBits, subnetBits, 25, 32)
}

// someNeighbours mostly lead toward the subnet.
func (s site) someNeighbours() []int {
	next := s.closerTo(s.subnet, s.node)
	if len(next) == 0 || s.oneIn(3) {
		next = s.node.neighbours()
	}
	s.random.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
	return next[:min(len(next), pick(s.plan, 1, 1, 2, 3))]
}

// addRoute adds one that does anything.
func (s site) addRoute(prefix netip.Prefix, table string) {
	verb := pick(s.plan, "append", "append", "prepend", "prepend", "replace")
	where := fmt.Sprintf("%v table %s metric %d", prefix, table, pick(s.plan, 10, saneMetric, saneMetric, 30, 40))
	switch {
	case s.oneIn(4):
		s.change("route %s %s %s", verb, pick(s.plan, "blackhole", "unreachable", "prohibit", "throw", "throw"), where)
	case s.node.usesObjects && s.oneIn(10):
		s.change("route %s %s nhid %d", verb, where, blackholeObjects[s.subnet.family])
	default:
		if s.subnet.family == ipv6 {
			where += pick(s.plan, "", "", " pref high", " pref low")
		}
		s.change("route %s %s %s", verb, where, s.hops(&s.node.changes, s.node, s.subnet.family, s.someNeighbours()))
	}
}

func (s site) addMainRoute() { s.addRoute(s.destination(), "main") }

func (s site) addRivals() {
	prefix := s.destination()
	for range pick(s.plan, 2, 3) {
		s.addRoute(prefix, "main")
	}
}

func (s site) addToKernelsTable() {
	s.addRoute(s.destination(), pick(s.plan, "local", "default", "default"))
}

// addSelectiveRoute adds one for a TOS in IPv4, and for some sources in IPv6.
func (s site) addSelectiveRoute() {
	selector := fmt.Sprint("from ", s.source())
	if s.subnet.family == ipv4 {
		selector = s.byTOS()
	}
	table := pick(s.plan, "main", "main", "main", "main", "100", "local")
	where := fmt.Sprintf("%v %s table %s metric %d", s.destination(), selector, table, pick(s.plan, 10, 30))
	if s.oneIn(5) {
		s.change("route append %s %s", pick(s.plan, "blackhole", "throw"), where)
		return
	}
	s.change("route append %s %s", where, s.listedHops(s.node, s.subnet.family, s.someNeighbours()))
}

func (s site) addLocalPrefix() {
	prefix := s.prefixNear(s.subnet, 16, 23, subnetBits, 25, 28)
	s.change("route append local %v dev lo table %s", prefix, pick(s.plan, "local", "local", "local", "main", "100"))
}

// demoteRoute leaves the subnet to a shorter prefix, or to the table called default.
func (s site) demoteRoute() {
	if slices.Contains(s.subnet.owners, s.node.number) {
		return
	}
	if s.oneIn(2) {
		s.change("route delete %v metric %d", s.subnet.prefix(), saneMetric)
	} else {
		s.change("route replace %s %v metric %d", pick(s.plan, "throw", "unreachable"), s.subnet.prefix(), saneMetric)
	}
	s.addRoute(s.prefixNear(s.subnet, 0, 16, subnetBits), pick(s.plan, "main", "default"))
}

// cutCable mostly takes one on which a route of the site depends, and may leave others to take its place.
func (s site) cutCable() {
	c := s.node.cables[s.someNeighbours()[0]]
	c.isCut = true
	for range pick(s.plan, 0, 1, 3) {
		s.addRoute(s.subnet.prefix(), "main")
	}
}

// unloadedMetric tells the routes that the chip has refused from all others.
const unloadedMetric = 19

func (s site) addUnloadedRoute() {
	prefix := s.destination()
	if slices.Contains(s.node.unloaded, prefix) {
		return
	}
	s.node.unloaded = append(s.node.unloaded, prefix)
	hops := s.hops(&s.node.changes, s.node, s.subnet.family, s.someNeighbours())
	s.change("route add %v metric %d %s", prefix, unloadedMetric, hops)
}
