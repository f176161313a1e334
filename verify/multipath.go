package verify

import (
	"context"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// fanOut gathers the dependencies of a route.Multipath, 64 at a time.
type fanOut struct {
	fabric *fabric.Fabric
	hosts  []float64 // by router
	// Channel c has rows[start[c]:start[c+1]], which covers the channels of the router that it leads to.
	rows  []uint64
	start []int32
	loads []float64
	lost  int64

	// Of the destination at hand.
	ways           []fabric.ChannelID
	used           []uint64 // by channel
	first, feeders []int32  // by router
	order          []fabric.RouterID
	flow           []float64
	doomed         []bool
}

func newFanOut(f *fabric.Fabric) *fanOut {
	routers := len(f.Routers())
	o := &fanOut{fabric: f, hosts: make([]float64, routers), start: make([]int32, 1, len(f.Channels())+1), loads: make([]float64, len(f.Channels())),
		used: make([]uint64, len(f.Channels())/64+1), first: make([]int32, routers+1), feeders: make([]int32, routers), flow: make([]float64, routers), doomed: make([]bool, routers)}
	for _, host := range f.Hosts() {
		o.hosts[host.Router]++
	}
	for id, c := range f.Channels() {
		first, end := f.Out(c.To)
		o.start = append(o.start, o.start[id]+int32(end/64-first/64+1))
	}
	o.rows = make([]uint64, o.start[len(f.Channels())])
	return o
}

// add follows all packets for the hosts of dst. It reports false if some could circle.
func (o *fanOut) add(routing route.Multipath, dst fabric.RouterID) bool {
	channels := o.fabric.Channels()
	o.ways, o.order = routing.Ways(o.ways[:0], dst), o.order[:0]
	clear(o.used)
	clear(o.first)
	for _, c := range o.ways {
		o.used[c/64] |= 1 << (c % 64)
		o.first[channels[c].From+1]++
		o.feeders[channels[c].To]++
	}
	for r, hosts := range o.hosts {
		if o.first[r+1], o.flow[r] = o.first[r+1]+o.first[r], hosts*o.hosts[dst]; o.feeders[r] == 0 {
			o.order = append(o.order, fabric.RouterID(r))
		}
	}
	sound := true
	for i := 0; i < len(o.order); i++ {
		at := o.order[i]
		ways := o.ways[o.first[at]:o.first[at+1]]
		share := o.flow[at] / float64(len(ways))
		sound = sound && (len(ways) > 0 || at == dst || o.flow[at] == 0)
		for _, c := range ways {
			to := channels[c].To
			if o.feeders[to]--; o.feeders[to] == 0 {
				o.order = append(o.order, to)
			}
			if share > 0 {
				o.flow[to], o.loads[c] = o.flow[to]+share, o.loads[c]+share
				onward, _ := o.fabric.Out(to)
				for k, row := 0, o.rows[o.start[c]:o.start[c+1]]; k < len(row); k++ {
					row[k] |= o.used[int(onward/64)+k]
				}
			}
		}
	}
	for i := len(o.order) - 1; i >= 0 && !sound; i-- {
		at := o.order[i]
		ways := o.ways[o.first[at]:o.first[at+1]]
		if o.doomed[at] = at != dst && (len(ways) == 0 || slices.ContainsFunc(ways, func(c fabric.ChannelID) bool { return o.doomed[channels[c].To] })); o.doomed[at] {
			o.lost += int64(o.hosts[at] * o.hosts[dst])
		}
	}
	return len(o.order) == len(o.hosts)
}

func (o *fanOut) Vertices() int { return len(o.loads) }

func (o *fanOut) Successors(buf []cdg.Word, c int) []cdg.Word {
	first, end := o.fabric.Out(o.fabric.Channels()[c].To)
	for k, word := range o.rows[o.start[c]:o.start[c+1]] {
		index := int(first/64) + k
		if word &= ^uint64(0) << max(int(first)-64*index, 0) & (1<<min(int(end)-64*index, 64) - 1); word != 0 {
			buf = append(buf, cdg.Word{Index: index, Bits: word})
		}
	}
	return buf
}

// judgeMultipath leaves to judgeRelation whatever needs packets as evidence.
func (r *Result) judgeMultipath(ctx context.Context, routing route.Multipath, opt Options) (*check.Certificate, error) {
	o := newFanOut(routing.Fabric())
	for dst, hosts := range o.hosts {
		if hosts > 0 && (!o.add(routing, fabric.RouterID(dst)) || ctx.Err() != nil) {
			return r.judgeRelation(ctx, routing, opt)
		}
	}
	r.MaxExpectedLoad = slices.Max(append(o.loads, 0))
	evidence, err := r.proveByOrder(ctx, o)
	if refuted := evidence == nil || o.lost > 0; err == nil && refuted && (!opt.VerdictOnly || opt.FlowControl == route.Bubble) {
		return r.judgeRelation(ctx, routing, opt)
	}
	hosts := int64(len(o.fabric.Hosts()))
	r.Paths, r.Undelivered, r.Lanes, r.Covers = hosts*max(hosts-1, 0), o.lost, 1, coversHashes
	var words []cdg.Word
	for c := range o.loads {
		words = o.Successors(words[:0], c)
		for _, w := range words {
			r.Dependencies += int64(bits.OnesCount64(w.Bits))
		}
	}
	if r.drawing = bufferDrawing(routing, o); o.lost > 0 {
		return r.refuteByLoss(check.Packet{}), err
	} else if evidence == nil {
		r.Verdict, r.Reason = Deadlock, someCycle
	}
	return evidence, err
}
