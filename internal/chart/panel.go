package chart

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colours, marks and dashes repeat at different lengths, so that lines differ in print too.
var (
	colours = []uint32{0x777777, 0xe69f00, 0x000000, 0x56b4e9, 0x0072b2, 0xcc79a7, 0x999933, 0x009e73, 0xd55e00, 0x7744bb, 0x882255}
	marks   = []draw.GlyphDrawer{draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.PlusGlyph{}, draw.RingGlyph{}}
	dashes  = [][]vg.Length{nil, {5, 2}, nil, {2, 2}}
)

func look(series int) (draw.LineStyle, draw.GlyphStyle) {
	rgb := colours[series%len(colours)]
	ink := color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
	return draw.LineStyle{Color: ink, Width: 1.2, Dashes: dashes[series%len(dashes)]},
		draw.GlyphStyle{Color: ink, Radius: 2.4, Shape: marks[series%len(marks)]}
}

func (p Panel) plot(names []string) *plot.Plot {
	out := plot.New()
	out.Title.Text, out.Title.TextStyle.Font, out.Title.Padding = p.Title, style(10).Font, 6
	for _, axis := range []*plot.Axis{&out.X, &out.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Padding, axis.Label.Padding = style(9.5).Font, style(9).Font, 0, 3
	}
	var xs, ys []float64
	for _, s := range p.Series {
		for _, point := range s.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	out.Add(grid)
	if p.Bars {
		grid.Horizontal.Color = nil
		out.Add(bars{p.Series, names})
		p.Y.fit(&out.X, ys, 1.2)
		nameBars(&out.Y, p.Series)
		return out
	}
	out.Add(lines{p.Series, names})
	p.X.fit(&out.X, xs, 1.02)
	p.Y.fit(&out.Y, ys, 1.06)
	return out
}

// fit sets an axis for these values, with room to spare above the largest.
func (a Axis) fit(out *plot.Axis, values []float64, room float64) {
	values = slices.DeleteFunc(values, func(v float64) bool { return v < 1e-9 })
	if slices.Sort(values); len(values) == 0 {
		values = []float64{1}
	}
	out.Label.Text, out.Min, out.Max = a.Label, 0, values[len(values)-1]*room
	if a.Max > 1e-9 {
		out.Max = a.Max
	}
	if out.Tick.Marker = evenTicks(out.Max); a.Log {
		out.Scale, out.Min, out.Max = plot.LogScale{}, values[0]/1.15, out.Max*1.15
		out.Tick.Marker = logTicks(slices.Compact(values), out.Min, out.Max)
	}
}

func tick(value float64) plot.Tick {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', -1, 64)}
}

// evenTicks are at most seven, at a step of 1, 2 or 5 times a power of ten.
func evenTicks(top float64) (ticks plot.ConstantTicks) {
	step := math.Pow10(int(math.Floor(math.Log10(top))) - 1)
	for _, factor := range []float64{2, 2.5, 2, 2} {
		if top/step >= 7 {
			step *= factor
		}
	}
	for k := 0.0; k*step <= top; k++ {
		ticks = append(ticks, tick(k*step))
	}
	return ticks
}

// logTicks are the values themselves if they are few and whole, and else round ones.
func logTicks(values []float64, low, high float64) (ticks plot.ConstantTicks) {
	if len(values) > 9 || slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		values = nil
		for power := int(math.Floor(math.Log10(low))); math.Pow10(power) < high; power++ {
			if values = append(values, math.Pow10(power)); high < 2000*low {
				values = append(values, 2*math.Pow10(power), 5*math.Pow10(power))
			}
		}
	}
	for _, v := range values {
		if v >= low && v <= high {
			ticks = append(ticks, tick(v))
		}
	}
	return ticks
}

type lines struct {
	series []Series
	names  []string
}

func (l lines) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	// A logarithmic axis has no place for what lies below its start.
	place := func(x, y float64) vg.Point { return vg.Point{X: toX(max(x, p.X.Min)), Y: toY(max(y, p.Y.Min))} }
	for _, s := range l.series {
		line, glyph := look(slices.Index(l.names, s.Name))
		var path []vg.Point
		for _, point := range s.Points {
			at := place(point.X, point.Y)
			path = append(path, at)
			c.DrawGlyph(glyph, at)
			if low, high := place(point.X, point.Y-point.Error), place(point.X, point.Y+point.Error); c.Contains(at) && high.Y-low.Y > 2*glyph.Radius {
				c.StrokeLines(draw.LineStyle{Color: line.Color, Width: 0.6}, c.ClipLinesXY([]vg.Point{low, high})...)
			}
		}
		if s.Soars && len(path) > 0 {
			path = append(path, vg.Point{X: path[len(path)-1].X, Y: c.Max.Y})
		}
		c.StrokeLines(line, c.ClipLinesXY(path)...)
	}
}

type bars lines

func nameBars(axis *plot.Axis, series []Series) {
	var ticks plot.ConstantTicks
	for i, s := range series {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: strings.TrimSpace(s.Name + " " + s.Part)})
	}
	axis.Min, axis.Max, axis.Tick.Marker = 0.4-float64(len(series)), 0.6, ticks
	// Unseen ticks leave room for the names in a viewer whose font is wider.
	axis.Tick.Color, axis.Tick.Length = color.White, 9
}

func (b bars) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	label := style(8.5)
	label.YAlign = draw.YCenter
	for i, s := range b.series {
		middle := toY(-float64(i))
		if len(s.Points) == 0 {
			c.FillText(label, vg.Point{X: toX(0) + 3, Y: middle}, "none")
			continue
		}
		line, _ := look(slices.Index(b.names, s.Name))
		point, half := s.Points[0], min((toY(1)-toY(0))*0.35, 12)
		end, far := toX(point.Y), min(toX(point.Y+point.Error), c.Max.X)
		c.FillPolygon(line.Color, []vg.Point{{X: toX(0), Y: middle - half}, {X: end, Y: middle - half}, {X: end, Y: middle + half}, {X: toX(0), Y: middle + half}})
		if point.Error > 0 {
			c.StrokeLine2(draw.LineStyle{Color: color.Gray{120}, Width: 0.8}, toX(max(point.Y-point.Error, 0)), middle, far, middle)
		}
		c.FillText(label, vg.Point{X: far + 3, Y: middle}, Short(point.Y))
	}
}

// Short is a figure to three significant digits, or to all before its decimal point.
func Short(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
