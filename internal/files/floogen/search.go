package floogen

import "slices"

// search finds the path that floogen gets from networkx's shortest_path. That grows a breadth-first tree from each
// end, always by one level of the tree with the smaller fringe, and stops where they first touch. Any other search
// would break ties in another way, and so could give another verdict.
type search struct {
	forward, backward tree
}

// tree is one half of a search. Its memory serves for the next.
type tree struct {
	parent  []*node // by the order of the nodes; the root is its own, and a node not reached has none
	reached []*node // level by level
	fringe  int     // where the last level starts in reached
}

func newSearch(g *graph) *search {
	return &search{
		forward:  tree{parent: make([]*node, len(g.nodes))},
		backward: tree{parent: make([]*node, len(g.nodes))},
	}
}

// shortestPath lists the nodes from one to another, with both.
func (s *search) shortestPath(from, to *node) ([]*node, error) {
	s.forward.restart(from)
	s.backward.restart(to)

	var meeting *node
	for meeting == nil {
		ahead, behind := s.forward.fringeSize(), s.backward.fringeSize()
		switch {
		case ahead == 0 || behind == 0:
			return nil, to.errorf("no connections lead from %s to %s", from.label(), to.label())
		case ahead <= behind:
			meeting = s.forward.grow(&s.backward, func(n *node) []*node { return n.next })
		default:
			meeting = s.backward.grow(&s.forward, func(n *node) []*node { return n.previous })
		}
	}

	path := s.forward.appendAncestors([]*node{meeting}, meeting)
	slices.Reverse(path)
	return s.backward.appendAncestors(path, meeting), nil
}

func (t *tree) restart(root *node) {
	for _, n := range t.reached {
		t.parent[n.order] = nil
	}
	t.parent[root.order] = root
	t.reached = append(t.reached[:0], root)
	t.fringe = 0
}

func (t *tree) fringeSize() int { return len(t.reached) - t.fringe }

// grow adds a level. It stops at the first node that the other tree has reached, and gives that, or else nil.
func (t *tree) grow(other *tree, neighbours func(*node) []*node) *node {
	level := t.reached[t.fringe:]
	t.fringe = len(t.reached)
	for _, n := range level {
		for _, neighbour := range neighbours(n) {
			if t.parent[neighbour.order] == nil {
				t.parent[neighbour.order] = n
				t.reached = append(t.reached, neighbour)
			}
			if other.parent[neighbour.order] != nil {
				return neighbour
			}
		}
	}
	return nil
}

// appendAncestors appends the nodes after n on its way to the root.
func (t *tree) appendAncestors(path []*node, n *node) []*node {
	for t.parent[n.order] != n {
		n = t.parent[n.order]
		path = append(path, n)
	}
	return path
}
