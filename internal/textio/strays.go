package textio

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file finds data that has strayed to where only people read: into a title,
// a note, or a column without a name.

// IsCount reports whether word is a whole number from 0.
func IsCount(word string) bool {
	_, err := Int("", word, 0, 1<<31-1)
	return err == nil
}

func anyWords(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"`, r) })
}

func (r *Rows) countKnown(words []string) (known int) {
	for _, word := range words {
		if r.Known(word) {
			known++
		}
	}
	return known
}

// checkTitle refuses a row above the header, where sorting a file puts some.
func (r *Rows) checkTitle() error {
	for _, line := range r.above {
		fields, _ := cut(line.text, r.separator)
		// The table may start in a later column than the first.
		first := slices.Min(slices.DeleteFunc(slices.Clone(r.place), func(at int) bool { return at < 0 }))
		isRow := r.separator != ' ' && len(fields) == len(r.header) && !strings.Contains(line.text, ", ") && slices.ContainsFunc([]int{0, first}, func(at int) bool {
			return len(fields) > at+1 && len(strings.Fields(fields[at])) == 1 && len(strings.Fields(fields[at+1])) == 1
		})
		if len(r.place) > 1 && min(r.place[0], r.place[1]) >= 0 && max(r.place[0], r.place[1]) < len(fields) {
			isRow = isRow || r.Known(fields[r.place[0]]) && r.Known(fields[r.place[1]])
		}
		for _, cells := range [][]string{fields, anyWords(line.text)} {
			isRow = isRow || len(cells) > 1 && (r.countKnown(cells[:2]) == 2 || len(cells) == len(r.header) && r.countKnown(cells) >= len(cells)-1)
		}
		if isRow {
			return Errorf(r.name, line.number, "this looks like a row, but the header is below it, on line %d; move the header up, or start a title with #", r.headerLine)
		}
	}
	return nil
}

var anyWord = regexp.MustCompile(`\S+`)

func wordStarts(line string) (starts []int) {
	for _, span := range anyWord.FindAllStringIndex(line, -1) {
		starts = append(starts, span[0])
	}
	return starts
}

func (r *Rows) isList(at int) bool {
	column := slices.Index(r.place, at)
	return column >= 0 && r.columns[column].List
}

// linedUp counts the first words of a padded row that stand right under their
// columns. It refuses a row that shows the next word to belong to another column than its own.
func (r *Rows) linedUp() (words int, err error) {
	if r.separator != ' ' {
		return 0, nil
	}
	line := r.scanner.Text()
	if !strings.Contains(line, "  ") || strings.Contains(line, `"`) {
		return 0, nil
	}
	starts := wordStarts(withoutRemark(line))
	for words < min(len(starts), len(r.starts)) && starts[words] == r.starts[words] {
		words++
	}
	switch {
	case words == min(len(starts), len(r.starts)):
	case len(starts) < len(r.header) && slices.Contains(r.starts[words:], starts[words]):
		return 0, errors.New(`the row leaves a column blank, which spaces cannot show; write "" there, or separate the columns by commas`)
	case words > 1 && r.isList(words-1) && starts[words] < r.starts[words] && !strings.HasSuffix(line[:starts[words]], "  "):
		return 0, fmt.Errorf("the row has several words under %s, which spaces cannot keep together; quote them, or separate the columns by commas", r.header[words-1])
	}
	return words, nil
}

// checkStrays looks at the fields of the current row that no Column takes.
func (r *Rows) checkStrays() error {
	placed, err := r.linedUp()
	for at := 0; err == nil && at < min(len(r.header), len(r.fields)); at++ {
		switch field := r.fields[at]; {
		case field == "" || slices.Contains(r.place, at):
		case r.header[at] == "" && at == 0 && IsCount(field) && !r.indices[field]:
			// A data frame numbers its rows in a first column without a name.
			r.indices[strings.Clone(field)] = true
		case r.header[at] == "":
			err = fmt.Errorf("%.40q stands in column %d, which has no name; name it, or call it note. The items of a list are separated by spaces", field, at+1)
		case r.isList(at-1) && !strings.Contains(r.Text(), `"`+field):
			note := listNote{text: field, line: r.number, list: r.header[at-1], linedUp: at < placed}
			err = r.checkNote(note)
			if r.KnownGrows {
				r.notes = append(r.notes, note)
			}
		}
	}
	return err
}

// listNote is a note that follows a list, and so may be more of it.
type listNote struct {
	text, list string
	line       int
	linedUp    bool // it stands right under its heading
}

func (r *Rows) checkNote(note listNote) error {
	words := anyWords(note.text)
	if r.separator == ' ' && !note.linedUp {
		words = words[:min(len(words), 1)]
	}
	if len(words) > 0 && r.countKnown(words) == len(words) {
		return fmt.Errorf("%.40q could be a note, or more of %s; put quotes around the list or the note", note.text, note.list)
	}
	return nil
}

// checkNotes is asked once Known knows every word.
func (r *Rows) checkNotes() error {
	for _, note := range r.notes {
		if err := r.checkNote(note); err != nil {
			return Errorf(r.name, note.line, "%w", err)
		}
	}
	return nil
}
