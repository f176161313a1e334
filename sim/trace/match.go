package trace

import "github.com/boomgate/boomgate/sim/internal/chunked"

// envelope is what MPI matches on. Those of receives may hold wildcards.
type envelope struct {
	src, dst int32
	tag      int64
}

func (o operation) envelope() envelope {
	if o.kind == recv {
		return envelope{src: o.peer, dst: o.rank, tag: o.tag}
	}
	return envelope{src: o.rank, dst: o.peer, tag: o.tag}
}

// takers lists the envelopes of the receives that could take a message. The one without wildcards is first.
func (e envelope) takers() [4]envelope {
	return [4]envelope{
		e,
		{src: wildcard, dst: e.dst, tag: e.tag},
		{src: e.src, dst: e.dst, tag: wildcard},
		{src: wildcard, dst: e.dst, tag: wildcard},
	}
}

// matcher pairs messages with receives by MPI's rules, in constant time: a
// message goes to the earliest posted receive that fits, and a receive takes
// the earliest arrived message that fits.
type matcher struct {
	ops *chunked.List[operation]
	// takersAt says, by rank, how many of an envelope's takers can occur there.
	// Most ranks use no wildcards, and so their messages need only one queue.
	takersAt []int

	posted   queues[envelope] // receives that wait for a message
	postedAs []int32          // by receive: its place in the order of posting
	posts    int32

	unexpected queues[envelope] // messages that wait for a receive, each under all its takers
	taken      []bool           // by send
}

func newMatcher(t *Trace) *matcher {
	m := &matcher{
		ops:      &t.ops,
		takersAt: make([]int, t.ranks),
		taken:    make([]bool, t.ops.Len()),
		postedAs: make([]int32, t.ops.Len()),
	}
	for _, o := range t.ops.All() {
		m.takersAt[o.rank] = max(m.takersAt[o.rank], 1)
		if o.kind == recv && (o.peer == wildcard || o.tag == wildcard) {
			m.takersAt[o.rank] = len(envelope{}.takers())
		}
	}
	return m
}

// post gives a receive its message, or leaves it waiting.
func (m *matcher) post(receive opID) (message opID, found bool) {
	key := m.ops.At(receive).envelope()
	message, found = m.unexpected.front(key)
	if !found {
		m.posts++
		m.postedAs[receive] = m.posts
		m.posted.push(key, receive)
		return 0, false
	}

	m.taken[message] = true
	e := m.ops.At(message).envelope()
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
func (m *matcher) arrive(message opID) (receive opID, found bool) {
	e := m.ops.At(message).envelope()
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
		m.posted.pop(m.ops.At(receive).envelope())
		return receive, true
	}
	for _, key := range keys {
		m.unexpected.push(key, message)
	}
	return 0, false
}
