package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"runtime/debug"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// The engine's state is flat arrays, and these index them. Lane k of link l is
// l<<laneBits + k.
type (
	cycle  = int32
	linkID = int32
	laneID = int32
)

const (
	forever cycle = math.MaxInt32
	// terminalDelay is the cycles from a terminal to its router's switch, or back, over a link of latency 1.
	terminalDelay = 2
	// inspectEvery is the cycles between looks for a deadlock. It decides how
	// soon one is found, never whether.
	inspectEvery = 64

	maxLanes = 1 << 25
	maxFlits = 1 << 26
)

// flit travels by value, and carries all that is known of its packet.
type flit struct {
	lane          laneID // the one that it is crossing; in a buffer, the flit behind it
	source        int32  // index into engine.sources
	dst           int32  // terminal
	created, sent cycle
	tag           int32 // the routing's own
	message       int32
	left          uint16 // flits of the packet behind this one
	marks         marks
}

// marks are a flit's flags, above its count of channels crossed.
type marks uint16

const (
	hopCount marks = 1<<12 - 1
	head     marks = 1 << 12
	illegal  marks = 1 << 13 // has taken a detour under OFC
	atVia    marks = 1 << 14 // is on the first hop of one, whose reservation is its tag
	onCRI    marks = 1 << 15 // is on the second, in reserved space
)

// link is a wire with the output queue before it. The queue is first in, first
// out, so it needs no storage: a flit's arrival is known as it joins.
type link struct {
	sendAt, creditAt cycle // when the next flit and the next credit can leave
	used             int32 // credits in use, over all lanes
	delay            cycle
	to               int32 // router
	flits            uint32
	served           linkID // the input that sent last
	// A wide link has further places in each cycle, of which flits and credits have taken so many.
	further, sent, credited uint8
}

// lane is the two ends of a virtual channel.
type lane struct {
	credits int32  // held by the sender
	freeAt  cycle  // when the sender may start a packet, or held, or wanted
	front   int32  // of the buffer, in engine.waiting; 0 when it is empty
	out     laneID // where the packet at the front goes, or unrouted, or nowhere
}

// buffer is the rest of a lane, which flits that pass straight through never touch.
type buffer struct {
	back        int32
	changed     cycle
	count, peak uint16
}

// router is a routing as the switch sees it.
type router interface {
	// choose picks the next lane for the head at the front of lane in, and says
	// whether the choice stands if the head then has to wait.
	choose(in laneID, f *flit) (out laneID, stands bool)
	// options appends every lane that choose could ever pick for a head that
	// came over a channel, or none if it leaves the network here.
	options(buf []laneID, in laneID, f *flit) []laneID
}

type engine struct {
	network
	now        cycle
	laneBits   uint8
	classLanes int32 // lanes of one class
	allLanes   int32
	capacity   int32
	flow       route.FlowControl
	cutThrough bool
	express    bool   // passThrough applies
	longest    cycle  // the greatest delay of a channel
	farthest   cycle  // and of a terminal's link
	widest     int    // of the channels, in flits a cycle
	firstIn    laneID // lanes below are those of channels
	firstOut   laneID // lanes from here on lead to terminals

	links   []link
	lanes   []lane
	buffers []buffer
	waiting []flit   // the flits in buffers, as linked lists; 0 is never used
	spare   int32    // the list of unused ones
	busy    []laneID // lanes with flits in their buffer, least recently served first
	served  []laneID

	entering, crossing, leaving wheel[flit]
	credits                     wheel[laneID]
	ready                       wheel[int32] // sources

	router    router
	classic   *classic  // the router again, if it is of this kind
	relation  *relation // likewise
	detours   *detours  // likewise
	escapes   bool      // it is TERA
	arbiter   *arbiter
	signposts *signposts // the relation's fast path, or nil
	trains    *trains    // likewise
	ofc       *reserves
	pool      *pool
	entry     *entry
	queues    *queues
	chance    random // for routing

	traffic
	meter
	scratch
	work *work

	memoryLimit, room int64 // bytes in all, and for flits
}

// Run simulates one configuration. A deadlock is a Result, not an error.
func Run(ctx context.Context, config Config) (*Result, error) {
	e, err := newEngine(ctx, &config)
	if err != nil {
		return nil, err
	}
	return e.run(ctx, config.Progress)
}

func newEngine(ctx context.Context, c *Config) (*engine, error) {
	c = c.withFastPath()
	if err := c.Check(); err != nil {
		return nil, err
	}
	n, err := newNetwork(c)
	if err != nil {
		return nil, err
	}
	e := &engine{
		network:    *n,
		classLanes: 1,
		widest:     1,
		capacity:   int32(c.Buffer),
		chance:     newRandom(c.Seed, routingStream),
	}
	e.flow, e.cutThrough = c.flowControl(), c.flowControl() != route.Wormhole
	switch {
	case c.Routing != nil:
		e.classLanes = int32(c.Routing.Lanes())
	case c.Scheme == Valiant || c.Scheme == UGAL:
		e.classLanes = 2
	}
	if err := e.wire(c); err != nil {
		return nil, err
	}
	if err := e.reserve(debug.SetMemoryLimit(-1), c.Detail); err != nil {
		return nil, err
	}
	if err := e.addRouter(c); err != nil {
		return nil, err
	}
	if e.entry, err = newEntry(e, c); err != nil {
		return nil, err
	}
	e.queues = newQueues(e, designOf(c.Routing))
	if e.queues == nil && designOf(c.listed).Messages != nil {
		e.notef("under OFC or pacing terminals send no replies, so a protocol deadlock cannot show here; %s covers those", option.Verify)
	}
	c.plainOnly = c.plainOnly || e.entry != nil || e.widest > 1
	deepest := e.capacity
	if e.ofc != nil {
		deepest = max(deepest, e.ofc.deepest)
	}
	reach := int(e.lanesIn(c)*deepest + e.longest + e.farthest)
	e.entering, e.crossing, e.leaving = newWheel[flit](MaxClasses+int(e.farthest)), newWheel[flit](reach), newWheel[flit](reach)
	e.credits, e.ready = newWheel[laneID](reach), newWheel[int32](longestSleep)
	unequal := e.farthest != terminalDelay || slices.ContainsFunc(e.links[:e.channels], func(l link) bool { return l.delay != e.links[0].delay })
	// Only a matrix can send from a router's own endpoint, or to one.
	if !c.plainOnly && e.pool == nil && (c.Matrix == nil || e.hosts == e.terminals()) {
		e.signposts = newSignposts(e, c.Routing)
	}
	if e.signposts != nil && e.cutThrough && c.Packet > 2 && c.Workload == nil {
		e.trains = newTrains(e, int32(c.Packet))
	}
	e.express = !c.plainOnly && (e.mesh || e.signposts != nil) && !unequal && e.ofc == nil && e.pool == nil && len(c.Classes) == 0
	e.startMeter(c)
	return e, e.addSources(ctx, c)
}

func (e *engine) addRouter(c *Config) (err error) {
	switch {
	case c.Table != nil || c.Scheme == Unsafe || route.MeshesOf(c.Routing) != nil:
		e.detours, err = newDetours(e, c)
		if err == nil && c.usesOFC() {
			e.ofc, err = newReserves(e, c)
		}
		e.router = e.detours
	case c.Routing != nil:
		e.relation = newRelation(e, c)
		e.router = e.relation
	case c.Scheme == TERA:
		e.router, e.escapes = newEscapes(e), true
	default:
		e.classic = newClassic(e, c)
		e.arbiter = &arbiter{winner: make([]laneID, len(e.lanes))}
		e.router = e.classic
	}
	return err
}

// lanesIn counts those from a terminal: one more for each of its queues, if it has any.
func (e *engine) lanesIn(c *Config) int32 {
	if designOf(c.Routing).Messages != nil {
		return 2 * e.allLanes
	}
	return e.allLanes
}

// wire lays out the links and lanes, with all credits at home.
func (e *engine) wire(c *Config) (err error) {
	e.allLanes = e.classLanes * int32(len(c.Classes)+1)
	e.laneBits = uint8(bits.Len32(uint32(e.lanesIn(c) - 1)))
	links := int(e.channels) + 2*int(e.terminals())
	if links<<e.laneBits > maxLanes {
		return fmt.Errorf("%d links of %d lanes are more than the limit of %d lanes in all", links, 1<<e.laneBits, maxLanes)
	}
	e.firstIn, e.firstOut = e.wayIn(0)<<e.laneBits, e.wayOut(0)<<e.laneBits
	e.links = make([]link, links)
	e.lanes = make([]lane, links<<e.laneBits)
	e.buffers = make([]buffer, e.firstOut)
	e.waiting = make([]flit, 1)
	if designOf(c.Routing).Messages != nil {
		e.buffers = make([]buffer, len(e.lanes))
	}
	e.setDelays(c)
	for i := range e.lanes {
		e.lanes[i] = lane{credits: e.capacity, out: unrouted}
	}
	if c.SharedBuffer {
		e.pool, err = newPool(e, c)
	}
	return err
}

func (e *engine) setDelays(c *Config) {
	var grid fabric.Grid
	if e.fabric != nil {
		grid = e.fabric.Grid()
	}
	for id := range e.channels {
		channel := e.channel(id)
		if c.GlobalLatency != 0 && grid.Global(channel) {
			if channel.Latency != 0 && channel.Latency != cycle(c.GlobalLatency) {
				e.notef("the global latency takes the place of those that the files state between groups")
			}
			channel.Latency = cycle(c.GlobalLatency)
		}
		e.links[id] = link{
			delay:   cmp.Or(channel.Latency, cycle(c.LinkLatency)) + 1,
			to:      int32(channel.To),
			further: uint8(channel.Flits() - 1),
		}
		if e.exists(id) {
			e.longest, e.widest = max(e.longest, e.links[id].delay), max(e.widest, channel.Flits())
		}
	}
	for t, r := range e.routerOf {
		l := link{delay: terminalDelay, to: r}
		if e.fabric != nil {
			l.delay = max(l.delay, e.fabric.Terminals()[e.outside[t]].Latency+1)
		}
		e.links[e.wayIn(int32(t))], e.links[e.wayOut(int32(t))], e.farthest = l, l, max(e.farthest, l.delay)
	}
}

func (e *engine) run(ctx context.Context, progress func(int64)) (*Result, error) {
	for {
		if e.now%inspectEvery == 0 {
			if err := e.checkLimits(ctx); err != nil {
				return nil, err
			}
			if progress != nil {
				progress(e.outsideTime(e.now))
			}
			if deadlock := e.findDeadlock(); deadlock != nil {
				return e.result(deadlock), nil
			}
		}
		if err := e.step(); err != nil {
			return nil, err
		}
		if e.finished() {
			return e.result(e.findDeadlock()), nil
		}
	}
}

func (e *engine) checkLimits(ctx context.Context) error {
	if e.inFlight() > maxFlits {
		return fmt.Errorf("the network holds more than the limit of %d flits: use smaller buffers or less load", maxFlits)
	}
	if e.now > 4*MaxCycles {
		return fmt.Errorf("the network has been busy for more than the limit of %d cycles", 4*MaxCycles)
	}
	return ctx.Err()
}

// step is one cycle. Its cost is in the flits and credits that are due and the
// buffers that hold something; nothing idle is looked at.
func (e *engine) step() error {
	if e.trains != nil {
		e.trains.step()
	} else if err := e.stepFlits(); err != nil {
		return err
	}
	e.now++
	e.observe()
	return e.checkMemory()
}

func (e *engine) stepFlits() error {
	e.returnCredits()
	e.deliver()
	if e.work != nil {
		if err := e.work.step(); err != nil {
			return err
		}
	}
	if e.queues != nil {
		e.queues.step()
	}
	e.inject()
	e.switchFlits()
	return nil
}

func (e *engine) returnCredits() {
	lanes := e.lanes
	links := e.links
	laneBits := e.laneBits & 31
	for batch := range e.credits.due(e.now) {
		for _, id := range batch {
			lanes[id].credits++
			links[id>>laneBits].used--
		}
		for i := 0; e.pool != nil && i < len(batch); i++ {
			e.pool.count(batch[i], -1)
		}
	}
	e.credits.forget(e.now)
	if e.ofc != nil {
		e.ofc.returnCredits()
	}
}

func (e *engine) inFlight() int64 { return e.injected - e.delivered - e.dropped }
