package report

import (
	"bytes"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"strconv"
)

const (
	// mostPixels bounds a side of a heat map; beyond it cells are merged.
	mostPixels = 512
	// labelledCells is the longest side that has room for numbers in its cells.
	labelledCells = 16
	// longestTick is the letters of a row's name that fit beside the map.
	longestTick = 12
)

type heatMap struct {
	Image               template.URL
	RowName, ColumnName string
	Low, High           float64
	Merged              string // says how, if cells were merged
	Rows, Columns       []mark // the ticks
	Cells               []mark // the values, if there is room
}

// heatMap is nil for a matrix without values.
func (m matrix) heatMap() *heatMap {
	values := m.valueRange()
	if values.isEmpty() {
		return nil
	}
	rowsAPixel := divideUp(m.rows, mostPixels)
	columnsAPixel := divideUp(m.columns, mostPixels)
	h := &heatMap{
		Image:      m.image(values, rowsAPixel, columnsAPixel),
		RowName:    m.rowName,
		ColumnName: m.columnName,
		Low:        values.low,
		High:       values.high,
		Rows:       ticks(m.rows, m.rowLabel),
		Columns:    ticks(m.columns, m.columnLabel),
	}

	if max(m.rows, m.columns) <= labelledCells {
		h.Cells = m.cellLabels(values)
	}
	if rowsAPixel*columnsAPixel > 1 {
		worst := "highest"
		if m.lowIsWorst {
			worst = "lowest"
		}
		h.Merged = fmt.Sprintf("Each dot shows the %s of %d×%d cells.", worst, rowsAPixel, columnsAPixel)
	}
	return h
}

// image is a PNG in which each pixel shows the worst of its cells.
func (m matrix) image(values valueRange, rowsAPixel, columnsAPixel int) template.URL {
	bounds := image.Rect(0, 0, divideUp(m.columns, columnsAPixel), divideUp(m.rows, rowsAPixel))
	picture := image.NewPaletted(bounds, palette())
	m.each(func(row, column int, value float64) {
		x := column / columnsAPixel
		y := row / rowsAPixel
		shade := values.shadeOf(value)
		before := picture.ColorIndexAt(x, y)
		switch {
		case before == noValue:
			picture.SetColorIndex(x, y, shade)
		case m.lowIsWorst:
			picture.SetColorIndex(x, y, min(before, shade))
		default:
			picture.SetColorIndex(x, y, max(before, shade))
		}
	})

	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // it fails only on an empty image or a failing writer
	return dataURL("image/png", encoded.Bytes())
}

func (m matrix) cellLabels(values valueRange) []mark {
	var labels []mark
	m.each(func(row, column int, value float64) {
		class := "onDark"
		if values.shadeOf(value) > lastDarkShade {
			class = "onLight"
		}
		labels = append(labels, mark{
			X:     middleOf(column, m.columns),
			Y:     middleOf(row, m.rows),
			Text:  strconv.FormatFloat(tenths(value), 'f', -1, 64),
			Class: class,
		})
	})
	return labels
}

// middleOf is where a cell lies along a side of the map.
func middleOf(cell, cells int) float64 {
	return tenths((float64(cell) + 0.5) * pictureWidth / float64(cells))
}

// ticks labels cells along a side; their place is X.
func ticks(cells int, label func(int) string) []mark {
	// With a larger step the numbers have three digits, and only half as many fit.
	const largestShortStep = 8
	step := 1
	most := labelledCells
	for cells > step*most {
		step *= 2
		if step > largestShortStep {
			most = labelledCells / 2
		}
	}

	var marks []mark
	for cell := 0; cell < cells; cell += step {
		text := strconv.Itoa(cell)
		if label != nil {
			text = cutTo(label(cell), longestTick)
		}
		marks = append(marks, mark{X: middleOf(cell, cells), Text: text})
	}
	return marks
}

// The palette has a grey for cells without a value, and then the shades from 1.
const (
	noValue       = 0
	shades        = 64
	lastDarkShade = shades * 5 / 8 // on which white text reads better than black
)

// ramp runs from dark blue to yellow, evenly in lightness, so that it reads in
// grey and to the colour-blind. The legend in page.html has the same stops.
var ramp = [...][3]float64{{38, 30, 92}, {44, 98, 140}, {34, 158, 136}, {128, 204, 84}, {250, 232, 60}}

func palette() color.Palette {
	colours := color.Palette{noValue: color.RGBA{R: 238, G: 238, B: 238, A: 255}}
	for shade := range shades {
		place := float64(shade) / (shades - 1) * float64(len(ramp)-1)
		stop := min(int(place), len(ramp)-2)
		from, to := ramp[stop], ramp[stop+1]
		mix := func(part int) uint8 { return uint8(from[part] + (place-float64(stop))*(to[part]-from[part])) }
		colours = append(colours, color.RGBA{R: mix(0), G: mix(1), B: mix(2), A: 255})
	}
	return colours
}

func (r valueRange) shadeOf(value float64) uint8 {
	if r.high == r.low {
		return shades / 2
	}
	return 1 + uint8((value-r.low)/(r.high-r.low)*(shades-1))
}
