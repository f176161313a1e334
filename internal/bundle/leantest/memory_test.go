package leantest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// memory is an image that boomgate wrote, taken apart. Its words are never changed in place.
type memory struct {
	comments string
	bits     int
	words    []*big.Int
}

var statedBits = regexp.MustCompile(`(?m)^// boomgate-.* bits (\d+)`)

func memoryOf(image string) memory {
	var m memory
	m.bits, _ = strconv.Atoi(statedBits.FindStringSubmatch(image)[1])
	for line := range strings.Lines(image) {
		if strings.HasPrefix(line, "//") {
			m.comments += line
			continue
		}
		word, _ := new(big.Int).SetString(strings.TrimSpace(line), 16)
		m.words = append(m.words, word)
	}
	return m
}

func (m memory) hex(word *big.Int) string { return fmt.Sprintf("%0*x", (m.bits+3)/4, word) }

// dump has the words alone, one on a line.
func (m memory) dump() string {
	var text strings.Builder
	for _, word := range m.words {
		text.WriteString(m.hex(word) + "\n")
	}
	return text.String()
}

func (m memory) text() string { return m.comments + m.dump() }

// withBit flips one.
func (m memory) withBit(address, bit int) memory {
	word := m.words[address]
	m.words = slices.Clone(m.words)
	m.words[address] = new(big.Int).SetBit(word, bit, 1-word.Bit(bit))
	return m
}

// damaged has a flipped bit, or two words swapped, or a run of words loaded at another address too.
func (m memory) damaged(r *rand.Rand) memory {
	i, j := r.IntN(len(m.words)), r.IntN(len(m.words))
	m.words = slices.Clone(m.words)
	switch r.IntN(6) {
	case 0:
		m.words[i], m.words[j] = m.words[j], m.words[i]
	case 1:
		copy(m.words[i:], m.words[j:min(j+3, len(m.words))])
	case 2:
		// The high bits of a word are mostly unused, if a plan makes it wide.
		return m.withBit(i, r.IntN(min(m.bits, 8)))
	default:
		return m.withBit(i, r.IntN(m.bits))
	}
	return m
}

// scrambled loads the same words by other means: in runs of any order, over earlier words, and between comments.
func (m memory) scrambled(r *rand.Rand) string {
	var text strings.Builder
	put := func(token string) {
		text.WriteString(token)
		text.WriteString(oneOf(r, "\n", "\n", "\r\n", " ", "\t", "\n\n", "\f ", " // 1 @0 /*\n", "//\r\n", "/**/",
			" /* f\n// boomgate-image version 9\n@0 1 ** / */ ", "/*/ 1 */"))
	}
	for range r.IntN(4) {
		put(fmt.Sprintf("@%x", r.IntN(len(m.words))))
		put(oneOf(r, "x", "Z_z", "1x", "0", m.hex(oneOf(r, m.words...))))
	}

	length := 1 + r.IntN(len(m.words))
	runs := slices.Collect(slices.Chunk(m.words, length))
	for _, run := range r.Perm(len(runs)) {
		put(fmt.Sprintf(oneOf(r, "@%x", "@%08X"), run*length))
		for _, word := range runs[run] {
			put(respelt(r, m.hex(word)))
		}
	}
	// A last word that is shorter than all others would show a file that is cut off.
	fmt.Fprintf(&text, "@0 00%s%s", m.hex(m.words[0]), oneOf(r, "", "\n", " // the end"))
	return text.String()
}

func respelt(r *rand.Rand, digits string) string {
	gap := 1 + r.IntN(len(digits))
	short := digits[:len(digits)-1]
	return oneOf(r, digits, strings.ToUpper(digits), "0"+digits, digits[:gap]+"_"+digits[gap:],
		strings.TrimLeft(short, "0")+digits[len(short):])
}
