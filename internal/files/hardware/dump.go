package hardware

import "slices"

// A dump has words alone. It may be in binary, as $writememb writes it. It may also be of a deeper memory than the
// routes need, whose other words are 0. This file undoes both.

// usedWords counts the words up to the last that is not 0.
func (m *Memory) usedWords() int {
	size := m.size()
	for size > 0 && m.word(size-1).isZero() {
		size--
	}
	return size
}

// widest is the number of bits in the longest word.
func (m *Memory) widest() int {
	width := 0
	for address := range m.size() {
		width = max(width, m.word(address).width())
	}
	return width
}

// cutTo is the first words of a dump, if only zeros follow them. Otherwise it is m.
func (m *Memory) cutTo(words int) *Memory {
	if !m.isDump() || words >= m.size() || words < max(1, m.usedWords()) {
		return m
	}
	cut := *m
	cut.starts = m.starts[:words+1]
	cut.lines = m.lines[:words]
	return &cut
}

// asBinary is a dump with each digit taken for a bit, or nil if it cannot be in binary. An image stays as it is.
func (m *Memory) asBinary() *Memory {
	if !m.isDump() {
		return m
	}
	hasDigitAboveOne := func(limb uint64) bool { return limb&^0x1111111111111111 != 0 }
	if m.firstDigits < 2 || slices.ContainsFunc(m.limbs, hasDigitAboveOne) {
		return nil
	}

	binary := *m
	binary.limbs = nil
	binary.starts = []uint32{0}
	binary.firstDigits = digitsFor(m.firstDigits)
	for address := range m.size() {
		digits := m.word(address)
		word := newMask(len(digits) * digitsPerLimb)
		for bit := range digits.ones() {
			word.set(bit / 4)
		}
		binary.limbs = append(binary.limbs, word...)
		binary.starts = append(binary.starts, uint32(len(binary.limbs)))
	}
	return &binary
}
