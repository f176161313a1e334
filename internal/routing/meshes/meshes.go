// Package meshes numbers the full meshes of a HyperX or a Dragonfly, around
// their failed cables. Nothing here proves a routing; package verify does, for
// the whole network.
package meshes

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
)

// ErrTooDamaged says that failed cables leave some pair no way under this scheme.
var ErrTooDamaged = errors.New("too many cables have failed for routing within the full meshes")

// Number ranks the channels of every mesh by the scheme of opt.
func Number(
	ctx context.Context, f *fabric.Fabric, shape multimesh.Shape, opt numbering.Options,
) (*multimesh.Routing, error) {
	// Most meshes have the same damage, which is none, and share one numbering.
	bySpec := map[string]*mesh.Numbering{}
	number := func(m multimesh.Submesh) (*mesh.Numbering, error) {
		spec := specOf(f, m)
		key := fmt.Sprint(spec)
		if known := bySpec[key]; known != nil {
			return known, ctx.Err()
		}
		found, err := numbering.Generate(ctx, spec, opt)
		_, conflict := errors.AsType[*numbering.ConflictError](err)
		if conflict || errors.Is(err, numbering.ErrUndecided) {
			return nil, fmt.Errorf("%w: no numbering was found that leaves every pair a route in the mesh of %s",
				ErrTooDamaged, f.Routers()[m.First].Name)
		}
		bySpec[key] = found
		return found, errors.Join(err, ctx.Err())
	}

	r, err := multimesh.New(f, shape, number)
	if err != nil {
		return nil, err
	}
	if r.Severed() {
		return nil, fmt.Errorf("%w: two groups have no way through a third", ErrTooDamaged)
	}
	return r, nil
}

// specOf says what has failed in one mesh of f.
func specOf(f *fabric.Fabric, m multimesh.Submesh) mesh.Spec {
	isDead := func(i int) bool { return f.IsDead(m.First + fabric.RouterID(i*m.Stride)) }
	spec := mesh.Spec{Routers: m.Routers}
	for i := range m.Routers {
		if isDead(i) {
			spec.FailedRouters = append(spec.FailedRouters, i)
			continue
		}
		for j := range i {
			isCut := m.Channel(i, j) == fabric.NoChannel || m.Channel(j, i) == fabric.NoChannel
			if isCut && !isDead(j) {
				spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: j, B: i})
			}
		}
	}
	return spec
}
