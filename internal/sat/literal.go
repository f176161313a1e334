package sat

import (
	"iter"
	"slices"
)

// lit is twice a variable, plus one when negated.
type lit int32

// internal converts a literal of DIMACS, and external converts it back.
func internal(l int32) lit {
	if l < 0 {
		return lit(-2*l + 1)
	}
	return lit(2 * l)
}

func (l lit) variable() int32 { return int32(l >> 1) }

func (l lit) external() int32 { return l.variable() * (1 - 2*int32(l&1)) }

// Clauses yields each clause of a formula, without its 0.
func Clauses(formula []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for rest := formula; ; {
			end := slices.Index(rest, 0)
			if end < 0 || !yield(rest[:end]) {
				return
			}
			rest = rest[end+1:]
		}
	}
}

// normalise appends the distinct literals of a clause, sorted.
func normalise(literals []lit, clause []int32) (_ []lit, tautology bool) {
	for _, l := range clause {
		literals = append(literals, internal(l))
	}
	slices.Sort(literals)
	literals = slices.Compact(literals)
	for i := 1; i < len(literals); i++ {
		tautology = tautology || literals[i] == literals[i-1]^1
	}
	return literals, tautology
}
