package textio

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Column describes one column of a file with a header.
type Column struct {
	// Names are the spellings taken, the usual one first. Case, spaces, hyphens
	// and underscores do not count.
	Names    []string
	Optional bool
}

// maxTitle is how many lines may stand above the header.
const maxTitle = 20

// Columns under these names are for people. Any other unknown name is an error,
// as a misspelt optional column would silently change a verdict.
var remarks = []string{"", "note", "notes", "comment", "comments", "remark", "remarks", "description", "unnamed:0"}

// Rows reads a table whose fields are separated by commas, semicolons, tabs or
// spaces. The header decides which, and the order of the columns.
type Rows struct {
	*Lines
	columns   []Column
	separator rune
	header    []string
	place     []int // of each Column in a row, or -1
	fields    []string
}

// NewRows reads the table in r. The header is looked for at the first Next.
func NewRows(name string, r io.Reader, columns ...Column) *Rows {
	return &Rows{Lines: NewLines(name, r), columns: columns}
}

// HasHeader reports whether the Head of a Source has a header with these columns.
func HasHeader(head []byte, columns ...Column) bool {
	return NewRows("", bytes.NewReader(head), columns...).findHeader()
}

// OnlyHeader is HasHeader for a header that has no unknown column either.
func OnlyHeader(head []byte, columns ...Column) bool {
	r := NewRows("", bytes.NewReader(head), columns...)
	return r.findHeader() && r.checkHeader()
}

// Next moves to the next row that is not empty. When it reports false, ask Err.
func (r *Rows) Next() bool {
	if r.header == nil && !(r.findHeader() && r.checkHeader()) {
		return false
	}
	for r.Lines.Next() {
		var err error
		if r.fields, err = r.cut(r.separator); err != nil {
			r.err = r.Errorf("a quoted field is not closed, or has text after its quote")
			return false
		}
		used := len(r.fields)
		for used > 0 && r.fields[used-1] == "" {
			used--
		}
		switch {
		case used == 0 || r.repeatsHeader():
			continue
		case used > len(r.header) && r.separator == ' ':
			last := len(r.header) - 1
			r.fields = append(r.fields[:last], strings.Join(r.fields[last:], " "))
		case used > len(r.header):
			r.err = r.Errorf("the row has %d fields and the header %d; separate the items of a list by spaces", used, len(r.header))
		case len(r.fields) < len(r.header) && r.unterminated && r.separator != ' ' && r.separator != '\t':
			r.err = r.Errorf("the last row has %d of %d fields: the file is cut off", len(r.fields), len(r.header))
		}
		return r.err == nil
	}
	return false
}

// Field is the current row's value for the i-th Column, or "".
func (r *Rows) Field(i int) string {
	if at := r.place[i]; at >= 0 && at < len(r.fields) {
		return r.fields[at]
	}
	return ""
}

// Has reports whether the header names the i-th Column. Ask after Next.
func (r *Rows) Has(i int) bool { return r.place[i] >= 0 }

func (r *Rows) repeatsHeader() bool {
	return slices.EqualFunc(r.fields, r.header, strings.EqualFold)
}

func (r *Rows) findHeader() bool {
	for range maxTitle + 1 {
		if !r.Lines.Next() {
			break
		}
		for _, separator := range ",;\t| " {
			if fields, err := r.cut(separator); err == nil && r.placeColumns(fields) {
				r.header, r.separator = fields, separator
				return true
			}
		}
	}
	if r.err == nil {
		r.err = Errorf(r.name, min(r.number, 1), "no header with the columns %s", strings.Join(r.usualNames(false), ", "))
	}
	return false
}

func (r *Rows) usualNames(optional bool) (names []string) {
	for _, c := range r.columns {
		if optional || !c.Optional {
			names = append(names, c.Names[0])
		}
	}
	return names
}

func (r *Rows) placeColumns(header []string) bool {
	r.place = r.place[:0]
	for _, c := range r.columns {
		at := slices.IndexFunc(header, c.matches)
		if at < 0 && !c.Optional {
			return false
		}
		r.place = append(r.place, at)
	}
	return true
}

func (r *Rows) checkHeader() bool {
	for at, name := range r.header {
		known := slices.IndexFunc(r.columns, func(c Column) bool { return c.matches(name) })
		switch {
		case known >= 0 && r.place[known] != at:
			r.err = r.Errorf("the header has two columns for %s", r.columns[known].Names[0])
		case known < 0 && !slices.Contains(remarks, fold(name)):
			r.err = r.Errorf("unknown column %.40q; the columns are %s, and note", name, strings.Join(r.usualNames(true), ", "))
		}
	}
	return r.err == nil
}

func (c Column) matches(name string) bool {
	name = fold(name)
	return slices.ContainsFunc(c.Names, func(known string) bool { return fold(known) == name })
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// cut splits the current line, untrimmed so that a leading tab keeps its empty field.
func (r *Rows) cut(separator rune) ([]string, error) {
	line := r.Text()
	if separator == '\t' {
		line = strings.TrimRight(r.scanner.Text(), " \r")
	}
	var fields []string
	switch {
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		var err error
		if fields, err = reader.Read(); err != nil {
			return nil, err
		}
	case separator == ' ':
		fields = strings.Fields(line)
	default:
		fields = strings.Split(line, string(separator))
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields, nil
}
