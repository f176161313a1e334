package textio

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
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
	List     bool // a field holds several items, separated by spaces
	OneWord  bool // where spaces separate the columns, further words are no part of it
	Unread   bool // it is allowed, and means nothing
}

const separators = ",;\t| "

// MaxTitle is how many lines may stand above the header, or above the first record.
const MaxTitle = 20

// Columns under these names are for people. Any other unknown name is an error,
// as a misspelt optional column would silently change a verdict.
var remarks = []string{"", "note", "notes", "comment", "comments", "remark", "remarks", "description", "unnamed:0"}

// Rows reads a table whose fields are separated by commas, semicolons, tabs or
// spaces. The header decides which, and the order of the columns.
type Rows struct {
	*Lines
	// Known tells the words that rows hold, such as routers' names, from prose. By default they are numbers.
	Known func(word string) bool
	// KnownGrows says that later rows add to those words, so that notes are looked at again in the end.
	KnownGrows bool

	columns    []Column
	separator  rune
	header     []string
	place      []int // of each Column in a row, or -1
	fields     []string
	starts     []int // of the header's words, if spaces separate them
	above      []numberedLine
	headerLine int
	indices    map[string]bool
	notes      []listNote // kept under KnownGrows
}

type numberedLine struct {
	number int
	text   string
}

// NewRows reads the table in r. The header is looked for at the first Next.
func NewRows(name string, r io.Reader, columns ...Column) *Rows {
	return &Rows{Lines: NewLines(name, r), columns: columns, Known: IsCount, indices: map[string]bool{}}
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
		if r.fields, err = r.cutRow(); err != nil {
			r.err = r.Errorf(badQuote)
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
			if column := slices.Index(r.place, last); column >= 0 && r.columns[column].OneWord {
				r.err = r.Errorf("the row has %d words and the header %d; name the further column, or start a remark with #", used, len(r.header))
			}
			r.fields = append(r.fields[:last], strings.Join(r.fields[last:], " "))
		case used > len(r.header):
			r.err = r.Errorf("the row has %d fields and the header %d; separate the items of a list by spaces", used, len(r.header))
		case len(r.fields) < len(r.header) && r.unterminated && r.separator != ' ' && r.separator != '\t':
			r.err = r.Errorf("the last row has %d of %d fields: the file is cut off", len(r.fields), len(r.header))
		}
		if err := cmp.Or(r.checkNames(), r.checkStrays()); err != nil && r.err == nil {
			r.err = r.Errorf("%w", err)
		}
		return r.err == nil
	}
	// Only now may Known know every name.
	r.err = cmp.Or(r.err, r.checkTitle(), r.checkNotes())
	return false
}

func (r *Rows) checkNames() (err error) {
	for column, at := range r.place {
		if at >= 0 && at < len(r.fields) && err == nil && !r.columns[column].Unread {
			r.fields[at], err = Name(r.fields[at])
		}
	}
	return err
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

func (r *Rows) repeatsHeader() bool {
	return slices.EqualFunc(r.fields, r.header, strings.EqualFold)
}

// findHeader takes the first line that has the columns, unless it reads as a sentence.
func (r *Rows) findHeader() bool {
	for range MaxTitle + 1 {
		if !r.Lines.Next() {
			break
		}
		for _, separator := range separators {
			fields, err := cut(withoutRemark(r.textFor(separator)), separator)
			if err == nil && r.placeColumns(fields) && !(separator == ' ' && r.isProse(fields)) {
				r.header, r.separator, r.starts, r.headerLine = fields, separator, wordStarts(r.scanner.Text()), r.number
				return true
			}
		}
		r.above = append(r.above, numberedLine{number: r.number, text: r.Text()})
	}
	if r.err == nil {
		r.err = Errorf(r.name, min(r.number, 1), "no header with the columns %s", strings.Join(r.usualNames(false), ", "))
	}
	return false
}

// isProse tells a line such as "Each switch forwards by destination" from a
// header with a misspelt column, by having several words that name no column.
func (r *Rows) isProse(words []string) bool {
	unknown := 0
	for at, word := range words {
		if !slices.Contains(r.place, at) && !slices.Contains(remarks, fold(word)) {
			unknown++
		}
	}
	return unknown > 1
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
		at := slices.IndexFunc(header, c.Matches)
		if at < 0 && !c.Optional {
			return false
		}
		r.place = append(r.place, at)
	}
	return true
}

func (r *Rows) checkHeader() bool {
	for at, name := range r.header {
		known := slices.IndexFunc(r.columns, func(c Column) bool { return c.Matches(name) })
		switch {
		case known >= 0 && r.place[known] != at:
			r.err = r.Errorf("the header has two columns for %s", r.columns[known].Names[0])
		case known < 0 && !slices.Contains(remarks, fold(name)):
			r.err = r.Errorf("unknown column %.40q; the columns are %s, and note", name, strings.Join(r.usualNames(true), ", "))
		}
	}
	return r.err == nil
}

// Matches reports whether a word of a header names the column.
func (c Column) Matches(name string) bool {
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

// textFor is the current line, untrimmed if a leading tab must keep its empty field.
func (r *Rows) textFor(separator rune) string {
	if separator == '\t' {
		return strings.TrimRight(r.scanner.Text(), " \r")
	}
	return r.Text()
}

// remark starts at a # with white space on both sides, so "node #3" stays a name.
var remark = regexp.MustCompile(`\s#(?:\s[^"]*)?$`)

func withoutRemark(line string) string {
	if strings.Contains(line, "#") {
		if span := remark.FindStringIndex(line); span != nil {
			return line[:span[0]]
		}
	}
	return line
}

// cutRow splits the current row. What looks like a remark is text if it runs on into further columns.
func (r *Rows) cutRow() ([]string, error) {
	line := r.textFor(r.separator)
	short := withoutRemark(line)
	fields, err := cut(short, r.separator)
	if len(fields) < len(r.header) && r.separator != ' ' && strings.ContainsRune(line[len(short):], r.separator) {
		return cut(line, r.separator)
	}
	return fields, err
}

func cut(line string, separator rune) ([]string, error) {
	var fields []string
	switch {
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		reader.TrimLeadingSpace = separator != '\t'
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
