// Package mesh holds the nouns of a fully connected network: its size, what
// has failed in it, the detours a designer demands, and numberings of its
// channels. It searches for nothing, so both the searches and the checkers of
// their answers can import it.
//
// A mesh has 2 to 2,048 routers, numbered from 0. A packet goes straight to its
// destination, or detours through one other router. Start with [Spec], which
// says what is wanted, and [Numbering], which is the answer.
package mesh

import (
	"fmt"
	"slices"
)

// Bound is the most legal detours that can be guaranteed in a whole mesh of N
// routers: ⌊2(N−2)/3⌋. A directed triangle holds three detours and at most two
// are legal, so the pairs average at most 2(N−2)/3.
func Bound(routers int) int { return max(0, 2*(routers-2)/3) }

// Goal says what a count of legal detours is guaranteed for.
type Goal string

const (
	// Node guarantees each source's mean over its destinations.
	Node Goal = "node"
	// Pair guarantees every single source and destination.
	Pair Goal = "pair"
)

// Cable joins two routers and carries one channel in each direction.
type Cable struct {
	A int `json:"a"`
	B int `json:"b"`
}

func (c Cable) String() string { return fmt.Sprintf("%d-%d", c.A, c.B) }

// Detour is the two-hop path Src→Via→Dst.
type Detour struct {
	Src int `json:"src"`
	Via int `json:"via"`
	Dst int `json:"dst"`
}

func (d Detour) String() string { return fmt.Sprintf("%d-%d-%d", d.Src, d.Via, d.Dst) }

// Check reports why d is no detour of a mesh of the given size.
func (d Detour) Check(routers int) error {
	if err := checkRouters(routers, d.Src, d.Via, d.Dst); err != nil {
		return fmt.Errorf("detour %v: %w", d, err)
	}
	return nil
}

// checkRouters demands distinct routers that exist.
func checkRouters(routers int, named ...int) error {
	for i, r := range named {
		if r < 0 || r >= routers {
			return fmt.Errorf("no router %d: routers are numbered 0 to %d", r, routers-1)
		}
		if slices.Contains(named[:i], r) {
			return fmt.Errorf("router %d is named twice", r)
		}
	}
	return nil
}
