package model

import "fmt"

// leaseSteps tries the messages of one detour. They overtake each other freely, and a lender may refuse at any time.
func (sys *system) leaseSteps(s state, j int, try func(event, bool)) {
	d := sys.detours[j]
	if !sys.reserves(d) {
		return
	}
	own := s[d.at:]
	second := s[sys.channels[d.second].at:]
	step := func(kind eventKind, applies bool, change func()) {
		if applies {
			change()
		}
		try(event{kind: kind, channel: d.first, detour: j}, applies)
	}
	step(ask, int(own[criHeld]+(own[awaited]+1)*sys.packet) <= sys.lease.Window, func() {
		own[awaited]++
		own[asking]++
	})
	withinCap := int(second[lent]+sys.packet) <= sys.lease.Cap || sys.Variant == PastCap
	step(lend, own[asking] > 0 && second[crlHeld] >= sys.packet && withinCap, func() {
		second[crlHeld], second[lent] = second[crlHeld]-sys.packet, second[lent]+sys.packet
		own[asking], own[criToSrc] = own[asking]-1, own[criToSrc]+sys.packet
	})
	step(refuse, own[asking] > 0, func() { move(own, asking, refused) })
	step(hearRefusal, own[refused] > 0, func() {
		own[refused]--
		own[awaited]--
	})
	step(returnCRI, own[criToSrc] > 0, func() {
		own[criToSrc], own[criHeld], own[awaited] = own[criToSrc]-sys.packet, own[criHeld]+sys.packet, own[awaited]-1
	})
	step(giveBack, own[criHeld] > 0, func() {
		own[criHeld] -= sys.packet
		own[givenUp]++
	})
	step(takeBack, own[givenUp] > 0, func() {
		own[givenUp], second[lent] = own[givenUp]-1, second[lent]-sys.packet
		if sys.Variant != NoReturn {
			second[crlHeld] += sys.packet
		}
	})
}

// renew ends a loan as its packet passes, and takes the packet for a new request.
func (sys *system) renew(s state, d detour) {
	if sys.Variant == EarlyReturn {
		s[d.at+criToSrc] += sys.packet
		return
	}
	s[sys.channels[d.second].at+lent] -= sys.packet
	s[d.at+asking]++
}

// faultOfLoans judges an empty network in which no message is under way.
func (sys *system) faultOfLoans(s state) (Fault, string) {
	for i, c := range sys.channels {
		home, held := s[c.at+crlHeld], byte(0)
		for _, d := range sys.detours {
			if d.second == i {
				held += s[d.at+criHeld]
			}
		}
		if had := sys.initial[c.at+crlHeld]; home+held != had {
			return LostCredits, fmt.Sprintf("the network is empty, and %v has %d credits and %d on loan, not %d in all", c, home, held, had)
		}
		if home < sys.packet {
			return Starvation, fmt.Sprintf("%v has %d credits on loan and %d left, so no ordinary packet can cross it", c, held, home)
		}
	}
	return "", ""
}

// leaseWords take a detour's source, its lender, and the detour.
var leaseWords = map[eventKind]string{
	ask:         "router %d asks router %d for a loan for %v",
	lend:        "router %[2]d lends router %[1]d a packet's credits for %[3]v",
	refuse:      "router %[2]d refuses router %[1]d a loan for %[3]v",
	hearRefusal: "router %d hears that router %d has refused a loan for %v",
	giveBack:    "router %d gives router %d back a loan for %v",
	takeBack:    "router %[2]d gets back from router %[1]d a loan for %[3]v",
}
