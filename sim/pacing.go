package sim

// pacing is a token bucket on the detours that each router starts.
//
// A source sees only a detour's first link, and yields there to the second hops
// of others. Left alone, the pairs with most detours fill those links and starve
// the rest, however many detours OFC opens for them. A detour uses two links, so
// a router that starts more than half a flit a cycle on each of its own is
// taking another's share.
type pacing struct {
	burst cycle // how long unused tokens are kept
}

// linkRate is a link's half flit a cycle, in the units of a bucket.
const linkRate = 128

// bucket counts tokens. A router has one for each of its meshes.
type bucket struct{ rate, spent int64 }

// newPacing gives the routers of every mesh their buckets.
func newPacing(r *detourRouter, packet int32, smallBuffers bool) *pacing {
	rate := int64(linkRate)
	// Small buffers leave gaps on the links. With no slack for those, one source bears all the loss.
	if smallBuffers {
		rate--
	}
	for _, m := range r.all {
		m.buckets = make([]bucket, m.size)
		for place := range m.size {
			m.buckets[place].rate = max(m.linksFrom(place)-1, 1) * rate
		}
	}

	roundTrip := 2 * (r.longestLocal() - 1)
	return &pacing{burst: roundTrip + 2*packet}
}

func (b *bucket) exceeded(now cycle) bool { return b.spent >= int64(now+1)*b.rate }

// charge forgets the tokens from before the cycle since.
func (b *bucket) charge(since cycle, flits int64) {
	b.spent = max(b.spent, int64(since)*b.rate) + 2*linkRate*flits
}
