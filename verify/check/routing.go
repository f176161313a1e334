package check

import (
	"cmp"
	"context"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// Routing confirms that c holds for r, within the scope that r states. Unless
// ctx ends, an error wraps ErrRejected.
func Routing(ctx context.Context, c *Certificate, routing route.Routing) error {
	r := route.DesignOf(routing)
	if err := r.Check(); err != nil {
		return reject("%v", err)
	}
	if err := replay(ctx, c, r); err != nil || c.Floor == nil {
		return err
	}
	return c.Floor.confirm(ctx, r)
}

func replay(ctx context.Context, c *Certificate, r *route.Design) (err error) {
	// Evidence about a routed full mesh may number its buffers in either way, but never does so for rings.
	subject := ""
	if t := route.TableOf(r); t != nil && (route.MeshesOf(r) == nil || c.Subject == tableDigest(t)) {
		if c.Method != proofs.Bubble && c.Method != proofs.BubbleDrain && c.Method != proofs.Overlap {
			return cmp.Or(Table(ctx, c, t), c.Within(r.Scope))
		}
		subject = tableDigest(t)
	}
	w := newWalker(r)
	if subject == "" {
		if subject, err = w.digest(ctx); err != nil {
			return err
		}
	}
	if subject != c.Subject {
		return reject("the certificate was made for another routing")
	}
	switch c.Method {
	case Order, proofs.Drain, proofs.Escape, proofs.Bubble, proofs.BubbleDrain:
		err = w.proveByOrder(ctx, c)
	case proofs.Exhaustion:
		err = Exhaust(ctx, r)
	case proofs.Cycle:
		_, err = w.cycleBlocks(c.Packets)
	case proofs.Overlap:
		err = w.cyclesOverlap(c.Packets, c.Others)
	case proofs.Knot, proofs.Worms:
		err = w.packetsBlock(c)
	case proofs.Lost:
		if len(c.Packets) > 0 || smallBuffer(r) == nil {
			err = w.packetIsLost(c.Packets)
		}
	default:
		err = reject("there is no method %.40q", c.Method)
	}
	return cmp.Or(err, c.Within(r.Scope))
}
