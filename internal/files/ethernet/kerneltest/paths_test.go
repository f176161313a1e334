package kerneltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/verify"
)

// channel is a cable in one direction. Packets from servers come by one whose from is servers.
type channel struct{ from, to int }

// These stand in for the number of a switch.
const (
	servers = -1
	lost    = -2
)

// tree has, for each channel that some packets reach, where they go next. It has only lost if any of them are.
type tree map[channel][]int

func (t tree) String() string {
	var steps []string
	for in, next := range t {
		steps = append(steps, fmt.Sprintf("%d>%d>%v", in.from, in.to, next))
	}
	slices.Sort(steps)
	return strings.Join(steps, " ")
}

// pair is the places in plan.subnets of two that exchange traffic.
type pair struct{ from, to int }

// traffic is what the kernel does with all packets between servers.
type traffic struct {
	trees map[pair]map[string]bool
	waits graph
	// isLost says that some packet is, and isInDoubt that some meets what a capture does not settle.
	isLost, isInDoubt bool
}

func (t *traffic) verdict() verify.Verdict {
	switch {
	case t.isLost:
		return verify.Broken
	case t.waits.hasCycle():
		return verify.Deadlock
	}
	return verify.DeadlockFree
}

// graph has the channels that each waits for.
type graph map[channel][]channel

func (g graph) add(in, out channel) {
	if !slices.Contains(g[in], out) {
		g[in] = append(g[in], out)
	}
}

// hasCycle takes away the channels that wait for none that is left, until there are no more of those.
func (g graph) hasCycle() bool {
	left := maps.Clone(g)
	isLeft := func(c channel) bool { return left[c] != nil }
	for before := 0; before != len(left); {
		before = len(left)
		maps.DeleteFunc(left, func(_ channel, outs []channel) bool { return !slices.ContainsFunc(outs, isLeft) })
	}
	return len(left) > 0
}

func (p *plan) pairs() []pair {
	var pairs []pair
	for i, from := range p.subnets {
		for j, to := range p.subnets {
			if i != j && from.family == to.family {
				pairs = append(pairs, pair{from: i, to: j})
			}
		}
	}
	return pairs
}

func (p *plan) followTraffic(kernel oracle, unsure []map[probe]bool) *traffic {
	all := &traffic{trees: map[pair]map[string]bool{}, waits: graph{}}
	for _, ends := range p.pairs() {
		all.trees[ends] = map[string]bool{}
		source, target := p.subnets[ends.from], p.subnets[ends.to]
		for _, packet := range p.packetsBetween(source, target) {
			j := journey{plan: p, all: all, kernel: kernel, unsure: unsure, target: target, tree: tree{}, steps: graph{}}
			for _, owner := range source.owners {
				j.follow(channel{from: servers, to: owner}, packet)
			}
			// A packet that may come by one channel twice is in a loop.
			all.isLost = all.isLost || j.steps.hasCycle()
			all.trees[ends][j.tree.String()] = true
		}
	}
	return all
}

func (p *plan) packetsBetween(source, target subnet) []probe {
	var packets []probe
	targets := p.servers(target)
	for _, from := range p.servers(source) {
		for _, to := range targets {
			for _, v := range p.variants {
				packets = append(packets, probe{from: from, to: to, in: source.dev(), variant: v})
			}
		}
	}
	return packets
}

// journey is that of one packet, along all its paths.
type journey struct {
	*plan
	all    *traffic
	kernel oracle
	unsure []map[probe]bool
	target subnet

	tree  tree
	steps graph
}

func (j *journey) follow(in channel, packet probe) {
	if j.tree[in] != nil {
		return
	}
	n := j.nodes[in.to]
	next := j.nextOf(n, j.kernel[n.number][packet])
	j.all.isInDoubt = j.all.isInDoubt || j.unsure[n.number][packet]
	j.tree[in] = next
	if slices.Contains(next, lost) {
		j.tree[in] = []int{lost}
		j.all.isLost = true
	}

	for _, far := range next {
		if far == lost || far == servers {
			continue
		}
		out := channel{from: n.number, to: far}
		j.steps.add(in, out)
		j.all.waits.add(in, out)
		packet.in = n.cables[far].dev(far)
		j.follow(out, packet)
	}
}

func (j *journey) nextOf(n *node, r *reply) []int {
	if r.kind != "unicast" {
		return []int{lost}
	}
	var next []int
	for _, h := range r.hops {
		c := n.cableAt(h.dev)
		switch {
		case h == hop{dev: j.target.dev()}:
			next = append(next, servers)
		case c == nil:
			next = append(next, lost)
		case c.isCut:
			// The hop is not dead, but a routing daemon or a chip may yet avoid it.
			j.all.isInDoubt = true
			next = append(next, lost)
		default:
			next = append(next, c.far(n.number))
		}
	}
	slices.Sort(next)
	return slices.Compact(next)
}
