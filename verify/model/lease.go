package model

import "github.com/boomgate/boomgate/internal/enum"

// leaseSteps tries the messages of one detour. They overtake each other freely, and a lender may refuse at any time.
// happen shows the changed state to the search, and then puts s back as it was.
func (sys *system) leaseSteps(s state, j int, happen func(event)) {
	d := sys.detours[j]
	if !sys.reserves(d) {
		return
	}
	own := s[d.at:]
	lender := s[sys.channels[d.second].at:]
	done := func(kind eventKind) { happen(event{kind: kind, channel: d.first, detour: j}) }

	withinWindow := int(own[criHeld]+(own[awaited]+1)*sys.packet) <= sys.lease.Window
	if withinWindow {
		own[awaited]++
		own[asking]++
		done(ask)
	}

	withinCap := int(lender[lent]+sys.packet) <= sys.lease.Cap || sys.Variant == enum.PastCap
	if own[asking] > 0 && lender[crlHeld] >= sys.packet && withinCap {
		lender[crlHeld] -= sys.packet
		lender[lent] += sys.packet
		own[asking]--
		own[criToSrc] += sys.packet
		done(lend)
	}

	if own[asking] > 0 {
		own[asking]--
		own[refused]++
		done(refuse)
	}

	if own[refused] > 0 {
		own[refused]--
		own[awaited]--
		done(hearRefusal)
	}

	if own[criToSrc] > 0 {
		own[criToSrc] -= sys.packet
		own[criHeld] += sys.packet
		own[awaited]--
		done(returnCRI)
	}

	if own[criHeld] > 0 {
		own[criHeld] -= sys.packet
		own[givenUp]++
		done(giveBack)
	}

	if own[givenUp] > 0 {
		own[givenUp]--
		lender[lent] -= sys.packet
		if sys.Variant != enum.NoReturn {
			lender[crlHeld] += sys.packet
		}
		done(takeBack)
	}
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
