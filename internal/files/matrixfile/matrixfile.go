// Package matrixfile reads a traffic matrix: a list of flows (list.go) or a square of weights (square.go).
// It knows no network. Package sim finds the terminals or routers that the file speaks of.
package matrixfile

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
)

// Limits on a file.
const (
	maxFlows = 1 << 22
	maxBytes = 1 << 27
)

// File is what a file says.
type File struct {
	Name string
	// Routers says that a list joins routers and not terminals. For a square, only its size tells.
	Routers bool
	Flows   []Flow
	Lines   []int // by flow
	// Names, if set, is what the ends of the Flows index: the words of a list in which some end is no number.
	Names []string

	Side    int      // of a square; 0 for a list
	Columns []string // the last line above a square, which may name its rows and columns
}

// Flow is an entry whose weight is above 0.
type Flow struct {
	Src, Dst int
	Weight   float64
}

// Read reads a list of flows, with the columns src and dst for terminals
// or src_router and dst_router, and optionally weight. It also reads a square
// of weights with one row for each terminal, or one for each router.
func Read(name string, r io.Reader) (*File, error) {
	text, err := textio.ReadAll(name, r, maxBytes)
	if err != nil {
		return nil, err
	}

	f := &File{Name: name}
	start := text[:min(len(text), textio.HeadSize)]
	switch {
	case textio.HasHeader(start, terminalColumns...):
		err = f.readList(textio.NewRows(name, bytes.NewReader(text), terminalColumns...))
	case textio.HasHeader(start, routerColumns...):
		f.Routers = true
		err = f.readList(textio.NewRows(name, bytes.NewReader(text), routerColumns...))
	default:
		err = f.readSquare(textio.NewLines(name, bytes.NewReader(text)))
	}
	if err != nil {
		return nil, err
	}

	if len(f.Flows) == 0 {
		return nil, textio.Errorf(name, 0, "the matrix has no traffic")
	}
	return f, nil
}

// add keeps a flow of the current line, unless it weighs nothing.
func (f *File) add(at *textio.Lines, src, dst int, weightText string) error {
	weightText = withDecimalPoint(weightText)
	weight, err := strconv.ParseFloat(weightText, 64)
	switch {
	case err != nil || !(weight >= 0) || weight > math.MaxFloat32:
		return at.Errorf("a weight is a number of at least 0 with a decimal point, such as 0.25, not %.40q", weightText)
	case len(f.Flows) == maxFlows:
		return at.Errorf("the matrix has more than the limit of %d flows", maxFlows)
	case weight > 0:
		f.Flows = append(f.Flows, Flow{Src: src, Dst: dst, Weight: weight})
		f.Lines = append(f.Lines, at.Number())
	}
	return nil
}

// withDecimalPoint takes a comma for a decimal one, unless it could separate thousands.
func withDecimalPoint(number string) string {
	whole, part, found := strings.Cut(number, ",")
	mayBeThousands := len(part) == 3 && whole != "0"
	if !found || mayBeThousands {
		return number
	}
	return whole + "." + part
}
