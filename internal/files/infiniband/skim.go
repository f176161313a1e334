package infiniband

import (
	"bytes"

	"github.com/boomgate/boomgate/fabric"
)

// rowShape is how a tool prints a row of a unicast table.
type rowShape bool

const (
	fdbsRows  rowShape = false // 0x0004 : 011  : 02   : yes
	notedRows rowShape = true  // 0x0004 011 # Switch portguid …
)

const (
	// maxSkim bounds the search for a carriage return, which is repeated after each line that is not taken.
	maxSkim = 8 << 10
	// shortestRow is long enough for every fixed offset that skim looks at.
	shortestRow = len("0x0004 : 011 ")
)

// skim takes the rows at the start of text that are exactly as the tools print
// them and hold nothing new, several times as fast as they are read one by one.
// It stops at any other line, and leaves all complaints to the careful reader.
// Most of the time for a large subnet goes here, which is why it is one loop.
func (t *tables) skim(text []byte, shape rowShape, low, high, highestPort int) (size, rows int) {
	rest := text[:min(len(text), maxSkim)]
	if !isRow(rest) || bytes.IndexByte(rest, '\r') >= 0 {
		return 0, 0
	}

	block := t.block
	top := t.top
	high = min(high, maxLID)
	for len(rest) > shortestRow && string(rest[:2]) == "0x" {
		lid := fourHexDigits(rest[2:6])
		if lid < low || lid > high || block[lid] != untold {
			break
		}
		end := lineEnd(rest, shape)
		if end < shortestRow {
			break
		}

		var port int
		if shape == notedRows {
			note := rest[10:min(end, 10+maxNote)]
			isChecked := lid < len(t.notes) && bytes.Equal(note, t.notes[lid])
			if rest[6] != ' ' || !isChecked {
				break
			}
			port = paddedPort(rest[7:11])
		} else {
			if string(rest[6:9]) != " : " {
				break
			}
			port = paddedPort(rest[9:13])
		}

		if port <= highestPort {
			block[lid] = fabric.Port(port)
			t.routed[lid] = true
		} else if shape == fdbsRows && string(rest[9:end]) == "UNREACHABLE" {
			block[lid] = fabric.NoPort
		} else {
			break
		}

		top = max(top, lid)
		rows++
		size += end + 1
		rest = rest[end+1:]
	}
	t.top = top
	t.rows += rows
	return size, rows
}

// notANumber is past every LID and port.
const notANumber = 1 << 16

// fourHexDigits is the value of a text such as "00a4", or notANumber.
func fourHexDigits(text []byte) int {
	a, b, c, d := hexValue[text[0]], hexValue[text[1]], hexValue[text[2]], hexValue[text[3]]
	if a|b|c|d > 0xf {
		return notANumber
	}
	return int(a)<<12 | int(b)<<8 | int(c)<<4 | int(d)
}

// paddedPort is the value of a text such as "011 ", or notANumber.
func paddedPort(text []byte) int {
	hundreds := text[0] - '0'
	tens := text[1] - '0'
	ones := text[2] - '0'
	if hundreds > 9 || tens > 9 || ones > 9 || text[3] != ' ' {
		return notANumber
	}
	return int(hundreds)*100 + int(tens)*10 + int(ones)
}

// lineEnd is the index of the newline in a row, or −1. It first tries the length of nearly all rows of fdbs.
func lineEnd(text []byte, shape rowShape) int {
	const usual = len("0x0004 : 011  : 02   : yes")
	if shape == fdbsRows && len(text) > usual {
		hasTwoDigitHops := string(text[13:16]) == " : " && text[16] > '\n' && text[17] > '\n'
		if hasTwoDigitHops && string(text[18:usual+1]) == "   : yes\n" {
			return usual
		}
	}
	return bytes.IndexByte(text, '\n')
}
