package sim

import (
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Passage is a flit of a protocol at one end of the network.
type Passage struct {
	Source fabric.TerminalID
	Header route.Header
	Sent   int32 // the cycle in which its head left the source
	IsHead bool
}

// Audit is a run of a protocol whose traffic was stopped, so that it has emptied unless it is deadlocked.
type Audit struct {
	Sent, Received []Passage
	// Early is a deadlock that was found under traffic, and Last one that was found afterwards.
	Early, Last       *Deadlock
	InFlight, Dropped int64
}

// AuditProtocol runs c for its cycles, and lets the network drain. It serves the tests that load designs from files.
func AuditProtocol(t *testing.T, c Config) Audit {
	e := must(newEngine(t.Context(), &c))(t)
	var audit Audit
	passage := func(f *flit) Passage {
		source := e.outside[e.sources[f.source].terminal]
		return Passage{Source: source, Header: e.queues.headerOf(f), Sent: f.sent, IsHead: f.isHead()}
	}
	e.trace = func(f *flit) { audit.Received = append(audit.Received, passage(f)) }
	run := func(cycles int) {
		for range cycles {
			for batch := range e.entering.due(e.now) {
				for i := range batch {
					audit.Sent = append(audit.Sent, passage(&batch[i]))
				}
			}
			e.steps(t, 1)
			if audit.Early == nil && e.now%7 == 0 {
				audit.Early = e.findDeadlock()
			}
		}
	}

	run(c.Cycles)
	e.horizon = 0
	for moved := int64(-1); moved != e.injected+e.delivered || e.inFlight() == 0 && !e.idle(); {
		moved = e.injected + e.delivered
		run(100)
		if moved == e.injected+e.delivered && e.inFlight() > 0 {
			run(1000) // far longer than all the rests on one way
		}
	}
	audit.Last = e.findDeadlock()
	audit.InFlight = e.inFlight()
	audit.Dropped = e.dropped
	if audit.InFlight == 0 {
		e.checkCreditsAreHome(t, must(newEngine(t.Context(), &c))(t))
	}
	return audit
}
