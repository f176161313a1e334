package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// explorer unfolds a routing, one header at a time.
type explorer struct {
	routing *route.Design
	fabric  *fabric.Fabric
	buffers route.Buffers
	lanes   int
	// opens is set if the illegal detours of the OFC plan are followed too.
	opens  bool
	opened [][2]route.Hop
	// skipsGroups leaves multicast out.
	skipsGroups bool

	stateOf []int32     // by buffer; 0 if not reached
	cameBy  []route.Hop // by state
	// Most inputs of a router get the same hops, and their states then share their moves.
	answers []answer // by router
	hops    []route.Hop
	current journeys
}

// answer is the hops that a router last gave, and the state that they were for.
type answer struct {
	hops  []route.Hop
	state int32
}

func newExplorer(r *route.Design) *explorer {
	x := &explorer{
		routing: r,
		fabric:  r.Fabric(),
		buffers: r.Buffers(),
		lanes:   r.Lanes(),
	}
	x.stateOf, x.answers = make([]int32, x.buffers.Count()), make([]answer, len(x.fabric.Routers()))
	x.current.chained = r.Messages.AreChains()
	return x
}

// each shows visit the journeys of every header, which are valid until it returns. What hosts send
// of their own accord comes first, then what that causes, and so on. A header may come again in a later round.
func (x *explorer) each(ctx context.Context, visit func(*journeys)) error {
	return x.until(ctx, func(j *journeys) bool {
		visit(j)
		return false
	})
}

// until is each, but ends once visit reports true.
func (x *explorer) until(ctx context.Context, visit func(*journeys) (done bool)) error {
	caused := newEffects(x)
	done := false
	show := func(due senders) error {
		for _, h := range due.headers() {
			if done || ctx.Err() != nil {
				break
			}
			j, err := x.unfold(h, due[h])
			if err != nil {
				return err
			}
			done = visit(j)
			if x.routing.Messages != nil && !j.multicast() {
				if err := caused.add(j); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
	for dst := fabric.NoTerminal; int(dst) < len(x.fabric.Terminals()) && !done; dst++ {
		due, err := x.sendersTo(dst)
		if err != nil {
			return err
		}
		if err := show(due); err != nil {
			return err
		}
	}
	for len(caused.due) > 0 && !done {
		due := caused.due
		caused.due = senders{}
		if err := show(due); err != nil {
			return err
		}
	}
	return nil
}

type senders map[route.Header][]sender

func (s senders) headers() []route.Header {
	return slices.SortedFunc(maps.Keys(s), func(a, b route.Header) int { return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(a.Tag, b.Tag)) })
}

// sendersTo lists who sends to dst of its own accord, or to groups if that is NoTerminal.
func (x *explorer) sendersTo(dst fabric.TerminalID) (senders, error) {
	all := senders{}
	terminals := fabric.TerminalID(len(x.fabric.Terminals()))
	var headers []route.Header
	// Most headers have no tag, and so need not go through the map.
	var untagged []sender
	for src := range terminals {
		headers = headers[:0]
		switch {
		case dst == fabric.NoTerminal && x.routing.Groups != nil && !x.skipsGroups:
			headers = x.routing.Groups(headers, src)
		case dst != fabric.NoTerminal && dst != src:
			headers = x.routing.Headers(headers, src, dst)
		}
		for _, h := range headers {
			switch {
			case h.Dest != dst:
				return nil, fmt.Errorf("the routing gives a packet for terminal %d the header of terminal %d", dst, h.Dest)
			case h.Tag != 0:
				all[h] = append(all[h], sender{terminal: src})
			case untagged == nil:
				untagged = append(make([]sender, 0, terminals-src), sender{terminal: src})
			default:
				untagged = append(untagged, sender{terminal: src})
			}
		}
	}
	if untagged != nil {
		all[route.Header{Dest: dst}] = untagged
	}
	return all, nil
}

func (x *explorer) unfold(h route.Header, sources []sender) (*journeys, error) {
	j := &x.current
	for s := len(j.sources); s < len(j.states); s++ {
		x.stateOf[j.states[s].buffer] = 0
	}
	*j, x.cameBy = journeys{
		header:  h,
		chained: j.chained,
		sources: sources,
		states:  j.states[:0],
		moves:   j.moves[:0],
		passes:  j.passes[:0],
	}, x.cameBy[:0]
	for _, source := range sources {
		start := state{buffer: noBuffer, parent: -1}
		if source.cause != nil {
			start.buffer = source.cause.Path[len(source.cause.Path)-1]
		}
		j.states, x.cameBy = append(j.states, start), append(x.cameBy, route.AtTerminal(source.terminal))
	}
	for s := int32(0); int(s) < len(j.states); s++ {
		if err := x.expand(j, s); err != nil {
			return nil, err
		}
	}
	for _, from := range x.cameBy {
		last := &x.answers[from.Router(x.fabric)]
		last.hops = last.hops[:0]
	}
	return j, nil
}

func (x *explorer) expand(j *journeys, s int32) error {
	from, here := x.cameBy[s], &j.states[s]
	here.like = s
	if from.Channel == fabric.NoChannel && here.parent >= 0 {
		here.exits = true
		return nil
	}
	at := from.Router(x.fabric)
	x.hops = x.routing.Next(x.hops[:0], at, from, j.header)
	last := &x.answers[at]
	if len(x.hops) > 0 && !x.opens && slices.Equal(x.hops, last.hops) {
		like := &j.states[last.state]
		here.first = like.first
		here.end = like.end
		here.like = last.state
		here.exits = like.exits
		here.strays = like.strays
		return nil
	}
	last.hops = append(last.hops[:0], x.hops...)
	last.state = s
	here.first = int32(len(j.moves))
	for _, hop := range x.hops {
		if !x.leaves(hop, at) {
			return fmt.Errorf("the routing offers the hop %+v, which router %q does not have", hop, x.fabric.Routers()[at].Name)
		}
		switch _, waits := x.buffers.Behind(hop); {
		case hop.Channel == fabric.NoChannel && hop.Terminal != j.header.Dest && !j.multicast():
			j.states[s].strays = true
		case !waits:
			j.states[s].exits = true
		default:
			x.move(j, s, hop)
		}
	}
	// Credits may never come, so they are no way out for a packet that has no other.
	x.opened = x.opened[:0]
	if x.opens && len(x.hops) > 0 {
		x.opened = x.routing.Opened(x.opened, at, from, j.header)
	}
	for _, hops := range x.opened {
		if min(hops[0].Channel, hops[1].Channel) < 0 || !x.leaves(hops[0], at) || !x.leaves(hops[1], hops[0].Router(x.fabric)) {
			return fmt.Errorf("the routing opens the detour %+v, which does not start at router %q", hops, x.fabric.Routers()[at].Name)
		}
		first, _ := x.buffers.Behind(hops[0])
		j.passes = append(j.passes, [2]int32{s, first})
		x.move(j, s, hops[1])
	}
	j.states[s].end = int32(len(j.moves))
	return nil
}

func (x *explorer) move(j *journeys, s int32, hop route.Hop) {
	buffer, _ := x.buffers.Behind(hop)
	known := &x.stateOf[buffer]
	if *known == 0 {
		if hop.Channel != fabric.NoChannel {
			hop.Terminal = fabric.NoTerminal
		}
		*known = int32(len(j.states))
		j.states = append(j.states, state{buffer: buffer, parent: s})
		x.cameBy = append(x.cameBy, hop)
	}
	j.moves = append(j.moves, *known)
}

func (x *explorer) leaves(hop route.Hop, at fabric.RouterID) bool {
	if int(hop.Lane) >= x.lanes {
		return false
	}
	if hop.Channel == fabric.NoChannel {
		return uint(hop.Terminal) < uint(len(x.fabric.Terminals())) && x.fabric.Terminals()[hop.Terminal].Router == at
	}
	first, end := x.fabric.Out(at)
	return first <= hop.Channel && hop.Channel < end
}
