package sim

import (
	"slices"

	"github.com/boomgate/boomgate/route"
)

// leaseDraws is how many intermediate routers a head tries in one cycle.
const leaseDraws = 4

// leases lends credits for illegal detours on demand; docs/ofc.md has the protocol.
// A lease is a reservation that exists only while its source holds or awaits credits.
type leases struct {
	*ofcState
	cap, window, packet int32 // flits, as in route.Lease
	idleTime            cycle // between reviews

	// The sources' side.
	borrowers []borrower          // beside ofcState.held
	byLanes   map[[2]laneID]int32 // the lease of a detour
	open      []int32             // the leases that exist
	unused    []int32             // numbers that are free for new ones
	byRouter  []int32             // how many are open
	demand    []decayingCount     // by pair; on the diagonal, a source's total

	// The lenders' side. A lane has the empty lender 0 until it is first asked.
	lenderOf []int32
	lenders  []lender
	asked    []int32 // the lenders that have requests
	promised []int32 // by lane: the credits that the packet now crossing to it has yet to spend

	post wheel[leaseMessage]
	use  LeaseUse
}

// borrower is what a source knows of a lease beside its credits.
type borrower struct {
	awaited int32 // asked for, or spent and so asked for again
	unspent int32 // the fewest credits that it has held since the last review
	router  int32
	// Since the last review it has spent some, or has been refused and so does not ask.
	spent, refused bool
}

// decayingCount is a count of flits that halves at every review.
type decayingCount struct{ flits, reviews int32 }

// lender is the router before a lane.
type lender struct {
	lane     laneID
	lent     int32
	requests []leaseMessage
	// A packet lacked ordinary credits in the cycle before wantedUntil. It is owed
	// the next ones if a loan has been made since an ordinary packet last passed.
	wantedUntil cycle
	owes        bool
}

type leaseMessageKind uint8

const (
	ask leaseMessageKind = iota
	grant
	refusal
	giveBack
)

// leaseMessage goes between a source and a lender. It takes a link's latency, and none of its bandwidth.
type leaseMessage struct {
	about int32 // a lease; for giveBack, which may outlive that, the lane
	flits uint16
	kind  leaseMessageKind
}

func newLeases(o *ofcState, settings route.Lease, packet, pairs int32) *leases {
	return &leases{
		ofcState: o,
		cap:      int32(settings.Cap),
		window:   max(int32(settings.Window), packet),
		packet:   packet,
		idleTime: cycle(settings.Idle),
		byLanes:  map[[2]laneID]int32{},
		byRouter: make([]int32, o.e.routers),
		demand:   make([]decayingCount, pairs),
		lenderOf: make([]int32, o.e.firstIn),
		promised: make([]int32, o.e.firstIn),
		lenders:  make([]lender, 1),
		post:     newWheel[leaseMessage](int(o.e.channelDelay)),
	}
}

// draw guesses at a detour that is legal or has credits. For one that has none
// it asks, if twice the first link's occupancy is below the limit.
func (l *leases) draw(f *flit, x *crossing, limit int32) (via, lease int32) {
	e := l.e
	for range leaseDraws {
		via := e.chance.below(x.size)
		first := x.link(x.here, via)
		second := x.link(via, x.goal)
		if first == noLink || second == noLink {
			continue
		}
		if x.allows(x.here, via, x.goal) {
			return via, noReservation
		}
		if 2*e.links[first].used >= limit {
			return noRouter, noReservation
		}

		lanes := [2]laneID{first<<e.laneBits + x.lane, second<<e.laneBits + x.lane}
		i, known := l.byLanes[lanes]
		if !known {
			i = l.add(lanes, x.first+x.here*x.stride)
		} else if l.covers(i, f) {
			return via, i
		}

		s := &l.borrowers[i]
		if !s.refused && l.held[i].credits+s.awaited+l.packet <= l.window {
			s.awaited += l.packet
			l.send(i, leaseMessage{about: i, flits: uint16(l.packet), kind: ask}, &l.use.Asks)
		}
	}
	return noRouter, noReservation
}

// recent is the demand of a pair, brought up to date.
func (l *leases) recent(pair int32) *int32 {
	d := &l.demand[pair]
	reviews := l.e.now / l.idleTime
	d.flits >>= min(reviews-d.reviews, 31)
	d.reviews = reviews
	return &d.flits
}

// count notes a packet that sets out across a mesh, by whichever way.
func (l *leases) count(x *crossing, flits int32) {
	*l.recent(x.pair(x.here, x.goal)) += flits
	*l.recent(x.pair(x.here, x.here)) += flits
}

// mayBorrow reports whether a pair's direct link is congested, with so many credits in use, and the pair
// stands out in its source's traffic. Under even traffic links are congested by chance, and loans would lie idle.
func (l *leases) mayBorrow(x *crossing, inUse int32) bool {
	if inUse <= min(l.window-l.packet, l.e.capacity-l.cap-1) {
		return false
	}
	own := int64(*l.recent(x.pair(x.here, x.goal)))
	all := int64(*l.recent(x.pair(x.here, x.here)))
	overTwoShares := (own-2*int64(l.packet))*int64(x.size-1) >= 2*all // by two packets, which chance may give it
	threeQuarters := 4*own >= 3*all
	return overTwoShares || threeQuarters
}

// add opens a lease, which has no credits yet.
func (l *leases) add(lanes [2]laneID, router int32) int32 {
	i := int32(len(l.held))
	if last := len(l.unused) - 1; last >= 0 {
		i = l.unused[last]
		l.unused = l.unused[:last]
	} else {
		l.held = append(l.held, reservation{})
		l.borrowers = append(l.borrowers, borrower{})
	}
	l.held[i] = reservation{first: lanes[0], second: lanes[1]}
	l.borrowers[i] = borrower{router: router}
	l.byLanes[lanes] = i
	l.open = append(l.open, i)
	l.byRouter[router]++
	l.use.PeakLeases = max(l.use.PeakLeases, int(l.byRouter[router]))
	return i
}

// send posts a message along the first link of a lease, in either direction.
func (l *leases) send(lease int32, n leaseMessage, count *int64) {
	*l.post.add(l.e.now + l.e.linkOf(l.held[lease].first).delay) = n
	*count++
}

// spend notes that a packet has set out on a loan.
func (l *leases) spend(lease, flits int32) {
	s := &l.borrowers[lease]
	s.awaited += flits
	s.unspent = min(s.unspent, l.held[lease].credits)
	s.spent = true
}

// pass books a flit that has crossed a switch.
// A head on a loan makes those credits ordinary again, and renews the loan.
func (l *leases) pass(sent *flit, onLoan bool) {
	if sent.lane >= l.e.firstIn {
		return
	}
	owner := &l.lenders[l.lenderOf[sent.lane]]
	if !onLoan {
		owner.owes = false
		l.promised[sent.lane] = int32(sent.left)
	} else if sent.isHead() {
		owner.lent -= sent.length()
		l.request(leaseMessage{about: sent.tag, flits: sent.left + 1, kind: ask})
	}
}

// keepFor notes that a head lacks ordinary credits for a lane.
func (l *leases) keepFor(out laneID) {
	if out < l.e.firstIn {
		l.lenders[l.lenderOf[out]].wantedUntil = l.e.now + 1
	}
}

// request queues as many requests as the cap could meet at once, and refuses the rest.
func (l *leases) request(n leaseMessage) {
	lane := l.held[n.about].second
	if l.lenderOf[lane] == 0 {
		l.lenderOf[lane] = int32(len(l.lenders))
		l.lenders = append(l.lenders, lender{lane: lane})
	}
	owner := &l.lenders[l.lenderOf[lane]]
	if int32(len(owner.requests)) >= max(l.cap/l.packet, 1) {
		l.send(n.about, leaseMessage{about: n.about, flits: n.flits, kind: refusal}, &l.use.Refusals)
		return
	}
	owner.requests = append(owner.requests, n)
	if len(owner.requests) == 1 {
		l.asked = append(l.asked, l.lenderOf[lane])
	}
	l.use.PeakQueue = max(l.use.PeakQueue, len(owner.requests))
}

// step runs as the credits of a cycle have come back, before any packet can take them.
func (l *leases) step() {
	e := l.e
	for batch := range l.post.due(e.now) {
		for _, n := range batch {
			l.receive(n)
		}
	}
	l.post.forget(e.now)

	still := l.asked[:0]
	for _, id := range l.asked {
		l.lend(&l.lenders[id])
		if len(l.lenders[id].requests) > 0 {
			still = append(still, id)
		}
	}
	l.asked = still

	if e.now%l.idleTime == 0 {
		l.review()
	}
}

func (l *leases) receive(n leaseMessage) {
	flits := int32(n.flits)
	switch n.kind {
	case ask:
		l.request(n)
	case giveBack:
		l.e.lanes[n.about].credits += flits
		l.lenders[l.lenderOf[n.about]].lent -= flits
	case grant:
		l.held[n.about].credits += flits
		l.borrowers[n.about].awaited -= flits
	case refusal:
		l.borrowers[n.about].awaited -= flits
		l.borrowers[n.about].refused = true
	}
}

// lend meets requests in their order. While a packet waits for ordinary credits, it and the loans take turns.
func (l *leases) lend(owner *lender) {
	credits := &l.e.lanes[owner.lane].credits
	met := 0
	for _, n := range owner.requests {
		flits := int32(n.flits)
		canSpare := owner.lent+flits <= l.cap && *credits-l.promised[owner.lane] >= flits
		packetsTurn := owner.owes && owner.wantedUntil >= l.e.now
		if !canSpare || packetsTurn {
			break
		}
		*credits -= flits
		owner.lent += flits
		owner.owes = true
		met++
		l.send(n.about, leaseMessage{about: n.about, flits: n.flits, kind: grant}, &l.use.Grants)
	}
	owner.requests = slices.Delete(owner.requests, 0, met)
	l.use.PeakLent = max(l.use.PeakLent, int(owner.lent))
}

// review gives back the credits that have lain unused since the last one, but for a packet to spare
// in a lease that is in use. It forgets empty leases.
func (l *leases) review() {
	still := l.open[:0]
	for _, i := range l.open {
		r := &l.held[i]
		s := &l.borrowers[i]
		if s.spent {
			s.unspent -= l.packet
		}
		if s.unspent > 0 {
			r.credits -= s.unspent
			l.send(i, leaseMessage{about: r.second, flits: uint16(s.unspent), kind: giveBack}, &l.use.Returns)
		}

		s.unspent = r.credits
		s.spent = false
		s.refused = false
		if r.credits+s.awaited > 0 {
			still = append(still, i)
			continue
		}
		delete(l.byLanes, [2]laneID{r.first, r.second})
		l.unused = append(l.unused, i)
		l.byRouter[s.router]--
	}
	l.open = still
}

// pin adds the loans of the packets in a buffer that never drains. They never come back.
func (l *leases) pin(pinned map[laneID]int32, in laneID) {
	for at := l.e.lanes[in].front; at != 0; at = l.e.waiting[at].lane {
		f := &l.e.waiting[at]
		if f.isHead() && f.marks&atVia != 0 {
			pinned[l.held[f.tag].second] += f.length()
		}
	}
}

func (l *leases) measure(delivered float64) *LeaseUse {
	use := l.use
	use.MessagesPerFlit = ratio(float64(use.Asks+use.Grants+use.Refusals+use.Returns), delivered)
	for _, open := range l.byRouter {
		use.PeakLeases = max(use.PeakLeases, int(open))
	}
	for _, owner := range l.lenders {
		use.PeakLent = max(use.PeakLent, int(owner.lent))
	}
	return &use
}
