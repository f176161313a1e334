// Package meshes routes the networks that are built of full meshes: HyperX,
// with one along each dimension, and Dragonfly, with one in each group.
//
// The channels of every mesh are ranked by bRINR, and a packet may cross a mesh
// directly or by any detour that climbs. So local detours need no lane of their
// own. Nothing here proves a routing; package verify does, for the whole network.
package meshes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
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

// ErrTooDamaged says that failed cables leave some pair no way under this scheme.
var ErrTooDamaged = errors.New("too many cables have failed for routing within the full meshes")

// Routing is a route.Routing that gives packets a choice of detours.
type Routing struct {
	fabric *fabric.Fabric
	shape  Shape
	ranks  []int32
	axes   []axis
	global *globalLinks // of a Dragonfly
}

// axis is a family of full meshes: those of the routers that differ only in one coordinate.
type axis struct {
	size, stride int
	links        []fabric.ChannelID // by router*size + the far end's coordinate
}

func (a *axis) coordinate(r fabric.RouterID) int { return int(r) / a.stride % a.size }

// at is the router of r's mesh with the given coordinate.
func (a *axis) at(r fabric.RouterID, coordinate int) fabric.RouterID {
	return r + fabric.RouterID((coordinate-a.coordinate(r))*a.stride)
}

func (a *axis) link(r fabric.RouterID, coordinate int) fabric.ChannelID {
	return a.links[int(r)*a.size+coordinate]
}

// New ranks the channels of every mesh by bRINR, around its failed cables.
func New(ctx context.Context, f *fabric.Fabric, shape Shape, seed uint64) (*Routing, error) {
	r, err := FromRanks(f, shape, make([]int32, len(f.Channels())))
	if err != nil {
		return nil, err
	}
	if r.global != nil && r.global.severed {
		return nil, fmt.Errorf("%w: two groups have no way through a third", ErrTooDamaged)
	}
	known := map[string]*mesh.Numbering{}
	for _, a := range r.axes {
		for first := range fabric.RouterID(len(f.Routers())) {
			if a.size > 1 && a.coordinate(first) == 0 {
				if err := r.rankMesh(ctx, &a, first, seed, known); err != nil {
					return nil, err
				}
			}
		}
	}
	return r, nil
}

func (r *Routing) rankMesh(ctx context.Context, a *axis, first fabric.RouterID, seed uint64, known map[string]*mesh.Numbering) error {
	spec := mesh.Spec{Routers: a.size}
	for i := range a.size {
		for j := range i {
			if a.link(a.at(first, i), j) == fabric.NoChannel || a.link(a.at(first, j), i) == fabric.NoChannel {
				spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: j, B: i})
			}
		}
	}
	key := fmt.Sprint(spec)
	if known[key] == nil {
		ranks, err := numbering.Generate(ctx, spec, numbering.Options{Scheme: numbering.BRINR, Seed: seed})
		if _, conflict := errors.AsType[*numbering.ConflictError](err); conflict || errors.Is(err, numbering.ErrUndecided) {
			return fmt.Errorf("%w: no numbering was found that leaves every pair a route in the mesh of %s", ErrTooDamaged, r.fabric.Routers()[first].Name)
		} else if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		known[key] = ranks
	}
	for i := range a.size {
		for j := range a.size {
			if c := a.link(a.at(first, i), j); c != fabric.NoChannel {
				r.ranks[c] = known[key].Rank(i, j)
			}
		}
	}
	return nil
}

// FromRanks is the routing with the given rank for each channel. Only ranks
// within one mesh are compared, and a negative one is never part of a detour.
func FromRanks(f *fabric.Fabric, shape Shape, ranks []int32) (*Routing, error) {
	r := &Routing{fabric: f, shape: shape, ranks: ranks}
	if len(ranks) != len(f.Channels()) {
		return nil, fmt.Errorf("%d channels need as many ranks, not %d", len(f.Channels()), len(ranks))
	}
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
	return r, nil
}

func (r *Routing) makeAxes() error {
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
		r.axes = append(r.axes, axis{size, stride, slices.Repeat([]fabric.ChannelID{fabric.NoChannel}, routers*size)})
	}
	if stride != 1 {
		return fmt.Errorf("%d routers make no HyperX of the sizes %v", routers, sizes)
	}
	return nil
}

func (r *Routing) slotOf(c fabric.Channel) *fabric.ChannelID {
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
func (r *Routing) Shape() Shape { return r.shape }

// Ranks lists the ranks by channel. The slice is shared, and must not be written to.
func (r *Routing) Ranks() []int32 { return r.ranks }

// Fabric implements route.Routing.
func (r *Routing) Fabric() *fabric.Fabric { return r.fabric }

// Lanes implements route.Routing: one for a HyperX, and for a Dragonfly one
// for each group that a packet may cross.
func (r *Routing) Lanes() int {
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
func (r *Routing) UsualLanes() int {
	if slices.ContainsFunc(r.axes, func(a axis) bool { return a.size > 2 }) {
		return 2 * r.Lanes()
	}
	return r.Lanes()
}

// Headers implements route.Routing. A Tag above 0 is one more than the group
// through which the packet passes because its own global cable has failed.
func (r *Routing) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	hosts := r.fabric.Hosts()
	if int(max(src, dst)) >= len(hosts) {
		return buf
	}
	if r.global != nil {
		if bypass := r.global.bypasses[[2]int{r.group(hosts[src].Router), r.group(hosts[dst].Router)}]; bypass != nil {
			for _, group := range bypass {
				buf = append(buf, route.Header{Dest: dst, Tag: int32(group + 1)})
			}
			return buf
		}
	}
	return append(buf, route.Header{Dest: dst})
}

// Next implements route.Routing. A HyperX corrects its coordinates in order.
func (r *Routing) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	goal := r.fabric.Terminals()[h.Dest].Router
	switch {
	case at == goal:
		return append(buf, route.AtTerminal(h.Dest))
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
func (r *Routing) cross(buf []route.Hop, a *axis, at fabric.RouterID, from route.Hop, goal int, lane fabric.Lane) []route.Hop {
	if direct := a.link(at, goal); direct != fabric.NoChannel {
		buf = append(buf, route.Over(direct, lane))
	}
	origin := a.at(at, 0)
	if from.Channel != fabric.NoChannel && a.at(r.fabric.Channels()[from.Channel].From, 0) == origin {
		return buf
	}
	for via, first := range a.links[int(at)*a.size:][:a.size] {
		second := a.link(origin+fabric.RouterID(via*a.stride), goal)
		if first != fabric.NoChannel && second != fabric.NoChannel && 0 <= r.ranks[first] && r.ranks[first] < r.ranks[second] {
			buf = append(buf, route.Over(first, lane))
		}
	}
	return buf
}
