package cdg

// orderGreedily is the rule of Eades, Lin and Smyth: sinks go last, sources
// first, and otherwise the vertex whose outgoing weight most exceeds its incoming.
func (l *layout) orderGreedily() {
	c := &candidates{
		out:   make([]int64, len(l.out)),
		in:    make([]int64, len(l.out)),
		index: make([]int, len(l.out)),
		left:  make([]candidate, len(l.order)),
	}
	for i, v := range l.order {
		c.left[i].vertex = v
		c.index[v] = i
		for _, a := range l.out[v] {
			c.out[v] += a.weight
			c.in[a.other] += a.weight
		}
	}
	for i := len(c.left) - 1; i >= 0; i-- {
		c.left[i].rank = c.rank(c.left[i].vertex)
		c.sink(i)
	}
	front := 0
	back := len(l.order) - 1
	for len(c.left) > 0 {
		v := c.pop()
		if c.out[v] == 0 {
			l.order[back] = v
			back--
		} else {
			l.order[front] = v
			front++
		}
		c.lighten(c.in, l.out[v])
		c.lighten(c.out, l.in[v])
	}
}

// candidates is a heap of the vertices that have no place yet. It is not container/heap, which takes thrice as long.
type candidates struct {
	out, in []int64 // the weight to and from the other candidates
	index   []int   // in left, or −1
	left    []candidate
}

type candidate struct {
	rank   int64
	vertex int32
}

func (a candidate) precedes(b candidate) bool {
	return a.rank > b.rank || a.rank == b.rank && a.vertex < b.vertex
}

// rank puts sources and sinks first, and otherwise goes by the excess of outgoing weight.
func (c *candidates) rank(v int32) int64 {
	const aboveAnyExcess = 1 << 62
	excess := c.out[v] - c.in[v]
	if min(c.out[v], c.in[v]) == 0 {
		return aboveAnyExcess + excess
	}
	return excess
}

// lighten takes the arcs of a vertex that has been placed off the weights of its neighbours.
func (c *candidates) lighten(weights []int64, arcs []arc) {
	for _, a := range arcs {
		i := c.index[a.other]
		if i < 0 {
			continue
		}
		weights[a.other] -= a.weight
		c.left[i].rank = c.rank(a.other)
		c.sink(c.rise(i))
	}
}

func (c *candidates) pop() int32 {
	v := c.left[0].vertex
	last := len(c.left) - 1
	c.put(0, c.left[last])
	c.left = c.left[:last]
	c.index[v] = -1
	if last > 0 {
		c.sink(0)
	}
	return v
}

func (c *candidates) put(i int, moved candidate) {
	c.left[i] = moved
	c.index[moved.vertex] = i
}

// rise moves the candidate at i toward the top as far as it belongs, and gives its new index.
func (c *candidates) rise(i int) int {
	moved := c.left[i]
	for i > 0 && moved.precedes(c.left[(i-1)/2]) {
		c.put(i, c.left[(i-1)/2])
		i = (i - 1) / 2
	}
	c.put(i, moved)
	return i
}

// sink moves the candidate at i away from the top as far as it belongs.
func (c *candidates) sink(i int) {
	moved := c.left[i]
	for child := 2*i + 1; child < len(c.left); child = 2*i + 1 {
		if child+1 < len(c.left) && c.left[child+1].precedes(c.left[child]) {
			child++
		}
		if !c.left[child].precedes(moved) {
			break
		}
		c.put(i, c.left[child])
		i = child
	}
	c.put(i, moved)
}
