package hardware

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// workingChannels has, by router, the far ends of its channels that work.
type workingChannels struct{ out, in []mask }

// readMasks makes the Table, as yet without its plan.
func (s *StoredLayout) readMasks() error {
	working, err := s.readChannels()
	if err != nil {
		return err
	}
	var failed []int
	for router := range s.routers {
		if working.out[router].isZero() && working.in[router].isZero() {
			failed = append(failed, router)
		}
	}
	if failed != nil {
		s.Scope.Assume("the routers without a working cable are out of service: %v", failed)
	}

	var stray error // which names its own file and line
	linked := func(from, to int) bool { return working.out[from].has(to) }
	s.Table, err = route.FromViaMasks(s.routers, failed, linked, func(masks []uint64, src int) error {
		if stray == nil {
			stray = s.readRouter(masks, src, working)
		}
		return stray
	})
	if err != nil && stray == nil {
		return textio.Errorf(s.blocks[0].name, 0, "%w", err)
	}
	return err
}

// readChannels takes every channel to work that has a port, unless its router marks that port as failed.
func (s *StoredLayout) readChannels() (workingChannels, error) {
	var working workingChannels
	for range s.routers {
		working.out = append(working.out, newMask(s.routers))
		working.in = append(working.in, newMask(s.routers))
	}
	for from := range s.routers {
		failed := s.word(from, from)
		for port := range failed.ones() {
			if s.neighbour(from, port) == none {
				return working, s.strayBit(from, from, port, "that port leads to no router")
			}
		}
		for to := range s.routers {
			port := s.port(from, to)
			if port != none && !failed.has(port) {
				working.out[from].set(to)
				working.in[to].set(from)
			}
		}
	}
	return working, nil
}

// readRouter fills masks with the intermediates of src for one destination after another.
func (s *StoredLayout) readRouter(masks []uint64, src int, working workingChannels) error {
	limbs := len(working.out[src])
	for dst := range s.routers {
		if dst == src {
			continue
		}
		vias := masks[dst*limbs:][:limbs]
		if err := s.readVias(vias, src, dst, working.out[src], working.in[dst]); err != nil {
			return err
		}
	}
	return nil
}

// readVias turns the ports of one word into routers, each of which must be in both fromSrc and toDst.
func (s *StoredLayout) readVias(vias mask, src, dst int, fromSrc, toDst mask) error {
	word := s.word(src, dst)
	if !s.mapped && isWithinBoth(word, fromSrc, toDst) {
		copy(vias, word)
		return nil
	}
	for port := range word.ones() {
		via := s.neighbour(src, port)
		if via == none || !fromSrc.has(via) || !toDst.has(via) {
			why := fmt.Sprintf("no two working cables lead by that port to router %d", dst)
			return s.strayBit(src, dst, port, why+s.failureMark(src, via)+s.failureMark(via, dst))
		}
		vias.set(via)
	}
	return nil
}

// isWithinBoth reports whether every bit of m is set in a and in b, which have one length.
func isWithinBoth(m, a, b mask) bool {
	if len(m) > len(a) {
		return false
	}
	for i, limb := range m {
		if limb&^(a[i]&b[i]) != 0 {
			return false
		}
	}
	return true
}

// failureMark names the bit, if there is one, that marks a cable as failed: it may be the one at fault.
func (s *StoredLayout) failureMark(from, to int) string {
	if from == none || to == none {
		return ""
	}
	port := s.port(from, to)
	if port == none || !s.word(from, from).has(port) {
		return ""
	}
	bit := s.Locate(mesh.Detour{Src: from, Via: to, Dst: from})
	return fmt.Sprintf(" (%s:%d: router %d, word %d, bit %d marks one as failed)",
		bit.File, bit.Line, from, bit.Word, bit.Bit)
}

// strayBit is the error of a bit that is set and must not be.
func (s *StoredLayout) strayBit(router, dst, port int, why string) error {
	at := s.blocks[router]
	cause := "the image is damaged"
	if at.isDump() {
		cause = "the dump is damaged or cut off, or needs its port map"
	}
	address := at.base + dst
	return at.errorAt(address, "router %d, word %d, bit %d is set, but %s: %s", router, address, port, why, cause)
}
