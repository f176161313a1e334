package route

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// placement is the network of a Table. A plain mesh is spelt out only on
// demand, since the masks need none of its millions of channels.
type placement struct {
	hosts  int // on each router of a plain mesh, or 0
	once   sync.Once
	fabric *fabric.Fabric
	direct []fabric.ChannelID
}

// WithHosts is t on a plain mesh, as [fabric.PartialMesh] makes it, with so many
// hosts on each router. A new table has one.
func (t *Table) WithHosts(hosts int) (*Table, error) {
	if most := min(limits.Terminals/t.routers, int(fabric.NoPort)-t.routers-1); hosts < 1 || hosts > most {
		return nil, fmt.Errorf("each of %d routers has 1 to %d terminals, not %d", t.routers, most, hosts)
	}
	with := *t
	with.on = &placement{hosts: hosts}
	return &with, nil
}

// On is t with the names, ports and hosts of f, which must have t's channels and no others.
func (t *Table) On(f *fabric.Fabric) (*Table, error) {
	if len(f.Routers()) != t.routers {
		return nil, fmt.Errorf("the table has %d routers, and the network %d", t.routers, len(f.Routers()))
	}
	with := *t
	with.on = &placement{fabric: f, direct: f.Direct()}
	if with.on.direct == nil {
		return nil, errors.New("a table has no place for parallel cables")
	}
	for link, c := range with.on.direct {
		if (c != fabric.NoChannel) != t.linked[link] {
			return nil, fmt.Errorf("only one of the table and the network has the channel %d→%d",
				link/t.routers, link%t.routers)
		}
	}
	for r, router := range f.Routers() {
		if !t.failed[r] && with.Hosts(r) == 0 {
			return nil, fmt.Errorf("every router of a table sends, and %q has no host", router.Name)
		}
	}
	return &with, nil
}

// IsPlain reports whether the network is a plain mesh, whose routers and ports go by their numbers,
// and not one that On gave t.
func (t *Table) IsPlain() bool { return t.on.hosts > 0 }

// Name is the name of router r.
func (t *Table) Name(r int) string {
	if !t.IsPlain() {
		return t.Fabric().Routers()[r].Name
	}
	return strconv.Itoa(r)
}

// Port is the port by which the channel a→b leaves.
func (t *Table) Port(a, b int) fabric.Port {
	if !t.IsPlain() {
		return t.Fabric().Channels()[t.on.direct[a*t.routers+b]].FromPort
	}
	return fabric.Port(b)
}

// Hosts counts the hosts of router r.
func (t *Table) Hosts(r int) (hosts int) {
	if t.IsPlain() {
		return t.on.hosts
	}
	f := t.Fabric()
	for _, id := range f.Attached(fabric.RouterID(r)) {
		if !f.Terminals()[id].Internal {
			hosts++
		}
	}
	return hosts
}

// Fabric implements Routing.
func (t *Table) Fabric() *fabric.Fabric {
	t.on.once.Do(func() {
		if t.on.fabric == nil {
			// Every size of table, and every number of hosts that WithHosts takes, fits.
			t.on.fabric, _ = fabric.PartialMesh(t.routers, t.on.hosts, t.Linked)
			t.on.direct = t.on.fabric.Direct()
		}
	})
	return t.on.fabric
}

// Lanes implements Routing.
func (t *Table) Lanes() int { return 1 }

// Headers implements Routing.
func (t *Table) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	hosts := t.Fabric().Hosts()
	if int(max(src, dst)) >= len(hosts) || t.failed[hosts[src].Router] || t.failed[hosts[dst].Router] {
		return buf
	}
	return BetweenHosts(buf, t.Fabric(), src, dst)
}

// Next implements Routing. It leaves out the detours of an OFC plan, which wait for no buffer.
func (t *Table) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	goal := int(t.Fabric().Terminals()[h.Dest].Router)
	if int(at) == goal {
		return append(buf, AtTerminal(h.Dest))
	}
	exits := t.on.direct[int(at)*t.routers:][:t.routers]
	if exits[goal] != fabric.NoChannel {
		buf = append(buf, Over(exits[goal], 0))
	}
	for via := 0; from.Channel == fabric.NoChannel && via < t.routers; via++ {
		if t.Legal(int(at), via, goal) {
			buf = append(buf, Over(exits[via], 0))
		}
	}
	return buf
}

// Describe implements Described.
func (t *Table) Describe() Traits {
	if t.plan == nil {
		return Traits{}
	}
	return Traits{Plan: t.plan, Opened: t.opened}
}

// opened is [Traits.Opened].
func (t *Table) opened(buf [][2]Hop, at fabric.RouterID, from Hop, h Header) [][2]Hop {
	src := int(at)
	dst := int(t.Fabric().Terminals()[h.Dest].Router)
	n := t.routers
	for via := 0; t.plan != nil && from.Channel == fabric.NoChannel && src != dst && via < n; via++ {
		if t.Linked(src, via) && t.Linked(via, dst) && !t.Legal(src, via, dst) && t.plan.Opens(src, via, dst) {
			buf = append(buf, [2]Hop{Over(t.on.direct[src*n+via], 0), Over(t.on.direct[via*n+dst], 0)})
		}
	}
	return buf
}
