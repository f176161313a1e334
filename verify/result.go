package verify

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/verify/check"
)

// Verdict is the verifier's answer.
type Verdict string

const (
	// DeadlockFree: every path arrives, and no packets can block each other for ever.
	DeadlockFree Verdict = "deadlock-free"
	// Deadlock: every path arrives, but some packets can block each other.
	Deadlock Verdict = "deadlock"
	// Broken: some paths do not arrive. There may be a cycle as well.
	Broken Verdict = "broken"
	// Undecided: neither a proof nor a refutation was found.
	Undecided Verdict = "undecided"
)

// Result is a verdict with its reasons.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Reason says in a sentence why the verdict holds, and Covers for what traffic.
	Reason      string   `json:"reason"`
	Covers      string   `json:"covers"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Unsettled says that a gap in the files is why the verdict is Undecided.
	Unsettled bool `json:"-"`
	// Advice says what to try or to supply next.
	Advice []string `json:"advice,omitempty"`

	Routers  int `json:"routers"`
	Channels int `json:"channels"`
	Lanes    int `json:"lanes"` // that packets use, on the plane with most
	// Planes counts the physical copies of those channels, if messages name any.
	Planes       int   `json:"planes,omitempty"`
	Dependencies int64 `json:"dependencies"`
	// Paths counts each source with each header that it may send.
	Paths       int64 `json:"paths"`
	Undelivered int64 `json:"undelivered"`

	// Cycle lists buffers of which each waits for the next, and the last for the first.
	Cycle         []Step `json:"cycle"`
	CycleShortest bool   `json:"cycle_shortest,omitempty"`
	// Tangles counts the separate groups of channels that hold cycles.
	Tangles int `json:"tangles,omitempty"`
	// Knot lists full buffers that block each other although packets have a choice.
	Knot []Step `json:"knot,omitempty"`
	// Rings lists the buffers that must keep the bubble rule.
	Rings []Ring `json:"rings,omitempty"`
	// Classes is set if it was asked for, and some assignment is proved.
	Classes *Classes `json:"suggested_classes,omitempty"`
	// Method is the argument behind any verdict but Undecided.
	Method check.Method `json:"method,omitempty"`
	// Faults groups the undelivered paths by their cause, the worst first. At most 1,000 are given, of FaultCount.
	Faults     []Fault `json:"faults,omitempty"`
	FaultCount int     `json:"fault_count,omitempty"`
	// Fixes are table entries without which there would be no cycle. At most 1,000 are given, of FixCount.
	Fixes    []Entry `json:"fixes,omitempty"`
	FixCount int     `json:"fix_count,omitempty"`

	// MaxExpectedLoad is, under a route.Multipath, the most paths on a channel if every hash spreads them evenly.
	MaxExpectedLoad float64 `json:"max_expected_load,omitempty"`

	// Plan is set if the routing has an OFC plan.
	Plan *PlanFigures `json:"ofc,omitempty"`

	*MeshFigures // of a full-mesh table
	*LinkLoads   // of a routing that leaves packets no choice but of lanes and parallel cables

	// Certificate is set if it was asked for and the verdict is not Undecided.
	Certificate *check.Certificate `json:"-"`
	unsealed    *check.Certificate

	drawing drawing
}

// maxListed bounds the Faults and the Fixes of a Result, as empty tables would have millions.
const maxListed = 1000

// Holds reports whether the routing is proved and meets what was required.
func (r *Result) Holds() bool {
	return r.Verdict == DeadlockFree && (r.MeshFigures == nil || r.Shortfall == "")
}

// LinkLoads counts the delivered paths that cross each channel. The highest and the mean are for one flit of width,
// or for the LoadRate.
type LinkLoads struct {
	MaxLinkLoad  int64   `json:"max_link_load"`
	MeanLinkLoad float64 `json:"mean_link_load"`
	MeanHops     float64 `json:"mean_hops"`
	// LoadRate is the usual rate, if the cables have several. A path on a cable of half that rate counts twice.
	LoadRate     string  `json:"load_rate,omitempty"`
	ChannelPaths []int64 `json:"-"` // by fabric.ChannelID
}

func newLinkLoads(f *fabric.Fabric, channelPaths []int64, delivered int64) *LinkLoads {
	loads := &LinkLoads{ChannelPaths: channelPaths}
	capacities := f.Capacities()
	if capacities.ByRate() {
		loads.LoadRate = capacities.Usual.String()
	}

	var totalHops, totalWidth int64
	for c, paths := range channelPaths {
		totalHops += paths
		totalWidth += capacities.Of[c]
		loads.MaxLinkLoad = max(loads.MaxLinkLoad, capacities.Load(fabric.ChannelID(c), paths))
	}

	if totalHops > 0 {
		loads.MeanLinkLoad = float64(totalHops*capacities.Unit) / float64(totalWidth)
		loads.MeanHops = float64(totalHops) / float64(delivered)
	}
	return loads
}

// Evidence is what the verdict rests on, even if no Certificate was asked for. It then has no digest, which
// takes a walk over every path. It is nil if the verdict is Undecided, or VerdictOnly was set.
func (r *Result) Evidence() *check.Certificate { return r.unsealed }
