// Package meshes numbers the full meshes of a HyperX or a Dragonfly, around
// their failed cables. Nothing here proves a routing; package verify does, for
// the whole network.
package meshes

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

// Shape is [route.Shape] under its first name.
type Shape route.Shape

// Routing is [route.Meshes] under its first name. That type lives apart from
// the search here, so that a checker can read it.
type Routing struct{ *route.Meshes }

// Shape is the shape that r was made for.
func (r *Routing) Shape() Shape { return Shape(r.Meshes.Shape()) }

// MeshesOf serves [route.MeshesOf]. It is nil for a type that only embeds r.
func (r *Routing) MeshesOf(outer route.Routing) *route.Meshes {
	if outer != r {
		return nil
	}
	return r.Meshes
}

// ErrTooDamaged says that failed cables leave some pair no way under this scheme.
var ErrTooDamaged = errors.New("too many cables have failed for routing within the full meshes")

// New ranks the channels of every mesh by bRINR.
func New(ctx context.Context, f *fabric.Fabric, shape Shape, seed uint64) (*Routing, error) {
	return Number(ctx, f, shape, numbering.Options{Seed: seed})
}

// Number is New for any scheme.
func Number(ctx context.Context, f *fabric.Fabric, shape Shape, opt numbering.Options) (*Routing, error) {
	known := map[string]*mesh.Numbering{}
	r, err := route.NewMeshes(f, route.Shape(shape), func(m route.Submesh) (_ *mesh.Numbering, err error) {
		spec := mesh.Spec{Routers: m.Routers}
		for i := range m.Routers {
			dead := func(i int) bool { return f.IsDead(m.First + fabric.RouterID(i*m.Stride)) }
			if dead(i) {
				spec.FailedRouters = append(spec.FailedRouters, i)
				continue
			}
			for j := range i {
				if dead(j) {
					continue
				}
				if m.Channel(i, j) == fabric.NoChannel || m.Channel(j, i) == fabric.NoChannel {
					spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: j, B: i})
				}
			}
		}
		key := fmt.Sprint(spec)
		if known[key] == nil {
			known[key], err = numbering.Generate(ctx, spec, opt)
		}
		if _, conflict := errors.AsType[*numbering.ConflictError](err); conflict || errors.Is(err, numbering.ErrUndecided) {
			return nil, fmt.Errorf("%w: no numbering was found that leaves every pair a route in the mesh of %s", ErrTooDamaged, f.Routers()[m.First].Name)
		}
		return known[key], errors.Join(err, ctx.Err())
	})
	if err == nil && r.Severed() {
		return nil, fmt.Errorf("%w: two groups have no way through a third", ErrTooDamaged)
	}
	return wrap(r, err)
}

// FromRanks is [route.MeshesFromRanks].
func FromRanks(f *fabric.Fabric, shape Shape, ranks []int32) (*Routing, error) {
	return wrap(route.MeshesFromRanks(f, route.Shape(shape), ranks))
}

func wrap(r *route.Meshes, err error) (*Routing, error) {
	if err != nil {
		return nil, err
	}
	return &Routing{r}, nil
}
