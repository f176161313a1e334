package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/fabric"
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
	// terminalDelay is the cycles from a terminal to its router's switch, or back.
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
	illegal  marks = 1 << 13 // takes a detour under OFC, whose reservation is its tag
	onCRI    marks = 1 << 14 // fills reserved space, not that of ordinary credits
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
	cutThrough bool
	express    bool   // passThrough applies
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

	router   router
	classic  *classic  // the router again, if it is of this kind
	relation *relation // likewise
	escapes  bool      // it is TERA
	arbiter  *arbiter
	ofc      *reserves
	chance   random // for routing

	traffic
	meter
	scratch
	work *work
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
	e := &engine{network: *n, classLanes: 1, capacity: int32(c.Buffer), chance: newRandom(c.Seed, routingStream)}
	e.cutThrough = c.flowControl() == route.CutThrough
	switch {
	case c.Routing != nil:
		e.classLanes = int32(c.Routing.Lanes())
		e.relation = newRelation(e, c)
		e.router = e.relation
	case c.Table != nil || c.Scheme == Unsafe:
		e.router = newDetours(e, c)
	case c.Scheme == TERA:
		e.router, e.escapes = newEscapes(e), true
	default:
		e.classic = newClassic(e, c)
		e.router, e.classLanes = e.classic, e.classic.laneCount()
	}
	if err := e.wire(c); err != nil {
		return nil, err
	}
	if e.classic != nil {
		e.arbiter = &arbiter{winner: make([]laneID, len(e.lanes))}
	}
	unequal := e.fabric != nil && slices.ContainsFunc(e.fabric.Channels(), func(c fabric.Channel) bool { return c.Latency > 0 })
	e.express = e.mesh && !unequal && e.ofc == nil && len(c.Classes) == 0
	e.startMeter(c)
	return e, e.addSources(ctx, c)
}

// wire lays out the links and lanes, with all credits at home.
func (e *engine) wire(c *Config) error {
	e.allLanes = e.classLanes * int32(len(c.Classes)+1)
	e.laneBits = uint8(bits.Len32(uint32(e.allLanes - 1)))
	links := int(e.channels) + 2*int(e.terminals())
	if links<<e.laneBits > maxLanes {
		return fmt.Errorf("%d links of %d lanes are more than the limit of %d lanes in all", links, 1<<e.laneBits, maxLanes)
	}
	e.firstIn, e.firstOut = e.wayIn(0)<<e.laneBits, e.wayOut(0)<<e.laneBits
	e.links, e.lanes = make([]link, links), make([]lane, links<<e.laneBits)
	e.buffers, e.waiting = make([]buffer, e.firstOut), make([]flit, 1)
	longest := cycle(terminalDelay)
	for id := range e.channels {
		channel := e.channel(id)
		l := link{delay: cmp.Or(channel.Latency, cycle(c.LinkLatency)) + 1, to: int32(channel.To)}
		e.links[id], longest = l, max(longest, l.delay)
	}
	for t, r := range e.routerOf {
		l := link{delay: terminalDelay, to: r}
		e.links[e.wayIn(int32(t))], e.links[e.wayOut(int32(t))] = l, l
	}
	for i := range e.lanes {
		e.lanes[i] = lane{credits: e.capacity, out: unrouted}
	}
	deepest := e.capacity
	if c.usesOFC() {
		var err error
		if e.ofc, err = newReserves(e, c); err != nil {
			return err
		}
		deepest = max(deepest, e.ofc.deepest)
	}
	reach := int(e.allLanes*deepest + longest + terminalDelay)
	e.entering, e.crossing, e.leaving = newWheel[flit](MaxClasses+terminalDelay), newWheel[flit](reach), newWheel[flit](reach)
	e.credits, e.ready = newWheel[laneID](reach), newWheel[int32](longestSleep)
	return nil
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
	e.returnCredits()
	e.deliver()
	if e.work != nil {
		if err := e.work.step(); err != nil {
			return err
		}
	}
	e.inject()
	e.switchFlits()
	e.now++
	e.observe()
	return nil
}

func (e *engine) returnCredits() {
	lanes, links, laneBits := e.lanes, e.links, e.laneBits&31
	for batch := range e.credits.due(e.now) {
		for _, id := range batch {
			lanes[id].credits++
			links[id>>laneBits].used--
		}
	}
	e.credits.forget(e.now)
	if e.ofc != nil {
		e.ofc.returnCredits()
	}
}

func (e *engine) inFlight() int64 { return e.injected - e.delivered - e.dropped }
