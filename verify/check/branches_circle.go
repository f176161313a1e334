package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// This file follows the stalls of the argument branches from one to the next.

func (s *stalls) leadsToNoCircle(ctx context.Context, stalled stalledBranch) error {
	isClear, isSeen := s.isClear[stalled]
	switch {
	case isClear || ctx.Err() != nil:
		return ctx.Err()
	case isSeen:
		return reject("a multicast packet that waits for buffer %d may be held up for ever", stalled.awaited)
	}

	s.isClear[stalled] = false
	for _, next := range s.holdingUp(stalled) {
		if err := s.leadsToNoCircle(ctx, next); err != nil {
			return err
		}
	}
	s.isClear[stalled] = true
	return nil
}

// holdingUp lists the stalls whose siblings may hold what a stalled branch needs.
func (s *stalls) holdingUp(stalled stalledBranch) []stalledBranch {
	needed := map[route.Buffer]bool{}
	var holders []*packetCopy
	isHolder := map[*packetCopy]bool{}
	for todo := []route.Buffer{stalled.awaited}; len(todo) > 0; todo = todo[1:] {
		b := todo[0]
		if needed[b] {
			continue
		}
		needed[b] = true
		todo = append(todo, s.waits[b]...)
		for _, packet := range s.passing[spot{buffer: b}] {
			if !isHolder[packet] {
				isHolder[packet] = true
				holders = append(holders, packet)
			}
		}
	}

	taken := &stalled.at
	if s.isWide[stalled.at] {
		taken = nil
	}
	var found []stalledBranch
	for _, packet := range holders {
		found = append(found, stallsHolding(packet, needed, taken)...)
	}
	for _, packet := range s.passing[stalled.at] {
		if slices.Contains(stallsHolding(packet, needed, nil), stalled) {
			found = append(found, stalled)
		}
	}
	return found
}

// holding is the search of one packet for stalls whose siblings may hold a needed buffer.
type holding struct {
	needed map[route.Buffer]bool
	taken  *spot // by another packet, or nil

	mayHold   map[*packetCopy]bool // it, or what it leads to, is a needed buffer
	isVisited map[copyVisit]bool
	found     []stalledBranch
}

type copyVisit struct {
	copy         *packetCopy
	siblingHolds bool
}

func stallsHolding(packet *packetCopy, needed map[route.Buffer]bool, taken *spot) []stalledBranch {
	h := &holding{needed: needed, taken: taken, mayHold: map[*packetCopy]bool{}, isVisited: map[copyVisit]bool{}}
	h.visit(copyVisit{copy: packet})
	return h.found
}

func (h *holding) isTaken(c *packetCopy) bool { return h.taken != nil && *h.taken == c.at }

func (h *holding) copyMayHold(c *packetCopy) bool {
	holds, isKnown := h.mayHold[c]
	if !isKnown {
		holds = !h.isTaken(c) && (h.needed[c.at.buffer] || slices.ContainsFunc(c.branches, h.branchMayHold))
		h.mayHold[c] = holds
	}
	return holds
}

func (h *holding) branchMayHold(choices []*packetCopy) bool {
	return slices.ContainsFunc(choices, h.copyMayHold)
}

func (h *holding) visit(v copyVisit) {
	if h.isVisited[v] {
		return
	}
	h.isVisited[v] = true

	here := v.copy
	for i, choices := range here.branches {
		partsHere := slices.ContainsFunc(here.branches[:i], h.branchMayHold) ||
			slices.ContainsFunc(here.branches[i+1:], h.branchMayHold)
		siblingHolds := !h.isTaken(here) && (v.siblingHolds || partsHere)
		for _, next := range choices {
			if siblingHolds {
				h.found = append(h.found, stalledBranch{at: here.at, awaited: next.at.buffer})
			}
			h.visit(copyVisit{copy: next, siblingHolds: siblingHolds})
		}
	}
}
