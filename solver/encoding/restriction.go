package encoding

import (
	"errors"

	"github.com/boomgate/boomgate/mesh"
)

// Restriction narrows a formula to some numberings.
type Restriction struct {
	// Mirror admits only numberings that turn upside down when every channel is
	// reversed. A detour is then legal exactly when the way back is.
	Mirror bool
	// Near, unless nil, admits only numberings that order two channels as Near
	// does, unless Loose says that they may change places. Loose is given two
	// indices into Near.Ranks, and must not depend on their order.
	Near  *mesh.Numbering
	Loose func(e, f int) bool
}

func (r *Restriction) check(q Question) error {
	switch {
	case r == nil || r.Near == nil:
		return nil
	case r.Near.Routers() != q.Routers:
		return errors.New("the numbering to stay near is of another mesh")
	case r.Loose == nil:
		return errors.New("a restriction with Near needs Loose")
	}
	return nil
}

// settled gives the literal for "e ranks below f" when r leaves no choice.
func (r *Restriction) settled(e, f channel) (literal, bool) {
	if r == nil || r.Near == nil || r.Loose(int(e), int(f)) {
		return 0, false
	}
	n := r.Near.Routers()
	if r.Near.Rank(int(e)/n, int(e)%n) < r.Near.Rank(int(f)/n, int(f)%n) {
		return always, true
	}
	return never, true
}
