package verify

import (
	"context"
	"math"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Worth says how well a full-mesh table spreads traffic, when each pair draws
// evenly from its routes: its legal detours and its direct channel.
type Worth struct {
	// PairsByDetours counts at index k the pairs that have k legal detours.
	PairsByDetours []int `json:"pairs_by_detours"`
	// Channel loads are for one unit of traffic between every ordered pair.
	MinChannelLoad  float64 `json:"min_channel_load"`
	MeanChannelLoad float64 `json:"mean_channel_load"`
	MaxChannelLoad  float64 `json:"max_channel_load"`
	// PermutationThroughput is how many flits a cycle every router can send under
	// the worst permutation of routers, at one flit a cycle on each channel.
	// Direct routing gives 1, and Valiant's half the number of routers.
	PermutationThroughput float64 `json:"permutation_throughput"`
	// Bottleneck is the channel that this permutation fills.
	Bottleneck Pair `json:"bottleneck"`
	// CriticalCables are those whose failure alone leaves some pair without a route.
	CriticalCables []mesh.Cable `json:"critical_cables"`
	// ChannelLoads holds the load of a→b at a*routers+b.
	ChannelLoads []float64 `json:"-"`
}

// share is a part of one unit of traffic. It is in fixed point, so that sums
// come out the same on every machine.
type share uint64

const wholeUnit share = 1 << 40

// rounded keeps the digits that fixed point gets right.
func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

func (s share) units() float64 { return float64(s) / float64(wholeUnit) }

// burden is what the pairs that detour over a channel put on it: all of them
// together, and the one that puts most.
type burden struct{ sum, most share }

func assess(ctx context.Context, t *route.Table, m *MeshFigures) (*Worth, error) {
	n := t.Routers()
	w := &Worth{
		PairsByDetours: make([]int, m.MaxPerPair+1),
		MinChannelLoad: math.Inf(1),
		CriticalCables: criticalCables(t, m.PairDetours),
		ChannelLoads:   make([]float64, n*n),
	}
	perRoute := make([]share, n*n)
	allRouted := true
	for pair, detours := range m.PairDetours {
		src := pair / n
		dst := pair % n
		routes := share(detours)
		if src == dst || t.Failed(src) || t.Failed(dst) {
			continue
		}
		if t.Linked(src, dst) {
			routes++
		}
		w.PairsByDetours[detours]++
		allRouted = allRouted && routes > 0
		perRoute[pair] = wholeUnit / max(routes, 1)
	}
	mirror, err := mirrored(t)
	if err != nil {
		return nil, err
	}
	first := firstHops(ctx, t, func(src, dst int) share { return perRoute[src*n+dst] })
	second := firstHops(ctx, mirror, func(dst, src int) share { return perRoute[src*n+dst] })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var worst, total share
	channels := 0
	for link := range perRoute {
		a, b := link/n, link%n
		if !t.Linked(a, b) {
			continue
		}
		load := perRoute[link] + first[link].sum + second[b*n+a].sum
		w.ChannelLoads[link] = rounded(load.units())
		w.MinChannelLoad = min(w.MinChannelLoad, w.ChannelLoads[link])
		w.MaxChannelLoad = max(w.MaxChannelLoad, w.ChannelLoads[link])
		total, channels = total+load, channels+1
		// Under a permutation a→b carries only what a sends and what b receives.
		if peak := max(perRoute[link], first[link].most+second[b*n+a].most); peak > worst {
			worst = peak
			w.Bottleneck = Pair{Src: a, Dst: b}
		}
	}
	if channels == 0 {
		w.MinChannelLoad = 0
		return w, nil
	}
	w.MeanChannelLoad = rounded(total.units() / float64(channels))
	if allRouted {
		w.PermutationThroughput = math.Round(1e4/worst.units()) / 1e4
	}
	return w, nil
}

// firstHops gives each channel's burden as the first hop of detours. Burdens
// are tabulated for every value of every byte of a mask, so 8 detours cost one step.
func firstHops(ctx context.Context, t *route.Table, perRoute func(src, dst int) share) []burden {
	n := t.Routers()
	burdens := make([]burden, n*n)
	byByte := make([][256]burden, 8*t.Words())
	mask := make([]uint64, t.Words())
	for src := 0; src < n && ctx.Err() == nil; src++ {
		for dst := range n {
			table := &byByte[dst/8]
			bit := 1 << (dst % 8)
			one := perRoute(src, dst)
			for lower, b := range table[:bit] {
				table[bit|lower] = burden{sum: b.sum + one, most: max(b.most, one)}
			}
		}
		for via := range n {
			t.Onward(mask, src, via)
			var all burden
			for w, word := range mask {
				tables := (*[8][256]burden)(byByte[8*w:])
				for i := range tables {
					b := &tables[i][uint8(word)]
					all = burden{sum: all.sum + b.sum, most: max(all.most, b.most)}
					word = word >> 8
				}
			}
			burdens[src*n+via] = all
		}
	}
	return burdens
}

// mirrored is t with every route turned round, so that second hops come first.
func mirrored(t *route.Table) (*route.Table, error) {
	n := t.Routers()
	own := t.Numbering()
	if own == nil {
		return mirroredMasks(t)
	}
	ranks := make([]int32, n*n)
	for link := range ranks {
		ranks[link] = own.Rank(link%n, link/n)
		if ranks[link] != mesh.Absent {
			ranks[link] = math.MaxInt32 - ranks[link]
		}
	}
	numbering, err := mesh.NewNumbering(n, ranks)
	if err != nil {
		return nil, err
	}
	return route.FromNumbering(numbering, nil)
}

// mirroredMasks gathers the detours into a quarter of the routers at a time,
// as those of all would take as much memory as the table itself.
func mirroredMasks(t *route.Table) (*route.Table, error) {
	n, words := t.Routers(), t.Words()
	batch := (n + 3) / 4
	from := make([]uint64, n*words)
	into := make([]uint64, batch*n*words)
	return route.FromViaMasks(n, nil, func(a, b int) bool { return t.Linked(b, a) }, func(masks []uint64, dst int) error {
		for src := 0; dst%batch == 0 && src < n; src++ {
			t.ViaMasks(from, src)
			for i := range min(batch, n-dst) {
				copy(into[(i*n+src)*words:][:words], from[(dst+i)*words:])
			}
		}
		copy(masks, into[dst%batch*n*words:])
		return nil
	})
}

// criticalCables finds the pairs with just one route. The routes of a pair
// share no cable, so no other pair can be cut off by one failure.
func criticalCables(t *route.Table, detours []uint16) []mesh.Cable {
	n := t.Routers()
	critical := make([]bool, n*n)
	mark := func(a, b int) { critical[min(a, b)*n+max(a, b)] = true }
	for pair, count := range detours {
		switch src, dst := pair/n, pair%n; {
		case count == 0 && t.Linked(src, dst):
			mark(src, dst)
		case count == 1 && !t.Linked(src, dst):
			via := t.Via(nil, src, dst)[0]
			mark(src, via)
			mark(via, dst)
		}
	}
	cables := []mesh.Cable{}
	for link, is := range critical {
		if is {
			cables = append(cables, mesh.Cable{A: link / n, B: link % n})
		}
	}
	return cables
}
