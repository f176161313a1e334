package infiniband

import (
	"bytes"
	"encoding/binary"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/textio"
)

// Most of the time for a large subnet goes into the loops of this file. Each takes the rows at the start of
// a text that are exactly as the tools print them and hold nothing new, many times as fast as they are read one
// by one. It stops at any other line, and leaves all complaints to the careful reader.

const (
	// notedRowStart is the part of a row before its note.
	notedRowStart = len("0x0004 011")
	// usualFDBsRow is the length of nearly every row of an fdbs file.
	usualFDBsRow = len("0x0004 : 011  : 02   : yes\n")
)

// skimNoted takes rows such as "0x0004 011 # Switch portguid …", which end as known has it for their LID.
func (t *tables) skimNoted(text []byte, known [][]byte, low, highestPort int) (size, rows int) {
	block := t.block
	top := t.top
	for len(text)-size > notedRowStart {
		row := text[size:]
		lid := fourHexDigits(row[2:6])
		port := threeDigits(row[7:10])
		hasLayout := string(row[:2]) == "0x" && row[6] == ' '
		if !hasLayout || lid < low || lid >= len(known) || port > highestPort {
			break
		}
		end := known[lid]
		if len(end) == 0 || block[lid] != untold || !bytes.HasPrefix(row[notedRowStart:], end) {
			break
		}

		block[lid] = fabric.Port(port)
		t.routed[lid] = true
		top = max(top, lid)
		rows++
		size += notedRowStart + len(end)
	}
	t.top = top
	t.rows += rows
	return size, rows
}

// skimFDBs takes the rows of an fdbs file, as long as each is for the LID after the last.
func (t *tables) skimFDBs(text []byte) (size, rows int) {
	before := t.top
	for {
		size += t.skimUsualFDBs(text[size:])
		length := t.skimOtherFDBsRow(text[size:])
		if length == 0 {
			break
		}
		size += length
	}
	t.rows += t.top - before
	return size, t.top - before
}

// skimUsualFDBs takes rows such as "0x0004 : 011  : 02   : yes", a word at a time.
func (t *tables) skimUsualFDBs(text []byte) (size int) {
	first := t.top + 1
	starts := t.rowStarts[min(first, len(t.rowStarts)):]
	starts = starts[:min(len(starts), len(text)/usualFDBsRow)]
	block := t.block[first:][:len(starts)]
	routed := t.routed[first:][:len(starts)]

	rows := 0
	for ; rows < len(starts); rows++ {
		row := (*[usualFDBsRow]byte)(text[rows*usualFDBsRow:])
		// Where the row is as in the pattern this leaves zero, and where it has a digit, that digit's value.
		port := word(row[8:]) ^ portPattern
		hops := word(row[16:]) ^ hopsPattern
		differs := port&^portDigits | (port+toCarry)&portCarries | hops&^hopsDigits
		number := (port>>8&15)*100 + (port>>16&15)*10 + port>>24&15
		if word(row[:]) != starts[rows] || differs != 0 || string(row[23:]) != "yes\n" || number > maxPort {
			break
		}
		block[rows] = fabric.Port(number)
		routed[rows] = true
	}
	t.top += rows
	return rows * usualFDBsRow
}

// The second and third word of such a row. The first byte of a word is its lowest.
const (
	portPattern = 0x203a2020_30303020 // " 000  : "
	hopsPattern = 0x79203a20_20203030 // "00   : y"
	portDigits  = 0x0f0f0f00
	hopsDigits  = 0x0f0f
	// Adding 6 carries a byte into its upper half if it is more than 9.
	toCarry     = 0x06060600
	portCarries = 0x10101000
)

// skimOtherFDBsRow takes one row that ends otherwise, and gives its length, or 0.
func (t *tables) skimOtherFDBsRow(text []byte) int {
	const longest = 80
	lid := t.top + 1
	end := bytes.IndexByte(text[:min(len(text), longest)], '\n')
	if end < len("0x0004 : 011 ") || lid >= len(t.rowStarts) || word(text) != t.rowStarts[lid] {
		return 0
	}

	row := text[:end]
	port := threeDigits(row[9:12])
	switch {
	case string(row[8:]) == " UNREACHABLE":
		t.block[lid] = fabric.NoPort
	case row[8] == ' ' && row[12] == ' ' && port <= maxPort && bytes.IndexByte(row, '\r') < 0:
		t.block[lid] = fabric.Port(port)
		t.routed[lid] = true
	default:
		return 0
	}
	t.top = lid
	return end + 1
}

// word is the first eight bytes of a text, which are compared at once.
func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// fdbsRowStarts has the first word of the row for each LID below limit, as in "0x0004 :".
func fdbsRowStarts(limit int) []uint64 {
	const digits = "0123456789ABCDEF"
	starts := make([]uint64, limit)
	for lid := range starts {
		start := [...]byte{'0', 'x', digits[lid>>12], digits[lid>>8&15], digits[lid>>4&15], digits[lid&15], ' ', ':'}
		starts[lid] = word(start[:])
	}
	return starts
}

// notANumber is past every LID and port.
const notANumber = 1 << 16

// fourHexDigits is the value of a text such as "00a4", or notANumber.
func fourHexDigits(text []byte) int {
	a := textio.HexValue(text[0])
	b := textio.HexValue(text[1])
	c := textio.HexValue(text[2])
	d := textio.HexValue(text[3])
	if a|b|c|d > 0xf {
		return notANumber
	}
	return int(a)<<12 | int(b)<<8 | int(c)<<4 | int(d)
}

// threeDigits is the value of a text such as "011", or notANumber.
func threeDigits(text []byte) int {
	hundreds := text[0] - '0'
	tens := text[1] - '0'
	ones := text[2] - '0'
	if hundreds > 9 || tens > 9 || ones > 9 {
		return notANumber
	}
	return int(hundreds)*100 + int(tens)*10 + int(ones)
}
