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

// ErrTooDamaged says that failed cables leave some pair no way under this scheme.
var ErrTooDamaged = errors.New("too many cables have failed for routing within the full meshes")

// Number ranks the channels of every mesh by the scheme of opt.
func Number(ctx context.Context, f *fabric.Fabric, shape route.Shape, opt numbering.Options) (*route.Meshes, error) {
	known := map[string]*mesh.Numbering{}
	r, err := route.NewMeshes(f, shape, func(m route.Submesh) (_ *mesh.Numbering, err error) {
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
	return r, err
}
