package kerneltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// saneMetric is that of the routes on shortest paths.
const saneMetric = 20

// blackholeObjects are on each switch that uses objects. Its other objects have higher numbers.
var blackholeObjects = map[family]int{ipv4: 4, ipv6: 6}

func (n *node) neighbours() []int { return slices.Sorted(maps.Keys(n.cables)) }

// announce routes a subnet on all shortest paths.
func (p *plan) announce(s subnet) {
	for _, n := range p.nodes {
		if next := p.closerTo(s, n); len(next) > 0 {
			hops := p.hops(&n.routes, n, s.family, next)
			n.routes = append(n.routes, fmt.Sprintf("route add %v proto bgp metric %d %s", s.prefix(), saneMetric, hops))
		}
	}
}

// closerTo lists the neighbours that are on shortest paths to a subnet.
func (p *plan) closerTo(s subnet, n *node) []int {
	distance := map[int]int{}
	for _, owner := range s.owners {
		distance[owner] = 0
	}
	for queue := slices.Clone(s.owners); len(queue) > 0; queue = queue[1:] {
		for _, far := range p.nodes[queue[0]].neighbours() {
			if _, isReached := distance[far]; !isReached {
				distance[far] = distance[queue[0]] + 1
				queue = append(queue, far)
			}
		}
	}
	return slices.DeleteFunc(n.neighbours(), func(far int) bool { return distance[far] >= distance[n.number] })
}

// hops gives the end of a route's command. It first adds any objects that the route needs to the script.
func (p *plan) hops(script *[]string, n *node, f family, next []int) string {
	if n.usesObjects && !p.oneIn(5) {
		return fmt.Sprint("nhid ", p.addObjects(script, n, f, next))
	}
	return p.listedHops(n, f, next)
}

func (p *plan) listedHops(n *node, f family, next []int) string {
	var hops []string
	for _, far := range next {
		hop := n.gatewayAndDev(f, far)
		if f == ipv4 && !n.cables[far].isNumbered {
			hop = "inet6 " + hop
		}
		if len(next) == 1 {
			return "via " + hop
		}
		hops = append(hops, fmt.Sprintf("nexthop via %s weight %d", hop, pick(p, 1, 1, 2)))
	}
	return strings.Join(hops, " ")
}

func (n *node) gatewayAndDev(f family, far int) string {
	c := n.cables[far]
	if f == ipv4 && c.isNumbered {
		return fmt.Sprintf("%v dev %s", c.address(far), c.dev(n.number))
	}
	return fmt.Sprintf("%s dev %s", linkLocalOf(far), c.dev(n.number))
}

// addObjects gives the number of the one that stands for all hops.
func (p *plan) addObjects(script *[]string, n *node, f family, next []int) int {
	var members []string
	for _, far := range next {
		n.lastObject++
		*script = append(*script, fmt.Sprintf("nexthop add id %d via %s", n.lastObject, n.gatewayAndDev(f, far)))
		members = append(members, fmt.Sprintf("%d,%d", n.lastObject, pick(p, 1, 1, 2)))
	}
	if len(next) > 1 || p.oneIn(4) {
		n.lastObject++
		kind := pick(p, "", "", "type resilient buckets 32")
		group := strings.Join(members, "/")
		*script = append(*script, fmt.Sprintf("nexthop add id %d group %s %s", n.lastObject, group, kind))
	}
	return n.lastObject
}
