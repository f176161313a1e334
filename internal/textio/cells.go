package textio

import (
	"regexp"
	"strings"
)

// tightRemark is a remark in a table of numbers, where a # is never part of a name.
var tightRemark = regexp.MustCompile(`\s#.*$`)

// Cells cuts the current line of a table of numbers, which has no header to show its separator. A comma
// separates only if nothing else does, as it may be a decimal one. Empty cells at the end, which spreadsheets add, are dropped.
func (l *Lines) Cells() ([]string, error) {
	line := tightRemark.ReplaceAllString(l.Text(), "")
	separator := ' '
	for _, other := range ",|\t;" {
		if strings.ContainsRune(line, other) {
			separator = other
		}
	}
	cells, err := cut(line, separator)
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if err != nil {
		return nil, l.Errorf(badQuote)
	}
	return cells, nil
}

const badQuote = "a quoted field is not closed, or has text after its quote"
