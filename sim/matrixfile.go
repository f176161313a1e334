package sim

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// Limits on a matrix file.
const (
	maxFlows       = 1 << 22
	maxMatrixBytes = 1 << 27
)

var (
	weightColumn    = textio.Column{Names: []string{"weight", "rate", "load", "volume", "bytes", "flits"}, Optional: true}
	terminalColumns = []textio.Column{{Names: []string{"src", "source", "from"}}, {Names: []string{"dst", "dest", "destination", "to"}}, weightColumn}
	routerColumns   = []textio.Column{{Names: []string{"src_router"}}, {Names: []string{"dst_router"}}, weightColumn}
)

// ReadMatrix reads a list of flows, with the columns src and dst for terminals
// or src_router and dst_router, and optionally weight. It also reads a square
// of weights with one row for each terminal, or one for each router.
func ReadMatrix(name string, r io.Reader) (*Matrix, error) {
	text, err := textio.ReadAll(name, r, maxMatrixBytes)
	if err != nil {
		return nil, err
	}
	m := &Matrix{file: name}
	switch start := text[:min(len(text), textio.HeadSize)]; {
	case textio.HasHeader(start, terminalColumns...):
		err = m.readList(textio.NewRows(name, bytes.NewReader(text), terminalColumns...))
	case textio.HasHeader(start, routerColumns...):
		m.Routers = true
		err = m.readList(textio.NewRows(name, bytes.NewReader(text), routerColumns...))
	default:
		err = m.readSquare(textio.NewLines(name, bytes.NewReader(text)))
	}
	if err != nil {
		return nil, err
	}
	if len(m.Flows) == 0 {
		return nil, textio.Errorf(name, 0, "the matrix has no traffic")
	}
	return m, nil
}

func (m *Matrix) add(at *textio.Lines, src, dst int, text string) error {
	// A comma is a decimal one unless it could separate thousands.
	if whole, part, found := strings.Cut(text, ","); found && (len(part) != 3 || whole == "0") {
		text = whole + "." + part
	}
	weight, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || !(weight >= 0) || weight > math.MaxFloat32:
		return at.Errorf("a weight is a number of at least 0 with a decimal point, such as 0.25, not %.40q", text)
	case len(m.Flows) == maxFlows:
		return at.Errorf("the matrix has more than the limit of %d flows", maxFlows)
	case weight > 0:
		m.Flows, m.lines = append(m.Flows, Flow{Src: src, Dst: dst, Weight: weight}), append(m.lines, at.Number())
	}
	return nil
}

// readList keeps the ends as numbers if all are, and otherwise as Names.
func (m *Matrix) readList(rows *textio.Rows) error {
	index, numbers := map[string]int{}, []int{}
	end := func(word string) int {
		number, err := textio.Int("", word, 0, limits.Terminals-1)
		if err == nil {
			word = strconv.Itoa(number)
		}
		if _, known := index[word]; !known {
			index[word], m.Names = len(m.Names), append(m.Names, textio.Printable(strings.Clone(word)))
			if err == nil {
				numbers = append(numbers, number)
			}
		}
		return index[word]
	}
	rows.Known = func(word string) bool {
		_, known := index[word]
		return known || textio.IsCount(word)
	}
	for rows.Next() {
		if rows.Field(0) == "" || rows.Field(1) == "" {
			return rows.Errorf("the source or the destination is missing")
		}
		src := end(rows.Field(0))
		dst := end(rows.Field(1))
		weight := "1"
		if rows.Has(2) {
			weight = rows.Field(2)
		}
		if err := m.add(rows.Lines, src, dst, weight); err != nil {
			return err
		}
	}
	if len(numbers) == len(m.Names) {
		for i, f := range m.Flows {
			m.Flows[i].Src = numbers[f.Src]
			m.Flows[i].Dst = numbers[f.Dst]
		}
		m.Names = nil
	}
	return rows.Err()
}

// readSquare passes over a title. A first row that counts from 0, after a corner
// that is empty, a word or missing, numbers the columns, and then the first column
// numbers the rows.
func (m *Matrix) readSquare(lines *textio.Lines) error {
	src := 0
	titles := 0
	labelled := false
	mayLabel := false
	for lines.Next() {
		cells, err := lines.Cells()
		if err != nil && m.side > 0 {
			return err
		}
		// Without a corner, only the longer row below tells numbers from weights.
		if mayLabel && src == 1 && len(cells) == m.side+1 {
			m.Flows = nil
			m.lines = nil
			src = 0
			labelled = true
			mayLabel = false
		}
		switch {
		case len(cells) == 0:
			continue
		case m.side == 0 && len(cells) > 2 && !isNumber(cells[0]) && countsUp(cells[1:]):
			m.side, labelled = len(cells)-1, true
			continue
		case m.side == 0 && isTitle(cells) && titles < textio.MaxTitle:
			titles, m.columns = titles+1, slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
			continue
		case src < len(m.columns) && len(cells) == len(m.columns)+1 && cells[0] == m.columns[src]:
			cells, m.side = cells[1:], len(m.columns)
		case m.side == 0:
			m.side, mayLabel = len(cells), countsUp(cells)
		case labelled && cells[0] != strconv.Itoa(src):
			return lines.Errorf("row %d is labelled %.40q", src, cells[0])
		case labelled:
			cells = cells[1:]
		}
		if len(cells) != m.side || src == m.side {
			return lines.Errorf("row %d has %d weights in a square of %d; a list of flows needs the header src,dst,weight", src+1, len(cells), m.side)
		}
		for dst, cell := range cells {
			if err := m.add(lines, src, dst, cell); err != nil {
				return err
			}
		}
		src++
	}
	if lines.Err() == nil && (src < m.side || src == 0) {
		return lines.Errorf("found %d rows of %d weights: a matrix is a square of weights, or a list with the header src,dst,weight", src, m.side)
	}
	return lines.Err()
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

func countsUp(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
