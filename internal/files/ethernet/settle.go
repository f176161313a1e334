package ethernet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
)

// Models of how routes settle.
const (
	Shortest = "shortest"
	UpDown   = "up-down"
)

// settled is the routes that a protocol would find on what is left of the network.
type settled struct {
	traffic
	usable []bool           // by channel
	level  []int            // by switch, higher toward the top; nil for shortest paths
	costs  []func() []int32 // by terminal, then switch; each is found when it is first needed
}

const (
	unreached = math.MaxInt32
	// upCost is that of a hop up. It exceeds that of any way down, which a switch therefore takes if it has one.
	upCost = 1 << 14
)

// Settled gives the routes of a model on a part of the Fabric. Under UpDown, up is toward the roots, or else away
// from the servers. If none is chosen it takes Shortest, but proves nothing unless that gives the captured routes
// where nothing has failed.
func (c *Capture) Settled(f *fabric.Fabric, chosen string, roots []fabric.RouterID) *route.Design {
	model := cmp.Or(chosen, Shortest)
	paths := "all shortest paths"
	if model == UpDown {
		paths = "the shortest paths that go only up and then down"
	}

	scope := c.Scope
	scope.Assume("the routes have settled anew on %s, over the cables that carry routes now, "+
		"with no filter, summary or default route", paths)
	if departure := c.departureOf(model, roots); departure != "" {
		scope.Caveats = append(scope.Caveats, route.Caveat{
			Accepted: chosen != "",
			Assumed:  "that model is a guess",
			Missing:  "with nothing failed the model differs from the capture in " + departure,
			Supply: fmt.Sprintf("Choose the model with %s; for up-down, %s names the top switches.",
				option.Settle, option.Roots),
		})
	}

	r := c.newSettled(f, model, roots)
	traits := route.Traits{Hashing: route.SteadilyHashed, Scope: scope, NameEntry: r.nameEntry}
	return &route.Design{Routing: r, Traits: traits}
}

func (c *Capture) newSettled(f *fabric.Fabric, model string, roots []fabric.RouterID) *settled {
	r := &settled{traffic: c.trafficOn(f), usable: make([]bool, len(f.Channels()))}
	for id, channel := range f.Channels() {
		inWhole, _ := c.Fabric.AtPort(channel.From, channel.FromPort)
		worksBothWays := f.Reverse(fabric.ChannelID(id)) != fabric.NoChannel
		r.usable[id] = c.carriesRoutes[inWhole] && worksBothWays
	}
	if model == UpDown {
		r.level = c.levels(roots)
	}
	for _, s := range r.subnets {
		r.costs = append(r.costs, sync.OnceValue(func() []int32 { return r.costsTo(s) }))
	}
	return r
}

// markRoutedCables finds those over which one of the two switches has a route. A link that only bridges has none.
func (c *Capture) markRoutedCables() {
	c.carriesRoutes = make([]bool, len(c.Fabric.Channels()))
	for i, d := range c.devices {
		for number, g := range d.groups {
			if !slices.ContainsFunc(g.hops, nextHop.hasGateway) {
				continue
			}
			for _, port := range d.exits[number].ports {
				id, _ := c.Fabric.AtPort(fabric.RouterID(i), port)
				c.carriesRoutes[id] = true
				c.carriesRoutes[c.Fabric.Reverse(id)] = true
			}
		}
	}
}

// levels counts the hops down from the nearest root, or without roots up from the nearest switch that has servers.
func (c *Capture) levels(roots []fabric.RouterID) []int {
	starts, step := roots, -1
	if roots == nil {
		starts, step = c.leaves, 1
	}
	level := slices.Repeat([]int{unreached}, len(c.devices))
	for _, r := range starts {
		level[r] = 0
	}

	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for id, end := c.Fabric.Out(at); id < end; id++ {
			to := c.Fabric.Channels()[id].To
			if c.carriesRoutes[id] && level[to] == unreached {
				level[to] = level[at] + step
				queue = append(queue, to)
			}
		}
	}
	return level
}

// costVia is that of a switch which leaves by a channel, given those of the others.
func (r *settled) costVia(id fabric.ChannelID, costs []int32) int32 {
	c := &r.fabric.Channels()[id]
	if !r.usable[id] || costs[c.To] == unreached {
		return unreached
	}

	onward := costs[c.To]
	switch {
	case r.level == nil:
		return onward + 1
	case r.level[c.To] > r.level[c.From]:
		return onward + upCost
	case r.level[c.To] < r.level[c.From] && onward < upCost: // down, and never up again
		return onward + 1
	}
	return unreached
}

// costsTo spreads the news of a subnet from its switches, as a protocol would, until no cost falls.
func (r *settled) costsTo(s *subnet) []int32 {
	costs := slices.Repeat([]int32{unreached}, len(r.capture.devices))
	var queue []fabric.RouterID
	for _, outlet := range s.outlets {
		hop := r.hopAt(outlet.Router, outlet.Port)
		hasFailed := hop.Channel == fabric.NoChannel && hop.Terminal == fabric.NoTerminal
		if !hasFailed {
			costs[outlet.Router] = 0
			queue = append(queue, outlet.Router)
		}
	}

	for ; len(queue) > 0; queue = queue[1:] {
		for id, end := r.fabric.Out(queue[0]); id < end; id++ {
			if !r.usable[id] {
				continue
			}
			neighbour := r.fabric.Channels()[id].To
			cost := r.costVia(r.fabric.Reverse(id), costs)
			if cost < costs[neighbour] {
				costs[neighbour] = cost
				queue = append(queue, neighbour)
			}
		}
	}
	return costs
}

func (r *settled) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	if !r.sends(src, dst) || r.hasLostAllSwitches(src) || r.hasLostAllSwitches(dst) {
		return buf
	}
	return append(buf, route.Header{Dest: dst})
}

// hasLostAllSwitches is for a subnet on several. The terminal of any other goes with its switch.
func (r *settled) hasLostAllSwitches(t fabric.TerminalID) bool {
	router := r.subnets[t].router
	first, end := r.fabric.Out(router)
	return !r.isSwitch(router) && first == end
}

func (r *settled) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if !r.isSwitch(at) {
		return r.nextAtSubnet(buf, at, from, nil)
	}
	costs := r.costs[h.Dest]()
	cost := costs[at]
	if cost == unreached {
		return buf
	}
	if cost == 0 {
		s := r.subnets[h.Dest]
		return append(buf, r.hopAt(at, s.outlets[s.ownerIndex(int(at))].Port))
	}

	channels := r.fabric.Channels()
	for id, end := r.fabric.Out(at); id < end; id++ {
		isNearer := r.usable[id] && costs[channels[id].To] < cost
		if isNearer && (r.level == nil || r.costVia(id, costs) == cost) {
			buf = append(buf, route.Over(id, 0))
		}
	}
	return buf
}

// nameEntry is [route.Traits.NameEntry].
func (r *settled) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	if r.isSwitch(at) && r.costs[h.Dest]()[at] == unreached {
		return "", "the switch learns no route for it"
	}
	return r.subnets[h.Dest].prefix.String(), ""
}

// departureOf says how far a model is from the capture where nothing has failed, or is "" if they agree.
// Each case of a study of failures asks, so the answer is kept.
func (c *Capture) departureOf(model string, roots []fabric.RouterID) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	key := fmt.Sprint(model, roots)
	departure, isKnown := c.departures[key]
	if !isKnown {
		departure = c.newSettled(c.Fabric, model, roots).departure()
		c.departures[key] = departure
	}
	return departure
}

func (r *settled) departure() string {
	actual := r.capture.Captured(r.fabric)
	count := 0
	var example string
	for dst, s := range r.subnets {
		differing := r.differingSwitches(actual, fabric.TerminalID(dst))
		if count == 0 && differing != nil {
			example = fmt.Sprintf("%s's to %v", r.capture.devices[differing[0]].name, s.prefix)
		}
		count += len(differing)
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%s, such as %s", words.Count(count, "route"), example)
}

// differingSwitches lists those that the model brings traffic for dst to, and whose captured routes are not its own.
func (r *settled) differingSwitches(actual *route.Design, dst fabric.TerminalID) []fabric.RouterID {
	var differing []fabric.RouterID
	var modelled, found []route.Hop
	reached := make([]bool, len(r.capture.devices))
	for queue := slices.Clone(r.capture.leaves); len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if reached[at] {
			continue
		}
		reached[at] = true

		modelled = r.Next(modelled[:0], at, route.Hop{}, route.Header{Dest: dst})
		for _, hop := range modelled {
			leadsToSwitch := hop.Channel != fabric.NoChannel && r.usable[hop.Channel]
			if leadsToSwitch && !reached[hop.Router(r.fabric)] {
				queue = append(queue, hop.Router(r.fabric))
			}
		}

		for tag := range r.subnets[dst].classes {
			found = actual.Next(found[:0], at, route.Hop{}, route.Header{Dest: dst, Tag: int32(tag)})
			if !slices.Equal(found, modelled) {
				differing = append(differing, at)
				break
			}
		}
	}
	return differing
}
