package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Routing verifies any routing, within the scope that it states. Only
// dependencies that some packet can reach count.
func Routing(ctx context.Context, routing route.Routing, opt Options) (*Result, error) {
	switch {
	case opt.Require != "" && route.TableOf(routing) == nil:
		return nil, errors.New("a guarantee of detours can be required only of a full-mesh table")
	case opt.FlowControl != "" && opt.FlowControl != route.CutThrough && opt.FlowControl != route.Wormhole:
		return nil, fmt.Errorf("flow control is %s or %s, not %q", route.CutThrough, route.Wormhole, opt.FlowControl)
	}
	r := &Result{Cycle: []Step{}}
	evidence, err := r.judge(ctx, routing, opt)
	if err != nil {
		return nil, err
	}
	r.confine(cmp.Or(opt.Scope, new(route.Scope)).With(route.ScopeOf(routing)))
	evidence = cmp.Or(evidence, new(check.Certificate))
	r.Assumptions = append(r.Assumptions, evidence.Method.Assumptions(routing)...)
	if opt.Certificate && r.Verdict != Undecided {
		if err := evidence.SealRouting(ctx, routing); err != nil {
			return nil, err
		}
		r.Certificate = evidence
	}
	return r, nil
}

// judge takes a fast path if the routing offers one.
func (r *Result) judge(ctx context.Context, routing route.Routing, opt Options) (*check.Certificate, error) {
	if table := route.TableOf(routing); table != nil {
		return r.judgeTable(ctx, table, opt)
	}
	r.Routers, r.Channels = len(routing.Fabric().Routers()), len(routing.Fabric().Channels())
	if tables, ok := routing.(*route.Forwarding); ok {
		return r.judgeForwarding(ctx, tables)
	}
	if route.PlanOf(routing) != nil {
		return r.judgePlanned(ctx, routing.(route.Opportunistic), opt)
	}
	return r.judgeRelation(ctx, routing, opt)
}

// survey is what one pass over all journeys learns.
type survey struct {
	*explorer
	*delivery
	graph     *cdg.Sparse
	lanesUsed uint32
	adaptive  bool
	multicast bool
}

func (s *survey) add(j *journeys) {
	for at, here := range j.states {
		s.adaptive = s.adaptive || !j.multicast() && j.choices(int32(at)) > 1
		if here.buffer == noBuffer {
			continue
		}
		s.lanesUsed |= 1 << s.buffers.Hop(here.buffer).Lane
		for _, to := range j.next(int32(at)) {
			s.graph.Add(int(here.buffer), int(j.states[to].buffer))
		}
	}
	for _, pass := range j.passes {
		if from := j.states[pass[0]].buffer; from != noBuffer {
			s.graph.Add(int(from), int(pass[1]))
		}
	}
	if s.multicast = s.multicast || j.multicast(); !j.multicast() {
		s.delivery.add(j)
	}
}

// newSurvey follows the illegal detours of opener too, unless that is nil.
func newSurvey(ctx context.Context, routing route.Routing, opener route.Opportunistic) (*survey, error) {
	x, err := newExplorer(routing)
	if err != nil {
		return nil, err
	}
	x.opener = opener
	s := &survey{explorer: x, delivery: newDelivery(x), graph: cdg.NewSparse(x.buffers.Count())}
	return s, x.each(ctx, s.add)
}

// judgeRelation asks nothing of the routing but its interface.
func (r *Result) judgeRelation(ctx context.Context, routing route.Routing, opt Options) (*check.Certificate, error) {
	s, err := newSurvey(ctx, routing, nil)
	if err != nil {
		return nil, err
	}
	r.noteSurvey(s)
	evidence, err := r.proveByOrder(ctx, s.graph)
	switch {
	case evidence != nil || err != nil:
	case !s.adaptive:
		evidence, err = r.explainCycle(ctx, s)
	case r.Undelivered == 0:
		evidence, err = r.judgeAdaptive(ctx, s, opt.FlowControl)
	}
	if r.Undelivered > 0 {
		evidence = r.refuteByLoss(s.firstLost)
	}
	return evidence, err
}

// proveByOrder gives no certificate if g has a cycle.
func (r *Result) proveByOrder(ctx context.Context, g cdg.Graph) (*check.Certificate, error) {
	order, acyclic, err := cdg.Sort(ctx, g)
	if !acyclic {
		return nil, err
	}
	r.Verdict, r.Reason = DeadlockFree, "the channel dependency graph has no cycle"
	return &check.Certificate{Method: check.Order, Order: order}, nil
}

func (r *Result) noteSurvey(s *survey) {
	r.Paths, r.Undelivered = s.paths, s.undelivered
	r.Faults, r.FaultCount = s.worstFaults(), len(s.faults)
	r.Lanes, r.Dependencies = max(1, bits.OnesCount32(s.lanesUsed)), int64(s.graph.Edges())
	r.drawing = bufferDrawing(s.routing, s.graph)
	r.Covers = "every flow of the routing"
	if s.adaptive {
		r.Covers += ", with every choice that a packet has"
	} else {
		r.LinkLoads = newLinkLoads(s.channelPaths, s.paths-s.undelivered)
	}
}

func (r *Result) refuteByLoss(lost check.Packet) *check.Certificate {
	r.Verdict, r.Reason = Broken, fmt.Sprintf("%d of %d paths do not arrive", r.Undelivered, r.Paths)
	return &check.Certificate{Method: check.Lost, Packets: []check.Packet{lost}}
}

// explainCycle finds a shortest cycle, and for each step the packet with the shortest way there.
func (r *Result) explainCycle(ctx context.Context, s *survey) (*check.Certificate, error) {
	cycle, err := cdg.ShortestCycle(ctx, s.graph, 1)
	if err != nil {
		return nil, err
	}
	stepOf := map[route.Buffer]int{}
	for i, b := range cycle.Vertices {
		stepOf[b] = i
	}
	packets := make([]check.Packet, len(cycle.Vertices))
	err = s.each(ctx, func(j *journeys) {
		for at, here := range j.states {
			i, onCycle := stepOf[here.buffer]
			for _, to := range j.next(int32(at)) {
				if onCycle && len(packets[i].Path) != 1 && j.states[to].buffer == cycle.Vertices[(i+1)%len(packets)] {
					if p := j.packet(int32(at)); packets[i].Path == nil || len(p.Path) < len(packets[i].Path) {
						packets[i] = p
					}
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return r.showCycle(s.routing, cycle, packets), r.blameEntries(ctx, s)
}

// showCycle records a cycle of buffers, given a packet that makes each step.
func (r *Result) showCycle(routing route.Routing, cycle cdg.Cycle, packets []check.Packet) *check.Certificate {
	for i, packet := range packets {
		r.Cycle = append(r.Cycle, describe(routing, packet, cycle.Vertices[(i+1)%len(packets)]))
	}
	r.refuteByCycle(cycle)
	return &check.Certificate{Method: check.Cycle, Packets: packets}
}
