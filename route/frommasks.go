package route

import "fmt"

// FromViaMasks is FromDetours for detours that are already bits: fill gets
// zeroed masks, and sets them as ViaMasks would for src.
func FromViaMasks(routers int, failedRouters []int, linked func(a, b int) bool, fill func(masks []uint64, src int) error) (*Table, error) {
	t, err := newTable(routers, failedRouters, linked)
	if err != nil {
		return nil, err
	}
	words := t.Words()
	t.masks = make([]uint64, routers*routers*words)
	exits := make([]uint64, routers*words)
	for link, exists := range t.linked {
		if exists {
			exits[link/routers*words+link%routers/64] |= 1 << (link % routers % 64)
		}
	}
	byDest := make([]uint64, 64*words*words)
	for src := range routers {
		clear(byDest)
		if err := fill(byDest[:routers*words], src); err != nil {
			return nil, err
		}
		clear(byDest[src*words:][:words])
		for square := range words * words {
			vias, dests := square/words, square%words
			var block [64]uint64
			for i := range block {
				block[i] = byDest[(64*dests+i)*words+vias]
			}
			transpose(&block)
			for i, onward := range block {
				switch via := 64*vias + i; {
				case onward == 0:
				case via >= routers || !t.Linked(src, via) || onward&^exits[via*words+dests] != 0:
					return nil, fmt.Errorf("a detour from %d through %d needs a channel that the mesh does not have", src, via)
				default:
					t.masks[(src*routers+via)*words+dests] = onward
				}
			}
		}
	}
	return t, nil
}
