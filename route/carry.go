package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
)

// Carried is r, unchanged, on a part of its network that has the same routers. A packet that it may send to
// a dead port is lost, except within full meshes, whose routers pass over such a detour. It must have no replies.
func Carried(r Routing, part *fabric.Fabric) (Routing, error) {
	whole := r.Fabric()
	if tables, ok := r.(*Forwarding); ok {
		return tables.On(part), nil
	}
	if t := TableOf(r); t != nil && len(part.Terminals())-len(part.Hosts()) == len(whole.Terminals())-len(whole.Hosts()) {
		return t.carried(part)
	}
	c := &carried{routing: r, whole: whole, part: part, avoids: MeshesOf(r) != nil || TableOf(r) != nil}
	for _, channel := range part.Channels() {
		id, _ := whole.AtPort(channel.From, channel.FromPort)
		c.channels = append(c.channels, id)
	}
	for _, t := range part.Terminals() {
		c.terminals = append(c.terminals, whole.Same(t))
	}
	return c, nil
}

// On is the same entries on another form of the network, with the same routers and addresses.
func (t *Forwarding) On(f *fabric.Fabric) *Forwarding {
	on := *t
	on.fabric = f
	on.ports = make([][]fabric.Port, len(t.ports))
	for r, row := range t.ports {
		if row != nil {
			on.ports[r] = resizedRow(row, f.Addresses(), fabric.NoPort)
		}
	}
	on.lanes = slices.Clone(t.lanes)
	for r, row := range t.lanes {
		on.lanes[r] = resizedRow(row, f.Addresses(), 0)
	}
	if t.omitted != nil {
		on.omitted = resizedRow(t.omitted, f.Addresses(), false)
	}
	if lanes, ok := t.LaneMap.(AddressLanes); ok {
		on.LaneMap = resizedRow(lanes, f.Addresses(), 0)
	} else if t.LaneMap != nil {
		on.LaneMap = renumberedLanes{LaneMap: t.LaneMap, was: t.fabric, now: f}
	}
	return &on
}

func resizedRow[S ~[]T, T any](row S, size int, fill T) S {
	return slices.Concat(row[:min(len(row), size)], slices.Repeat(S{fill}, max(size-len(row), 0)))
}

type renumberedLanes struct {
	LaneMap
	was, now *fabric.Fabric
}

func (l renumberedLanes) Level(src fabric.TerminalID, dst fabric.Address) Level {
	if was := l.was.Same(l.now.Terminals()[src]); was != fabric.NoTerminal && int(dst) < l.was.Addresses() {
		return l.LaneMap.Level(was, dst)
	}
	return 0
}

func (t *Table) carried(part *fabric.Fabric) (left *Table, err error) {
	n, direct := t.routers, part.Direct()
	linked := func(a, b int) bool { return direct[a*n+b] != fabric.NoChannel }
	var failed []int
	for r := range n {
		if t.failed[r] || len(part.Attached(fabric.RouterID(r))) == 0 {
			failed = append(failed, r)
		}
	}
	if t.numbering == nil {
		left, err = FromDetours(n, failed, linked, func(buf []int, src, dst int) []int {
			for via := range n {
				if linked(src, via) && linked(via, dst) && t.Legal(src, via, dst) {
					buf = append(buf, via)
				}
			}
			return buf
		})
	} else {
		ranks := slices.Clone(t.numbering.Ranks())
		for link := range ranks {
			if direct[link] == fabric.NoChannel {
				ranks[link] = mesh.Absent
			}
		}
		var numbering *mesh.Numbering
		numbering, err = mesh.NewNumbering(n, ranks)
		if err == nil {
			left, err = FromNumbering(numbering, failed)
		}
	}
	if err == nil && t.Placed() != nil {
		left, err = left.On(part)
	} else if err == nil {
		left, err = left.WithHosts(t.on.hosts)
	}
	if err != nil || t.plan == nil {
		return left, err
	}
	plan := *t.plan
	plan.Buffers = slices.DeleteFunc(slices.Clone(plan.Buffers), func(b ChannelBuffer) bool { return !linked(int(b.From), int(b.To)) })
	plan.Reservations = slices.DeleteFunc(slices.Clone(plan.Reservations), func(r Reservation) bool {
		return !linked(int(r.Src), int(r.Via)) || !linked(int(r.Via), int(r.Dst))
	})
	return left.WithPlan(&plan)
}

// carried translates between the numbers of a network and those of its part.
type carried struct {
	routing     Routing
	whole, part *fabric.Fabric
	channels    []fabric.ChannelID  // in the whole, by those of the part
	terminals   []fabric.TerminalID // likewise
	avoids      bool
}

func (c *carried) Fabric() *fabric.Fabric { return c.part }
func (c *carried) Lanes() int             { return c.routing.Lanes() }
func (c *carried) Hashed() bool           { return IsHashed(c.routing) }
func (c *carried) Scope() Scope           { return ScopeOf(c.routing) }
func (c *carried) HasRows() bool          { return HasRows(c.routing) }
func (c *carried) Plan() *Plan            { return PlanOf(c.routing) }

func (c *carried) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	for _, t := range []fabric.TerminalID{src, dst} {
		if c.part.Terminals()[t].Internal != c.whole.Terminals()[c.terminals[t]].Internal {
			return buf
		}
	}
	before := len(buf)
	buf = c.routing.Headers(buf, c.terminals[src], c.terminals[dst])
	for i := before; i < len(buf); i++ {
		buf[i].Dest = dst
	}
	return buf
}

func (c *carried) inWhole(hop Hop) Hop {
	if hop.Channel == fabric.NoChannel {
		return AtTerminal(c.terminals[hop.Terminal])
	}
	return Over(c.channels[hop.Channel], hop.Lane)
}

func (c *carried) inPart(hop Hop) (Hop, bool) {
	if hop.Channel == fabric.NoChannel {
		hop.Terminal = c.part.Same(c.whole.Terminals()[hop.Terminal])
		return hop, hop.Terminal != fabric.NoTerminal
	}
	channel := &c.whole.Channels()[hop.Channel]
	hop.Channel, _ = c.part.AtPort(channel.From, channel.FromPort)
	return hop, hop.Channel != fabric.NoChannel
}

func (c *carried) Next(buf []Hop, at fabric.RouterID, from Hop, h Header) []Hop {
	before := len(buf)
	buf = c.routing.Next(buf, at, c.inWhole(from), Header{Dest: c.terminals[h.Dest], Tag: h.Tag})
	left := buf[:before]
	for _, hop := range buf[before:] {
		if hop, alive := c.inPart(hop); alive && !(c.avoids && c.strands(hop, h)) {
			left = append(left, hop)
		} else if !c.avoids {
			return buf[:before]
		}
	}
	return left
}

// strands reports whether hop starts a detour within a mesh whose second link is dead.
func (c *carried) strands(hop Hop, h Header) bool {
	if hop.Channel == fabric.NoChannel {
		return false
	}
	onward := c.routing.Next(nil, RouterAfter(c.part, hop), c.inWhole(hop), Header{Dest: c.terminals[h.Dest], Tag: h.Tag})
	return !slices.ContainsFunc(onward, func(next Hop) bool {
		_, alive := c.inPart(next)
		return alive
	})
}

func (c *carried) Opened(buf [][2]Hop, at fabric.RouterID, from Hop, h Header) [][2]Hop {
	under, ok := c.routing.(Opportunistic)
	if !ok {
		return buf
	}
	for _, detour := range under.Opened(nil, at, c.inWhole(from), Header{Dest: c.terminals[h.Dest], Tag: h.Tag}) {
		first, isAlive := c.inPart(detour[0])
		if second, alive := c.inPart(detour[1]); isAlive && alive {
			buf = append(buf, [2]Hop{first, second})
		}
	}
	return buf
}
