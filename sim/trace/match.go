package trace

// envelope is what MPI matches on. Those of receives may hold wildcards.
type envelope struct{ src, dst, tag int32 }

func (o operation) envelope() envelope {
	if o.kind == recv {
		return envelope{o.peer, o.rank, o.tag}
	}
	return envelope{o.rank, o.peer, o.tag}
}

// takers lists the envelopes of the receives that could take a message.
func (e envelope) takers() [4]envelope {
	return [4]envelope{e, {wildcard, e.dst, e.tag}, {e.src, e.dst, wildcard}, {wildcard, e.dst, wildcard}}
}

// queues is a first-in first-out queue for each key. An empty one takes no memory.
type queues[K comparable] map[K][]opID

func (q queues[K]) push(key K, id opID) { q[key] = append(q[key], id) }

func (q queues[K]) front(key K) (opID, bool) {
	if queue := q[key]; len(queue) > 0 {
		return queue[0], true
	}
	return 0, false
}

func (q queues[K]) pop(key K) {
	if rest := q[key][1:]; len(rest) > 0 {
		q[key] = rest
	} else {
		delete(q, key)
	}
}

// matcher pairs messages with receives by MPI's rules, in constant time: a
// message goes to the earliest posted receive that fits, and a receive takes
// the earliest arrived message that fits.
type matcher struct {
	ops        []operation
	shapes     []int // by rank: how many of an envelope's takers can occur there
	posted     queues[envelope]
	unexpected queues[envelope] // a message stands under each of its takers
	taken      []bool           // by send
	postedAs   []int32          // by receive: its place in the order of posting
	posts      int32
}

func newMatcher(t *Trace) *matcher {
	m := &matcher{
		ops: t.ops, shapes: make([]int, t.ranks), posted: queues[envelope]{}, unexpected: queues[envelope]{},
		taken: make([]bool, len(t.ops)), postedAs: make([]int32, len(t.ops)),
	}
	for _, o := range t.ops {
		if m.shapes[o.rank] = max(m.shapes[o.rank], 1); o.kind == recv && (o.peer == wildcard || o.tag == wildcard) {
			m.shapes[o.rank] = len(envelope{}.takers())
		}
	}
	return m
}

// post gives a receive its message, or leaves it waiting.
func (m *matcher) post(receive opID) (message opID, found bool) {
	key := m.ops[receive].envelope()
	for {
		if message, found = m.unexpected.front(key); !found {
			m.posts++
			m.postedAs[receive] = m.posts
			m.posted.push(key, receive)
			return 0, false
		}
		if m.unexpected.pop(key); !m.taken[message] {
			m.taken[message] = true
			return message, true
		}
	}
}

// arrive gives a message its receive, or leaves it waiting.
func (m *matcher) arrive(message opID) (receive opID, found bool) {
	e := m.ops[message].envelope()
	all := e.takers()
	keys := all[:m.shapes[e.dst]]
	for _, key := range keys {
		if id, ok := m.posted.front(key); ok && (!found || m.postedAs[id] < m.postedAs[receive]) {
			receive, found = id, true
		}
	}
	if found {
		m.posted.pop(m.ops[receive].envelope())
		return receive, true
	}
	for _, key := range keys {
		m.unexpected.push(key, message)
	}
	return 0, false
}
