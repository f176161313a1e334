package verify

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Breakers picks the suspects that every cycle of a table needs, so that
// forbidding one would leave none. It sorts the whole graph once for each.
func Breakers(ctx context.Context, t *route.Table, suspects []mesh.Detour) (breakers []mesh.Detour, err error) {
	for _, d := range suspects {
		if err := d.Check(t.Routers()); err != nil {
			return nil, err
		}
		if _, acyclic, err := cdg.Sort(ctx, graphWithout{meshGraph: newMeshGraph(t), forbidden: d}); err != nil {
			return nil, err
		} else if acyclic {
			breakers = append(breakers, d)
		}
	}
	return breakers, nil
}

type graphWithout struct {
	*meshGraph
	forbidden mesh.Detour
}

func (g graphWithout) Successors(buf []cdg.Word, v int) []cdg.Word {
	before, d := len(buf), g.forbidden
	buf = g.meshGraph.Successors(buf, v)
	if v == d.Src*g.stride+d.Via {
		buf[before+d.Dst/64].Bits &^= 1 << (d.Dst % 64)
	}
	return buf
}
