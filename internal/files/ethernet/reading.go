package ethernet

import (
	"iter"
	"slices"
)

// reading is the traffic of a forwarding under one way to take its doubts: all that may be, or what surely is.
// Its packets go to no entrance from which they would only end where nothing is known, so any fault in it is real.
type reading struct {
	*forwarding
	isSureOnly bool

	// courses has the flows that do not simply go everywhere.
	courses map[*flow]*course
	// gaps are those that withhold a proof, and meetsGaps says that packets come to some.
	gaps      gapSet
	meetsGaps bool
	// doubts are those that the packets meet, and blamed those among them that go with lost packets.
	doubts, blamed gapSet
	losesPackets   bool
	// seemsSound says that the packets have been followed, and that none is lost or waits in a cycle.
	seemsSound bool
	waits      *waitGraph
}

// course is how far the packets of a flow are followed. Its lists are by entrance, and may be nil.
type course struct {
	// endsUnknown marks those from which they go only where nothing is known.
	endsUnknown []bool
	// isReached marks those that they come to. It is set if some switch has several.
	isReached []bool
	// hasNoWay marks those at which the packets of an optional flow are not sent.
	hasNoWay []bool
}

func (c *course) passes(entrance int32) bool {
	return c == nil || c.endsUnknown == nil || !c.endsUnknown[entrance]
}

func (c *course) reaches(entrance int32) bool {
	return c == nil || c.isReached == nil || c.isReached[entrance]
}

func (c *course) starts(entrance int32) bool {
	return c.passes(entrance) && (c == nil || c.hasNoWay == nil || !c.hasNoWay[entrance])
}

// decisiveReading picks what the verifier is to judge. If all that may be seems sound, it is that, so a proof covers
// every reading. Otherwise it is what surely is, with a gap: a fault in that stands, and nothing is proved.
// So a wrong pick could only make a verdict undecided.
func (f *forwarding) decisiveReading() *reading {
	if f.isPlain() {
		return &reading{forwarding: f, gaps: gapSet{}}
	}
	return f.read(false).narrowed()
}

// isPlain reports whether there is nothing to decide, which spares large captures a pass.
func (f *forwarding) isPlain() bool {
	isOpen := func(e exit) bool { return e.gaps != nil || e.doubt != "" }
	isSpecial := func(s *subnet) bool { return s.doubt != "" || s.vrf != "" }
	hasOnlyRoutes := f.unfollowed == nil && len(f.entrances) == len(f.devices)
	return hasOnlyRoutes && !slices.ContainsFunc(f.exits.all, isOpen) && !slices.ContainsFunc(f.subnets, isSpecial)
}

// narrowed takes a reading of all that may be.
func (r *reading) narrowed() *reading {
	if r.seemsSound {
		r.gaps.note(r.waits.gapsThatCloseCycles(r.unfollowed)...)
		return r
	}
	if len(r.doubts) == 0 {
		// Flows may yet take the fault away, and leave a cycle that needs those waits.
		for _, u := range r.unfollowed {
			r.gaps.note(u.gap)
		}
		return r
	}

	sure := r.read(true)
	sure.gaps = r.gaps
	sure.meetsGaps = r.meetsGaps
	if len(r.blamed) > 0 {
		sure.gaps.add(r.blamed)
	} else {
		sure.gaps.add(r.doubts)
	}
	return sure
}

// read follows all packets.
func (f *forwarding) read(isSureOnly bool) *reading {
	r := &reading{
		forwarding: f,
		isSureOnly: isSureOnly,
		courses:    map[*flow]*course{},
		gaps:       gapSet{},
		doubts:     gapSet{},
		blamed:     gapSet{},
		waits:      newWaitGraph(f),
	}
	w := newWalker(r)
	for _, to := range f.subnets {
		if !r.takesPart(to) {
			continue
		}
		for _, one := range f.flows[to.number] {
			w.follow(one, to)
		}
	}
	w.noteLoneSubnets()
	r.seemsSound = !r.losesPackets && r.waits.isAcyclic()
	return r
}

// takesPart is false for a subnet that is in doubt where that counts, or has no switch left.
func (r *reading) takesPart(s *subnet) bool {
	if r.isSureOnly && s.doubt != "" {
		return false
	}
	return r.isOut == nil || slices.ContainsFunc(s.owners, func(o *owner) bool { return o.isIn(r.isOut) })
}

// sourcesOf yields the owners at which a flow for a subnet starts. One may come twice.
func (r *reading) sourcesOf(one *flow, to *subnet) iter.Seq[*owner] {
	return func(yield func(*owner) bool) {
		for _, group := range one.senders {
			for _, from := range group.subnets {
				if from == to || !r.takesPart(from) {
					continue
				}
				for _, o := range from.owners {
					if o.isIn(r.isOut) && !yield(o) {
						return
					}
				}
			}
		}
	}
}
