package route

import (
	"cmp"
	"fmt"
	"slices"
)

// Scope is what a verdict speaks of, and what its files leave unsaid.
type Scope struct {
	// Covers says in words which traffic there is.
	Covers string
	// Only, as in "the listed flows", is set if some hosts are taken not to send to some others.
	Only    string
	Caveats []Caveat
	// IfDeadlock and IfBroken are advice for those verdicts.
	IfDeadlock, IfBroken []string
	// FaultsUnder, as in "if routes settle as up-down", is set if the routes are only one of several possibilities.
	// It follows the reason of a deadlock or a loss.
	FaultsUnder string
	// IfRerouted are caveats only under other routes, which would not model what these do.
	IfRerouted []Caveat
	// Loop is what the network's operators call a deadlock, if not a credit loop.
	Loop string
}

// Caveat is something taken on trust. With Missing, it is a gap: a fact that the files lack.
// A gap turns a proof into "undecided", unless Loop or Accepted says otherwise.
type Caveat struct {
	Assumed string // as a clause
	Missing string // what is not known, as a clause
	Supply  string // how to make it known, as a sentence
	// Loop says that the fact could overturn a deadlock. It then leaves a proof standing,
	// unless Proof says that it could overturn that too. Lost traffic always stands.
	Proof, Loop bool
	// Accepted says that the fact is only to be named, as it can overturn nothing or the user has vouched for it.
	Accepted bool
	// OfRoutes is set if it concerns the routes alone, and ends when they are replaced.
	OfRoutes bool
	// OfGroups is set if it can overturn only a loop that needs multicast.
	OfGroups bool
	// OmitsPaths is set if it is the reason why some pairs have no header, so that a flow between them is no mistake.
	OmitsPaths bool
	// OfFiles is set if it tells how a file was read, and so is no condition on the hardware.
	OfFiles bool
}

// WithholdsProof reports whether nothing can be called deadlock-free while c stands.
func (c Caveat) WithholdsProof() bool {
	return c.Proof || c.Missing != "" && !c.Loop && !c.Accepted
}

func (c Caveat) String() string {
	if c.Missing == "" {
		return c.Assumed
	}
	return c.Assumed + ", as " + c.Missing
}

// onlyHostsLeftIn is the Scope.Only of a network in which some hosts are set aside, though they have routes.
const onlyHostsLeftIn = "the hosts that are not left out"

// SetHostsAside notes that some hosts take no part in the traffic, unless Only says something narrower.
func (s *Scope) SetHostsAside() { s.Only = cmp.Or(s.Only, onlyHostsLeftIn) }

// OmitsPairs reports whether some hosts that take part in the traffic do not send to each other.
func (s Scope) OmitsPairs() bool { return s.Only != "" && s.Only != onlyHostsLeftIn }

// Assume adds a caveat that is no gap.
func (s *Scope) Assume(format string, args ...any) {
	s.Caveats = append(slices.Clip(s.Caveats), Caveat{Assumed: fmt.Sprintf(format, args...)})
}

// Assumptions words the caveats.
func (s Scope) Assumptions() (all []string) {
	for _, c := range s.Caveats {
		all = append(all, c.String())
	}
	return all
}

// Conditions are the assumptions that hardware with these routes has to meet.
func (s Scope) Conditions() (all []string) {
	if s.Only != "" {
		all = append(all, "the traffic is that of "+s.Only)
	}
	for _, c := range s.Caveats {
		if !c.OfFiles {
			all = append(all, c.Assumed)
		}
	}
	return all
}

// With joins two scopes. Where both say what is covered, narrower does.
func (s Scope) With(narrower Scope) Scope {
	// That some pairs do not send says more than that some hosts are left out.
	if s.OmitsPairs() && !narrower.OmitsPairs() {
		narrower.Only = ""
	}
	return Scope{
		Covers:      cmp.Or(narrower.Covers, s.Covers),
		Only:        cmp.Or(narrower.Only, s.Only),
		Caveats:     union(s.Caveats, narrower.Caveats),
		IfDeadlock:  union(s.IfDeadlock, narrower.IfDeadlock),
		IfBroken:    union(s.IfBroken, narrower.IfBroken),
		FaultsUnder: cmp.Or(narrower.FaultsUnder, s.FaultsUnder),
		IfRerouted:  union(s.IfRerouted, narrower.IfRerouted),
		Loop:        cmp.Or(narrower.Loop, s.Loop),
	}
}

func union[T comparable](a, b []T) []T {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(item T) bool { return slices.Contains(a, item) }))
}

// OfNetwork is what is left of s under other routes.
func (s Scope) OfNetwork() Scope {
	all := slices.Concat(s.Caveats, s.IfRerouted)
	left := Scope{Caveats: slices.DeleteFunc(all, func(c Caveat) bool { return c.OfRoutes })}
	left.Loop = s.Loop
	if s.Only == onlyHostsLeftIn {
		left.Only = s.Only
	}
	return left
}
