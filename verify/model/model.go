// Package model explores every state of the OFC credit protocols on a small
// mesh, flit by flit and with every order of events. It looks for deadlock,
// overflow and lost credits, and backs the argument by which package verify
// accepts an OFC plan at any size.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// Variant is a way to get the protocol wrong, to show that the search finds faults.
type Variant string

const (
	// Correct is the protocol as specified.
	Correct Variant = "correct"
	// NoReservation starts illegal detours without CRI, on ordinary credits.
	NoReservation Variant = "no-reservation"
	// EarlyReturn sends the CRI back as the packet passes, with no CRL spent.
	EarlyReturn Variant = "early-return"
	// NoReturn has the intermediate router keep the CRI that it should pass on.
	// Under leases, it loses the credits that a source gives back.
	NoReturn Variant = "no-return"
	// PastCap, under leases, lends whatever credits there are.
	PastCap Variant = "past-cap"
)

// Fault is what a search can find.
type Fault string

// The faults.
const (
	Deadlock    Fault = "deadlock"
	Overflow    Fault = "overflow"
	LostCredits Fault = "lost-credits"
	// Starvation: an ordinary packet cannot move until some source chooses to spend a loan or give it back.
	Starvation Fault = "starvation"
)

// Limits on what is explored.
const (
	MaxRouters       = 4
	MaxBuffer        = 16
	DefaultMaxStates = 1 << 23
)

// Options says which protocol to explore.
type Options struct {
	Dynamic bool    // dOFC, and not sOFC; a plan with leases has its own protocol
	Variant Variant // Correct if empty
	// Parts explores, each alone, every two triangles that share a channel and
	// every ring of four. A whole mesh of four routers has too many states.
	Parts     bool
	MaxStates int // in one part; DefaultMaxStates if 0
}

// Result is what a search found.
type Result struct {
	// Fault is empty if none was found.
	Fault  Fault  `json:"fault,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Trace is a shortest run from the empty network to the fault.
	Trace []string `json:"trace,omitempty"`
	// Complete reports that every state was seen.
	Complete bool `json:"complete"`
	States   int  `json:"states"`
	Parts    int  `json:"parts"`
}

// Explore searches the states of a table with its OFC plan. Groups of channels
// that no detour joins cannot affect each other, and are explored apart: three
// routers are two such triangles.
func Explore(ctx context.Context, t *route.Table, opt Options) (*Result, error) {
	if opt.Variant == "" {
		opt.Variant = Correct
	}
	if opt.MaxStates == 0 {
		opt.MaxStates = DefaultMaxStates
	}
	if err := admit(t, opt); err != nil {
		return nil, err
	}
	result := &Result{Complete: true}
	for _, detours := range parts(t, opt.Parts) {
		result.Parts++
		if err := search(ctx, newSystem(t, detours, opt), opt.MaxStates, result); err != nil || !result.Complete {
			return result, err
		}
	}
	return result, nil
}

func admit(t *route.Table, opt Options) error {
	plan := t.Plan()
	switch {
	case plan == nil:
		return errors.New("the table has no OFC plan")
	case t.Routers() < 3 || t.Routers() > MaxRouters:
		return fmt.Errorf("the model checker takes 3 or %d routers, not %d", MaxRouters, t.Routers())
	case !slices.Contains([]Variant{Correct, NoReservation, EarlyReturn, NoReturn, PastCap}, opt.Variant):
		return fmt.Errorf("there is no variant %q", opt.Variant)
	case opt.Variant == PastCap && !plan.Leased():
		return fmt.Errorf("the variant %s is one of leased OFC", PastCap)
	case opt.Dynamic && plan.Leased():
		return errors.New("the table's plan leases its credits, so it is not one for dynamic OFC")
	case opt.MaxStates < 1 || opt.MaxStates > 1<<30:
		return fmt.Errorf("the limit on states is 1 to %d, not %d", 1<<30, opt.MaxStates)
	}
	for link := range t.Routers() * t.Routers() {
		from := link / t.Routers()
		to := link % t.Routers()
		if size := plan.BufferOf(from, to); t.Linked(from, to) && (size > MaxBuffer || ordinaryCredits(plan, from, to)-plan.Lease.Cap < plan.Packet) {
			return fmt.Errorf("the buffer of channel %d→%d has %d flits; it must cover its CRI and one packet, and have at most %d", from, to, size, MaxBuffer)
		}
	}
	return nil
}

// search goes breadth first, so that a trace is as short as can be.
func search(ctx context.Context, sys *system, limit int, result *Result) error {
	states := []string{string(sys.initial)}
	parents := []int32{-1}
	seen := map[string]struct{}{states[0]: {}}
	defer func() { result.States += len(states) }()
	for i := 0; i < len(states); i++ {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(states) > limit {
			result.Complete = false
			return nil
		}
		now, settles := state(states[i]), false
		sys.steps(now, func(e event, next state) {
			settles = settles || !e.kind.optional()
			if _, known := seen[string(next)]; !known {
				text := string(next)
				seen[text] = struct{}{}
				states = append(states, text)
				parents = append(parents, int32(i))
			}
		})
		result.Fault, result.Detail = sys.fault(now, settles)
		if result.Fault != "" {
			result.Complete, result.Trace = false, sys.trace(states, parents, i)
			return nil
		}
	}
	return nil
}

func (sys *system) trace(states []string, parents []int32, last int) (trace []string) {
	for at := last; parents[at] >= 0; at = int(parents[at]) {
		var words string
		sys.steps(state(states[parents[at]]), func(e event, next state) {
			if string(next) == states[at] {
				words = sys.describe(e)
			}
		})
		trace = append(trace, words)
	}
	slices.Reverse(trace)
	return trace
}
