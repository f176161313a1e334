package verify

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/boomgate/boomgate/mesh"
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

	// Worth is set if it was asked for.
	Worth *Worth `json:"worth,omitempty"`
	// PairDetours holds the count for src→dst at src*routers+dst.
	PairDetours []uint16 `json:"-"`
}

// Meets reports whether the table reaches the bound for a goal.
func (m *MeshFigures) Meets(goal mesh.Goal) bool {
	if goal == mesh.Pair {
		return m.MinPerPair >= m.Bound
	}
	return m.MinPerNode >= float64(m.Bound)
}

// countDetours makes the MeshFigures, counts the channels, paths and dependencies, and finds the pairs with no route.
func (v *tableVerifier) countDetours(ctx context.Context) error {
	n := v.table.Routers()
	spec := v.table.Spec()
	m := &MeshFigures{
		Bound:       mesh.Bound(n),
		Whole:       spec.Whole(),
		MinPerNode:  math.Inf(1),
		MinPerPair:  n,
		Required:    v.opt.Require,
		PairDetours: make([]uint16, n*n),
	}
	v.MeshFigures = m

	working := spec.Working()
	destinations := len(working) - 1
	masks := make([]uint64, n*v.table.Words())
	var hosts int64
	for _, src := range working {
		if err := ctx.Err(); err != nil {
			return err
		}
		hosts += int64(v.table.Hosts(src))

		detours := v.countDetoursFrom(src, working, masks)
		v.Dependencies += int64(detours)
		mean := float64(detours) / float64(destinations)
		if mean < m.MinPerNode {
			m.MinPerNode = mean
			m.WeakestNode = src
		}
	}

	v.Paths = hosts * (hosts - 1)
	m.MeanPerPair = float64(v.Dependencies) / float64(len(working)*destinations)
	m.Shortfall = m.describeShortfall(destinations)
	return nil
}

// countDetoursFrom notes each pair of one source, and gives the sum of their detours. masks is scratch.
func (v *tableVerifier) countDetoursFrom(src int, working []int, masks []uint64) (total int) {
	t := v.table
	m := v.MeshFigures
	words := t.Words()
	t.ViaMasks(masks, src)

	for _, dst := range working {
		if dst == src {
			continue
		}
		detours := 0
		for _, word := range masks[dst*words:][:words] {
			detours += bits.OnesCount64(word)
		}
		total += detours

		m.PairDetours[src*t.Routers()+dst] = uint16(detours)
		m.MaxPerPair = max(m.MaxPerPair, detours)
		if detours < m.MinPerPair {
			m.MinPerPair = detours
			m.WeakestPair = Pair{Src: src, Dst: dst}
		}

		if t.Linked(src, dst) {
			v.Channels++
		} else if detours == 0 {
			v.losePair(blackHole, src, dst, "no channel and no legal detour")
		}
	}
	return total
}

func (m *MeshFigures) describeShortfall(destinations int) string {
	if m.Required == "" || m.Meets(m.Required) {
		return ""
	}
	if m.Required == mesh.Pair {
		return fmt.Sprintf("the pair %d→%d has %d legal detours, %d short of the bound %d",
			m.WeakestPair.Src, m.WeakestPair.Dst, m.MinPerPair, m.Bound-m.MinPerPair, m.Bound)
	}
	missing := math.Round((float64(m.Bound) - m.MinPerNode) * float64(destinations))
	return fmt.Sprintf("router %d is %.0f legal detours short of a mean of %d over its %d destinations",
		m.WeakestNode, missing, m.Bound, destinations)
}
