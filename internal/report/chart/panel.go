package chart

import "strings"

// Lengths in points.
const (
	tickLength      = 4.0
	textGap         = 3.0 // between a text and what it names
	leftTickGap     = 2.0 // from a tick to the end of its label
	bottomTickGap   = 6.0 // from a tick to the middle of its label
	bottomTitleDrop = 1.6 * lineHeight
	thickestBar     = 24.0
)

// An axis reaches so many times the largest value, so that marks stay within the frame.
const (
	xHeadroom   = 1.02
	yHeadroom   = 1.06
	barHeadroom = 1.2 // a bar's value is written after its end
)

const (
	tickDigits = 6 // enough for any round value, and too few to show rounding errors
	barDigits  = 3
	barShare   = 0.7 // of the height of its row
)

var (
	axisPen     = pen{colour: black, width: 0.5}
	gridPen     = pen{colour: lightGrey, width: 0.5}
	barErrorPen = pen{colour: grey, width: 0.8}
)

// frame is the area within a panel's axes.
type frame struct {
	canvas
	left, top, right, bottom float64
	across, up               scale
}

func (f *frame) x(value float64) float64 { return f.left + f.across.share(value)*(f.right-f.left) }
func (f *frame) y(value float64) float64 { return f.bottom - f.up.share(value)*(f.bottom-f.top) }

// draw fills the area between two corners. names are those of all series of the figure, and choose their styles.
func (p Panel) draw(c canvas, topLeft, bottomRight xy, names []string) {
	f := &frame{
		canvas: c,
		left:   topLeft.x,
		top:    topLeft.y + lineHeight + textGap,
		right:  bottomRight.x,
		bottom: bottomRight.y - 2*lineHeight,
	}
	if p.Bars {
		f.drawBars(p, names)
	} else {
		f.drawLines(p, names)
	}

	above := xy{x: (f.left + f.right) / 2, y: topLeft.y + lineHeight/2}
	c.write(label{text: p.Title, at: above, size: textSize, anchor: middle})
}

// values lists the coordinates of all points.
func (p Panel) values() (xs, ys []float64) {
	for _, s := range p.Series {
		for _, point := range s.Points {
			xs = append(xs, point.X)
			ys = append(ys, point.Y)
		}
	}
	return xs, ys
}

func (f *frame) drawLines(p Panel, names []string) {
	xs, ys := p.values()
	f.across = p.X.fit(xs, xHeadroom)
	f.up = p.Y.fit(ys, yHeadroom)
	f.drawLeftAxis(p.Y.Label)
	f.drawBottomAxis(p.X.Label)
	for _, s := range p.Series {
		f.drawLine(s, styleOf(names, s.Name))
	}
}

// drawLeftAxis draws the labels of the vertical axis, and takes their room from the frame.
func (f *frame) drawLeftAxis(title string) {
	beside := xy{x: f.left + textSize/2, y: (f.top + f.bottom) / 2}
	f.write(label{text: title, at: beside, size: textSize, anchor: middle, upright: true})

	widest := textWidth("000", tickSize)
	for _, tick := range f.up.ticks {
		widest = max(widest, textWidth(spell(tick, tickDigits), tickSize))
	}
	f.left += lineHeight + widest + 2*tickLength

	for _, tick := range f.up.ticks {
		y := f.y(tick)
		f.stroke(gridPen, []xy{{x: f.left - tickLength, y: y}, {x: f.right, y: y}})
		at := xy{x: f.left - tickLength - leftTickGap, y: y}
		f.write(label{text: spell(tick, tickDigits), at: at, size: tickSize, anchor: end})
	}
}

// drawBottomAxis draws the labels of the horizontal axis, and the lines of both axes.
func (f *frame) drawBottomAxis(title string) {
	for _, tick := range f.across.ticks {
		x := f.x(tick)
		f.stroke(gridPen, []xy{{x: x, y: f.top}, {x: x, y: f.bottom + tickLength}})
		at := xy{x: x, y: f.bottom + tickLength + bottomTickGap}
		f.write(label{text: spell(tick, tickDigits), at: at, size: tickSize, anchor: middle})
	}
	f.stroke(axisPen, []xy{{x: f.left, y: f.top}, {x: f.left, y: f.bottom}, {x: f.right, y: f.bottom}})

	below := xy{x: (f.left + f.right) / 2, y: f.bottom + bottomTitleDrop}
	f.write(label{text: title, at: below, size: textSize, anchor: middle})
}

func (f *frame) drawLine(s Series, look style) {
	var path, shown []xy
	var errorBars [][]xy
	for _, p := range s.Points {
		at := xy{x: f.x(p.X), y: f.y(p.Y)}
		path = append(path, at)
		if at.y < f.top {
			continue
		}
		shown = append(shown, at)

		low := f.y(p.Y - p.Error)
		high := max(f.y(p.Y+p.Error), f.top)
		if low-high > 2*markRadius { // or else the mark hides it
			errorBars = append(errorBars, []xy{{x: at.x, y: low}, {x: at.x, y: high}})
		}
	}

	if s.Soars && len(path) > 0 {
		last := path[len(path)-1]
		if last.y > f.top {
			path = append(path, xy{x: last.x, y: f.top})
		}
	}

	f.stroke(look.thinPen(), errorBars...)
	f.stroke(look.pen, clipAbove(path, f.top)...)
	look.drawMarks(f, shown...)
}

// clipAbove leaves the parts of a path that do not rise above top.
func clipAbove(path []xy, top float64) [][]xy {
	var parts [][]xy
	var part []xy
	for i, p := range path {
		above := p.y < top
		crossesTop := i > 0 && above != (path[i-1].y < top)
		if crossesTop {
			before := path[i-1]
			part = append(part, between(before, p, (top-before.y)/(p.y-before.y)))
		}
		if p.y >= top {
			part = append(part, p)
		}

		partEnds := above || i == len(path)-1
		if partEnds && len(part) > 0 {
			parts = append(parts, part)
			part = nil
		}
	}
	return parts
}

func (s Series) barName() string { return strings.TrimSpace(s.Name + " " + s.Part) }

// drawBars draws a horizontal bar for each series, after its name.
func (f *frame) drawBars(p Panel, names []string) {
	widest := 0.0
	for _, s := range p.Series {
		widest = max(widest, textWidth(s.barName(), tickSize))
	}
	roomForNames := (f.right - f.left) * 2 / 3 // however long they are, the bars keep a third
	f.left += min(widest+2*tickLength, roomForNames)

	_, lengths := p.values()
	f.across = p.Y.fit(lengths, barHeadroom)
	f.drawBottomAxis(p.Y.Label)

	pitch := (f.bottom - f.top) / float64(len(p.Series))
	thickness := min(barShare*pitch, thickestBar)
	for i, s := range p.Series {
		y := f.top + (float64(i)+0.5)*pitch
		f.drawBar(s, styleOf(names, s.Name), y, thickness)
	}
}

func (f *frame) drawBar(s Series, look style, y, thickness float64) {
	f.write(label{text: s.barName(), at: xy{x: f.left - tickLength, y: y}, size: tickSize, anchor: end})
	if len(s.Points) == 0 {
		f.write(label{text: "none", at: xy{x: f.left + textGap, y: y}, size: tickSize})
		return
	}

	p := s.Points[0]
	f.fill(look.pen.colour, box(f.left, y-thickness/2, f.x(p.Y), y+thickness/2))
	far := min(f.x(p.Y+p.Error), f.right)
	if p.Error > 0 {
		f.stroke(barErrorPen, []xy{{x: f.x(p.Y - p.Error), y: y}, {x: far, y: y}})
	}
	f.write(label{text: spell(p.Y, barDigits), at: xy{x: far + textGap, y: y}, size: tickSize})
}
