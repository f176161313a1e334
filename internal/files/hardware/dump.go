package hardware

import (
	"math"
	"math/bits"
	"slices"
)

// A dump has words alone. It may be in binary, as $writememb writes it, and of a deeper memory, whose other words are 0.

// extent is how many words there are, up to the last that is not 0.
func (m *Memory) extent() int {
	size := m.size()
	for size > 0 && len(m.word(size-1)) == 0 {
		size--
	}
	return size
}

// widest is the number of bits in the longest word.
func (m *Memory) widest() (width int) {
	for address := range m.size() {
		if word := m.word(address); len(word) > 0 {
			width = max(width, 64*(len(word)-1)+bits.Len64(word[len(word)-1]))
		}
	}
	return width
}

// cutTo is a dump without the zeros after so many words, if that is all that follows.
func (m *Memory) cutTo(words int) *Memory {
	if m.header != nil || words >= m.size() || words < max(1, m.extent()) {
		return m
	}
	cut := *m
	cut.starts = m.starts[:words+1]
	cut.lines = m.lines[:words]
	return &cut
}

// unpadded finds where the words of a full mesh end. Those of the last router are not all 0, and its plan ends in a word that is not.
func (m *Memory) unpadded(dumps int, ports *PortMap) *Memory {
	if planned := m.cutTo(m.extent()); planned.planStart() < planned.size() {
		return planned
	}
	if dumps > 1 && ports != nil {
		return m.cutTo(len(ports.neighbours))
	}
	if dumps > 1 {
		return m // the files of the last routers may be missing
	}
	if ports != nil {
		return m.cutTo(len(ports.neighbours) * len(ports.neighbours))
	}
	if routers := int(math.Ceil(math.Sqrt(float64(m.extent())))); m.widest() == routers {
		return m.cutTo(routers * routers)
	}
	return m
}

// inBinary is a dump with each digit taken for a bit, or nil if some are not 0 or 1.
func (m *Memory) inBinary() *Memory {
	if m.header != nil {
		return m
	}
	if m.digits < 2 || slices.ContainsFunc(m.limbs, func(limb uint64) bool { return limb&^0x1111111111111111 != 0 }) {
		return nil
	}
	binary := *m
	binary.limbs = nil
	binary.starts = []uint32{0}
	binary.digits = (m.digits + 3) / 4
	for address := range m.size() {
		word := newMask((len(m.word(address))*64 + 3) / 4)
		for bit := range m.word(address).ones() {
			word.set(bit / 4)
		}
		binary.limbs = append(binary.limbs, word...)
		binary.starts = append(binary.starts, uint32(len(binary.limbs)))
	}
	return &binary
}

// ReadBack joins the memory of a whole mesh, or one of each router, into a table. The port map may be nil.
// Dumps are taken as they stand if that makes sense of them, and otherwise without padding, and then in binary.
func ReadBack(memories []*Memory, ports *PortMap) (*Burnt, error) {
	b, refusal := readAsGiven(memories, ports)
	for _, isBinary := range []bool{false, true} {
		others := slices.Clone(memories)
		changed := false
		for i := 0; refusal != nil && i < len(others) && !slices.Contains(others, nil); i++ {
			if isBinary {
				others[i] = others[i].inBinary()
			}
			if others[i] != nil {
				others[i] = others[i].unpadded(len(others), ports)
			}
			changed = changed || others[i] != memories[i]
		}
		if !changed || slices.Contains(others, nil) {
			continue
		}
		if other, err := readAsGiven(others, ports); err == nil {
			if isBinary {
				other.Scope.Assume("the dump is in binary, as it makes no sense in hex")
			}
			if others[0].size() < memories[0].size() {
				other.Scope.Assume("the mesh has %d routers, and the zeros after their words are unused memory", other.routers)
			}
			return other, nil
		}
	}
	return b, refusal
}
