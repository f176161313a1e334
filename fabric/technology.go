package fabric

import "strings"

// Technology is a kind of network whose switches are bought, and not designed. They forward whole packets,
// keep no bubble rule, and give a class of messages no lanes of its own.
type Technology string

// The technologies. Any other network has Custom, and so has every fabric that [New] returns.
const (
	Custom     Technology = ""
	InfiniBand Technology = "InfiniBand"
	Ethernet   Technology = "Ethernet"
)

// Technology tells what the switches of f are. It is stated, and never guessed from names or GUIDs.
func (f *Fabric) Technology() Technology { return f.technology }

// HasLIDs reports whether f is an InfiniBand subnet whose addresses are the LIDs that a subnet manager gave.
// A subnet that is only planned has the technology InfiniBand, and no LIDs yet.
func (f *Fabric) HasLIDs() bool { return f.hasLIDs }

// WithTechnology is f with switches of that kind.
func (f *Fabric) WithTechnology(t Technology) *Fabric {
	with := *f
	with.technology = t
	with.hasLIDs = f.hasLIDs && t == InfiniBand
	return &with
}

// WithLIDs is f as an InfiniBand subnet whose addresses are LIDs.
func (f *Fabric) WithLIDs() *Fabric {
	with := *f
	with.technology = InfiniBand
	with.hasLIDs = true
	return &with
}

// WithTechnologyOf is f with the technology of origin, and with LIDs if that has them.
// It is for a fabric that [New] has built from the parts of another.
func (f *Fabric) WithTechnologyOf(origin *Fabric) *Fabric {
	with := *f
	with.technology = origin.technology
	with.hasLIDs = origin.hasLIDs
	return &with
}

// IsAggregationNode reports whether t is the unit inside an InfiniBand switch that computes reductions.
// Only its description tells it from a host.
func (f *Fabric) IsAggregationNode(t Terminal) bool {
	return f.hasLIDs && t.Port != 0 && strings.Contains(strings.ToLower(t.Name), "aggregation node")
}
