package route

import (
	"fmt"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
)

// Shape says how the routers form full meshes. It has Dimensions or a GroupSize.
type Shape struct {
	// Dimensions are the sizes of a HyperX, whose routers are numbered with the
	// last coordinate changing fastest.
	Dimensions []int `json:"dimensions,omitempty"`
	// GroupSize is the number of consecutive routers in a group of a Dragonfly.
	GroupSize int `json:"group_size,omitempty"`
	// GlobalDetours lets a Dragonfly's packets pass through a third group by
	// choice, which takes a third lane.
	GlobalDetours bool `json:"global_detours,omitempty"`
}

func (s Shape) clone() Shape {
	s.Dimensions = slices.Clone(s.Dimensions)
	return s
}

// Meshes is the Routing of a network that is built of full meshes: a HyperX, with
// one along each dimension, or a Dragonfly, with one in each group. A packet
// crosses a mesh directly, or by any detour that is legal under that mesh's
// numbering, so local detours need no lane of their own. It never changes once made.
type Meshes struct {
	fabric *fabric.Fabric
	shape  Shape
	axes   []axis
	global *globalLinks // of a Dragonfly
	table  func() *Table
}

// MeshesOf is r if that is a Meshes, under this name or that of package meshes.
func MeshesOf(r Routing) *Meshes {
	if named, ok := r.(interface{ MeshesOf(Routing) *Meshes }); ok {
		return named.MeshesOf(r)
	}
	m, _ := r.(*Meshes)
	return m
}

// axis is a family of full meshes: those of the routers that differ only in one coordinate.
type axis struct {
	size, stride int
	links        []fabric.ChannelID // by router*size + the far end's coordinate
	numberings   []*mesh.Numbering  // of each router's mesh; nil allows every detour
}

func (a *axis) coordinate(r fabric.RouterID) int { return int(r) / a.stride % a.size }

// at is the router of r's mesh with the given coordinate.
func (a *axis) at(r fabric.RouterID, coordinate int) fabric.RouterID {
	return r + fabric.RouterID((coordinate-a.coordinate(r))*a.stride)
}

func (a *axis) link(r fabric.RouterID, coordinate int) fabric.ChannelID {
	return a.links[int(r)*a.size+coordinate]
}

// Submesh is one of the full meshes of a network.
type Submesh struct {
	First   fabric.RouterID
	Routers int
	// Channel is that from its i-th router to its j-th, or fabric.NoChannel.
	Channel func(i, j int) fabric.ChannelID
}

// NewMeshes asks number for the numbering of each mesh. A nil one allows every detour.
func NewMeshes(f *fabric.Fabric, shape Shape, number func(Submesh) (*mesh.Numbering, error)) (*Meshes, error) {
	r := &Meshes{fabric: f, shape: shape.clone()}
	r.table = sync.OnceValue(r.asTable)
	if err := r.makeAxes(); err != nil {
		return nil, err
	}
	for id, c := range f.Channels() {
		slot := r.slotOf(c)
		if slot == nil || *slot != fabric.NoChannel {
			return nil, fmt.Errorf("the channel from %q to %q has no place in that shape", f.Routers()[c.From].Name, f.Routers()[c.To].Name)
		}
		*slot = fabric.ChannelID(id)
	}
	if r.global != nil {
		r.global.findBypasses()
	}
	for _, a := range r.axes {
		for at := range fabric.RouterID(len(f.Routers())) {
			var err error
			if a.numberings[at] = a.numberings[a.at(at, 0)]; a.size > 1 && a.coordinate(at) == 0 {
				a.numberings[at], err = number(Submesh{at, a.size, func(i, j int) fabric.ChannelID { return a.link(a.at(at, i), j) }})
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

// MeshesFromRanks is the routing with the given rank for each channel. Only ranks
// within one mesh are compared, and a negative one is never part of a detour.
func MeshesFromRanks(f *fabric.Fabric, shape Shape, ranks []int32) (*Meshes, error) {
	if len(ranks) != len(f.Channels()) {
		return nil, fmt.Errorf("%d channels need as many ranks, not %d", len(f.Channels()), len(ranks))
	}
	return NewMeshes(f, shape, func(m Submesh) (*mesh.Numbering, error) {
		own := slices.Repeat([]int32{mesh.Absent}, m.Routers*m.Routers)
		for link := range own {
			if c := m.Channel(link/m.Routers, link%m.Routers); c != fabric.NoChannel {
				own[link] = max(ranks[c], mesh.Absent)
			}
		}
		return mesh.NewNumbering(m.Routers, own)
	})
}

// asTable is nil unless the network is one mesh, and a table can say the same of it.
func (r *Meshes) asTable() *Table {
	n := len(r.fabric.Routers())
	i := slices.IndexFunc(r.axes, func(a axis) bool { return a.size == n })
	if i < 0 || n < mesh.MinRouters {
		return nil
	}
	a := &r.axes[i]
	linked := func(from, to int) bool { return a.links[from*n+to] != fabric.NoChannel }
	var t *Table
	var err error
	if a.numberings[0] != nil {
		t, err = FromNumbering(a.numberings[0], nil)
	} else {
		t, err = FromDetours(n, nil, linked, func(buf []int, src, dst int) []int {
			for via := range n {
				if linked(src, via) && linked(via, dst) {
					buf = append(buf, via)
				}
			}
			return buf
		})
	}
	if err == nil {
		t, _ = t.On(r.fabric)
	}
	return t
}

func (r *Meshes) makeAxes() error {
	routers, sizes := len(r.fabric.Routers()), r.shape.Dimensions
	stride, slots := routers, 0
	if group := r.shape.GroupSize; group != 0 {
		if sizes != nil || group < 1 || routers%group != 0 || routers/group > mesh.MaxRouters {
			return fmt.Errorf("%d routers make no Dragonfly with groups of %d", routers, group)
		}
		sizes, stride, r.global = []int{group}, group, newGlobalLinks(routers/group)
	}
	for _, size := range sizes {
		if slots += routers * size; size < 1 || size > mesh.MaxRouters || stride%size != 0 || slots > 4*fabric.MaxChannels {
			return fmt.Errorf("%d routers make no full meshes of the sizes %v", routers, sizes)
		}
		stride /= size
		r.axes = append(r.axes, axis{size, stride, slices.Repeat([]fabric.ChannelID{fabric.NoChannel}, routers*size), make([]*mesh.Numbering, routers)})
	}
	if stride != 1 {
		return fmt.Errorf("%d routers make no HyperX of the sizes %v", routers, sizes)
	}
	return nil
}

func (r *Meshes) slotOf(c fabric.Channel) *fabric.ChannelID {
	if c.From == c.To {
		return nil
	}
	for _, a := range r.axes {
		if far := a.coordinate(c.To); a.at(c.From, far) == c.To {
			return &a.links[int(c.From)*a.size+far]
		}
	}
	if r.global != nil {
		return &r.global.links[r.group(c.From)*r.global.groups+r.group(c.To)]
	}
	return nil
}

// Shape is the shape that r was made for.
func (r *Meshes) Shape() Shape { return r.shape.clone() }

// Ranks lists the ranks by channel. It is nil if every detour is allowed.
func (r *Meshes) Ranks() []int32 {
	ranks := make([]int32, len(r.fabric.Channels()))
	for _, a := range r.axes {
		for slot, c := range a.links {
			if from := fabric.RouterID(slot / a.size); c != fabric.NoChannel && a.numberings[from] == nil {
				return nil
			} else if c != fabric.NoChannel {
				ranks[c] = a.numberings[from].Rank(a.coordinate(from), slot%a.size)
			}
		}
	}
	return ranks
}

// Severed reports whether two groups of a Dragonfly have no cable, and no way through a third.
func (r *Meshes) Severed() bool { return r.global != nil && r.global.severed }

// Fabric implements Routing.
func (r *Meshes) Fabric() *fabric.Fabric { return r.fabric }

// Lanes implements Routing: one for a HyperX, and for a Dragonfly one
// for each group that a packet may cross.
func (r *Meshes) Lanes() int {
	switch {
	case r.global == nil:
		return 1
	case r.shape.GlobalDetours || len(r.global.bypasses) > 0:
		return 3
	}
	return 2
}

// UsualLanes is how many lanes the same routes take when each hop within a
// mesh has its own, as under Valiant's scheme.
func (r *Meshes) UsualLanes() int {
	if slices.ContainsFunc(r.axes, func(a axis) bool { return a.size > 2 }) {
		return 2 * r.Lanes()
	}
	return r.Lanes()
}

// Headers implements Routing. A Tag above 0 is one more than the group
// through which the packet passes because its own global cable has failed.
func (r *Meshes) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	hosts := r.fabric.Hosts()
	if int(max(src, dst)) >= len(hosts) {
		return buf
	}
	if r.global != nil {
		if bypass := r.global.bypasses[[2]int{r.group(hosts[src].Router), r.group(hosts[dst].Router)}]; bypass != nil {
			for _, group := range bypass {
				buf = append(buf, Header{Dest: dst, Tag: int32(group + 1)})
			}
			return buf
		}
	}
	return append(buf, Header{Dest: dst})
}

// Next implements Routing. A HyperX corrects its coordinates in order.
func (r *Meshes) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	goal := r.fabric.Terminals()[h.Dest].Router
	switch {
	case at == goal:
		return append(buf, AtTerminal(h.Dest))
	case r.global != nil:
		return r.nextInDragonfly(buf, at, from, goal, int(h.Tag))
	}
	i := 0
	for r.axes[i].coordinate(at) == r.axes[i].coordinate(goal) {
		i++
	}
	return r.cross(buf, &r.axes[i], at, from, r.axes[i].coordinate(goal), 0)
}

// cross appends the hops toward a coordinate of at's mesh: the direct one, and
// the legal detours unless the packet is already on one.
func (r *Meshes) cross(buf []Hop, a *axis, at fabric.RouterID, from Hop, goal int, lane fabric.Lane) []Hop {
	if direct := a.link(at, goal); direct != fabric.NoChannel {
		buf = append(buf, Over(direct, lane))
	}
	origin, here, numbering := a.at(at, 0), a.coordinate(at), a.numberings[at]
	if from.Channel != fabric.NoChannel && a.at(r.fabric.Channels()[from.Channel].From, 0) == origin {
		return buf
	}
	for via, first := range a.links[int(at)*a.size:][:a.size] {
		second := a.link(origin+fabric.RouterID(via*a.stride), goal)
		if first != fabric.NoChannel && second != fabric.NoChannel && (numbering == nil || numbering.Legal(here, via, goal)) {
			buf = append(buf, Over(first, lane))
		}
	}
	return buf
}
