package topology

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
)

// capped keeps a product of sizes from overflowing, and still past the limits.
func capped(n int) int { return min(n, limits.Routers+1) }

// lattice joins, along each dimension, coordinate i to those that onward lists.
// It is told the number of cables on one line.
func lattice(b *builder, sizes []int, cables func(size int) int, onward func(size, i int) []int) error {
	routers, total := 1, 0
	for _, size := range sizes {
		routers = capped(routers * size)
	}
	for _, size := range sizes {
		total += routers / size * cables(size)
	}
	if len(sizes) > limits.Dimensions {
		return errors.New("a network has at most 16 dimensions")
	}
	if err := b.reserve(routers, routers, total); err != nil {
		return err
	}
	b.grid.Dimensions = sizes
	for r := range routers {
		coordinates := make([]string, len(sizes))
		for d, size := range slices.Backward(sizes) {
			coordinates[d] = strconv.Itoa(r % size)
			r = r / size
		}
		b.addRouter(true, "sw-%s", strings.Join(coordinates, "-"))
	}
	stride := routers
	for _, size := range sizes {
		stride /= size
		for r := range routers {
			i := r / stride % size
			for _, j := range onward(size, i) {
				b.join(r, r+(j-i)*stride)
			}
		}
	}
	return nil
}

func hyperX(b *builder, sizes []int) error {
	b.Dimensions = sizes
	return lattice(b, sizes, func(size int) int { return size * (size - 1) / 2 }, func(size, i int) (later []int) {
		for j := i + 1; j < size; j++ {
			later = append(later, j)
		}
		return later
	})
}

func flattenedButterfly(b *builder, p []int) error {
	if p[1] < 2 {
		return errors.New("a flattened butterfly has N of at least 2")
	}
	return hyperX(b, slices.Repeat(p[:1], p[1]-1))
}

func hypercube(b *builder, p []int) error { return grid(b, slices.Repeat([]int{2}, p[0])) }

func grid(b *builder, sizes []int) error {
	return lattice(b, sizes, func(size int) int { return size - 1 }, func(size, i int) []int {
		if i+1 == size {
			return nil
		}
		return []int{i + 1}
	})
}

// torus gives a ring of two routers two cables.
func torus(b *builder, sizes []int) error {
	return lattice(b, sizes, func(size int) int { return size }, func(size, i int) []int {
		if size == 1 {
			return nil
		}
		return []int{(i + 1) % size}
	})
}

// joinGroups gives every two groups one cable. gate is the i-th router of a
// group that has global cables, h of them.
func joinGroups(b *builder, groups, h int, gate func(group, i int) int) {
	for g := range groups {
		for other := g + 1; other < groups; other++ {
			b.join(gate(g, (other-1)/h), gate(other, g/h))
		}
	}
}

func dragonfly(b *builder, p []int) error {
	a, h := p[0], p[1]
	groups := capped(a*h + 1)
	if err := b.reserve(groups*a, groups*a, groups*a*(a-1+h)/2); err != nil {
		return err
	}
	b.GroupSize = a
	b.grid = fabric.Grid{Dimensions: []int{groups, a}, Grouped: true}
	for r := range groups * a {
		b.addRouter(true, "sw-g%d-%d", r/a, r%a)
		for other := r / a * a; other < r; other++ {
			b.join(other, r)
		}
	}
	joinGroups(b, groups, h, func(group, i int) int { return group*a + i })
	return nil
}

// pods adds the leaves of all pods, then as many upper routers, and joins the two within each pod.
func pods(b *builder, count, size int, upper string) {
	for _, level := range []string{"leaf", upper} {
		for r := range count * size {
			b.addRouter(level == "leaf", "%s-%d-%d", level, r/size, r%size)
		}
	}
	for leaf := range count * size {
		for i := range size {
			b.join(leaf, (count+leaf/size)*size+i)
		}
	}
}

func megafly(b *builder, p []int) error {
	a, h := p[0], p[1]
	groups := capped(a*h + 1)
	if err := b.reserve(2*groups*a, groups*a, groups*a*(2*a+h)/2); err != nil {
		return err
	}
	b.grid = fabric.Grid{Dimensions: []int{groups, a}, Grouped: true}
	pods(b, groups, a, "spine")
	joinGroups(b, groups, h, func(group, i int) int { return (groups+group)*a + i })
	return nil
}

func fatTree(b *builder, p []int) error {
	leaves, spines := p[0], p[1]
	if err := b.reserve(leaves+spines, leaves, leaves*spines); err != nil {
		return err
	}
	for leaf := range leaves {
		b.addRouter(true, "leaf-%d", leaf)
	}
	for spine := range spines {
		b.addRouter(false, "spine-%d", spine)
		for leaf := range leaves {
			b.join(leaf, leaves+spine)
		}
	}
	return nil
}

func fatTree3(b *builder, p []int) error {
	count, k := p[0], p[1]
	if err := b.reserve(2*count*k+k*k, count*k, 2*count*k*k); err != nil {
		return err
	}
	pods(b, count, k, "mid")
	for core := range k * k {
		b.addRouter(false, "spine-%d", core)
		for pod := range count {
			b.join((count+pod)*k+core/k, 2*count*k+core)
		}
	}
	return nil
}

// randomGraph pairs the routers' ports at random, and drops loops and second cables.
func randomGraph(b *builder, p []int) error {
	routers, degree := p[0], p[1]
	if err := b.reserve(routers, routers, routers*degree/2); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(b.seed, 0))
	for range min(1000, 1+(1<<23)/(routers*degree)) {
		ends := random.Perm(routers * degree)
		joined := newGroups(routers)
		var pairs []int
		for ; len(ends) >= 2; ends = ends[2:] {
			if x, y := ends[0]%routers, ends[1]%routers; x != y {
				pairs = append(pairs, min(x, y)*routers+max(x, y))
				joined.merge(x, y)
			}
		}
		if joined.count > 1 {
			continue
		}
		for r := range routers {
			b.addRouter(true, "sw-%d", r)
		}
		slices.Sort(pairs)
		for _, pair := range slices.Compact(pairs) {
			b.join(pair/routers, pair%routers)
		}
		return nil
	}
	return errors.New("no connected network of that degree was found")
}
