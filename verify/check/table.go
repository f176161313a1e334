package check

import (
	"context"
	"math/bits"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

// Table confirms that c holds for the full-mesh table t. Unless ctx ends, an
// error wraps ErrRejected.
func Table(ctx context.Context, c *Certificate, t *route.Table) error {
	if c.Subject != tableDigest(t) || c.Ranks != "" && t.Numbering() != nil && c.Ranks != ranksDigest(t) {
		return reject("the certificate was made for another table")
	}
	switch c.Method {
	case Order:
		for src := range t.Routers() {
			for dst := range t.Routers() {
				if stranded(t, src, dst) {
					return reject("router %d has no route to router %d", src, dst)
				}
			}
		}
		if err := planIsSafe(route.DesignOf(t)); err != nil {
			return err
		}
		return detoursClimb(ctx, c.Order, t)
	case proofs.Cycle:
		return detoursCircle(c.Order, t)
	case proofs.Lost:
		return pairIsLost(c.Packets, t)
	}
	return reject("the method %.40q does not apply to a full-mesh table", c.Method)
}

func isChannel(t *route.Table, b route.Buffer) bool {
	n := t.Routers()
	return b >= 0 && int(b) < n*n && t.Linked(int(b)/n, int(b)%n)
}

// detoursClimb goes through the order from the back. Whatever may follow a
// channel must have been passed by then.
func detoursClimb(ctx context.Context, order []route.Buffer, t *route.Table) error {
	n, words := t.Routers(), t.Words()
	if _, err := places(order, n*n, func(b route.Buffer) bool { return isChannel(t, b) }); err != nil {
		return err
	}
	later := make([]uint64, n*words)
	onward := make([]uint64, words)
	for i := len(order) - 1; i >= 0; i-- {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		src, via := int(order[i])/n, int(order[i])%n
		t.Onward(onward, src, via)
		for w, word := range onward {
			if early := word &^ later[via*words+w]; early != 0 {
				return reject("the detour %d→%d→%d goes backwards in the order", src, via, 64*w+bits.TrailingZeros64(early))
			}
		}
		later[src*words+via/64] |= 1 << (via % 64)
	}
	return nil
}

func detoursCircle(cycle []route.Buffer, t *route.Table) error {
	if len(cycle) == 0 {
		return reject("the cycle is empty")
	}
	n := t.Routers()
	for i, b := range cycle {
		next := cycle[(i+1)%len(cycle)]
		if !isChannel(t, b) || !isChannel(t, next) || int(b)%n != int(next)/n || !t.Legal(int(b)/n, int(b)%n, int(next)%n) {
			return reject("no legal detour takes buffer %d and then buffer %d", b, next)
		}
	}
	return nil
}

func stranded(t *route.Table, src, dst int) bool {
	return src != dst && !t.Failed(src) && !t.Failed(dst) && !t.Linked(src, dst) && len(t.Via(nil, src, dst)) == 0
}

// pairIsLost accepts a pair with no route, or a channel that the OFC plan
// leaves without room for an ordinary packet.
func pairIsLost(packets []Packet, t *route.Table) error {
	if len(packets) != 1 {
		return reject("one lost packet is needed, not %d", len(packets))
	}
	src := int(packets[0].Source)
	dst := int(packets[0].Dest)
	if min(src, dst) < 0 || max(src, dst) >= t.Routers() {
		return reject("the table has no pair %d→%d", src, dst)
	}
	if stranded(t, src, dst) || t.Plan() != nil && t.Linked(src, dst) && budgetOf(t.Plan()).spare(src, dst) < 0 {
		return nil
	}
	return reject("packets from %d do reach %d", src, dst)
}
