package netfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

var gridName = regexp.MustCompile(`^\(\d+(?:, ?\d+)+\)$`)

// place gives t the grid that the routers' coordinates span, if any has them.
func (s *sketch) place(t *Topology) error {
	routers := slices.DeleteFunc(slices.Clone(s.nodes), func(n node) bool { return n.isHost })
	coords := make([][]int, len(routers))
	var grid fabric.Grid
	// NetworkX names the nodes of a grid by their coordinates.
	byName := !slices.ContainsFunc(routers, func(n node) bool { return n.coord != "" || !gridName.MatchString(n.name) })
	for r, n := range routers {
		if byName {
			n.coord = n.name
		}
		for word := range strings.FieldsFuncSeq(n.coord, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;()[]", c) }) {
			x, err := s.number("a coordinate", word, 0, limits.Routers-1, n.coordLine)
			if err != nil {
				return err
			}
			coords[r] = append(coords[r], x)
		}
		if grid.Dimensions == nil && coords[r] != nil {
			grid.Dimensions = make([]int, len(coords[r]))
		} else if coords[r] != nil && len(coords[r]) != len(grid.Dimensions) {
			return textio.Errorf(s.file, n.coordLine, "%q has %d coordinates, and the routers before it %d", n.name, len(coords[r]), len(grid.Dimensions))
		}
		for d, x := range coords[r] {
			grid.Dimensions[d] = max(grid.Dimensions[d], x+1)
		}
	}
	if grid.Dimensions == nil {
		return nil
	}
	if grid.Size() > limits.Routers || len(grid.Dimensions) > limits.Dimensions {
		return textio.Errorf(s.file, 0, "the coordinates span more than the limit of %d places or %d dimensions", limits.Routers, limits.Dimensions)
	}
	taken := map[int]string{}
	for r, n := range routers {
		place := fabric.NoPlace
		for d, x := range coords[r] {
			place = max(place, 0)*grid.Dimensions[d] + x
		}
		if other, twice := taken[place]; twice && place != fabric.NoPlace {
			return textio.Errorf(s.file, n.coordLine, "%q has the coordinates of %q", n.name, other)
		}
		taken[place] = n.name
		grid.Places = append(grid.Places, place)
	}
	placed, err := t.WithGrid(grid)
	if err == nil {
		t.Fabric = placed
	}
	return err
}
