package route

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// This file refuses designs that say something which a proof would miss.

// Check refuses a design that contradicts itself, or whose Traits leave out what its routing says.
func (d *Design) Check() error {
	d = DesignOf(d)
	switch {
	case d != nil && d.fault != nil:
		return d.fault
	case d == nil || d.Routing == nil:
		return errors.New("the design has no routing")
	case d.Lanes() < 1 || d.Lanes() > fabric.MaxLanes:
		return fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, d.Lanes())
	case d.hasTooManyAddressLanes():
		return fmt.Errorf("the lane of an address is its service level, so there are at most %d", limits.Levels)
	case d.hasForeignPlan():
		return errors.New("a table or a network of meshes keeps its own OFC plan; give it one with WithPlan")
	case d.Plan != nil && d.Opened == nil:
		return errors.New("the design has an OFC plan, and no Opened to say which detours it opens")
	case d.Plan == nil && d.Opened != nil:
		return errors.New("the design has Opened, and no OFC plan to give those detours credits")
	case d.Messages != nil && d.Messages.Causes == nil:
		return errors.New("the design has Messages without Causes")
	}
	if d.Plan != nil && d.CheckFlowControl(d.Plan.FlowControl) != nil {
		return errors.New("the design's routers use wormhole flow control, and its OFC plan is for cut-through")
	}
	if err := d.checkMessages(); err != nil {
		return err
	}
	return d.checkNothingIsOverlooked()
}

// CheckFlowControl refuses one that the routers are known not to have. An empty one is any.
func (t *Traits) CheckFlowControl(flow FlowControl) error {
	if t.OnlyWormhole && flow != "" && flow != Wormhole {
		return fmt.Errorf("the design's routers use wormhole flow control, so %s does not apply", flow)
	}
	return nil
}

func (d *Design) hasTooManyAddressLanes() bool {
	tables, ok := d.Routing.(*Forwarding)
	if !ok {
		return false
	}
	lanes, ok := tables.LaneMap.(AddressLanes)
	return ok && lanes.Lanes() > limits.Levels
}

// checkMessages refuses planes and multicast packets that do not fit the network.
func (d *Design) checkMessages() error {
	if d.Messages == nil {
		return nil
	}
	lanes := 0
	for _, plane := range d.Messages.Planes {
		if plane.Lanes < 1 {
			return fmt.Errorf("the plane %q has no lane", plane.Name)
		}
		lanes += plane.Lanes
	}
	if lanes != 0 && lanes != d.Lanes() {
		return fmt.Errorf("the planes have %d lanes, and the routing has %d", lanes, d.Lanes())
	}

	isUnknown := func(t fabric.TerminalID) bool { return t < 0 || int(t) >= len(d.Fabric().Terminals()) }
	isForUnknown := func(h Header) bool { return isUnknown(h.Dest) }
	for _, packet := range d.Messages.Multicasts {
		if isUnknown(packet.Source) || slices.ContainsFunc(packet.Headers, isForUnknown) {
			return errors.New("a multicast packet names a terminal that does not exist")
		}
	}
	return nil
}

// checkNothingIsOverlooked refuses a routing that states a trait in a way that DesignOf does not see.
func (d *Design) checkNothingIsOverlooked() error {
	if isDescribedByPointer(d.Routing) {
		return errors.New("the routing's Describe has a pointer receiver, so pass a pointer to the routing")
	}
	if trait := d.traitInAMethod(d.Routing); trait != "" {
		return fmt.Errorf("a method of the routing states its %s, and has no effect; "+
			"set that in the Traits of a route.Design instead", trait)
	}
	return nil
}

// checkAgreesWith refuses a trait that d and the design within it both have, but not alike.
// Neither could be dropped safely.
func (d *Design) checkAgreesWith(inner *Design) error {
	hasOwnMessages := d.Messages != nil && d.Messages != d.routingMessages
	var trait string
	switch {
	case hasOwnMessages && inner.Messages != nil && d.Messages != inner.Messages:
		trait = "Messages"
	case d.Plan != nil && inner.Plan != nil && !reflect.DeepEqual(d.Plan, inner.Plan):
		trait = "Plan"
	case d.Groups != nil && inner.Groups != nil && d.hasOtherGroups(inner):
		trait = "Groups"
	case d.Opened != nil && inner.Opened != nil && d.hasOtherOpened(inner):
		trait = "Opened"
	default:
		return nil
	}
	return fmt.Errorf("the design and its routing each state their own %s; keep one of them", trait)
}

// hasOtherOpened also holds for a caller's function with the routing's code, since its data may open other detours.
func (d *Design) hasOtherOpened(inner *Design) bool {
	if !haveSameCode(d.Opened, inner.Opened) {
		return true
	}
	cameFromARouting := isSameClosure(d.Opened, d.routingOpened)
	return !cameFromARouting && !isSameClosure(d.Opened, inner.Opened)
}

// isSameClosure reports whether a is a copy of b.
// A func value points to its code and data, and reflect shows only the code.
func isSameClosure(a, b openedFunc) bool {
	return *(*unsafe.Pointer)(unsafe.Pointer(&a)) == *(*unsafe.Pointer)(unsafe.Pointer(&b))
}

func (d *Design) hasOtherGroups(inner *Design) bool {
	if !haveSameCode(d.Groups, inner.Groups) {
		return true
	}
	// The groups of tables are in those tables, so those of any earlier tables no longer count.
	_, areOfTables := inner.Routing.(*Forwarding)
	return !areOfTables && !listSameGroups(inner.Fabric(), d.Groups, inner.Groups)
}

// listSameGroups compares two values of Traits.Groups. Nil lists none.
func listSameGroups(f *fabric.Fabric, a, b func([]Header, fabric.TerminalID) []Header) bool {
	var first, second []Header
	for src := range fabric.TerminalID(len(f.Terminals())) {
		if a != nil {
			first = a(first[:0], src)
		}
		if b != nil {
			second = b(second[:0], src)
		}
		if !slices.Equal(first, second) {
			return false
		}
	}
	return true
}

// deepestWrapping is far more layers than any design has, unless it lies within itself.
const deepestWrapping = 1000

var errWrapsItself = errors.New("the design lies within its own routing; wrap a copy of it, from route.DesignOf")

func (d Design) wrapsItself() bool {
	r := d.Routing
	for range deepestWrapping {
		if inner, isDesign := r.(*Design); isDesign && inner == nil {
			return false
		}
		wrapper, ok := r.(interface{ wrapped() Routing })
		if !ok {
			return false
		}
		r = wrapper.wrapped()
	}
	return true
}

// isDescribedByPointer reports whether r is a value whose Describe only a pointer to it has.
func isDescribedByPointer(r Routing) bool {
	_, isDescribed := r.(Described)
	return !isDescribed && reflect.PointerTo(reflect.TypeOf(r)).Implements(reflect.TypeFor[Described]())
}

// haveSameCode compares two functions, but not the data that they close over.
func haveSameCode(a, b any) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }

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
	_, causesBatches := r.(interface {
		Causes([]Batch, Header) []Batch
	})
	switch {
	case (replies || causes || causesBatches) && d.Messages == nil:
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
	return ok && !listSameGroups(r.Fabric(), stating.Groups, d.Groups)
}
