package chart

// Colours, marks and dashes repeat at different lengths, so that lines differ in print too.
var (
	colours = []colour{0x777777, 0xe69f00, 0x000000, 0x56b4e9, 0x0072b2, 0xcc79a7, 0x999933, 0x009e73, 0xd55e00, 0x7744bb, 0x882255}
	dashes  = [][2]float64{{}, {5, 2}, {}, {2, 2}}

	square   = [][]xy{{{-0.8, -0.8}, {0.8, -0.8}, {0.8, 0.8}, {-0.8, 0.8}, {-0.8, -0.8}}}
	triangle = [][]xy{{{0, -1.1}, {1, 0.7}, {-1, 0.7}, {0, -1.1}}}
	diamond  = [][]xy{{{0, -1.1}, {1.1, 0}, {0, 1.1}, {-1.1, 0}, {0, -1.1}}}
	cross    = [][]xy{{{-0.9, -0.9}, {0.9, 0.9}}, {{-0.9, 0.9}, {0.9, -0.9}}}
	plus     = [][]xy{{{-1.1, 0}, {1.1, 0}}, {{0, -1.1}, {0, 1.1}}}
	marks    = []struct {
		shape  [][]xy
		filled bool
	}{{square, true}, {triangle, true}, {cross, false}, {square, false}, {triangle, false}, {plus, false}, {diamond, false}}
)

const markRadius = 2.4

func penOf(series int) pen {
	dash := dashes[series%len(dashes)]
	return pen{colours[series%len(colours)], 1.2, dash[0], dash[1]}
}

func drawMarks(c canvas, series int, places ...xy) {
	mark := marks[series%len(marks)]
	var parts [][]xy
	for _, at := range places {
		for _, shape := range mark.shape {
			var part []xy
			for _, p := range shape {
				part = append(part, xy{at.x + markRadius*p.x, at.y + markRadius*p.y})
			}
			parts = append(parts, part)
		}
	}
	if ink := penOf(series).colour; mark.filled {
		c.fill(ink, parts...)
	} else {
		c.stroke(pen{colour: ink, width: 0.6}, parts...)
	}
}
