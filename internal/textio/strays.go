package textio

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file finds data in a row that has strayed to where only people read:
// into a note, or into a column without a name.

// checkStrays looks at the fields of the current row that no Column takes.
func (r *Rows) checkStrays() error {
	linedUp, err := r.countLinedUp()
	if err != nil {
		return err
	}

	for at := range min(len(r.header), len(r.fields)) {
		field := r.fields[at]
		switch {
		case field == "" || slices.Contains(r.place, at):
			continue
		case r.header[at] == "":
			err = r.checkUnnamed(at, field)
		case r.columnAt(at-1).List && !r.isQuoted(field):
			note := listNote{text: field, line: r.number, list: r.header[at-1], linedUp: at < linedUp}
			if r.KnownGrows {
				r.notes = append(r.notes, note)
			}
			err = r.checkNote(note)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Rows) isQuoted(field string) bool { return strings.Contains(r.Text(), `"`+field) }

// checkUnnamed refuses a field in a column without a name, unless it is the number that a data frame gives each row.
func (r *Rows) checkUnnamed(at int, field string) error {
	if at == 0 && IsCount(field) && !r.rowNumbers[field] {
		r.rowNumbers[strings.Clone(field)] = true
		return nil
	}
	return fmt.Errorf("%.40q stands in column %d, which has no name; name it, or call it note. "+
		"The items of a list are separated by spaces", field, at+1)
}

// countLinedUp counts the first words of a row, padded with spaces, that stand right under their headings.
// It refuses a row whose next word would be read into another column than the padding shows.
func (r *Rows) countLinedUp() (int, error) {
	if r.separator != ' ' {
		return 0, nil
	}
	line := r.scanner.Text()
	isPadded := strings.Contains(line, "  ") && !strings.Contains(line, `"`)
	if !isPadded {
		return 0, nil
	}

	starts := wordStarts(withoutRemark(line))
	shared := min(len(starts), len(r.headerStarts))
	for word := range shared {
		if starts[word] != r.headerStarts[word] {
			return word, r.checkOutOfLine(line, starts, word)
		}
	}
	return shared, nil
}

// checkOutOfLine looks at the first word of a padded row that does not stand under its heading.
func (r *Rows) checkOutOfLine(line string, starts []int, word int) error {
	start := starts[word]
	isUnderLaterHeading := slices.Contains(r.headerStarts[word:], start)
	if isUnderLaterHeading && len(starts) < len(r.header) {
		return errors.New(`the row leaves a column blank, which spaces cannot show; ` +
			`write "" there, or separate the columns by commas`)
	}

	followsList := word > 1 && r.columnAt(word-1).List
	joinsPrevious := start < r.headerStarts[word] && !strings.HasSuffix(line[:start], "  ")
	if followsList && joinsPrevious {
		return fmt.Errorf("the row has several words under %s, which spaces cannot keep together; "+
			"quote them, or separate the columns by commas", r.header[word-1])
	}
	return nil
}

// listNote is a note that follows a list, and so may be more of it.
type listNote struct {
	text    string
	list    string // the heading of the list
	line    int
	linedUp bool // it stands right under its heading
}

// checkNote refuses a note that holds only known words.
func (r *Rows) checkNote(note listNote) error {
	words := anyWords(note.text)
	if len(words) == 0 {
		return nil
	}
	// With only spaces between them, the list may run on for a word before the note begins.
	if r.separator == ' ' && !note.linedUp {
		words = words[:1]
	}
	if r.countUnknown(words) > 0 {
		return nil
	}
	return fmt.Errorf("%.40q could be a note, or more of %s; put quotes around the list or the note",
		note.text, note.list)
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
