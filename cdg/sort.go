package cdg

import "context"

// Sort lists every vertex so that each edge points forward. It reports false if
// g has a cycle. It asks for the successors of at most twice as many vertices
// as there are, and never looks at a single edge.
func Sort(ctx context.Context, g Graph) (order []int32, acyclic bool, err error) {
	r := &reader{ctx: ctx, graph: g}
	n := g.Vertices()
	order = make([]int32, n)
	unfinished := fullSet(n)
	onPath := emptySet(n)
	var path []int32
	place := n

	for root := range n {
		if !unfinished.has(root) {
			continue
		}
		path = append(path, int32(root))
		onPath.add(root)
		// A vertex is placed, from the back, once all of its successors are.
		for len(path) > 0 {
			v := int(path[len(path)-1])
			next := unfinished.firstOf(r.successors(v))
			switch {
			case next < 0:
				path = path[:len(path)-1]
				onPath.remove(v)
				unfinished.remove(v)
				place--
				order[place] = int32(v)
			case onPath.has(next):
				return nil, false, nil
			default:
				path = append(path, int32(next))
				onPath.add(next)
			}
		}
	}
	if r.err != nil {
		return nil, false, r.err
	}
	return order, true, nil
}
