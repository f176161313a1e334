package textio

import "strings"

// This file tells a title from a row that stands above the header, where sorting a file puts some.
// Such a row must not be passed over, since it could change the verdict.

// checkTitle refuses the first line above the header that looks like a row.
func (r *Rows) checkTitle() error {
	for _, line := range r.title {
		if r.looksLikeRow(line.text) {
			return Errorf(r.name, line.number,
				"this looks like a row, but the header is below it, on line %d; "+
					"move the header up, or start a title with #", r.headerLine)
		}
	}
	return nil
}

// looksLikeRow reports whether a line shows any sign of being data.
func (r *Rows) looksLikeRow(line string) bool {
	fields, _ := cut(line, r.separator) // none, if its quotes are bad
	return r.hasShapeOfRow(line, fields) ||
		r.fillsFirstTwoColumns(fields) ||
		r.isMostlyKnown(fields) ||
		r.isMostlyKnown(anyWords(line))
}

// hasShapeOfRow reports whether a line has as many fields as the header, and the first two are single words.
func (r *Rows) hasShapeOfRow(line string, fields []string) bool {
	mayBeProse := r.separator == ' ' || strings.Contains(line, ", ")
	if mayBeProse || len(fields) != len(r.header) {
		return false
	}
	// The table may start in a later column than the first.
	return startsWithTwoWords(fields) || startsWithTwoWords(fields[r.firstPlace():])
}

func startsWithTwoWords(fields []string) bool {
	return len(fields) >= 2 && isOneWord(fields[0]) && isOneWord(fields[1])
}

func isOneWord(field string) bool { return len(strings.Fields(field)) == 1 }

// firstPlace is the place in a row of the leftmost Column.
func (r *Rows) firstPlace() int {
	first := len(r.header)
	for _, at := range r.place {
		if at >= 0 {
			first = min(first, at)
		}
	}
	return first
}

// fillsFirstTwoColumns reports whether known words stand where the first two Columns are.
func (r *Rows) fillsFirstTwoColumns(fields []string) bool {
	isKnownAt := func(at int) bool { return at >= 0 && at < len(fields) && r.Known(fields[at]) }
	return len(r.place) >= 2 && isKnownAt(r.place[0]) && isKnownAt(r.place[1])
}

// isMostlyKnown reports whether the first two words are known, or else all but one of a whole row's worth.
func (r *Rows) isMostlyKnown(words []string) bool {
	if len(words) < 2 {
		return false
	}
	if r.countUnknown(words[:2]) == 0 {
		return true
	}
	return len(words) == len(r.header) && r.countUnknown(words) <= 1
}

func (r *Rows) countUnknown(words []string) int {
	unknown := 0
	for _, word := range words {
		if !r.Known(word) {
			unknown++
		}
	}
	return unknown
}
