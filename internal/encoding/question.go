// Package encoding turns a question about numberings into a formula, and knows
// the counting arguments that settle some questions without one. It searches
// for nothing: the checker of refutations imports it to rebuild what was
// refuted, so a refutation is as good as this package.
//
// The law of every encoding is that each numbering which answers the question
// gives, perhaps after renaming routers, an assignment that satisfies the
// formula. The other direction is never trusted; callers recount.
//
// Start with [Question] and its demands. constraints.go states them in a way
// that both encodings share; cnf.go and smt.go supply the order of the channels.
package encoding

import (
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
)

// Question asks for a numbering of a mesh that meets the demands of its Spec
// and two guarantees, both taken over the working routers.
type Question struct {
	mesh.Spec
	// MinPair is the number of legal detours that every pair must have.
	MinPair int `json:"min_per_pair"`
	// MinNode is the mean over its destinations that every source must have.
	MinNode int `json:"min_per_node"`
}

// Check reports what makes q meaningless. It does not ask whether q has an answer.
func (q Question) Check() error {
	if err := q.Spec.Check(); err != nil {
		return err
	}
	for _, least := range []int{q.MinPair, q.MinNode} {
		if least < 0 || least > limits.MeshRouters {
			return fmt.Errorf("a guarantee is 0 to %d detours, not %d", limits.MeshRouters, least)
		}
	}
	return nil
}

func (q Question) String() string {
	parts := []string{fmt.Sprintf("%d routers", q.Routers)}
	add := func(count int, what string) {
		if count > 0 {
			parts = append(parts, words.Count(count, what))
		}
	}
	add(len(q.FailedRouters), "failed router")
	add(len(q.FailedCables), "failed cable")
	add(len(q.Allow), "required detour")
	add(len(q.Forbid), "forbidden detour")
	for _, d := range q.guarantees() {
		parts = append(parts, d.Explain())
	}
	return strings.Join(parts, ", ")
}

// Kind tells demands apart.
type Kind string

const (
	Allow   Kind = "allow"  // the detour is legal
	Forbid  Kind = "forbid" // the detour is illegal
	Bypass  Kind = "fail"   // the routers of a failed cable keep a legal detour each way
	PerPair Kind = "pair"   // Question.MinPair
	PerNode Kind = "node"   // Question.MinNode
)

// Demand is one thing that a question asks for. What has failed is no demand:
// it stays failed whichever demands are left out, so fewer demands are never
// harder to meet.
type Demand struct {
	Kind   Kind
	Detour mesh.Detour // of Allow and Forbid
	Cable  mesh.Cable  // of Bypass, with A < B
	Min    int         // of PerPair and PerNode
}

// String is the demand's name in files, such as "allow 0-1-2" or "pair 4".
func (d Demand) String() string {
	switch d.Kind {
	case Allow, Forbid:
		return fmt.Sprintf("%s %v", d.Kind, d.Detour)
	case Bypass:
		return fmt.Sprintf("%s %v", d.Kind, d.Cable)
	}
	return fmt.Sprintf("%s %d", d.Kind, d.Min)
}

// MarshalText writes String.
func (d Demand) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Explain words the demand for a person.
func (d Demand) Explain() string {
	switch d.Kind {
	case Allow:
		return fmt.Sprintf("the detour %v is legal", d.Detour)
	case Forbid:
		return fmt.Sprintf("the detour %v is illegal", d.Detour)
	case Bypass:
		return fmt.Sprintf("the routers of the failed cable %v keep a detour each way", d.Cable)
	case PerPair:
		return "every pair has at least " + words.Count(d.Min, "detour")
	}
	return fmt.Sprintf("every source has a mean of at least %s to a destination", words.Count(d.Min, "detour"))
}

// Demands lists each demand of q once, the guarantees last. q must have passed Check.
func (q Question) Demands() []Demand {
	var demands []Demand
	seen := map[Demand]bool{}
	add := func(d Demand) {
		if !seen[d] {
			seen[d] = true
			demands = append(demands, d)
		}
	}
	for _, d := range q.Allow {
		add(Demand{Kind: Allow, Detour: d})
	}
	for _, d := range q.Forbid {
		add(Demand{Kind: Forbid, Detour: d})
	}
	failed := make([]bool, q.Routers)
	for _, r := range q.FailedRouters {
		failed[r] = true
	}
	for _, c := range q.FailedCables {
		if !failed[c.A] && !failed[c.B] {
			add(Demand{Kind: Bypass, Cable: mesh.Cable{A: min(c.A, c.B), B: max(c.A, c.B)}})
		}
	}
	return append(demands, q.guarantees()...)
}

func (q Question) guarantees() []Demand {
	var demands []Demand
	if q.MinNode > 0 {
		demands = append(demands, Demand{Kind: PerNode, Min: q.MinNode})
	}
	if q.MinPair > 0 {
		demands = append(demands, Demand{Kind: PerPair, Min: q.MinPair})
	}
	return demands
}

// Guarantee reports whether d is a minimum for every pair or every source.
func (d Demand) Guarantee() bool { return d.Kind == PerPair || d.Kind == PerNode }
