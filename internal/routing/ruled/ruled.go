// Package ruled routes a whole full mesh by a rule that knows only the numbers of routers.
// Such a routing needs no table, and on a plain mesh not even a list of the channels. Start with [Rule].
package ruled

import (
	"errors"
	"fmt"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/route"
)

// Rule says where a packet may go on.
type Rule interface {
	Lanes() int
	// Next appends the routers to which a packet for the router dst may go on.
	// The first of them is reached on the last lane, and the others on lane 0.
	Next(buf []int32, at, dst int32, atSource bool) []int32
}

// Direct is the Rule that allows only the direct link.
type Direct struct{}

// Lanes implements Rule.
func (Direct) Lanes() int { return 1 }

// Next implements Rule.
func (Direct) Next(buf []int32, _, dst int32, _ bool) []int32 { return append(buf, dst) }

// AnyDetour is the Rule by which a source may take any link, and the next router only the direct one.
type AnyDetour struct {
	Routers int
	// OwnLane gives the first hop of a detour a lane of its own. As in BookSim,
	// a source may then draw the destination itself, and reach it on that lane.
	OwnLane bool
}

// Lanes implements Rule.
func (r AnyDetour) Lanes() int {
	if r.OwnLane {
		return 2
	}
	return 1
}

// Next implements Rule.
func (r AnyDetour) Next(buf []int32, at, dst int32, atSource bool) []int32 {
	buf = append(buf, dst)
	if !atSource {
		return buf
	}
	for via := range int32(r.Routers) {
		if via != at && (via != dst || r.OwnLane) {
			buf = append(buf, via)
		}
	}
	return buf
}

// Mesh is the route.Routing that follows a Rule.
type Mesh struct {
	rule       Rule
	routers    int
	plainHosts int // on each router of fabric.FullMesh; 0 if the network was given

	once   sync.Once
	fabric *fabric.Fabric
	direct []fabric.ChannelID // by from*routers + to
}

// New follows a rule in f, which must be a whole full mesh.
func New(f *fabric.Fabric, rule Rule) (*Mesh, error) {
	if !f.IsFullMesh() {
		return nil, errors.New("that routing needs a full mesh, with one cable between every two routers")
	}
	return &Mesh{rule: rule, routers: len(f.Routers()), fabric: f}, nil
}

// OnPlainMesh is New on fabric.FullMesh(routers, hostsEach), whose channels are spelt out only on demand.
func OnPlainMesh(routers, hostsEach int, rule Rule) (*Mesh, error) {
	if err := limits.CheckMesh(routers); err != nil {
		return nil, err
	}
	freePorts := int(fabric.NoPort) - routers - 1
	most := min(limits.Terminals/routers, freePorts)
	if hostsEach < 1 || hostsEach > most {
		return nil, fmt.Errorf("each of %d routers has 1 to %d terminals, not %d", routers, most, hostsEach)
	}
	return &Mesh{rule: rule, routers: routers, plainHosts: hostsEach}, nil
}

// Of is the routing of a design, if that is a Mesh. It is nil for a wrapper, which may route
// otherwise, and for a design with hashing, messages or an OFC plan, of which a Mesh knows nothing.
func Of(d *route.Design) *Mesh {
	m, ok := d.Routing.(*Mesh)
	if !ok || d.IsHashed() || d.Messages != nil || d.Plan != nil {
		return nil
	}
	return m
}

// Rule is the rule that m follows.
func (m *Mesh) Rule() Rule { return m.rule }

// Routers is the size of the mesh.
func (m *Mesh) Routers() int { return m.routers }

// PlainHosts counts the hosts on each router of a plain mesh. It is 0 on any other network.
func (m *Mesh) PlainHosts() int { return m.plainHosts }

// Fabric implements route.Routing.
func (m *Mesh) Fabric() *fabric.Fabric {
	m.once.Do(func() {
		if m.fabric == nil {
			m.fabric, _ = fabric.FullMesh(m.routers, m.plainHosts) // OnPlainMesh has checked the sizes
		}
		m.direct = m.fabric.Direct()
	})
	return m.fabric
}

// Lanes implements route.Routing.
func (m *Mesh) Lanes() int { return m.rule.Lanes() }

// Headers implements route.Routing.
func (m *Mesh) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	return route.BetweenHosts(buf, m.Fabric(), src, dst)
}

// scratch spares Next an allocation, though it may be called concurrently.
var scratch = sync.Pool{New: func() any { return new([]int32) }}

// Next implements route.Routing.
func (m *Mesh) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	dst := m.Fabric().Terminals()[h.Dest].Router
	if at == dst {
		return append(buf, route.AtTerminal(h.Dest))
	}

	onward := scratch.Get().(*[]int32)
	defer scratch.Put(onward)
	*onward = m.rule.Next((*onward)[:0], int32(at), int32(dst), from.Channel == fabric.NoChannel)

	lane := fabric.Lane(m.rule.Lanes() - 1)
	for _, to := range *onward {
		buf = append(buf, route.Over(m.direct[int(at)*m.routers+int(to)], lane))
		lane = 0
	}
	return buf
}
