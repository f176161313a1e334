package textio

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Int reads a whole number from low to high; what names it in the error. The
// ".0" that spreadsheets add is allowed.
func Int(what, text string, low, high int) (int, error) {
	value, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s %.40q is not a whole number", what, text)
	}
	if err != nil || value < low || value > high {
		return 0, fmt.Errorf("%s %.40s is outside the limits of %d to %d", what, text, low, high)
	}
	return value, nil
}

// Name gives a name its one spelling in Unicode (NFC). Bytes that are not UTF-8 are refused,
// since two such names could become the same.
func Name(text string) (string, error) {
	// The decoder, or a program before it, may have replaced them already.
	if strings.ContainsRune(text, utf8.RuneError) {
		return "", fmt.Errorf("%.60q is not UTF-8; save the file as UTF-8", text)
	}
	return norm.NFC.String(text), nil
}

// Printable keeps a name from steering a terminal, or from passing for a line of output.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, name)
}

// IsCount reports whether word is a whole number from 0.
func IsCount(word string) bool {
	_, err := Int("", word, 0, math.MaxInt32)
	return err == nil
}
