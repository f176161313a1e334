package demand

import "slices"

// An edge demands that its channel `to` outranks the channel it leaves by gap:
// 1 for a legal detour, and 0, backwards, for an illegal one.
type edge struct {
	to, gap int32
	reason  int // the demand that made it
}

// graph holds demanded orderings of channels, and ranks that obey them all.
type graph struct {
	ranks []int32
	edges map[int32][]edge
	work  int // edges followed so far
}

// add demands an ordering, and raises ranks until it holds. If it contradicts
// the others, add changes nothing and returns the reasons of a cycle.
func (g *graph) add(from int32, e edge) (cycle []int) {
	if g.ranks[e.to] < g.ranks[from]+e.gap {
		cycle = g.raise(from, e)
		if cycle != nil {
			return cycle
		}
	}
	g.edges[from] = append(g.edges[from], e)
	return nil
}

// remove takes back the last edge that was added to the channel.
func (g *graph) remove(from int32) { g.edges[from] = g.edges[from][:len(g.edges[from])-1] }

// A push records that a channel's rank was raised.
type push struct {
	from   int32 // the channel whose edge raised it last
	reason int   // of that edge
	was    int32 // its rank before the first push
}

// raise pushes ranks up along the edges, starting with first. The other edges
// hold, so the push comes back to origin only around a cycle that no ranks can obey.
func (g *graph) raise(origin int32, first edge) (cycle []int) {
	pushes := map[int32]push{first.to: {from: origin, was: g.ranks[first.to], reason: first.reason}}
	g.ranks[first.to] = g.ranks[origin] + first.gap
	for queue := []int32{first.to}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, e := range g.edges[from] {
			g.work++
			if g.ranks[e.to] >= g.ranks[from]+e.gap {
				continue
			}
			if e.to == origin {
				g.undo(pushes)
				return cycleClosedBy(from, e, pushes)
			}

			was := g.ranks[e.to]
			if earlier, ok := pushes[e.to]; ok {
				was = earlier.was
			}
			pushes[e.to] = push{from: from, was: was, reason: e.reason}
			g.ranks[e.to] = g.ranks[from] + e.gap
			queue = append(queue, e.to)
		}
	}
	return nil
}

func (g *graph) undo(pushes map[int32]push) {
	for channel, p := range pushes {
		g.ranks[channel] = p.was
	}
}

// cycleClosedBy lists, in ascending order, the reasons of an edge back to the origin and of the pushes that led to it.
func cycleClosedBy(from int32, last edge, pushes map[int32]push) []int {
	reasons := []int{last.reason}
	for at := from; at != last.to; at = pushes[at].from {
		reasons = append(reasons, pushes[at].reason)
	}
	slices.Sort(reasons)
	return reasons
}
