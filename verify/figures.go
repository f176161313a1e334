package verify

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Pair is a source router and a destination router.
type Pair struct {
	Src int `json:"src"`
	Dst int `json:"dst"`
}

// MeshFigures counts the legal detours of a full-mesh table, over its working routers.
type MeshFigures struct {
	// Bound is stated for a mesh that is Whole, with nothing failed.
	Bound int  `json:"bound"`
	Whole bool `json:"whole"`
	// MinPerNode is the mean over the destinations of the weakest source.
	MinPerNode  float64 `json:"min_per_node"`
	WeakestNode int     `json:"weakest_node"`
	MinPerPair  int     `json:"min_per_pair"`
	WeakestPair Pair    `json:"weakest_pair"`
	MeanPerPair float64 `json:"mean_per_pair"`
	MaxPerPair  int     `json:"max_per_pair"`
	// Required is the goal that was demanded. If it is not met, Shortfall says by how much.
	Required  mesh.Goal `json:"required,omitempty"`
	Shortfall string    `json:"shortfall,omitempty"`

	OFC   *PlanFigures `json:"ofc,omitempty"` // the Result's Plan again
	Worth *Worth       `json:"worth,omitempty"`
	// PairDetours holds the count for src→dst at src*routers+dst.
	PairDetours []uint16 `json:"-"`

	firstLost check.Packet
}

// Meets reports whether the table reaches the bound for a goal.
func (m *MeshFigures) Meets(goal mesh.Goal) bool {
	if goal == mesh.Pair {
		return m.MinPerPair >= m.Bound
	}
	return m.MinPerNode >= float64(m.Bound)
}

func (r *Result) countDetours(ctx context.Context, t *route.Table, opt Options) error {
	if opt.Require != "" && opt.Require != mesh.Node && opt.Require != mesh.Pair {
		return fmt.Errorf("the guarantee to require is %s or %s, not %q", mesh.Node, mesh.Pair, opt.Require)
	}
	n := t.Routers()
	words := t.Words()
	spec := t.Spec()
	working := spec.Working()
	m := &MeshFigures{
		Bound:       mesh.Bound(n),
		Whole:       spec.Whole(),
		MinPerNode:  math.Inf(1),
		MinPerPair:  n,
		Required:    opt.Require,
		PairDetours: make([]uint16, n*n),
	}
	r.MeshFigures = m
	masks := make([]uint64, n*words)
	hosts := int64(0)
	for _, src := range working {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.ViaMasks(masks, src)
		total := 0
		hosts += int64(t.Hosts(src))
		for _, dst := range working {
			if dst != src {
				total += r.countPair(t, Pair{Src: src, Dst: dst}, masks[dst*words:][:words])
			}
		}
		r.Dependencies += int64(total)
		if mean := float64(total) / float64(len(working)-1); mean < m.MinPerNode {
			m.MinPerNode, m.WeakestNode = mean, src
		}
	}
	r.Paths = hosts * (hosts - 1)
	m.MeanPerPair = float64(r.Dependencies) / float64(len(working)*(len(working)-1))
	m.Shortfall = m.shortfall(len(working) - 1)
	var err error
	if opt.Worth {
		m.Worth, err = assess(ctx, t, m)
	}
	return err
}

func (r *Result) countPair(t *route.Table, p Pair, via []uint64) (detours int) {
	for _, word := range via {
		detours += bits.OnesCount64(word)
	}
	r.PairDetours[p.Src*t.Routers()+p.Dst] = uint16(detours)
	r.MaxPerPair = max(r.MaxPerPair, detours)
	if detours < r.MinPerPair {
		r.MinPerPair, r.WeakestPair = detours, p
	}
	if t.Linked(p.Src, p.Dst) {
		r.Channels++
	} else if detours == 0 {
		r.losePair(t, BlackHole, p.Src, p.Dst, "no channel and no legal detour")
	}
	return detours
}

func (m *MeshFigures) shortfall(destinations int) string {
	switch {
	case m.Required == "" || m.Meets(m.Required):
		return ""
	case m.Required == mesh.Pair:
		return fmt.Sprintf("the pair %d→%d has %d legal detours, %d short of the bound %d",
			m.WeakestPair.Src, m.WeakestPair.Dst, m.MinPerPair, m.Bound-m.MinPerPair, m.Bound)
	}
	missing := math.Round((float64(m.Bound) - m.MinPerNode) * float64(destinations))
	return fmt.Sprintf("router %d is %.0f legal detours short of a mean of %d over its %d destinations", m.WeakestNode, missing, m.Bound, destinations)
}
