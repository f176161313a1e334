package sim

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/route"
)

func leasedMesh(t testing.TB, routers, buffer, packet int) Config {
	c := meshConfig("", routers)
	c.OFC = Leased
	c.Buffer = buffer
	c.Packet = packet
	c.Load = 1
	c.Warmup = 800
	c.Cycles = 1000
	c.Routing = withPlan(t, balancedTable(t, routers), c)
	return c
}

func TestLeasesReachTheLimitOnSmallBuffersAndSpareUniformTraffic(t *testing.T) {
	t.Parallel()
	for _, sizes := range [][2]int{{48, 1}, {64, 8}, {128, 16}} {
		c := leasedMesh(t, 32, sizes[0], sizes[1])
		if with := mustRun(t, c); with.Leases.MessagesPerFlit > 0.001 {
			t.Errorf("buffer and packet %v: uniform traffic made %+v", sizes, with.Leases)
		}
		c.Traffic = worstTraffic
		if r := mustRun(t, c); r.AcceptedMin < 0.48 || r.Leases.PeakLent > sizes[0]/2 {
			t.Errorf("buffer and packet %v: the worst source gets %.3f, with %+v", sizes, r.AcceptedMin, r.Leases)
		}
	}
}

func TestLeasesInLargerNetworks(t *testing.T) {
	t.Parallel()
	for _, target := range []struct {
		network      string
		hosts, lanes int
		traffic      Pattern
		worst, mean  float64
	}{
		{"hyperx:8x8", 8, 1, neighbor, 0.48, 0.48},
		{"hyperx:8x8", 8, 1, uniformTraffic, 0, 0.95},
		{"hyperx:4x4x4", 4, 1, neighbor, 0.48, 0.48},
		{"dragonfly:8,4", 4, 2, NextRouter, 0, 0.75},
		{"dragonfly:8,4", 4, 2, uniformTraffic, 0, 0.95},
		{"dragonfly:8,4", 4, 3, nextGroup, 0.3, 0.48},
	} {
		c := Defaults()
		c.Routing = routed(t, target.network, target.hosts, "brinr", target.lanes, 0)
		c.Traffic = target.traffic
		c.OFC = Leased
		c.Buffer = 96
		c.Load = 1
		c.Warmup = 600
		c.Cycles = 400
		if r := mustRun(t, planned(t, c)); r.AcceptedMin < target.worst || r.Accepted < target.mean {
			t.Errorf("%+v: the worst source gets %.3f, and the mean is %.3f", target, r.AcceptedMin, r.Accepted)
		}
	}
}

// Router 0 can reach router 2 only on loans, and wants all of the link 1→2, which router 1 needs too.
func TestALoanNeverStarvesAWaitingPacket(t *testing.T) {
	bare := withoutDetours(t, func(a, b int) bool { return a < b })
	for _, packet := range []int{1, 4} {
		c := forced(meshConfig("", 3))
		c.OFC = Leased
		c.Packet = packet
		c.Buffer = 2 * packet
		c.LinkLatency = 1
		c.Terminals = 1
		c.Matrix = &Matrix{Routers: true, Flows: []Flow{{0, 2, 1}, {1, 2, 1}}}
		c.Routing = must(bare.WithPlan(&route.Plan{
			Packet:      packet,
			Buffer:      c.Buffer,
			FlowControl: route.CutThrough,
			Lease: route.Lease{
				Cap:    packet,
				Window: 99,
				Idle:   64,
			},
		}))(t)
		e := must(newEngine(t.Context(), &c))(t)
		// Credits come back more slowly than loans are spent, so loans could take them all.
		e.links[1*3+2].delay = 7
		r := must(e.run(t.Context(), nil))(t)
		if r.Leases.Grants < 20 || e.arrived[1] < int32(r.Leases.Grants)*int32(packet)*9/10 {
			t.Errorf("packets of %d: router 1 sent %d flits beside %+v", packet, e.arrived[1], r.Leases)
		}
	}
}

// BenchmarkLeasesFollowTraffic changes the permutation of a busy mesh, and reports the cycles until the
// worst source is back at 0.40, in windows of 50 cycles. It reports the same for a start from nothing.
func BenchmarkLeasesFollowTraffic(b *testing.B) {
	for _, routers := range []int{32, 64} {
		b.Run(fmt.Sprint(routers), func(b *testing.B) {
			for b.Loop() {
				c := leasedMesh(b, routers, 32+routers/2, 1)
				c.Warmup = 0
				c.Cycles = 1 << 20
				c.Traffic = NextRouter
				e := must(newEngine(b.Context(), &c))(b)
				b.ReportMetric(e.cyclesToSettle(b), "cycles-from-empty")
				e.steps(b, 500)
				e.classes[0].targets = must(e.targets(b.Context(), Class{Traffic: worstTraffic}, 1))(b)
				for id := range e.sources {
					e.sources[id].only = e.classes[0].targets[id][0].span
				}
				b.ReportMetric(e.cyclesToSettle(b), "cycles-after-change")
			}
		})
	}
}

// cyclesToSettle is the end of the last slow window in a thousand cycles.
func (e *engine) cyclesToSettle(t testing.TB) (settled float64) {
	const window = 50
	for at := window; at <= 1000; at += window {
		clear(e.arrived)
		e.steps(t, window)
		for _, g := range e.groups {
			flits := int32(0)
			for _, arrived := range e.arrived[g.first:][:g.count] {
				flits += arrived
			}
			if float64(flits) < 0.40*window*float64(g.count) {
				settled = float64(at)
			}
		}
	}
	return settled
}
