package switchfile

import "net/netip"

// RuleList is the rules of one address family, in the kernel's order. ip does not print which family that is.
type RuleList []Rule

// Rule is a rule of policy routing.
type Rule struct {
	Priority uint32

	// These select packets. A prefix is invalid, and an interface "", where the rule has no such condition.
	From, To netip.Prefix
	In, Out  string
	// IsDetached says that In or Out names an interface which is not there, so that no packet meets the conditions.
	IsDetached bool
	// ForVRF says that it takes the packets that come by an interface of a VRF, to that VRF's table.
	ForVRF bool
	// OtherCondition, unless empty, names a condition on neither addresses nor interfaces, as in "fwmark" or "dport".
	OtherCondition string
	// IsInverted says that it takes the packets which do not meet all conditions.
	IsInverted bool

	Action RuleAction
	// Table is that of Lookup, as [TableName] gives it. It is "" under ForVRF.
	Table string
	// Target is the priority that Goto leads to.
	Target uint32
	// SuppressBelow rejects a route whose prefix is shorter than this. It is one more than suppress_prefixlength.
	SuppressBelow int

	// Unknown, unless empty, says why it is not known what the rule does, as in `has the unknown word "x"`.
	Unknown string
}

// RuleAction is what a rule does with the packets that it takes.
type RuleAction uint8

// The actions. Drop stands for blackhole, unreachable and prohibit.
const (
	Lookup RuleAction = iota
	Goto
	Nop
	Drop
)
