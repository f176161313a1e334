package verify

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// stop is a packet in a buffer, or in its source if that is noBuffer.
type stop struct {
	header route.Header
	from   route.Hop
	buffer route.Buffer
}

// outlook is what can become of a packet at a stop.
type outlook struct {
	next            []stop
	arrives, strays bool
}

// atlas lists every stop of a unicast routing, and answers by the
// definitions in docs/proofs.md, with no thought of speed.
type atlas struct {
	routing route.Routing
	buffers route.Buffers
	sources []stop
	effects []stop // the first stops of packets that others cause
	stops   map[stop]*outlook
}

func newAtlas(r route.Routing) *atlas {
	a := &atlas{routing: r, buffers: route.DesignOf(r).Buffers(), stops: map[stop]*outlook{}}
	terminals := fabric.TerminalID(len(r.Fabric().Terminals()))
	for src := range terminals {
		for dst := range terminals {
			if src == dst {
				continue
			}
			for _, h := range r.Headers(nil, src, dst) {
				source := stop{header: h, from: route.AtTerminal(src), buffer: noBuffer}
				a.sources = append(a.sources, source)
				a.chart(source)
			}
		}
	}
	a.chartSendQueues()
	return a
}

// chartSendQueues lets any packet of a send queue stand in for one that a receive queue waits to put there.
func (a *atlas) chartSendQueues() {
	design := route.DesignOf(a.routing)
	if design.Messages == nil {
		return
	}
	sent := slices.Concat(a.sources, a.effects)
	for _, effect := range a.effects {
		host := effect.from.Terminal
		for _, other := range sent {
			if other.from == effect.from && design.SendQueue(host, other.header) == design.SendQueue(host, effect.header) {
				a.chart(stop{header: other.header, from: other.from, buffer: effect.buffer})
			}
		}
	}
}

func (a *atlas) chart(s stop) {
	if a.stops[s] != nil {
		return
	}
	o := new(outlook)
	a.stops[s] = o
	for _, hop := range a.routing.Next(nil, s.from.Router(a.routing.Fabric()), s.from, s.header) {
		buffer, waits := a.buffers.Behind(hop)
		there := stop{header: s.header, from: hop, buffer: buffer}
		switch {
		case hop.Channel != fabric.NoChannel:
			o.next = append(o.next, there)
			a.chart(there)
		case hop.Terminal != s.header.Dest:
			o.strays = true
		case waits:
			o.next = append(o.next, there)
			a.chartQueue(there)
		default:
			o.arrives = true
		}
	}
}

func (a *atlas) chartQueue(s stop) {
	if a.stops[s] != nil {
		return
	}
	a.stops[s] = &outlook{arrives: true}
	for _, batch := range route.DesignOf(a.routing).Messages.Causes(nil, s.header) {
		for _, h := range batch.Headers {
			effect := stop{header: h, from: route.AtTerminal(s.header.Dest), buffer: s.buffer}
			a.effects = append(a.effects, effect)
			a.chart(effect)
		}
	}
}

// beyond lists the stops that the packet can get to from these, and these too.
func (a *atlas) beyond(starts ...stop) []stop {
	all := slices.Clone(starts)
	for i := 0; i < len(all); i++ {
		for _, s := range a.stops[all[i]].next {
			if !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}

// fails reports whether a packet at s may be lost right there, or can no longer arrive.
func (a *atlas) fails(s stop) bool {
	arrives := slices.ContainsFunc(a.beyond(s), func(s stop) bool { return a.stops[s].arrives })
	steady := route.DesignOf(a.routing).Hashing == route.SteadilyHashed
	circles := steady && slices.Contains(a.beyond(a.stops[s].next...), s)
	return a.stops[s].strays || !arrives || circles
}

func (a *atlas) failing() map[stop]bool {
	failing := map[stop]bool{}
	for s := range a.stops {
		if a.fails(s) {
			failing[s] = true
		}
	}
	return failing
}

// undelivered counts the sources whose packets may fail.
func (a *atlas) undelivered() (count int64) {
	failing := a.failing()
	for _, source := range a.sources {
		if slices.ContainsFunc(a.beyond(source), func(s stop) bool { return failing[s] }) {
			count++
		}
	}
	return count
}

func (a *atlas) dependencies() int64 {
	edges := map[[2]route.Buffer]bool{}
	for s, o := range a.stops {
		for _, to := range o.next {
			if s.buffer != noBuffer {
				edges[[2]route.Buffer{s.buffer, to.buffer}] = true
			}
		}
	}
	return int64(len(edges))
}

func (a *atlas) branches() bool {
	for _, o := range a.stops {
		if len(o.next) > 1 || len(o.next) == 1 && o.arrives {
			return true
		}
	}
	return false
}

// empties reports whether all buffers become free, if one does once each of its packets is free to leave.
func (a *atlas) empties(mayLeave func(s stop, isFree func(stop) bool) bool) bool {
	free := make([]bool, a.buffers.Count())
	isFree := func(s stop) bool { return free[s.buffer] }
	for {
		now := slices.Repeat([]bool{true}, len(free))
		for s := range a.stops {
			if s.buffer != noBuffer && !isFree(s) && now[s.buffer] && !mayLeave(s, isFree) {
				now[s.buffer] = false
			}
		}
		if slices.Equal(now, free) {
			return !slices.Contains(free, false)
		}
		free = now
	}
}

func (a *atlas) hasOrder() bool {
	return a.empties(func(s stop, isFree func(stop) bool) bool {
		return !slices.ContainsFunc(a.stops[s].next, func(to stop) bool { return !isFree(to) })
	})
}

func (a *atlas) canMove(s stop, isFree func(stop) bool) bool {
	return a.stops[s].arrives || slices.ContainsFunc(a.stops[s].next, isFree)
}

func (a *atlas) drains() bool { return a.empties(a.canMove) }

// hasEscapes wants the head of a worm to be free to move, wherever it has got to.
func (a *atlas) hasEscapes() bool {
	return a.empties(func(tail stop, isFree func(stop) bool) bool {
		return !slices.ContainsFunc(a.beyond(tail), func(head stop) bool { return !a.canMove(head, isFree) })
	})
}
