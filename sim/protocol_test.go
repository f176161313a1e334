package sim_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/analysis/provoke"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim"
)

var (
	lineOfFour = chip{network: "mesh:4x1", routing: "dor"}
	smallMesh  = chip{network: "mesh:3x3", routing: "dor"}
)

const (
	broadcastColumns = "message,src,dst,multicast,flits\n"
	twoBroadcasts    = broadcastColumns + "fill,host-1,*,yes,16\nfill,host-2,*,yes,16\n"
)

// under is the default run of some messages, on short links.
func (c chip) under(t *testing.T, messages string) sim.Config {
	t.Helper()
	d, err := c.load(t, messages)
	if err != nil {
		t.Fatal(err)
	}
	config := sim.Defaults()
	config.Routing = d.Design
	config.LinkLatency = 2
	return config
}

func run(t *testing.T, c sim.Config) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	if r.Injected != r.Delivered+r.Dropped+r.InFlight || r.InFlight < 0 {
		t.Fatalf("the flits do not add up: %+v", r)
	}
	return r
}

func expectNear(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s is %.4f, want %.4f", what, got, want)
	}
}

func TestAnEffectWaitsBehindWhatSharesItsSendQueue(t *testing.T) {
	const dma = "message,src,dst,class,causes,queue\n" +
		"read,host-1,host-0,request,data,\ndata,host-0,host-1,response,write,\nwrite,host-1,host-2,request,,"
	for queue, wantsDeadlock := range map[string]bool{"": true, "writes": false} {
		c := lineOfFour.under(t, dma+queue+"\n")
		c.Load = 1
		c.Buffer = 2
		c.Detour = "always"
		r := run(t, c)
		if r.Deadlocked != wantsDeadlock {
			t.Fatalf("with the queue %q: %+v", queue, r)
		}
		isReadInSendQueue := func(w sim.Waiter) bool { return w.From == "host-1" && w.Message == "read" }
		if r.Deadlocked && !slices.ContainsFunc(r.Deadlock.Packets, isReadInSendQueue) {
			t.Errorf("the deadlock does not show the send queue: %+v", r.Deadlock)
		}
	}
}

func TestABlockedSendQueueHoldsUpNoOther(t *testing.T) {
	// Three hosts crowd the link into host-0, while host-1 also sends the other way in a class of its own.
	c := lineOfFour.under(t, "message,src,dst,class\nin,host-*,host-0,a\nout,host-1,host-2,b\n")
	c.Load = 1
	c.Detail = true
	r := run(t, c)
	east := slices.IndexFunc(r.Channels, func(u sim.ChannelUse) bool { return u.From == "sw-1-0" && u.To == "sw-2-0" })
	expectNear(t, "the load of the free class", r.Channels[east].Load, 0.5, 0.05)
}

const readsAndData = "message,src,dst,class,causes,flits,sink\ndata,*,sender,all,,4,\nread,*,*,all,data,1,"

func TestASinkTakesWhatItCannotAnswerYet(t *testing.T) {
	for sink, wantsDeadlock := range map[string]bool{"": true, "yes": false} {
		c := smallMesh.under(t, readsAndData+sink+"\n")
		c.Load = 1
		c.Buffer = 4
		if r := run(t, c); r.Deadlocked != wantsDeadlock || !r.Saturated {
			t.Errorf("with sink %q: %+v", sink, r)
		}
	}
}

func TestLoadsAndFiguresAreInFlits(t *testing.T) {
	c := smallMesh.under(t, readsAndData+"yes\n")
	c.Load = 0.04
	c.Cycles = 40000
	r := run(t, c)
	// A read brings four flits of data. A host that reads from itself sends nothing.
	expectNear(t, "accepted with replies", r.Accepted, 5*c.Load, 0.03)

	c = lineOfFour.under(t, "message,src,dst,flits\nshort,host-0,host-1,1\nlong,host-0,host-1,7\nplain,host-3,host-2,\n")
	c.Packet = 2
	c.Cycles = 40000
	r = run(t, c)
	expectNear(t, "accepted", r.Accepted, c.Load, 0.03)
	expectNear(t, "the worst source", r.AcceptedMin, c.Load, 0.05)
	expectNear(t, "packets", float64(r.Packets), c.Load*float64(c.Cycles)*(1.0/4+1.0/2), 0.03)
	if r.Saturated || r.LongestMessage != 7 {
		t.Errorf("%+v", r)
	}
}

func TestBuffersTooShortForAMessageAreRefused(t *testing.T) {
	c := lineOfFour.under(t, twoBroadcasts)
	c.FlowControl = route.CutThrough
	c.Buffer = 15
	_, err := sim.Run(t.Context(), c)
	if err == nil || !strings.Contains(err.Error(), `the buffer has 15 flits and the message "fill" has 16`) {
		t.Errorf("got %v", err)
	}
}

func TestAMulticastPacketCrossesEachLinkOnce(t *testing.T) {
	c := lineOfFour.under(t, broadcastColumns+"fill,host-0,*,yes,4\n")
	c.Cycles = 40000
	r := run(t, c)
	expectNear(t, "accepted", r.Accepted, 3*c.Load, 0.04)
	expectNear(t, "the busiest channel", r.ChannelLoadMax, r.Accepted/3, 0.01)
	expectNear(t, "hops", r.Hops, 2, 0.001)
	if r.Saturated {
		t.Errorf("%+v", r)
	}
}

func TestOnlyLongBroadcastsOfSeveralSendersDeadlockAndOnlyUnderWormhole(t *testing.T) {
	for _, test := range []struct {
		messages    string
		flowControl route.FlowControl
		buffer      int
		deadlocks   bool
	}{
		{messages: twoBroadcasts, flowControl: route.Wormhole, buffer: 4, deadlocks: true},
		{messages: twoBroadcasts, flowControl: route.CutThrough, buffer: 16},
		{messages: strings.ReplaceAll(twoBroadcasts, "16", "1"), flowControl: route.Wormhole, buffer: 1},
		{messages: broadcastColumns + "fill,host-1,*,yes,16\n", flowControl: route.Wormhole, buffer: 4},
	} {
		c := lineOfFour.under(t, test.messages)
		c.FlowControl = test.flowControl
		c.Buffer = test.buffer
		c.Load = 1
		c.Detour = "always"
		r := run(t, c)
		if r.Deadlocked != test.deadlocks {
			t.Fatalf("%+v: %+v", test, r)
		}
		waitsForCopy := func(w sim.Waiter) bool { return w.Multicast && w.Held != nil }
		if r.Deadlocked && !slices.ContainsFunc(r.Deadlock.Packets, waitsForCopy) {
			t.Errorf("no packet waits for a lane that a copy holds: %+v", r.Deadlock)
		}
	}
}

func TestProvokeKeepsStatedLengths(t *testing.T) {
	c := lineOfFour.under(t, twoBroadcasts)
	p, err := provoke.Run(t.Context(), c.Routing, c)
	if err != nil || !p.Deadlocked || p.LongestMessage != 16 || p.Injected%3 != 0 {
		t.Fatalf("%+v, %v", p, err)
	}
}

func TestEachPlaneHasItsOwnBandwidth(t *testing.T) {
	mesh := chip{network: "mesh:8x1", routing: "dor"}
	saturate := func(messages string) *sim.Result {
		c := mesh.under(t, messages)
		c.Load = 1
		c.Detail = true
		c.Matrix = &sim.Matrix{Flows: []sim.Flow{{Src: 0, Dst: 4, Weight: 1}, {Src: 1, Dst: 5, Weight: 1},
			{Src: 2, Dst: 6, Weight: 1}, {Src: 3, Dst: 7, Weight: 1}}}
		return run(t, c)
	}
	classes := saturate("message,src,dst,class\nread,*,*,a\nwrite,*,*,b\n")
	planes := saturate("message,src,dst,plane\nread,*,*,a\nwrite,*,*,b\n")
	expectNear(t, "accepted on one plane", classes.Accepted, 0.25, 0.01)
	expectNear(t, "accepted on two", planes.Accepted, 0.5, 0.01)
	expectNear(t, "the mean load on two", planes.ChannelLoadMean, classes.ChannelLoadMean, 0.02)
	if len(planes.Planes) != 2 || len(planes.Channels) != 2*len(classes.Channels) || classes.Planes != nil {
		t.Fatalf("%+v has %d channels", planes.Planes, len(planes.Channels))
	}
	for _, plane := range planes.Planes {
		expectNear(t, "the highest load of "+plane.Name, plane.ChannelLoadMax, 1, 0.01)
		expectNear(t, "the mean load of "+plane.Name, plane.ChannelLoadMean, planes.ChannelLoadMean, 0.02)
	}
	if last := planes.Channels[len(planes.Channels)-1]; last.Plane != "b" || len(last.Lanes) != 1 {
		t.Errorf("%+v", last)
	}
}

func TestAHostHasALinkOnEachPlane(t *testing.T) {
	// Each write of four flits brings four of data, which leave the host beside its own writes.
	const messages = "message,src,dst,causes,flits,%\nwrite,host-0,host-1,data,4,a\nwrite,host-1,host-0,data,4,a\n" +
		"data,*,sender,,4,b\n"
	for column, want := range map[string]float64{"class": 1, "plane": 1.8} {
		c := lineOfFour.under(t, strings.Replace(messages, "%", column, 1))
		c.Load = 0.9
		c.Cycles = 20000
		expectNear(t, "accepted with a "+column+" each", run(t, c).Accepted, want, 0.03)
	}
}

// oneMessage is a Workload that sends a message, and ends when that has arrived.
type oneMessage struct {
	sim.Message
	arrivals int
}

func (w *oneMessage) Start(int) error { return nil }

func (w *oneMessage) Step(now int64, delivered []int, send func(sim.Message)) (int64, error) {
	if now == 0 {
		send(w.Message)
	}
	w.arrivals += len(delivered)
	return sim.Never, nil
}

func TestAWorkloadIsCutIntoTheMessagesOfAProtocol(t *testing.T) {
	for dst, wantsFlits := range map[int]int64{3: 3 * 10, 0: 0} {
		workload := &oneMessage{Message: sim.Message{Src: 0, Dst: dst, Flits: 10}}
		c := lineOfFour.under(t, broadcastColumns+"fill,host-0,*,yes,4\n")
		c.Workload = workload
		r := run(t, c)
		if workload.arrivals != 1 || r.Delivered != wantsFlits || r.Packets != 3*wantsFlits/10 {
			t.Errorf("to %d: %d arrivals, and %+v", dst, workload.arrivals, r)
		}
	}
}
