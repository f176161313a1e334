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
	turns  turns

	paths, undelivered int64
	channelPaths       []int64
	lanesUsed          uint16
	losses             losses
	firstLost          check.Packet
}

// judgeForwarding gives the answer of judgeRelation in time that grows with
// the size of the tables, not with the number of pairs.
func (r *Result) judgeForwarding(ctx context.Context, tables *route.Forwarding, opt Options) (*check.Certificate, error) {
	s, err := surveyForwarding(ctx, tables)
	if err != nil {
		return nil, err
	}
	r.Paths = s.paths
	r.Undelivered = s.undelivered
	r.Faults = s.losses.faults(tables)
	r.FaultCount = s.losses.count
	r.Lanes, r.Dependencies = max(1, bits.OnesCount16(s.lanesUsed)), int64(s.graph.Edges())
	r.LinkLoads = newLinkLoads(tables.Fabric(), s.channelPaths, s.paths-s.undelivered)
	r.drawing = bufferDrawing(route.DesignOf(tables), s.graph)
	evidence, err := r.proveByOrder(ctx, s.graph)
	if evidence == nil && err == nil && opt.VerdictOnly {
		r.Verdict, r.Reason = Deadlock, someCycle
	} else if evidence == nil && err == nil {
		evidence, err = r.explainTables(ctx, s)
	}
	if r.Undelivered > 0 {
		evidence = r.refuteByLoss(s.firstLost)
	}
	return evidence, err
}

func surveyForwarding(ctx context.Context, tables *route.Forwarding) (*forwardingSurvey, error) {
	x := newExplorer(route.DesignOf(tables))
	s := &forwardingSurvey{
		tree:         newTree(tables),
		groups:       x,
		graph:        cdg.NewSparse(x.buffers.Count()),
		turns:        newTurns(x.fabric),
		channelPaths: make([]int64, len(x.fabric.Channels())),
	}
	if err := s.each(ctx, nil, s.addTree); err != nil {
		return nil, err
	}
	return s, s.eachGroup(ctx, func(j *journeys) {
		for _, here := range j.states[len(j.sources):] {
			s.lanesUsed |= 1 << x.buffers.Hop(here.buffer).Lane
		}
		groupDependencies(j, func(_ int32, held, awaited route.Buffer) {
			s.depend(held, awaited)
			s.turns.add(s.channelOf(held), s.channelOf(awaited))
		})
	})
}

func (s *forwardingSurvey) depend(held, awaited route.Buffer) { s.graph.Add(int(held), int(awaited)) }

func (s *forwardingSurvey) channelOf(b route.Buffer) fabric.ChannelID {
	return fabric.ChannelID(int(b) / s.lanes)
}

// turns counts the trees that go from one channel straight into another.
type turns struct {
	fabric *fabric.Fabric
	// A channel gets a row when it first turns. One table for all would be copied as it grew, to a gigabyte at a high radix.
	rows []turnRow
}

// turnRow has a place for each channel of the next router, from first on.
type turnRow struct {
	trees []int32
	first fabric.ChannelID
}

func newTurns(f *fabric.Fabric) turns {
	return turns{fabric: f, rows: make([]turnRow, len(f.Channels()))}
}

// add counts one more tree, and reports whether it is the first.
func (t *turns) add(from, to fabric.ChannelID) bool {
	if t.rows[from].trees == nil {
		t.addRow(from)
	}
	trees := t.of(from, to)
	*trees++
	return *trees == 1
}

func (t *turns) addRow(from fabric.ChannelID) {
	first, end := t.fabric.Out(t.fabric.Channels()[from].To)
	t.rows[from] = turnRow{trees: make([]int32, end-first), first: first}
}

// of is the count of a turn that has been added.
func (t *turns) of(from, to fabric.ChannelID) *int32 {
	row := &t.rows[from]
	return &row.trees[to-row.first]
}

func (s *forwardingSurvey) addTree() {
	for _, start := range s.starts {
		s.paths += int64(start.count)
		if start.fate == arrives {
			continue
		}
		if s.undelivered == 0 {
			s.firstLost = s.sent(start.source, []route.Buffer{})
		}
		s.undelivered += int64(start.count)
		s.losses.add(s.tree, start)
	}
	branches := s.branches
	loads := s.channelPaths
	lanesUsed := s.lanesUsed
	for _, r := range s.order {
		b := &branches[r]
		loads[b.channel] += int64(b.paths)
		lanesUsed |= b.lanes
		// On one lane only the first tree that makes a turn adds a dependency.
		if b.waits && (s.turns.add(b.channel, branches[b.next].channel) || s.lanes > 1) {
			s.dependencies(b, s.depend)
		}
	}
	s.lanesUsed = lanesUsed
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
		var sources []sender
		for _, i := range senders[tag] {
			for _, t := range s.local[i] {
				sources = append(sources, sender{terminal: t})
			}
		}
		j, err := s.groups.unfold(route.Header{Dest: fabric.NoTerminal, Tag: tag}, sources)
		if err != nil {
			return err
		}
		visit(j)
		if ctx.Err() != nil {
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
