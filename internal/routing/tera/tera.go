// Package tera states TERA (Cano et al., arXiv 2510.14730) as a routing
// relation: adaptive routing of a full mesh on one lane, with a sparse service
// network as its escape.
//
// The routers stand in the rows of a square, ⌈√N⌉ to a row, and the links
// within a row or a column are the service network, routed in dimension order.
// At its source a packet may take its service hop or any link outside the
// service network; afterwards, its service hop or the direct link. The
// dependency graph has cycles, so the relation is free of deadlock only in a
// router whose blocked heads choose again.
package tera

import (
	"math"

	"github.com/boomgate/boomgate/internal/routing/ruled"
)

// Square is the ruled.Rule of TERA. It places the routers of a mesh in rows and columns.
type Square struct{ row, column []int32 }

var _ ruled.Rule = Square{}

// NewSquare lays out so many routers.
func NewSquare(routers int) Square {
	var s Square
	width := int32(math.Ceil(math.Sqrt(float64(routers))))
	for r := range int32(routers) {
		s.row = append(s.row, r/width)
		s.column = append(s.column, r%width)
	}
	return s
}

// Lanes implements ruled.Rule.
func (Square) Lanes() int { return 1 }

// Next appends the routers to which a packet may go on: dst, then its service
// hop if that is another, and at its source those outside the service network.
func (s Square) Next(buf []int32, at, dst int32, atSource bool) []int32 {
	buf = append(buf, dst)
	row, column := s.row[at], s.column[at]
	if row != s.row[dst] && column != s.column[dst] {
		// The service route turns after the hop along the row, or after that along
		// the column where the last row is too short. No cycle comes of that,
		// since no service route enters the last row and goes on.
		corner := at - column + s.column[dst]
		if int(corner) >= len(s.row) {
			corner = dst - s.column[dst] + column
		}
		buf = append(buf, corner)
	}
	if !atSource {
		return buf
	}
	for via := range s.row {
		outsideServiceNetwork := s.row[via] != row && s.column[via] != column
		if outsideServiceNetwork && int32(via) != dst {
			buf = append(buf, int32(via))
		}
	}
	return buf
}
