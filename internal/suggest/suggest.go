// Package suggest guesses which name was meant by a mistyped one.
package suggest

import (
	"fmt"
	"strings"
)

// Hint is `; did you mean "name"?` for the nearest of known, or "" if none is near.
func Hint[S ~string](typed string, known []S) string {
	typed = strings.ToLower(typed)
	if len(typed) > 100 {
		return ""
	}
	hint, nearest := "", min(len(typed)/3, 2)+2
	for _, name := range known {
		folded := strings.ToLower(string(name))
		d := distance(typed, folded)
		if len(typed) >= 3 && strings.HasPrefix(folded, typed) {
			d = min(d, 1)
		}
		if d < nearest && d < len(folded) {
			hint = fmt.Sprintf("; did you mean %q?", name)
			nearest = d
		}
	}
	return hint
}

// distance counts the insertions, deletions and substitutions that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// IsSlip reports whether typed is name, but for its letter case and one wrong letter.
func IsSlip(typed, name string) bool {
	return len(typed) <= len(name)+1 && distance(strings.ToLower(typed), name) <= 1
}
