package mesh

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/internal/limits"
)

// Spec describes the mesh that a numbering is wanted for. Whatever else is
// asked, two working routers whose cable has failed must keep a legal detour
// in each direction.
type Spec struct {
	Routers       int      `json:"routers"`
	FailedCables  []Cable  `json:"failed_cables,omitempty"`
	FailedRouters []int    `json:"failed_routers,omitempty"`
	Allow         []Detour `json:"allow,omitempty"`  // must be legal
	Forbid        []Detour `json:"forbid,omitempty"` // must be illegal
}

// Check reports the first part of s that names something the mesh lacks. It
// does not ask whether the demands can be met.
func (s Spec) Check() error {
	if err := limits.CheckMesh(s.Routers); err != nil {
		return err
	}
	for _, c := range s.FailedCables {
		if err := checkRouters(s.Routers, c.A, c.B); err != nil {
			return fmt.Errorf("failed cable %v: %w", c, err)
		}
	}
	for _, r := range s.FailedRouters {
		if err := checkRouters(s.Routers, r); err != nil {
			return fmt.Errorf("failed router: %w", err)
		}
	}
	if len(s.Working()) < limits.LeastMeshRouters {
		return fmt.Errorf("fewer than %d of the %d routers are left working", limits.LeastMeshRouters, s.Routers)
	}
	for _, d := range slices.Concat(s.Allow, s.Forbid) {
		if err := d.Check(s.Routers); err != nil {
			return err
		}
	}
	return nil
}

// Whole reports whether nothing has failed. Bound speaks of whole meshes only.
func (s Spec) Whole() bool { return len(s.FailedCables)+len(s.FailedRouters) == 0 }

// Working lists the routers that have not failed, in ascending order.
func (s Spec) Working() []int {
	var working []int
	for r := range s.Routers {
		if !slices.Contains(s.FailedRouters, r) {
			working = append(working, r)
		}
	}
	return working
}

// Links reports at index a*Routers+b whether the channel a→b exists. s must
// have passed Check.
func (s Spec) Links() []bool {
	n := s.Routers
	links := make([]bool, n*n)
	working := s.Working()
	for _, a := range working {
		for _, b := range working {
			links[a*n+b] = a != b
		}
	}
	for _, c := range s.FailedCables {
		links[c.A*n+c.B] = false
		links[c.B*n+c.A] = false
	}
	return links
}
