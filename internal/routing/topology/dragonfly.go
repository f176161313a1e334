package topology

import "github.com/boomgate/boomgate/fabric"

// dragonfly has groups of a routers, each a full mesh. Every router has h global cables.
func dragonfly(b *builder, parameters []int) error {
	a, h := parameters[0], parameters[1]
	groups := capped(a*h + 1)
	routers := groups * a
	if err := b.checkSize(size{routers: routers, withHosts: routers, cables: routers * (a - 1 + h) / 2}); err != nil {
		return err
	}

	b.GroupSize = a
	b.grid = fabric.Grid{Dimensions: []int{groups, a}, Grouped: true}
	for r := range routers {
		group := r / a
		b.addLeaf("sw-g%d-%d", group, r%a)
		for other := group * a; other < r; other++ {
			b.join(other, r)
		}
	}
	joinGroups(b, groups, h, func(group, i int) int { return group*a + i })
	return nil
}

// megafly has groups of a leaves and a spines, each a two-level fat tree. Every spine has h global cables.
func megafly(b *builder, parameters []int) error {
	a, h := parameters[0], parameters[1]
	groups := capped(a*h + 1)
	leaves := groups * a
	if err := b.checkSize(size{routers: 2 * leaves, withHosts: leaves, cables: leaves * (2*a + h) / 2}); err != nil {
		return err
	}

	b.grid = fabric.Grid{Dimensions: []int{groups, a}, Grouped: true}
	addPods(b, groups, a, "spine")
	joinGroups(b, groups, h, func(group, i int) int { return leaves + group*a + i })
	return nil
}

// joinGroups gives every two groups one cable. gateway is the i-th of those
// routers of a group that have global cables, and each has h of them.
func joinGroups(b *builder, groups, h int, gateway func(group, i int) int) {
	for group := range groups {
		for other := group + 1; other < groups; other++ {
			b.join(gateway(group, (other-1)/h), gateway(other, group/h))
		}
	}
}
