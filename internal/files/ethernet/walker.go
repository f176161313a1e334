package ethernet

import (
	"slices"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
)

// walker follows the packets of one flow after another, and adds what they meet to a reading.
type walker struct {
	*reading
	// exchanges marks the subnets that send or get any packets.
	exchanges []bool

	// The rest is about the flow at hand.
	flow        *flow
	seen        []bool // by entrance
	endsUnknown []bool
	met         []gap // its doubts
	loses       bool
}

func newWalker(r *reading) *walker {
	return &walker{
		reading:     r,
		exchanges:   make([]bool, len(r.subnets)),
		seen:        make([]bool, len(r.entrances)),
		endsUnknown: make([]bool, len(r.entrances)),
	}
}

func (w *walker) exitAt(entrance int32) *exit { return &w.exits.all[w.flow.choices[entrance].exit] }

func (w *walker) follow(one *flow, to *subnet) {
	w.flow = one
	w.met = w.met[:0]
	w.loses = false
	clear(w.seen)
	clear(w.endsUnknown)

	c := &course{}
	if one.isOptional {
		c.hasNoWay = w.entrancesWithoutWay(to)
	}
	var doubtfulSources []gap
	for o := range w.sourcesOf(one, to) {
		if w.start(o, c) {
			w.exchanges[to.number] = true
			w.exchanges[o.subnet.number] = true
			doubtfulSources = appendDoubt(doubtfulSources, o.subnet)
		}
	}

	if slices.Contains(w.endsUnknown, true) {
		c.endsUnknown = slices.Clone(w.endsUnknown)
	}
	if len(w.entrances) > len(w.devices) {
		c.isReached = slices.Clone(w.seen)
	}
	if c.endsUnknown != nil || c.isReached != nil || c.hasNoWay != nil {
		w.courses[one] = c
	}
	w.noteDoubts(appendDoubt(nil, to), w.met, doubtfulSources)
}

// start reports whether an owner sends any packets of the flow.
func (w *walker) start(o *owner, c *course) (sends bool) {
	for _, entrance := range o.entrances {
		if c.starts(entrance) {
			sends = true
			w.visit(entrance)
			w.waits.addWait(w.departureVertex(o), w.flow.choices[entrance].exit)
		}
	}
	return sends
}

// noteDoubts takes lists of them, and blames the first that has any for the flow's lost packets.
func (w *walker) noteDoubts(lists ...[]gap) {
	w.losesPackets = w.losesPackets || w.loses
	isBlamed := !w.loses
	for _, doubts := range lists {
		w.doubts.note(doubts...)
		if !isBlamed && len(doubts) > 0 {
			w.blamed.note(doubts...)
			isBlamed = true
		}
	}
}

// visit recurses no deeper than a path is long.
func (w *walker) visit(entrance int32) {
	if w.seen[entrance] {
		return
	}
	w.seen[entrance] = true

	e := w.exitAt(entrance)
	if e.doubt != "" {
		w.met = append(w.met, gap{kind: doubtfulLookup, where: e.doubt})
		if w.isSureOnly {
			w.endsUnknown[entrance] = true
			return
		}
	}
	if e.gaps != nil {
		w.gaps.note(e.gaps...)
		w.meetsGaps = true
	}

	// An entrance on a loop is still open when it is met again, and so counts as known.
	endsUnknown := e.loss == ""
	for nth, next := range e.ways {
		if next.to != arrived {
			w.visit(next.to)
		}
		if next.to == arrived || !w.endsUnknown[next.to] {
			endsUnknown = false
			w.waits.addWay(w.flow, entrance, nth)
		}
	}
	w.endsUnknown[entrance] = endsUnknown
	w.loses = w.loses || e.loss != ""
}

// entrancesWithoutWay marks those from which the flow is sure to be dropped, where no route is meant for its subnet.
// One that leads to a gap or a loop has a way.
func (w *walker) entrancesWithoutWay(to *subnet) []bool {
	open := make([]int, len(w.entrances))
	feeders := make([][]int, len(w.entrances))
	for entrance := range w.entrances {
		e := w.exitAt(int32(entrance))
		open[entrance] = len(e.ways) + len(e.gaps)
		for _, next := range e.ways {
			if next.to != arrived {
				feeders[next.to] = append(feeders[next.to], entrance)
			}
		}
	}

	hasNoWay := make([]bool, len(w.entrances))
	for entrance, leadsSomewhere := range peel(open, feeders) {
		hasNoWay[entrance] = !leadsSomewhere && !w.hasRouteFor(int32(entrance), to)
	}
	return hasNoWay
}

// hasRouteFor reports whether an entrance sends the flow on by a route for its subnet, and not for a wider prefix.
func (w *walker) hasRouteFor(entrance int32, to *subnet) bool {
	place := w.flow.choices[entrance].route
	if place == fib.NoPlace || w.exitAt(entrance).ways == nil {
		return false
	}
	return w.prefixes.All[w.entrances[entrance].device.Routes[place].Prefix].Bits() >= to.prefix.Bits()
}

// noteLoneSubnets notes those that have no traffic, though subnets in other VRFs could be meant to reach them.
func (w *walker) noteLoneSubnets() {
	isOptional := func(one *flow) bool { return one.isOptional }
	for _, s := range w.subnets {
		isApart := s.vrf != "" || slices.ContainsFunc(w.flows[s.number], isOptional) && s.doubt == ""
		if isApart && !w.exchanges[s.number] && w.takesPart(s) {
			w.gaps.note(gap{kind: shutInSubnet, where: s.where()})
		}
	}
}

// appendDoubt adds that of a subnet, if it has one.
func appendDoubt(doubts []gap, s *subnet) []gap {
	if s.doubt == "" {
		return doubts
	}
	return append(doubts, gap{kind: doubtfulSubnet, where: s.doubt})
}
