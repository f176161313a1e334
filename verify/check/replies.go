package check

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// A reply is a message like any other, and every proof follows it as one. But version 1 of the certificate format
// knew only replies, and took a request and its reply for one journey. This file keeps such certificates valid:
//
//   - A counterexample need not name the reply. A path that enters a request's queue goes on as the reply.
//   - The digest, and the search for a way by which a lost packet arrives, go on from a request to its reply at once.

func hasReplies(design *route.Design) bool {
	return design.Messages != nil && design.Messages.OnlyReplies
}

// unnamedReply is the start of the reply to a request at p, in a design that has no other messages.
func (w *walker) unnamedReply(p position) (position, bool) {
	if !hasReplies(w.design) {
		return position{}, false
	}
	for _, batch := range w.causedAt(p) {
		source := batch.Sender(w.fabric, p.header.Dest)
		if len(batch.Headers) > 0 && !batch.Outside && source != fabric.NoTerminal {
			return p.awaiting(sentPacket{source: source, header: batch.Headers[0]}), true
		}
	}
	return position{}, false
}

// walkRoundTrips is a walk with this visitor. Where there are unnamed replies, it shows the whole walk of
// a reply in place of the queued request, and so leaves nothing queued.
func (w *walker) walkRoundTrips(visit visitor) walkFunc {
	if !hasReplies(w.design) {
		return func(starts []position) ([]position, error) { return w.walk(starts, visit) }
	}

	replies := newWalker(w.design)
	visitOrReply := func(p position, next []position) ([]position, error) {
		reply, isRequest := w.unnamedReply(p)
		if !isRequest {
			return visit(p, next)
		}
		_, err := replies.walkOn([]position{reply}, visit)
		return nil, err
	}
	return func(starts []position) ([]position, error) {
		replies.seen.clear()
		_, err := w.walk(starts, visitOrReply)
		return nil, err
	}
}
