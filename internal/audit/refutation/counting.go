package refutation

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/encoding"
)

// This file has one function for each rule under "Counting arguments" in
// docs/formats/refutation.md. It uses none of the solver's arithmetic.

// figures are the two sides of a counting argument, which holds if more is needed than available.
type figures struct{ needed, available int64 }

// rules work out their figures against one demand. Each reports false if it says nothing of that demand.
var rules = map[encoding.Rule]func(claim) (figures, bool){
	encoding.Triangles:     trianglesRule,
	encoding.Cables:        cablesRule,
	encoding.LowestChannel: lowestChannelRule,
	encoding.Ends:          endsRule,
}

// count works out a rule against one demand of q.
func count(name encoding.Rule, q encoding.Question, d encoding.Demand) (figures, error) {
	if rule, known := rules[name]; known {
		if counted, applies := rule(newClaim(q, d)); applies {
			return counted, nil
		}
	}
	return figures{}, fmt.Errorf("the rule %.40q says nothing of the demand %q here", name, d)
}

// A claim is a demand that is said to be impossible, with the quantities that the manual defines for it.
type claim struct {
	question encoding.Question
	demand   encoding.Demand
	working  []int

	routers   int64 // N, the working routers
	guarantee int64 // K
	channels  int64 // E
	triangles int64 // T
	slack     int64 // S
}

func newClaim(q encoding.Question, d encoding.Demand) claim {
	c := claim{question: q, demand: d, guarantee: int64(d.Min)}
	for r := range q.Routers {
		if !slices.Contains(q.FailedRouters, r) {
			c.working = append(c.working, r)
		}
	}

	c.routers = int64(len(c.working))
	c.channels = c.routers * (c.routers - 1)
	// A channel and a third router make a directed triangle, which has three channels.
	c.triangles = c.channels * (c.routers - 2) / 3
	c.slack = 2*c.triangles - c.guarantee*c.channels
	return c
}

// trianglesRule: the guarantee needs KE legal detours, and at most 2T exist.
func trianglesRule(c claim) (figures, bool) {
	if c.demand.Kind != encoding.PerPair && c.demand.Kind != encoding.PerNode {
		return figures{}, false
	}
	return figures{needed: c.guarantee * c.channels, available: 2 * c.triangles}, true
}

// cablesRule: failed cables leave a pair or a source too few two-hop paths.
func cablesRule(c claim) (figures, bool) {
	left := newPathCounter(c.question, c.working)
	switch c.demand.Kind {
	case encoding.Bypass:
		return figures{needed: 1, available: left.between(c.demand.Cable.A, c.demand.Cable.B)}, true
	case encoding.PerPair:
		return figures{needed: c.guarantee, available: left.fewestOfAPair()}, true
	case encoding.PerNode:
		return figures{needed: c.guarantee * (c.routers - 1), available: left.fewestOfASource()}, true
	}
	return figures{}, false
}

// lowestChannelRule: with no slack every pair has exactly K, but the pair opposite the lowest channel has N−2.
func lowestChannelRule(c claim) (figures, bool) {
	if c.demand.Kind != encoding.PerPair || c.slack != 0 {
		return figures{}, false
	}
	return figures{needed: c.routers - 2, available: c.guarantee}, true
}

// endsRule: for each j up to U at least j(j+1) channels are poor, and their total, the waste, is at most 2S.
func endsRule(c claim) (figures, bool) {
	illegal := c.routers - 2 - c.guarantee // U
	if c.demand.Kind != encoding.PerPair || c.slack < 0 || 2*illegal > c.routers {
		return figures{}, false
	}

	var waste int64
	for j := int64(1); j <= illegal; j++ {
		waste += j * (j + 1)
	}
	return figures{needed: waste, available: 2 * c.slack}, true
}
