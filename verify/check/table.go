package check

import (
	"context"
	"math/bits"

	"github.com/boomgate/boomgate/route"
)

// A full-mesh table of n routers has up to n³ detours, too many to walk one at a time. This file replays the
// arguments that apply to one on its bit masks. A route has at most two hops, so only a detour makes a buffer wait.

// Table confirms that c holds for the full-mesh table t. Unless ctx ends, an error wraps ErrRejected.
func Table(ctx context.Context, c *Certificate, t *route.Table) error {
	if !isSubject(c, t) {
		return reject("the certificate was made for another table")
	}
	return UnsealedTable(ctx, c, t)
}

// UnsealedTable is Table for evidence without a digest.
func UnsealedTable(ctx context.Context, c *Certificate, t *route.Table) error {
	confirm := c.Method.argument().confirmTable
	if confirm == nil {
		return reject("the method %.40q does not apply to a full-mesh table", c.Method)
	}
	return confirm(ctx, c, t)
}

// isSubject compares the routes, and also the numberings if both sides have one.
func isSubject(c *Certificate, t *route.Table) bool {
	if c.Subject != tableDigest(t) {
		return false
	}
	bothAreNumbered := c.Ranks != "" && t.Numbering() != nil
	return !bothAreNumbered || c.Ranks == ranksDigest(t)
}

// tableOrder: every pair has a route, and every detour goes forward in the order.
func tableOrder(ctx context.Context, c *Certificate, t *route.Table) error {
	for src := range t.Routers() {
		for dst := range t.Routers() {
			if lacksRoute(t, src, dst) {
				return reject("router %d has no route to router %d", src, dst)
			}
		}
	}
	if err := planIsSafe(route.DesignOf(t)); err != nil {
		return err
	}

	exists := func(b route.Buffer) bool { return isChannel(t, b) }
	if _, err := places(c.Order, t.Routers()*t.Routers(), exists); err != nil {
		return err
	}
	return detoursGoForward(ctx, c.Order, t)
}

// channelsPerPoll is how many channels are checked between two looks at the context, which takes a lock.
const channelsPerPoll = 4096

// detoursGoForward goes through the order from the back. Whatever may follow a channel must have been passed by then.
func detoursGoForward(ctx context.Context, channels []route.Buffer, t *route.Table) error {
	words := t.Words()
	passed := make([]uint64, t.Routers()*words) // for each router, a mask of its channels
	onward := make([]uint64, words)
	for i := len(channels) - 1; i >= 0; i-- {
		if i%channelsPerPoll == 0 && ctx.Err() != nil {
			return ctx.Err()
		}

		src, via := endsOf(t, channels[i])
		t.Onward(onward, src, via)
		for k, word := range onward {
			earlier := word &^ passed[via*words+k]
			if earlier != 0 {
				dst := 64*k + bits.TrailingZeros64(earlier)
				return reject("the detour %d→%d→%d goes backwards in the order", src, via, dst)
			}
		}
		passed[src*words+via/64] |= 1 << (via % 64)
	}
	return nil
}

// tableCycle: a legal detour leads from each channel of the cycle into the next.
func tableCycle(_ context.Context, c *Certificate, t *route.Table) error {
	channels := c.Order
	if len(channels) == 0 {
		return reject("the cycle is empty")
	}

	for i, b := range channels {
		next := channels[(i+1)%len(channels)]
		if !isLegalDetour(t, b, next) {
			return reject("no legal detour takes buffer %d and then buffer %d", b, next)
		}
	}
	return nil
}

// tableLost: a pair has no route, or the OFC plan leaves its channel no room for an ordinary packet.
func tableLost(_ context.Context, c *Certificate, t *route.Table) error {
	if len(c.Packets) != 1 {
		return reject("one lost packet is needed, not %d", len(c.Packets))
	}
	src := int(c.Packets[0].Source)
	dst := int(c.Packets[0].Dest)
	if min(src, dst) < 0 || max(src, dst) >= t.Routers() {
		return reject("the table has no pair %d→%d", src, dst)
	}

	if lacksRoute(t, src, dst) || lacksRoom(t, src, dst) {
		return nil
	}
	return reject("packets from %d do reach %d", src, dst)
}

func lacksRoute(t *route.Table, src, dst int) bool {
	needsOne := src != dst && !t.Failed(src) && !t.Failed(dst)
	return needsOne && !t.Linked(src, dst) && len(t.Via(nil, src, dst)) == 0
}

func lacksRoom(t *route.Table, src, dst int) bool {
	return t.Plan() != nil && t.Linked(src, dst) && budgetOf(t.Plan()).spare(src, dst) < 0
}

func isLegalDetour(t *route.Table, first, second route.Buffer) bool {
	if !isChannel(t, first) || !isChannel(t, second) {
		return false
	}
	src, via := endsOf(t, first)
	from, dst := endsOf(t, second)
	return via == from && t.Legal(src, via, dst)
}

func isChannel(t *route.Table, b route.Buffer) bool {
	return b >= 0 && int(b) < t.Routers()*t.Routers() && t.Linked(endsOf(t, b))
}

// endsOf gives the routers of the channel that has buffer b.
func endsOf(t *route.Table, b route.Buffer) (from, to int) {
	return int(b) / t.Routers(), int(b) % t.Routers()
}
