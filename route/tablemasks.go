package route

import (
	"context"
	"fmt"
	"math/bits"
)

// This file gives a Table's detours as bit masks, which the fast paths take 64 routers at a time.

// Words is the length of a mask with one bit for each router.
func (t *Table) Words() int { return (t.routers + 63) / 64 }

// Onward fills mask, which must be Words long, with the destinations that may
// follow the channel src→via: bit dst%64 of word dst/64.
func (t *Table) Onward(mask []uint64, src, via int) {
	if t.numbering != nil {
		t.climbs.onward(mask, src, via)
		return
	}
	copy(mask, t.masks[(src*t.routers+via)*len(mask):])
}

// ViaMasks fills masks, which must be Routers×Words long, with one mask for
// each destination of src: the routers that it may detour through.
func (t *Table) ViaMasks(masks []uint64, src int) {
	words := t.Words()
	clear(masks)
	onward := make([]uint64, 64*words)
	for first := 0; first < t.routers; first += 64 {
		clear(onward)
		for via := first; via < min(first+64, t.routers); via++ {
			t.Onward(onward[(via-first)*words:][:words], src, via)
		}
		for w := range words {
			var block [64]uint64
			for i := range block {
				block[i] = onward[i*words+w]
			}
			transpose(&block)
			for i := range min(64, t.routers-64*w) {
				masks[(64*w+i)*words+first/64] = block[i]
			}
		}
	}
}

// Paths gives at dst*routers+src the legal paths of a pair, the direct link included.
func (t *Table) Paths(ctx context.Context) ([]uint16, error) {
	n, words := t.Routers(), t.Words()
	paths := make([]uint16, n*n)
	masks := make([]uint64, n*words)
	for src := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.ViaMasks(masks, src)
		for dst := range n {
			count := 0
			if t.Linked(src, dst) {
				count++
			}
			for _, word := range masks[dst*words:][:words] {
				count += bits.OnesCount64(word)
			}
			paths[dst*n+src] = uint16(count)
		}
	}
	return paths, nil
}

// transpose mirrors a square of bits by swapping ever smaller corner blocks.
func transpose(block *[64]uint64) {
	low := uint64(1<<32 - 1)
	for size := uint(32); size > 0; size, low = size/2, low^low<<(size/2) {
		for i := uint(0); i < 64; i = (i + size + 1) &^ size {
			swap := (block[i&63]>>(size&63) ^ block[(i+size)&63]) & low
			block[i&63] ^= swap << (size & 63)
			block[(i+size)&63] ^= swap
		}
	}
}

// FromViaMasks is FromDetours for detours that are already bits: fill gets
// zeroed masks, and sets them as ViaMasks would for src.
func FromViaMasks(
	routers int,
	failedRouters []int,
	linked func(a, b int) bool,
	fill func(masks []uint64, src int) error,
) (*Table, error) {
	t, err := newTable(routers, failedRouters, linked)
	if err != nil {
		return nil, err
	}
	words := t.Words()
	t.masks = make([]uint64, routers*routers*words)
	exits := t.exitMasks()

	// It has room for whole blocks of 64 destinations.
	byDest := make([]uint64, 64*words*words)
	for src := range routers {
		clear(byDest)
		if err := fill(byDest[:routers*words], src); err != nil {
			return nil, err
		}
		clear(byDest[src*words:][:words])
		if err := t.setDetours(src, byDest, exits); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// exitMasks has a mask for each router, of those that its channels lead to.
func (t *Table) exitMasks() []uint64 {
	words := t.Words()
	exits := make([]uint64, t.routers*words)
	for link, exists := range t.linked {
		from, to := link/t.routers, link%t.routers
		if exists {
			exits[from*words+to/64] |= 1 << (to % 64)
		}
	}
	return exits
}

// setDetours turns the masks of src by destination into those by intermediate router, which t keeps.
func (t *Table) setDetours(src int, byDest, exits []uint64) error {
	words := t.Words()
	for square := range words * words {
		vias, dests := square/words, square%words
		var block [64]uint64
		for i := range block {
			block[i] = byDest[(64*dests+i)*words+vias]
		}
		transpose(&block)

		for i, onward := range block {
			if onward == 0 {
				continue
			}
			via := 64*vias + i
			if via >= t.routers || !t.Linked(src, via) || onward&^exits[via*words+dests] != 0 {
				return fmt.Errorf("a detour from %d through %d needs a channel that the mesh does not have", src, via)
			}
			t.masks[(src*t.routers+via)*words+dests] = onward
		}
	}
	return nil
}
