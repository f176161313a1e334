package textio

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// MaxTitle is how many lines may stand above the header, or above the first record.
const MaxTitle = 20

// separators are tried on a header in this order.
var separators = []rune{',', ';', '\t', '|', ' '}

// Columns under these names are for people. Any other unknown name is an error,
// as a misspelt optional column would silently change a verdict.
var noteColumns = []string{"", "note", "notes", "comment", "comments", "remark", "remarks", "description", "unnamed:0"}

func isNoteColumn(name string) bool { return slices.Contains(noteColumns, fold(name)) }

// HasHeader reports whether the Head of a Source has a header with these columns.
func HasHeader(head []byte, columns ...Column) bool {
	return NewRows("", bytes.NewReader(head), columns...).findHeader()
}

// OnlyHeader is HasHeader for a header that has no unknown column either.
func OnlyHeader(head []byte, columns ...Column) bool {
	return NewRows("", bytes.NewReader(head), columns...).readHeader()
}

// Matches reports whether a word of a header names the column.
func (c Column) Matches(name string) bool {
	name = fold(name)
	return slices.ContainsFunc(c.Names, func(known string) bool { return fold(known) == name })
}

// fold drops what does not count in the name of a column.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// readHeader finds the header and checks it. When it reports false, the error is set.
func (r *Rows) readHeader() bool {
	if !r.findHeader() {
		return false
	}
	r.err = r.checkHeader()
	return r.err == nil
}

// findHeader moves to the first line that has the columns, and keeps those above it as the title.
func (r *Rows) findHeader() bool {
	for len(r.title) <= MaxTitle && r.Lines.Next() {
		if r.mayBeHeader() && slices.ContainsFunc(separators, r.takeAsHeader) {
			return true
		}
		r.title = append(r.title, numberedLine{number: r.number, text: r.Text()})
	}
	if r.err == nil {
		needed := slices.DeleteFunc(slices.Clone(r.columns), func(c Column) bool { return c.Optional })
		r.err = Errorf(r.name, min(r.number, 1), "no header with the columns %s", usualNames(needed))
	}
	return false
}

// mayBeHeader reports whether the current line has a name for each needed column, anywhere in it.
// Every file is asked for many kinds of header, and this spares splitting the lines of nearly all.
func (r *Rows) mayBeHeader() bool {
	line := fold(r.Text())
	isInLine := func(name string) bool { return strings.Contains(line, fold(name)) }
	isMissing := func(c Column) bool { return !c.Optional && !slices.ContainsFunc(c.Names, isInLine) }
	return !slices.ContainsFunc(r.columns, isMissing)
}

// takeAsHeader makes the current line the header, if it has the columns and does not read as a sentence.
func (r *Rows) takeAsHeader(separator rune) bool {
	names, err := cut(withoutRemark(r.textFor(separator)), separator)
	if err != nil || !r.placeColumns(names) {
		return false
	}
	if separator == ' ' && r.isProse(names) {
		return false
	}

	r.header = names
	r.headerLine = r.number
	r.headerStarts = wordStarts(r.scanner.Text())
	r.separator = separator
	return true
}

// placeColumns finds each Column among the names, and reports false if a needed one is not there.
func (r *Rows) placeColumns(names []string) bool {
	r.place = r.place[:0]
	for _, c := range r.columns {
		at := slices.IndexFunc(names, c.Matches)
		if at < 0 && !c.Optional {
			return false
		}
		r.place = append(r.place, at)
	}
	return true
}

// isProse tells a line such as "Each switch forwards by destination" from a
// header with a misspelt column, by having several words that name no column.
func (r *Rows) isProse(words []string) bool {
	unknown := 0
	for at, word := range words {
		if !slices.Contains(r.place, at) && !isNoteColumn(word) {
			unknown++
		}
	}
	return unknown > 1
}

// checkHeader refuses a column that is unknown or stands twice. Of several it names the last.
func (r *Rows) checkHeader() error {
	for at, name := range slices.Backward(r.header) {
		column := slices.IndexFunc(r.columns, func(c Column) bool { return c.Matches(name) })
		switch {
		case column >= 0 && r.place[column] != at:
			return r.Errorf("the header has two columns for %s", r.columns[column].Names[0])
		case column < 0 && !isNoteColumn(name):
			return r.Errorf("unknown column %.40q; the columns are %s, and note", name, usualNames(r.columns))
		}
	}
	return nil
}

func usualNames(columns []Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Names[0])
	}
	return strings.Join(names, ", ")
}
