// Package changeplan is the evidence of a change plan: its file, and the replay of its stages.
// Start at [Evidence.Holds], which has check.Step confirm each stage.
// [Procedure.Holds] adds every state that OpenSM takes an InfiniBand subnet through.
package changeplan

import (
	"cmp"
	"context"
	"fmt"
	"io"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// Version 2 adds the procedure for OpenSM. A plan without one is written as version 1.
const (
	plainVersion = 1
	version      = 2
)

// Evidence shows that some stages of routes can be loaded one after another under traffic.
type Evidence struct {
	// Reading holds the options under which the first routes were read.
	Reading json.RawMessage `json:"reading"`
	// Paused counts the addresses that some host cannot reach at some moment.
	Paused int     `json:"paused"`
	Stages []Stage `json:"stages"`
	// OpenSM is set for an InfiniBand subnet. The stages' orders are then for the hosts' unicast on one lane.
	OpenSM *Procedure `json:"opensm,omitempty"`
}

// Stage is one step of a change.
type Stage struct {
	// File holds its routes, and lies beside the evidence.
	File string `json:"file"`
	// Order is an order of the buffers that both these routes and those before them keep.
	Order []route.Buffer `json:"order"`
}

// Write writes the evidence as a file.
func (e *Evidence) Write(w io.Writer) error {
	needed := plainVersion
	if e.OpenSM != nil {
		needed = version
	}
	return json.NewEncoder(w).Encode(struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
		*Evidence
	}{
		Format:   proofs.ChangeFormat,
		Version:  needed,
		Evidence: e,
	})
}

// Read reads such a file, calling it name in errors.
func Read(name string, r io.Reader) (*Evidence, error) {
	file, err := textio.ReadObject(name, r, proofs.ChangeFormat, version)
	if err != nil {
		return nil, err
	}

	e := new(Evidence)
	err = cmp.Or(
		file.Need("reading", &e.Reading),
		file.Need("paused", &e.Paused),
		file.TakeList("stages", proofs.MaxStages, &e.Stages),
		file.Take("opensm", &e.OpenSM),
	)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Holds confirms every step from the first routes on, and that the last routes deliver everything.
// It asks load for the routes of each stage in turn.
func (e *Evidence) Holds(ctx context.Context, first *route.Design, load func(stage int) (*route.Design, error)) error {
	if len(e.Stages) == 0 {
		return reject("there are no stages")
	}

	paused := map[fabric.Address]bool{}
	before := first
	var delivers bool
	for i, stage := range e.Stages {
		after, err := load(i)
		if err != nil {
			return err
		}
		delivers, err = check.Step(ctx, before, after, stage.Order, paused)
		if err != nil {
			return fmt.Errorf("%w, as %s is loaded", err, stage.File)
		}
		before = after
	}

	if !delivers {
		return reject("the last stage does not deliver everything")
	}
	if len(paused) != e.Paused {
		return reject("the stages pause %d addresses, and not %d", len(paused), e.Paused)
	}
	return nil
}

// Within rejects e if something that the files of its routes leave unsaid could overturn it.
func (e *Evidence) Within(scope route.Scope) error {
	for _, gap := range scope.Caveats {
		if gap.WithholdsProof() {
			return fmt.Errorf("%w for these files alone: %s", check.ErrRejected, gap.Missing)
		}
	}
	return nil
}

func reject(format string, args ...any) error {
	return fmt.Errorf("%w: %s", check.ErrRejected, fmt.Sprintf(format, args...))
}
