package matrixfile

import (
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// The places of a list's columns.
const (
	srcField = iota
	dstField
	weightField
)

var (
	weightColumn = textio.Column{Names: []string{"weight", "rate", "load", "volume", "bytes", "flits"}, Optional: true}

	terminalColumns = []textio.Column{
		srcField:    {Names: []string{"src", "source", "from"}},
		dstField:    {Names: []string{"dst", "dest", "destination", "to"}},
		weightField: weightColumn,
	}
	routerColumns = []textio.Column{
		srcField:    {Names: []string{"src_router"}},
		dstField:    {Names: []string{"dst_router"}},
		weightField: weightColumn,
	}
)

// readList keeps the ends as numbers if all are, and otherwise as Names.
func (f *File) readList(rows *textio.Rows) error {
	seen := &ends{places: map[string]int{}}
	rows.Known = seen.isKnown
	for rows.Next() {
		if rows.Field(srcField) == "" || rows.Field(dstField) == "" {
			return rows.Errorf("the source or the destination is missing")
		}
		src := seen.place(rows.Field(srcField))
		dst := seen.place(rows.Field(dstField))
		weight := "1"
		if rows.Has(weightField) {
			weight = rows.Field(weightField)
		}
		if err := f.add(rows.Lines, src, dst, weight); err != nil {
			return err
		}
	}

	if len(seen.numbers) < len(seen.names) {
		f.Names = seen.names
		return rows.Err()
	}
	for i, flow := range f.Flows {
		f.Flows[i].Src = seen.numbers[flow.Src]
		f.Flows[i].Dst = seen.numbers[flow.Dst]
	}
	return rows.Err()
}

// ends are the different sources and destinations of a list, in the order in which they first appear.
type ends struct {
	places  map[string]int
	names   []string
	numbers []int // of those that are numbers
}

func (e *ends) isKnown(word string) bool {
	_, known := e.places[word]
	return known || textio.IsCount(word)
}

// place adds a word if it is new. Two spellings of a number are the same word.
func (e *ends) place(word string) int {
	number, err := textio.Int("", word, 0, limits.Terminals-1)
	isNumber := err == nil
	if isNumber {
		word = strconv.Itoa(number)
	}
	if place, known := e.places[word]; known {
		return place
	}

	place := len(e.names)
	e.places[word] = place
	e.names = append(e.names, textio.Printable(strings.Clone(word)))
	if isNumber {
		e.numbers = append(e.numbers, number)
	}
	return place
}
