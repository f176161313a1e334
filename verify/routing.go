package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

const (
	coversHashes = "every flow of the routing, with every hop that a hash may pick"
	someCycle    = "some channels can wait for each other in a cycle"
)

// Routing verifies any routing, within the scope that it states. Only
// dependencies that some packet can reach count.
func Routing(ctx context.Context, given route.Routing, opt Options) (*Result, error) {
	routing := route.DesignOf(given)
	if err := routing.Check(); err != nil {
		return nil, err
	}
	switch {
	case opt.Require != "" && route.TableOf(routing) == nil:
		return nil, errors.New("a guarantee of detours can be required only of a full-mesh table")
	case opt.FlowControl != "" && opt.FlowControl.Check() != nil:
		return nil, opt.FlowControl.Check()
	case opt.FlowControl == route.Bubble && routing.Technology() != fabric.Custom:
		return nil, fmt.Errorf("%s switches keep no bubble rule, so that flow control does not apply", routing.Technology())
	case opt.VerdictOnly && opt.Certificate:
		return nil, errors.New("a certificate needs more than the verdict")
	}
	r := &Result{Cycle: []Step{}}
	evidence, err := r.judge(ctx, routing, opt)
	if err != nil {
		return nil, err
	}
	if m := routing.Messages; m != nil && m.WithClasses != nil && opt.Classes && r.Verdict != Broken {
		if err := r.suggestClasses(ctx, m, opt.FlowControl); err != nil {
			return nil, err
		}
	}
	scope := routing.Scope
	evidence, err = r.judgeGroups(ctx, routing, opt.FlowControl, &scope, evidence)
	if err != nil {
		return nil, err
	}
	r.confine(scope)
	evidence = cmp.Or(evidence, new(check.Certificate))
	r.Assumptions = append(r.Assumptions, evidence.Method.Assumptions(routing)...)
	if r.Verdict != Undecided {
		r.Method = evidence.Method
	}
	if opt.Certificate && r.Verdict != Undecided {
		if err := evidence.SealRouting(ctx, routing); err != nil {
			return nil, err
		}
		r.Certificate = evidence
	}
	return r, nil
}

// judge takes a fast path if the routing offers one.
func (r *Result) judge(ctx context.Context, routing *route.Design, opt Options) (evidence *check.Certificate, err error) {
	table := route.TableOf(routing)
	if table == nil {
		f := routing.Fabric()
		r.Routers = f.Switches()
		for _, c := range f.Channels() {
			r.Channels += oneIf(f.IsCable(c))
		}
	}
	switch tables := route.ForwardingOf(routing); {
	case table != nil:
		evidence, err = r.judgeTable(ctx, table, opt)
	case tables != nil:
		evidence, err = r.judgeForwarding(ctx, tables, opt)
	case routing.Plan != nil:
		return r.judgePlanned(ctx, routing, opt)
	case routing.Multipath() != nil:
		return r.judgeMultipath(ctx, routing, opt)
	default:
		return r.judgeRelation(ctx, routing, opt)
	}
	// The fast paths know nothing of rings.
	if err != nil || r.Verdict != Deadlock || opt.FlowControl != route.Bubble {
		return evidence, err
	}
	if table != nil && table.Routers() > maxBubbleMesh {
		r.Verdict = Undecided
		r.Reason = fmt.Sprintf("%s, and rings for the bubble rule are looked for in a full mesh of up to %d routers", r.Reason, maxBubbleMesh)
		return nil, nil
	}
	s, err := newSurvey(ctx, routing, false)
	if err != nil {
		return nil, err
	}
	return r.judgeBubble(ctx, s)
}

// judgeRelation asks nothing of the routing but its interface.
func (r *Result) judgeRelation(ctx context.Context, routing *route.Design, opt Options) (*check.Certificate, error) {
	s, err := newSurvey(ctx, routing, false)
	if err != nil {
		return nil, err
	}
	r.noteSurvey(s)
	if s.partial {
		evidence := r.refuteByLoss(s.firstLost)
		r.Reason = fmt.Sprintf("%d of the first %d paths do not arrive", r.Undelivered, r.Paths)
		return evidence, nil
	}
	evidence, err := r.proveByOrder(ctx, s.graph)
	switch {
	case evidence != nil || err != nil:
	case opt.FlowControl == route.Bubble && r.Undelivered == 0:
		evidence, err = r.judgeBubble(ctx, s)
	case !s.chooses && opt.VerdictOnly:
		r.Verdict, r.Reason = Deadlock, someCycle
	case !s.chooses:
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
	r.Verdict = DeadlockFree
	r.Reason = "the channel dependency graph has no cycle"
	return &check.Certificate{Method: check.Order, Order: order}, nil
}

func (r *Result) noteSurvey(s *survey) {
	r.Paths = s.paths
	r.Undelivered = s.undelivered
	r.Faults = s.faults.worst(s.routing)
	r.FaultCount = s.faults.count
	r.Lanes, r.Dependencies = max(1, bits.OnesCount32(s.lanesUsed)), int64(s.graph.Edges())
	r.drawing = bufferDrawing(s.routing, s.graph)
	r.Covers = "every flow of the routing"
	switch {
	case s.partial:
		r.Covers = "only some destinations, as the count was stopped once so much was lost; the figures are lower bounds, and no cycle was looked for"
	case s.chooses:
		r.Covers += ", with every choice that a packet has"
	case s.branches:
		r.Covers = coversHashes
	default:
		r.LinkLoads = newLinkLoads(s.routing.Fabric(), s.channelPaths, s.arrivals)
	}
}

func (r *Result) refuteByLoss(lost check.Packet) *check.Certificate {
	r.Verdict = Broken
	r.Reason = fmt.Sprintf("%d of %d paths do not arrive", r.Undelivered, r.Paths)
	return &check.Certificate{Method: proofs.Lost, Packets: []check.Packet{lost}}
}

// explainCycle shows a shortest cycle.
func (r *Result) explainCycle(ctx context.Context, s *survey) (*check.Certificate, error) {
	cycle, err := cdg.ShortestCycle(ctx, s.graph, 1)
	if err != nil {
		return nil, err
	}
	packets, err := s.packetsOn(ctx, cycle.Vertices)
	if err != nil {
		return nil, err
	}
	return r.showCycle(s.routing, cycle, packets), r.blameEntries(ctx, s)
}

// packetsOn finds, for each step of a cycle, the packet with the shortest way there.
func (s *survey) packetsOn(ctx context.Context, cycle []route.Buffer) ([]check.Packet, error) {
	packets := make([]check.Packet, len(cycle))
	stepOf := make([]int32, s.buffers.Count())
	for i, b := range cycle {
		stepOf[b] = int32(i + 1)
	}
	return packets, s.until(ctx, func(j *journeys) bool {
		for at, here := range j.states {
			if here.buffer == noBuffer || stepOf[here.buffer] == 0 {
				continue
			}
			i := int(stepOf[here.buffer]) - 1
			for _, to := range j.next(int32(at)) {
				if len(packets[i].Path) != 1 && j.states[to].buffer == cycle[(i+1)%len(cycle)] {
					if p := j.packet(int32(at)); packets[i].Path == nil || len(p.Path) < len(packets[i].Path) {
						packets[i] = p
					}
				}
			}
		}
		return !slices.ContainsFunc(packets, func(p check.Packet) bool { return len(p.Path) != 1 })
	})
}

// showCycle records a cycle of buffers, given a packet that makes each step.
func (r *Result) showCycle(routing *route.Design, cycle cdg.Cycle, packets []check.Packet) *check.Certificate {
	for i, packet := range packets {
		r.Cycle = append(r.Cycle, describe(routing, packet, cycle.Vertices[(i+1)%len(packets)]))
	}
	r.refuteByCycle(cycle)
	return &check.Certificate{Method: proofs.Cycle, Packets: packets}
}
