package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/route"
)

// routing is a reading on the Fabric, or on a part of it. The tag of a header is its flow.
type routing struct {
	*reading
	fabric *fabric.Fabric
	byID   []*subnet     // by terminal
	hops   [][]route.Hop // by exit: those of its ways that are left, or none if it drops packets
}

// designOn adds the gaps of the reading and of its capture to a scope.
func (r *reading) designOn(f *fabric.Fabric, scope route.Scope) *route.Design {
	on := &routing{reading: r, fabric: f}
	for _, terminal := range f.Terminals() {
		on.byID = append(on.byID, r.subnetAt[fabric.Outlet{Router: terminal.Router, Port: terminal.Port}])
	}
	for i := range r.exits.all {
		on.hops = append(on.hops, on.appendHops(nil, &r.exits.all[i], nil))
	}

	gaps := gapSet{}
	gaps.add(r.gaps)
	gaps.add(r.lacks)
	scope.Caveats = slices.Concat(scope.Caveats, gaps.caveats())
	traits := route.Traits{Hashing: route.SteadilyHashed, Scope: scope, NameEntry: on.nameEntry}
	return &route.Design{Routing: on, Traits: traits}
}

func (r *routing) Fabric() *fabric.Fabric { return r.fabric }
func (r *routing) Lanes() int             { return 1 }

func (r *routing) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	areHosts := int(max(src, dst)) < len(r.fabric.Hosts())
	from, to := r.byID[src], r.byID[dst]
	if !areHosts || !r.takesPart(from) || !r.takesPart(to) {
		return buf
	}
	for tag, one := range r.flows[to.number] {
		if r.sends(from, one) {
			buf = append(buf, route.Header{Dest: dst, Tag: int32(tag)})
		}
	}
	return buf
}

func (r *routing) sends(from *subnet, one *flow) bool {
	isAmong := func(group *senders) bool { return slices.Contains(one.senders, group) }
	if !slices.ContainsFunc(from.senders, isAmong) {
		return false
	}
	c := r.courseOf(one)
	return c == nil || slices.ContainsFunc(from.owners, func(o *owner) bool { return r.startsAt(o, c) })
}

func (r *routing) startsAt(o *owner, c *course) bool {
	return o.isIn(r.isOut) && slices.ContainsFunc(o.entrances, c.starts)
}

func (r *routing) courseOf(one *flow) *course {
	if len(r.courses) == 0 {
		return nil
	}
	return r.courses[one]
}

// flowOf is nil for a header that no subnet sends.
func (r *routing) flowOf(h route.Header) *flow {
	flows := r.flows[r.byID[h.Dest].number]
	if int(h.Tag) >= len(flows) {
		return nil
	}
	return flows[h.Tag]
}

func (r *routing) Next(buf []route.Hop, at fabric.RouterID, from route.Hop, h route.Header) []route.Hop {
	one := r.flowOf(h)
	if one == nil {
		return buf
	}
	c := r.courseOf(one)
	if int(at) >= len(r.devices) {
		return r.nextAtSubnet(buf, at, from, c)
	}
	if len(r.devices[at].entrances) > 1 {
		return r.nextByEntrances(buf, r.entrancesOf(at, from, one, c), one, c)
	}

	taken := one.choices[at].exit
	if c == nil {
		return append(buf, r.hops[taken]...)
	}
	return r.appendHops(buf, &r.exits.all[taken], c)
}

// appendHops adds none for an exit that drops some packets, so that the loss shows.
func (r *routing) appendHops(buf []route.Hop, e *exit, c *course) []route.Hop {
	if e.loss != "" {
		return buf
	}
	start := len(buf)
	for _, w := range e.ways {
		channel, terminal := r.fabric.AtPort(e.at, w.port)
		hop := route.Hop{Channel: channel, Terminal: terminal}
		isLeft := channel != fabric.NoChannel || terminal != fabric.NoTerminal
		isNew := len(buf) == start || buf[len(buf)-1] != hop
		if isLeft && isNew && (w.to == arrived || c.passes(w.to)) {
			buf = append(buf, hop)
		}
	}
	return buf
}

// nextAtSubnet is Next for the router of a subnet that has several switches.
// It delivers what comes from those, and sends to any of them.
func (r *routing) nextAtSubnet(buf []route.Hop, at fabric.RouterID, from route.Hop, c *course) []route.Hop {
	terminal := r.fabric.Attached(at)[0]
	if from.Channel != fabric.NoChannel {
		return append(buf, route.AtTerminal(terminal))
	}
	for id, end := r.fabric.Out(at); id < end; id++ {
		if r.startsAt(r.byID[terminal].ownerAt(r.devices[r.fabric.Channels()[id].To]), c) {
			buf = append(buf, route.Over(id, 0))
		}
	}
	return buf
}

// entrancesOf lists those by which the packets of a flow may come to a switch over a hop. A cable may carry several.
func (r *routing) entrancesOf(at fabric.RouterID, from route.Hop, one *flow, c *course) []int32 {
	if from.Channel == fabric.NoChannel {
		return r.entrancesFrom(r.byID[from.Terminal], at, c)
	}
	channel := r.fabric.Channels()[from.Channel]
	if int(channel.From) >= len(r.devices) {
		return r.entrancesFrom(r.byID[r.fabric.Attached(channel.From)[0]], at, c)
	}

	var entrances []int32
	for _, before := range r.devices[channel.From].entranceList {
		if !c.reaches(before) {
			continue
		}
		for _, w := range r.exits.all[one.choices[before].exit].ways {
			if w.port == channel.FromPort && c.passes(w.to) {
				entrances = append(entrances, w.to)
			}
		}
	}
	slices.Sort(entrances)
	return slices.Compact(entrances)
}

func (r *routing) entrancesFrom(s *subnet, at fabric.RouterID, c *course) []int32 {
	o := s.ownerAt(r.devices[at])
	if o == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.entrances), func(entrance int32) bool { return !c.starts(entrance) })
}

func (r *routing) nextByEntrances(buf []route.Hop, entrances []int32, one *flow, c *course) []route.Hop {
	var all exit
	for _, entrance := range entrances {
		all = r.exits.all[one.choices[entrance].exit].with(all)
	}
	return r.appendHops(buf, &all, c)
}

// nameEntry is [route.Traits.NameEntry]. Of a switch's entrances it prefers one that drops the packets.
func (r *routing) nameEntry(at fabric.RouterID, h route.Header) (entry, loss string) {
	one := r.flowOf(h)
	if int(at) >= len(r.devices) || one == nil {
		return "", ""
	}
	d := r.devices[at]
	taken := one.choices[at]
	c := r.courseOf(one)
	for _, entrance := range d.entranceList {
		if c.reaches(entrance) && c.passes(entrance) {
			taken = one.choices[entrance]
			if r.exits.all[taken.exit].loss != "" {
				break
			}
		}
	}

	loss = r.exits.all[taken.exit].loss
	switch {
	case taken.route != fib.NoPlace:
		return r.prefixes.All[d.Routes[taken.route].Prefix].String(), loss
	case loss == "":
		return r.byID[h.Dest].prefix.String(), ""
	}
	return "", loss
}
