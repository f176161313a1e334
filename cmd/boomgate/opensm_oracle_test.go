package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file judges the tables that were read back from the switches. It follows every packet by itself.

// Kinds of unicast traffic, each of which is judged together with those before it and with multicast.
const (
	amongHosts = iota
	withSwitches
	amongSwitches
	kindsOfTraffic
)

// health is what holds while each switch has the entries of any of some dumps.
type health struct {
	hasLoop [kindsOfTraffic]bool
	// arrives has the pairs of ports between which every packet does, by their GUIDs.
	arrives map[[2]uint64]bool
	// hears has the pairs of hosts between which some multicast packet travels, with its group.
	hears map[[3]uint64]bool
}

// packetWalk follows packets through the dumps, and gathers which channels wait for which.
type packetWalk struct {
	*fabric.Fabric
	dumps []*route.Forwarding
	waits *simple.DirectedGraph
	seen  map[fabric.ChannelID]bool
}

func healthOf(dumps ...*route.Forwarding) health {
	w := &packetWalk{Fabric: dumps[0].Fabric(), dumps: dumps, waits: simple.NewDirectedGraph()}
	h := health{arrives: map[[2]uint64]bool{}, hears: map[[3]uint64]bool{}}
	w.floodGroups(h.hears)

	for kind := range kindsOfTraffic {
		for _, src := range w.Terminals() {
			for dst, to := range w.Terminals() {
				ownEnds := len(slices.DeleteFunc([]bool{src.Internal, to.Internal}, func(own bool) bool { return !own }))
				w.seen = map[fabric.ChannelID]bool{}
				if ownEnds == kind && src != to && w.follow(src.Router, fabric.NoChannel, fabric.TerminalID(dst)) {
					h.arrives[[2]uint64{src.GUID, to.GUID}] = true
				}
			}
		}
		_, err := topo.Sort(w.waits)
		h.hasLoop[kind] = err != nil
	}
	return h
}

// enter notes that a packet goes from one channel into another, and reports whether it is new there.
func (w *packetWalk) enter(from, into fabric.ChannelID) bool {
	if from != fabric.NoChannel {
		w.waits.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(into)})
	}
	isNew := !w.seen[into]
	w.seen[into] = true
	return isNew
}

// follow reports whether a packet meets no dead end. One that circles in a single dump does not arrive either.
func (w *packetWalk) follow(at fabric.RouterID, by fabric.ChannelID, dst fabric.TerminalID) bool {
	arrives := true
	for _, dump := range w.dumps {
		c, terminal := w.AtPort(at, dump.Port(at, w.Terminals()[dst].Address))
		switch {
		case c == fabric.NoChannel:
			arrives = arrives && terminal == dst
		case w.enter(by, c):
			arrives = w.follow(w.Channels()[c].To, c, dst) && arrives
		case len(w.dumps) == 1:
			arrives = false
		}
	}
	return arrives
}

func (w *packetWalk) floodGroups(hears map[[3]uint64]bool) {
	ports := map[fabric.Address]map[fabric.RouterID][]fabric.Port{}
	for _, dump := range w.dumps {
		dump.EachGroup(func(r fabric.RouterID, group fabric.Address, out []fabric.Port) {
			if ports[group] == nil {
				ports[group] = map[fabric.RouterID][]fabric.Port{}
			}
			ports[group][r] = append(ports[group][r], out...)
		})
	}

	for group, tree := range ports {
		for _, src := range w.Hosts() {
			w.seen = map[fabric.ChannelID]bool{}
			isMember := slices.Contains(tree[src.Router], src.Port)
			w.flood(tree, src.Router, src.Port, fabric.NoChannel, func(to fabric.Terminal) {
				if isMember {
					hears[[3]uint64{uint64(group), src.GUID, to.GUID}] = true
				}
			})
		}
	}
}

func (w *packetWalk) flood(
	tree map[fabric.RouterID][]fabric.Port, at fabric.RouterID, in fabric.Port, by fabric.ChannelID,
	arrive func(fabric.Terminal),
) {
	for _, out := range tree[at] {
		c, terminal := w.AtPort(at, out)
		switch {
		case out == in:
		case terminal != fabric.NoTerminal:
			arrive(w.Terminals()[terminal])
		case c != fabric.NoChannel && w.enter(by, c):
			w.flood(tree, w.Channels()[c].To, w.Channels()[c].ToPort, c, arrive)
		}
	}
}

// newLoop words a loop that h has and before has not, or is "".
func (h health) newLoop(before health) string {
	for kind, name := range []string{"among the hosts", "between hosts and switches", "among the switches"} {
		if h.hasLoop[kind] && !before.hasLoop[kind] {
			return "a new loop of multicast and unicast " + name
		}
	}
	return ""
}

// newLoss words a pair of ports of f that has lost its route, or is "".
func (h health) newLoss(before health, f *fabric.Fabric) string {
	for _, src := range f.Terminals() {
		for _, dst := range f.Terminals() {
			if pair := [2]uint64{src.GUID, dst.GUID}; before.arrives[pair] && !h.arrives[pair] {
				return fmt.Sprintf("%s no longer reaches %s", src.Name, dst.Name)
			}
		}
	}
	return ""
}

// losesMulticast reports whether two hosts of f no longer hear each other in some group.
func (h health) losesMulticast(before health, f *fabric.Fabric) bool {
	isThere := func(guid uint64) bool {
		return slices.ContainsFunc(f.Hosts(), func(host fabric.Terminal) bool { return host.GUID == guid })
	}
	for heard := range before.hears {
		if !h.hears[heard] && isThere(heard[1]) && isThere(heard[2]) {
			return true
		}
	}
	return false
}
