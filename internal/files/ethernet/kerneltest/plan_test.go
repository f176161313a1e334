package kerneltest

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
)

// plan is a fabric as commands for ip. It follows from its seed alone.
type plan struct {
	random   *rand.Rand
	families []family
	nodes    []*node
	cables   []*cable
	subnets  []subnet
	form     form

	// boundaries has every prefix that a route or a rule names.
	boundaries map[netip.Prefix]bool
	// isReserved has the addresses that no server may have.
	isReserved map[netip.Addr]bool
	// variants has a packet for each combination of the further conditions that routes and rules name.
	variants []variant
}

// node is a switch. Its port toward switch n is swpn.
type node struct {
	number int
	cables map[int]*cable // by the far switch
	// ignoresLinkDown sets ignore_routes_with_linkdown, and hidesHops clears nexthop_compat_mode.
	ignoresLinkDown, hidesHops bool
	usesObjects                bool
	lastObject                 int

	// These are commands. The kernel may refuse changes and rules, as one may contradict another.
	routes, changes []string
	rules           map[family][]string
	// hasLostRule says that one of its initial rules may have been deleted.
	hasLostRule bool
	// unloaded are the prefixes of routes that are deleted after the capture, as if the chip had refused them.
	unloaded []netip.Prefix
}

func (n *node) name() string { return nameOf(n.number) }

func nameOf(number int) string { return fmt.Sprint("s", number) }

type cable struct {
	number    int
	ends      [2]int
	isBridged [2]bool
	// isNumbered says that it has IPv4 addresses. Otherwise IPv4 goes by IPv6 gateways.
	isNumbered bool
	// isCut says that its first end is turned off once the routes are in place.
	isCut bool
}

func (c *cable) side(at int) int { return slices.Index(c.ends[:], at) }
func (c *cable) far(at int) int  { return c.ends[1-c.side(at)] }

func (c *cable) port(at int) string { return fmt.Sprint("swp", c.far(at)) }

// dev is the interface that routes name.
func (c *cable) dev(at int) string {
	if c.isBridged[c.side(at)] {
		return fmt.Sprint("br", c.far(at))
	}
	return c.port(at)
}

func (c *cable) address(at int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, 255, byte(c.number), byte(c.side(at))})
}

func linkLocalOf(at int) string { return fmt.Sprint("fe80::", at+1) }

// subnet is one of servers. Its nth owner has its nth address.
type subnet struct {
	family family
	number int
	owners []int
}

const subnetBits = 24

func (s subnet) prefix() netip.Prefix { return s.family.prefix(s.number, 0, subnetBits) }
func (s subnet) dev() string          { return fmt.Sprint("swp", 10+s.number) }

func (s subnet) addressOf(owner int) netip.Addr {
	return s.family.address(s.number, 1+slices.Index(s.owners, owner))
}

func newPlan(seed uint64) *plan {
	p := &plan{
		random:     rand.New(rand.NewPCG(seed, 0)),
		boundaries: map[netip.Prefix]bool{},
		isReserved: map[netip.Addr]bool{},
		variants:   []variant{{protocol: "udp", port: rocePort}},
	}
	p.families = pick(p, []family{ipv4}, []family{ipv6}, []family{ipv4, ipv6})
	p.form = p.randomForm()
	p.addNodes()
	p.addCables()
	p.addSubnets()
	for _, s := range p.subnets {
		p.announce(s)
	}
	p.perturb()
	return p
}

func pick[T any](p *plan, choices ...T) T { return choices[p.random.IntN(len(choices))] }

func (p *plan) oneIn(n int) bool { return p.random.IntN(n) == 0 }

func (p *plan) addNodes() {
	for number := range pick(p, 3, 4, 4, 5, 5, 6) {
		p.nodes = append(p.nodes, &node{
			number:          number,
			cables:          map[int]*cable{},
			rules:           map[family][]string{},
			ignoresLinkDown: !p.oneIn(3),
			hidesHops:       p.oneIn(2),
			usesObjects:     p.oneIn(3),
			lastObject:      blackholeObjects[ipv6],
		})
	}
}

// addCables often makes a ring, in which shortest paths may deadlock.
func (p *plan) addCables() {
	count := len(p.nodes)
	for at := 1; at < count; at++ {
		p.join(at-1, at)
	}
	if !p.oneIn(4) {
		p.join(count-1, 0)
	}
	for range pick(p, 0, 0, 1, 3) {
		p.join(p.random.IntN(count), p.random.IntN(count))
	}
}

func (p *plan) join(a, b int) {
	if a == b || p.nodes[a].cables[b] != nil {
		return
	}
	c := &cable{
		number:     len(p.cables),
		ends:       [2]int{a, b},
		isBridged:  [2]bool{p.oneIn(10), p.oneIn(10)},
		isNumbered: slices.Contains(p.families, ipv4) && p.oneIn(2),
	}
	if p.oneIn(20) {
		c.isBridged = [2]bool{true, true}
	}
	if c.isNumbered {
		p.reserve(c.address(a))
		p.reserve(c.address(b))
	}
	p.cables = append(p.cables, c)
	p.nodes[a].cables[b] = c
	p.nodes[b].cables[a] = c
}

func (p *plan) reserve(address netip.Addr) {
	p.isReserved[address] = true
	p.boundaries[alone(address)] = true
}

func (p *plan) addSubnets() {
	const fewest = 2
	for number := range p.nodes {
		if number >= fewest && p.oneIn(6) {
			continue
		}
		owners := []int{number}
		if p.oneIn(12) {
			owners = slices.Compact(append(owners, p.random.IntN(len(p.nodes))))
		}
		for _, f := range p.families {
			p.addSubnet(subnet{family: f, number: number, owners: owners})
		}
	}
}

func (p *plan) addSubnet(s subnet) {
	p.subnets = append(p.subnets, s)
	p.boundaries[s.prefix()] = true
	p.reserve(s.prefix().Addr())
	if s.family == ipv4 {
		p.reserve(lastOf(s.prefix()))
	}
	for _, owner := range s.owners {
		p.reserve(s.addressOf(owner))
	}
}

// devs lists the interfaces by which packets come to a switch.
func (p *plan) devs(n *node) []string {
	var devs []string
	for _, far := range n.neighbours() {
		devs = append(devs, n.cables[far].dev(n.number))
	}
	for _, s := range p.subnetsAt(n) {
		devs = append(devs, s.dev())
	}
	return slices.Compact(devs)
}

func (p *plan) subnetsAt(n *node) []subnet {
	isElsewhere := func(s subnet) bool { return !slices.Contains(s.owners, n.number) }
	return slices.DeleteFunc(slices.Clone(p.subnets), isElsewhere)
}

// cableAt is nil for an interface that leads to no switch.
func (n *node) cableAt(dev string) *cable {
	for _, c := range n.cables {
		if c.dev(n.number) == dev {
			return c
		}
	}
	return nil
}
