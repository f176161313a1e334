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

// Beyond these a drawing would only grow, and show no more.
const (
	mostCables   = 6000
	mostDots     = 8192
	longestTitle = 60 // letters of the name that shows when the pointer is on a dot
)

// Lengths in the units of the SVG.
const (
	canvasWidth  = 900.0 // as in page.html
	canvasMargin = 50.0
	tallCanvas   = 600.0
	lowCanvas    = 440.0 // for tiers, and for few routers

	smallestDot = 1.3 // radius
	largestDot  = 7.0
)

// drawing is a network with a cycle on it, in the units of the SVG.
type drawing struct {
	Height         float64
	Cables, Failed string  // path data
	Opacity        float64 // of the cables, and their width too
	Radius         float64 // of a dot
	Dots           []mark
	Labels         []mark
	Arrows         []string // path data, for each step of the cycle
	Numbers        []mark   // of those steps
	Hosts          []mark   // those that the cycle passes
	Waits          []string // path data, from a host or a stalled copy to the step that it waits for
	Groups         []frame
	Note           string

	points         []point // by router
	awayFromRouter []point // by host: a direction, with length 1
	tiered         bool
	pitch          float64 // between neighbours if the routers stand in a grid, and else 0
}

// frame is a circle round a group.
type frame struct{ X, Y, Radius float64 }

// cable is a line between two routers.
type cable struct{ a, b int }

func drawMesh(t *route.Table, r *verify.Result) *drawing {
	var working, failed []cable
	for a := range t.Routers() {
		for b := range a {
			if t.Linked(a, b) && t.Linked(b, a) {
				working = append(working, cable{a: a, b: b})
			} else if !t.Failed(a) && !t.Failed(b) {
				failed = append(failed, cable{a: a, b: b})
			}
		}
	}

	d := newDrawing(circle(t.Routers()), false)
	d.addCables(working, failed)
	onCycle := d.addCycle(r)
	d.addRouters(t.Name, onCycle)
	return d
}

func drawFabric(f *fabric.Fabric, r *verify.Result) *drawing {
	var d *drawing
	var missing []cable
	if l := latticeOf(f); l != nil {
		d = l.layOut()
		missing = l.missingCables()
	} else {
		d = newDrawing(layOut(f))
	}

	var cables []cable
	for id, c := range f.Channels() {
		// Of a cable's two directions only one passes, and so does a channel that has no reverse.
		if f.Reverse(fabric.ChannelID(id)) < fabric.ChannelID(id) {
			cables = append(cables, cable{a: int(c.From), b: int(c.To)})
		}
	}
	d.addCables(cables, missing)
	onCycle := d.addCycle(r)
	d.addRouters(func(router int) string { return f.Routers()[router].Name }, onCycle)
	d.labelHosts()
	return d
}

// newDrawing scales places in the unit square to the canvas. Only tiers are stretched to its whole width.
func newDrawing(unit []point, tiered bool) *drawing {
	const (
		fewRouters = 10
		loneRadius = 40 // the dots share the area of one with this radius
	)
	d := &drawing{
		Height: tallCanvas,
		Radius: dotRadius(loneRadius / math.Sqrt(float64(len(unit)))),
		tiered: tiered,
	}
	if len(unit) <= fewRouters || tiered {
		d.Height = lowCanvas
	}

	height := d.Height - 2*canvasMargin
	width := height
	if tiered {
		width = canvasWidth - 2*canvasMargin
	}
	for _, p := range unit {
		x := canvasWidth/2 + (p.x-0.5)*width
		y := canvasMargin + p.y*height
		d.points = append(d.points, point{x: tenths(x), y: tenths(y)})
	}
	return d
}

func dotRadius(wanted float64) float64 { return tenths(max(smallestDot, min(largestDot, wanted))) }

func (d *drawing) isGrid() bool { return d.pitch > 0 }

func (d *drawing) addCables(working, failed []cable) {
	const manyCables = 300 // more would merge into one blot unless they are faint
	d.Cables = d.pathOf(working)
	d.Failed = d.pathOf(failed)
	switch {
	case d.isGrid():
		d.Opacity = 0.9
	case len(working) > manyCables:
		d.Opacity = 0.35
	default:
		d.Opacity = 0.7
	}
	if len(working) > mostCables {
		d.Note = fmt.Sprintf("About %s of the %s cables are drawn.", number(mostCables), number(len(working)))
	}
}

// pathOf draws about mostCables at most, picked at random so that no pattern is faked.
func (d *drawing) pathOf(cables []cable) string {
	// In a grid, a longer cable curves, or it would lie on the row that it passes. Both are in pitches.
	const (
		longestStraight = 1.5
		bend            = 0.6
	)
	var path strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range cables {
		if len(cables) > mostCables && random.IntN(len(cables)) >= mostCables {
			continue
		}
		from := d.points[min(c.a, c.b)]
		to := d.points[max(c.a, c.b)]
		if d.isGrid() && distance(from, to) > longestStraight*d.pitch {
			path.WriteString(curvedPath(from, beside(from, to, bend*d.pitch), to))
		} else {
			path.WriteString(straightPath(from, to))
		}
	}
	return path.String()
}

// addCycle draws the result's knot, or else its cycle, and gives the routers on it.
func (d *drawing) addCycle(r *verify.Result) map[int]bool {
	steps := r.Cycle
	if len(r.Knot) > 0 {
		steps = r.Knot
	}
	onCycle := map[int]bool{}
	shown := steps[:min(len(steps), mostRows)]
	hosts := d.placeHosts(shown)
	for i, step := range shown {
		onCycle[int(step.From)] = true
		onCycle[int(step.To)] = true
		end := d.points[step.To]
		if step.Host != "" {
			end = hosts[step.Host]
		}
		d.addArrow(d.points[step.From], end, i+1, step.Lane)

		// The steps of a knot are in no order.
		if len(r.Knot) == 0 {
			d.addWait(end, d.points[steps[(i+1)%len(steps)].From])
		}
	}
	return onCycle
}

// addArrow bends to its left, further for higher lanes, so that no two lie on each other.
func (d *drawing) addArrow(from, to point, step int, lane fabric.Lane) {
	const (
		leastBend   = 26
		bendALane   = 22  // a little more than the step's number is wide
		lanesApart  = 4   // further lanes would leave the canvas, and start over
		loopStretch = 1.5 // an arrow from a router to itself goes straight up, by so many bends
	)
	bend := leastBend + bendALane*float64(lane%lanesApart)
	control := point{x: from.x, y: from.y - loopStretch*bend}
	if from != to {
		control = beside(from, to, bend)
	}
	d.Arrows = append(d.Arrows, curvedPath(from, control, to))

	// The number stands at the middle of the curve.
	d.Numbers = append(d.Numbers, mark{
		X:    tenths((from.x + 2*control.x + to.x) / 4),
		Y:    tenths((from.y + 2*control.y + to.y) / 4),
		Text: strconv.Itoa(step),
	})
}

// addRouters draws the dots and their names. Those on the cycle are never left out.
func (d *drawing) addRouters(name func(router int) string, onCycle map[int]bool) {
	roomForNames := len(d.points) <= mostLabels || d.pitch >= labelPitch
	for router, p := range d.points {
		dot := mark{X: p.x, Y: p.y, Text: cutTo(name(router), longestTitle)}
		if onCycle[router] {
			dot.Class = "involved"
		}
		if onCycle[router] || router < mostDots {
			d.Dots = append(d.Dots, dot)
		}
		if onCycle[router] || roomForNames {
			d.addLabel(dot, d.outwardAt(dot), onCycle[router])
		}
	}
}
