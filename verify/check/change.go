package check

import (
	"context"
	"fmt"
	"io"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/transition"
	"github.com/boomgate/boomgate/route"
)

const changeVersion = 1

// Change is the evidence of a change plan: that some stages of routes can be loaded one after another under traffic.
type Change struct {
	// Reading holds the options under which the first routes were read.
	Reading json.RawMessage `json:"reading"`
	// Paused counts the addresses that some host cannot reach at some moment.
	Paused int     `json:"paused"`
	Stages []Stage `json:"stages"`
}

// Stage is one step of a Change.
type Stage struct {
	// File holds its routes, and lies beside the evidence.
	File string `json:"file"`
	// Order is an order of the buffers that both these routes and those before them keep.
	Order []route.Buffer `json:"order"`
}

// Write writes the evidence as a file.
func (c *Change) Write(w io.Writer) error {
	return json.NewEncoder(w).Encode(struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		*Change
	}{
		Format:  proofs.ChangeFormat,
		Version: changeVersion,
		Change:  c,
	})
}

// ReadChange reads such a file, calling it name in errors.
func ReadChange(name string, r io.Reader) (*Change, error) {
	file, err := textio.ReadObject(name, r, proofs.ChangeFormat, changeVersion)
	if err != nil {
		return nil, err
	}

	c := new(Change)
	err = readKeys(file, []fileKey{
		{name: "reading", into: &c.Reading, required: true},
		{name: "paused", into: &c.Paused, required: true},
		{name: "stages", into: &c.Stages, maxItems: proofs.MaxStages},
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Holds confirms every step from the first routes on, and that the last routes deliver everything.
// It asks load for the routes of each stage in turn.
func (c *Change) Holds(ctx context.Context, first *route.Design, load func(stage int) (*route.Design, error)) error {
	if len(c.Stages) == 0 {
		return reject("there are no stages")
	}

	paused := map[fabric.Address]bool{}
	before := first
	var delivers bool
	for i, stage := range c.Stages {
		after, err := load(i)
		if err != nil {
			return err
		}
		delivers, err = stepIsSafe(ctx, transition.Mix{Before: before, After: after}, stage.Order, paused)
		if err != nil {
			return fmt.Errorf("%w, as %s is loaded", err, stage.File)
		}
		before = after
	}

	if !delivers {
		return reject("the last stage does not deliver everything")
	}
	if len(paused) != c.Paused {
		return reject("the stages pause %d addresses, and not %d", len(paused), c.Paused)
	}
	return nil
}

// Within rejects c if something that the files of its routes leave unsaid could overturn it.
func (c *Change) Within(scope route.Scope) error {
	for _, gap := range scope.Caveats {
		if overturns(gap, deadlockFree) {
			return rejectForGap(gap)
		}
	}
	return nil
}

// stepIsSafe confirms that both routings together have an order. It adds the addresses whose packets
// may be lost meanwhile to paused, and reports whether the second routing alone delivers everything.
func stepIsSafe(
	ctx context.Context, mix transition.Mix, buffers []route.Buffer, paused map[fabric.Address]bool,
) (delivers bool, err error) {
	if err := mix.Check(); err != nil {
		return false, reject("%v", err)
	}
	mixed, err := newOrdering(newWalker(route.DesignOf(mix)), buffers, order)
	if err != nil {
		return false, err
	}
	if err := mixed.needUnicast(ctx); err != nil {
		return false, err
	}

	s := &step{
		mix:      mix,
		mixed:    mixed,
		before:   newWalker(mix.Before),
		after:    newWalker(mix.After),
		paused:   paused,
		delivers: true,
	}
	if err := mixed.eachHeader(ctx, s.walkHeader); err != nil {
		return false, err
	}
	return s.delivers, s.backwards
}

// step is the walk through one step of a change, and what it has found.
type step struct {
	mix           transition.Mix
	mixed         *ordering
	before, after *walker
	ownMoves      []position // kept to save allocations

	paused    map[fabric.Address]bool
	delivers  bool  // the routes after the step lose no packet
	backwards error // the last move that was seen to break the order
}

func (s *step) walkHeader(starts []position) ([]position, error) {
	if _, err := s.mixed.walk(starts, s.visitMixed); err != nil {
		return nil, err
	}
	// What the new routes lose alone, they also lose while they are mixed with the old.
	if !s.paused[s.mix.Address(starts[0].header)] {
		return nil, nil
	}
	return s.after.walk(starts, s.visitAfter)
}

func (s *step) visitMixed(p position, next []position) ([]position, error) {
	if err := s.mixed.applyRule(p, next); err != nil {
		s.backwards = err
	}

	// The mix lists the hops of both routings, and so hides that one of them has none.
	for _, side := range []*walker{s.before, s.after} {
		s.ownMoves = side.moves(s.ownMoves[:0], p)
		if canBeLost(p, s.ownMoves) {
			s.paused[s.mix.Address(p.header)] = true
		}
	}
	return next, nil
}

// visitAfter need not look for packets that circle, since every hop goes forward.
func (s *step) visitAfter(p position, next []position) ([]position, error) {
	if canBeLost(p, next) {
		s.delivers = false
	}
	return next, nil
}

func canBeLost(p position, next []position) bool {
	return p.isDropped(next) || some(next, position.isMisdelivered)
}
