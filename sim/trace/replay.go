package trace

import (
	"container/heap"
	"fmt"
	"runtime/debug"

	"github.com/boomgate/boomgate/internal/chunked"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/mpi"
	"github.com/boomgate/boomgate/sim"
)

// Replay is a Workload for one run. If the trace can never finish, the run
// fails with an error that names the operations at fault.
func (t *Trace) Replay(m Machine, seed uint64) sim.Workload {
	return &replay{Program: t.program(), machine: m, seed: seed}
}

// lastCycle keeps the clock far from overflow.
const lastCycle int64 = 1 << 60

// stage is how far an operation has got.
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

func processorOf(o *mpi.Operation) cpu { return cpu{rank: o.Rank, id: o.CPU} }

// pair is the sender and the receiver of a message.
type pair struct{ src, dst int32 }

func pairOf(o *mpi.Operation) pair { return pair{src: o.Rank, dst: o.Peer} }

// replay is the state of one run of a trace.
type replay struct {
	*mpi.Program
	machine  Machine
	seed     uint64
	terminal []int // by rank

	// Of the current Step.
	now  int64
	send func(sim.Message)

	stages     []stage // by operation
	waits      []int32 // by operation: the dependencies that still hold it back
	unfinished int
	ready      chunked.List[mpi.OpID] // operations that nothing holds back any more
	cpus       queues[cpu]            // the front of each is running
	timers     timers

	// inFlight holds each pair's messages in the order of sending, and the matcher sees them in that
	// order. MPI lets none overtake another, and adaptive routing would.
	inFlight      queues[pair]
	inFlightCount int
	delivered     []bool // by send: its message has left the network
	matcher       *matcher

	underWayLimit int
	wasOverLimit  bool
}

// Start implements sim.Workload.
func (r *replay) Start(terminals int) error {
	if err := r.machine.Check(); err != nil {
		return err
	}
	memoryLimit := debug.SetMemoryLimit(-1) // which only asks
	r.underWayLimit = mostUnderWay(r.Program, memoryLimit)
	if err := r.checkFits(terminals); err != nil {
		return err
	}

	r.terminal = r.machine.place(r.Ranks(), terminals, r.seed)
	r.stages = make([]stage, r.Len())
	r.delivered = make([]bool, r.Len())
	r.waits = r.CountWaits()
	r.unfinished = r.Len()
	r.matcher = newMatcher(r.Program)
	for id, waits := range r.waits {
		if waits == 0 {
			r.ready.Add(mpi.OpID(id))
		}
	}
	return nil
}

// checkFits refuses what can be seen to be too large before the run.
func (r *replay) checkFits(terminals int) error {
	if r.Ranks() > terminals {
		return fmt.Errorf("%v has %d ranks, and the network only %d terminals", r.Program, r.Ranks(), terminals)
	}
	if r.Opening() > r.underWayLimit {
		return r.tooMuchUnderWay()
	}

	flits := make([]int64, r.Ranks())
	for _, o := range r.Ops() {
		if o.Kind != mpi.Send {
			continue
		}
		flits[o.Rank] += r.machine.flits(o.Size)
		if flits[o.Rank] > limits.Cycles {
			return fmt.Errorf("rank %d of %v sends more than the limit of %d flits; use larger flits",
				o.Rank, r.Program, limits.Cycles)
		}
	}
	return nil
}

// Step implements sim.Workload. It finishes what has arrived or is due, and begins all that this sets free.
func (r *replay) Step(now int64, delivered []int, send func(sim.Message)) (int64, error) {
	if now > lastCycle {
		return 0, fmt.Errorf("%v lasts longer than the limit of %d cycles", r.Program, lastCycle)
	}
	r.now = now
	r.send = send

	for _, id := range delivered {
		r.deliver(mpi.OpID(id))
	}
	for len(r.timers) > 0 && r.timers[0].at <= now {
		due := heap.Pop(&r.timers).(timer)
		r.endCalc(due.op)
	}
	// The list grows as operations finish.
	for i := int32(0); int(i) < r.ready.Len() && !r.overLimit(); i++ {
		r.begin(*r.ready.At(i))
	}
	r.ready.Clear()

	switch {
	case r.overLimit():
		return 0, r.tooMuchUnderWay()
	case len(r.timers) > 0:
		return r.timers[0].at, nil
	case r.unfinished > 0 && r.inFlightCount == 0:
		return 0, r.explainStall()
	}
	return sim.Never, nil
}

// overLimit reports whether too much has ever been under way. Operations that wait
// in one queue count as one, since each further one takes next to no memory.
func (r *replay) overLimit() bool {
	underWay := r.inFlightCount + len(r.timers) + r.matcher.posted.keys() + r.matcher.unexpected.keys()
	if underWay > r.underWayLimit {
		r.wasOverLimit = true
	}
	return r.wasOverLimit
}

// mostUnderWay is lower than the limit if so much memory leaves no room for so many.
func mostUnderWay(p *mpi.Program, memory int64) int {
	const least = maxUnderWay / 16 // Go's memory limit is soft, so a modest run may always try
	affordable := (memory - fixedBytes(p)) / underWayBytes
	return int(min(max(affordable, least), maxUnderWay))
}

func (r *replay) tooMuchUnderWay() error {
	limit := fmt.Sprintf("the limit of %d operations under way at once", r.underWayLimit)
	if r.underWayLimit < maxUnderWay {
		limit += ", which the memory limit sets"
	}
	return fmt.Errorf("%v has more than %s: use fewer ranks, or fewer messages at a time", r.Program, limit)
}

// begin takes up an operation that no dependency holds back.
func (r *replay) begin(id mpi.OpID) {
	o := r.Op(id)
	if o.Kind == mpi.Recv {
		r.start(id)
		if message, found := r.matcher.post(id); found {
			r.receive(id, message)
		}
		return
	}

	_, busy := r.cpus.front(processorOf(o))
	if !busy {
		busy = r.run(id)
	}
	if busy {
		r.cpus.push(processorOf(o), id)
	}
}

// endCalc finishes a calc, and runs what waits for its cpu, up to the first operation that takes time.
func (r *replay) endCalc(id mpi.OpID) {
	r.finish(id)
	c := processorOf(r.Op(id))
	busy := false
	for !busy {
		r.cpus.pop(c)
		next, ok := r.cpus.front(c)
		if !ok || r.overLimit() {
			return
		}
		busy = r.run(next)
	}
}

// run starts a calc or a send, and reports whether it keeps its cpu busy.
func (r *replay) run(id mpi.OpID) (busy bool) {
	o := r.Op(id)
	r.start(id)
	if o.Kind == mpi.Send {
		r.inFlightCount++
		r.inFlight.push(pairOf(o), id)
		r.send(sim.Message{
			ID:    int(id),
			Src:   r.terminal[o.Rank],
			Dst:   r.terminal[o.Peer],
			Flits: r.machine.flits(o.Size),
		})
		if o.Size <= r.machine.EagerBytes {
			r.finish(id)
		}
		return false
	}

	cycles := r.machine.cycles(o.Size)
	if cycles == 0 {
		r.finish(id)
		return false
	}
	heap.Push(&r.timers, timer{at: r.now + cycles, op: id})
	return true
}

// deliver takes a message from the network, and matches all of its pair's that no earlier one holds up.
func (r *replay) deliver(message mpi.OpID) {
	r.delivered[message] = true
	p := pairOf(r.Op(message))
	for {
		earliest, ok := r.inFlight.front(p)
		if !ok || !r.delivered[earliest] {
			return
		}
		r.inFlightCount--
		r.inFlight.pop(p)
		if receive, found := r.matcher.arrive(earliest); found {
			r.receive(receive, earliest)
		}
	}
}

// receive finishes a receive, and its send if that was not eager.
func (r *replay) receive(receive, message mpi.OpID) {
	r.finish(receive)
	if r.stages[message] != finished {
		r.finish(message)
	}
}

func (r *replay) start(id mpi.OpID) {
	r.stages[id] = started
	r.release(id, true)
}

func (r *replay) finish(id mpi.OpID) {
	r.stages[id] = finished
	r.unfinished--
	r.release(id, false)
}

// release tells those that wait for an operation's start, or else those that wait for its end.
func (r *replay) release(id mpi.OpID, onStart bool) {
	for d := range r.Dependents(id) {
		if d.OnStart() != onStart {
			continue
		}
		r.waits[d.Op()]--
		if r.waits[d.Op()] == 0 {
			r.ready.Add(d.Op())
		}
	}
}
