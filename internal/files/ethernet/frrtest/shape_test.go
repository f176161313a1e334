package frrtest

import (
	"fmt"
	"slices"
	"strings"
)

// shape is a fabric and the way that its switches are set up. Only those named leafN have servers.
type shape struct {
	cables []cable
	// sharedAS has the groups of switches that share an AS number. Any other switch has its own.
	sharedAS [][]string
	// leavesAllowOwnAS lets a leaf take a path that has its own AS number once.
	leavesAllowOwnAS bool
	// prefersLowestID makes a switch pass on that one of its equal paths, and not the oldest, which chance decides.
	prefersLowestID bool
	// runsOSPF replaces BGP.
	runsOSPF bool
	// announcesLoopbacks gives the switches routes to each other, and not only to the servers.
	announcesLoopbacks bool
	// sendsOnlyDefault and sendsOnlySummary say what the spines tell the leaves.
	sendsOnlyDefault, sendsOnlySummary bool
	// tunnelsServers bridges the servers of each leaf into VXLAN, so that they have no routed subnet.
	tunnelsServers bool
	// isUnnumbered runs FRR as most sites do, with unnumbered BGP and the kernel's next-hop objects. Its cables
	// must stay down: when one returns, FRR 8.4 may forget the peer's address, or leave it out of a group of hops.
	isUnnumbered bool
}

// cable is the names of two switches. No two cables join the same pair.
type cable [2]string

func (c cable) String() string { return c[0] + "-" + c[1] }

// portTo is the name of any port that leads to a switch.
func portTo(far string) string { return "to" + far }

const serversPort = "servers"

func isLeaf(name string) bool  { return strings.HasPrefix(name, "leaf") }
func isSpine(name string) bool { return strings.HasPrefix(name, "spine") }

func subnetOf(leaf string) string  { return "172.16." + strings.TrimPrefix(leaf, "leaf") + ".0/24" }
func gatewayOf(leaf string) string { return "172.16." + strings.TrimPrefix(leaf, "leaf") + ".1/24" }

func (s shape) switches() []string {
	var names []string
	for _, c := range s.cables {
		names = append(names, c[:]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s shape) neighbours(name string) []string {
	var names []string
	for _, c := range s.cables {
		if end := slices.Index(c[:], name); end >= 0 {
			names = append(names, c[1-end])
		}
	}
	slices.Sort(names)
	return names
}

func (s shape) number(name string) int { return slices.Index(s.switches(), name) + 1 }

func (s shape) loopback(name string) string { return fmt.Sprint("10.0.0.", s.number(name)) }

// portAddress is that of a switch on the /31 that it has with a neighbour.
func (s shape) portAddress(name, far string) string {
	if number := slices.Index(s.cables, cable{name, far}); number >= 0 {
		return fmt.Sprintf("10.127.%d.0", number)
	}
	return fmt.Sprintf("10.127.%d.1", slices.Index(s.cables, cable{far, name}))
}

func (s shape) asNumber(name string) int {
	const firstPrivate = 65000
	for _, group := range s.sharedAS {
		if slices.Contains(group, name) {
			return firstPrivate + s.number(group[0])
		}
	}
	return firstPrivate + s.number(name)
}

func (s shape) withLoopbacks() shape {
	s.announcesLoopbacks = true
	return s
}

func (s shape) unnumbered() shape {
	s.isUnnumbered = true
	return s
}

// series gives names such as leaf2 and leaf3.
func series(role string, first, count int) []string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint(role, first+i))
	}
	return names
}

func joinAll(lower, upper []string) []cable {
	var cables []cable
	for _, a := range lower {
		for _, b := range upper {
			cables = append(cables, cable{a, b})
		}
	}
	return cables
}

func ring(names ...string) []cable {
	var cables []cable
	for i, name := range names {
		cables = append(cables, cable{name, names[(i+1)%len(names)]})
	}
	return cables
}

// clos has two spines, and an AS for each switch.
func clos(leaves int) shape {
	return shape{cables: joinAll(series("leaf", 0, leaves), series("spine", 0, 2))}
}

func closWithSharedAS(leaves int) shape {
	s := clos(leaves)
	s.sharedAS = [][]string{series("spine", 0, 2)}
	return s
}

// twoPods has two leaves and two middle switches in each pod, and the AS numbers of RFC 7938.
func twoPods(cores int, coreCables []cable) shape {
	s := shape{sharedAS: [][]string{series("core", 0, cores)}}
	for pod := range 2 {
		middles := series("middle", 2*pod, 2)
		s.cables = append(s.cables, joinAll(series("leaf", 2*pod, 2), middles)...)
		s.sharedAS = append(s.sharedAS, middles)
	}
	s.cables = append(s.cables, coreCables...)
	return s
}

// threeLevelsInPlanes joins each core to one middle switch of each pod.
func threeLevelsInPlanes() shape {
	first := joinAll([]string{"middle0", "middle2"}, series("core", 0, 2))
	second := joinAll([]string{"middle1", "middle3"}, series("core", 2, 2))
	return twoPods(4, slices.Concat(first, second))
}

func threeLevelsFullyCabled() shape {
	return twoPods(2, joinAll(series("middle", 0, 4), series("core", 0, 2)))
}

// threeLevelsWithReusedAS has one AS number in both pods. That is hidden while the cores pass on the paths
// through middle0 and middle2.
func threeLevelsWithReusedAS() shape {
	s := threeLevelsFullyCabled()
	s.sharedAS = [][]string{series("core", 0, 2), {"middle1", "middle3"}}
	s.prefersLowestID = true
	return s
}

func ospfRing() shape { return shape{cables: ring(series("leaf", 0, 5)...), runsOSPF: true} }

// ringWithSharedAS hides its shared AS while it is whole, as no shortest path between leaves has both relays.
func ringWithSharedAS() shape {
	return shape{
		cables:   ring("leaf0", "relay0", "leaf1", "leaf2", "relay1", "leaf3"),
		sharedAS: [][]string{series("relay", 0, 2)},
	}
}

func closWithLeafCable() shape {
	s := closWithSharedAS(3)
	s.cables = append(s.cables, cable{"leaf0", "leaf1"})
	return s
}

// closWithOneLeafAS has leaves that reach each other, but not through a third.
func closWithOneLeafAS() shape {
	s := clos(3)
	s.sharedAS = [][]string{series("leaf", 0, 3)}
	s.leavesAllowOwnAS = true
	return s
}

func closWithDefaultOnly() shape {
	s := closWithSharedAS(4)
	s.sendsOnlyDefault = true
	return s
}

func closWithSummaries() shape {
	s := closWithSharedAS(3)
	s.sendsOnlySummary = true
	return s
}
