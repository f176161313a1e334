package route

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// This file refuses designs that say something which a proof would miss.

// Check refuses a design that contradicts itself, or whose Traits leave out what its routing says.
func (d *Design) Check() error {
	d = DesignOf(d)
	switch {
	case d == nil || d.Routing == nil:
		return errors.New("the design has no routing")
	case d.Lanes() < 1 || d.Lanes() > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, d.Lanes())
	case d.hasForeignPlan():
		return errors.New("a table or a network of meshes keeps its own OFC plan; give it one with WithPlan")
	case d.statedTwice != "":
		return fmt.Errorf("the design and its routing each state their own %s; keep one of them", d.statedTwice)
	case d.Plan != nil && d.Opened == nil:
		return errors.New("the design has an OFC plan, and no Opened to say which detours it opens")
	case d.Plan == nil && d.Opened != nil:
		return errors.New("the design has Opened, and no OFC plan to give those detours credits")
	case d.Messages != nil && d.Messages.Causes == nil:
		return errors.New("the design has Messages without Causes")
	}
	if trait := d.traitInAMethod(d.Routing); trait != "" {
		return fmt.Errorf("a method of the routing states its %s, and has no effect; "+
			"set that in the Traits of a route.Design instead", trait)
	}
	return nil
}

// differenceFrom names a trait that both have, but not alike. Neither could be dropped safely.
func (t *Traits) differenceFrom(other *Traits) string {
	switch {
	case t.Messages != nil && other.Messages != nil && areOtherFunctions(t.Messages.Causes, other.Messages.Causes):
		return "Messages"
	case t.Plan != nil && other.Plan != nil && !reflect.DeepEqual(t.Plan, other.Plan):
		return "Plan"
	case areOtherFunctions(t.Groups, other.Groups):
		return "Groups"
	case areOtherFunctions(t.Opened, other.Opened):
		return "Opened"
	}
	return ""
}

// areOtherFunctions reports whether two functions are both set, and have different code.
func areOtherFunctions(a, b any) bool {
	first, second := reflect.ValueOf(a), reflect.ValueOf(b)
	return !first.IsNil() && !second.IsNil() && first.Pointer() != second.Pointer()
}

// hasForeignPlan reports whether the routing keeps a plan of its own, which files would hold, and that is not d's.
func (d *Design) hasForeignPlan() bool {
	if table, ok := d.Routing.(*Table); ok {
		return table.plan != d.Plan
	}
	if meshes := asMeshes(d.Routing); meshes != nil {
		return meshes.Plan() != d.Plan
	}
	return false
}

// wrapped is the routing within d, also for a type that embeds d.
func (d Design) wrapped() Routing { return d.Routing }

// traitInAMethod names a trait that d lacks, and that r or a routing within it states by a method. Nothing reads those.
func (d *Design) traitInAMethod(r Routing) string {
	_, replies := r.(interface{ Reply(Header) (Header, bool) })
	_, causes := r.(interface {
		Causes([]Header, Header) []Header
	})
	switch {
	case (replies || causes) && d.Messages == nil:
		return "Messages"
	case d.lacksHashingOf(r):
		return "Hashing"
	case d.lacksGroupsOf(r):
		return "Groups"
	case d.lacksPlanOf(r):
		return "Plan"
	case d.lacksScopeOf(r):
		return "Scope"
	}
	if wrapper, ok := r.(interface{ wrapped() Routing }); ok {
		return d.traitInAMethod(wrapper.wrapped())
	}
	return ""
}

func (d *Design) lacksHashingOf(r Routing) bool {
	stating, ok := r.(interface{ Hashed() bool })
	return ok && stating.Hashed() && !d.IsHashed()
}

func (d *Design) lacksPlanOf(r Routing) bool {
	stating, ok := r.(interface{ Plan() *Plan })
	return ok && stating.Plan() != nil && !reflect.DeepEqual(stating.Plan(), d.Plan)
}

func (d *Design) lacksScopeOf(r Routing) bool {
	stating, ok := r.(interface{ Scope() Scope })
	if !ok {
		return false
	}
	scope := stating.Scope()
	isLacking := func(c Caveat) bool { return !slices.Contains(d.Scope.Caveats, c) }
	return scope.Only != "" && d.Scope.Only == "" || slices.ContainsFunc(scope.Caveats, isLacking)
}

func (d *Design) lacksGroupsOf(r Routing) bool {
	stating, ok := r.(interface {
		Groups([]Header, fabric.TerminalID) []Header
	})
	if !ok {
		return false
	}
	var stated, known []Header
	for src := range fabric.TerminalID(len(r.Fabric().Terminals())) {
		stated = stating.Groups(stated[:0], src)
		if d.Groups != nil {
			known = d.Groups(known[:0], src)
		}
		if !slices.Equal(stated, known) {
			return true
		}
	}
	return false
}
