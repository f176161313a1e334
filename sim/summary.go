package sim

import (
	"cmp"
	"math"
)

// A run is saturated when it delivers this much less than was created, beyond
// what chance explains: in all, or of the packets of one source router.
const (
	networkShortfall = 0.01
	routerShortfall  = 0.05
)

// Products in this file are converted before they are added to. That keeps a
// compiler from fusing the two, which would round differently on some machines.

// flow is the traffic of some sources over the window, in flits.
type flow struct {
	created, arrived float64
	senders          int
}

func (f flow) rate(flits, cycles float64) float64 { return ratio(flits, float64(f.senders)*cycles) }

func ratio[T int64 | float64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

// closeWindow measures all that is counted by the cycle in which it happens.
func (e *engine) closeWindow() *Result {
	e.sample()
	r := &Result{FlowControl: e.flow, HostLatencyMax: int(e.farthest - 1)}
	cycles := float64(e.outsideTime(e.now) - int64(e.opened))
	all, routers, classes := e.flows()
	r.Offered, r.Accepted = all.rate(all.created, cycles), all.rate(all.arrived, cycles)
	r.Saturated = e.fallsBehind(all, cycles, networkShortfall)
	for router, f := range routers {
		if rate := f.rate(f.arrived, cycles); f.senders > 0 && (r.WorstSource == "" || rate < r.AcceptedMin) {
			r.AcceptedMin, r.WorstSource = rate, e.routerName(int32(router))
		}
		r.Saturated = r.Saturated || e.fallsBehind(f, cycles, routerShortfall)
	}
	if len(classes) > 1 {
		for _, f := range classes {
			r.Classes = append(r.Classes, ClassResult{Accepted: f.rate(f.arrived, cycles)})
		}
	}
	if e.ofc != nil && e.ofc.leases != nil {
		r.Leases = e.ofc.leases.measure(all.arrived)
	}
	e.measureChannels(r, cycles)
	return r
}

func (e *engine) flows() (all flow, routers, classes []flow) {
	routers = make([]flow, e.routers)
	classes = make([]flow, len(e.classes))
	for t, router := range e.routerOf {
		counted := false
		for k := range e.classes {
			id := k*len(e.routerOf) + t
			s := &e.sources[id]
			if s.flits == 0 && e.classes[k].share(s.terminal) == 0 {
				continue
			}
			created := float64(s.flits) + e.backlog(s)
			if e.lagged != nil {
				created -= e.lagged[id]
			}
			for _, f := range []*flow{&all, &routers[router], &classes[k]} {
				f.created += created
				f.arrived += float64(e.arrived[id])
				if !counted || f == &classes[k] {
					f.senders++
				}
			}
			counted = true
		}
	}
	return all, routers, classes
}

// fallsBehind allows for the flits that are under way even in an empty network.
// Their number varies by chance, and a short warm-up leaves them still to come.
func (e *engine) fallsBehind(f flow, cycles, shortfall float64) bool {
	if e.work != nil {
		return false
	}
	packet := 1.0
	for _, class := range e.classes {
		packet = max(packet, float64(class.packet))
	}
	hops := max(ratio(e.fresh.hops+e.stale.hops, e.fresh.packets+e.stale.packets), 1)
	journey := float64(hops*float64(e.longest)) + float64(2*e.farthest) + packet
	rate := ratio(max(f.created, 0), cycles)
	noise := float64(8*math.Sqrt(rate*journey*packet)) + packet + packet
	filling := float64(rate * max(journey+journey-float64(e.opened), 0))
	return f.created-f.arrived > float64(shortfall*f.created)+noise+filling
}

func (e *engine) measureChannels(r *Result, cycles float64) {
	// Idle cycles that a Workload skipped held nothing.
	samples := float64(e.samples) * ratio(cycles, float64(e.now-e.opened))
	use := func(o occupancy, buffers int64, peak int) BufferUse {
		return BufferUse{
			InUse:   ratio(float64(o.inUse), samples*float64(buffers)),
			Waiting: ratio(float64(o.waiting), samples*float64(buffers)),
			Peak:    peak,
		}
	}
	sums := make([]occupancy, e.allLanes)
	peaks := make([]int, e.allLanes)
	var channels, flits int64
	for id := range e.channels {
		if !e.exists(id) {
			continue
		}
		sent := e.links[id].flits - e.queued(id)
		latency := int(e.links[id].delay - 1)
		load := ratio(float64(sent), cycles*float64(e.links[id].further+1))
		channels = channels + int64(e.links[id].further+1)
		flits = flits + int64(sent)
		r.ChannelLoadMax = max(r.ChannelLoadMax, load)
		r.LinkLatencyMin = min(cmp.Or(r.LinkLatencyMin, latency), latency)
		r.LinkLatencyMax = max(r.LinkLatencyMax, latency)
		if !e.detail {
			continue
		}
		channel := ChannelUse{Link: e.describe(id), Load: load}
		for k := range e.allLanes {
			o := e.laneUse[id<<e.laneBits+k]
			sums[k] = occupancy{inUse: sums[k].inUse + o.inUse, waiting: sums[k].waiting + o.waiting}
			channel.Lanes = append(channel.Lanes, use(o, 1, int(e.buffers[id<<e.laneBits+k].peak)))
		}
		r.Channels = append(r.Channels, channel)
	}
	if !e.detail {
		copy(sums, e.laneUse)
	}
	for _, in := range e.stored() {
		k := in & (1<<e.laneBits - 1)
		peaks[k] = max(peaks[k], int(e.buffers[in].peak))
	}
	r.ChannelLoadMean = ratio(float64(flits), float64(channels)*cycles)
	for k, sum := range sums {
		r.Lanes = append(r.Lanes, use(sum, channels, peaks[k]))
	}
}

func (e *engine) result(deadlock *Deadlock) *Result {
	r := e.closed
	if r == nil {
		r = e.closeWindow()
	}
	r.Deadlock, r.Cycles, r.Notes = deadlock, e.outsideTime(e.now), e.notes
	r.Injected, r.Delivered, r.Dropped, r.InFlight = e.injected, e.delivered, e.dropped, e.inFlight()
	if deadlock != nil {
		r.Deadlocked, r.Saturated = true, true
	} else if e.work != nil {
		r.Completion = r.Cycles - 1
	}
	t := &e.fresh
	if r.Saturated {
		t.add(&e.stale)
	}
	for k := range r.Classes {
		r.Classes[k].Latency = ratio(t.classes[k].latency, t.classes[k].packets)
	}
	r.Packets, r.Latency, r.NetworkLatency = t.packets, ratio(t.latency, t.packets), ratio(t.latency-t.queued, t.packets)
	r.LatencyP50, r.LatencyP99, r.LatencyP999 = t.quantile(500), t.quantile(990), t.quantile(999)
	r.LatencyMax, r.Hops, r.IllegalShare = int(t.longest), ratio(t.hops, r.Packets), ratio(t.illegal, r.Packets)
	r.DetourShare = ratio(t.longer, r.Packets)
	if e.mesh {
		r.DetourShare = ratio(t.detours, r.Packets)
	}
	return r
}

func (t *tally) add(other *tally) {
	for k, class := range other.classes {
		t.classes[k].packets += class.packets
		t.classes[k].latency += class.latency
	}
	t.packets = t.packets + other.packets
	t.latency = t.latency + other.latency
	t.queued = t.queued + other.queued
	t.hops = t.hops + other.hops
	t.detours = t.detours + other.detours
	t.illegal = t.illegal + other.illegal
	t.longer = t.longer + other.longer
	t.longest = max(t.longest, other.longest)
	for bin, count := range other.latencies {
		t.latencies[bin] += count
	}
}

// quantile is the latency that so many thousandths of the packets did not exceed.
func (t *tally) quantile(thousandths int64) int {
	var seen int64
	for bin, count := range t.latencies {
		seen += count
		if seen*1000 >= t.packets*thousandths {
			return binFloor(bin)
		}
	}
	return int(t.longest)
}
