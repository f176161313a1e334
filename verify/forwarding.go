package verify

import (
	"context"
	"maps"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// forwardingSurvey is what one pass over the trees of all addresses learns.
type forwardingSurvey struct {
	*tree
	// groups unfolds multicast, whose packets follow no tree of this kind.
	groups *explorer
	graph  *cdg.Sparse

	paths, undelivered int64
	channelPaths       []int64
	lanesUsed          uint16
	losses             losses
	firstLost          check.Packet
}

// judgeForwarding gives the answer of judgeRelation in time that grows with
// the size of the tables, not with the number of pairs.
func (r *Result) judgeForwarding(ctx context.Context, tables *route.Forwarding) (*check.Certificate, error) {
	s, err := surveyForwarding(ctx, tables)
	if err != nil {
		return nil, err
	}
	r.Paths, r.Undelivered = s.paths, s.undelivered
	r.Faults, r.FaultCount = s.losses.faults(tables), s.losses.count
	r.Lanes, r.Dependencies = max(1, bits.OnesCount16(s.lanesUsed)), int64(s.graph.Edges())
	r.LinkLoads = newLinkLoads(s.channelPaths, s.paths-s.undelivered)
	r.Covers, r.drawing = "every flow of the routing", bufferDrawing(tables, s.graph)
	order, acyclic, err := cdg.Sort(ctx, s.graph)
	evidence := &check.Certificate{Method: check.Order, Order: order}
	switch {
	case err != nil:
	case acyclic:
		r.Verdict, r.Reason = DeadlockFree, acyclicReason
	default:
		evidence, err = r.explainTables(ctx, s)
	}
	if r.Undelivered > 0 {
		evidence = r.refuteByLoss(s.firstLost)
	}
	return evidence, err
}

func surveyForwarding(ctx context.Context, tables *route.Forwarding) (*forwardingSurvey, error) {
	x, err := newExplorer(tables)
	if err != nil {
		return nil, err
	}
	s := &forwardingSurvey{tree: newTree(tables), groups: x, graph: cdg.NewSparse(x.buffers.Count()),
		channelPaths: make([]int64, len(x.fabric.Channels()))}
	depend := func(held, awaited route.Buffer) { s.graph.Add(int(held), int(awaited)) }
	if err := s.each(ctx, nil, func() { s.count(); s.dependencies(depend) }); err != nil {
		return nil, err
	}
	return s, s.eachGroup(ctx, func(j *journeys) {
		for _, here := range j.states[len(j.sources):] {
			s.lanesUsed |= 1 << x.buffers.Hop(here.buffer).Lane
		}
		groupDependencies(j, func(_ int32, held, awaited route.Buffer) { depend(held, awaited) })
	})
}

// count adds the paths of the present tree.
func (s *forwardingSurvey) count() {
	for _, start := range s.starts {
		if s.paths += int64(start.count); start.fate == arrives {
			continue
		}
		if s.undelivered == 0 {
			s.firstLost = s.sent(start.source, []route.Buffer{})
		}
		s.undelivered += int64(start.count)
		s.losses.add(s.tree, start)
	}
	for _, r := range s.order {
		b := &s.branches[r]
		s.channelPaths[b.channel] += int64(b.paths)
		s.lanesUsed |= b.lanes
	}
}

// eachGroup shows visit the journeys of every multicast group.
func (s *forwardingSurvey) eachGroup(ctx context.Context, visit func(*journeys)) error {
	// The terminals of a router send to the same groups.
	senders := map[int32][]int32{}
	var headers []route.Header
	for i, sources := range s.local {
		headers = s.tables.Groups(headers[:0], sources[0])
		for _, h := range headers {
			senders[h.Tag] = append(senders[h.Tag], int32(i))
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(senders)) {
		var sources []fabric.TerminalID
		for _, i := range senders[tag] {
			sources = append(sources, s.local[i]...)
		}
		j, err := s.groups.unfold(route.Header{Dest: fabric.NoTerminal, Tag: tag}, sources)
		if err != nil {
			return err
		}
		if visit(j); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// groupDependencies shows visit each pair of buffers that copies take in a row, with the state of the first.
func groupDependencies(j *journeys, visit func(state int32, held, awaited route.Buffer)) {
	for at := int32(len(j.sources)); int(at) < len(j.states); at++ {
		for _, to := range j.next(at) {
			visit(at, j.states[at].buffer, j.states[to].buffer)
		}
	}
}
