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

// takers lists the envelopes of the receives that could take a message.
func (e envelope) takers() [4]envelope {
	return [4]envelope{e, {src: wildcard, dst: e.dst, tag: e.tag}, {src: e.src, dst: e.dst, tag: wildcard}, {
		src: wildcard,
		dst: e.dst,
		tag: wildcard,
	}}
}

// matcher pairs messages with receives by MPI's rules, in constant time: a
// message goes to the earliest posted receive that fits, and a receive takes
// the earliest arrived message that fits.
type matcher struct {
	ops        *chunked.List[operation]
	shapes     []int // by rank: how many of an envelope's takers can occur there
	posted     queues[envelope]
	unexpected queues[envelope] // a message stands under each of its takers
	taken      []bool           // by send
	postedAs   []int32          // by receive: its place in the order of posting
	posts      int32
}

func newMatcher(t *Trace) *matcher {
	m := &matcher{
		ops:      &t.ops,
		shapes:   make([]int, t.ranks),
		taken:    make([]bool, t.ops.Len()),
		postedAs: make([]int32, t.ops.Len()),
	}
	for _, o := range t.ops.All() {
		m.shapes[o.rank] = max(m.shapes[o.rank], 1)
		if o.kind == recv && (o.peer == wildcard || o.tag == wildcard) {
			m.shapes[o.rank] = len(envelope{}.takers())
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
	// No queue is left with a taken message at its front, so none outlives its use.
	m.taken[message] = true
	e := m.ops.At(message).envelope()
	all := e.takers()
	for _, key := range all[:m.shapes[e.dst]] {
		for id, ok := m.unexpected.front(key); ok && m.taken[id]; id, ok = m.unexpected.front(key) {
			m.unexpected.pop(key)
		}
	}
	return message, true
}

// arrive gives a message its receive, or leaves it waiting.
func (m *matcher) arrive(message opID) (receive opID, found bool) {
	e := m.ops.At(message).envelope()
	all := e.takers()
	keys := all[:m.shapes[e.dst]]
	for _, key := range keys {
		if id, ok := m.posted.front(key); ok && (!found || m.postedAs[id] < m.postedAs[receive]) {
			receive, found = id, true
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
