package opensm

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Groups is the members of a subnet's multicast groups, by multicast LID.
type Groups map[fabric.Address][]fabric.Outlet

// broadcastLID is the first multicast LID, which IP over InfiniBand's broadcast group gets.
const broadcastLID = 0xc000

// Broadcast is the one group that nearly every subnet has: all of its hosts.
func Broadcast(f *fabric.Fabric) Groups {
	var members []fabric.Outlet
	for _, host := range f.Hosts() {
		members = append(members, fabric.Outlet{Router: host.Router, Port: host.Port})
	}
	return Groups{broadcastLID: members}
}

// GroupsOf finds the members in multicast tables, which may be nil.
func GroupsOf(trees *route.Forwarding) Groups {
	groups := Groups{}
	if trees == nil {
		return groups
	}
	trees.EachGroup(func(r fabric.RouterID, lid fabric.Address, ports []fabric.Port) {
		for _, port := range ports {
			if _, terminal := trees.Fabric().AtPort(r, port); terminal != fabric.NoTerminal {
				groups[lid] = append(groups[lid], fabric.Outlet{Router: r, Port: port})
			}
		}
	})
	return groups
}

// InUse is multicast tables without the entries that no member's packet meets. After a restart, OpenSM
// writes no multicast table to a switch until that is in some tree, so old entries may stay there.
func InUse(trees *route.Forwarding) *route.Forwarding {
	type entry struct {
		router fabric.RouterID
		group  fabric.Address
	}
	unmet := map[entry][]fabric.Port{}
	trees.EachGroup(func(r fabric.RouterID, group fabric.Address, ports []fabric.Port) {
		unmet[entry{router: r, group: group}] = ports
	})

	f := trees.Fabric()
	met := route.NewForwarding(f)
	var meet func(at entry)
	meet = func(at entry) {
		ports, isNew := unmet[at]
		if !isNew {
			return
		}
		delete(unmet, at)
		met.SetGroup(at.router, at.group, ports)
		for _, port := range ports {
			if c, _ := f.AtPort(at.router, port); c != fabric.NoChannel {
				meet(entry{router: f.Channels()[c].To, group: at.group})
			}
		}
	}
	for group, members := range GroupsOf(trees) {
		for _, member := range members {
			meet(entry{router: member.Router, group: group})
		}
	}
	return met
}

// CablesOf marks the cables that the members' packets take in both directions, as in any tree of OpenSM's.
func CablesOf(trees *route.Forwarding) Cables {
	f := trees.Fabric()
	cables := make(Cables, len(f.Channels()))
	InUse(trees).EachGroup(func(r fabric.RouterID, _ fabric.Address, ports []fabric.Port) {
		for _, port := range ports {
			if c, _ := f.AtPort(r, port); c != fabric.NoChannel {
				cables[c] = true
			}
		}
	})

	for c := range cables {
		back := f.Reverse(fabric.ChannelID(c))
		cables[c] = cables[c] && back != fabric.NoChannel && cables[back]
	}
	return cables
}

// CablesOfLargest is CablesOf for the group with the most members alone.
func CablesOfLargest(trees *route.Forwarding) Cables {
	groups := GroupsOf(trees)
	var largest fabric.Address
	for _, lid := range slices.Sorted(maps.Keys(groups)) {
		if len(groups[lid]) > len(groups[largest]) {
			largest = lid
		}
	}

	alone := route.NewForwarding(trees.Fabric())
	trees.EachGroup(func(r fabric.RouterID, lid fabric.Address, ports []fabric.Port) {
		if lid == largest {
			alone.SetGroup(r, lid, ports)
		}
	})
	return CablesOf(alone)
}

// WithBroadcast is g with one more group, of all hosts. On a matrix that is one tree, it stands for any group of hosts.
func (g Groups) WithBroadcast(f *fabric.Fabric) Groups {
	all := maps.Clone(g)
	unused := fabric.Address(broadcastLID)
	for all[unused] != nil {
		unused++
	}
	all[unused] = Broadcast(f)[broadcastLID]
	return all
}

// WithAllHosts is g once every host has joined each of its groups, and one more.
func (g Groups) WithAllHosts(f *fabric.Fabric) Groups {
	hosts := Broadcast(f)[broadcastLID]
	all := g.WithBroadcast(f)
	for lid, members := range g {
		all[lid] = slices.Concat(members, hosts)
	}
	return all
}

// On is g without the members whose switches are dead in f.
func (g Groups) On(f *fabric.Fabric) Groups {
	isGone := func(member fabric.Outlet) bool { return f.IsDead(member.Router) }
	left := Groups{}
	for lid, members := range g {
		left[lid] = slices.DeleteFunc(slices.Clone(members), isGone)
	}
	return left
}

// HasOneEverywhere reports whether some group has a member on every switch that has hosts.
func (g Groups) HasOneEverywhere(f *fabric.Fabric) bool {
	for _, members := range g {
		has := make([]bool, len(f.Routers()))
		for _, member := range members {
			has[member.Router] = true
		}
		if !slices.ContainsFunc(f.Hosts(), func(host fabric.Terminal) bool { return !has[host.Router] }) {
			return true
		}
	}
	return false
}

// Members counts those of all groups.
func (g Groups) Members() int {
	count := 0
	for _, members := range g {
		count += len(members)
	}
	return count
}
