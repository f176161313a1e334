package textio

import "strconv"

// NotHex is the HexValue of a byte that is no hex digit.
const NotHex = 16

// HexValue is the value of a hex digit in either case, or NotHex.
func HexValue(digit byte) byte { return hexValues[digit] }

var hexValues = func() (values [256]byte) {
	for c := range values {
		value, err := strconv.ParseUint(string(rune(c)), 16, 8)
		if err != nil {
			value = NotHex
		}
		values[c] = byte(value)
	}
	return values
}()
