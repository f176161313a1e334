// Package chart draws curves and bars as SVG or PNG.
package chart

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/safefile"
)

// Figure is a grid of panels with one legend.
type Figure struct {
	Title   string
	Columns int
	Panels  []Panel // row by row
}

// Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Bars draws the first point of each series as a named bar, as long as its Y.
	Bars bool
}

// Axis starts at 0, unless it is logarithmic.
type Axis struct {
	Label string
	Log   bool
	Max   float64 // 0 fits the data
}

// Series is a line. Those of one name look alike in all panels.
type Series struct {
	Name   string
	Part   string // follows the name of a bar, where a series has several
	Points []Point
	// Soars continues the line straight up from its last point, as latency does at saturation.
	Soars bool
}

// Point has an error bar from Y−Error to Y+Error.
type Point struct{ X, Y, Error float64 }

// Lengths in points.
const (
	panelWidth  = 330.0
	panelHeight = 225.0
	lineHeight  = 15.0
	margin      = 10.0
	keyWidth    = 26.0

	headingSize, textSize, tickSize = 11.0, 10.0, 9.0
)

// widerFont allows for a viewer of SVG that has another font.
const widerFont = 1.15

// names lists the series in the order of their first appearance.
func (f *Figure) names() (names []string) {
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

// layout is where the parts of a figure go.
type layout struct {
	*Figure
	names                 []string
	width, height         float64
	top, rowHeight        float64 // of the panels
	legendTop, keyPitch   float64
	keysALine, legendRows int
}

func (f *Figure) layOut() layout {
	l := layout{Figure: f, names: f.names(), top: margin, rowHeight: panelHeight, keyPitch: keyWidth}
	if f.Title != "" {
		l.top += lineHeight + margin/2
	}
	for _, name := range l.names {
		l.keyPitch = max(l.keyPitch, keyWidth+textWidth(name, textSize)+2*margin)
	}
	l.width = math.Ceil(max(float64(f.Columns)*panelWidth, widerFont*textWidth(f.Title, headingSize), l.keyPitch) + 2*margin)
	l.keysALine = max(int((l.width-2*margin)/l.keyPitch), 1)
	for _, p := range f.Panels {
		if p.Bars {
			l.rowHeight = max(l.rowHeight, float64(len(p.Series)+4)*lineHeight)
		} else {
			l.legendRows = (len(l.names) + l.keysALine - 1) / l.keysALine
		}
	}
	l.legendTop = l.top + float64((len(f.Panels)+f.Columns-1)/f.Columns)*l.rowHeight
	l.height = l.legendTop + float64(l.legendRows)*lineHeight + margin
	return l
}

func (l layout) draw(c canvas) {
	c.fill(white, box(0, 0, l.width, l.height))
	c.write(label{text: l.Title, at: xy{x: margin, y: margin + lineHeight/2}, size: headingSize})
	pitch := (l.width - margin) / float64(l.Columns)
	for i, p := range l.Panels {
		corner := xy{x: margin + float64(i%l.Columns)*pitch, y: l.top + float64(i/l.Columns)*l.rowHeight}
		p.draw(c, corner, xy{x: corner.x + pitch - 2*margin, y: corner.y + l.rowHeight - margin}, l.names)
	}
	for i := 0; l.legendRows > 0 && i < len(l.names); i++ {
		at := xy{x: 2*margin + float64(i%l.keysALine)*l.keyPitch, y: l.legendTop + (float64(i/l.keysALine)+0.5)*lineHeight}
		c.stroke(penOf(i), []xy{at, {x: at.x + keyWidth - 4, y: at.y}})
		drawMarks(c, i, xy{x: at.x + keyWidth/2 - 2, y: at.y})
		c.write(label{text: l.names[i], at: xy{x: at.x + keyWidth, y: at.y}, size: textSize})
	}
}

// CheckPath refuses a name that does not tell SVG from PNG.
func CheckPath(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".svg" && ext != ".png" && path != safefile.Stdout {
		return fmt.Errorf("the name of a plot ends in .svg or .png, and %s does not", path)
	}
	return nil
}

// Save writes a PNG if the name says so, and else an SVG.
func (f *Figure) Save(ctx context.Context, path string) error {
	if strings.EqualFold(filepath.Ext(path), ".png") {
		return safefile.Write(ctx, path, f.WritePNG)
	}
	return safefile.Write(ctx, path, f.WriteSVG)
}
