package report

import (
	"math"
	"unicode/utf8"
)

// All routers are named if they are few, or stand far enough apart in a grid.
const (
	mostLabels   = 40
	labelPitch   = 56
	longestLabel = 24 // letters
)

// Lengths in the units of the SVG.
const (
	halfALetter = 3.4
	labelHeight = 12
	// From a dot to the side of its label, and to the middle of its height.
	labelGapX = 14
	labelGapY = 18
)

func halfWidth(label mark) float64 { return halfALetter * float64(utf8.RuneCountInString(label.Text)) }

// addLabel writes a name beside its dot, in the direction out. If that would overlap another,
// it moves a needed label further out, and leaves any other out.
func (d *drawing) addLabel(dot mark, out point, needed bool) {
	label := dot
	label.Text = cutTo(dot.Text, longestLabel)
	half := halfWidth(label)
	x := dot.X + out.x*(labelGapX+half)
	label.X = tenths(min(max(x, half), canvasWidth-half))
	label.Y = tenths(dot.Y + out.y*labelGapY)

	for moved := true; moved; {
		moved = false
		for _, other := range d.Labels {
			if !overlap(label, other) {
				continue
			}
			if !needed {
				return
			}
			label.Y += math.Copysign(labelHeight+1, out.y)
			moved = true
		}
	}
	d.Labels = append(d.Labels, label)
}

// outwardAt is the direction from a dot to its label, with length 1.
func (d *drawing) outwardAt(dot mark) point {
	fromCentre := point{x: dot.X - canvasWidth/2, y: dot.Y - d.Height/2}
	switch {
	case d.tiered:
		return point{y: math.Copysign(1, fromCentre.y)}
	case d.isGrid():
		return point{y: 1}
	}
	length := max(math.Hypot(fromCentre.x, fromCentre.y), tiny)
	return point{x: fromCentre.x / length, y: fromCentre.y / length}
}

func overlap(a, b mark) bool {
	return math.Abs(b.Y-a.Y) < labelHeight && math.Abs(b.X-a.X) < halfWidth(a)+halfWidth(b)
}
