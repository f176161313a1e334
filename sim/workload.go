package sim

import (
	"fmt"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/sim/internal/chunked"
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

// Message is cut into packets of Config.Packet flits, of which the last may be
// shorter. A terminal sends its messages one after another.
type Message struct {
	ID       int // the Workload's own
	Src, Dst int
	Flits    int64 // at least 1
}

// work feeds a Workload's messages to the sources of the first class.
type work struct {
	e         *engine
	workload  Workload
	send      func(Message)
	wake      int64
	skipped   int64 // idle cycles that the engine's clock has not counted
	messages  chunked.List[message]
	unused    []int32
	queues    [][]int32 // by terminal: messages not yet cut up in full
	delivered []int
	err       error
}

type message struct {
	Message
	created cycle
	uncut   int64 // flits; Message.Flits counts down those still to arrive
}

func newWork(e *engine, workload Workload) (*work, error) {
	w := &work{e: e, workload: workload, queues: make([][]int32, e.hosts)}
	w.send = w.post
	return w, workload.Start(int(e.hosts))
}

func (w *work) underWay() int { return w.messages.Len() - len(w.unused) }

func (w *work) done() bool { return w.wake == Never && w.underWay() == 0 }

func (w *work) step() error {
	now := int64(w.e.now) + w.skipped
	if w.wake > now && len(w.delivered) == 0 && w.underWay() == 0 && w.e.idle() {
		w.skipped += w.wake - now
		now = w.wake
	}
	if w.err != nil || len(w.delivered) == 0 && w.wake != now {
		return w.err
	}
	wake, err := w.workload.Step(now, w.delivered, w.send)
	if err != nil {
		return err
	}
	w.wake, w.delivered = wake, w.delivered[:0]
	if wake != Never {
		w.wake = max(wake, now+1)
	}
	return w.err
}

// idle reports whether nothing at all is due, so that time may pass unseen.
func (e *engine) idle() bool {
	return e.inFlight() == 0 && e.leaving.empty() && e.credits.empty() && e.ready.empty() &&
		(e.ofc == nil || e.ofc.idle()) && (e.queues == nil || len(e.queues.occupied) == 0)
}

func (w *work) post(m Message) {
	if hosts := len(w.queues); m.Src < 0 || m.Src >= hosts || m.Dst < 0 || m.Dst >= hosts || m.Flits < 1 {
		w.err = fmt.Errorf("no message has %d flits and goes from terminal %d to %d of %d", m.Flits, m.Src, m.Dst, hosts)
		return
	}
	if packet := int64(w.e.classes[0].packet); w.e.flow == route.Bubble {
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
	if s := &w.e.sources[m.Src]; s.created == forever {
		w.nextPacket(s)
		w.e.wake(int32(m.Src), w.e.now)
	}
}

func (w *work) nextPacket(s *source) {
	queue := w.queues[s.terminal]
	if len(queue) == 0 {
		s.created = forever
		return
	}
	m := w.messages.At(queue[0])
	s.message = queue[0]
	s.created = m.created
	s.dst = int32(m.Dst)
	s.unsent = uint16(min(m.uncut, int64(w.e.classes[0].packet)))
	m.uncut -= int64(s.unsent)
	if m.uncut == 0 {
		w.queues[s.terminal] = queue[1:]
	}
	ok := w.e.listed == nil || s.terminal == s.dst || w.e.sends(s.terminal, s.dst)
	if r := w.e.relation; r != nil && ok {
		s.tag, ok = r.label(s.terminal, s.dst)
	}
	if !ok {
		w.fail(s.terminal, s.dst)
	}
}

func (w *work) receive(f *flit) {
	m := w.messages.At(f.message)
	m.Flits--
	if m.Flits == 0 {
		w.delivered = append(w.delivered, m.ID)
		w.unused = append(w.unused, f.message)
	}
}

func (w *work) lose(f *flit) { w.fail(f.source, f.dst) }

func (w *work) fail(src, dst int32) {
	w.err = fmt.Errorf("the workload cannot finish: the routing has no way from terminal %s to %s", w.e.terminalName(src), w.e.terminalName(dst))
}

// outsideTime turns the engine's clock into the Workload's. It is right for
// cycles since the network was last idle.
func (e *engine) outsideTime(at cycle) int64 {
	if e.work == nil {
		return int64(at)
	}
	return int64(at) + e.work.skipped
}
