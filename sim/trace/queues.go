package trace

import "github.com/boomgate/boomgate/sim/internal/chunked"

// queues is a first-in first-out queue for each key. An empty one takes no memory.
// Each is a ring of nodes, as a slice for each of millions of keys would take three times the room.
type queues[K comparable] struct {
	last  map[K]int32
	nodes chunked.List[node]
	free  int32 // the first unused node plus one, or 0
}

type node struct {
	id   opID
	next int32
}

// keys counts the queues that are not empty.
func (q *queues[K]) keys() int { return len(q.last) }

func (q *queues[K]) push(key K, id opID) {
	if q.last == nil {
		q.last = map[K]int32{}
	}
	at := q.free - 1
	if at < 0 {
		at = q.nodes.Add(node{})
	}
	added := q.nodes.At(at)
	q.free, *added = added.next, node{id: id, next: at}
	if last, ok := q.last[key]; ok {
		before := q.nodes.At(last)
		added.next, before.next = before.next, at
	}
	q.last[key] = at
}

func (q *queues[K]) front(key K) (opID, bool) {
	last, ok := q.last[key]
	if !ok {
		return 0, false
	}
	return q.nodes.At(q.nodes.At(last).next).id, true
}

func (q *queues[K]) pop(key K) {
	last := q.last[key]
	first := q.nodes.At(last).next
	if first == last {
		delete(q.last, key)
	}
	q.nodes.At(last).next = q.nodes.At(first).next
	q.nodes.At(first).next = q.free
	q.free = first + 1
}
