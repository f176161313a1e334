package trace

import (
	"github.com/boomgate/boomgate/internal/chunked"
	"github.com/boomgate/boomgate/internal/mpi"
)

// queues is a first-in first-out queue for each key. An empty one takes no memory.
// Each is a ring of nodes, as a slice for each of millions of keys would take three times the room.
type queues[K comparable] struct {
	last  map[K]int32 // the last node of each ring, whose next is the first
	nodes chunked.List[node]
	free  int32 // the first unused node plus one, or 0
}

type node struct {
	id   mpi.OpID
	next int32
}

// keys counts the queues that are not empty.
func (q *queues[K]) keys() int { return len(q.last) }

func (q *queues[K]) push(key K, id mpi.OpID) {
	if q.last == nil {
		q.last = map[K]int32{}
	}
	at := q.newNode()
	added := q.nodes.At(at)
	*added = node{id: id, next: at}
	if last, ok := q.last[key]; ok {
		before := q.nodes.At(last)
		added.next = before.next
		before.next = at
	}
	q.last[key] = at
}

// newNode reuses a node if it can. The unused ones are chained by next, which then counts as free does.
func (q *queues[K]) newNode() int32 {
	if q.free == 0 {
		return q.nodes.Add(node{})
	}
	at := q.free - 1
	q.free = q.nodes.At(at).next
	return at
}

func (q *queues[K]) front(key K) (mpi.OpID, bool) {
	last, ok := q.last[key]
	if !ok {
		return 0, false
	}
	first := q.nodes.At(last).next
	return q.nodes.At(first).id, true
}

// pop drops the front of a queue, which must not be empty.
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
