package encoding

import (
	"errors"

	"github.com/boomgate/boomgate/mesh"
)

// Neighbourhood narrows a formula to the numberings near a given one.
type Neighbourhood struct {
	// Two channels keep the order that they have in Centre, unless Loose says
	// that they may change places. Loose is given two indices into Centre.Ranks,
	// and must not depend on which comes first.
	Centre *mesh.Numbering
	Loose  func(e, f int) bool
	// Least replaces Question.MinPair, pair by pair.
	Least func(src, dst int) int
}

func (h *Neighbourhood) check(q Question) error {
	if h == nil {
		return nil
	}
	complete := h.Centre != nil && h.Loose != nil && h.Least != nil
	if !complete || h.Centre.Routers() != q.Routers {
		return errors.New("a neighbourhood needs Loose, Least, and a Centre of the same mesh")
	}
	return nil
}

// settled gives the literal for "e ranks below f" when h leaves no choice.
func (h *Neighbourhood) settled(e, f channel) (literal, bool) {
	if h == nil || h.Loose(int(e), int(f)) {
		return 0, false
	}
	n := channel(h.Centre.Routers())
	if h.Centre.Rank(int(e/n), int(e%n)) < h.Centre.Rank(int(f/n), int(f%n)) {
		return always, true
	}
	return never, true
}
