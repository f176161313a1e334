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

// decideForwarding is the fast path for forwarding tables. The ways to one address form a tree,
// so its time grows with the size of the tables, and not with the number of pairs.
func (v *verifier) decideForwarding(ctx context.Context, tables *route.Forwarding) error {
	s, err := scanForwarding(ctx, tables)
	if err != nil {
		return err
	}
	v.noteForwardingScan(s)

	// Packets have no choice, so an order or a cycle settles it.
	acyclic, err := v.proveByOrder(ctx, s.graph)
	if err != nil {
		return err
	}
	if !acyclic {
		if err := v.refuteForwarding(ctx, s); err != nil {
			return err
		}
	}

	if v.Undelivered > 0 {
		v.refuteByLoss(s.firstLost)
	}
	if v.needsRings() {
		return v.rescanForBubble(ctx)
	}
	return nil
}

// forwardingScan is what one pass over the trees of all addresses learns.
type forwardingScan struct {
	*tree
	// explorer is for multicast, whose packets follow no tree of this kind.
	explorer *explorer

	graph        *cdg.Sparse
	turns        turnCounts
	paths        int64
	undelivered  int64
	channelPaths []int64 // by channel
	lanesUsed    uint64  // a bit for each
	faults       tableFaults
	firstLost    check.Packet

	turning []fabric.RouterID // scratch
}

func scanForwarding(ctx context.Context, tables *route.Forwarding) (*forwardingScan, error) {
	x := newExplorer(route.DesignOf(tables))
	s := &forwardingScan{
		tree:         newTree(tables),
		explorer:     x,
		graph:        cdg.NewSparse(x.buffers.Count()),
		turns:        newTurnCounts(x.fabric),
		turning:      make([]fabric.RouterID, len(x.fabric.Routers())),
		channelPaths: make([]int64, len(x.fabric.Channels())),
	}
	if err := s.eachAddress(ctx, s.addTree); err != nil {
		return nil, err
	}
	if err := s.eachGroup(ctx, s.addGroup); err != nil {
		return nil, err
	}
	return s, nil
}

// addTree takes in the tree at hand.
func (s *forwardingScan) addTree() {
	for _, start := range s.starts {
		s.paths += int64(start.count)
		if start.fate == arrives {
			continue
		}
		if s.undelivered == 0 {
			s.firstLost = s.packetFrom(start.source, []route.Buffer{})
		}
		s.undelivered += int64(start.count)
		s.faults.add(s.tree, start)
	}

	if s.lanes == 1 {
		s.addBranchesOnOneLane()
		return
	}
	for _, r := range s.order {
		b := &s.branches[r]
		s.channelPaths[b.channel] += int64(b.paths)
		s.lanesUsed |= b.lanes
		if b.continues {
			s.turns.add(b.channel, s.branches[b.next].channel)
			s.dependenciesOf(b, s.addDependency)
		}
	}
}

// addBranchesOnOneLane adds a dependency only for the first tree that makes a turn. A buffer is a channel here.
func (s *forwardingScan) addBranchesOnOneLane() {
	for _, r := range s.countKnownTurns() {
		b := &s.branches[r]
		out := s.branches[b.next].channel
		s.turns.add(b.channel, out)
		s.graph.Add(int(b.channel), int(out))
	}
	if len(s.order) > 0 {
		s.lanesUsed |= 1
	}
}

// countKnownTurns adds the loads and the turns of the tree at hand, but only lists the routers whose turn is new.
// Its loop runs once for each entry of the tables, so it calls nothing and keeps its data in local variables.
func (s *forwardingScan) countKnownTurns() []fabric.RouterID {
	branches := s.branches
	loads := s.channelPaths
	rows := s.turns.rows[:len(loads)]
	turning := s.turning
	count := 0
	for _, r := range s.order {
		b := &branches[r]
		loads[b.channel] += int64(b.paths)
		if !b.continues {
			continue
		}
		row := &rows[b.channel]
		turn := uint(branches[b.next].channel - row.first)
		if turn < uint(len(row.trees)) && row.trees[turn] > 0 {
			row.trees[turn]++
		} else {
			turning[count] = r
			count++
		}
	}
	return turning[:count]
}

// addGroup takes in the copies of one multicast group.
func (s *forwardingScan) addGroup(g *stateGraph) {
	for _, here := range g.states[len(g.sources):] {
		s.lanesUsed |= 1 << s.explorer.buffers.Hop(here.buffer).Lane
	}
	g.eachDependency(func(_ int32, held, awaited route.Buffer) {
		s.addDependency(held, awaited)
		s.turns.add(s.channelOf(held), s.channelOf(awaited))
	})
}

func (s *forwardingScan) addDependency(held, awaited route.Buffer) {
	s.graph.Add(int(held), int(awaited))
}

// eachGroup shows visit the graph of every multicast group.
func (s *forwardingScan) eachGroup(ctx context.Context, visit func(*stateGraph)) error {
	// The terminals of a router send to the same groups, so only the first is asked.
	routersOf := map[int32][]int32{} // by tag: places in hosts.byRouter
	var headers []route.Header
	for i, terminals := range s.hosts.byRouter {
		headers = s.tables.Groups(headers[:0], terminals[0])
		for _, h := range headers {
			routersOf[h.Tag] = append(routersOf[h.Tag], int32(i))
		}
	}

	for _, tag := range slices.Sorted(maps.Keys(routersOf)) {
		var sources []sender
		for _, i := range routersOf[tag] {
			for _, t := range s.hosts.byRouter[i] {
				sources = append(sources, sender{terminal: t})
			}
		}
		g, err := s.explorer.explore(route.Header{Dest: fabric.NoTerminal, Tag: tag}, sources)
		if err != nil {
			return err
		}
		visit(g)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// noteForwardingScan copies the figures of a scan into the result.
func (r *Result) noteForwardingScan(s *forwardingScan) {
	r.Paths = s.paths
	r.Undelivered = s.undelivered
	r.Faults = s.faults.worst(s.tables)
	r.FaultCount = s.faults.count
	r.Lanes = max(1, bits.OnesCount64(s.lanesUsed))
	r.Dependencies = int64(s.graph.Edges())
	r.LinkLoads = newLinkLoads(s.fabric, s.channelPaths, s.paths-s.undelivered)
	r.drawing = bufferDrawing(s.explorer.design, s.graph)
}

// turnCounts counts the trees that go from one channel straight into another.
type turnCounts struct {
	fabric *fabric.Fabric
	// A channel gets a row when it first turns. One array for all would
	// be copied as it grew, to a gigabyte at a high radix.
	rows []turnRow
}

// turnRow has a count for each channel of the next router, from first on.
type turnRow struct {
	trees []int32
	first fabric.ChannelID
}

func newTurnCounts(f *fabric.Fabric) turnCounts {
	return turnCounts{fabric: f, rows: make([]turnRow, len(f.Channels()))}
}

// add counts one more tree.
func (t *turnCounts) add(from, to fabric.ChannelID) {
	if t.rows[from].trees == nil {
		t.addRow(from)
	}
	*t.of(from, to)++
}

func (t *turnCounts) addRow(from fabric.ChannelID) {
	first, end := t.fabric.Out(t.fabric.Channels()[from].To)
	t.rows[from] = turnRow{trees: make([]int32, end-first), first: first}
}

// of is the count of a turn that has been added.
func (t *turnCounts) of(from, to fabric.ChannelID) *int32 {
	row := &t.rows[from]
	return &row.trees[to-row.first]
}
