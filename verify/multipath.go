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

// decideMultipath is the fast path for a route.Multipath, such as ECMP. It knows no single
// packets, so it leaves to the plain path whatever needs them: loops, rings, and the evidence of a fault.
func (v *verifier) decideMultipath(ctx context.Context, multipath route.Multipath) error {
	s := newMultipathScan(v.design.Fabric())
	for batch := range slices.Chunk(s.routersWithHosts(), batchSize) {
		loopFree := s.addBatch(multipath, batch)
		if !loopFree || ctx.Err() != nil {
			return v.decidePlain(ctx)
		}
	}
	v.MaxExpectedLoad = s.maxLoad()

	acyclic, err := v.proveByOrder(ctx, s.graph)
	if err != nil {
		return err
	}
	refuted := !acyclic || s.lost > 0
	needsPackets := !v.opt.VerdictOnly || v.opt.FlowControl == route.Bubble
	if refuted && needsPackets {
		return v.decidePlain(ctx)
	}

	hosts := int64(len(s.fabric.Hosts()))
	v.Paths = hosts * max(hosts-1, 0)
	v.Undelivered = s.lost
	v.Lanes = 1
	v.Covers = coversHashes
	v.Dependencies = int64(s.graph.Edges())
	v.drawing = bufferDrawing(v.design, s.graph)

	switch {
	case s.lost > 0:
		v.refuteByLoss(check.Packet{}) // only the verdict is wanted, so any packet will do
	case !acyclic:
		v.refuteBySomeCycle()
	}
	return nil
}

// batchSize is how many destination routers are followed at once. A set of them is a word, with a bit for each.
const batchSize = 64

// multipathScan passes the packets for a batch of destinations through the routers, in topological order.
type multipathScan struct {
	fabric   *fabric.Fabric
	hosts    []float64            // by router
	incoming [][]fabric.ChannelID // by router

	graph *cdg.Sparse
	loads []float64 // by channel: the paths, if every hash spreads them evenly
	lost  int64     // paths

	// The rest is about the batch at hand.
	ways    []uint64             // by channel: the destinations that are routed over it
	pending []uint64             // by channel: those of them whose packets have yet to be passed over it
	reached []uint64             // by router: the destinations for which it gets packets
	done    []uint64             // by router: those whose packets it has passed on
	paths   [][batchSize]float64 // by router and destination
	steps   []multipathStep
}

// multipathStep passes on a router's packets for some destinations, once all of them have come.
type multipathStep struct {
	at   fabric.RouterID
	dsts uint64
}

func newMultipathScan(f *fabric.Fabric) *multipathScan {
	routers := len(f.Routers())
	channels := len(f.Channels())
	s := &multipathScan{
		fabric:   f,
		hosts:    make([]float64, routers),
		incoming: make([][]fabric.ChannelID, routers),
		graph:    cdg.NewSparse(channels),
		loads:    make([]float64, channels),
		ways:     make([]uint64, channels),
		pending:  make([]uint64, channels),
		reached:  make([]uint64, routers),
		done:     make([]uint64, routers),
		paths:    make([][batchSize]float64, routers),
	}
	for _, host := range f.Hosts() {
		s.hosts[host.Router]++
	}
	for id, c := range f.Channels() {
		if s.incoming[c.To] == nil {
			first, end := f.Out(c.To) // usually as many come in as go out
			s.incoming[c.To] = make([]fabric.ChannelID, 0, end-first)
		}
		s.incoming[c.To] = append(s.incoming[c.To], fabric.ChannelID(id))
	}
	return s
}

func (s *multipathScan) routersWithHosts() []fabric.RouterID {
	var routers []fabric.RouterID
	for r, hosts := range s.hosts {
		if hosts > 0 {
			routers = append(routers, fabric.RouterID(r))
		}
	}
	return routers
}

// maxLoad is the most paths on a channel, for one flit of width, to two decimals.
func (s *multipathScan) maxLoad() float64 {
	most := 0.0
	for c, load := range s.loads {
		most = max(most, load/float64(s.fabric.Channels()[c].Flits()))
	}
	return math.Round(100*most) / 100
}

// addBatch follows all packets for the hosts of some routers. It reports false if some could circle.
func (s *multipathScan) addBatch(multipath route.Multipath, batch []fabric.RouterID) (loopFree bool) {
	clear(s.ways)
	multipath.Ways(s.ways, batch)
	copy(s.pending, s.ways)
	clear(s.done)
	s.steps = s.steps[:0]

	all := ^uint64(0) >> (batchSize - len(batch))
	for r, hosts := range s.hosts {
		for i, dst := range batch {
			s.paths[r][i] = hosts * s.hosts[dst]
		}
		s.reached[r] = 0
		if hosts > 0 {
			s.reached[r] = all
		}
	}

	for slices.Min(s.done) != all {
		if !s.passOnWhatIsReady(all) {
			return false
		}
	}
	s.addDependencies()
	s.countLosses(batch)
	return true
}

// passOnWhatIsReady goes once through the routers, and reports whether any could pass on packets.
func (s *multipathScan) passOnWhatIsReady(all uint64) (progress bool) {
	for at := range fabric.RouterID(len(s.hosts)) {
		ready := all &^ s.done[at]
		for _, c := range s.incoming[at] {
			if ready == 0 {
				break
			}
			ready &^= s.pending[c]
		}
		if ready != 0 {
			s.passOn(at, ready)
			progress = true
		}
	}
	return progress
}

// passOn spreads a router's packets for some destinations evenly over their ways.
func (s *multipathScan) passOn(at fabric.RouterID, dsts uint64) {
	s.steps = append(s.steps, multipathStep{at: at, dsts: dsts})
	s.done[at] |= dsts
	carried := dsts & s.reached[at]
	s.divideAmongWays(at, carried)

	perWay := &s.paths[at]
	first, end := s.fabric.Out(at)
	for c := first; c < end; c++ {
		to := s.fabric.Channels()[c].To
		taken := s.ways[c] & carried
		s.pending[c] &^= dsts
		s.reached[to] |= taken

		onward := &s.paths[to]
		load := 0.0
		for left := taken; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left) & (batchSize - 1) // the mask saves a bounds check
			onward[i] += perWay[i]
			load += perWay[i]
		}
		s.loads[c] += load
	}
}

// divideAmongWays divides a router's paths for each of some destinations by the number of its ways there.
func (s *multipathScan) divideAmongWays(at fabric.RouterID, dsts uint64) {
	// All destinations are counted side by side: digits[k] has binary digit k of each count.
	const maxDigits = 17 // enough for as many channels as a router can have ports
	var digits [maxDigits]uint64
	first, end := s.fabric.Out(at)
	for c := first; c < end; c++ {
		carry := s.ways[c] & dsts
		for k := 0; carry != 0; k++ {
			sum := digits[k] ^ carry
			carry &= digits[k]
			digits[k] = sum
		}
	}

	used := digits[:bits.Len(uint(end-first))]
	paths := &s.paths[at]
	for left := dsts; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		ways := 0
		for k, digit := range used {
			ways |= int(digit>>i&1) << k
		}
		paths[i] /= float64(max(ways, 1))
	}
}

// addDependencies joins each channel to those of the next router that carry one of its destinations.
func (s *multipathScan) addDependencies() {
	for c, channel := range s.fabric.Channels() {
		carried := s.ways[c] & s.reached[channel.From]
		if carried == 0 {
			continue
		}

		onward, end := s.fabric.Out(channel.To)
		for onward < end {
			word := cdg.Word{Index: int(onward / 64)}
			endOfWord := min(end, (onward/64+1)*64)
			for ; onward < endOfWord; onward++ {
				word.Bits |= uint64(oneIf(s.ways[onward]&carried != 0)) << (onward & 63)
			}
			s.graph.AddWord(c, word)
		}
	}
}

// countLosses takes a path for lost if any of its hops can lead to a router that has none.
func (s *multipathScan) countLosses(batch []fabric.RouterID) {
	doomed := make([]uint64, len(s.hosts)) // by router: the destinations whose packets it may lose
	for _, step := range slices.Backward(s.steps) {
		var routed, lostOnward uint64
		first, end := s.fabric.Out(step.at)
		for c := first; c < end; c++ {
			routed |= s.ways[c]
			lostOnward |= s.ways[c] & doomed[s.fabric.Channels()[c].To]
		}

		for left := step.dsts & (lostOnward | ^routed); left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			dst := batch[i]
			if dst == step.at {
				continue // they have arrived
			}
			doomed[step.at] |= 1 << i
			s.lost += int64(s.hosts[step.at] * s.hosts[dst])
		}
	}
}
