package route

import (
	"errors"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/mesh"
)

// CarriedTo is d, with its routes unchanged, on a part of its network that has the same routers. A packet that they may
// send to a dead port is lost, except within full meshes, whose routers pass over such a detour.
// Two hosts give up such a pair of ports if all its routes lead into the damage, and they have another.
func (d *Design) CarriedTo(part *fabric.Fabric) (*Design, error) {
	d = DesignOf(d)
	if err := d.Check(); err != nil {
		return nil, err
	}
	if d.Messages != nil {
		return nil, errors.New("messages are not carried over to a damaged network")
	}
	if len(part.Routers()) != len(d.Fabric().Routers()) {
		return nil, errors.New("a design is carried only to a part of its own network")
	}

	left, err := d.routesOn(part)
	if err != nil || d.Fabric().HasPlainHosts() || d.passesOverDamage() {
		return left, err
	}
	return newCarried(d, part).withFailover(left), nil
}

// passesOverDamage reports whether routers leave out a dead hop, as those of full meshes do.
func (d *Design) passesOverDamage() bool { return TableOf(d) != nil || meshesOf(d) != nil }

// routesOn is CarriedTo, but for what hosts with several ports do about a failure.
func (d *Design) routesOn(part *fabric.Fabric) (*Design, error) {
	if tables := ForwardingOf(d); tables != nil {
		return d.withTraitsOf(tables.On(part)), nil
	}

	whole := d.Fabric()
	table := TableOf(d)
	if table != nil && internalTerminals(part) == internalTerminals(whole) {
		left, err := table.carried(part)
		if err != nil {
			return nil, err
		}
		return d.withTraitsOf(left), nil
	}

	c := newCarried(d, part)
	c.avoids = d.passesOverDamage()
	left := d.WithRouting(c)
	if d.Groups != nil {
		left.Groups = c.groups
	}
	if d.Opened != nil {
		left.Opened = c.opened
	}
	if d.NameEntry != nil {
		left.NameEntry = c.nameEntry
	}
	if d.IsVariant != nil {
		left.IsVariant = func(h Header) bool { return d.IsVariant(c.headerInWhole(h)) }
	}
	return left, nil
}

// withTraitsOf is the design of r, which has been made from the routing of d. What only d says stays.
func (d *Design) withTraitsOf(r Described) *Design {
	own := r.Describe()
	made := d.WithRouting(r)
	made.Groups = own.Groups
	made.takePlanFrom(own)
	made.Scope = d.Scope.With(own.Scope)
	return made
}

func internalTerminals(f *fabric.Fabric) int { return len(f.Terminals()) - len(f.Hosts()) }

// carried is t on a part of its network, without the detours and reservations that have lost a channel.
func (t *Table) carried(part *fabric.Fabric) (*Table, error) {
	direct := part.Direct()
	linked := func(a, b int) bool { return direct[a*t.routers+b] != fabric.NoChannel }
	var failed []int
	for r := range t.routers {
		if t.failed[r] || len(part.Attached(fabric.RouterID(r))) == 0 {
			failed = append(failed, r)
		}
	}

	left, err := t.within(linked, failed)
	if err != nil {
		return nil, err
	}
	if t.IsPlain() {
		left, err = left.WithHosts(t.on.hosts)
	} else {
		left, err = left.On(part)
	}
	if err != nil || t.plan == nil {
		return left, err
	}
	return left.WithPlan(t.plan.within(linked))
}

// within is the detours of t over some of its channels, on a plain mesh.
func (t *Table) within(linked func(a, b int) bool, failed []int) (*Table, error) {
	n := t.routers
	if t.numbering == nil {
		return FromDetours(n, failed, linked, func(buf []int, src, dst int) []int {
			for via := range n {
				if linked(src, via) && linked(via, dst) && t.Legal(src, via, dst) {
					buf = append(buf, via)
				}
			}
			return buf
		})
	}

	ranks := slices.Clone(t.numbering.Ranks())
	for link := range ranks {
		if !linked(link/n, link%n) {
			ranks[link] = mesh.Absent
		}
	}
	numbering, err := mesh.NewNumbering(n, ranks)
	if err != nil {
		return nil, err
	}
	return FromNumbering(numbering, failed)
}

// within is what p says of some of its channels.
func (p Plan) within(linked func(a, b int) bool) *Plan {
	p.Buffers = slices.DeleteFunc(slices.Clone(p.Buffers), func(b ChannelBuffer) bool {
		return !linked(int(b.From), int(b.To))
	})
	p.Reservations = slices.DeleteFunc(slices.Clone(p.Reservations), func(r Reservation) bool {
		return !linked(int(r.Src), int(r.Via)) || !linked(int(r.Via), int(r.Dst))
	})
	return &p
}

// carried translates between the numbers of a network and those of its part.
type carried struct {
	design      *Design // on the whole
	whole, part *fabric.Fabric
	channels    []fabric.ChannelID  // in the whole, by those of the part
	terminals   []fabric.TerminalID // likewise
	// avoids says that routers pass over a dead hop, and do not lose the packets that may take it.
	avoids bool
}

func newCarried(d *Design, part *fabric.Fabric) *carried {
	c := &carried{design: d, whole: d.Fabric(), part: part}
	for _, channel := range part.Channels() {
		id, _ := c.whole.AtPort(channel.From, channel.FromPort)
		c.channels = append(c.channels, id)
	}
	for _, t := range part.Terminals() {
		c.terminals = append(c.terminals, c.whole.Same(t))
	}
	return c
}

func (c *carried) Fabric() *fabric.Fabric { return c.part }
func (c *carried) Lanes() int             { return c.design.Lanes() }

// isSetAside reports whether a terminal is a host in only one of the two networks.
func (c *carried) isSetAside(t fabric.TerminalID) bool {
	return c.part.Terminals()[t].Internal != c.whole.Terminals()[c.terminals[t]].Internal
}

func (c *carried) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	if c.isSetAside(src) || c.isSetAside(dst) {
		return buf
	}
	before := len(buf)
	buf = c.design.Headers(buf, c.terminals[src], c.terminals[dst])
	for i := before; i < len(buf); i++ {
		buf[i].Dest = dst
	}
	return buf
}

func (c *carried) groups(buf []Header, src fabric.TerminalID) []Header {
	if c.isSetAside(src) {
		return buf
	}
	return c.design.Groups(buf, c.terminals[src])
}

func (c *carried) headerInWhole(h Header) Header {
	if h.Dest != fabric.NoTerminal {
		h.Dest = c.terminals[h.Dest]
	}
	return h
}

func (c *carried) inWhole(hop Hop) Hop {
	if hop.Channel == fabric.NoChannel {
		return AtTerminal(c.terminals[hop.Terminal])
	}
	return Over(c.channels[hop.Channel], hop.Lane)
}

// inPart reports false for a hop that has died.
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
	buf = c.design.Next(buf, at, c.inWhole(from), c.headerInWhole(h))
	isMulticast := h.Dest == fabric.NoTerminal

	left := buf[:before]
	for _, hop := range buf[before:] {
		hop, alive := c.inPart(hop)
		switch {
		case !alive && !c.avoids && !isMulticast:
			return buf[:before] // the packet may take the dead hop
		case alive && !(c.avoids && c.strands(hop, h)):
			left = append(left, hop)
		}
	}
	return left
}

// strands reports whether hop starts a detour within a mesh whose second link is dead.
func (c *carried) strands(hop Hop, h Header) bool {
	if hop.Channel == fabric.NoChannel {
		return false
	}
	for _, next := range c.design.Next(nil, hop.Router(c.part), c.inWhole(hop), c.headerInWhole(h)) {
		if _, alive := c.inPart(next); alive {
			return false
		}
	}
	return true
}

func (c *carried) opened(buf [][2]Hop, at fabric.RouterID, from Hop, h Header) [][2]Hop {
	for _, detour := range c.design.Opened(nil, at, c.inWhole(from), c.headerInWhole(h)) {
		first, firstLives := c.inPart(detour[0])
		second, secondLives := c.inPart(detour[1])
		if firstLives && secondLives {
			buf = append(buf, [2]Hop{first, second})
		}
	}
	return buf
}

func (c *carried) nameEntry(at fabric.RouterID, h Header) (entry, loss string) {
	return c.design.NameEntry(at, c.headerInWhole(h))
}
