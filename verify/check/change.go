package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// Change is the evidence that some stages can be loaded one after another.
type Change struct {
	// Reading holds the options under which the first routes were read.
	Reading json.RawMessage `json:"reading"`
	// Paused counts the addresses that some host cannot reach at some moment.
	Paused int     `json:"paused"`
	Stages []Stage `json:"stages"`
}

// Stage is a file of routes beside the evidence, with an order of the buffers that both it and the routes before it keep.
type Stage struct {
	File  string         `json:"file"`
	Order []route.Buffer `json:"order"`
}

// Write writes the file.
func (c *Change) Write(w io.Writer) error {
	return json.NewEncoder(w).Encode(struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		*Change
	}{
		Format:  proofs.ChangeFormat,
		Version: 1,
		Change:  c,
	})
}

// ReadChange reads such a file, calling it name in errors.
func ReadChange(name string, r io.Reader) (*Change, error) {
	file, err := textio.ReadObject(name, r, proofs.ChangeFormat, 1)
	if err != nil {
		return nil, err
	}
	c := new(Change)
	return c, cmp.Or(file.Need("reading", &c.Reading), file.Need("paused", &c.Paused), file.TakeList("stages", proofs.MaxStages, &c.Stages))
}

// Holds confirms every step from the first routes on, and that the last deliver everything. It gets each stage from load.
func (c *Change) Holds(ctx context.Context, first *route.Design, load func(stage int) (*route.Design, error)) error {
	if len(c.Stages) == 0 {
		return reject("there are no stages")
	}
	paused := map[fabric.Address]bool{}
	before := first
	lost := 0
	for i, stage := range c.Stages {
		after, err := load(i)
		if err != nil {
			return err
		}
		lost, err = stepIsSafe(ctx, route.Mix{Before: before, After: after}, stage.Order, paused)
		if err != nil {
			return fmt.Errorf("%w, as %s is loaded", err, stage.File)
		}
		before = after
	}
	// Every hop goes forward, so a packet arrives unless it is dropped.
	if lost > 0 {
		return reject("the last stage does not deliver everything")
	}
	if len(paused) != c.Paused {
		return reject("the stages pause %d addresses, and not %d", len(paused), c.Paused)
	}
	return nil
}

// stepIsSafe confirms that every hop of either routing leads later in the order. It adds the addresses that may
// be lost to paused, and counts the places at which the second routing alone loses a packet.
func stepIsSafe(ctx context.Context, mix route.Mix, order []route.Buffer, paused map[fabric.Address]bool) (lost int, _ error) {
	if err := mix.Check(); err != nil {
		return 0, reject("%v", err)
	}
	w := newWalker(route.DesignOf(mix))
	place, fault := places(order, w.buffers.Count(), func(route.Buffer) bool { return true })
	if fault != nil {
		return 0, fault
	}
	idle := errIdle
	sides := []*walker{newWalker(mix.Before), newWalker(mix.After)}
	var own []position
	loses := func(p position, next []position) bool {
		return !p.arrived() && !p.multicast() && (len(next) == 0 || slices.ContainsFunc(next, position.misdelivered))
	}
	err := w.survey(ctx, func(starts []position) []position {
		w.reach(starts, func(p position, next []position) {
			from, inOne := w.buffer(p)
			for _, q := range next {
				if to, intoOne := w.buffer(q); inOne && intoOne && place[to] <= place[from] {
					fault = reject("a packet for terminal %d in buffer %d goes backwards in the order", p.header.Dest, from)
				}
			}
			for _, side := range sides {
				own = side.moves(own[:0], p)
				if loses(p, own) {
					paused[mix.Address(p.header)] = true
				}
			}
		})
		if !starts[0].multicast() {
			idle = nil
		}
		if paused[mix.Address(starts[0].header)] {
			sides[1].reach(starts, func(p position, next []position) {
				if loses(p, next) {
					lost++
				}
			})
		}
		return nil
	})
	return lost, cmp.Or(err, idle, fault)
}
