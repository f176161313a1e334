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

// share is a part of one unit of traffic. It is in fixed point, so that sums come out the same on every machine.
type share uint64

const wholeUnit share = 1 << 40

func (s share) units() float64 { return float64(s) / float64(wholeUnit) }

// roundedLoad keeps the six decimals that fixed point gets right.
func roundedLoad(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// detourLoad is what some pairs put on a channel by their detours: all of them together, and the one that puts most.
type detourLoad struct{ sum, most share }

func (l detourLoad) plus(other detourLoad) detourLoad {
	return detourLoad{sum: l.sum + other.sum, most: max(l.most, other.most)}
}

func worthOf(ctx context.Context, t *route.Table, m *MeshFigures) (*Worth, error) {
	n := t.Routers()
	w := &Worth{
		PairsByDetours: make([]int, m.MaxPerPair+1),
		CriticalCables: criticalCables(t, m.PairDetours),
		ChannelLoads:   make([]float64, n*n),
	}
	perRoute, allRouted := w.sharesPerRoute(t, m.PairDetours)

	// The second hops of a table are the first hops of its mirror image.
	mirror, err := mirrored(t)
	if err != nil {
		return nil, err
	}
	asFirstHop := firstHopLoads(ctx, t, func(src, dst int) share { return perRoute[src*n+dst] })
	asSecondHop := firstHopLoads(ctx, mirror, func(dst, src int) share { return perRoute[src*n+dst] })
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	var total, worstPeak share
	channels := 0
	lightest := math.Inf(1)
	for link, direct := range perRoute {
		a, b := link/n, link%n
		if !t.Linked(a, b) {
			continue
		}
		first := asFirstHop[link]
		second := asSecondHop[b*n+a]

		load := direct + first.sum + second.sum
		total += load
		channels++
		w.ChannelLoads[link] = roundedLoad(load.units())
		lightest = min(lightest, w.ChannelLoads[link])
		w.MaxChannelLoad = max(w.MaxChannelLoad, w.ChannelLoads[link])

		// Under a permutation a→b carries only what a sends and what b receives.
		peak := max(direct, first.most+second.most)
		if peak > worstPeak {
			worstPeak = peak
			w.Bottleneck = Pair{Src: a, Dst: b}
		}
	}
	if channels == 0 {
		return w, nil
	}

	w.MinChannelLoad = lightest
	w.MeanChannelLoad = roundedLoad(total.units() / float64(channels))
	if allRouted {
		w.PermutationThroughput = math.Round(1e4/worstPeak.units()) / 1e4 // to four decimals
	}
	return w, nil
}

// sharesPerRoute gives what each working pair sends on each of its routes, and counts it in PairsByDetours.
func (w *Worth) sharesPerRoute(t *route.Table, pairDetours []uint16) (perRoute []share, allRouted bool) {
	n := t.Routers()
	perRoute = make([]share, n*n)
	allRouted = true
	for pair, detours := range pairDetours {
		src, dst := pair/n, pair%n
		if src == dst || t.Failed(src) || t.Failed(dst) {
			continue
		}
		w.PairsByDetours[detours]++

		routes := share(detours)
		if t.Linked(src, dst) {
			routes++
		}
		if routes == 0 {
			allRouted = false
		}
		perRoute[pair] = wholeUnit / max(routes, 1)
	}
	return perRoute, allRouted
}

// firstHopLoads gives the load of each channel as the first hop of detours. For each source it
// tabulates the load for every value of every byte of a mask of destinations, so 8 detours cost one step.
func firstHopLoads(ctx context.Context, t *route.Table, perRoute func(src, dst int) share) []detourLoad {
	n := t.Routers()
	loads := make([]detourLoad, n*n)
	byByte := make([][256]detourLoad, 8*t.Words())
	mask := make([]uint64, t.Words())

	for src := 0; src < n && ctx.Err() == nil; src++ {
		for dst := range n {
			byValue := &byByte[dst/8]
			bit := 1 << (dst % 8)
			one := perRoute(src, dst)
			for lowerBits, load := range byValue[:bit] {
				byValue[bit|lowerBits] = load.plus(detourLoad{sum: one, most: one})
			}
		}

		for via := range n {
			t.Onward(mask, src, via)
			var all detourLoad
			for w, word := range mask {
				ofWord := (*[8][256]detourLoad)(byByte[8*w:])
				for i := range ofWord {
					all = all.plus(ofWord[i][uint8(word)])
					word >>= 8
				}
			}
			loads[src*n+via] = all
		}
	}
	return loads
}

// mirrored is t with every route turned round.
func mirrored(t *route.Table) (*route.Table, error) {
	own := t.Numbering()
	if own == nil {
		return mirroredMasks(t)
	}

	n := t.Routers()
	ranks := make([]int32, n*n)
	for link := range ranks {
		from, to := link/n, link%n
		rank := own.Rank(to, from)
		if rank != mesh.Absent {
			rank = math.MaxInt32 - rank
		}
		ranks[link] = rank
	}
	numbering, err := mesh.NewNumbering(n, ranks)
	if err != nil {
		return nil, err
	}
	return route.FromNumbering(numbering, nil)
}

// mirroredMasks transposes the masks for a quarter of the destinations at a time,
// as those of all would take as much memory as the table itself.
func mirroredMasks(t *route.Table) (*route.Table, error) {
	n := t.Routers()
	words := t.Words()
	batchSize := (n + 3) / 4
	ofSource := make([]uint64, n*words)
	batch := make([]uint64, batchSize*n*words) // by destination, then source

	gatherBatch := func(firstDst int) {
		for src := range n {
			t.ViaMasks(ofSource, src)
			for i := range min(batchSize, n-firstDst) {
				copy(batch[(i*n+src)*words:][:words], ofSource[(firstDst+i)*words:])
			}
		}
	}
	linked := func(a, b int) bool { return t.Linked(b, a) }

	// The destinations are asked for in ascending order.
	return route.FromViaMasks(n, nil, linked, func(masks []uint64, dst int) error {
		inBatch := dst % batchSize
		if inBatch == 0 {
			gatherBatch(dst)
		}
		copy(masks, batch[inBatch*n*words:])
		return nil
	})
}

// criticalCables finds the cables of the pairs that have just one route.
// The routes of a pair share no cable, so no other pair can be cut off by one failure.
func criticalCables(t *route.Table, pairDetours []uint16) []mesh.Cable {
	n := t.Routers()
	critical := make([]bool, n*n)
	mark := func(a, b int) { critical[min(a, b)*n+max(a, b)] = true }
	for pair, detours := range pairDetours {
		src, dst := pair/n, pair%n
		switch {
		case detours == 0 && t.Linked(src, dst):
			mark(src, dst)
		case detours == 1 && !t.Linked(src, dst):
			via := t.Via(nil, src, dst)[0]
			mark(src, via)
			mark(via, dst)
		}
	}

	cables := []mesh.Cable{}
	for link, isCritical := range critical {
		if isCritical {
			cables = append(cables, mesh.Cable{A: link / n, B: link % n})
		}
	}
	return cables
}
