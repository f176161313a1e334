package check

import (
	"context"
	"iter"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Flat is a design that lists all that is sent at any time, as that of a bundle does. The list includes
// what sinks cause and the own copies of multicast packets, so a terminal may send to itself.
type Flat interface {
	route.Described
	// SentTo yields each header for dst that has senders, with those. For fabric.NoTerminal it yields the groups.
	SentTo(dst fabric.TerminalID) iter.Seq2[route.Header, []fabric.TerminalID]
	// Sends reports whether src is a sender of h.
	Sends(src fabric.TerminalID, h route.Header) bool
}

func newFlatWalker(flat Flat) *walker {
	w := newWalker(route.DesignOf(flat))
	w.flat = flat
	return w
}

// UnsealedFlat is Routing for evidence without a digest, which comes in one file with its design.
func UnsealedFlat(ctx context.Context, c *Certificate, flat Flat) error {
	w := newFlatWalker(flat)
	if err := w.design.Check(); err != nil {
		return reject("%v", err)
	}
	if err := c.Method.suitsFlowControl(w.design); err != nil {
		return err
	}
	return w.confirm(ctx, c)
}
