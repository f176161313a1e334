package report

import (
	"bytes"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
)

const (
	// mostCells bounds a side of a heat map; beyond it cells are merged.
	mostCells = 512
	// labelledCells is the longest side that has room for numbers in its cells.
	labelledCells = 16
	mostBins      = 32
	mapSide       = 400.0
)

// grid is a value for some of the cells of a matrix.
type grid struct {
	rows, columns         int
	rowName, columnName   string
	rowLabel, columnLabel func(int) string // nil numbers them
	at                    func(row, column int) (float64, bool)
	// keepLowest makes a merged cell show its lowest value, and not its highest: the worst must stay visible.
	keepLowest bool
}

type heatMap struct {
	Image               template.URL
	RowName, ColumnName string
	Low, High           float64
	Merged              string // says how, if cells were merged
	Rows, Columns       []mark
	Cells               []mark
}

// mark is a text at a place in a picture.
type mark struct {
	X, Y  float64
	Text  string
	Class string
}

// ramp runs from dark blue to yellow, evenly in lightness, so that it reads in
// grey and to the colour-blind. The legend in page.html has the same stops.
var ramp = [...][3]float64{{38, 30, 92}, {44, 98, 140}, {34, 158, 136}, {128, 204, 84}, {250, 232, 60}}

const shades = 64

func palette() color.Palette {
	colours := color.Palette{color.RGBA{R: 238, G: 238, B: 238, A: 255}}
	for shade := range shades {
		place := float64(shade) / (shades - 1) * float64(len(ramp)-1)
		stop := min(int(place), len(ramp)-2)
		mix := func(part int) uint8 {
			return uint8(ramp[stop][part] + (place-float64(stop))*(ramp[stop+1][part]-ramp[stop][part]))
		}
		colours = append(colours, color.RGBA{R: mix(0), G: mix(1), B: mix(2), A: 255})
	}
	return colours
}

func (g grid) each(visit func(row, column int, value float64)) {
	for row := range g.rows {
		for column := range g.columns {
			if value, ok := g.at(row, column); ok {
				visit(row, column, value)
			}
		}
	}
}

func (g grid) span() (low, high float64, whole bool) {
	low, high, whole = math.Inf(1), math.Inf(-1), true
	g.each(func(_, _ int, value float64) {
		low, high, whole = min(low, value), max(high, value), whole && value == math.Trunc(value)
	})
	return low, high, whole
}

// heatMap is nil for a grid without values.
func (g grid) heatMap() *heatMap {
	low, high, _ := g.span()
	if low > high {
		return nil
	}
	m := &heatMap{RowName: g.rowName, ColumnName: g.columnName, Low: low, High: high}
	tall := (g.rows + mostCells - 1) / mostCells
	wide := (g.columns + mostCells - 1) / mostCells
	picture := image.NewPaletted(image.Rect(0, 0, (g.columns+wide-1)/wide, (g.rows+tall-1)/tall), palette())
	g.each(func(row, column int, value float64) {
		shade := uint8(shades / 2)
		if high > low {
			shade = 1 + uint8((value-low)/(high-low)*(shades-1))
		}
		if now := picture.ColorIndexAt(column/wide, row/tall); now == 0 || shade < now == g.keepLowest {
			picture.SetColorIndex(column/wide, row/tall, shade)
		}
		if max(g.rows, g.columns) <= labelledCells {
			cell := mark{
				X:     middle(column, g.columns),
				Y:     middle(row, g.rows),
				Text:  strconv.FormatFloat(math.Round(value*10)/10, 'f', -1, 64),
				Class: "onDark",
			}
			if shade > shades*5/8 {
				cell.Class = "onLight"
			}
			m.Cells = append(m.Cells, cell)
		}
	})
	if tall*wide > 1 {
		m.Merged = fmt.Sprintf("Each dot shows the %s of %d×%d cells.", map[bool]string{true: "lowest", false: "highest"}[g.keepLowest], tall, wide)
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // it fails only on an empty image or a failing writer
	m.Image, m.Rows, m.Columns = dataURL("image/png", encoded.Bytes()), ticks(g.rows, g.rowLabel), ticks(g.columns, g.columnLabel)
	return m
}

func middle(cell, cells int) float64 { return tenths((float64(cell) + 0.5) * mapSide / float64(cells)) }

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// ticks labels cells along a side; their place is X.
func ticks(cells int, label func(int) string) (marks []mark) {
	step := 1
	for cells > step*labelledCells || step > 8 && cells > step*labelledCells/2 {
		step *= 2
	}
	for cell := 0; cell < cells; cell += step {
		text := strconv.Itoa(cell)
		if label != nil {
			text = cutTo(label(cell), 12)
		}
		marks = append(marks, mark{X: middle(cell, cells), Text: text})
	}
	return marks
}

type histogram struct {
	Across, Counted string
	Most            int
	Bars            []bar
	Ticks           []mark
}

type bar struct {
	X, Width, Height float64
	Title            string
}

const histogramHeight = 110

// histogram is nil for a grid without values.
func (g grid) histogram(across, counted string) *histogram {
	low, high, whole := g.span()
	if low > high {
		return nil
	}
	bins, width := mostBins, (high-low)/mostBins
	if whole || width < 1e-3 {
		width = math.Ceil((high - low + 1) / mostBins)
		bins = int((high-low)/width) + 1
	}
	h := &histogram{Across: across, Counted: counted}
	counts := make([]int, bins)
	g.each(func(_, _ int, value float64) {
		bin := min(int((value-low)/width), bins-1)
		counts[bin]++
		h.Most = max(h.Most, counts[bin])
	})
	pitch := mapSide / float64(max(bins, 6))
	for bin, count := range counts {
		from := number(low + float64(bin)*width)
		if count > 0 {
			// Even one cell among a million gets a bar that can be seen.
			height := max(1.5, histogramHeight*float64(count)/float64(h.Most))
			h.Bars = append(h.Bars, bar{
				X:      tenths(float64(bin) * pitch),
				Width:  tenths(pitch - 1),
				Height: tenths(height),
				Title:  fmt.Sprintf("from %s: %s %s", from, number(count), counted),
			})
		}
		if bin%((bins+7)/8) == 0 {
			h.Ticks = append(h.Ticks, mark{X: tenths((float64(bin) + 0.5) * pitch), Text: from})
		}
	}
	return h
}
