package chart

import (
	"slices"
	"strings"
)

const tickLength = 4.0

var (
	axisPen = pen{colour: black, width: 0.5}
	gridPen = pen{colour: lightGrey, width: 0.5}
)

// frame is the area within a panel's axes.
type frame struct {
	canvas
	left, top, right, bottom float64
	across, up               scale
}

func (f frame) x(value float64) float64 { return f.left + f.across.share(value)*(f.right-f.left) }
func (f frame) y(value float64) float64 { return f.bottom - f.up.share(value)*(f.bottom-f.top) }

// draw fills the area between two corners. A series looks as its place in names says.
func (p Panel) draw(c canvas, from, to xy, names []string) {
	var xs, ys []float64
	for _, s := range p.Series {
		for _, point := range s.Points {
			xs = append(xs, point.X)
			ys = append(ys, point.Y)
		}
	}
	f := frame{canvas: c, left: from.x, top: from.y + lineHeight + 3, right: to.x, bottom: to.y - 2*lineHeight}
	if p.Bars {
		f.across = p.Y.fit(ys, 1.2)
		f.bars(p, names)
	} else {
		f.across, f.up = p.X.fit(xs, 1.02), p.Y.fit(ys, 1.06)
		f.leftAxis(p.Y.Label)
		f.bottomAxis(p.X.Label)
		for _, s := range p.Series {
			f.line(s, slices.Index(names, s.Name))
		}
	}
	c.write(label{
		text:   p.Title,
		at:     xy{x: (f.left + f.right) / 2, y: from.y + lineHeight/2},
		size:   textSize,
		anchor: middle,
	})
}

// leftAxis draws the vertical axis, and takes its room from the frame.
func (f *frame) leftAxis(title string) {
	f.write(label{
		text:    title,
		at:      xy{x: f.left + textSize/2, y: (f.top + f.bottom) / 2},
		size:    textSize,
		anchor:  middle,
		upright: true,
	})
	widest := textWidth("000", tickSize)
	for _, tick := range f.up.ticks {
		widest = max(widest, textWidth(spell(tick, 6), tickSize))
	}
	f.left += lineHeight + widest + 2*tickLength
	for _, tick := range f.up.ticks {
		y := f.y(tick)
		f.stroke(gridPen, []xy{{x: f.left - tickLength, y: y}, {x: f.right, y: y}})
		f.write(label{text: spell(tick, 6), at: xy{x: f.left - tickLength - 2, y: y}, size: tickSize, anchor: end})
	}
}

// bottomAxis draws the horizontal axis, and the lines of both.
func (f frame) bottomAxis(title string) {
	for _, tick := range f.across.ticks {
		x := f.x(tick)
		f.stroke(gridPen, []xy{{x: x, y: f.top}, {x: x, y: f.bottom + tickLength}})
		f.write(label{text: spell(tick, 6), at: xy{x: x, y: f.bottom + tickLength + 6}, size: tickSize, anchor: middle})
	}
	f.stroke(axisPen, []xy{{x: f.left, y: f.top}, {x: f.left, y: f.bottom}, {x: f.right, y: f.bottom}})
	f.write(label{
		text:   title,
		at:     xy{x: (f.left + f.right) / 2, y: f.bottom + 1.6*lineHeight},
		size:   textSize,
		anchor: middle,
	})
}

func (f frame) line(s Series, look int) {
	var path, shown []xy
	var errorBars [][]xy
	for _, p := range s.Points {
		at := xy{x: f.x(p.X), y: f.y(p.Y)}
		path = append(path, at)
		if at.y < f.top {
			continue
		}
		shown = append(shown, at)
		if low, high := f.y(p.Y-p.Error), max(f.y(p.Y+p.Error), f.top); low-high > 2*markRadius {
			errorBars = append(errorBars, []xy{{x: at.x, y: low}, {x: at.x, y: high}})
		}
	}
	if last := len(path) - 1; s.Soars && last >= 0 && path[last].y > f.top {
		path = append(path, xy{x: path[last].x, y: f.top})
	}
	f.stroke(pen{colour: penOf(look).colour, width: 0.6}, errorBars...)
	f.stroke(penOf(look), clipAbove(path, f.top)...)
	drawMarks(f, look, shown...)
}

func between(a, b xy, share float64) xy {
	return xy{x: a.x + share*(b.x-a.x), y: a.y + share*(b.y-a.y)}
}

// clipAbove leaves the parts of a path that do not rise above top.
func clipAbove(path []xy, top float64) (parts [][]xy) {
	var part []xy
	for i, p := range path {
		if i > 0 && (p.y < top) != (path[i-1].y < top) {
			part = append(part, between(path[i-1], p, (top-path[i-1].y)/(p.y-path[i-1].y)))
		}
		if p.y >= top {
			part = append(part, p)
		}
		if len(part) > 0 && (p.y < top || i == len(path)-1) {
			parts, part = append(parts, part), nil
		}
	}
	return parts
}

func (s Series) barName() string { return strings.TrimSpace(s.Name + " " + s.Part) }

func (f *frame) bars(p Panel, names []string) {
	widest := 0.0
	for _, s := range p.Series {
		widest = max(widest, textWidth(s.barName(), tickSize))
	}
	f.left += min(widest+2*tickLength, (f.right-f.left)*2/3)
	f.bottomAxis(p.Y.Label)
	pitch := (f.bottom - f.top) / float64(len(p.Series))
	for i, s := range p.Series {
		y := f.top + (float64(i)+0.5)*pitch
		half := min(0.35*pitch, 12)
		f.write(label{text: s.barName(), at: xy{x: f.left - tickLength, y: y}, size: tickSize, anchor: end})
		value, far := "none", f.left
		if len(s.Points) > 0 {
			point := s.Points[0]
			value, far = spell(point.Y, 3), min(f.x(point.Y+point.Error), f.right)
			f.fill(penOf(slices.Index(names, s.Name)).colour, box(f.left, y-half, f.x(point.Y), y+half))
			if point.Error > 0 {
				f.stroke(pen{colour: grey, width: 0.8}, []xy{{x: f.x(point.Y - point.Error), y: y}, {x: far, y: y}})
			}
		}
		f.write(label{text: value, at: xy{x: far + 3, y: y}, size: tickSize})
	}
}
