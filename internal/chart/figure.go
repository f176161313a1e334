// Package chart draws curves and bars as SVG or PNG, and lays out those of a sweep.
package chart

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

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

const (
	panelWidth  vg.Length = 330
	panelHeight vg.Length = 235
	lineHeight  vg.Length = 15
	margin      vg.Length = 10
	keyWidth    vg.Length = 26
)

func style(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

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
	names                   []string
	rows, perLine           int
	width, height           vg.Length
	title, legend, keyPitch vg.Length
}

func (f *Figure) layOut() layout {
	l := layout{Figure: f, names: f.names(), rows: (len(f.Panels) + f.Columns - 1) / f.Columns, title: margin}
	l.width = max(vg.Length(f.Columns)*panelWidth, style(11).Width(f.Title)) + 2*margin
	if f.Title != "" {
		l.title += lineHeight + margin/2
	}
	for _, name := range l.names {
		l.keyPitch = max(l.keyPitch, keyWidth+style(10).Width(name)+2*margin)
	}
	l.width = max(l.width, l.keyPitch+2*margin)
	l.perLine, l.legend = max(int((l.width-2*margin)/max(l.keyPitch, 1)), 1), margin
	height := panelHeight
	for _, p := range f.Panels {
		if p.Bars {
			height = max(height, vg.Length(len(p.Series)+4)*lineHeight)
		} else {
			l.legend = vg.Length((len(l.names)+l.perLine-1)/l.perLine)*lineHeight + 2*margin
		}
	}
	l.height = l.title + vg.Length(l.rows)*height + l.legend
	return l
}

func (l layout) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Rectangle.Path())
	if l.Title != "" {
		c.FillText(style(11), vg.Point{X: margin, Y: l.height - margin - lineHeight + 3}, l.Title)
	}
	tiles := draw.Tiles{Rows: l.rows, Cols: l.Columns, PadX: 2 * margin, PadY: margin, PadLeft: margin, PadRight: margin, PadTop: l.title, PadBottom: l.legend}
	for i, p := range l.Panels {
		p.plot(l.names).Draw(tiles.At(c, i%l.Columns, i/l.Columns))
	}
	for i := 0; l.legend > margin && i < len(l.names); i++ {
		at := vg.Point{X: 2*margin + vg.Length(i%l.perLine)*l.keyPitch, Y: l.legend - margin - (vg.Length(i/l.perLine)+0.5)*lineHeight}
		line, glyph := look(i)
		c.StrokeLine2(line, at.X, at.Y, at.X+keyWidth-4, at.Y)
		c.DrawGlyph(glyph, vg.Point{X: at.X + keyWidth/2 - 2, Y: at.Y})
		label := style(10)
		label.YAlign = draw.YCenter
		c.FillText(label, vg.Point{X: at.X + keyWidth, Y: at.Y}, l.names[i])
	}
}

// WritePNG writes the figure at two pixels a point.
func (f *Figure) WritePNG(w io.Writer) error {
	l := f.layOut()
	canvas := vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(144))
	l.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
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
