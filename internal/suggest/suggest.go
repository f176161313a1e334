// Package suggest guesses which name was meant by a mistyped one.
package suggest

import (
	"fmt"
	"strings"
)

const (
	// longestName spares the comparison of text that is too long to be any name.
	longestName = 100
	// shortestPrefix is how much of a name's start counts as a single slip.
	shortestPrefix = 3
)

// Hint is `; did you mean "name"?` for the nearest of known, or "" if none is near.
func Hint[S ~string](typed string, known []S) string {
	typed = strings.ToLower(typed)
	if len(typed) > longestName {
		return ""
	}

	// One slip is allowed, and another for every three letters, up to three in all.
	allowed := min(1+len(typed)/3, 3)
	hint := ""
	for _, name := range known {
		lower := strings.ToLower(string(name))
		slips := distance(typed, lower)
		if len(typed) >= shortestPrefix && strings.HasPrefix(lower, typed) {
			slips = min(slips, 1)
		}
		if slips <= allowed && slips < len(lower) {
			hint = fmt.Sprintf("; did you mean %q?", name)
			allowed = slips - 1 // only a nearer name replaces this one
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
			substituted := diagonal
			if a[i] != b[j] {
				substituted++
			}
			diagonal = row[j+1]
			row[j+1] = min(substituted, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// IsSlip reports whether typed is name, but for its letter case and one wrong letter.
func IsSlip(typed, name string) bool {
	return len(typed) <= len(name)+1 && distance(strings.ToLower(typed), name) <= 1
}
