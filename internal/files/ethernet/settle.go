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
	level  []int            // by switch; nil for shortest paths
	costs  []func() []int32 // by terminal, then switch
}

const (
	unreached = math.MaxInt32
	// climb is added for each hop up, as a switch that has a way down takes that.
	climb = 1 << 14
)

// Settled gives the routes of a model on a part of the Fabric. Under UpDown, up is toward the roots, or else away from the servers.
// Without a model it takes Shortest, but proves nothing unless that gives the captured routes where nothing has failed.
func (c *Capture) Settled(f *fabric.Fabric, chosen string, roots []fabric.RouterID) *route.Design {
	model := cmp.Or(chosen, Shortest)
	r := c.newSettled(f, model, roots)
	scope := c.Scope
	scope.Assume("the routes have settled anew on %s, over the cables that carry routes now, with no filter, summary or default route",
		map[string]string{Shortest: "all shortest paths", UpDown: "the shortest paths that go only up and then down"}[model])
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := fmt.Sprint(model, roots)
	if _, known := c.departures[key]; !known {
		c.departures[key] = c.newSettled(c.Fabric, model, roots).departure()
	}
	if departure := c.departures[key]; departure != "" {
		scope.Caveats = append(scope.Caveats, route.Caveat{
			Proof:   chosen == "",
			Assumed: "that model is a guess",
			Missing: "with nothing failed the model differs from the capture in " + departure,
			Supply:  fmt.Sprintf("Choose the model with %s; for up-down, %s names the top switches.", option.Settle, option.Roots),
		})
	}
	traits := route.Traits{Hashing: route.SteadilyHashed, Scope: scope, NameEntry: r.nameEntry}
	return &route.Design{Routing: r, Traits: traits}
}

func (c *Capture) newSettled(f *fabric.Fabric, model string, roots []fabric.RouterID) *settled {
	r := &settled{traffic: c.trafficOn(f), usable: make([]bool, len(f.Channels()))}
	for id, channel := range f.Channels() {
		whole, _ := c.Fabric.AtPort(channel.From, channel.FromPort)
		r.usable[id] = c.speaking[whole] && f.Reverse(fabric.ChannelID(id)) != fabric.NoChannel
	}
	if model == UpDown {
		r.level = c.levels(roots)
	}
	for _, s := range r.subnets {
		r.costs = append(r.costs, sync.OnceValue(func() []int32 { return r.measure(s) }))
	}
	return r
}

// noteSpeaking finds the cables over which one of the two switches has a route. A link that only bridges has none.
func (c *Capture) noteSpeaking() {
	c.speaking = make([]bool, len(c.Fabric.Channels()))
	for i, d := range c.devices {
		for g, e := range d.exits[:len(d.groups)] {
			for _, port := range e.ports {
				if slices.ContainsFunc(d.groups[g].hops, func(hop nextHop) bool { return hop.gateway.IsValid() }) {
					id, _ := c.Fabric.AtPort(fabric.RouterID(i), port)
					c.speaking[id], c.speaking[c.Fabric.Reverse(id)] = true, true
				}
			}
		}
	}
}

// levels counts the hops from the nearest switch that has servers, or down from the roots.
func (c *Capture) levels(roots []fabric.RouterID) []int {
	level := slices.Repeat([]int{unreached}, len(c.devices))
	step := -1
	queue := slices.Clone(roots)
	if roots == nil {
		step, queue = 1, slices.Clone(c.leaves)
	}
	for _, r := range queue {
		level[r] = 0
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for id, end := c.Fabric.Out(queue[0]); id < end; id++ {
			if to := c.Fabric.Channels()[id].To; c.speaking[id] && level[to] == unreached {
				level[to] = level[queue[0]] + step
				queue = append(queue, to)
			}
		}
	}
	return level
}

// extend is the cost of going by a channel to a switch that has a cost.
func (r *settled) extend(id fabric.ChannelID, costs []int32) int32 {
	c := &r.fabric.Channels()[id]
	switch {
	case !r.usable[id] || costs[c.To] == unreached:
	case r.level == nil, r.level[c.To] < r.level[c.From] && costs[c.To] < climb:
		return costs[c.To] + 1
	case r.level[c.To] > r.level[c.From]:
		return costs[c.To] + climb
	}
	return unreached
}

func (r *settled) measure(s *subnet) []int32 {
	costs := slices.Repeat([]int32{unreached}, len(r.capture.devices))
	var queue []fabric.RouterID
	for _, o := range s.outlets {
		if channel, terminal := r.fabric.AtPort(o.Router, o.Port); channel != fabric.NoChannel || terminal != fabric.NoTerminal {
			costs[o.Router] = 0
			queue = append(queue, o.Router)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for id, end := r.fabric.Out(queue[0]); id < end; id++ {
			if from := r.fabric.Channels()[id].To; r.usable[id] {
				if cost := r.extend(r.fabric.Reverse(id), costs); cost < costs[from] {
					costs[from] = cost
					queue = append(queue, from)
				}
			}
		}
	}
	return costs
}

// Headers leaves out a subnet whose switches have all failed.
func (r *settled) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	for _, t := range []fabric.TerminalID{src, dst} {
		if first, end := r.fabric.Out(r.subnets[t].router); first == end && !r.isSwitch(r.subnets[t].router) || !r.sends(src, dst) {
			return buf
		}
	}
	return append(buf, route.Header{Dest: dst})
}

func (r *settled) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	if !r.isSwitch(at) {
		return r.atSubnet(buf, at, from, nil)
	}
	costs := r.costs[h.Dest]()
	s := r.subnets[h.Dest]
	if costs[at] == 0 {
		channel, terminal := r.fabric.AtPort(at, s.outlets[s.ownedBy(int(at))].Port)
		return append(buf, route.Hop{Channel: channel, Terminal: terminal})
	}
	channels := r.fabric.Channels()
	cost := costs[at]
	for id, end := r.fabric.Out(at); id < end && cost != unreached; id++ {
		if r.usable[id] && costs[channels[id].To] < cost && (r.level == nil || r.extend(id, costs) == cost) {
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

// departure says how far the model is from the capture, at the switches that traffic comes to.
func (r *settled) departure() string {
	real := r.capture.Captured(r.fabric)
	count := 0
	example := ""
	var modelled, found []route.Hop
	for dst, s := range r.subnets {
		reached := make([]bool, len(r.capture.devices))
		for queue := slices.Clone(r.capture.leaves); len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			h := route.Header{Dest: fabric.TerminalID(dst)}
			if reached[at] {
				continue
			}
			reached[at], modelled = true, r.Next(modelled[:0], at, route.Hop{}, h)
			for _, hop := range modelled {
				if hop.Channel != fabric.NoChannel && r.usable[hop.Channel] && !reached[r.fabric.Channels()[hop.Channel].To] {
					queue = append(queue, r.fabric.Channels()[hop.Channel].To)
				}
			}
			for ; int(h.Tag) < len(s.ways); h.Tag++ {
				found = real.Next(found[:0], at, route.Hop{}, h)
				if !slices.Equal(found, modelled) {
					count = count + 1
					example = cmp.Or(example, fmt.Sprintf("%s's to %v", r.capture.devices[at].name, s.prefix))
					break
				}
			}
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%s, such as %s", words.Count(count, "route"), example)
}
