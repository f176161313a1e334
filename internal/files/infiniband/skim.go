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

// skim takes the rows at the start of text that are exactly as the tools print
// them and hold nothing new, several times as fast as they are read one by one.
// It stops at any other line, and leaves all complaints to the careful reader.
func (t *tables) skim(text []byte, shape rowShape, low, high, highestPort int) (size, rows int) {
	if !isRow(text) || bytes.IndexByte(text[:min(len(text), maxSkim)], '\r') >= 0 {
		return 0, 0
	}
	const shortest = len("0x0004 : 011 ")
	block := t.block
	top := t.top
	high = min(high, maxLID)
	for rest := text[:min(len(text), maxSkim)]; len(rest) > shortest && string(rest[:2]) == "0x"; rows++ {
		a := hexValue[rest[2]]
		b := hexValue[rest[3]]
		c := hexValue[rest[4]]
		d := hexValue[rest[5]]
		lid := int(a)<<12 | int(b)<<8 | int(c)<<4 | int(d)
		if a|b|c|d > 15 || lid < low || lid > high || block[lid] != untold {
			break
		}
		end := lineEnd(rest, shape)
		digits := rest[9:13]
		if shape == notedRows {
			digits = rest[7:11]
			if end < shortest || rest[6] != ' ' || lid >= len(t.notes) || !bytes.Equal(rest[10:min(end, 10+maxNote)], t.notes[lid]) {
				break
			}
		} else if end < shortest || string(rest[6:9]) != " : " {
			break
		}
		hundreds := digits[0] - '0'
		tens := digits[1] - '0'
		ones := digits[2] - '0'
		port := int(hundreds)*100 + int(tens)*10 + int(ones)
		if hundreds > 9 || tens > 9 || ones > 9 || digits[3] != ' ' || port > highestPort {
			if shape == notedRows || string(rest[9:end]) != "UNREACHABLE" {
				break
			}
			block[lid] = fabric.NoPort
		} else {
			block[lid] = fabric.Port(port)
			t.routed[lid] = true
		}
		top = max(top, lid)
		size = size + end + 1
		rest = rest[end+1:]
	}
	t.top, t.rows = top, t.rows+rows
	return size, rows
}

// maxSkim bounds the search for a carriage return, which is repeated after each line that is not taken.
const maxSkim = 8 << 10

// lineEnd is the index of the newline in a row, or −1. It first tries the length of nearly all rows of fdbs.
func lineEnd(text []byte, shape rowShape) int {
	const usual = len("0x0004 : 011  : 02   : yes")
	if shape == fdbsRows && len(text) > usual && string(text[13:16]) == " : " && text[16] > '\n' && text[17] > '\n' && string(text[18:usual+1]) == "   : yes\n" {
		return usual
	}
	return bytes.IndexByte(text, '\n')
}
