package topology

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
)

// wiring says how a lattice joins a row of routers that differ in one coordinate.
type wiring struct {
	cables func(length int) int      // in the whole row
	onward func(length, i int) []int // the coordinates to which i lays a cable
}

var allToAll = wiring{
	cables: func(length int) int { return length * (length - 1) / 2 },
	onward: func(length, i int) []int {
		var later []int
		for j := i + 1; j < length; j++ {
			later = append(later, j)
		}
		return later
	},
}

var line = wiring{
	cables: func(length int) int { return length - 1 },
	onward: func(length, i int) []int {
		if i+1 == length {
			return nil
		}
		return []int{i + 1}
	},
}

// ring gives a row of two routers two cables.
var ring = wiring{
	cables: func(length int) int { return length },
	onward: func(length, i int) []int {
		if length == 1 {
			return nil
		}
		return []int{(i + 1) % length}
	},
}

func hyperX(b *builder, lengths []int) error {
	b.Dimensions = lengths
	return lattice(b, lengths, allToAll)
}

func flattenedButterfly(b *builder, parameters []int) error {
	k, n := parameters[0], parameters[1]
	if n < 2 {
		return errors.New("a flattened butterfly has N of at least 2")
	}
	return hyperX(b, slices.Repeat([]int{k}, n-1))
}

func mesh(b *builder, lengths []int) error { return lattice(b, lengths, line) }

func torus(b *builder, lengths []int) error { return lattice(b, lengths, ring) }

func hypercube(b *builder, parameters []int) error {
	dimensions := parameters[0]
	return mesh(b, slices.Repeat([]int{2}, dimensions))
}

// lattice has a router at each point of a grid, and joins every row of every dimension alike.
// The last coordinate changes fastest.
func lattice(b *builder, lengths []int, w wiring) error {
	if len(lengths) > limits.Dimensions {
		return fmt.Errorf("a network has at most %d dimensions", limits.Dimensions)
	}
	routers := 1
	for _, length := range lengths {
		routers = capped(routers * length)
	}
	cables := 0
	for _, length := range lengths {
		cables += routers / length * w.cables(length)
	}
	if err := b.checkSize(size{routers: routers, withHosts: routers, cables: cables}); err != nil {
		return err
	}

	b.grid.Dimensions = lengths
	for r := range routers {
		b.addLeaf("sw-%s", coordinatesText(r, lengths))
	}

	stride := routers // between routers that are neighbours in this dimension
	for _, length := range lengths {
		stride /= length
		for r := range routers {
			i := r / stride % length
			for _, j := range w.onward(length, i) {
				b.join(r, r+(j-i)*stride)
			}
		}
	}
	return nil
}

// coordinatesText spells a router's coordinates, as in "2-0-1".
func coordinatesText(router int, lengths []int) string {
	coordinates := make([]string, len(lengths))
	rest := router
	for d, length := range slices.Backward(lengths) {
		coordinates[d] = strconv.Itoa(rest % length)
		rest /= length
	}
	return strings.Join(coordinates, "-")
}
