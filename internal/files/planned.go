package files

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file finds and reads the planned topology. It is read apart from the design,
// so that nothing in it, or missing from it, can reach a verdict or its evidence.

const plannedKind = "planned topology"

// setPlannedAside keeps the file of Options.Planned out of the design, as it may lie in the folder of the dumps.
// One that is also named as a part of the design stays.
func (r *reading) setPlannedAside() {
	planned, err := os.Stat(r.Options.Planned)
	if err != nil {
		return
	}
	r.inputs = slices.DeleteFunc(r.inputs, func(in input) bool {
		info, _ := os.Stat(in.Name)
		return !in.named && os.SameFile(info, planned)
	})
}

// takeAsPlanned takes a topology that is named beside the dumps of a subnet, where it can mean nothing else.
// Evidence is checked against the paths that it was made from, so there it is taken too, and not read.
func (r *reading) takeAsPlanned(in input) bool {
	isWanted := r.compared != nil || r.Recalled
	if !isWanted || r.Site == nil || r.planned != nil || r.Options.Planned != "" {
		return false
	}
	r.planned = &in
	return true
}

func (r *reading) compareWithPlanned(ctx context.Context) error {
	path := r.Options.Planned
	if r.planned != nil {
		path = r.planned.Name
	}
	switch {
	case path == "":
		return nil
	case r.compared == nil && r.planned != nil:
		r.passOver(path)
		return nil
	case r.compared == nil || r.IsEmpty():
		return fmt.Errorf("%s is only for a design that is loaded to be verified", option.Planned)
	}

	plan, err := r.readPlanned(ctx)
	if err != nil {
		return fmt.Errorf("the planned topology: %w", err)
	}
	m := matchWirings(wiringOf(plan), wiringOf(&r.Contents))
	if !m.sharesSwitch() {
		return textio.Errorf(path, 0, "it is taken for the planned topology, but none of its switches has the GUID "+
			"or the name of one in the network, such as %q", r.Network().Routers()[0].Name)
	}
	r.used(path, plannedKind)
	r.compared(m.cabling(path))
	return nil
}

// readPlanned takes whatever gives a network.
func (r *reading) readPlanned(ctx context.Context) (*Contents, error) {
	reader := Reader{Seed: r.seed}
	if r.planned == nil {
		return reader.Read(ctx, []string{r.Options.Planned})
	}
	alone := reader.start(newFamilies())
	alone.paths = []string{r.planned.Name}
	alone.inputs = []input{*r.planned}
	return alone.readAll(ctx)
}
