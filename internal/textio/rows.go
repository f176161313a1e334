package textio

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Column describes one column of a file with a header.
type Column struct {
	// Names are the spellings taken, the usual one first. Case, spaces, hyphens
	// and underscores do not count.
	Names    []string
	Optional bool
	List     bool // a field holds several items, separated by spaces
	OneWord  bool // where spaces separate the columns, further words are no part of it
	Unread   bool // it is allowed, and means nothing
}

// Rows reads a table whose fields are separated by commas, semicolons, tabs or
// spaces. The header decides which, and the order of the columns.
type Rows struct {
	*Lines
	// Known tells the words that rows hold, such as routers' names, from prose. By default they are numbers.
	Known func(word string) bool
	// KnownGrows says that later rows add to those words, so that notes are looked at again in the end.
	KnownGrows bool

	columns []Column
	fields  []string // of the current row

	// What findHeader learns.
	title        []numberedLine // the lines above the header
	header       []string
	headerLine   int
	headerStarts []int // the offset of each word in that line
	separator    rune
	place        []int // of each Column in a row, or -1

	// What checkStrays remembers.
	rowNumbers map[string]bool
	notes      []listNote // kept under KnownGrows
}

type numberedLine struct {
	number int
	text   string
}

// NewRows reads the table in r. The header is looked for at the first Next.
func NewRows(name string, r io.Reader, columns ...Column) *Rows {
	return &Rows{Lines: NewLines(name, r), columns: columns, Known: IsCount, rowNumbers: map[string]bool{}}
}

// Next moves to the next row that is not empty. When it reports false, ask Err.
func (r *Rows) Next() bool {
	if r.header == nil && !r.readHeader() {
		return false
	}

	for r.Lines.Next() {
		var err error
		r.fields, err = r.cutRow()
		if err != nil {
			r.err = r.Errorf(badQuote)
			return false
		}
		if len(withoutEmptyEnd(r.fields)) == 0 || r.repeatsHeader() {
			continue
		}
		if err := r.checkRow(); err != nil {
			r.err = r.Errorf("%w", err)
		}
		return r.err == nil
	}

	// Only now may Known know every name.
	if r.err == nil {
		r.err = r.checkTitle()
	}
	if r.err == nil {
		r.err = r.checkNotes()
	}
	return false
}

// cutRow splits the current row. What looks like a remark is text if it runs on into further columns.
func (r *Rows) cutRow() ([]string, error) {
	line := r.textFor(r.separator)
	short := withoutRemark(line)
	fields, err := cut(short, r.separator)

	remarkHasColumns := r.separator != ' ' && strings.ContainsRune(line[len(short):], r.separator)
	if len(fields) < len(r.header) && remarkHasColumns {
		return cut(line, r.separator)
	}
	return fields, err
}

// textFor is the current line, untrimmed if a leading tab must keep its empty field.
func (r *Rows) textFor(separator rune) string {
	if separator == '\t' {
		return strings.TrimRight(r.scanner.Text(), " \r")
	}
	return r.Text()
}

func (r *Rows) repeatsHeader() bool {
	return slices.EqualFunc(r.fields, r.header, strings.EqualFold)
}

func (r *Rows) checkRow() error {
	if err := r.fitToHeader(); err != nil {
		return err
	}
	if err := r.normalizeNames(); err != nil {
		return err
	}
	return r.checkStrays()
}

// fitToHeader refuses a row with too many fields, or one that is cut off.
// Where spaces separate the columns, the last one takes the rest of the line.
func (r *Rows) fitToHeader() error {
	used := len(withoutEmptyEnd(r.fields))
	columns := len(r.header)
	// Editors drop spaces and tabs at the end of a line, so only other separators can show a cut.
	showsCuts := r.separator != ' ' && r.separator != '\t'

	switch {
	case used > columns && r.separator != ' ':
		return fmt.Errorf("the row has %d fields and the header %d; separate the items of a list by spaces",
			used, columns)
	case used > columns && r.columnAt(columns-1).OneWord:
		return fmt.Errorf("the row has %d words and the header %d; name the further column, or start a remark with #",
			used, columns)
	case used > columns:
		rest := strings.Join(r.fields[columns-1:], " ")
		r.fields = append(r.fields[:columns-1], rest)
	case len(r.fields) < columns && r.unterminated && showsCuts:
		return fmt.Errorf("the last row has %d of %d fields: the file is cut off", len(r.fields), columns)
	}
	return nil
}

// normalizeNames puts each field that is read through [Name].
func (r *Rows) normalizeNames() error {
	for column, at := range r.place {
		if at < 0 || at >= len(r.fields) || r.columns[column].Unread {
			continue
		}
		name, err := Name(r.fields[at])
		if err != nil {
			return err
		}
		r.fields[at] = name
	}
	return nil
}

// columnAt is the Column whose place in a row is at, or the zero Column.
func (r *Rows) columnAt(at int) Column {
	column := slices.Index(r.place, at)
	if at < 0 || column < 0 {
		return Column{}
	}
	return r.columns[column]
}

// Field is the current row's value for the i-th Column, or "".
func (r *Rows) Field(i int) string {
	if at := r.place[i]; at >= 0 && at < len(r.fields) {
		return r.fields[at]
	}
	return ""
}

// Plain is Field for a column whose values never hold a #, so that one starts a remark.
func (r *Rows) Plain(i int) string {
	value, _, _ := strings.Cut(r.Field(i), "#")
	return strings.TrimSpace(value)
}

// Has reports whether the header names the i-th Column. Ask after Next.
func (r *Rows) Has(i int) bool { return r.place[i] >= 0 }

// Header is the names of the columns, as the file has them. Ask after Next.
func (r *Rows) Header() []string { return r.header }
