package verify

import (
	"context"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// dependency is an edge of the channel dependency graph.
type dependency struct{ held, awaited route.Buffer }

// cutAllCycles finds dependencies without which g has no cycle, and tries for a small total weight.
func cutAllCycles(ctx context.Context, g cdg.Graph, weight func(dependency) int64) (map[dependency]bool, error) {
	edges, err := cdg.Feedback(ctx, g, func(from, to int) int64 {
		return weight(dependency{held: route.Buffer(from), awaited: route.Buffer(to)})
	})
	if err != nil {
		return nil, err
	}

	cut := make(map[dependency]bool, len(edges))
	for _, e := range edges {
		cut[dependency{held: e.From, awaited: e.To}] = true
	}
	return cut, nil
}

// findFixes finds few entries, each of one router for one destination, without which a routing
// that leaves no choice would have no cycle. It cuts the cycles where few headers make a dependency.
func (r *Result) findFixes(ctx context.Context, s *scan) error {
	// Multicast, and messages that cause others, make cycles that no such entry explains.
	if s.design.Messages != nil || s.multicast {
		return nil
	}
	tangled, err := tangledBuffers(ctx, s.graph)
	if err != nil {
		return err
	}

	headersMaking := map[dependency]int64{}
	err = s.eachDependencyFrom(ctx, tangled, func(d dependency, _ route.Header) { headersMaking[d]++ })
	if err != nil {
		return err
	}
	cut, err := cutAllCycles(ctx, s.graph, func(d dependency) int64 { return headersMaking[d] })
	if err != nil {
		return err
	}

	type entryKey struct {
		out  fabric.ChannelID
		dest fabric.TerminalID
	}
	listed := map[entryKey]bool{}
	return s.eachDependencyFrom(ctx, tangled, func(d dependency, h route.Header) {
		key := entryKey{out: s.buffers.Hop(d.awaited).Channel, dest: h.Dest}
		if !cut[d] || listed[key] {
			return
		}
		listed[key] = true
		r.FixCount++
		if r.FixCount <= maxListed {
			r.Fixes = append(r.Fixes, s.entryInto(key.out, h))
		}
	})
}

// tangledBuffers marks the buffers that lie on some cycle.
func tangledBuffers(ctx context.Context, g cdg.Graph) ([]bool, error) {
	tangles, err := cdg.Tangles(ctx, g)
	if err != nil {
		return nil, err
	}
	tangled := make([]bool, g.Vertices())
	for _, tangle := range tangles {
		for _, b := range tangle {
			tangled[b] = true
		}
	}
	return tangled, nil
}

// eachDependencyFrom shows visit the dependencies of the marked buffers, once for each header that makes them.
func (x *explorer) eachDependencyFrom(ctx context.Context, marked []bool, visit func(dependency, route.Header)) error {
	return x.each(ctx, func(g *stateGraph) {
		g.eachDependency(func(_ int32, held, awaited route.Buffer) {
			if marked[held] {
				visit(dependency{held: held, awaited: awaited}, g.header)
			}
		})
	})
}

// entryInto names the entry that sends the packets with a header into a channel.
func (x *explorer) entryInto(channel fabric.ChannelID, h route.Header) Entry {
	out := x.fabric.Channels()[channel]
	entry := entryOf(x.fabric, out.From, h.Dest)
	entry.Port = &out.FromPort
	entry.PortName = x.fabric.PortName(out.From, out.FromPort)
	entry.Prefix, _ = x.design.Explain(out.From, h)
	return entry
}
