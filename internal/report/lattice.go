package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// lattice is a network whose routers have coordinates.
type lattice struct {
	*geometry.Coords
	routers int
	joined  map[cable]bool // in either direction
	// fullMeshes is set if the routers along a dimension are all joined, and not only the neighbours.
	fullMeshes bool
}

// latticeOf is nil unless every router has coordinates, in two dimensions or more.
func latticeOf(f *fabric.Fabric) *lattice {
	coords := geometry.CoordsOf(f)
	if coords == nil {
		return nil
	}
	l := &lattice{Coords: coords, routers: len(f.Routers()), joined: map[cable]bool{}}
	for r := range fabric.RouterID(l.routers) {
		if len(l.Of(r)) < 2 {
			return nil
		}
	}

	long := 0
	for _, c := range f.Channels() {
		l.joined[cable{a: int(c.From), b: int(c.To)}] = true
		l.joined[cable{a: int(c.To), b: int(c.From)}] = true
		if l.isLong(c) {
			long++
		}
	}
	// A mesh or a torus may have some express cables, but not more than one channel in so many.
	const oneIn = 8
	l.fullMeshes = l.Grouped || oneIn*long > len(f.Channels())
	return l
}

// isLong reports whether c runs along one dimension, and joins neither neighbours nor the ends of a ring.
func (l *lattice) isLong(c fabric.Channel) bool {
	dimension, by := l.Along(c.From, c.To)
	span := max(by, -by)
	return dimension >= 0 && span > 1 && span < l.Shape[dimension]-1
}

func (l *lattice) layOut() *drawing {
	if l.fullMeshes {
		return l.byGroups()
	}
	return l.asGrid()
}

// asGrid lays the first dimension out to the right and the second upwards.
// Further ones repeat that grid, in turn beside it and above it.
func (l *lattice) asGrid() *drawing {
	const (
		widestPitch = 110 // so that a small grid does not fill the page
		radiiAPitch = 6
	)
	// Strides and extents are in pitches. Even dimensions run along x, and odd ones along y.
	strides := make([]float64, len(l.Shape))
	var extent [2]float64
	for dimension, size := range l.Shape {
		axis := dimension % 2
		strides[dimension] = 1
		if dimension >= 2 {
			gap := float64(dimension / 2) // wider between larger blocks
			strides[dimension] = extent[axis] + 1 + gap
		}
		extent[axis] += strides[dimension] * float64(size-1)
	}

	pitch := min(widestPitch, (canvasWidth-2*canvasMargin)/max(extent[0], extent[1], 1))
	d := &drawing{
		Height: tenths(extent[1]*pitch + 2*canvasMargin),
		Radius: dotRadius(pitch / radiiAPitch),
		pitch:  pitch,
	}
	for r := range fabric.RouterID(l.routers) {
		var at [2]float64
		for dimension, coordinate := range l.Of(r) {
			at[dimension%2] += strides[dimension] * float64(coordinate)
		}
		x := canvasWidth/2 + (at[0]-extent[0]/2)*pitch
		y := d.Height - canvasMargin - at[1]*pitch
		d.points = append(d.points, point{x: tenths(x), y: tenths(y)})
	}
	return d
}

// groupName spells the coordinates that the routers of one small circle share:
// a Dragonfly's group, or all but the last of a HyperX.
func (l *lattice) groupName(r fabric.RouterID) string {
	shared := l.Of(r)[:len(l.Shape)-1]
	if l.Grouped {
		shared = l.Of(r)[1:]
	}
	return "group " + strings.Trim(fmt.Sprint(shared), "[]")
}

// byGroups puts each group on a small circle, and those on a large one.
func (l *lattice) byGroups() *drawing {
	const (
		fill      = 0.62 // the small circles' radius, over that at which they would touch
		dotSize   = 1.5  // a dot's radius, over the small circle's divided among its routers
		frameRoom = 1.5  // from a dot's centre to its group's frame, in radii of a dot
	)
	var names []string
	members := map[string][]fabric.RouterID{}
	for r := range fabric.RouterID(l.routers) {
		name := l.groupName(r)
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], r)
	}

	ratio := fill * math.Sin(math.Pi/float64(max(len(names), 3))) // of the two radii
	large := (canvasWidth/2 - canvasMargin) / (1 + ratio)
	small := ratio * large
	middle := point{x: canvasWidth / 2, y: canvasWidth / 2}

	d := &drawing{Height: canvasWidth, points: make([]point, l.routers)}
	for g, centre := range circleAround(middle, large, len(names)) {
		routers := members[names[g]]
		for i, place := range circleAround(centre, small, len(routers)) {
			d.points[routers[i]] = place
		}
		d.Radius = dotRadius(dotSize * ratio * large / float64(len(routers)))
		d.Groups = append(d.Groups, frame{X: centre.x, Y: centre.y, Radius: tenths(small + frameRoom*d.Radius)})
		if len(names) <= mostLabels {
			d.Labels = append(d.Labels, mark{X: centre.x, Y: centre.y, Text: names[g], Class: "group"})
		}
	}
	return d
}

func circleAround(centre point, radius float64, count int) []point {
	points := circle(count)
	for i, unit := range points {
		points[i] = point{x: tenths(centre.x + (2*unit.x-1)*radius), y: tenths(centre.y + (2*unit.y-1)*radius)}
	}
	return points
}
