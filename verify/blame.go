package verify

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// blameEntries finds few decisions, each of one router for one destination,
// without which a routing that leaves no choice would have no cycle. Messages
// that cause others and multicast make cycles that no such entry explains.
func (r *Result) blameEntries(ctx context.Context, s *survey) error {
	if s.routing.Messages != nil || s.multicast {
		return nil
	}
	tangles, err := cdg.Tangles(ctx, s.graph)
	if err != nil {
		return err
	}
	tangled := make([]bool, s.buffers.Count())
	for _, b := range slices.Concat(tangles...) {
		tangled[b] = true
	}
	eachDependency := func(visit func(e cdg.Edge, h route.Header)) error {
		return s.each(ctx, func(j *journeys) {
			for at := len(j.sources); at < len(j.states); at++ {
				for i, moves := 0, j.next(int32(at)); tangled[j.states[at].buffer] && i < len(moves); i++ {
					visit(cdg.Edge{From: j.states[at].buffer, To: j.states[moves[i]].buffer}, j.header)
				}
			}
		})
	}
	makers := map[cdg.Edge]int64{}
	if err := eachDependency(func(e cdg.Edge, _ route.Header) { makers[e]++ }); err != nil {
		return err
	}
	edges, err := cdg.Feedback(ctx, s.graph, func(from, to int) int64 { return makers[cdg.Edge{From: int32(from), To: int32(to)}] })
	if err != nil {
		return err
	}
	type decision struct {
		channel fabric.ChannelID
		dest    fabric.TerminalID
	}
	cut := map[cdg.Edge]bool{}
	listed := map[decision]bool{}
	for _, e := range edges {
		cut[cdg.Edge{From: e.From, To: e.To}] = true
	}
	return eachDependency(func(e cdg.Edge, h route.Header) {
		d := decision{channel: s.buffers.Hop(e.To).Channel, dest: h.Dest}
		if !cut[e] || listed[d] {
			return
		}
		listed[d] = true
		r.FixCount++
		if r.FixCount <= MaxListed {
			out := s.fabric.Channels()[d.channel]
			entry := entryOf(s.fabric, out.From, h.Dest)
			entry.Port, entry.PortName = &out.FromPort, s.fabric.PortName(out.From, out.FromPort)
			entry.Prefix, _ = s.routing.Explain(out.From, h)
			r.Fixes = append(r.Fixes, entry)
		}
	})
}
