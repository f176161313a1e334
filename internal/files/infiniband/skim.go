package infiniband

import (
	"bytes"
	"encoding/binary"

	"github.com/boomgate/boomgate/fabric"
)

// Most of the time for a large subnet goes into the two loops of this file. Each takes the rows at the start of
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
		if string(row[:2]) != "0x" || row[6] != ' ' || lid < low || lid >= len(known) || port > highestPort {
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

// skimFDBs takes rows such as "0x0004 : 011  : 02   : yes", as long as each is for the LID after the last.
func (t *tables) skimFDBs(text []byte) (size, rows int) {
	first := t.top + 1
	starts := t.rowStarts[min(first, len(t.rowStarts)):]
	block := t.block[first:][:len(starts)]
	routed := t.routed[first:][:len(starts)]
	rest := text
	for ; rows < len(starts) && len(rest) >= usualFDBsRow; rows++ {
		if word(rest) != starts[rows] {
			break
		}
		port := threeDigits(rest[9:12])
		length := usualFDBsRow
		if !isUsualFDBsRow(rest) {
			port, length = otherFDBsRow(rest)
		}

		if port <= maxPort {
			block[rows] = fabric.Port(port)
			routed[rows] = true
		} else if port == unreachable {
			block[rows] = fabric.NoPort
		} else {
			break
		}
		rest = rest[length:]
	}
	t.top += rows
	t.rows += rows
	return len(text) - len(rest), rows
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

// isUsualFDBsRow looks at all of a row but its LID and its port.
func isUsualFDBsRow(row []byte) bool {
	hasHops := row[16] >= '0' && row[17] >= '0'
	return row[8] == ' ' && string(row[12:16]) == "  : " && hasHops && string(row[18:usualFDBsRow]) == "   : yes\n"
}

// otherFDBsRow gives the port and the length of a row that ends otherwise. The port may be notANumber or unreachable.
func otherFDBsRow(row []byte) (port, length int) {
	const longest = 80
	end := bytes.IndexByte(row[:min(len(row), longest)], '\n')
	switch {
	case end < len("0x0004 : 011 ") || bytes.IndexByte(row[:end], '\r') >= 0:
		return notANumber, 0
	case string(row[8:end]) == " UNREACHABLE":
		return unreachable, end + 1
	case row[8] != ' ' || row[12] != ' ':
		return notANumber, 0
	}
	return threeDigits(row[9:12]), end + 1
}

// These are past every LID and port.
const (
	notANumber = 1<<16 + iota
	unreachable
)

// fourHexDigits is the value of a text such as "00a4", or notANumber.
func fourHexDigits(text []byte) int {
	a, b, c, d := hexValue[text[0]], hexValue[text[1]], hexValue[text[2]], hexValue[text[3]]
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
