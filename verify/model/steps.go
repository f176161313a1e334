package model

import "fmt"

type eventKind uint8

const (
	sendHead eventKind = iota
	forwardHead
	forwardSwapping // a head that trades its CRI for CRL
	sendBody
	deliver
	returnCRL
	passCRI
	returnCRI
	ask
	lend
	refuse
	hearRefusal
	giveBack
	takeBack
)

// optional reports whether a router may put such a step off for ever. Giving back is one, so no timer is trusted.
func (k eventKind) optional() bool { return k == sendHead || k == ask || k == giveBack }

// event is one indivisible step. direct stands for no detour.
type event struct {
	kind            eventKind
	channel, detour int
}

const direct = -1

// steps shows visit everything that can happen in s, and the state after it,
// which is valid until visit returns.
func (sys *system) steps(s state, visit func(event, state)) {
	next := append(sys.scratch[:0], s...)
	sys.scratch = next
	// A rule changes next only if it applies.
	try := func(e event, applies bool) {
		if applies {
			visit(e, next)
			copy(next, s)
		}
	}
	for i, c := range sys.channels {
		try(event{kind: sendHead, channel: i, detour: direct}, sys.start(next, i, arriving, fromTerminal, true))
		try(event{kind: sendBody, channel: i, detour: direct}, s[c.at+flitsLeft] > 0 && sys.sendFlit(next, i))
		try(event{kind: deliver, channel: i, detour: direct}, sys.deliver(next, c))
		try(event{kind: returnCRL, channel: i, detour: direct}, move(next, c.at+crlFlying, c.at+crlHeld))
	}
	for j, d := range sys.detours {
		try(event{kind: sendHead, channel: d.first, detour: j}, sys.startDetour(next, j))
		kind, applies := sys.forward(next, j)
		try(event{kind: kind, channel: d.second, detour: j}, applies)
		if sys.leased {
			sys.leaseSteps(next, j, try)
			continue
		}
		passes := move(next, d.at+criToVia, d.at+criToSrc)
		if passes && sys.Variant == NoReturn {
			next[d.at+criToSrc]--
		}
		try(event{kind: passCRI, channel: d.second, detour: j}, passes)
		try(event{kind: returnCRI, channel: d.first, detour: j}, move(next, d.at+criToSrc, d.at+criHeld))
	}
}

func move(s state, from, to int) bool {
	if s[from] == 0 {
		return false
	}
	s[from]--
	s[to]++
	return true
}

// start gives a free link to a packet, and sends its head.
func (sys *system) start(s state, link int, flit, from byte, needsCRL bool) bool {
	c := s[sys.channels[link].at:]
	paidAtOnce := needsCRL && !sys.wormhole
	if c[flitsLeft] > 0 || needsCRL && c[crlHeld] == 0 || paidAtOnce && c[crlHeld] < sys.packet {
		return false
	}
	if paidAtOnce {
		c[crlHeld] -= sys.packet
	}
	if paidAtOnce || !needsCRL {
		c[prepaid] = 1
	}
	c[flitsLeft] = sys.packet
	c[writing] = flit
	c[readFrom] = from
	return sys.sendFlit(s, link)
}

// sendFlit sends the next flit of the packet that holds a link.
func (sys *system) sendFlit(s state, link int) bool {
	ch := sys.channels[link]
	c := s[ch.at:]
	from := c[readFrom]
	if c[prepaid] == 0 && c[crlHeld] == 0 || from != fromTerminal && s[sys.channels[from].at+queued] == 0 || int(c[queued]) > ch.size {
		return false
	}
	if c[prepaid] == 0 {
		c[crlHeld]--
	}
	if from != fromTerminal {
		pop(s, sys.channels[from])
		s[sys.channels[from].at+crlFlying]++
	}
	c[queue+c[queued]] = c[writing]
	c[queued]++
	c[flitsLeft]--
	if c[flitsLeft] == 0 {
		c[writing] = 0
		c[readFrom] = 0
		c[prepaid] = 0
	}
	return true
}

func pop(s state, ch channel) {
	c := s[ch.at:]
	copy(c[queue:], c[queue+1:queue+c[queued]])
	c[queued]--
	c[queue+c[queued]] = 0
}

func (sys *system) reserves(d detour) bool { return d.illegal && sys.Variant != NoReservation }

func (sys *system) startDetour(s state, j int) bool {
	d := sys.detours[j]
	if sys.reserves(d) && s[d.at+criHeld] < sys.packet || !sys.start(s, d.first, inTransit+byte(j), fromTerminal, true) {
		return false
	}
	if sys.reserves(d) {
		s[d.at+criHeld] -= sys.packet
		if sys.leased {
			s[d.at+awaited]++
		}
	}
	return true
}

// forward moves a head on to the second channel of its detour. A flit at the
// front of a buffer is a head exactly when that channel is not already taken.
func (sys *system) forward(s state, j int) (eventKind, bool) {
	d := sys.detours[j]
	in := s[sys.channels[d.first].at:]
	out := s[sys.channels[d.second].at:]
	if in[queued] == 0 || in[queue] != inTransit+byte(j) || out[flitsLeft] > 0 {
		return forwardHead, false
	}
	switch from := byte(d.first); {
	case !sys.reserves(d):
		return forwardHead, sys.start(s, d.second, arriving, from, true)
	case sys.leased:
		sys.renew(s, d)
		sys.start(s, d.second, arriving, from, false)
		return forwardHead, true
	case sys.Variant == EarlyReturn:
		s[d.at+criToSrc] += sys.packet
		sys.start(s, d.second, arrivingFree, from, false)
		return forwardSwapping, true
	case sys.Dynamic && out[crlHeld] >= sys.packet:
		out[crlHeld] -= sys.packet
		s[d.at+criToSrc] += sys.packet
		sys.start(s, d.second, arriving, from, false)
		return forwardSwapping, true
	default:
		sys.start(s, d.second, arrivingCRI+byte(j), from, false)
		return forwardHead, true
	}
}

func (sys *system) deliver(s state, ch channel) bool {
	flit := s[ch.at+queue]
	switch {
	case s[ch.at+queued] == 0 || inTransit <= flit && flit < arrivingCRI:
		return false
	case flit == arriving:
		s[ch.at+crlFlying]++
	case flit >= arrivingCRI:
		s[sys.detours[flit-arrivingCRI].at+criToVia]++
	}
	pop(s, ch)
	return true
}

func (sys *system) describe(e event) string {
	c := sys.channels[e.channel]
	packet := fmt.Sprintf("a direct packet on %v", c)
	var d detour
	if e.detour != direct {
		d = sys.detours[e.detour]
		if d.illegal {
			packet = fmt.Sprintf("a packet on the illegal detour %v", d)
		} else {
			packet = fmt.Sprintf("a packet on the legal detour %v", d)
		}
	}
	switch e.kind {
	case sendHead:
		return fmt.Sprintf("router %d starts %s", c.from, packet)
	case forwardHead:
		return fmt.Sprintf("router %d forwards the head of %s", c.from, packet)
	case forwardSwapping:
		return fmt.Sprintf("router %d forwards the head of %s, and sends its CRI back", c.from, packet)
	case sendBody:
		return fmt.Sprintf("the next flit crosses %v", c)
	case deliver:
		return fmt.Sprintf("router %d delivers a flit from %v", c.to, c)
	case returnCRL:
		return fmt.Sprintf("a CRL of %v reaches router %d", c, c.from)
	}
	if words, ok := leaseWords[e.kind]; ok {
		return fmt.Sprintf(words, d.Src, d.Via, d)
	}
	return fmt.Sprintf("a CRI of %v reaches router %d", d, c.from)
}
