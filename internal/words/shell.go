package words

import (
	"regexp"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./=,:+-]+$`)

// Shell quotes words so that a file's name stays a name when the line is pasted.
func Shell(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
