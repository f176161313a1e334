package verify

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// fanOut follows a route.Multipath, with a bit for each of 64 destinations.
type fanOut struct {
	fabric *fabric.Fabric
	hosts  []float64 // by router
	into   [][]fabric.ChannelID
	graph  *cdg.Sparse
	loads  []float64
	lost   int64

	// Of the destinations at hand. Packets have yet to be passed over the pending channels.
	ways, pending []uint64      // by channel
	reached, done []uint64      // by router
	flow          [][64]float64 // likewise
	steps         []fanStep
}

// fanStep passes on a router's packets for some destinations, once all of them have come.
type fanStep struct {
	at   fabric.RouterID
	dsts uint64
}

func newFanOut(f *fabric.Fabric) *fanOut {
	routers := len(f.Routers())
	channels := len(f.Channels())
	o := &fanOut{
		fabric:  f,
		hosts:   make([]float64, routers),
		into:    make([][]fabric.ChannelID, routers),
		graph:   cdg.NewSparse(channels),
		loads:   make([]float64, channels),
		ways:    make([]uint64, channels),
		pending: make([]uint64, channels),
		reached: make([]uint64, routers),
		done:    make([]uint64, routers),
		flow:    make([][64]float64, routers),
	}
	for _, host := range f.Hosts() {
		o.hosts[host.Router]++
	}
	for id, c := range f.Channels() {
		if o.into[c.To] == nil {
			first, end := f.Out(c.To)
			o.into[c.To] = make([]fabric.ChannelID, 0, end-first)
		}
		o.into[c.To] = append(o.into[c.To], fabric.ChannelID(id))
	}
	return o
}

// add follows all packets for the hosts of dsts. It reports false if some could circle.
func (o *fanOut) add(routing route.Multipath, dsts []fabric.RouterID) bool {
	clear(o.ways)
	clear(o.done)
	routing.Ways(o.ways, dsts)
	copy(o.pending, o.ways)
	all := ^uint64(0) >> (64 - len(dsts))
	for r, hosts := range o.hosts {
		for i, dst := range dsts {
			o.flow[r][i] = hosts * o.hosts[dst]
		}
		o.reached[r] = all * uint64(oneIf(hosts > 0))
	}
	for o.steps = o.steps[:0]; slices.Min(o.done) != all; {
		before := len(o.steps)
		for at := range fabric.RouterID(len(o.hosts)) {
			ready := all &^ o.done[at]
			for i := 0; i < len(o.into[at]) && ready != 0; i++ {
				ready &^= o.pending[o.into[at][i]]
			}
			if ready != 0 {
				o.pass(at, ready)
			}
		}
		if len(o.steps) == before {
			return false
		}
	}
	o.addDependencies()
	o.countLosses(dsts)
	return true
}

func (o *fanOut) pass(at fabric.RouterID, dsts uint64) {
	o.steps = append(o.steps, fanStep{at: at, dsts: dsts})
	o.done[at] = o.done[at] | dsts
	first, end := o.fabric.Out(at)
	// The bits of each destination's number of ways are added side by side.
	var counts [17]uint64
	carried := dsts & o.reached[at]
	share := &o.flow[at]
	for c := first; c < end; c++ {
		for k, carry := 0, o.ways[c]&carried; carry != 0; k++ {
			counts[k], carry = counts[k]^carry, counts[k]&carry
		}
	}
	for left, digits := carried, bits.Len(uint(end-first)); left != 0; left &= left - 1 {
		i, count := bits.TrailingZeros64(left), 0
		for k, digit := range counts[:digits] {
			count |= int(digit>>i&1) << k
		}
		share[i] /= float64(max(count, 1))
	}
	for c := first; c < end; c++ {
		to, load := o.fabric.Channels()[c].To, 0.0
		o.pending[c] &^= dsts
		o.reached[to] |= o.ways[c] & carried
		for left, onward := o.ways[c]&carried, &o.flow[to]; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left) & 63
			onward[i], load = onward[i]+share[i], load+share[i]
		}
		o.loads[c] += load
	}
}

func (o *fanOut) addDependencies() {
	for c, channel := range o.fabric.Channels() {
		carried := o.ways[c] & o.reached[channel.From]
		for onward, end := o.fabric.Out(channel.To); onward < end && carried != 0; {
			word := cdg.Word{Index: int(onward / 64)}
			for stop := min(end, (onward/64+1)*64); onward < stop; onward++ {
				word.Bits |= uint64(oneIf(o.ways[onward]&carried != 0)) << (onward & 63)
			}
			o.graph.AddWord(c, word)
		}
	}
}

// countLosses takes a path for lost if any of its hops can lead to a router that has none.
func (o *fanOut) countLosses(dsts []fabric.RouterID) {
	doomed := make([]uint64, len(o.hosts))
	for _, s := range slices.Backward(o.steps) {
		var ways, lost uint64
		for c, end := o.fabric.Out(s.at); c < end; c++ {
			ways, lost = ways|o.ways[c], lost|o.ways[c]&doomed[o.fabric.Channels()[c].To]
		}
		for left := s.dsts & (lost | ^ways); left != 0; left &= left - 1 {
			if i := bits.TrailingZeros64(left); dsts[i] != s.at {
				doomed[s.at] = doomed[s.at] | 1<<i
				o.lost = o.lost + int64(o.hosts[s.at]*o.hosts[dsts[i]])
			}
		}
	}
}

// judgeMultipath leaves to judgeRelation whatever needs packets as evidence.
func (r *Result) judgeMultipath(ctx context.Context, routing *route.Design, opt Options) (*check.Certificate, error) {
	o := newFanOut(routing.Fabric())
	var dsts []fabric.RouterID
	for r, hosts := range o.hosts {
		if hosts > 0 {
			dsts = append(dsts, fabric.RouterID(r))
		}
	}
	for some := range slices.Chunk(dsts, 64) {
		if !o.add(routing.Multipath(), some) || ctx.Err() != nil {
			return r.judgeRelation(ctx, routing, opt)
		}
	}
	for c, load := range o.loads {
		o.loads[c] = load / float64(routing.Fabric().Channels()[c].Flits())
	}
	r.MaxExpectedLoad = math.Round(100*slices.Max(append(o.loads, 0))) / 100
	evidence, err := r.proveByOrder(ctx, o.graph)
	if refuted := evidence == nil || o.lost > 0; err == nil && refuted && (!opt.VerdictOnly || opt.FlowControl == route.Bubble) {
		return r.judgeRelation(ctx, routing, opt)
	}
	hosts := int64(len(o.fabric.Hosts()))
	r.Paths = hosts * max(hosts-1, 0)
	r.Undelivered = o.lost
	r.Lanes = 1
	r.Covers = coversHashes
	r.Dependencies = int64(o.graph.Edges())
	r.drawing = bufferDrawing(routing, o.graph)
	if o.lost > 0 {
		return r.refuteByLoss(check.Packet{}), err
	}
	if evidence == nil {
		r.Verdict, r.Reason = Deadlock, someCycle
	}
	return evidence, err
}
