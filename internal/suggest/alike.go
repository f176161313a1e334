package suggest

import (
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// This file tells whether one name of a class or a message may be a slip for another.

// FirstAlike finds among known names one that a name may be a slip for.
func FirstAlike(known []string, name string) (string, bool) {
	for _, other := range known {
		if areAlike(other, name) {
			return other, true
		}
	}
	return "", false
}

// areAlike reports whether two names are the same number or have the same essence,
// or would have but for two swapped letters, or for letters of another alphabet.
func areAlike(one, other string) bool {
	if areSameNumber(one, other) {
		return true
	}
	a, b := Essence(one), Essence(other)
	if len(a) != len(b) {
		return false
	}

	var differ []int
	lookalikes := 0
	for i := range a {
		if a[i] == b[i] {
			continue
		}
		differ = append(differ, i)
		if mayLookTheSame(a[i], b[i]) {
			lookalikes++
		}
	}

	switch {
	case len(differ) == 0:
		return true
	case len(differ) == 2 && isSwap(a, b, differ[0], differ[1]):
		return true
	}
	return lookalikes == len(differ) && len(differ) < len(a)
}

func areSameNumber(one, other string) bool {
	x, oneErr := strconv.ParseFloat(one, 64)
	y, otherErr := strconv.ParseFloat(other, 64)
	return oneErr == nil && otherErr == nil && x == y
}

// Essence is the letters and digits of a name, without their case, width or accents.
func Essence(name string) []rune {
	var kept []rune
	for _, r := range cases.Fold().String(norm.NFKD.String(name)) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// mayLookTheSame reports whether one letter is Latin and the other of another alphabet.
func mayLookTheSame(a, b rune) bool {
	return unicode.IsLetter(a) && unicode.IsLetter(b) && (a < utf8.RuneSelf) != (b < utf8.RuneSelf)
}

// isSwap is false for two digits, as in vn01 and vn10, and across a digit, as in m2s and s2m.
func isSwap(a, b []rune, i, j int) bool {
	if a[i] != b[j] || a[j] != b[i] {
		return false
	}
	if unicode.IsDigit(a[i]) && unicode.IsDigit(a[j]) {
		return false
	}
	return j == i+1 || !slices.ContainsFunc(a[i:j+1], unicode.IsDigit)
}
