package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/geometry"
)

// lattice is a network whose routers have coordinates.
type lattice struct {
	*geometry.Coords
	fabric *fabric.Fabric
	joined map[[2]fabric.RouterID]bool // in either direction
	// meshes is set if the routers along a dimension are all joined, and not only the neighbours.
	meshes bool
}

// latticeOf is nil unless every router has coordinates, in two dimensions or more.
func latticeOf(f *fabric.Fabric) *lattice {
	l := &lattice{Coords: geometry.CoordsOf(f), fabric: f, joined: map[[2]fabric.RouterID]bool{}}
	for r := range fabric.RouterID(len(f.Routers())) {
		if l.Coords == nil || len(l.Of(r)) < 2 {
			return nil
		}
	}
	long := 0
	for _, c := range f.Channels() {
		l.joined[[2]fabric.RouterID{c.From, c.To}] = true
		l.joined[[2]fabric.RouterID{c.To, c.From}] = true
		if d, by := l.Along(c.From, c.To); d >= 0 && max(by, -by) > 1 && max(by, -by) < l.Shape[d]-1 {
			long++
		}
	}
	l.meshes = l.Grouped || 8*long > len(f.Channels())
	return l
}

// asGrid lays the first dimension out to the right and the second upwards. Further ones repeat that grid, in turn
// beside it and above it.
func (l *lattice) asGrid() *drawing {
	strides := make([]float64, len(l.Shape))
	extent := [2]float64{}
	for d, size := range l.Shape {
		strides[d] = 1
		if d >= 2 {
			strides[d] = extent[d%2] + 1 + float64(d/2)
		}
		extent[d%2] += strides[d] * float64(size-1)
	}
	pitch := min(110, (canvasWidth-2*canvasMargin)/max(extent[0], extent[1], 1))
	d := &drawing{
		Height: tenths(extent[1]*pitch + 2*canvasMargin),
		Radius: tenths(max(1.3, min(7, pitch/6))),
		pitch:  pitch,
	}
	for r := range fabric.RouterID(len(l.fabric.Routers())) {
		var at [2]float64
		for dimension, x := range l.Of(r) {
			at[dimension%2] += strides[dimension] * float64(x)
		}
		d.points = append(d.points, point{x: tenths(canvasWidth/2 + (at[0]-extent[0]/2)*pitch), y: tenths(d.Height - canvasMargin - at[1]*pitch)})
	}
	return d
}

// group is the coordinates that the routers of one small circle share: a Dragonfly's group, or all but the last of a HyperX.
func (l *lattice) group(r fabric.RouterID) []int {
	if l.Grouped {
		return l.Of(r)[1:]
	}
	return l.Of(r)[:len(l.Shape)-1]
}

// byGroups puts each group on a small circle, and those on a large one.
func (l *lattice) byGroups() *drawing {
	var names []string
	members := map[string][]fabric.RouterID{}
	for r := range fabric.RouterID(len(l.fabric.Routers())) {
		name := "group " + strings.Trim(fmt.Sprint(l.group(r)), "[]")
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], r)
	}
	d := &drawing{Height: canvasWidth, points: make([]point, len(l.fabric.Routers()))}
	outer := canvasWidth/2 - canvasMargin
	share := 0.62 * math.Sin(math.Pi/float64(max(len(names), 3)))
	large := outer / (1 + share)
	for g, unit := range circle(len(names)) {
		on := func(radius float64, centre, unit point) point {
			return point{x: tenths(centre.x + (2*unit.x-1)*radius), y: tenths(centre.y + (2*unit.y-1)*radius)}
		}
		middle := point{x: canvasWidth / 2, y: canvasWidth / 2}
		routers := members[names[g]]
		centre := on(large, middle, unit)
		for i, place := range circle(len(routers)) {
			d.points[routers[i]] = on(share*large, centre, place)
		}
		d.Radius = tenths(max(1.3, min(7, 1.5*share*large/float64(len(routers)))))
		d.Groups = append(d.Groups, frame{X: centre.x, Y: centre.y, Radius: tenths(share*large + 1.5*d.Radius)})
		if len(names) <= mostLabels {
			d.Labels = append(d.Labels, mark{X: centre.x, Y: centre.y, Text: names[g], Class: "group"})
		}
	}
	return d
}

// missing lists the cables that the shape has and the network lacks. A dimension that lacks
// over a quarter, as that between chiplets does, is taken to be sparse by design.
func (l *lattice) missing() (all [][2]int) {
	for d, size := range l.Shape {
		var absent [][2]int
		wanted := 0
		for r := fabric.RouterID(0); int(r) < len(l.fabric.Routers()) && !(l.Grouped && d == 1); r++ {
			coord := slices.Clone(l.Of(r))
			for coord[d]++; coord[d] < size && (l.meshes || coord[d] == l.Of(r)[d]+1); coord[d]++ {
				wanted, absent = wanted+1, l.ifAbsent(absent, r, l.At(coord))
			}
			if !l.meshes && l.Wraps[d] && size > 2 && l.Of(r)[d] == 0 {
				wanted, absent = wanted+1, l.ifAbsent(absent, r, l.Step(r, d, -1))
			}
		}
		if l.Grouped && d == 1 {
			absent = l.missingGlobal()
			wanted = size * (size - 1) / 2
		}
		if 4*len(absent) <= max(wanted, 4) {
			all = append(all, absent...)
		}
	}
	return all
}

func (l *lattice) ifAbsent(list [][2]int, a, b fabric.RouterID) [][2]int {
	if b == geometry.NoRouter || l.joined[[2]fabric.RouterID{a, b}] {
		return list
	}
	return append(list, [2]int{int(a), int(b)})
}

// missingGlobal joins two groups that have no cable, at the routers with the fewest.
func (l *lattice) missingGlobal() (absent [][2]int) {
	groups := map[[2]int]bool{}
	cables := make([]int, len(l.fabric.Routers()))
	barest := slices.Repeat([]int{-1}, l.Shape[1])
	for ends := range l.joined {
		if a, b := l.Of(ends[0])[1], l.Of(ends[1])[1]; a != b {
			groups[[2]int{a, b}] = true
			cables[ends[0]]++
		}
	}
	// In a Megafly only the spines, which come last, have global cables.
	for r := len(cables) - l.Shape[0]*l.Shape[1]; r >= 0 && r < len(cables); r++ {
		if g := l.Of(fabric.RouterID(r))[1]; barest[g] < 0 || cables[r] < cables[barest[g]] {
			barest[g] = r
		}
	}
	for a := range barest {
		for b := range a {
			if !groups[[2]int{a, b}] {
				absent = append(absent, [2]int{barest[a], barest[b]})
			}
		}
	}
	return absent
}
