package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

const (
	mostCables   = 6000
	mostDots     = 8192
	mostLabels   = 40
	canvasWidth  = 900.0
	canvasMargin = 50.0
)

// drawing is a network with a cycle on it, in the units of the SVG.
type drawing struct {
	Height          float64
	Cables, Failed  string // path data
	Opacity, Radius float64
	Dots            []mark
	Labels          []mark
	Arrows          []string
	Numbers         []mark
	Groups          []frame
	Note            string

	points []point
	tiered bool
	pitch  float64 // between neighbours, if the routers stand in a grid
}

// frame is a circle round a group.
type frame struct{ X, Y, Radius float64 }

func drawMesh(t *route.Table, r *verify.Result) *drawing {
	n := t.Routers()
	d := newDrawing(circle(n), false)
	var cables, failed [][2]int
	for a := range n {
		for b := range a {
			if t.Linked(a, b) && t.Linked(b, a) {
				cables = append(cables, [2]int{a, b})
			} else if !t.Failed(a) && !t.Failed(b) {
				failed = append(failed, [2]int{a, b})
			}
		}
	}
	d.Failed = d.lines(failed)
	d.add(cables, t.Name, r)
	return d
}

func drawFabric(f *fabric.Fabric, r *verify.Result) *drawing {
	var d *drawing
	l := latticeOf(f)
	switch {
	case l == nil:
		d = newDrawing(layOut(f))
	case l.meshes:
		d = l.byGroups()
	default:
		d = l.asGrid()
	}
	if l != nil {
		d.Failed = d.lines(l.missing())
	}
	var cables [][2]int
	for id, c := range f.Channels() {
		if f.Reverse(fabric.ChannelID(id)) < fabric.ChannelID(id) {
			cables = append(cables, [2]int{int(c.From), int(c.To)})
		}
	}
	d.add(cables, func(router int) string { return f.Routers()[router].Name }, r)
	return d
}

func newDrawing(unit []point, tiered bool) *drawing {
	d := &drawing{Height: 600, tiered: tiered, Radius: tenths(max(1.3, min(7, 40/math.Sqrt(float64(len(unit))))))}
	if len(unit) <= 10 || tiered {
		d.Height = 440
	}
	height := d.Height - 2*canvasMargin
	width := height
	if tiered {
		width = canvasWidth - 2*canvasMargin
	}
	for _, p := range unit {
		d.points = append(d.points, point{x: tenths(canvasWidth/2 + (p.x-0.5)*width), y: tenths(canvasMargin + p.y*height)})
	}
	return d
}

// lines draws at most mostCables, picked at random so that no pattern is faked.
func (d *drawing) lines(cables [][2]int) string {
	var path strings.Builder
	pick := rand.New(rand.NewPCG(1, 1))
	for _, c := range cables {
		from := d.points[min(c[0], c[1])]
		to := d.points[max(c[0], c[1])]
		switch length := math.Hypot(to.x-from.x, to.y-from.y); {
		case len(cables) > mostCables && pick.IntN(len(cables)) >= mostCables:
		case d.pitch > 0 && length > 1.5*d.pitch:
			// A straight line would lie on the row that it passes.
			control := beside(from, to, 0.6*d.pitch)
			fmt.Fprintf(&path, "M%g %gQ%.1f %.1f %g %g", from.x, from.y, control.x, control.y, to.x, to.y)
		default:
			fmt.Fprintf(&path, "M%g %gL%g %g", from.x, from.y, to.x, to.y)
		}
	}
	return path.String()
}

func (d *drawing) add(cables [][2]int, name func(router int) string, r *verify.Result) {
	d.Cables, d.Opacity = d.lines(cables), 0.7
	if d.pitch > 0 {
		d.Opacity = 0.9
	} else if len(cables) > 300 {
		d.Opacity = 0.35
	}
	if len(cables) > mostCables {
		d.Note = fmt.Sprintf("About %s of the %s cables are drawn.", number(mostCables), number(len(cables)))
	}
	steps := r.Cycle
	if len(r.Knot) > 0 {
		steps = r.Knot
	}
	involved := map[int]bool{}
	for i, step := range steps[:min(len(steps), mostRows)] {
		involved[int(step.From)] = true
		involved[int(step.To)] = true
		d.arrow(d.points[step.From], d.points[step.To], i+1, step.Lane)
	}
	for router, p := range d.points {
		dot := mark{X: p.x, Y: p.y, Text: cutTo(name(router), 60), Class: ""}
		if involved[router] {
			dot.Class = "involved"
		}
		if router < mostDots || involved[router] {
			d.Dots = append(d.Dots, dot)
		}
		if involved[router] || len(d.points) <= mostLabels || d.pitch >= 56 {
			d.label(dot, involved[router])
		}
	}
}

// label writes a name outside its dot, and leaves out a plain one that would overlap.
func (d *drawing) label(dot mark, involved bool) {
	dot.Text = cutTo(dot.Text, 24)
	away := point{x: dot.X - canvasWidth/2, y: dot.Y - d.Height/2}
	if d.tiered {
		away = point{x: 0, y: math.Copysign(1, away.y)}
	} else if d.pitch > 0 {
		away = point{x: 0, y: 1}
	}
	length := max(math.Hypot(away.x, away.y), 1e-9)
	half := 3.4 * float64(len([]rune(dot.Text)))
	dot.X, dot.Y = tenths(min(max(dot.X+away.x/length*(14+half), half), canvasWidth-half)), tenths(dot.Y+away.y/length*18)
	for moved := true; moved; {
		moved = false
		for _, other := range d.Labels {
			if math.Abs(other.Y-dot.Y) < 12 && math.Abs(other.X-dot.X) < half+3.4*float64(len([]rune(other.Text))) {
				if !involved {
					return
				}
				dot.Y = dot.Y + math.Copysign(13, away.y)
				moved = true
			}
		}
	}
	d.Labels = append(d.Labels, dot)
}

// arrow bends to its left, further for higher lanes, so that no two lie on each other.
func (d *drawing) arrow(from, to point, number int, lane fabric.Lane) {
	length := math.Hypot(to.x-from.x, to.y-from.y)
	bend := 26 + 22*float64(lane%4)
	control := point{x: from.x, y: from.y - 1.5*bend}
	if length > 0 {
		control = beside(from, to, bend)
	}
	d.Arrows = append(d.Arrows, fmt.Sprintf("M%g %gQ%.1f %.1f %g %g", from.x, from.y, control.x, control.y, to.x, to.y))
	d.Numbers = append(d.Numbers, mark{
		X:    tenths((from.x + 2*control.x + to.x) / 4),
		Y:    tenths((from.y + 2*control.y + to.y) / 4),
		Text: strconv.Itoa(number),
	})
}

// beside is a point so far to the left of the middle of a line.
func beside(from, to point, distance float64) point {
	dx, dy := to.x-from.x, to.y-from.y
	scale := distance / math.Hypot(dx, dy)
	return point{x: (from.x+to.x)/2 + dy*scale, y: (from.y+to.y)/2 - dx*scale}
}
