package sat

// ref is where a clause starts in the arena: its size, a word for its owner,
// then its literals, of which the first two are watched.
type ref uint32

const (
	infoField  = 1
	headerSize = 2
)

const (
	none ref = 0
	// binaryFlag marks a watcher whose blocker is all the rest of its clause.
	binaryFlag ref = 1 << 31
)

type watcher struct {
	blocker lit // another literal of the clause; if true, the clause need not be read
	clause  ref
}

// propagator is unit propagation with two watched literals.
type propagator struct {
	arena   []lit
	watches [][]watcher
	value   []int8 // by literal: 1, -1, or 0 when open
	reason  []ref
	level   []int32
	trail   []lit
	levels  []int // where each decision stands in the trail
	head    int   // the trail before head has been propagated
}

func newPropagator(variables int) propagator {
	return propagator{
		arena:   make([]lit, 1),
		watches: make([][]watcher, 2*variables+2),
		value:   make([]int8, 2*variables+2),
		reason:  make([]ref, variables+1),
		level:   make([]int32, variables+1),
	}
}

func (p *propagator) store(literals []lit, info lit) ref {
	c := ref(len(p.arena))
	p.arena = append(p.arena, lit(len(literals)), info)
	p.arena = append(p.arena, literals...)
	return c
}

func (p *propagator) clause(c ref) []lit { return p.arena[c+headerSize:][:p.arena[c]] }

func (p *propagator) watch(c ref) {
	literals := p.clause(c)
	if len(literals) == 2 {
		c |= binaryFlag
	}
	p.watches[literals[0]] = append(p.watches[literals[0]], watcher{blocker: literals[1], clause: c})
	p.watches[literals[1]] = append(p.watches[literals[1]], watcher{blocker: literals[0], clause: c})
}

func (p *propagator) assign(l lit, reason ref) {
	p.value[l] = 1
	p.value[l^1] = -1
	p.reason[l.variable()] = reason
	p.level[l.variable()] = int32(len(p.levels))
	p.trail = append(p.trail, l)
}

// undo cuts the trail back to a size at which all of it had been propagated.
func (p *propagator) undo(size int) {
	for _, l := range p.trail[size:] {
		p.value[l] = 0
		p.value[l^1] = 0
	}
	p.trail = p.trail[:size]
	p.head = size
}

// propagate returns a clause that has become false, or none.
func (p *propagator) propagate() ref {
	for p.head < len(p.trail) {
		p.head++
		if conflict := p.visit(p.trail[p.head-1] ^ 1); conflict != none {
			return conflict
		}
	}
	return none
}

// visit mends the clauses that watch a literal which has just become false.
func (p *propagator) visit(falsified lit) ref {
	watchers := p.watches[falsified]
	value := p.value
	kept := 0
next:
	for i, w := range watchers {
		if value[w.blocker] <= 0 && w.clause&binaryFlag == 0 {
			literals := p.clause(w.clause)
			w.blocker = literals[0] ^ literals[1] ^ falsified // the other watched literal
			for k := 2; k < len(literals) && value[w.blocker] <= 0; k++ {
				l := literals[k]
				if value[l] > 0 {
					w.blocker = l
				} else if value[l] == 0 {
					// The clause watches l from now on.
					literals[0] = w.blocker
					literals[1] = l
					literals[k] = falsified
					p.watches[l] = append(p.watches[l], w)
					continue next
				}
			}
		}
		watchers[kept] = w
		kept++
		if value[w.blocker] == 0 {
			p.assign(w.blocker, w.clause&^binaryFlag)
		} else if value[w.blocker] < 0 {
			p.watches[falsified] = append(watchers[:kept], watchers[i+1:]...)
			return w.clause &^ binaryFlag
		}
	}
	p.watches[falsified] = watchers[:kept]
	return none
}
