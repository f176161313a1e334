// Package chart draws curves and bars as SVG or PNG.
//
// Fill in a Figure, and call Save. layout.go places its panels and legend, and
// panel.go draws each panel. Both draw on a canvas, which svg.go and png.go implement.
package chart

import (
	"context"
	"fmt"
	"path/filepath"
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

// CheckPath refuses a name that does not tell SVG from PNG.
func CheckPath(path string) error {
	ext := strings.ToLower(filepath.Ext(path))
	if ext != ".svg" && ext != ".png" && path != safefile.Stdout {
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
