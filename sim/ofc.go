package sim

import (
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/route"
)

// reserves is the state of opportunistic flow control. Each class has its own
// copy of every reservation.
type reserves struct {
	e         *engine
	dynamic   bool
	deepest   int32   // the largest buffer
	ordinary  []int32 // by channel: its CRL
	first     []int32 // by pair: where its reservations start in a class's copy
	perClass  int32
	held      []reservation
	passing   []passage // by lane
	toVia     wheel[int32]
	toSources wheel[int32]
}

// reservation is the CRI that a source holds for one illegal detour.
type reservation struct {
	credits  int32
	via, dst uint16
}

// passage is what the head of a packet settled for the flits behind it.
type passage struct {
	reservation int32 // at the source
	prepaid     bool  // at the intermediate router
}

func newReserves(e *engine, c *Config) (*reserves, error) {
	plan := c.Table.Plan()
	switch {
	case plan == nil:
		return nil, errors.New("OFC needs a plan, and the table has none")
	case plan.FlowControl != route.CutThrough:
		return nil, errors.New("the table's OFC plan is for wormhole, under which an illegal detour can wait for a link that a blocked packet holds; OFC needs cut-through")
	}
	o := &reserves{
		e: e, dynamic: c.OFC == Dynamic,
		first: make([]int32, e.channels+1), perClass: int32(len(plan.Reservations)), passing: make([]passage, e.firstOut),
		toVia: newWheel[int32](c.LinkLatency + 1), toSources: newWheel[int32](c.LinkLatency + 1),
	}
	if err := o.divideBuffers(plan, int32(c.LongestPacket())); err != nil {
		return nil, err
	}
	pair := func(r route.Reservation) int32 { return int32(r.Src)*e.routers + int32(r.Dst) }
	for _, r := range plan.Reservations {
		o.first[pair(r)]++
	}
	for p := range e.channels {
		o.first[p+1] += o.first[p]
	}
	o.held = make([]reservation, o.perClass, o.perClass*e.allLanes)
	for _, r := range plan.Reservations {
		o.first[pair(r)]--
		o.held[o.first[pair(r)]] = reservation{int32(r.Credits), r.Via, r.Dst}
	}
	for range e.allLanes - 1 {
		o.held = append(o.held, o.held[:o.perClass]...)
	}
	return o, nil
}

// divideBuffers leaves each channel's sender the credits that are not reserved.
// A buffer that the plan names has the size stated there.
func (o *reserves) divideBuffers(plan *route.Plan, packet int32) error {
	e := o.e
	first := func(from, to uint16) *lane { return &e.lanes[(int32(from)*e.routers+int32(to))<<e.laneBits] }
	for _, b := range plan.Buffers {
		first(b.From, b.To).credits = int32(b.Flits)
		o.deepest = max(o.deepest, int32(b.Flits))
	}
	reserved := make([]int32, e.channels)
	o.ordinary = make([]int32, e.channels)
	for _, r := range plan.Reservations {
		reserved[int32(r.Via)*e.routers+int32(r.Dst)] += int32(r.Credits)
	}
	for channel, cri := range reserved {
		lanes := e.lanes[channel<<e.laneBits:][:e.allLanes]
		size := lanes[0].credits
		if size < cri+packet {
			l := e.describe(linkID(channel))
			return fmt.Errorf("the buffer of channel %s→%s is too small for the OFC plan: it has %d flits, and needs %d for its CRI and %d for one packet of CRL",
				l.From, l.To, size, cri, packet)
		}
		o.ordinary[channel] = size - cri
		for k := range lanes {
			lanes[k].credits = size - cri
		}
	}
	return nil
}

func (o *reserves) ofPair(class, pair int32) (first, count int32) {
	return class*o.perClass + o.first[pair], o.first[pair+1] - o.first[pair]
}

// covers reports whether reservation i has CRI for the whole packet that f heads.
func (o *reserves) covers(i int32, f *flit) bool { return o.held[i].credits > int32(f.left) }

func (o *reserves) via(i int32) int32 { return int32(o.held[i].via) }

func atVia(f *flit) bool { return f.marks&(illegal|hopCount) == illegal|1 }

// prepaid reports whether f crosses to lane out on its CRI, with no ordinary credit.
func (o *reserves) prepaid(in, out laneID, f *flit) bool {
	if !atVia(f) {
		return false
	}
	if f.marks&head != 0 {
		o.passing[in].prepaid = !o.dynamic || o.e.lanes[out].credits <= int32(f.left)
	}
	return o.passing[in].prepaid
}

// account books the CRI of a flit that has just left lane in. It reports
// whether the space that the flit freed was reserved, and so earns no CRL.
func (o *reserves) account(in laneID, sent *flit, prepaid bool) bool {
	e := o.e
	back := e.now + e.links[in>>e.laneBits].delay
	switch {
	case in >= e.firstIn:
		o.start(&o.passing[in], sent)
	case sent.marks&illegal == 0:
	case sent.marks&onCRI != 0:
		*o.toVia.add(back) = sent.tag
		return true
	case prepaid:
		sent.marks |= onCRI
	case sent.lane < e.firstIn:
		*o.toSources.add(back) = sent.tag
	}
	return false
}

// start takes the CRI for a whole packet as its head leaves the source router.
func (o *reserves) start(p *passage, sent *flit) {
	switch {
	case sent.marks&(head|illegal) == head|illegal:
		p.reservation = sent.tag
		o.held[sent.tag].credits -= int32(sent.left) + 1
	case sent.marks&head != 0:
		p.reservation = noReservation
	case p.reservation != noReservation:
		sent.marks |= illegal
		sent.tag = p.reservation
	}
}

func (o *reserves) returnCredits() {
	e := o.e
	for batch := range o.toSources.due(e.now) {
		for _, i := range batch {
			o.held[i].credits++
		}
	}
	for batch := range o.toVia.due(e.now) {
		for _, i := range batch {
			l := &e.links[o.via(i)*e.routers+int32(o.held[i].dst)]
			l.used--
			*o.toSources.add(e.now + l.delay) = i
		}
	}
	o.toSources.forget(e.now)
	o.toVia.forget(e.now)
}
