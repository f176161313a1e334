package flatten

import (
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// choice is what a router offers a packet that came by one hop. Its lists are valid only while it is shown.
type choice struct {
	at     fabric.RouterID
	from   route.Hop
	hops   []route.Hop
	opened [][2]route.Hop
}

// walker finds the places that the packets of a header can get to.
type walker struct {
	design *route.Design
	fabric *fabric.Fabric
	lanes  int
	// lastWalk has, for each lane of each channel, the number of the last walk that took it.
	lastWalk []int
	walks    int

	// These are kept only to save allocations.
	todo   []route.Hop
	choice choice
}

func newWalker(design *route.Design) *walker {
	f := design.Fabric()
	lanes := design.Lanes()
	return &walker{design: design, fabric: f, lanes: lanes, lastWalk: make([]int, len(f.Channels())*lanes)}
}

// walk shows visit each choice that packets from these sources can meet, once.
func (w *walker) walk(h route.Header, sources []fabric.TerminalID, visit func(*choice)) error {
	w.walks++
	w.todo = w.todo[:0]
	for _, src := range sources {
		w.todo = append(w.todo, route.AtTerminal(src))
	}

	c := &w.choice
	for i := 0; i < len(w.todo); i++ {
		c.from = w.todo[i]
		c.at = c.from.Router(w.fabric)
		c.hops = w.design.Next(c.hops[:0], c.at, c.from, h)
		if w.design.Plan != nil {
			c.opened = w.design.Opened(c.opened[:0], c.at, c.from, h)
		}
		if !w.goOn(c) {
			return fmt.Errorf("router %d gives a packet for terminal %d a hop that it does not have", c.at, h.Dest)
		}
		visit(c)
	}
	return nil
}

// goOn adds the hops of a choice to those that are to do. It reports false if one does not start at its router.
func (w *walker) goOn(c *choice) bool {
	for _, hop := range c.hops {
		if !w.leaves(c.at, hop) {
			return false
		}
		w.take(hop)
	}
	// A packet on an illegal detour is asked nothing in between.
	for _, hops := range c.opened {
		if !w.leaves(c.at, hops[0]) || !w.leaves(hops[0].Router(w.fabric), hops[1]) {
			return false
		}
		w.take(hops[1])
	}
	return true
}

func (w *walker) leaves(at fabric.RouterID, hop route.Hop) bool {
	if int(hop.Lane) >= w.lanes {
		return false
	}
	if hop.Channel == fabric.NoChannel {
		return w.isTerminal(hop.Terminal) && w.fabric.Terminals()[hop.Terminal].Router == at
	}
	first, end := w.fabric.Out(at)
	return first <= hop.Channel && hop.Channel < end
}

func (w *walker) isTerminal(t fabric.TerminalID) bool {
	return t >= 0 && int(t) < len(w.fabric.Terminals())
}

func (w *walker) take(hop route.Hop) {
	if hop.Channel == fabric.NoChannel {
		return
	}
	buffer := int(hop.Channel)*w.lanes + int(hop.Lane)
	if w.lastWalk[buffer] != w.walks {
		w.lastWalk[buffer] = w.walks
		w.todo = append(w.todo, hop)
	}
}

// input is the number by which a hop enters a router.
func (w *walker) input(hop route.Hop) uint32 {
	return uint32(hop.InPort(w.fabric))*uint32(w.lanes) + uint32(hop.Lane)
}

// output is the number by which it leaves one.
func (w *walker) output(hop route.Hop) uint32 {
	if hop.Channel == fabric.NoChannel {
		return w.input(hop)
	}
	return uint32(w.fabric.Channels()[hop.Channel].FromPort)*uint32(w.lanes) + uint32(hop.Lane)
}
