package sat

// queue is a heap of variables, with those of recent conflicts on top.
type queue struct {
	heap     []int32
	position []int32 // -1 when not in the heap
	score    []float64
	bonus    float64 // what a conflict adds to a score
}

const (
	// After each conflict, older scores keep this share of their weight.
	slowDecay = 0.95
	fastDecay = 0.85
	// maxBonus is where all scores are scaled down, well before they overflow.
	maxBonus = 1e100
)

func newQueue(variables int) queue {
	q := queue{position: make([]int32, variables+1), score: make([]float64, variables+1), bonus: 1}
	for v := range int32(variables) {
		q.heap = append(q.heap, v+1)
		q.position[v+1] = v
	}
	return q
}

func (q *queue) bump(v int32) {
	q.score[v] += q.bonus
	if q.position[v] >= 0 {
		q.rise(v, q.position[v])
	}
}

// decay makes later conflicts count for more.
func (q *queue) decay(slowly bool) {
	if slowly {
		q.bonus /= slowDecay
	} else {
		q.bonus /= fastDecay
	}
	if q.bonus > maxBonus {
		for v := range q.score {
			q.score[v] /= q.bonus
		}
		q.bonus = 1
	}
}

func (q *queue) push(v int32) {
	if q.position[v] < 0 {
		q.heap = append(q.heap, v)
		q.rise(v, int32(len(q.heap)-1))
	}
}

func (q *queue) pop() (int32, bool) {
	if len(q.heap) == 0 {
		return 0, false
	}
	top := q.heap[0]
	last := q.heap[len(q.heap)-1]
	q.heap = q.heap[:len(q.heap)-1]
	if len(q.heap) > 0 {
		q.sink(last)
	}
	q.position[top] = -1
	return top, true
}

func (q *queue) place(v, at int32) {
	q.heap[at] = v
	q.position[v] = at
}

func (q *queue) rise(v, at int32) {
	for ; at > 0 && q.score[q.heap[(at-1)/2]] < q.score[v]; at = (at - 1) / 2 {
		q.place(q.heap[(at-1)/2], at)
	}
	q.place(v, at)
}

// sink puts v at the top and lets it fall to its place.
func (q *queue) sink(v int32) {
	at := int32(0)
	size := int32(len(q.heap))
	for child := int32(1); child < size; child = 2*at + 1 {
		if child+1 < size && q.score[q.heap[child+1]] > q.score[q.heap[child]] {
			child++
		}
		if q.score[q.heap[child]] <= q.score[v] {
			break
		}
		q.place(q.heap[child], at)
		at = child
	}
	q.place(v, at)
}
