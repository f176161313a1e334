package report

import (
	"fmt"
	"math"
)

// point is a place in a picture, from the top left.
type point struct{ x, y float64 }

// mark is a text at a place in a picture.
type mark struct {
	X, Y  float64
	Text  string
	Class string // in the style sheet of page.html
}

// tenths rounds a length in a picture, which keeps the file small.
func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// tiny stands in for a length of 0 that would be divided by.
const tiny = 1e-9

func distance(a, b point) float64 { return math.Hypot(b.x-a.x, b.y-a.y) }

// beside is a point so far to the left of the middle of a line.
func beside(from, to point, offset float64) point {
	dx := to.x - from.x
	dy := to.y - from.y
	scale := offset / distance(from, to)
	return point{x: (from.x+to.x)/2 + dy*scale, y: (from.y+to.y)/2 - dx*scale}
}

// straightPath and curvedPath are the data of an SVG path.
func straightPath(from, to point) string {
	return fmt.Sprintf("M%g %gL%g %g", from.x, from.y, to.x, to.y)
}

func curvedPath(from, control, to point) string {
	return fmt.Sprintf("M%g %gQ%.1f %.1f %g %g", from.x, from.y, control.x, control.y, to.x, to.y)
}
