// Package sim is a cycle-level network simulator: flits, credits, finite
// buffers and link latency. Its router is BookSim 2's input-queued router with
// an internal speedup of four.
//
// Run simulates a full mesh under a built-in Scheme or any route.Table, or any
// fabric under a route.Routing. Traffic is a synthetic Pattern, a Matrix or a
// closed-loop Workload. The same Config gives the same Result on every machine,
// and runs share nothing that changes, so they may go on side by side.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// Scheme is a routing of a whole mesh that needs no table.
type Scheme string

const (
	// Minimal takes the direct link.
	Minimal Scheme = "min"
	// Valiant goes through a random router, on two lanes.
	Valiant Scheme = "val"
	// UGAL compares the direct link with one random detour, on two lanes.
	UGAL Scheme = "ugal"
	// TERA takes the least occupied link, and escapes over a sparse service network.
	TERA Scheme = "tera"
	// Unsafe allows every detour on one lane, and can deadlock.
	Unsafe Scheme = "unsafe"
)

// Schemes lists them.
func Schemes() []Scheme { return []Scheme{Minimal, Valiant, UGAL, TERA, Unsafe} }

// Detour says when a packet takes the detour that it has drawn.
type Detour string

const (
	// Adaptive takes it when twice its first link's occupancy is below the direct
	// link's. It is Paced under OFC and with a lane for detours, and otherwise Unpaced.
	Adaptive Detour = "adaptive"
	// Paced also keeps the detours that a router starts within its fair share
	// of the mesh: half a flit a cycle for each link but the direct one.
	Paced Detour = "paced"
	// Unpaced goes by the occupancy alone.
	Unpaced Detour = "unpaced"
	// Always takes it whatever the occupancy. Under a route.Routing, it takes
	// any open hop and not the least occupied.
	Always Detour = "always"
)

// OFC is a variant of opportunistic flow control.
type OFC string

const (
	// Off takes legal detours only.
	Off OFC = "off"
	// Static returns a reserved credit once its flit has left the destination's buffer.
	Static OFC = "static"
	// Dynamic returns it from the intermediate router, if that has ordinary credits to spare.
	Dynamic OFC = "dynamic"
	// Leased reserves nothing: the intermediate router lends its credits on demand.
	Leased OFC = "leased"
)

// Limits on a Config.
const (
	MaxClasses     = 8
	MaxLinkLatency = 1 << 14
	MaxCycles      = 1 << 28
)

// Config describes one run. Start from Defaults, and set exactly one of
// Scheme, Table and Routing. A Routing of one full mesh runs as its Table or Scheme.
type Config struct {
	Scheme  Scheme
	Table   *route.Table
	Routing route.Routing

	Routers   int // of the mesh under a Scheme; a Table knows its own
	Terminals int // on each router of a mesh; a fabric has its own

	Detour      Detour
	OFC         OFC               // needs a Table or a route.Meshes with a Plan of that kind
	FlowControl route.FlowControl // if empty: cut-through under OFC and TERA, else wormhole
	Buffer      int               // flits behind each lane
	LinkLatency int               // cycles between routers, where the fabric states none
	// GlobalLatency, unless 0, takes its place between the groups of a Dragonfly.
	GlobalLatency int
	// SharedBuffer makes Buffer the flits of all lanes of a channel together. Each of
	// two lanes keeps one packet for itself, and more lanes keep half of the buffer among them.
	SharedBuffer bool
	// OnePacket lets a packet into the buffer of a channel only when that is empty. Nil leaves the choice to
	// the module's root, which sets it where the routing's proof needs it. To Run, nil is false.
	OnePacket *bool
	// Rings are the buffers that keep the rule of route.Bubble. The module's root finds them if there are none.
	Rings []route.Ring

	Traffic Pattern
	Matrix  *Matrix // if set, takes the place of Traffic
	Load    float64 // flits that a terminal creates in a cycle, from 0 to 1
	Packet  int     // flits
	Classes []Class // further traffic, each class on lanes of its own

	// Workload, if set, takes the place of Traffic, Matrix and Load. The run
	// lasts until it is done, and all of it is measured.
	Workload Workload

	Warmup int // cycles before the measured window
	Cycles int // the measured window
	Seed   uint64
	Detail bool // fill Result.Channels

	// Progress, if set, is told now and then how many cycles have been run.
	Progress func(cycles int64) `json:"-"`

	fabric *fabric.Fabric // that a Table or a Scheme runs on, if it is no plain mesh
	listed route.Routing  // whose Headers say who sends to whom, if not all do

	plainOnly bool // takes no fast path within the engine, so that tests can compare
}

// withFastPath is c with a Routing of one full mesh replaced by its Table or Scheme.
func (c Config) withFastPath() *Config {
	if c.Routing != nil && c.Table == nil && c.Scheme == "" {
		if isNarrowed(c.Routing) {
			c.listed = cmp.Or(c.listed, c.Routing)
		}
		// OFC and pacing know only the routes of full meshes, and so go without the replies.
		answers := designOf(c.Routing).Messages != nil && !c.usesOFC() && c.Detour != Paced
		if flows, ok := designOf(c.Routing).Routing.(interface{ Unnarrowed() route.Routing }); ok && flows.Unnarrowed() != nil && !answers {
			c.Routing = flows.Unnarrowed()
			c.Terminals = 0
		}
		c.Scheme = c.schemeOfRouting()
		if c.Scheme != "" {
			c.fabric = c.Routing.Fabric()
			c.Routing = nil
		} else if c.Table = route.TableOf(c.Routing); c.Table != nil {
			c.Routing, c.Terminals = nil, cmp.Or(c.Terminals, c.Table.Hosts(0))
		}
	}
	if c.Table != nil {
		c.fabric = nil
		if !c.Table.IsPlain() {
			c.fabric = c.Table.Fabric()
		}
	}
	return &c
}

// designOf is empty without a routing.
func designOf(r route.Routing) *route.Design { return cmp.Or(route.DesignOf(r), new(route.Design)) }

// isNarrowed asks the routing, and then tries a few hosts, for one that states no scope.
func isNarrowed(r route.Routing) bool {
	if scope := designOf(r).Scope; scope.OmitsPairs() || scope.Only != "" && route.ForwardingOf(r) != nil {
		return true
	}
	if route.MeshesOf(r) != nil || route.TableOf(r) != nil {
		return false
	}
	var headers []route.Header
	hosts := fabric.TerminalID(len(r.Fabric().Hosts()))
	for src := range min(hosts, 4) {
		for dst := range hosts {
			if src == dst {
				continue
			}
			headers = r.Headers(headers[:0], src, dst)
			if len(headers) == 0 {
				return true
			}
		}
	}
	return false
}

func (c *Config) schemeOfRouting() Scheme {
	if named, ok := designOf(c.Routing).Routing.(interface{ Scheme() string }); ok && route.IsFullMesh(c.Routing.Fabric()) {
		return Scheme(named.Scheme())
	}
	if m := route.MeshesOf(c.Routing); m != nil && !c.usesOFC() && route.IsFullMesh(m.Fabric()) && isMinimal(m) {
		return Minimal
	}
	return ""
}

func isMinimal(m *route.Meshes) bool {
	return len(slices.Compact(m.Ranks())) == 1 && !m.Shape().GlobalDetours && !m.Shape().DetourLanes
}

// OnMesh reports whether the run is that of one full mesh, whose packets go direct or take one detour.
func (c *Config) OnMesh() bool { return c.withFastPath().Routing == nil }

// Class is traffic with source queues and lanes of its own. Its fields mean
// what those of Config do.
type Class struct {
	Traffic Pattern
	Matrix  *Matrix
	Load    float64
	Packet  int
}

// Defaults is the router of the BookSim reference curves under uniform traffic.
// It names no network.
func Defaults() Config {
	return Config{
		Detour:      Adaptive,
		OFC:         Off,
		Buffer:      64,
		LinkLatency: 10,
		Traffic:     Uniform,
		Load:        0.3,
		Packet:      1,
		Warmup:      2000,
		Cycles:      6000,
		Seed:        1,
	}
}

func (c *Config) classes() []Class {
	return append([]Class{{Traffic: c.Traffic, Matrix: c.Matrix, Load: c.Load, Packet: c.Packet}}, c.Classes...)
}

func (c *Config) onePacket() bool { return c.OnePacket != nil && *c.OnePacket }

func (c *Config) usesOFC() bool { return c.OFC == Static || c.OFC == Dynamic || c.OFC == Leased }

// Plan is the OFC plan of the table or the routing, whether or not the run uses it.
func (c *Config) Plan() *route.Plan {
	if c.Table != nil {
		return c.Table.Plan()
	}
	return designOf(c.Routing).Plan
}

// Replanned is c with its table, or its routing of many meshes, replaced by what plan makes of it.
func (c Config) Replanned(plan func(route.Routing) (route.Routing, error)) (_ Config, err error) {
	c = *c.withFastPath()
	if c.Table != nil {
		c.Routing, c.Table = c.Table, nil
	}
	if c.Routing, err = plan(c.Routing); err != nil {
		return c, err
	}
	return *c.withFastPath(), nil
}

// network is nil on a plain mesh.
func (c *Config) network() *fabric.Fabric {
	if c.Routing != nil {
		return c.Routing.Fabric()
	}
	return c.fabric
}

func (c *Config) flowControl() route.FlowControl {
	if c.usesOFC() || c.Scheme == TERA {
		return cmp.Or(c.FlowControl, route.CutThrough)
	}
	return cmp.Or(c.FlowControl, route.Wormhole)
}

// LongestPacket is the most flits that a packet of any class has.
func (c *Config) LongestPacket() int {
	longest := c.Packet
	for _, class := range c.Classes {
		longest = max(longest, class.Packet)
	}
	return longest
}

// Check reports the first setting that is out of range or contradicts another.
// Run also checks that the traffic and the OFC plan fit the network.
func (c *Config) Check() error {
	c = c.withFastPath()
	return cmp.Or(c.checkNetwork(), c.checkRanges(), c.checkHardware(), c.checkFlowControl())
}

func (c *Config) checkNetwork() error {
	routers := c.Routers
	switch {
	case c.Routing != nil && c.Table == nil && c.Scheme == "":
		return nil
	case c.Routing != nil || (c.Table == nil) == (c.Scheme == ""):
		return errors.New("a run needs exactly one of a scheme, a table and a routing")
	case c.Table != nil:
		routers = c.Table.Routers()
		if c.Routers != 0 && c.Routers != routers {
			return fmt.Errorf("the table is for %d routers, not %d", routers, c.Routers)
		}
	case !slices.Contains(Schemes(), c.Scheme):
		return fmt.Errorf("unknown scheme %q: use one of %v", c.Scheme, Schemes())
	case c.Detour == Always && (c.Scheme == Minimal || c.Scheme == TERA):
		return fmt.Errorf("%s draws no detour, so none can be forced", c.Scheme)
	}
	if c.fabric != nil {
		return nil
	}
	if err := mesh.CheckSize(routers); err != nil {
		return err
	}
	if most := limits.Terminals / routers; c.Terminals < 1 || c.Terminals > most {
		return fmt.Errorf("each of %d routers has 1 to %d terminals, not %d", routers, most, c.Terminals)
	}
	return nil
}

func (c *Config) checkRanges() error {
	within := func(what string, value, low, high int) error {
		if value < low || value > high {
			return fmt.Errorf("%s must be from %d to %d, not %d", what, low, high, value)
		}
		return nil
	}
	for _, class := range c.classes() {
		if !(class.Load >= 0 && class.Load <= 1) {
			return fmt.Errorf("the load is in flits a terminal a cycle, from 0 to 1, not %v", class.Load)
		}
		if err := within("the flits of a packet", class.Packet, 1, limits.Buffer); err != nil {
			return err
		}
	}
	return cmp.Or(
		within("the flits of a buffer", c.Buffer, 1, limits.Buffer),
		within("the link latency", c.LinkLatency, 1, MaxLinkLatency),
		within("the global latency", cmp.Or(c.GlobalLatency, 1), 1, MaxLinkLatency),
		within("the cycles of warm-up", c.Warmup, 0, MaxCycles),
		within("the measured cycles", c.Cycles, 1, MaxCycles),
		within("the number of traffic classes", len(c.Classes)+1, 1, MaxClasses),
	)
}

func (c *Config) checkFlowControl() error {
	flow := c.flowControl()
	meshes := route.MeshesOf(c.Routing)
	switch {
	case !slices.Contains([]Detour{"", Adaptive, Always, Paced, Unpaced}, c.Detour):
		return fmt.Errorf("the detour rule is %s, %s, %s or %s, not %q", Adaptive, Always, Paced, Unpaced, c.Detour)
	case c.Detour == Paced && c.Table == nil && c.Scheme != Unsafe && meshes == nil:
		return errors.New("only the detours within full meshes can be paced")
	case c.OFC != "" && c.OFC != Off && !c.usesOFC():
		return fmt.Errorf("OFC is %s, %s, %s or %s, not %q", Off, Static, Dynamic, Leased, c.OFC)
	case flow.Check() != nil:
		return flow.Check()
	case len(c.Rings) > 0 && flow != route.Bubble:
		return errors.New("rings are for bubble flow control")
	case flow == route.Bubble && (c.usesOFC() || c.SharedBuffer || c.onePacket()):
		return errors.New("bubble flow control goes with neither OFC, a shared buffer, nor one packet in a buffer")
	case len(c.Rings) > 0 && c.Buffer < 2*c.LongestPacket():
		return fmt.Errorf("bubble flow control needs room for two packets, but the buffer has %d flits and a packet %d", c.Buffer, c.LongestPacket())
	case c.usesOFC() && c.Table == nil && designOf(c.Routing).Plan != nil && meshes == nil:
		return fmt.Errorf("OFC is not simulated under flows of several classes; give %s for further traffic", option.SimClasses)
	case c.usesOFC() && c.Table == nil && (meshes == nil || meshes.Shape().DetourLanes):
		return route.ErrNoMeshes
	case c.usesOFC() && flow == route.Wormhole:
		return errors.New("OFC needs cut-through: under wormhole an illegal detour can wait for a link that a blocked packet holds, and deadlock")
	case flow != route.Wormhole && c.Buffer < c.LongestPacket():
		return fmt.Errorf("cut-through needs room for a whole packet, but the buffer has %d flits and a packet %d", c.Buffer, c.LongestPacket())
	}
	return nil
}

func (c *Config) checkHardware() error {
	switch f := c.network(); {
	case c.GlobalLatency != 0 && (f == nil || !f.Grid().Grouped):
		return errors.New("a global latency is that between the groups of a Dragonfly or a Megafly, and this network has none")
	case c.onePacket() && (c.SharedBuffer || c.usesOFC()):
		return errors.New("one packet in a buffer goes with neither OFC nor a shared buffer")
	case c.SharedBuffer && c.usesOFC():
		return errors.New("OFC needs a buffer for each lane, and not a shared one")
	}
	return nil
}
