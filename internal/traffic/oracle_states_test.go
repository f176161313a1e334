package traffic_test

import (
	"math/bits"
	"slices"
	"unsafe"
)

// The oracle plays out every run of a chip, flit by flit, with buffers and queues of one flit.
// Send queues, the room of sinks and the branches of packets are all spelt out.

// flit is empty if it has no hosts to go to.
type flit struct {
	message, from uint8
	to            hostSet
	behind        uint8 // flits of its packet
	isHead        bool
}

// slot is a buffer, a send queue or a receive queue.
type slot struct {
	flit
	isClaimed bool     // by a packet whose tail has yet to enter
	leadsTo   [4]uint8 // by host: one more than the slot that the packet here has claimed on the way there
	passedOn  hostSet  // those for which the flit has been passed on
	unsent    flit     // of a send queue: the next flit that the host has for it
	forSlot   uint8    // of a send queue: one more than the receive queue that waits for that packet
	due       uint8    // of a receive queue: a bit for each message that has yet to be begun
	awaited   uint8    // of a receive queue: how many have yet to be sent whole
	inRoom    uint16   // of a host's first receive queue: a bit for each message and addressee that a sink has caused
}

const (
	lanesEach  = classes + 1
	queuesEach = classes + 2
	longestAny = 3 // flits of a packet of any length
)

type state []slot

func (s state) key() string {
	// Only slots that are in use count, which keeps the keys short.
	key := make([]byte, 0, 256)
	for i := range s {
		if s[i] != (slot{}) {
			key = append(key, byte(i))
			key = append(key, unsafe.Slice((*byte)(unsafe.Pointer(&s[i])), unsafe.Sizeof(s[i]))...)
		}
	}
	return string(key)
}

// machine is a chip under wormhole, or under cut-through, where each packet counts as one flit.
type machine struct {
	chip
	isCutThrough bool
	toward       [4][4]int // the link from each router to each other
}

func newMachine(c chip, isCutThrough bool) *machine {
	m := &machine{chip: c, isCutThrough: isCutThrough}
	for from := range c.routers() {
		for to := range c.routers() {
			if from != to {
				m.toward[from][to] = c.linkToward(from, to)
			}
		}
	}
	return m
}

func (m *machine) firstReceiveQueue() int { return len(m.links) * lanesEach }
func (m *machine) firstSendQueue() int    { return m.firstReceiveQueue() + len(m.hosts)*classes }

func (m *machine) receiveQueue(host, class int) int {
	return m.firstReceiveQueue() + host*classes + class
}

func (m *machine) sendQueue(host, message int) int {
	queue := m.messages[message].class
	if own := m.messages[message].queue; own > 0 {
		queue = classes + own - 1
	}
	return m.firstSendQueue() + host*queuesEach + queue
}

func (m *machine) isReceiveQueue(at int) bool {
	return at >= m.firstReceiveQueue() && at < m.firstSendQueue()
}

// wayOut is the link that a flit in a slot takes toward a host, or the complement of the host if it has arrived.
func (m *machine) wayOut(at, host int) int {
	var router int
	if at < m.firstReceiveQueue() {
		router = m.links[at/lanesEach][1]
	} else {
		router = m.hosts[(at-m.firstSendQueue())/queuesEach].sendsInto
	}
	if router == m.hosts[host].receivesFrom {
		return ^host
	}
	return m.toward[router][m.hosts[host].receivesFrom]
}

// choices lists the slots that a flit in another may take toward a host.
func (m *machine) choices(at int, f flit, host int) []int {
	class := m.messages[f.message].class
	link := m.wayOut(at, host)
	if link < 0 {
		return []int{m.receiveQueue(host, class)}
	}
	var slots []int
	for _, lane := range m.lanesOf(class) {
		slots = append(slots, link*lanesEach+lane)
	}
	return slots
}

// branchOf is the hosts of a flit that go the same way as one of them.
func (m *machine) branchOf(at int, f flit, host int) (branch hostSet) {
	for other := range f.to.all {
		if m.wayOut(at, other) == m.wayOut(at, host) {
			branch |= only(other)
		}
	}
	return branch
}

// pass hands a flit on to one branch, and lets it go once all have it.
func (m *machine) pass(s state, at, to int, branch hostSet) {
	here := &s[at]
	s[to].flit = here.flit
	s[to].to = branch
	s[to].isClaimed = here.behind > 0
	if here.isHead && m.isReceiveQueue(to) {
		m.arrive(s, to)
	}

	here.passedOn |= branch
	for host := range branch.all {
		here.leadsTo[host] = uint8(to + 1)
		if here.behind == 0 {
			here.leadsTo[host] = 0
		}
	}
	if here.passedOn == here.to {
		here.flit = flit{}
		here.passedOn = 0
	}
}

// arrive notes what the head in a receive queue causes.
func (m *machine) arrive(s state, at int) {
	here := &s[at]
	host := (at - m.firstReceiveQueue()) / classes
	for _, effect := range m.effectsOf(int(here.message)) {
		if m.messages[here.message].sink {
			s[m.receiveQueue(host, 0)].inRoom |= 1 << (4*effect + int(here.from))
		} else {
			here.due |= 1 << effect
			here.awaited++
		}
	}
}

// settle makes the moves that nothing can prevent and that prevent nothing, so their order does not matter.
func (m *machine) settle(s state) state {
	for moved := true; moved; {
		moved = false
		for at := range s {
			hasFlit := s[at].to != 0 || s[at].unsent.to != 0
			moved = hasFlit && m.moveOn(s, at) || moved
		}
	}
	return s
}

func (m *machine) moveOn(s state, at int) bool {
	here := &s[at]
	switch {
	case here.to == 0 && here.unsent.to != 0:
		here.flit = here.unsent
		here.unsent.isHead = false
		here.unsent.behind--
		if here.behind == 0 {
			if here.forSlot > 0 {
				s[here.forSlot-1].awaited--
			}
			here.unsent, here.forSlot = flit{}, 0
		}
		return true
	case m.isReceiveQueue(at) && here.to != 0 && here.awaited == 0:
		here.flit = flit{}
		return true
	case m.isReceiveQueue(at) || here.isHead:
		return false
	}

	for host := range (here.to &^ here.passedOn).all {
		if to := int(here.leadsTo[host]) - 1; s[to].to == 0 {
			m.pass(s, at, to, m.branchOf(at, here.flit, host))
			return true
		}
	}
	return false
}

// moves lists the states after a head has claimed a slot, or a host has begun what it must send.
func (m *machine) moves(s state) (after []state) {
	for at := range s {
		here := &s[at]
		if here.to == 0 {
			continue
		}
		if m.isReceiveQueue(at) {
			host := (at - m.firstReceiveQueue()) / classes
			for effect := range hostSet(here.due).all {
				for _, next := range m.begin(s, host, effect, int(here.from)) {
					next[at].due &^= 1 << effect
					next[m.sendQueue(host, effect)].forSlot = uint8(at + 1)
					after = append(after, next)
				}
			}
			continue
		}

		left := here.to &^ here.passedOn
		for here.isHead && left != 0 {
			host := bits.TrailingZeros8(uint8(left))
			branch := m.branchOf(at, here.flit, host)
			left &^= branch
			for _, to := range m.choices(at, here.flit, host) {
				if s[to].to == 0 && !s[to].isClaimed {
					next := slices.Clone(s)
					m.pass(next, at, to, branch)
					after = append(after, next)
				}
			}
		}
	}
	return after
}

// offers lists the states after a host has begun a packet that nothing waits for.
func (m *machine) offers(s state) (after []state) {
	for i, message := range m.messages {
		for host := range message.src.all {
			for sender := range len(m.hosts) {
				isInRoom := s[m.receiveQueue(host, 0)].inRoom>>(4*i+sender)&1 == 1
				if isInRoom || message.cause == unprompted && sender == 0 {
					after = append(after, m.begin(s, host, i, sender)...)
				}
			}
		}
	}
	return after
}

// begin lists the states after a host has turned to a message, if its send queue is not being filled with another.
func (m *machine) begin(s state, host, message, sender int) (after []state) {
	queue := m.sendQueue(host, message)
	if s[queue].unsent.to != 0 {
		return nil
	}
	sent := m.messages[message]
	to := sent.dst
	if to == 0 {
		to = only(sender)
	}

	lengths := []int{sent.flits}
	if m.isCutThrough {
		lengths = []int{1}
	} else if sent.flits == 0 {
		lengths = []int{1, longestAny}
	}
	for _, flits := range lengths {
		next := slices.Clone(s)
		next[queue].unsent = flit{message: uint8(message), from: uint8(host), to: to, behind: uint8(flits - 1), isHead: true}
		after = append(after, next)
	}
	return after
}

// truth is what the oracle finds.
type truth string

const (
	neverStuck truth = "never stuck"
	stuck      truth = "stuck"
	tooLarge   truth = "too large"
)

// explore looks for a state in which flits remain, and none can move.
func (m *machine) explore(maxStates int) truth {
	seen := map[string]bool{}
	todo := []state{make(state, m.firstSendQueue()+len(m.hosts)*queuesEach)}
	for len(todo) > 0 {
		now := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		moves := m.moves(now)
		if len(moves) == 0 && slices.ContainsFunc(now, func(s slot) bool { return s.to != 0 }) {
			return stuck
		}

		// What comes last is tried first, and a full network is the likeliest to be stuck.
		for _, next := range append(moves, m.offers(now)...) {
			if key := m.settle(next).key(); !seen[key] {
				seen[key] = true
				todo = append(todo, next)
			}
		}
		if len(seen) > maxStates {
			return tooLarge
		}
	}
	return neverStuck
}
