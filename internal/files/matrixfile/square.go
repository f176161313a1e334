package matrixfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// squareReader passes over a title. A first row that counts from 0, after a corner that is
// empty, a word or missing, numbers the columns, and then the first column numbers the rows.
type squareReader struct {
	*File
	lines    *textio.Lines
	rows     int  // of weights, so far
	titles   int  // lines passed over
	numbered bool // each row starts with its number
	// firstCountsUp says that the first row, which was taken for weights, may be the numbers of the columns.
	firstCountsUp bool
}

func (f *File) readSquare(lines *textio.Lines) error {
	r := &squareReader{File: f, lines: lines}
	for lines.Next() {
		cells, err := lines.Cells()
		// A title need not be well formed.
		if err != nil && f.Side > 0 {
			return err
		}
		if len(cells) == 0 || f.Side == 0 && r.takeHeading(cells) {
			continue
		}
		if err := r.addRow(cells); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}

	if r.rows < f.Side || r.rows == 0 {
		return lines.Errorf("found %d rows of %d weights: "+
			"a matrix is a square of weights, or a list with the header src,dst,weight", r.rows, f.Side)
	}
	return nil
}

// takeHeading reports whether a line before the first row is a title, or the numbers of the columns after a corner.
func (r *squareReader) takeHeading(cells []string) bool {
	switch {
	case len(cells) > 2 && !isNumber(cells[0]) && countsUp(cells[1:]):
		r.Side = len(cells) - 1
		r.numbered = true
	case isTitle(cells) && r.titles < textio.MaxTitle:
		r.titles++
		r.Columns = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
	default:
		return false
	}
	return true
}

func (r *squareReader) addRow(cells []string) error {
	// Without a corner, only the longer row below tells the numbers of the columns from weights.
	if r.firstCountsUp && r.rows == 1 && len(cells) == r.Side+1 {
		r.Flows = nil
		r.Lines = nil
		r.rows = 0
		r.numbered = true
		r.firstCountsUp = false
	}

	weights, err := r.withoutLabel(cells)
	if err != nil {
		return err
	}
	if len(weights) != r.Side || r.rows == r.Side {
		return r.lines.Errorf("row %d has %d weights in a square of %d; a list of flows needs the header src,dst,weight",
			r.rows+1, len(weights), r.Side)
	}
	for dst, weight := range weights {
		if err := r.add(r.lines, r.rows, dst, weight); err != nil {
			return err
		}
	}
	r.rows++
	return nil
}

// withoutLabel takes the name or the number off a row. The first row also settles the side of the square.
func (r *squareReader) withoutLabel(cells []string) ([]string, error) {
	isNamed := r.rows < len(r.Columns) && len(cells) == len(r.Columns)+1 && cells[0] == r.Columns[r.rows]
	switch {
	case isNamed:
		r.Side = len(r.Columns)
		return cells[1:], nil
	case r.Side == 0:
		r.Side = len(cells)
		r.firstCountsUp = countsUp(cells)
		return cells, nil
	case !r.numbered:
		return cells, nil
	case cells[0] != strconv.Itoa(r.rows):
		return nil, r.lines.Errorf("row %d is labelled %.40q", r.rows, cells[0])
	}
	return cells[1:], nil
}

// isTitle reports whether there are as many words as numbers. A row with one slip is no title.
func isTitle(cells []string) bool {
	words, numbers := 0, 0
	for _, cell := range cells {
		if isNumber(cell) {
			numbers++
		} else if cell != "" {
			words++
		}
	}
	return words >= numbers
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return err == nil
}

// countsUp reports whether the cells are 0, 1, 2 and so on.
func countsUp(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
