package chart

import (
	"math"
	"slices"
)

// Lengths in points.
const (
	panelWidth  = 330.0
	panelHeight = 225.0
	lineHeight  = 15.0
	margin      = 10.0
	// A key is the sample of a line that stands before its name in the legend.
	keyWidth = 26.0
	keyGap   = 4.0 // the part of keyWidth that stays blank

	headingSize = 11.0
	textSize    = 10.0
	tickSize    = 9.0
)

const (
	// widerFont allows for a viewer of SVG that has another font.
	widerFont = 1.15
	// linesAroundBars is the height that a panel of bars needs for its title and its axis.
	linesAroundBars = 4
)

// layout is where the parts of a figure go.
type layout struct {
	*Figure
	names         []string // of the series
	width, height float64

	panelsTop float64
	rowHeight float64

	legendTop  float64
	legendRows int // 0 if there are only bars, which carry their own names
	keysARow   int
	keyPitch   float64
}

// seriesNames lists the series in the order of their first appearance.
func (f *Figure) seriesNames() []string {
	var names []string
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

func (f *Figure) layOut() layout {
	l := layout{Figure: f, names: f.seriesNames(), panelsTop: margin, rowHeight: panelHeight, keyPitch: keyWidth}
	if f.Title != "" {
		l.panelsTop += lineHeight + margin/2
	}
	for _, name := range l.names {
		l.keyPitch = max(l.keyPitch, keyWidth+textWidth(name, textSize)+2*margin)
	}

	panelsWidth := float64(f.Columns) * panelWidth
	titleWidth := widerFont * textWidth(f.Title, headingSize)
	l.width = math.Ceil(max(panelsWidth, titleWidth, l.keyPitch) + 2*margin)
	l.keysARow = max(int((l.width-2*margin)/l.keyPitch), 1)

	for _, p := range f.Panels {
		if p.Bars {
			l.rowHeight = max(l.rowHeight, float64(len(p.Series)+linesAroundBars)*lineHeight)
		} else {
			l.legendRows = rowsFor(len(l.names), l.keysARow)
		}
	}
	l.legendTop = l.panelsTop + float64(rowsFor(len(f.Panels), f.Columns))*l.rowHeight
	l.height = l.legendTop + float64(l.legendRows)*lineHeight + margin
	return l
}

func rowsFor(items, columns int) int { return (items + columns - 1) / columns }

func (l layout) draw(c canvas) {
	c.fill(white, box(0, 0, l.width, l.height))
	c.write(label{text: l.Title, at: xy{x: margin, y: margin + lineHeight/2}, size: headingSize})

	pitch := (l.width - margin) / float64(l.Columns)
	for i, p := range l.Panels {
		row := float64(i / l.Columns)
		column := float64(i % l.Columns)
		topLeft := xy{x: margin + column*pitch, y: l.panelsTop + row*l.rowHeight}
		bottomRight := xy{x: topLeft.x + pitch - 2*margin, y: topLeft.y + l.rowHeight - margin}
		p.draw(c, topLeft, bottomRight, l.names)
	}
	if l.legendRows > 0 {
		l.drawLegend(c)
	}
}

func (l layout) drawLegend(c canvas) {
	for i, name := range l.names {
		row := float64(i / l.keysARow)
		column := float64(i % l.keysARow)
		at := xy{x: 2*margin + column*l.keyPitch, y: l.legendTop + (row+0.5)*lineHeight}

		s := styleOf(l.names, name)
		c.stroke(s.pen, []xy{at, {x: at.x + keyWidth - keyGap, y: at.y}})
		s.drawMarks(c, xy{x: at.x + keyWidth/2 - keyGap/2, y: at.y})
		c.write(label{text: name, at: xy{x: at.x + keyWidth, y: at.y}, size: textSize})
	}
}
