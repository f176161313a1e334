package chart

import "slices"

// Lengths in points.
const (
	lineWidth  = 1.2
	thinWidth  = 0.6 // of outlines and error bars
	markRadius = 2.4
)

// The outlines of the marks, in units of markRadius.
var (
	square   = [][]xy{{{-0.8, -0.8}, {0.8, -0.8}, {0.8, 0.8}, {-0.8, 0.8}, {-0.8, -0.8}}}
	triangle = [][]xy{{{0, -1.1}, {1, 0.7}, {-1, 0.7}, {0, -1.1}}}
	diamond  = [][]xy{{{0, -1.1}, {1.1, 0}, {0, 1.1}, {-1.1, 0}, {0, -1.1}}}
	cross    = [][]xy{{{-0.9, -0.9}, {0.9, 0.9}}, {{-0.9, 0.9}, {0.9, -0.9}}}
	plus     = [][]xy{{{-1.1, 0}, {1.1, 0}}, {{0, -1.1}, {0, 1.1}}}
)

// mark is the symbol at each point of a line.
type mark struct {
	shape  [][]xy
	filled bool
}

// Colours, marks and dashes repeat at different lengths, so that lines differ in print too.
var (
	colours = []colour{
		0x777777, 0xe69f00, 0x000000, 0x56b4e9, 0x0072b2, 0xcc79a7,
		0x999933, 0x009e73, 0xd55e00, 0x7744bb, 0x882255,
	}
	marks = []mark{
		{shape: square, filled: true},
		{shape: triangle, filled: true},
		{shape: cross},
		{shape: square},
		{shape: triangle},
		{shape: plus},
		{shape: diamond},
	}
	dashes = []pen{{}, {dash: 5, gap: 2}, {}, {dash: 2, gap: 2}}
)

// style is how one series looks.
type style struct {
	pen  pen
	mark mark
}

// styleOf goes by a series' place among the names of the whole figure.
func styleOf(names []string, name string) style {
	i := slices.Index(names, name)
	p := dashes[i%len(dashes)]
	p.colour = colours[i%len(colours)]
	p.width = lineWidth
	return style{pen: p, mark: marks[i%len(marks)]}
}

func (s style) thinPen() pen { return pen{colour: s.pen.colour, width: thinWidth} }

func (s style) drawMarks(c canvas, places ...xy) {
	var parts [][]xy
	for _, at := range places {
		for _, outline := range s.mark.shape {
			var part []xy
			for _, p := range outline {
				part = append(part, xy{x: at.x + markRadius*p.x, y: at.y + markRadius*p.y})
			}
			parts = append(parts, part)
		}
	}

	if s.mark.filled {
		c.fill(s.pen.colour, parts...)
	} else {
		c.stroke(s.thinPen(), parts...)
	}
}
