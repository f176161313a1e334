package chart

// Colours, marks and dashes repeat at different lengths, so that lines differ in print too.
var (
	colours = []colour{0x777777, 0xe69f00, 0x000000, 0x56b4e9, 0x0072b2, 0xcc79a7, 0x999933, 0x009e73, 0xd55e00, 0x7744bb, 0x882255}
	dashes  = [][2]float64{{}, {5, 2}, {}, {2, 2}}

	square   = [][]xy{{{x: -0.8, y: -0.8}, {x: 0.8, y: -0.8}, {x: 0.8, y: 0.8}, {x: -0.8, y: 0.8}, {x: -0.8, y: -0.8}}}
	triangle = [][]xy{{{x: 0, y: -1.1}, {x: 1, y: 0.7}, {x: -1, y: 0.7}, {x: 0, y: -1.1}}}
	diamond  = [][]xy{{{x: 0, y: -1.1}, {x: 1.1, y: 0}, {x: 0, y: 1.1}, {x: -1.1, y: 0}, {x: 0, y: -1.1}}}
	cross    = [][]xy{{{x: -0.9, y: -0.9}, {x: 0.9, y: 0.9}}, {{x: -0.9, y: 0.9}, {x: 0.9, y: -0.9}}}
	plus     = [][]xy{{{x: -1.1, y: 0}, {x: 1.1, y: 0}}, {{x: 0, y: -1.1}, {x: 0, y: 1.1}}}
	marks    = []struct {
		shape  [][]xy
		filled bool
	}{{shape: square, filled: true}, {shape: triangle, filled: true}, {shape: cross, filled: false}, {shape: square, filled: false}, {shape: triangle, filled: false}, {shape: plus, filled: false}, {shape: diamond, filled: false}}
)

const markRadius = 2.4

func penOf(series int) pen {
	dash := dashes[series%len(dashes)]
	return pen{colour: colours[series%len(colours)], width: 1.2, dash: dash[0], gap: dash[1]}
}

func drawMarks(c canvas, series int, places ...xy) {
	mark := marks[series%len(marks)]
	var parts [][]xy
	for _, at := range places {
		for _, shape := range mark.shape {
			var part []xy
			for _, p := range shape {
				part = append(part, xy{x: at.x + markRadius*p.x, y: at.y + markRadius*p.y})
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
