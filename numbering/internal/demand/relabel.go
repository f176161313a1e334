package demand

import (
	"math/rand/v2"

	"github.com/boomgate/boomgate/mesh"
)

// The work of Relabel, in detours looked at. A small mesh has few swaps to try.
const (
	relabelWork        = 10_000_000
	relabelWorkPerPair = 2000
)

// Relabel renames the working routers of a rank matrix so that it breaks as
// few allowed and forbidden detours as it can. Renaming keeps every guarantee
// of the numbering, which changing ranks does not.
func Relabel(spec mesh.Spec, ranks []int32, seed uint64) []int32 {
	n := spec.Routers
	working := spec.Working()
	r := newRelabelling(withoutIdle(spec), ranks)
	rng := rand.New(rand.NewPCG(seed, 0))

	broken := 0
	for _, router := range working {
		broken += r.brokenAt(router, router)
	}
	broken /= 3 // each was counted at all of its routers

	for ; broken > 0 && r.work < min(relabelWork, relabelWorkPerPair*n*n); r.work++ {
		a := working[rng.IntN(len(working))]
		b := working[rng.IntN(len(working))]
		before := r.brokenAt(a, b)
		r.swap(a, b)
		change := r.brokenAt(a, b) - before

		// Now and then a swap may break one more, to leave a dead end.
		uphill := change == 1 && rng.IntN(8*n) == 0
		if change <= 0 || uphill {
			broken += change
		} else {
			r.swap(a, b)
		}
	}

	renamed := make([]int32, n*n)
	for channel := range renamed {
		renamed[channel] = r.rank(channel/n, channel%n)
	}
	return renamed
}

// A wish is an allowed or a forbidden detour.
type wish struct {
	mesh.Detour
	legal bool
}

type relabelling struct {
	ranks  []int32
	role   []int    // the router of the rank matrix that each router plays
	wishes [][]wish // by each router that they name
	work   int
}

func newRelabelling(spec mesh.Spec, ranks []int32) *relabelling {
	r := &relabelling{ranks: ranks, role: make([]int, spec.Routers), wishes: make([][]wish, spec.Routers)}
	for router := range r.role {
		r.role[router] = router
	}
	add := func(detours []mesh.Detour, legal bool) {
		for _, d := range detours {
			for _, router := range []int{d.Src, d.Via, d.Dst} {
				r.wishes[router] = append(r.wishes[router], wish{Detour: d, legal: legal})
			}
		}
	}
	add(spec.Allow, true)
	add(spec.Forbid, false)
	return r
}

func (r *relabelling) swap(a, b int) { r.role[a], r.role[b] = r.role[b], r.role[a] }

func (r *relabelling) rank(a, b int) int32 { return r.ranks[r.role[a]*len(r.role)+r.role[b]] }

// brokenAt counts the broken wishes that name a or b.
func (r *relabelling) brokenAt(a, b int) int {
	broken := 0
	isBroken := func(w wish) bool { return w.legal != (r.rank(w.Src, w.Via) < r.rank(w.Via, w.Dst)) }
	for _, w := range r.wishes[a] {
		if isBroken(w) {
			broken++
		}
	}
	for _, w := range r.wishes[b] {
		if w.Src != a && w.Via != a && w.Dst != a && isBroken(w) {
			broken++
		}
	}
	r.work += len(r.wishes[a]) + len(r.wishes[b])
	return broken
}
