package frrtest

import "maps"

// The models of --settle.
const (
	shortest = "shortest"
	upDown   = "up-down"
)

// study is a shape, and what is known of how its routes settle.
type study struct {
	shape shape
	// trueModel, unless "", is a model whose faults are real. Such a shape also survives any one cable, provably.
	trueModel string
	// needsLoopbacks says that without them the routes are those of a fabric that one cable may harm.
	needsLoopbacks bool
	// isExact says that the true model gives FRR's very next hops.
	isExact bool
	// fitsNoModel says that no what-if may give a proof, or name a model.
	fitsNoModel bool
	// traps are failures that a careless model gets wrong. Every run starts with them.
	traps []failure
}

var (
	// oneUplink loses traffic behind a default route or a summary.
	oneUplink = failure{"leaf0-spine0"}
	// crossed leaves two leaves with no switch above them in common.
	crossed       = failure{"leaf0-spine0", "leaf1-spine1"}
	crossedInAPod = failure{"leaf0-middle0", "leaf1-middle1"}
	// ontoTheReusedAS leaves leaf0 and leaf2 paths as short as before, but only through middle1 and middle3.
	ontoTheReusedAS = failure{"leaf0-middle0", "leaf2-middle2"}
	// betweenLeaves leaves the ring only a path through both switches of the shared AS.
	betweenLeaves = failure{"leaf1-leaf2"}
	// pastTheLeafCable leaves leaf2 only a path that goes down, and then over the cable between two leaves.
	pastTheLeafCable = failure{"leaf0-spine0", "leaf2-spine1"}
	// pastBothSpines leaves it only one through both spines.
	pastBothSpines = failure{"leaf0-spine0", "leaf2-spine1", "leaf0-leaf1"}
)

// growing never needs a cable to come back.
var growing = []failure{oneUplink, crossed, {"leaf0-spine0", "leaf1-spine1", "leaf2-spine0"}}

// studies has most shapes twice, since routes to loopbacks show more of a fabric, and so let more be proved.
func studies() map[string]study {
	all := map[string]study{
		"clos":        {shape: clos(4), trueModel: shortest, isExact: true, traps: []failure{crossed}},
		"shared-as":   {shape: closWithSharedAS(4), trueModel: upDown, isExact: true, traps: []failure{crossed}},
		"planes":      {shape: threeLevelsInPlanes(), trueModel: upDown, traps: []failure{crossedInAPod}},
		"full-cores":  {shape: threeLevelsFullyCabled(), trueModel: upDown, needsLoopbacks: true, traps: []failure{crossedInAPod}},
		"ospf-ring":   {shape: ospfRing(), trueModel: shortest, isExact: true},
		"shared-ring": {shape: ringWithSharedAS(), traps: []failure{betweenLeaves}},
		"leaf-cable":  {shape: closWithLeafCable(), traps: []failure{pastTheLeafCable, pastBothSpines}},
	}
	for name, s := range maps.Clone(all) {
		s.shape = s.shape.withLoopbacks()
		all[name+"+loopbacks"] = s
	}

	all["default-only"] = study{shape: closWithDefaultOnly(), fitsNoModel: true, traps: []failure{oneUplink}}
	all["summaries"] = study{shape: closWithSummaries().withLoopbacks(), fitsNoModel: true, traps: []failure{oneUplink}}
	all["reused-as"] = study{shape: threeLevelsWithReusedAS().withLoopbacks(), traps: []failure{ontoTheReusedAS}}
	all["one-leaf-as"] = study{shape: closWithOneLeafAS().withLoopbacks(), traps: []failure{crossed}}
	all["unnumbered"] = study{shape: clos(4).withLoopbacks().unnumbered(), trueModel: shortest, isExact: true}
	return all
}

func (s study) failures(name string) []failure {
	all := growing
	if !s.shape.isUnnumbered {
		all = s.shape.allFailures(s.traps, name)
	}
	return all[:min(*failureCount, len(all))]
}
