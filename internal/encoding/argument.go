package encoding

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/pairs"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/mesh"
)

// Rule names a counting argument.
type Rule string

const (
	// Triangles: a directed triangle holds three detours, at most two of them legal.
	Triangles Rule = "triangles"
	// LowestChannel: where the bound leaves no slack, the pair opposite the
	// lowest channel takes more than its share.
	LowestChannel Rule = "lowest-channel"
	// Ends: the channels at both ends of the order waste more than the slack.
	Ends Rule = "ends"
	// Cables: failed cables leave a router or a pair too few paths.
	Cables Rule = "cables"
)

// Argument refutes one demand by counting: the demand needs more of something
// than the mesh has. docs/formats/refutation.md proves each rule.
type Argument struct {
	Rule      Rule   `json:"rule"`
	Demand    Demand `json:"-"`
	Needed    int64  `json:"needed"`
	Available int64  `json:"available"`
}

// Explain words the argument for a person.
func (a Argument) Explain() string {
	switch a.Rule {
	case Triangles:
		return fmt.Sprintf("that takes %d legal detours, and at two to a triangle there are at most %d",
			a.Needed, a.Available)
	case LowestChannel:
		return fmt.Sprintf("with no slack every pair has exactly %d, but the pair opposite the lowest channel has %d",
			a.Available, a.Needed)
	case Ends:
		return fmt.Sprintf("the lowest and highest channels waste at least %d detours, and the slack allows %d",
			a.Needed, a.Available)
	}
	return fmt.Sprintf("that takes %s where the working cables leave %d", words.Count(a.Needed, "path"), a.Available)
}

// Argue looks for a counting argument against q, which must have passed Check.
func Argue(q Question) (Argument, bool) {
	// A numbering of a damaged mesh extends to the whole mesh of its working
	// routers and loses no detour, so what refutes that mesh refutes this one.
	working := q.Working()
	for _, d := range q.guarantees() {
		if a, ok := argueWhole(len(working), d); ok {
			return a, true
		}
	}
	if len(q.FailedCables) == 0 {
		return Argument{}, false
	}
	return argueCables(q, working)
}

// Ceiling is the largest guarantee that no counting argument refutes for a
// whole mesh. For mesh.Node it is mesh.Bound.
func Ceiling(routers int, goal mesh.Goal) int {
	d := Demand{Kind: Kind(goal), Min: mesh.Bound(routers)}
	for ; d.Min > 0; d.Min-- {
		if _, refuted := argueWhole(routers, d); !refuted {
			break
		}
	}
	return d.Min
}

// argueWhole tries the rules that speak of a whole mesh against the guarantee d.
func argueWhole(routers int, d Demand) (Argument, bool) {
	n := int64(routers)
	least := int64(d.Min)
	needed := least * n * (n - 1)
	most := 2 * n * (n - 1) * (n - 2) / 3
	slack := most - needed
	if slack < 0 {
		return Argument{Rule: Triangles, Demand: d, Needed: needed, Available: most}, true
	}
	if d.Kind != PerPair {
		return Argument{}, false
	}
	if slack == 0 {
		return Argument{Rule: LowestChannel, Demand: d, Needed: n - 2, Available: least}, true
	}

	illegal := n - 2 - least
	waste := illegal * (illegal + 1) * (illegal + 2) / 3
	if 2*illegal <= n && waste > 2*slack {
		return Argument{Rule: Ends, Demand: d, Needed: waste, Available: 2 * slack}, true
	}
	return Argument{}, false
}

// argueCables counts the two-hop paths that are left, whatever their ranks.
func argueCables(q Question, working []int) (Argument, bool) {
	neighbours := pairs.NewNeighbours(q.Routers, q.Links())
	for _, d := range q.Demands() {
		var needed, fewest int
		switch d.Kind {
		case Allow, Forbid:
			continue
		case Bypass:
			needed = 1
			fewest = neighbours.Paths(d.Cable.A, d.Cable.B)
		case PerPair:
			needed = d.Min
			fewest = pairs.FindLeast(working, neighbours.Paths).OfPair
		case PerNode:
			needed = d.Min * (len(working) - 1)
			fewest = pairs.FindLeast(working, neighbours.Paths).OfSource
		}
		if needed > fewest {
			return Argument{Rule: Cables, Demand: d, Needed: int64(needed), Available: int64(fewest)}, true
		}
	}
	return Argument{}, false
}
