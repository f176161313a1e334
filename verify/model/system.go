package model

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// state is a system's counters and queues, as bytes so that it can key a map.
// A flit on a link counts as in the far buffer, where it may stay any time.
type state []byte

// The bytes of one channel.
const (
	crlHeld   = iota // by the sender
	crlFlying        // on the way back to it
	flitsLeft        // of the packet that holds the link; 0 if it is free
	writing          // the flit that this packet is made of
	readFrom         // the channel that it comes from, or fromTerminal
	prepaid          // 1 if its remaining flits need no credit
	lent             // of its credits, under leases
	queued           // how many flits follow, oldest first
	queue
)

// The bytes of one detour: where its CRI are.
const (
	criHeld = iota
	criToVia
	criToSrc // under leases, in grants
	// Under leases the rest count packets' worth.
	asking  // requests on their way to the lender, or waiting there
	refused // refusals on their way back
	givenUp // loans on their way back
	awaited // by the source, as it reckons
	detourBytes
)

const fromTerminal = 255

// A flit says what happens at the end of its channel. Some add a detour's number.
const (
	arriving     = 0   // leaves the network and returns CRL
	arrivingFree = 1   // leaves it and returns nothing; only EarlyReturn makes these
	inTransit    = 64  // goes on along its detour
	arrivingCRI  = 128 // leaves the network and returns its detour's CRI
)

type channel struct {
	from, to int
	size     int
	at       int // of its bytes in a state
}

func (c channel) String() string { return fmt.Sprintf("%d→%d", c.from, c.to) }

type detour struct {
	mesh.Detour
	first, second int // channels
	illegal       bool
	at            int
}

func (d detour) String() string { return fmt.Sprintf("%d→%d→%d", d.Src, d.Via, d.Dst) }

// system is the channels that some detours use, and the rules.
type system struct {
	Options
	packet   byte
	wormhole bool
	leased   bool
	lease    route.Lease
	channels []channel
	detours  []detour
	initial  state
	scratch  state
}

func newSystem(t *route.Table, detours []mesh.Detour, opt Options) *system {
	plan := t.Plan()
	sys := &system{
		Options:  opt,
		packet:   byte(plan.Packet),
		wormhole: plan.FlowControl == route.Wormhole,
		leased:   plan.Leased(),
		lease:    plan.Lease,
	}
	channelOf := func(from, to int) int {
		if i := slices.IndexFunc(sys.channels, func(c channel) bool { return c.from == from && c.to == to }); i >= 0 {
			return i
		}
		c := channel{from: from, to: to, size: plan.BufferOf(from, to), at: len(sys.initial)}
		// One spare place lets an overflow be seen.
		sys.initial = append(sys.initial, make(state, queue+c.size+1)...)
		sys.initial[c.at+crlHeld] = byte(ordinaryCredits(plan, from, to))
		sys.channels = append(sys.channels, c)
		return len(sys.channels) - 1
	}
	for _, d := range detours {
		first := channelOf(d.Src, d.Via)
		second := channelOf(d.Via, d.Dst)
		sys.detours = append(sys.detours, detour{
			Detour:  d,
			first:   first,
			second:  second,
			illegal: !t.Legal(d.Src, d.Via, d.Dst),
			at:      len(sys.initial),
		})
		sys.initial = append(sys.initial, byte(illegalCredits(plan, d)), 0, 0)
		if sys.leased {
			sys.initial = append(sys.initial, make(state, detourBytes-asking)...)
		}
	}
	return sys
}

// fault judges a state. settles says whether anything can happen in it but what is
// optional. Any run can leave that out, so a partial
// deadlock or a lost credit always shows in a state where nothing can.
func (sys *system) fault(s state, settles bool) (Fault, string) {
	var stuck []channel
	for _, c := range sys.channels {
		if flits := int(s[c.at+queued]); flits > c.size {
			return Overflow, fmt.Sprintf("the buffer of %v holds %d flits and has room for %d", c, flits, c.size)
		} else if flits > 0 {
			stuck = append(stuck, c)
		}
	}
	if settles {
		return "", ""
	}
	if stuck != nil {
		return Deadlock, fmt.Sprintf("no flit in the buffers of %v can ever move", stuck)
	}
	if sys.leased {
		return sys.faultOfLoans(s)
	}
	for _, c := range sys.channels {
		if have, had := s[c.at+crlHeld], sys.initial[c.at+crlHeld]; have != had {
			return LostCredits, fmt.Sprintf("the network is empty, and %v has %d CRL, not %d", c, have, had)
		}
	}
	for _, d := range sys.detours {
		if have, had := s[d.at+criHeld], sys.initial[d.at+criHeld]; have != had {
			return LostCredits, fmt.Sprintf("the network is empty, and %v has %d CRI, not %d", d, have, had)
		}
	}
	return "", ""
}
