package trace

import "github.com/boomgate/boomgate/internal/mpi"

// envelope is what MPI matches on. Those of receives may hold wildcards.
type envelope struct {
	src, dst int32
	tag      int64
}

func envelopeOf(o *mpi.Operation) envelope {
	if o.Kind == mpi.Recv {
		return envelope{src: o.Peer, dst: o.Rank, tag: o.Tag}
	}
	return envelope{src: o.Rank, dst: o.Peer, tag: o.Tag}
}

// takers lists the envelopes of the receives that could take a message. The one without wildcards is first.
func (e envelope) takers() [4]envelope {
	return [4]envelope{
		e,
		{src: mpi.Wildcard, dst: e.dst, tag: e.tag},
		{src: e.src, dst: e.dst, tag: mpi.Wildcard},
		{src: mpi.Wildcard, dst: e.dst, tag: mpi.Wildcard},
	}
}

// matcher pairs messages with receives by MPI's rules, in constant time: a
// message goes to the earliest posted receive that fits, and a receive takes
// the earliest arrived message that fits.
type matcher struct {
	program *mpi.Program
	// takersAt says, by rank, how many of an envelope's takers can occur there.
	// Most ranks use no wildcards, and so their messages need only one queue.
	takersAt []int

	posted   queues[envelope] // receives that wait for a message
	postedAs []int32          // by receive: its place in the order of posting
	posts    int32

	unexpected queues[envelope] // messages that wait for a receive, each under all its takers
	taken      []bool           // by send
}

func newMatcher(p *mpi.Program) *matcher {
	m := &matcher{
		program:  p,
		takersAt: make([]int, p.Ranks()),
		taken:    make([]bool, p.Len()),
		postedAs: make([]int32, p.Len()),
	}
	for _, o := range p.Ops() {
		m.takersAt[o.Rank] = max(m.takersAt[o.Rank], 1)
		if o.Kind == mpi.Recv && (o.Peer == mpi.Wildcard || o.Tag == mpi.Wildcard) {
			m.takersAt[o.Rank] = len(envelope{}.takers())
		}
	}
	return m
}

// post gives a receive its message, or leaves it waiting.
func (m *matcher) post(receive mpi.OpID) (message mpi.OpID, found bool) {
	key := envelopeOf(m.program.Op(receive))
	message, found = m.unexpected.front(key)
	if !found {
		m.posts++
		m.postedAs[receive] = m.posts
		m.posted.push(key, receive)
		return 0, false
	}

	m.taken[message] = true
	e := envelopeOf(m.program.Op(message))
	takers := e.takers()
	for _, key := range takers[:m.takersAt[e.dst]] {
		m.dropTaken(key)
	}
	return message, true
}

// dropTaken leaves no taken message at the front of a queue, so that no queue outlives its use.
func (m *matcher) dropTaken(key envelope) {
	for {
		message, ok := m.unexpected.front(key)
		if !ok || !m.taken[message] {
			return
		}
		m.unexpected.pop(key)
	}
}

// arrive gives a message its receive, or leaves it waiting.
func (m *matcher) arrive(message mpi.OpID) (receive mpi.OpID, found bool) {
	e := envelopeOf(m.program.Op(message))
	takers := e.takers()
	keys := takers[:m.takersAt[e.dst]]
	for _, key := range keys {
		id, ok := m.posted.front(key)
		if ok && (!found || m.postedAs[id] < m.postedAs[receive]) {
			receive = id
			found = true
		}
	}
	if found {
		m.posted.pop(envelopeOf(m.program.Op(receive)))
		return receive, true
	}
	for _, key := range keys {
		m.unexpected.push(key, message)
	}
	return 0, false
}
