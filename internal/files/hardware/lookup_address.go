package hardware

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// maxAddressBits keeps an address within an int of any machine, and of C.
const maxAddressBits = 30

// shape says how the words of a Lookup are to be read. An image holds it as JSON.
//
// A destination's address is a few fields. The first that differs from the router's own, or else the last, picks an
// entry by its value. Under dimension order the fields are the coordinates, so a router needs only as many entries
// as the dimensions are long.
type shape struct {
	Fields    []int `json:"fields"`    // how many values each has, the highest first
	Places    []int `json:"places"`    // by router: its own address
	Addresses []int `json:"addresses"` // by terminal
	TagCount  int   `json:"tags"`
	Classes   int   `json:"classes"` // of inputs, at the router that has most
	// Masks says that entries have a mask of further outputs.
	Masks bool `json:"masks"`
}

func (s *shape) addressBits() int {
	total := 0
	for _, values := range s.Fields {
		total += bitsFor(values)
	}
	return total
}

// entries is how many each class has: one for each value of each field.
func (s *shape) entries() int {
	total := 0
	for _, values := range s.Fields {
		total += values
	}
	return total
}

// entry is the one that a destination picks at a router, among those of a class.
func (s *shape) entry(at fabric.RouterID, dst fabric.TerminalID) int {
	address := s.Addresses[dst]
	own := s.Places[at]
	shift := s.addressBits()
	first := 0 // the entry for value 0 of the field
	for i, values := range s.Fields {
		shift -= bitsFor(values)
		if address>>shift != own>>shift || i == len(s.Fields)-1 {
			value := address >> shift & lowBits(bitsFor(values))
			return first + value
		}
		first += values
	}
	return 0
}

// isAddress reports whether each field of a number has a value that it may have.
func (s *shape) isAddress(address int) bool {
	for _, values := range slices.Backward(s.Fields) {
		if address&lowBits(bitsFor(values)) >= values {
			return false
		}
		address >>= bitsFor(values)
	}
	return address == 0
}

// addressings lists the ways to address the terminals of a network, those with few entries first: by coordinates
// in either order, by router, and by the terminal's number, which any routing fits.
func addressings(f *fabric.Fabric) []shape {
	var shapes []shape
	coords := geometry.CoordsOf(f)
	if coords != nil && !slices.Contains(f.Grid().Places, fabric.NoPlace) {
		reversedCoords := func(r fabric.RouterID) []int { return reversed(coords.Of(r)) }
		shapes = append(shapes, addressByRouter(f, coords.Shape, coords.Of))
		shapes = append(shapes, addressByRouter(f, reversed(coords.Shape), reversedCoords))
	}
	if mostAttached(f) > 1 {
		number := func(r fabric.RouterID) []int { return []int{int(r)} }
		shapes = append(shapes, addressByRouter(f, []int{len(f.Routers())}, number))
	}
	shapes = slices.DeleteFunc(shapes, func(s shape) bool { return s.addressBits() > maxAddressBits })
	return append(shapes, addressByTerminal(f))
}

// addressByRouter makes addresses of some fields that tell routers apart, and a last for the terminal's slot there.
func addressByRouter(f *fabric.Fabric, fields []int, valuesOf func(fabric.RouterID) []int) shape {
	slots := mostAttached(f)
	s := shape{
		Fields:    append(slices.Clone(fields), slots),
		Addresses: make([]int, len(f.Terminals())),
	}
	for router := range fabric.RouterID(len(f.Routers())) {
		place := 0
		for i, value := range valuesOf(router) {
			place = place<<bitsFor(fields[i]) | value
		}
		place <<= bitsFor(slots)

		s.Places = append(s.Places, place)
		for slot, terminal := range f.Attached(router) {
			s.Addresses[terminal] = place | slot
		}
	}
	return s
}

func addressByTerminal(f *fabric.Fabric) shape {
	s := shape{Fields: []int{len(f.Terminals())}, Places: make([]int, len(f.Routers()))}
	for terminal := range f.Terminals() {
		s.Addresses = append(s.Addresses, terminal)
	}
	return s
}

// mostAttached is the most terminals on one router, and at least 1.
func mostAttached(f *fabric.Fabric) int {
	most := 1
	for router := range f.Routers() {
		most = max(most, len(f.Attached(fabric.RouterID(router))))
	}
	return most
}

func reversed(list []int) []int {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
