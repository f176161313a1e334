package hardware

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// mostSuspects bounds the search, which sorts the whole graph once for each.
const mostSuspects = 16

// Culprits picks, from the detours of a cycle, those whose bit alone stands
// between the image and a proof. A single flipped bit is always among them,
// and is the only one returned if its router's check names it.
func (b *Burnt) Culprits(ctx context.Context, cycle []mesh.Detour) (culprits []Bit, err error) {
	_, flips := b.Altered()
	if i := slices.IndexFunc(flips, func(f Bit) bool { return slices.Contains(cycle, f.Detour) }); i >= 0 {
		cycle = []mesh.Detour{flips[i].Detour}
	}
	for _, d := range cycle[:min(len(cycle), mostSuspects)] {
		_, acyclic, err := cdg.Sort(ctx, &graphWithout{b.Table, d, newMask(b.routers)})
		if err != nil {
			return nil, err
		}
		if acyclic {
			culprits = append(culprits, b.Locate(d))
		}
	}
	return culprits, nil
}

// graphWithout is a table's dependency graph less one detour. Each router's
// channels start at a whole word.
type graphWithout struct {
	table   *route.Table
	cleared mesh.Detour
	onward  mask
}

func (g *graphWithout) Vertices() int { return g.table.Routers() * 64 * len(g.onward) }

func (g *graphWithout) Successors(buf []cdg.Word, v int) []cdg.Word {
	src, via := v/(64*len(g.onward)), v%(64*len(g.onward))
	if via >= g.table.Routers() {
		return buf
	}
	g.table.Onward(g.onward, src, via)
	if d := g.cleared; src == d.Src && via == d.Via {
		g.onward[d.Dst/64] &^= 1 << (d.Dst % 64)
	}
	for w, word := range g.onward {
		buf = append(buf, cdg.Word{Index: via*len(g.onward) + w, Bits: word})
	}
	return buf
}
