package hardware

import (
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// This file finds the bits of a StoredLayout that have changed since it was written.

// Bit is the place of one detour in an image.
type Bit struct {
	Detour          mesh.Detour
	File            string
	Line, Word, Bit int
}

func (b Bit) String() string {
	d := b.Detour
	return fmt.Sprintf("%s:%d: router %d, word %d, bit %d (the detour %d→%d→%d)",
		b.File, b.Line, d.Src, b.Word, b.Bit, d.Src, d.Via, d.Dst)
}

// Locate finds the bit that allows a detour.
func (s *StoredLayout) Locate(d mesh.Detour) Bit {
	at := s.blocks[d.Src]
	address := at.base + d.Dst
	return Bit{
		Detour: d,
		File:   at.name,
		Line:   int(at.lines[address]),
		Word:   address,
		Bit:    s.port(d.Src, d.Via),
	}
}

// Altered lists the routers whose words no longer give the checks in their
// comment. Where one flipped bit would explain it, that bit is in flips.
func (s *StoredLayout) Altered() (routers []int, flips []Bit) {
	for router := range s.routers {
		mismatch := s.checkMismatch(router)
		if mismatch == 0 && !s.planAltered[router] {
			continue
		}
		routers = append(routers, router)

		dst, port, isOneBit := bitOfCode(mismatch)
		via := s.neighbour(router, port)
		isDetour := dst < s.routers && dst != router && via != none
		if isOneBit && isDetour {
			flips = append(flips, s.Locate(mesh.Detour{Src: router, Via: via, Dst: dst}))
		}
	}
	return routers, flips
}

// checkMismatch is the XOR of the check that a router's comment states and the one that its masks give.
// It is 0 without a comment.
func (s *StoredLayout) checkMismatch(router int) uint32 {
	mismatch, isStated := s.blocks[router].maskChecks[router]
	if !isStated {
		return 0
	}
	for dst := range s.routers {
		mismatch ^= maskCheck(dst, s.word(router, dst))
	}
	return mismatch
}

// Differences counts the bits in which the image departs from a table of the same size, and lists up to limit of them.
func (s *StoredLayout) Differences(meant *route.Table, limit int) (first []Bit, count int) {
	limbs := meant.Words()
	bitsPerDst := 64 * limbs
	differing := make(mask, s.routers*limbs)
	wanted := make(mask, s.routers*limbs)
	for src := range s.routers {
		s.Table.ViaMasks(differing, src)
		meant.ViaMasks(wanted, src)
		for i := range differing {
			differing[i] ^= wanted[i]
		}
		for bit := range differing.ones() {
			count++
			if count <= limit {
				first = append(first, s.Locate(mesh.Detour{Src: src, Via: bit % bitsPerDst, Dst: bit / bitsPerDst}))
			}
		}
	}
	return first, count
}

// Miswired finds a channel to which the network of a table gives another port than the images do.
func (s *StoredLayout) Miswired(meant *route.Table) (from, to int, found bool) {
	if meant.IsPlain() {
		return 0, 0, false
	}
	for from := range s.routers {
		for to := range s.routers {
			if meant.Linked(from, to) && int(meant.Port(from, to)) != s.port(from, to) {
				return from, to, true
			}
		}
	}
	return 0, 0, false
}

// mostSuspects bounds a search that sorts the whole graph once for each.
const mostSuspects = 16

// Suspects picks the detours of a cycle whose bits may have flipped: the one
// that its router's check names, or else the first few.
func (s *StoredLayout) Suspects(cycle []mesh.Detour) []mesh.Detour {
	_, flips := s.Altered()
	for _, flip := range flips {
		if slices.Contains(cycle, flip.Detour) {
			return []mesh.Detour{flip.Detour}
		}
	}
	return cycle[:min(len(cycle), mostSuspects)]
}
