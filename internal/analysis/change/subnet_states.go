package change

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/route"
)

// presentName is that of the file with the tables that the plan starts from.
const presentName = "present.lfts"

func matrixName(i int) string { return fmt.Sprintf("trees-%d.matrix", i+1) }

// procedure lists the states in the order in which they are loaded: each changes one file.
func (s *subnetPlan) procedure(plan []Stage, stages []*route.Forwarding) (*changeplan.Procedure, []changeplan.Loaded) {
	procedure := &changeplan.Procedure{
		Traffic:    s.traffic,
		AnyMembers: s.AnyMembers,
		Drained:    changeplan.PartsOf(s.drained),
	}
	var states []changeplan.Loaded
	names := changeplan.State{Tables: presentName}
	now := changeplan.Loaded{Tables: s.first}
	add := func() {
		procedure.States = append(procedure.States, names)
		states = append(states, now)
	}
	addTrees := func(steps []treeStep, before int) {
		for i, step := range steps {
			names.Matrix = matrixName(before + i)
			now.Matrix = step.matrix
			add()
		}
	}

	addTrees(s.opening, 0)
	for i, stage := range stages {
		names.Tables = plan[i].File
		now.Tables = stage
		add()
	}
	addTrees(s.closing, len(s.opening))
	return procedure, states
}
