package sim

// pace is a token bucket on the detours that each router starts.
//
// A source sees only a detour's first link, and yields there to the second hops
// of others. Left alone, the pairs with most detours fill those links and starve
// the rest, however many detours OFC opens for them. A detour uses two links, so
// a router that starts more than half a flit a cycle on each of its own is
// taking another's share.
type pace struct {
	burst   cycle // how long unused tokens are kept
	routers []bucket
}

// bucket counts in half flits.
type bucket struct{ rate, spent int64 }

func newPace(n *network, burst cycle) *pace {
	p := &pace{burst, make([]bucket, n.routers)}
	for a := range n.routers {
		links := int64(0)
		for b := range n.routers {
			if n.exists(a*n.routers + b) {
				links++
			}
		}
		p.routers[a].rate = max(links-1, 1)
	}
	return p
}

func (p *pace) exceeded(router int32, now cycle) bool {
	b := p.routers[router]
	return b.spent >= int64(now+1)*b.rate
}

func (p *pace) charge(router int32, now cycle, flits int64) {
	b := &p.routers[router]
	b.spent = max(b.spent, int64(now-p.burst)*b.rate) + 2*flits
}
