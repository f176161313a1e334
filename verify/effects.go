package verify

import (
	"fmt"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// sentOn is what has been caused in one queue. Packets for one host come together, so maps by queue stay in the cache.
type sentOn struct {
	headers map[route.Header]bool
	batches map[int32]bool
}

// effects gathers the packets that have to be sent before a queue can move, and have yet to be unfolded.
type effects struct {
	*explorer
	known   map[route.Buffer]sentOn
	due     senders
	batches []route.Batch
}

func newEffects(x *explorer) *effects {
	return &effects{explorer: x, known: map[route.Buffer]sentOn{}, due: senders{}}
}

// add notes what the packets of j cause in each queue that they reach.
func (e *effects) add(j *journeys) error {
	e.batches = e.routing.Messages.Causes(e.batches[:0], j.header)
	for s := len(j.sources); s < len(j.states) && len(e.batches) > 0; s++ {
		if here := j.states[s]; e.buffers.IsQueue(here.buffer) && !here.cutOff {
			if err := e.addInQueue(j, int32(s)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *effects) addInQueue(j *journeys, s int32) error {
	queue := j.states[s].buffer
	known, seen := e.known[queue]
	if !seen {
		known = sentOn{headers: map[route.Header]bool{}, batches: map[int32]bool{}}
		e.known[queue] = known
	}
	var cause *check.Packet
	for _, batch := range e.batches {
		if batch.Number != 0 && known.batches[batch.Number] {
			continue
		}
		known.batches[batch.Number] = true
		for _, h := range batch.Headers {
			if known.headers[h] {
				continue
			}
			if uint(h.Dest) >= uint(len(e.fabric.Terminals())) {
				return fmt.Errorf("the routing has a packet cause one for terminal %d, which does not exist", h.Dest)
			}
			if cause == nil {
				cause = new(j.packet(s))
			}
			known.headers[h] = true
			e.due[h] = append(e.due[h], sender{terminal: j.header.Dest, cause: cause})
		}
	}
	return nil
}
