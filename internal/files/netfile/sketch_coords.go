package netfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

var gridName = textio.LazyRegexp(`^\(\d+(?:, ?\d+)+\)$`)

// onGrid is f on the grid that the routers' coordinates span, or f itself if none has any.
func (s *sketch) onGrid(f *fabric.Fabric) (*fabric.Fabric, error) {
	routers := s.routersWithCoords()
	coords, dimensions, err := s.readCoords(routers)
	if err != nil {
		return nil, err
	}
	if dimensions == nil {
		return f, nil
	}

	grid := fabric.Grid{Dimensions: dimensions}
	if grid.Size() > limits.Routers || len(dimensions) > limits.Dimensions {
		return nil, textio.Errorf(s.file, 0, "the coordinates span more than the limit of %d places or %d dimensions",
			limits.Routers, limits.Dimensions)
	}

	taken := map[int]string{}
	for r, n := range routers {
		place := placeInGrid(coords[r], dimensions)
		other, isTaken := taken[place]
		if isTaken && place != fabric.NoPlace {
			return nil, textio.Errorf(s.file, n.coordLine, "%q has the coordinates of %q; if they are in two planes, "+
				"add the plane as a further coordinate", n.name, other)
		}
		taken[place] = n.name
		grid.Places = append(grid.Places, place)
	}
	return f.WithGrid(grid)
}

// routersWithCoords is a copy of the routers. If all are named by their coordinates,
// as NetworkX names the nodes of a grid, and none states any, then the names serve.
func (s *sketch) routersWithCoords() []node {
	routers := slices.DeleteFunc(slices.Clone(s.nodes), func(n node) bool { return n.isHost })
	for _, n := range routers {
		if n.coord != "" || !gridName().MatchString(n.name) {
			return routers
		}
	}
	for r := range routers {
		routers[r].coord = routers[r].name
	}
	return routers
}

// readCoords gives the coordinates of each router, and how far they reach in each dimension.
func (s *sketch) readCoords(routers []node) (coords [][]int, dimensions []int, err error) {
	separates := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;()[]", c) }
	coords = make([][]int, len(routers))
	for r, n := range routers {
		for word := range strings.FieldsFuncSeq(n.coord, separates) {
			x, err := s.number("a coordinate", word, 0, limits.Routers-1, n.coordLine)
			if err != nil {
				return nil, nil, err
			}
			coords[r] = append(coords[r], x)
		}
		if coords[r] == nil {
			continue
		}

		if dimensions == nil {
			dimensions = make([]int, len(coords[r]))
		}
		if len(coords[r]) != len(dimensions) {
			return nil, nil, textio.Errorf(s.file, n.coordLine, "%q has %d coordinates, and the routers before it %d",
				n.name, len(coords[r]), len(dimensions))
		}
		for d, x := range coords[r] {
			dimensions[d] = max(dimensions[d], x+1)
		}
	}
	return coords, dimensions, nil
}

func placeInGrid(coord, dimensions []int) int {
	if coord == nil {
		return fabric.NoPlace
	}
	place := 0
	for d, x := range coord {
		place = place*dimensions[d] + x
	}
	return place
}
