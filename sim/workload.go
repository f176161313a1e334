package sim

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/chunked"
	"github.com/boomgate/boomgate/route"
)

// Never is the wake-up time of a Workload that only waits for deliveries.
const Never int64 = -1

// Workload is closed-loop traffic: what it sends depends on what has arrived.
// It serves one run. Cycles in which the network is empty cost nothing.
type Workload interface {
	// Start tells it how many terminals there are. They are numbered from 0,
	// router by router, leaving out those of failed routers.
	Start(terminals int) error

	// Step is called in cycle 0, in the cycle that it last asked to wake in, and
	// in each cycle in which messages arrived in full. It is lent their IDs,
	// and may call send before it returns. The run ends once it has answered
	// Never with no message under way.
	Step(now int64, delivered []int, send func(Message)) (wake int64, err error)
}

// Message is cut into packets of Config.Packet flits, or of the length that a protocol states, of which the last
// may be shorter. A terminal sends its messages one after another.
type Message struct {
	ID       int // the Workload's own
	Src, Dst int
	Flits    int64 // at least 1
}

// workloadState feeds a Workload's messages to the sources of the first class.
type workloadState struct {
	e         *engine
	workload  Workload
	send      func(Message) // post, bound once
	wake      int64
	skipped   int64 // idle cycles that the engine's clock has not counted
	messages  chunked.List[message]
	unused    []int32   // places in messages
	queues    [][]int32 // by terminal: messages not yet cut up in full
	delivered []int
	err       error
}

// message is a Message that is under way.
type message struct {
	Message
	created cycle
	uncut   int64 // flits; Message.Flits counts down those still to arrive
}

func newWorkloadState(e *engine, workload Workload) (*workloadState, error) {
	w := &workloadState{e: e, workload: workload, queues: make([][]int32, e.hosts)}
	w.send = w.post
	return w, workload.Start(int(e.hosts))
}

func (w *workloadState) underWay() int { return w.messages.Len() - len(w.unused) }

func (w *workloadState) done() bool { return w.wake == Never && w.underWay() == 0 }

// step calls the Workload if it is due, and skips to then if the network is idle.
func (w *workloadState) step() error {
	now := int64(w.e.now) + w.skipped
	hasNews := len(w.delivered) > 0
	if w.wake > now && !hasNews && w.underWay() == 0 && w.e.idle() {
		w.skipped += w.wake - now
		now = w.wake
	}
	if w.err != nil || !hasNews && w.wake != now {
		return w.err
	}

	wake, err := w.workload.Step(now, w.delivered, w.send)
	if err != nil {
		return err
	}
	w.delivered = w.delivered[:0]
	w.wake = wake
	if wake != Never {
		w.wake = max(wake, now+1)
	}
	return w.err
}

// idle reports whether nothing at all is due, so that time may pass unseen.
func (e *engine) idle() bool {
	if e.ofc != nil && !e.ofc.idle() || e.queues != nil && !e.queues.isIdle() {
		return false
	}
	return e.inFlight() == 0 && e.leaving.empty() && e.credits.empty() && e.ready.empty()
}

// post queues a message at its source.
func (w *workloadState) post(m Message) {
	hosts := len(w.queues)
	if min(m.Src, m.Dst) < 0 || max(m.Src, m.Dst) >= hosts || m.Flits < 1 {
		w.err = fmt.Errorf("no message has %d flits and goes from terminal %d to %d of %d", m.Flits, m.Src, m.Dst, hosts)
		return
	}
	if w.e.flowControl == route.Bubble {
		packet := int64(w.e.classes[0].packet)
		m.Flits += (packet - m.Flits%packet) % packet // every packet takes the room of the longest
	}

	slot := int32(w.messages.Len())
	if last := len(w.unused) - 1; last >= 0 {
		slot = w.unused[last]
		w.unused = w.unused[:last]
	} else {
		w.messages.Add(message{})
	}
	*w.messages.At(slot) = message{Message: m, created: w.e.now, uncut: m.Flits}
	w.queues[m.Src] = append(w.queues[m.Src], slot)

	s := &w.e.sources[m.Src]
	if s.created == forever {
		w.nextPacket(s)
		w.e.wake(int32(m.Src), w.e.now)
	}
}

// nextPacket cuts the next packet of a source from its first message.
func (w *workloadState) nextPacket(s *source) {
	queue := w.queues[s.terminal]
	if len(queue) == 0 {
		s.created = forever
		return
	}
	m := w.messages.At(queue[0])
	s.message = queue[0]
	s.created = m.created
	s.dst = int32(m.Dst)
	isListed := w.e.listed == nil || s.terminal == s.dst || w.e.sends(s.terminal, s.dst)
	if !isListed || !w.e.tagPacket(s) {
		w.fail(s.terminal, s.dst)
		s.created = forever
		return
	}

	packet := w.e.classes[0].packet
	if q := w.e.queues; q != nil && s.terminal != s.dst {
		packet = q.lengthOf(0, q.packetOf(s).Header)
	}
	s.unsent = uint16(min(m.uncut, int64(packet)))
	m.uncut -= int64(s.unsent)
	if m.uncut == 0 {
		w.queues[s.terminal] = queue[1:]
	}
}

func (w *workloadState) receive(f *flit) {
	m := w.messages.At(f.message)
	m.Flits--
	if m.Flits == 0 {
		w.delivered = append(w.delivered, m.ID)
		w.unused = append(w.unused, f.message)
	}
}

// fail ends the run, since a message can never arrive.
func (w *workloadState) fail(src, dst int32) {
	w.err = fmt.Errorf("the workload cannot finish: the routing has no way from terminal %s to %s",
		w.e.terminalName(src), w.e.terminalName(dst))
}

// outsideTime turns the engine's clock into the Workload's. It is right for
// cycles since the network was last idle.
func (e *engine) outsideTime(at cycle) int64 {
	if e.workload == nil {
		return int64(at)
	}
	return int64(at) + e.workload.skipped
}
