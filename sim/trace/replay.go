package trace

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"

	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/sim/internal/chunked"
)

// Placement says which terminal runs each rank.
type Placement string

const (
	// Packed puts rank r on terminal r, and so fills one router after another.
	Packed Placement = "packed"
	// Spread leaves equal gaps between the ranks, if there are terminals to spare.
	Spread Placement = "spread"
	// Random draws the terminals by the seed.
	Random Placement = "random"
)

// Machine turns a trace's bytes, nanoseconds and ranks into flits, cycles and terminals.
type Machine struct {
	FlitBytes  int
	CycleNanos float64
	// EagerBytes is the longest message whose send is done at once. That of a
	// longer one is done when the message has been received.
	EagerBytes int64
	Placement  Placement
}

// DefaultMachine has links of 32 bytes a nanosecond, and LogGOPSim's eager limit.
func DefaultMachine() Machine {
	return Machine{FlitBytes: 32, CycleNanos: 1, EagerBytes: 65535, Placement: Packed}
}

// Check reports the first setting that is out of range.
func (m Machine) Check() error {
	switch {
	case m.FlitBytes < 1 || m.FlitBytes > 1<<20:
		return fmt.Errorf("a flit has 1 to %d bytes, not %d", 1<<20, m.FlitBytes)
	case !(m.CycleNanos >= 0.001 && m.CycleNanos <= 1e6):
		return fmt.Errorf("a cycle lasts 0.001 to 1000000 nanoseconds, not %v", m.CycleNanos)
	case m.EagerBytes < 0:
		return fmt.Errorf("the eager limit is at least 0 bytes, not %d", m.EagerBytes)
	case m.Placement != Packed && m.Placement != Spread && m.Placement != Random:
		return fmt.Errorf("the placement is %s, %s or %s, not %q", Packed, Spread, Random, m.Placement)
	}
	return nil
}

func (m Machine) flits(bytes int64) int64 {
	return max((bytes+int64(m.FlitBytes)-1)/int64(m.FlitBytes), 1)
}

// Replay is a Workload for one run. If the trace can never finish, the run
// fails with an error that names the operations at fault.
func (t *Trace) Replay(m Machine, seed uint64) sim.Workload {
	return &replay{Trace: t, machine: m, seed: seed}
}

// lastCycle keeps the clock far from overflow.
const lastCycle int64 = 1 << 60

type stage uint8

const (
	held stage = iota // by a dependency or a busy cpu
	started
	finished // a send may be so before its message is through
)

// cpu runs one calc at a time. Sends need it too, for no time.
type cpu struct {
	rank int32
	id   uint16
}

type replay struct {
	*Trace
	machine  Machine
	seed     uint64
	terminal []int // by rank

	now     int64
	send    func(sim.Message)
	stages  []stage
	through []bool // by send: whether its message has left the network
	waits   []int32
	left    int
	ready   chunked.List[opID]
	cpus    queues[cpu] // the front of each is running
	timers  timers
	matcher *matcher
	// underWay holds each pair's messages in the order of sending. MPI lets none
	// overtake another, and adaptive routing would.
	underWay queues[[2]int32]
	sent     int  // how many that is
	most     int  // operations that may be under way
	full     bool // it has been crowded
}

func (r *replay) Start(terminals int) error {
	if err := r.machine.Check(); err != nil {
		return err
	}
	r.most = r.mostUnderWay(debug.SetMemoryLimit(-1))
	if err := r.fits(terminals); err != nil {
		return err
	}
	r.place(terminals)
	r.stages, r.through = make([]stage, r.ops.Len()), make([]bool, r.ops.Len())
	r.waits, r.left = r.needs(), r.ops.Len()
	r.matcher = newMatcher(r.Trace)
	for id, waits := range r.waits {
		if waits == 0 {
			r.ready.Add(opID(id))
		}
	}
	return nil
}

func (r *replay) fits(terminals int) error {
	if r.ranks > terminals {
		return fmt.Errorf("%v has %d ranks, and the network only %d terminals", r.Trace, r.ranks, terminals)
	}
	if r.opening > r.most {
		return r.tooCrowded()
	}
	flits := make([]int64, r.ranks)
	for _, o := range r.ops.All() {
		if o.kind != send {
			continue
		}
		flits[o.rank] += r.machine.flits(o.size)
		if flits[o.rank] > sim.MaxCycles {
			return fmt.Errorf("rank %d of %v sends more than the limit of %d flits; use larger flits", o.rank, r.Trace, sim.MaxCycles)
		}
	}
	return nil
}

func (r *replay) place(terminals int) {
	if r.machine.Placement == Random {
		r.terminal = rand.New(rand.NewPCG(r.seed, 0)).Perm(terminals)[:r.ranks]
		return
	}
	if r.machine.Placement == Packed {
		terminals = r.ranks
	}
	for rank := range r.ranks {
		r.terminal = append(r.terminal, int(int64(rank)*int64(terminals)/int64(r.ranks)))
	}
}

func (r *replay) Step(now int64, delivered []int, send func(sim.Message)) (int64, error) {
	r.now, r.send = now, send
	if now > lastCycle {
		return 0, fmt.Errorf("%v lasts longer than the limit of %d cycles", r.Trace, lastCycle)
	}
	for _, id := range delivered {
		r.deliver(opID(id))
	}
	for len(r.timers) > 0 && r.timers[0].at <= now {
		id := heap.Pop(&r.timers).(timer).op
		r.finish(id)
		r.cpus.pop(r.ops.At(id).processor())
		r.runCPU(r.ops.At(id).processor())
	}
	for i := int32(0); int(i) < r.ready.Len() && !r.crowded(); i++ {
		r.begin(*r.ready.At(i))
	}
	r.ready.Clear()
	switch {
	case r.crowded():
		return 0, r.tooCrowded()
	case len(r.timers) > 0:
		return r.timers[0].at, nil
	case r.left > 0 && r.sent == 0:
		return 0, r.explainStall()
	}
	return sim.Never, nil
}

// crowded reports whether too much has been under way. Operations that wait
// in one queue count as one, since each further one takes next to no memory.
func (r *replay) crowded() bool {
	r.full = r.full || r.sent+len(r.timers)+r.matcher.posted.keys()+r.matcher.unexpected.keys() > r.most
	return r.full
}

// mostUnderWay is lower than the limit if Go's memory limit leaves no room for so many.
func (t *Trace) mostUnderWay(memory int64) int {
	return int(min(max((memory-t.fixedBytes())/underWayBytes, maxUnderWay/16), maxUnderWay))
}

func (r *replay) tooCrowded() error {
	limit := fmt.Sprintf("the limit of %d operations under way at once", r.most)
	if r.most < maxUnderWay {
		limit += ", which the memory limit sets"
	}
	return fmt.Errorf("%v has more than %s: use fewer ranks, or fewer messages at a time", r.Trace, limit)
}

func (o operation) processor() cpu { return cpu{rank: o.rank, id: o.cpu} }

func (r *replay) begin(id opID) {
	o := r.ops.At(id)
	if o.kind == recv {
		r.start(id)
		if message, found := r.matcher.post(id); found {
			r.receive(id, message)
		}
	} else if _, busy := r.cpus.front(o.processor()); busy || !r.run(id) {
		r.cpus.push(o.processor(), id)
	}
}

// runCPU starts what waits for a cpu, up to the first operation that takes time.
func (r *replay) runCPU(c cpu) {
	for id, ok := r.cpus.front(c); ok && !r.crowded() && r.run(id); id, ok = r.cpus.front(c) {
		r.cpus.pop(c)
	}
}

// run starts a calc or a send, and reports whether its cpu is free again at once.
func (r *replay) run(id opID) bool {
	o := r.ops.At(id)
	r.start(id)
	if o.kind == send {
		r.sent++
		r.underWay.push([2]int32{o.rank, o.peer}, id)
		r.send(sim.Message{ID: int(id), Src: r.terminal[o.rank], Dst: r.terminal[o.peer], Flits: r.machine.flits(o.size)})
		if o.size <= r.machine.EagerBytes {
			r.finish(id)
		}
		return true
	}
	cycles := int64(math.Round(float64(o.size) / r.machine.CycleNanos))
	if cycles == 0 {
		r.finish(id)
		return true
	}
	heap.Push(&r.timers, timer{at: r.now + cycles, op: id})
	return false
}

func (r *replay) deliver(message opID) {
	r.through[message] = true
	pair := [2]int32{r.ops.At(message).rank, r.ops.At(message).peer}
	for id, ok := r.underWay.front(pair); ok && r.through[id]; id, ok = r.underWay.front(pair) {
		r.sent--
		r.underWay.pop(pair)
		if receive, found := r.matcher.arrive(id); found {
			r.receive(receive, id)
		}
	}
}

func (r *replay) receive(receive, message opID) {
	r.finish(receive)
	if r.stages[message] != finished {
		r.finish(message)
	}
}

func (r *replay) start(id opID) {
	r.stages[id] = started
	r.release(id, true)
}

func (r *replay) finish(id opID) {
	r.stages[id] = finished
	r.left--
	r.release(id, false)
}

func (r *replay) release(id opID, onStart bool) {
	for d := range r.dependents(id) {
		if d.onStart() != onStart {
			continue
		}
		r.waits[d.op()]--
		if r.waits[d.op()] == 0 {
			r.ready.Add(d.op())
		}
	}
}

// timer is the end of a calc.
type timer struct {
	at int64
	op opID
}

// timers is a heap with the earliest on top.
type timers []timer

func (h timers) Len() int      { return len(h) }
func (h timers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timers) Push(x any)   { *h = append(*h, x.(timer)) }

func (h timers) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].at, h[j].at), cmp.Compare(h[i].op, h[j].op)) < 0
}

func (h *timers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
