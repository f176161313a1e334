package sim

// pace is a token bucket on the detours that each router starts.
//
// A source sees only a detour's first link, and yields there to the second hops
// of others. Left alone, the pairs with most detours fill those links and starve
// the rest, however many detours OFC opens for them. A detour uses two links, so
// a router that starts more than half a flit a cycle on each of its own is
// taking another's share.
type pace struct {
	burst cycle // how long unused tokens are kept
}

// linkRate is a link's half flit a cycle, in the units of a bucket.
const linkRate = 128

// bucket counts tokens. A router has one for each of its meshes.
type bucket struct{ rate, spent int64 }

func newPace(r *detours, c *Config) *pace {
	rate := int64(linkRate)
	packet := c.LongestPacket()
	// Small buffers leave gaps on the links. With no slack for those, one source bears all the loss.
	if c.OFC == Leased || r.routing != nil && r.routing.Shape().DetourLanes {
		rate--
	}
	for _, m := range r.all {
		m.buckets = make([]bucket, m.size)
		for a := range m.size {
			links := int64(0)
			for b := range m.size {
				if m.link(a, b) != noLink {
					links++
				}
			}
			m.buckets[a].rate = max(links-1, 1) * rate
		}
	}
	return &pace{2*(r.longestLocal()-1) + 2*cycle(packet)}
}

func (b *bucket) exceeded(now cycle) bool { return b.spent >= int64(now+1)*b.rate }

// charge forgets the tokens from before the cycle since.
func (b *bucket) charge(since cycle, flits int64) {
	b.spent = max(b.spent, int64(since)*b.rate) + 2*linkRate*flits
}
